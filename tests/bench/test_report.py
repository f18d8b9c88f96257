"""The arithmetic and the documents of the benchmark, on made-up results."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest

from bench import markdown
from bench.chart import chart
from bench.figures import all_figures
from bench.race import Effort, Result, relative_error
from bench.results import Report, Table

ENGINES = ["sporeling", "onnxruntime", "openvino"]


def row(*values):
    results = (Result(value, 1) if value else Result(failure="no\ngood") for value in values)
    return dict(zip(ENGINES, results, strict=True))


ROWS = {"<a&b>": row(1, 8, 9), "slow": row(4, None, 2), "no_peer": row(1, None, None), "not_us": row(None, 1, 1)}
TABLE = Table(all_figures([1])[0], ENGINES, ROWS)
REPORT = Report("A CPU", dict.fromkeys(ENGINES, "1.0"), "suite", Effort(2, 3), [TABLE])


def test_the_lead_is_over_the_best_peer_that_ran():
    assert TABLE.leads() == {"<a&b>": 8, "slow": 0.5}
    assert TABLE.mean_lead() == pytest.approx(2)


def test_markdown_shows_what_the_mean_leaves_out():
    lines = [" ".join(line.split()) for line in markdown.document(REPORT).splitlines()]
    assert "| Latency, 1 thread | 2.00 | 1.30 | 0.50 | 2 of 4 |" in lines
    assert "| slow | 4.00 | - | 2.00 | 0.50 |" in lines
    assert "- Sporeling on not_us: no good" in lines
    assert "A CPU. Sporeling 1.0, ONNX Runtime 1.0, OpenVINO 1.0." in lines


def test_errors_at_reduced_precision_stand_in_their_own_table():
    (figure,) = (figure for figure in all_figures([1]) if figure.reduced)
    results = {"net": {"sporeling": Result(1, 1, 0.004), "openvino": Result(3, 1, 0.02)}}
    report = Report("A CPU", {}, "suite", Effort(2, 3), [TABLE, Table(figure, ["sporeling", "openvino"], results)])
    assert "| net | 1.00 | 3.00 | 3.00 | 4.0e-03 | 2.0e-02 |" in " ".join(markdown.document(report).split())
    assert markdown.agreement(report) == markdown.agreement(REPORT)


def test_the_chart_s_bars_are_to_scale():
    svg = ElementTree.fromstring(chart(REPORT))
    _background, *bars = (float(rect.get("width")) for rect in svg.findall(".//{*}rect"))
    assert [bar / bars[-1] for bar in bars] == pytest.approx([4, 0.25, 1], rel=1e-3)
    assert "<a&b>" in svg.itertext()


@pytest.mark.parametrize(
    ("got", "error"),
    [
        ([np.float32([3, 4])], 0),
        ([np.float32([3, 5])], 0.2),
        ([np.float32([3, np.nan])], math.inf),
        ([np.float32([[3, 4]])], math.inf),
        ([np.float64([3, 4])], math.inf),
        ([], math.inf),
    ],
)
def test_relative_error(got, error):
    assert relative_error(got, [np.float32([3, 4])]) == pytest.approx(error)
