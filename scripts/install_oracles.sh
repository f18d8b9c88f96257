#!/usr/bin/env bash
# Usage: install_oracles.sh NAME...
# Installs requirements/NAME.txt, which is `lite` or `mindspore`, into the cache's environment of that name, unless it
# is there already.
set -euo pipefail
source "$(dirname "$0")/common.sh"

for name in "$@"; do
  environment=$cache/$name
  requirements=$root/requirements/$name.txt
  cmp -s "$requirements" "$environment/installed.txt" && continue
  echo "Installing requirements/$name.txt into $environment"
  rm -rf "$environment"
  if [[ $name == mindspore ]]; then
    "${PYTHON:-python3}" -m venv "$environment"
  elif command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge python=3.7 pip
  elif command -v python3.7 >/dev/null; then
    python3.7 -m venv "$environment"
  else
    echo "MindSpore Lite needs micromamba or python3.7 on the PATH. The tests against it will be skipped." >&2
    continue
  fi
  "$environment/bin/python" -m pip install --quiet --no-deps --no-compile --requirement "$requirements"
  cp "$requirements" "$environment/installed.txt"
done
