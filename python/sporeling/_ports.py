"""A model's inputs and outputs, and matching a caller's arrays to them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sporeling._arrays import Array, as_array, dtype_named
from sporeling._errors import InputError

OPEN_RANK = [-2]


@dataclass(frozen=True)
class Port:
    name: str
    dtype: np.dtype[Any]
    """`object` stands for strings."""
    shape: tuple[int | None, ...] | None
    """None is an open extent, or an open rank."""


def ports_of(described: Iterable[tuple[str, str, list[int], int]]) -> tuple[Port, ...]:
    return tuple(
        Port(name, dtype_named(dtype), None if shape == OPEN_RANK else tuple(None if n < 0 else n for n in shape))
        for name, dtype, shape, _ in described
    )


def in_order(ports: Sequence[Port], first: Sequence[Any], named: Mapping[str, Any]) -> list[Array]:
    """An array for each input, from some by position and the rest by name."""
    if named or len(first) != len(ports):
        names = [port.name for port in ports]
        rest = names[len(first) :]
        if len(first) > len(ports) or set(named) != set(rest):
            given = [*([f"{len(first)} by position"] if first else []), *map(repr, named)]
            raise InputError(f"the model's inputs are {names}, but got {', '.join(given) or 'none'}")
        first = [*first, *(named[name] for name in rest)]
    return [as_array(value, port.dtype) for value, port in zip(first, ports, strict=True)]


def examples_for(ports: Sequence[Port], given: Any) -> list[Array]:
    """`given` is one input's array, or a tuple or a dict of every input's."""
    if isinstance(given, Mapping):
        return in_order(ports, (), given)
    return in_order(ports, given if isinstance(given, tuple) else (given,), {})
