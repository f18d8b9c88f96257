from typing import Any, get_args

from sporeling._errors import InputError


def index_of(name: str, value: object, choices: Any) -> int:
    """The place of an argument's value in a `Literal`, which lists them in the order of the engine's enumeration."""
    if value not in get_args(choices):
        raise InputError(f"{name} is {value!r}, and must be one of {list(get_args(choices))}")
    return get_args(choices).index(value)
