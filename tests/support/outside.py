"""Files that live outside the project, found through the environment."""

import os
from pathlib import Path

import pytest


def skip_unless_in_ci(reason):
    """Something that the test needs is missing. CI must have everything, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI may not skip for that", pytrace=False)
    pytest.skip(reason)


def require(path):
    if not path.exists():
        skip_unless_in_ci(f"{path} is missing")
    return path


def outside_folder(variable):
    if not os.environ.get(variable):
        skip_unless_in_ci(f"{variable} is not set")
    return require(Path(os.environ[variable]).resolve())
