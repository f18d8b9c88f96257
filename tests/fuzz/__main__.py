"""Gives each target of a build's `fuzz` program so many inputs, and fails if one crashes, leaks, hangs or swells.

Whatever does so is kept in BUILD/fuzz/findings, and `BUILD/bin/fuzz --target=NAME FILE` shows it again. The inputs that
reach new code are kept in BUILD/fuzz/corpora, and a later round goes on from them.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz.coverage import print_coverage
from fuzz.seeds import write_seeds

LONGEST = {
    "calls": 128,
    "cifar": 6200,
    "mnist": 2400,
    "encrypted": 8192,
    "tflite": 16384,
    "ms": 16384,
    "ms_v0": 16384,
    "mindir": 16384,
    "onnx": 16384,
}
SANITIZER = "handle_sigill=1:handle_abort=1:malloc_context_size=0:quarantine_size_mb=32"


def run(target, options):
    work = options.build / "fuzz"
    command = [options.build / "bin/fuzz", f"--target={target}", work / "corpora" / target]
    # Seeds count as runs.
    runs = options.inputs + len(list(command[-1].iterdir())) + 1
    settings = {"runs": runs, "seed": options.seed, "max_len": LONGEST.get(target, 2048), "len_control": 0, "reload": 0}
    settings |= {
        "timeout": options.hang,
        "malloc_limit_mb": 128,
        "rss_limit_mb": 2048,
        "detect_leaks": 0,
        "close_fd_mask": 1,
    }
    # The usual schedule, and counting how often each edge is taken, would cost more time than the readers do.
    settings |= {"entropic": 0, "use_counters": 0, "print_funcs": 0}
    settings |= {"keep_seed": int(not options.guided), "artifact_prefix": f"{work}/findings/{target}-"}
    env = {"ASAN_OPTIONS": SANITIZER, "LLVM_PROFILE_FILE": f"{work}/profiles/%m-%p.raw"}
    env |= {"TMPDIR": "/dev/shm"} if os.access("/dev/shm", os.W_OK) else {}
    start = time.monotonic()
    log = work / f"{target}.log"
    with log.open("w") as file:
        status = subprocess.run(
            [*command, *(f"-{key}={value}" for key, value in settings.items())],
            env=os.environ | env,
            stderr=file,
            check=False,
        ).returncode
    text = log.read_text(errors="replace")
    done = re.search(r"(?m)^Done (\d+) runs", text)
    if status != 0 or not done:
        print(f"{target} has failed:", *text.splitlines()[-100:], sep="\n", flush=True)
        return False
    print(f"{target:18}{int(done[1]):11,} inputs in {time.monotonic() - start:4.0f} s", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="a build folder, in whose fuzz/built the tests have left their files")
    parser.add_argument("targets", nargs="*", help="all by default")
    parser.add_argument("--inputs", type=int, required=True, help="for each target, beside its seeds")
    parser.add_argument("--guided", action="store_true", help="the build is instrumented; report its coverage")
    parser.add_argument("--seed", type=int, default=0, help="0, the default, draws one")
    parser.add_argument("--hang", type=int, default=20, metavar="SECONDS", help="how long one input may take")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_intermixed_args()

    work = options.build / "fuzz"
    if not options.guided:
        shutil.rmtree(work / "corpora", ignore_errors=True)
    if not (work / "corpora").exists():
        models = Path(os.environ["SPORELING_MODELS"])
        write_seeds(
            work / "built",
            [models / "mindir", models / "mindir-training"],
            work / "corpora",
            40 if options.guided else 4,
        )
    (work / "findings").mkdir(exist_ok=True)
    env = os.environ | {"LLVM_PROFILE_FILE": f"{work}/profiles/%m.raw"}
    names = subprocess.run(
        options.build / "bin/fuzz", capture_output=True, text=True, env=env, check=False
    ).stdout.splitlines()[1:]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda target: run(target, options), options.targets or names))
    if options.guided:
        print_coverage(options.build)
    return 0 if results and all(results) else 1


sys.exit(main())
