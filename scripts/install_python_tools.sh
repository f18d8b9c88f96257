#!/usr/bin/env bash
# Usage: install_python_tools.sh LIST...
# Installs requirements/LIST.txt into the cache's virtual environment, unless it is there already.
set -euo pipefail
source "$(dirname "$0")/common.sh"
venv=$cache/venv

if ! "$venv/bin/python" -c 'import pip' 2>/dev/null; then
  "${PYTHON:-python3}" -m venv --clear "$venv"
fi

# Python runs this line at start-up, so no program in the environment reports home, however it is launched.
site=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
echo 'import os; os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")' >"$site/no_telemetry.pth"

for list in "$@"; do
  wanted=$root/requirements/$list.txt
  installed=$venv/installed-$list.txt
  if ! cmp -s "$wanted" "$installed"; then
    echo "Installing requirements/$list.txt into $venv"
    "$venv/bin/python" -m pip install --quiet --no-deps --requirement "$wanted"
    cp "$wanted" "$installed"
  fi
done
