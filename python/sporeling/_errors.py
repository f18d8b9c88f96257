class Error(RuntimeError):
    """A failure of the engine, with its message."""


class InputError(Error, ValueError):
    """An array or a setting that does not suit the model."""


class OutOfMemoryError(Error, MemoryError):
    """The model is still usable."""
