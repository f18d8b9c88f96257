#!/usr/bin/env bash
# Installs requirements/export.txt into the cache's environment `torch`, unless it is there already.
set -euo pipefail
source "$(dirname "$0")/common.sh"
environment=$cache/torch
requirements=$root/requirements/export.txt

cmp -s "$requirements" "$environment/installed.txt" && exit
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
