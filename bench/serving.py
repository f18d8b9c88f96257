"""Keeps an engine busy from several threads. Every engine's call lets go of the interpreter's lock."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.engines import Array, Session

TRIAL_SECONDS = 0.5


def _rate(seconds: float, caller: Session) -> float:
    start = now = time.perf_counter()
    runs = 0
    while runs == 0 or now < start + seconds:
        caller.run()
        runs += 1
        now = time.perf_counter()
    return runs / (now - start)


def requests_a_second(callers: Sequence[Session], seconds: float) -> float:
    with ThreadPoolExecutor(len(callers)) as pool:
        return sum(pool.map(partial(_rate, seconds), callers))


class Server:
    """The fastest of an engine's set-ups, each of which is a list of callers that run at once."""

    def __init__(self, setups: Sequence[Sequence[Session]]) -> None:
        def trial(callers: Sequence[Session]) -> float:
            requests_a_second(callers, TRIAL_SECONDS / 2)  # The last one's threads may still spin.
            return requests_a_second(callers, TRIAL_SECONDS)

        self.callers = setups[0] if len(setups) == 1 else max(setups, key=trial)

    def run(self) -> None:
        requests_a_second(self.callers, 0)

    def outputs(self) -> list[Array]:
        return self.callers[-1].outputs()
