"""Races `sporeling train` against PyTorch's loop, from the same weights and on the same rows."""

import itertools
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.courses import COURSES
from bench.versus import CORES, ROUNDS, program, pytorch_command

WHOLE_COMMAND = "small_cnn"


@dataclass(frozen=True)
class Run:
    epoch_seconds: float
    """The median of all but the first."""
    seconds: float
    """Of the whole process, or else from its word that it is ready to its last epoch."""
    mebibytes: float
    first_loss: float


def watch(command: list[object], folder: Path | None = None) -> Run:
    start, ends, losses, is_bare = time.perf_counter(), [], [], False
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, cwd=folder) as process:
        for line in process.stdout or ():
            if line.startswith("Ready"):
                start, is_bare = time.perf_counter(), True
            elif line.startswith("Epoch"):
                ends.append(time.perf_counter())
                losses.append(float(line.split()[-1]))
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    epoch = statistics.median(later - earlier for earlier, later in itertools.pairwise(ends))
    return Run(epoch, (ends[-1] if is_bare else time.perf_counter()) - start, usage.ru_maxrss / 1024, losses[0])


def race(name: str, folder: Path) -> list[tuple[float, float]]:
    """The best milliseconds and MiB: ours, PyTorch's and, for images, PyTorch's with the channels last."""
    course = COURSES[name]
    subprocess.run(pytorch_command("training", name, folder, "export"), check=True)
    ours: list[object] = [
        program("sporeling").resolve(),
        "train",
        f"{name}.onnx",
        "--inputs",
        "x.npy",
        "--labels",
        "y.npy",
    ]
    ours += ["--optimizer", course.optimizer, "--lr", course.rate, "--batch", course.batch, "--epochs", course.epochs]
    ours += ["--no-shuffle", "--threads", CORES, "-o", "trained.onnx"]
    layouts = ["", "channels-last"] if len(course.row) == 3 else [""]
    rounds = [
        [watch(ours, folder), *(watch([*pytorch_command("training", name, folder, CORES, each)]) for each in layouts)]
        for _ in range(ROUNDS)
    ]
    if not math.isclose(rounds[0][0].first_loss, rounds[0][1].first_loss, rel_tol=0.01):
        sys.exit(f"The losses of {name} differ: {rounds[0]}")

    def milliseconds(run: Run) -> float:
        return 1e3 * (run.seconds if name == WHOLE_COMMAND else run.epoch_seconds / course.steps)

    return [(min(map(milliseconds, runs)), min(run.mebibytes for run in runs)) for runs in zip(*rounds, strict=True)]


def main() -> None:
    print(f"\nTraining on {CORES} cores\n")
    print("| | Sporeling, ms | PyTorch | Lead | With channels last | Lead | Sporeling, MiB | PyTorch | Share |")
    print("|---|" + "--:|" * 8)
    leads = []
    for name in sys.argv[1:] or COURSES:
        with tempfile.TemporaryDirectory() as folder:
            (ours, our_memory), *others = race(name, Path(folder))
        their_memory = min(memory for _, memory in others)
        times = [f"{theirs:.2f} | {theirs / ours:.2f}" for theirs, _ in (others[0], others[-1])]
        label = f"{name}, whole command" if name == WHOLE_COMMAND else f"{name}, a step"
        memories = f"{our_memory:.0f} | {their_memory:.0f} | {our_memory / their_memory:.2f}"
        print(f"| {label} | {ours:.2f} | {' | '.join(times)} | {memories} |", flush=True)
        if name != WHOLE_COMMAND:
            leads.append(min(others)[0] / ours)
    if leads:
        print(f"\nGeometric mean of a step's lead over PyTorch's better layout: {statistics.geometric_mean(leads):.2f}")


if __name__ == "__main__":
    main()
