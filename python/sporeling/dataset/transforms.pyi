from collections.abc import Sequence

import numpy.typing

import sporeling.dataset

class Compose(sporeling.dataset.Transform):
    def __init__(self, transforms: Sequence[sporeling.dataset.Transform]) -> None: ...

class Concatenate(sporeling.dataset.Transform):
    def __init__(
        self, axis: int = 0, prepend: numpy.typing.ArrayLike | None = None, append: numpy.typing.ArrayLike | None = None
    ) -> None: ...

class Duplicate(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class Fill(sporeling.dataset.Transform):
    def __init__(self, fill_value: numpy.typing.ArrayLike) -> None: ...

class Mask(sporeling.dataset.Transform):
    def __init__(
        self,
        op: sporeling.dataset.RelationalOp,
        constant: numpy.typing.ArrayLike,
        ms_type: numpy.typing.DTypeLike = "bool",
    ) -> None: ...

class OneHot(sporeling.dataset.Transform):
    def __init__(self, num_classes: int, smoothing_rate: float = 0.0) -> None: ...

class PadEnd(sporeling.dataset.Transform):
    def __init__(self, pad_shape: int | Sequence[int], pad_value: numpy.typing.ArrayLike | None = None) -> None: ...

class RandomApply(sporeling.dataset.Transform):
    def __init__(self, transforms: Sequence[sporeling.dataset.Transform], prob: float = 0.5) -> None: ...

class RandomChoice(sporeling.dataset.Transform):
    def __init__(self, transforms: Sequence[sporeling.dataset.Transform]) -> None: ...

class TypeCast(sporeling.dataset.Transform):
    def __init__(self, data_type: numpy.typing.DTypeLike) -> None: ...

class Unique(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class Slice(sporeling.dataset.Transform):
    def __init__(self, slice_input: Sequence[slice | int | Sequence[int]]) -> None: ...
