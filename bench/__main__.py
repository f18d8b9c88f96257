"""Races the engines on a set of exported models, and prints Markdown tables. Exits 1 if an engine fails or is wrong."""

import argparse
import dataclasses
import json
import os
import platform
import sys
from pathlib import Path

from bench import worker
from bench.engines import TITLES
from bench.race import Process, Race, Settings
from bench.report import Report, failures, markdown


def describe_cpu() -> str:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {key.strip(): value.strip() for key, _, value in lines}
    parts = [facts.get("model name", platform.machine())]
    if "cpu family" in facts:  # A virtual machine often hides the rest of the name.
        parts.append(f"family {facts['cpu family']} model {facts['model']}")
    parts += [name for flag, name in (("avx2", "AVX2"), ("avx512f", "AVX-512")) if flag in facts.get("flags", "")]
    return ", ".join([*parts, f"{len(os.sched_getaffinity(0))} CPUs"])


def version_of(engine: str) -> str:
    with Process() as process:
        return process.call(worker.version, engine)


def parse_arguments() -> tuple[list[Path], Settings, Path | None]:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("--set", default="suite", help="a folder under SPORELING_MODELS: suite (the default) or held-out")
    add("--models", nargs="+", metavar="NAME", help="only these models of the set")
    add("--engines", nargs="+", choices=TITLES, default=list(TITLES), help="only these engines")
    add("--threads", nargs="+", type=int, default=[1, 2], help="default 1 2; start-up and memory use the first")
    add("--seconds", type=float, default=2.0, help="time for each engine, model and thread count (default 2)")
    add("--starts", type=int, default=3, help="fresh processes that measure start-up and memory (default 3)")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()

    if min(*options.threads, options.seconds, options.starts) <= 0:
        parser.error("--threads, --seconds and --starts must be positive")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"there is no folder {options.json.parent} for --json")
    if not os.environ.get("SPORELING_MODELS"):
        parser.error("SPORELING_MODELS is not set; `make bench` exports the models and sets it")
    folder = Path(os.environ["SPORELING_MODELS"]) / options.set
    available = sorted(path.stem for path in folder.glob("*.onnx"))
    if not available:
        parser.error(f"{folder} holds no model")
    if unknown := set(options.models or []) - set(available):
        parser.error(f"the set has no {', '.join(sorted(unknown))}; it has {', '.join(available)}")

    models = [folder / f"{name}.onnx" for name in options.models or available]
    engines = [engine for engine in TITLES if engine in options.engines]
    return models, Settings(engines, options.threads, options.seconds, options.starts), options.json


def main() -> int:
    models, settings, json_file = parse_arguments()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Or NumPy starts spinning threads of its own in each engine's process.
    versions = {engine: version_of(engine) for engine in settings.engines}
    results = {}
    for number, model in enumerate(models, 1):
        print(f"[{number}/{len(models)}] {model.stem}", file=sys.stderr)
        results[model.stem] = Race(model, settings).run()

    report = Report(describe_cpu(), versions, settings, results)
    print(markdown(report))
    if json_file:
        json_file.write_text(json.dumps(dataclasses.asdict(report), indent=2) + "\n")
    return 1 if failures(results) else 0


if __name__ == "__main__":
    sys.exit(main())
