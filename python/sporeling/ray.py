"""Batch inference on Ray Data. It needs the extra `sporeling[ray]`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import ray
import ray.data

from sporeling._arrays import Array
from sporeling._errors import InputError
from sporeling._model import Model, recipe_of


class _Predictor:
    """An actor, which loads the model once."""

    def __init__(self, recipe: Any, columns: Mapping[str, str]) -> None:
        self._model = Model(ray.get(recipe))
        self._columns = columns

    def __call__(self, batch: dict[str, Array]) -> dict[str, Array]:
        for name, column in self._columns.items():
            if column not in batch:
                raise InputError(f"there is no column {column!r} for input {name!r}: the data have {list(batch)}")
        outputs = self._model.run({name: batch[column] for name, column in self._columns.items()})
        rows = len(next(iter(batch.values())))
        others = {column: values for column, values in batch.items() if column not in self._columns.values()}
        for name, values in outputs.items():
            if values.shape[:1] != (rows,):
                raise InputError(f"output {name!r} has shape {values.shape}, and not a row for each of {rows}")
            if name in others:
                raise InputError(f"output {name!r} would replace the column of that name")
        return others | outputs


def predict(
    data: ray.data.Dataset,
    model: Model,
    *,
    columns: Mapping[str, str] | None = None,
    batch_size: int = 32,
    workers: int | None = None,
    cpus: int = 1,
) -> ray.data.Dataset:
    """Replaces the columns that the model reads by one for each of its outputs, and keeps the others.

    It is lazy, as Ray's own operations are. Ray starts a worker that dies again, and gives it the same rows.

    Args:
        columns: The column for each input whose own name it does not have.
        workers: How many actors, each with one copy of the model. By default Ray adds them as it has CPUs and work.
        cpus: For each worker, which computes with as many threads.
    """
    names = {port.name: port.name for port in model.inputs}
    if unknown := set(columns or ()) - set(names):
        raise InputError(f"the model's inputs are {list(names)}, but columns has {sorted(unknown)}")
    if cpus < 1:
        raise InputError(f"cpus is {cpus}, and must be at least 1")
    return data.map_batches(
        _Predictor,
        fn_constructor_args=(ray.put(replace(recipe_of(model), threads=cpus)), {**names, **(columns or {})}),
        batch_size=batch_size,
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=cpus,
    )
