"""Writes a report as Markdown."""

from collections.abc import Sequence

from bench.engines import TITLES
from bench.race import Result
from bench.results import Report, Table


def layout(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its header, padded so that it also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    padded = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in [rows[0], rule, *rows[1:]]]
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.{2 if value >= 0.1 else 4}f}"


def error(result: Result) -> str:
    return "-" if result.value is None else f"{result.relative_error:.1e}"


def setting(report: Report) -> str:
    versions = ", ".join(f"{TITLES[engine]} {version}" for engine, version in report.versions.items())
    return f"{report.cpu}. {versions}."


def section(table: Table) -> str:
    leads = table.leads()
    rows = [["Model", *(TITLES[engine] for engine in table.engines), "Best peer / ours"]]
    for model, results in table.results.items():
        rows.append([model, *(number(results[engine].value) for engine in table.engines), number(leads.get(model))])
    rows.append(["Geometric mean", *[""] * len(table.engines), number(table.mean_lead())])
    if table.figure.approximates:
        rows[0] += [f"{TITLES[engine]}'s error" for engine in table.engines]
        for row, results in zip(rows[1:-1], table.results.values(), strict=True):
            row.extend(error(results[engine]) for engine in table.engines)
        rows[-1] += [""] * len(table.engines)
    failures = [
        f"- {TITLES[engine]} on {model}: {' '.join(result.failure.split())}"
        for model, results in table.results.items()
        for engine, result in results.items()
        if result.failure
    ]
    parts = [f"### {table.figure.heading} ({table.figure.unit})", layout(rows), "\n".join(failures)]
    if table.figure.reduced:
        parts.append(
            "Sporeling is at bf16 if the CPU has it, and OpenVINO at its default precision. "
            "An error is the relative L2 distance from ONNX Runtime's fp32 output."
        )
    if table.figure.quantized:
        parts.append("An error is the relative L2 distance from the float model's output, or for TFLite from LiteRT's.")
    return "\n\n".join(filter(None, parts))


def overview(report: Report) -> str:
    rows = [["Figure", "Best peer / ours", "Target", "Lowest", "Models"]]
    for table in report.tables:
        leads = table.leads()
        ratios = [table.mean_lead(), table.figure.target, min(leads.values(), default=None)]
        rows.append([table.figure.heading, *map(number, ratios), f"{len(leads)} of {len(table.results)}"])
    return layout(rows)


def agreement(report: Report) -> str:
    worst: dict[str, float] = {}
    at_fp32 = (table for table in report.tables if not table.figure.approximates)
    for results in (results for table in at_fp32 for results in table.results.values()):
        for engine, result in results.items():
            if result.value is not None:
                worst[engine] = max(result.relative_error, worst.get(engine, 0.0))
    errors = ", ".join(f"{TITLES[engine]} {largest:.1e}" for engine, largest in worst.items())
    return f"Largest relative L2 distance from ONNX Runtime's output, in fp32: {errors or 'no engine gave one'}."


def summary(report: Report) -> str:
    method = (
        f"Models: {report.model_set}, in fp32 unless a figure says otherwise. "
        f"A latency is the median of {report.effort.seconds:g} s of runs, taken in turns; "
        f"start-up and memory are medians over fresh processes ({report.effort.starts} each). "
        "A ratio is the geometric mean over the models, and above 1 Sporeling is ahead."
    )
    return "\n\n".join([overview(report), method, setting(report), agreement(report)])


def document(report: Report) -> str:
    return "\n\n".join([summary(report), *map(section, report.tables)]) + "\n"
