"""Keeps the small files that tests build, as seeds for fuzzing, in the folder that SPORELING_SEEDS names."""

import hashlib
import os
from pathlib import Path

LARGEST = 16384


def save(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / hashlib.sha256(content).hexdigest()[:20]).write_bytes(content)


def keep(arguments, inside):
    """Takes those of a command's arguments that are files inside a folder."""
    if folder := os.environ.get("SPORELING_SEEDS"):
        for path in arguments:
            if (
                isinstance(path, Path)
                and path.is_relative_to(inside)
                and path.is_file()
                and path.stat().st_size <= LARGEST
            ):
                save(Path(folder), path.read_bytes())
