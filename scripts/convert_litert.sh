#!/usr/bin/env bash
# Usage: convert_litert.sh SET NAME FILE
# Writes a model of scripts/export/SET.py as a .tflite file. LiteRT's converter takes PyTorch networks, not ONNX files.
set -euo pipefail
source "$(dirname "$0")/common.sh"
environment=$cache/litert
requirements=("$root/requirements/export.txt" "$root/requirements/litert.txt")
site_of() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }

"$root/scripts/install_torch.sh"
if ! cat "${requirements[@]}" | cmp -s - "$environment/installed.txt"; then
  # It borrows the exporter's PyTorch, but keeps its own pins out of that environment.
  "$cache/torch/bin/python" -m venv --clear "$environment"
  site_of "$cache/torch" >"$(site_of "$environment")/torch.pth"
  "$environment/bin/python" -m pip install --quiet --constraint "${requirements[0]}" --requirement "${requirements[1]}"
  cat "${requirements[@]}" >"$environment/installed.txt"
fi
HF_HUB_DISABLE_TELEMETRY=1 PYTHONPATH=$root "$environment/bin/python" -B -m scripts.export.litert "${1//-/_}" "$2" "$3"
