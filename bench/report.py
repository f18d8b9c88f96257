"""Turns results into Markdown."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bench.engines import OURS, TITLES
from bench.race import Result, Settings

Results = Mapping[str, Mapping[str, Result]]
Figure = Callable[[Result], float | None]


@dataclass(frozen=True)
class Report:
    cpu: str
    versions: Mapping[str, str]
    settings: Settings
    results: Results
    """By model, then by engine."""


def layout(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its header, padded so that it also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    padded = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in [rows[0], rule, *rows[1:]]]
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def lead(figures: Mapping[str, float | None]) -> float | None:
    """The best peer's figure over ours: above 1, we are ahead."""
    ours = figures.get(OURS)
    peers = [figure for engine, figure in figures.items() if engine != OURS and figure is not None]
    return min(peers) / ours if ours and peers else None


def table(title: str, report: Report, figure: Figure, style: str) -> str:
    engines = report.settings.engines
    rows = [["Model", *(TITLES[engine] for engine in engines), "Best peer / ours"]]
    leads = []
    for model, results in report.results.items():
        figures = {engine: None if results[engine].failure else figure(results[engine]) for engine in engines}
        cells = ["failed" if value is None else format(value, style) for value in figures.values()]
        ratio = lead(figures)
        rows.append([model, *cells, "" if ratio is None else f"{ratio:.2f}"])
        if ratio is not None:
            leads.append(ratio)
    if leads:
        part = "" if len(leads) == len(report.results) else f" of {len(leads)} models"
        rows.append([f"Geometric mean{part}", *[""] * len(engines), f"{statistics.geometric_mean(leads):.2f}"])
    return f"### {title}\n\n{layout(rows)}"


def failures(results: Results) -> list[str]:
    return [
        f"- {TITLES[engine]} failed on {model}: {result.failure}"
        for model, by_engine in results.items()
        for engine, result in by_engine.items()
        if result.failure
    ]


def agreement(report: Report) -> str:
    worst = []
    for engine in report.settings.engines:
        errors = [results[engine].relative_error for results in report.results.values()]
        if measured := [error for error in errors if error is not None]:
            worst.append(f"{TITLES[engine]} {max(measured):.1e}")
    return f"Largest relative L2 distance from ONNX Runtime's output at one thread: {', '.join(worst)}."


def latency(result: Result, threads: int) -> float:
    return result.latency_ms[threads]


def at(threads: int) -> str:
    return f"at {threads} thread{'' if threads == 1 else 's'}"


def markdown(report: Report) -> str:
    versions = ", ".join(f"{TITLES[engine]} {version}" for engine, version in report.versions.items())
    parts = [f"{report.cpu}. {versions}. Batch 1, fp32."]
    for threads in report.settings.threads:
        parts.append(table(f"Median latency {at(threads)}, ms", report, partial(latency, threads=threads), ".2f"))
    start = at(report.settings.threads[0])
    parts += [
        table(f"From opening the file to the first result {start}, ms", report, lambda r: r.first_result_ms, ".1f"),
        table(f"Peak memory {start}, MiB", report, lambda r: r.peak_memory_mib, ".1f"),
        agreement(report),
        "\n".join(failures(report.results)),
    ]
    return "\n\n".join(filter(None, parts))
