#!/usr/bin/env bash
# Usage: export_models.sh SET[@BATCH]...
# Exports scripts/export/SET.py's models into the cache's models/SET[@BATCH], unless the same code has done so already.
set -euo pipefail
source "$(dirname "$0")/common.sh"

cd "$root"
for name in "$@"; do
  IFS=@ read -r module batch <<<"${name//-/_}"
  folder=$cache/models/$name
  environment=torch list=export
  [[ $module == mindir* ]] && environment=mindspore list=mindspore
  digest=$(cat "requirements/$list.txt" scripts/export/exporter.py "scripts/export/$module.py" | sha256sum)
  [[ -f $folder/exported.sha256 && $(<"$folder/exported.sha256") == "$digest" ]] && continue
  if [[ $module == mindir* ]]; then scripts/install_oracles.sh mindspore; else scripts/install_torch.sh; fi
  fresh=$folder/unfinished
  rm -rf "$fresh"
  mkdir -p "$fresh"
  HF_HUB_DISABLE_TELEMETRY=1 PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python \
    "$cache/$environment/bin/python" -B -m "scripts.export.$module" "$fresh" "${batch:-1}"
  rm -rf "$folder"/exported.sha256 "$folder"/*.{onnx,data,mindir,npy,npz} "$folder"/*_variables
  mv "$fresh"/* "$folder"
  rmdir "$fresh"
  echo "$digest" >"$folder/exported.sha256"
done
