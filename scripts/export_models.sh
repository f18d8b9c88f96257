#!/usr/bin/env bash
# Usage: export_models.sh SET...
# Exports scripts/export/SET.py's models into the cache's models/SET, unless the same code has exported them already.
set -euo pipefail
source "$(dirname "$0")/common.sh"
environment=$cache/torch
requirements=$root/requirements/export.txt

install_torch() {
  cmp -s "$requirements" "$environment/installed.txt" && return
  echo "Installing requirements/export.txt into $environment"
  rm -rf "$environment"
  if command -v micromamba >/dev/null; then
    # conda-forge has a CPU-only PyTorch, a tenth of the size of PyPI's.
    mapfile -t packages < <(sed -e '/^#/d' -e 's/^torch==/pytorch-cpu==/' "$requirements")
    micromamba create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge \
      python=3.12 "${packages[@]}"
  else
    "${PYTHON:-python3}" -m venv "$environment"
    "$environment/bin/python" -m pip install --quiet --requirement "$requirements"
  fi
  cp "$requirements" "$environment/installed.txt"
}

cd "$root"
for set in "$@"; do
  module=${set//-/_}
  folder=$cache/models/$set
  digest=$(cat "$requirements" scripts/export/exporter.py "scripts/export/$module.py" | sha256sum)
  [[ -f $folder/exported.sha256 && $(<"$folder/exported.sha256") == "$digest" ]] && continue
  install_torch
  mkdir -p "$folder"
  rm -f "$folder"/exported.sha256 "$folder"/*.{onnx,npy}
  HF_HUB_DISABLE_TELEMETRY=1 "$environment/bin/python" -B -m "scripts.export.$module" "$folder"
  echo "$digest" >"$folder/exported.sha256"
done
