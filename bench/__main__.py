"""Races the engines on a set of exported models. Prints tables, and saves them with their data and a chart.

Exits 1 if an engine fails or is wrong, unless it is one that takes only the models that its converter or importer can.
"""

import argparse
import dataclasses
import json
import math
import os
import platform
import subprocess
import sys
from pathlib import Path

from bench import corpus, markdown, worker
from bench.chart import chart
from bench.convert import CONVERTERS
from bench.engines import OURS, TITLES
from bench.figures import AVX2_ONLY, Figure, all_figures, figures_for, gpu_figures
from bench.race import Effort, Process, Race, expected_outputs
from bench.results import Report, Table
from bench.versus import program


def describe_cpu() -> str:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {key.strip(): value.strip() for key, _, value in lines}
    parts = [facts.get("model name", platform.machine())]
    if "cpu family" in facts:  # A virtual machine often hides the rest of the name.
        parts.append(f"family {facts['cpu family']} model {facts['model']}")
    parts += [name for flag, name in (("avx2", "AVX2"), ("avx512f", "AVX-512")) if flag in facts.get("flags", "")]
    return ", ".join([*parts, f"{len(os.sched_getaffinity(0))} CPUs"])


def describe_gpu() -> str:
    listed = subprocess.check_output([program("sporeling"), "info", "--devices", "--json"])
    return next((f"{each['name']} ({each['platform']})" for each in json.loads(listed)["devices"]), "no OpenCL device")


def version_of(engine: str) -> str:
    with Process() as process:
        return process.call(worker.version, engine)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    figures = [*(figure.name for figure in all_figures([1])), "decoding", "gpu-gain"]
    add = parser.add_argument
    add("--set", default="suite", help="suite (the default), held-out, hub-transformers, corpus-onnx, -tflite or -int8")
    add("--device", choices=["cpu", "gpu"], default="cpu", help="gpu races on the first OpenCL device")
    add("--models", nargs="+", metavar="NAME", help="only these models of the set")
    add("--figures", nargs="+", choices=figures, default=figures, help="only these figures")
    add("--engines", nargs="+", choices=TITLES, default=list(TITLES), help="only these engines")
    add(
        "--threads",
        nargs="+",
        type=int,
        default=[1, 2],
        help="default 1 2; idle uses the largest, and the other figures but latency, int8 and serving the first",
    )
    add("--seconds", type=float, default=2.0, help="timed runs for each engine, model and figure (default 2)")
    add("--starts", type=int, default=3, help="fresh processes that measure start-up or memory (default 3)")
    add("--output", type=Path, default="build/bench", metavar="DIR", help="for SET.md, .json and .svg (build/bench)")
    options = parser.parse_args()
    if not all(0 < number < math.inf for number in (*options.threads, options.seconds, options.starts)):
        parser.error("--threads, --seconds and --starts must be positive")
    return options


def find_models(options: argparse.Namespace, figure: Figure) -> list[Path]:
    batch = figure.batch
    if not os.environ.get("SPORELING_MODELS"):
        sys.exit("SPORELING_MODELS is not set; `make bench` exports the models and sets it")
    folder = Path(os.environ["SPORELING_MODELS"]) / (options.set if batch == 1 else f"{options.set}@{batch}")
    kind = corpus.SETS.get(options.set, "onnx")
    if options.set in corpus.SETS:
        corpus.link_cases(options.set, folder)
    available = sorted(path.stem for path in folder.glob(f"*.{kind}"))
    if not available:
        sys.exit(f"{folder} holds no model; `scripts/export_models.sh {folder.name}` exports them")
    if unknown := set(options.models or []) - set(available):
        sys.exit(f"{folder} has no {', '.join(sorted(unknown))}; it has {', '.join(available)}")
    return [folder / f"{name}.{kind}" for name in options.models or available if name.startswith(figure.only)]


def measure(figure: Figure, models: list[Path], engines: list[str], effort: Effort) -> Table:
    results = {}
    for model in models:
        print(f"{figure.heading}: {model.stem}", file=sys.stderr)
        try:
            expected_outputs(model)
        except ValueError as error:
            print(f"It is left out, since the oracle refuses it: {str(error)[:100]}", file=sys.stderr)
            continue
        results[model.stem] = Race(figure, model, engines, effort).run()
    return Table(figure, engines, results)


def save(report: Report, folder: Path) -> None:
    data = dataclasses.asdict(report)
    for entry, table in zip(data["tables"], report.tables, strict=True):
        entry.update(leads=table.leads(), mean_lead=table.mean_lead())
    texts = {"md": markdown.document(report), "json": json.dumps(data, indent=2) + "\n", "svg": chart(report)}
    for suffix, text in texts.items():
        (folder / f"{report.model_set}.{suffix}").write_text(text)


def has_failure(table: Table) -> bool:
    entries = (entry for results in table.results.values() for entry in results.items())
    return any(result.failure and engine not in (*CONVERTERS, "opencv") for engine, result in entries)


def main() -> int:
    options = parse_arguments()
    on_gpu = options.device == "gpu"
    plan = [
        (figure, find_models(options, figure), engines)
        for figure in (gpu_figures(max(options.threads)) if on_gpu else figures_for(options.set, options.threads))
        if figure.name in options.figures
        if (engines := [engine for engine in (OURS, *figure.peers) if engine in options.engines])
    ]
    if not plan:
        sys.exit("none of those engines takes part in those figures")
    options.output.mkdir(parents=True, exist_ok=True)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Or NumPy starts spinning threads of its own in each engine's process.
    for cap in AVX2_ONLY:  # Only the figure that says so runs with a cap.
        os.environ.pop(cap, None)
    versions = {engine: version_of(engine) for engine in TITLES if any(engine in engines for *_, engines in plan)}

    effort = Effort(options.seconds, options.starts)
    tables = []
    for figure, models, engines in plan:
        tables.append(measure(figure, models, engines, effort))
        print(markdown.section(tables[-1]), end="\n\n", flush=True)
    machine = f"{describe_gpu()}, beside {describe_cpu()}" if on_gpu else describe_cpu()
    report = Report(machine, versions, f"{options.set}-gpu" if on_gpu else options.set, effort, tables)
    print(markdown.summary(report))
    save(report, options.output)
    return 1 if any(map(has_failure, tables)) else 0


if __name__ == "__main__":
    sys.exit(main())
