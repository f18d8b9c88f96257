"""The files that the package reads and writes by itself."""

import os
import secrets
import weakref
from pathlib import Path

from sporeling._errors import Error, InputError

AnyPath = str | os.PathLike[str]

PROGRAMS = Path(__file__).parent / "bin"


class KeptFile:
    """Can be read later even if the file is removed or replaced, and takes no memory until then."""

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()
        self._descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        weakref.finalize(self, os.close, self._descriptor)
        self._version = self._present_version()

    def _present_version(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns

    def read(self) -> bytes:
        with Path(f"/proc/self/fd/{self._descriptor}").open("rb") as file:
            content = file.read()
        if self._present_version() != self._version:
            raise Error(f"{str(self.path)!r} has been overwritten since the model was loaded")
        return content


def require_model_path(path: AnyPath) -> Path:
    """Finds out, before any long work, whether a model could be written there."""
    place = Path(path)
    if place.suffix not in (".onnx", ".ms"):
        raise InputError(f"cannot tell what to write from {str(place)!r}: end it in .ms or .onnx")
    require_place(place)
    return place


def require_place(path: Path) -> None:
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {str(path)!r}: it is a folder, or its folder is missing or read-only")


def replace_file(path: Path, content: bytes) -> None:
    """A failure leaves the path as it was."""
    temporary = path.with_name(f"{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
