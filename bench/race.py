"""Measures the engines on one model. Each has its own process, and only one computes at a time."""

import math
import multiprocessing
import statistics
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import ParamSpec, TypeVar

import numpy as np

from bench import worker
from bench.engines import ORACLE, Array

TOLERANCE = 1e-4
TURN_SECONDS = 0.25

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


@dataclass(frozen=True)
class Settings:
    engines: Sequence[str]
    threads: Sequence[int]
    seconds: float
    starts: int


@dataclass
class Result:
    """One engine on one model. Times and memory are medians; after a failure they mean nothing."""

    latency_ms: dict[int, float] = field(default_factory=dict)
    first_result_ms: float | None = None
    peak_memory_mib: float | None = None
    relative_error: float | None = None
    failure: str | None = None


class Process(ProcessPoolExecutor):
    """A fresh interpreter, which has loaded no engine, for the functions of `worker`."""

    def __init__(self) -> None:
        super().__init__(max_workers=1, mp_context=multiprocessing.get_context("spawn"))

    def call(
        self, function: Callable[Arguments, Returned], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Returned:
        return self.submit(function, *args, **kwargs).result()


def relative_error(got: Sequence[Array], expected: Sequence[Array]) -> float:
    """The largest relative L2 error among the outputs; infinite for a NaN, or a wrong shape or type."""
    if [(x.shape, x.dtype) for x in got] != [(x.shape, x.dtype) for x in expected]:
        return math.inf
    errors = [np.linalg.norm(x - y) / np.linalg.norm(y) for x, y in zip(got, expected, strict=True)]
    return float(np.nan_to_num(errors, nan=math.inf, posinf=math.inf).max())


class Race:
    def __init__(self, model: Path, settings: Settings) -> None:
        self._model = model
        self._settings = settings
        self._results = {engine: Result() for engine in settings.engines}

    def run(self) -> dict[str, Result]:
        with Process() as oracle:  # This also brings the file into the page cache, for every engine alike.
            oracle.call(worker.start, ORACLE, self._model, 1)
            expected = oracle.call(worker.outputs)
        starts: dict[str, list[worker.Start]] = {engine: [] for engine in self._results}
        for _ in range(self._settings.starts):
            self._for_each_engine(lambda engine: starts[engine].append(self._start_once(engine)))
        self._for_each_engine(lambda engine: self._record_starts(engine, starts[engine]))
        for threads in self._settings.threads:
            self._measure_latency(threads, expected)
        return self._results

    def _for_each_engine(self, step: Callable[[str], object], rotation: int = 0) -> None:
        """An engine that fails or crashes leaves the race, and the others go on."""
        engines = list(self._results)
        first = rotation % len(engines)
        for engine in engines[first:] + engines[:first]:
            if self._results[engine].failure is None:
                try:
                    step(engine)
                except Exception as error:
                    self._results[engine].failure = str(error) or repr(error)

    def _start_once(self, engine: str) -> worker.Start:
        with Process() as process:
            return process.call(worker.start, engine, self._model, self._settings.threads[0])

    def _record_starts(self, engine: str, starts: list[worker.Start]) -> None:
        self._results[engine].first_result_ms = statistics.median(start.first_result_ms for start in starts)
        self._results[engine].peak_memory_mib = statistics.median(start.peak_memory_mib for start in starts)

    def _measure_latency(self, threads: int, expected: list[Array]) -> None:
        rounds = math.ceil(self._settings.seconds / TURN_SECONDS)
        times: dict[str, list[float]] = {engine: [] for engine in self._results}
        with ExitStack() as stack:
            processes = {engine: stack.enter_context(Process()) for engine in self._results}

            def take_turn(engine: str) -> None:
                times[engine] += processes[engine].call(worker.take_turn, self._settings.seconds / rounds)

            def finish(engine: str) -> None:
                self._check(engine, processes[engine].call(worker.outputs), expected)
                self._results[engine].latency_ms[threads] = statistics.median(times[engine])

            self._for_each_engine(lambda engine: processes[engine].call(worker.start, engine, self._model, threads))
            for rotation in range(rounds):
                self._for_each_engine(take_turn, rotation)
            self._for_each_engine(finish)

    def _check(self, engine: str, got: list[Array], expected: list[Array]) -> None:
        error = relative_error(got, expected)
        if error > TOLERANCE:
            raise ValueError(f"the output is {error:.1e} from ONNX Runtime's (relative L2), above {TOLERANCE:.0e}")
        self._results[engine].relative_error = max(error, self._results[engine].relative_error or 0.0)
