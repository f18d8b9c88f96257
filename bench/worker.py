"""What runs in an engine's own process. The process holds one session, so it is kept in this module."""

import os
import re
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from bench import engines, serving

WARM_UP_RUNS = 2
SETTLE_LIMIT_SECONDS = 5.0
SETTLE_STEP_SECONDS = 0.02  # At least two ticks of the clock that counts other threads' time.

DECODED_TOKENS = 24  # More than the plans that Sporeling keeps, so that each token has a new shape.

_session: engines.Session
_inputs: list[engines.Array]


@dataclass(frozen=True)
class Start:
    first_result_ms: float
    peak_memory_mib: float


def _peak_resident_mib() -> float:
    (kib,) = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(kib) / 1024


def _settle() -> None:
    """Waits until no thread of this process still spins, so that the next engine has the cores to itself."""
    deadline = time.monotonic() + SETTLE_LIMIT_SECONDS
    while time.monotonic() < deadline:
        used = time.process_time()
        time.sleep(SETTLE_STEP_SECONDS)
        if time.process_time() - used < SETTLE_STEP_SECONDS / 10:
            return
    raise RuntimeError("the engine's threads never go idle, which would slow the others")


def prepare(environment: Mapping[str, str]) -> None:
    os.environ.update(environment)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Some engines chatter, and standard output is for the tables.


def version(engine: str) -> str:
    return engines.load(engine).version()


def start(
    engine: str,
    model: Path,
    input_file: Path,
    threads: int,
    reduced: bool = False,
    serves: bool = False,
    on_gpu: bool = False,
) -> Start:
    """Loads the engine's library, opens the model on the input, and warms it up."""
    global _session, _inputs
    _inputs = inputs = list(np.load(input_file).values()) if input_file.suffix == ".npz" else [np.load(input_file)]
    baseline = _peak_resident_mib()
    library = engines.load(engine)
    opened = time.perf_counter()
    if serves:
        _session = serving.Server(library.serving_setups(model, inputs, threads))
    elif on_gpu:
        _session = library.GpuSession(model, inputs, threads)
    else:
        _session = (library.ReducedSession if reduced else library.Session)(model, inputs, threads)
    _session.run()
    first_result = time.perf_counter() - opened
    for _ in range(WARM_UP_RUNS):
        _session.run()
    _settle()
    return Start(first_result * 1e3, _peak_resident_mib() - baseline)


def take_turn(seconds: float) -> list[float]:
    """Times runs, in milliseconds, for about `seconds`. An untimed one first wakes the threads and fills the caches."""
    _session.run()
    times: list[float] = []
    now = time.perf_counter()
    deadline = now + seconds
    while not times or now < deadline:
        before = time.perf_counter()
        _session.run()
        now = time.perf_counter()
        times.append((now - before) * 1e3)
    _settle()
    return times


def time_serving(seconds: float) -> list[float]:
    """Milliseconds from one answer to the next."""
    _session.run()
    rate = serving.requests_a_second(cast(serving.Server, _session).callers, seconds)
    _settle()
    return [1e3 / rate]


def time_decoding(_seconds: float) -> list[float]:
    """Milliseconds for each token of one greedy continuation, with the handing over of the cache."""
    session = cast(engines.Resizable, _session)
    times = []
    for _ in range(DECODED_TOKENS):
        before = time.perf_counter()
        logits, *cache = session.outputs()
        session.set_inputs([logits[:, -1:].argmax(-1), *cache])
        session.run()
        times.append((time.perf_counter() - before) * 1e3)
    session.set_inputs(_inputs)
    session.run()
    _settle()
    return times


def _running_threads() -> int:
    return sum(path.read_text().rpartition(")")[2].split()[0] == "R" for path in Path("/proc/self/task").glob("*/stat"))


def time_falling_asleep(seconds: float) -> list[float]:
    """Milliseconds from the end of a run until this thread is the only one that runs, over and over for `seconds`."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while not times or time.perf_counter() < deadline:
        _session.run()
        ended = time.perf_counter()
        while _running_threads() > 1 and time.perf_counter() < ended + SETTLE_LIMIT_SECONDS:
            pass
        times.append((time.perf_counter() - ended) * 1e3)
    _settle()
    return times


def outputs() -> list[engines.Array]:
    return _session.outputs()
