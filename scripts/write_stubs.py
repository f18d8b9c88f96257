"""Writes the type stubs of the package's compiled modules into a folder. The package must be importable."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def main(folder: Path) -> None:
    run("nanobind.stubgen", "--quiet", "--module", "sporeling._core", "--output-dir", folder)
    run("nanobind.stubgen", "--quiet", "--module", "sporeling.dataset", "--recursive", "--output-dir", folder)
    stubs = [folder / "_core.pyi", folder / "dataset"]
    for stub in [stubs[0], *stubs[1].iterdir()]:
        stub.write_text(stub.read_text().replace("os.PathLike", "os.PathLike[str]"))  # For strict type checkers.
    settings: list[str | Path] = ["--quiet", "--no-cache", "--config", ROOT / "pyproject.toml"]
    run("ruff", "check", "--fix-only", *settings, *stubs)
    run("ruff", "format", *settings, *stubs)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
