"""What the races against PyTorch share."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

CORES = len(os.sched_getaffinity(0))
ROUNDS = 3


def program(name: str) -> Path:
    return Path(os.environ["SPORELING_BUILD_DIR"]) / "bin" / name


def pytorch_command(module: str, *arguments: object) -> list[str]:
    python = Path(os.environ["SPORELING_CACHE"]) / "torch/bin/python"
    return [str(python), "-B", "-m", f"bench.pytorch.{module}", *map(str, arguments)]


def pytorch(module: str, *arguments: object) -> dict[str, Any]:
    """What it prints last, as JSON."""
    printed = subprocess.check_output(pytorch_command(module, *arguments))
    return dict(json.loads(printed.splitlines()[-1]))
