"""The Python package, as `make wheel` has unpacked it."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SITE = Path(os.environ.get("SPORELING_BUILD_DIR") or CHECKOUT / "build/release").resolve() / "site"
# Ray would otherwise report its use, look for a cloud's metadata, and join any cluster that is running.
ENVIRONMENT = {"PYTHONPATH": str(SITE), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ADDRESS": "local"}


def python(*arguments, cwd=None):
    """What a new interpreter, which has the package, prints."""
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(
        command, env=os.environ | ENVIRONMENT, cwd=cwd, capture_output=True, text=True, timeout=600, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
