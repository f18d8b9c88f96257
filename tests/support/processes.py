"""Running programs as a user would, with no help from the tests' own environment."""

import os
import subprocess

HANG_SECONDS = 3600


def attempt(*command, cwd=None, **variables):
    env = {name: value for name, value in os.environ.items() if name not in ("LD_LIBRARY_PATH", "PYTHONPATH")}
    env |= {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        [*map(str, command)],
        env=env,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=HANG_SECONDS,
        check=False,
    )


def run(*command, **settings):
    result = attempt(*command, **settings)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
