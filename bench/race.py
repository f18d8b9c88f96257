"""Measures the engines on one model. Each has its own process, and only one computes at a time."""

import math
import multiprocessing
import statistics
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar

import numpy as np

from bench import convert, worker
from bench.engines import ORACLE, OURS, OURS_IN_FLOAT, Array
from bench.figures import Figure

TOLERANCE = 1e-4
PEER_TOLERANCE = 1e-2
"""A peer that approximates stays in the race, with its error on show. One that computes something else does not."""
REDUCED_TOLERANCE = 0.25
"""The same for every engine at reduced precision, where the table shows each error."""
QUANTIZED_TOLERANCE = 0.5
"""Likewise. Networks with random weights magnify the rounding far more than trained ones do."""
TURN_SECONDS = 0.25
TURNS = {
    "latency": worker.take_turn,
    "falling asleep": worker.time_falling_asleep,
    "decoding": worker.time_decoding,
    "serving": worker.time_serving,
}

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


@dataclass(frozen=True)
class Effort:
    seconds: float
    """Of timed runs, for each engine, model and figure."""
    starts: int
    """Fresh processes, for the figures that a process gives only once."""


@dataclass
class Result:
    """One engine's figure on one model: the median of its samples, or the reason that there is none."""

    value: float | None = None
    samples: int = 0
    relative_error: float = 0.0
    failure: str | None = None


class Process(ProcessPoolExecutor):
    """A fresh interpreter, which has loaded no engine, for the functions of `worker`."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        super().__init__(1, multiprocessing.get_context("spawn"), worker.prepare, (environment or {},))

    def call(
        self, function: Callable[Arguments, Returned], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Returned:
        return self.submit(function, *args, **kwargs).result()


def relative_error(got: Sequence[Array], expected: Sequence[Array]) -> float:
    """The largest relative L2 error among the outputs; infinite for a NaN, or a wrong shape or type."""
    if [(x.shape, x.dtype) for x in got] != [(x.shape, x.dtype) for x in expected]:
        return math.inf
    errors = [np.linalg.norm(x.astype(np.float64) - y) / np.linalg.norm(y) for x, y in zip(got, expected, strict=True)]
    return float(np.nan_to_num(errors, nan=math.inf, posinf=math.inf).max())


def inputs_of(model: Path) -> Path:
    """An .npz file for a model that has several."""
    return model.with_suffix(".npz" if model.with_suffix(".npz").exists() else ".npy")


@cache
def expected_outputs(model: Path) -> list[Array]:
    with Process() as oracle:
        oracle.call(worker.start, "litert" if model.suffix == ".tflite" else ORACLE, model, inputs_of(model), 1)
        return oracle.call(worker.outputs)


@cache
def keeps_state(model: Path) -> bool:
    if model.suffix != ".tflite":
        return False
    with Process() as oracle:
        oracle.call(worker.start, "litert", model, inputs_of(model), 1)
        oracle.call(worker.take_turn, 0)
        return relative_error(oracle.call(worker.outputs), expected_outputs(model)) > 0


@dataclass
class Entrant:
    engine: str
    file: Path
    samples: list[float] = field(default_factory=list)
    result: Result = field(default_factory=Result)


class Race:
    """One figure on one model, whose inputs are in a file beside it."""

    def __init__(self, figure: Figure, model: Path, engines: Sequence[str], effort: Effort) -> None:
        self._figure = figure
        self._model = model
        self._effort = effort
        self._entrants = [Entrant(engine, model) for engine in engines]

    def run(self) -> dict[str, Result]:
        self._expected = expected_outputs(self._model)  # This also brings the file into the page cache.
        self._for_each(self._convert)
        if self._figure.quantity in TURNS:
            self._take_turns()
        else:
            for rotation in range(self._effort.starts):
                self._for_each(self._start_afresh, rotation)
        self._for_each(self._conclude)
        return {entrant.engine: entrant.result for entrant in self._entrants}

    def _for_each(self, step: Callable[[Entrant], object], rotation: int = 0) -> None:
        """An engine that fails or crashes leaves the race, and the others go on."""
        first = rotation % len(self._entrants)
        for entrant in self._entrants[first:] + self._entrants[:first]:
            try:
                if entrant.result.failure is None:
                    step(entrant)
            except BrokenProcessPool:
                entrant.result.failure = "its process crashed"
            except Exception as error:
                entrant.result.failure = str(error) or repr(error)

    def _convert(self, entrant: Entrant) -> None:
        quantizes = self._figure.quantized and entrant.engine != OURS_IN_FLOAT and self._model.suffix == ".onnx"
        entrant.file = convert.quantized(self._model) if quantizes else convert.file_for(entrant.engine, self._model)

    def _start(self, entrant: Entrant, process: Process) -> worker.Start:
        inputs = inputs_of(self._model)
        figure = self._figure
        start = process.call(
            worker.start,
            entrant.engine,
            entrant.file,
            inputs,
            figure.threads,
            figure.reduced,
            figure.quantity == "serving",
            figure.on_gpu and entrant.engine == OURS,
        )
        self._check(entrant, process)
        return start

    def _start_afresh(self, entrant: Entrant) -> None:
        with Process(self._figure.environment) as process:
            start = self._start(entrant, process)
        entrant.samples.append(start.peak_memory_mib if self._figure.quantity == "memory" else start.first_result_ms)

    def _take_turns(self) -> None:
        rounds = math.ceil(self._effort.seconds / TURN_SECONDS)
        measure = TURNS[self._figure.quantity]
        with ExitStack() as stack:
            processes = {each.engine: stack.enter_context(Process(self._figure.environment)) for each in self._entrants}

            def take_turn(entrant: Entrant) -> None:
                entrant.samples += processes[entrant.engine].call(measure, self._effort.seconds / rounds)

            self._for_each(lambda entrant: self._start(entrant, processes[entrant.engine]))
            for rotation in range(rounds):
                self._for_each(take_turn, rotation)
            if not keeps_state(self._model):  # Otherwise the outputs depend on the number of runs.
                self._for_each(lambda entrant: self._check(entrant, processes[entrant.engine]))

    def _check(self, entrant: Entrant, process: Process) -> None:
        error = relative_error(process.call(worker.outputs), self._expected)
        tolerance = TOLERANCE if entrant.engine == OURS else PEER_TOLERANCE
        if self._figure.approximates:
            tolerance = REDUCED_TOLERANCE if self._figure.reduced else QUANTIZED_TOLERANCE
        if error == math.inf:
            raise ValueError("its output has the wrong shape or type, or is not finite")
        if error > tolerance:
            raise ValueError(f"its output is {error:.1e} from the oracle's (relative L2), above {tolerance:.0e}")
        entrant.result.relative_error = max(error, entrant.result.relative_error)

    @staticmethod
    def _conclude(entrant: Entrant) -> None:
        entrant.result.value = statistics.median(entrant.samples)
        entrant.result.samples = len(entrant.samples)
