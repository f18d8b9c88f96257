"""The whole benchmark on a tiny model, with the engines that the tests have. No time is judged."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bench import convert, race
from bench.figures import all_figures
from support.small_models import two_layers


def export(folder, batch=1):
    folder.mkdir()
    np.save(folder / "tiny.npy", np.random.default_rng(0).standard_normal((batch, 32), np.float32))
    return two_layers(folder / "tiny.onnx", batch)


@pytest.fixture
def bench(pytestconfig, build_dir, tmp_path):
    export(tmp_path / "suite")
    export(tmp_path / "suite@16", 16)

    def run(arguments):
        options = ["--seconds", "0.01", "--starts", "1", "--output", tmp_path, *arguments.split()]
        env = {**os.environ, "SPORELING_BUILD_DIR": str(build_dir), "SPORELING_MODELS": str(tmp_path)}
        command = [sys.executable, "-m", "bench", *options]
        return subprocess.run(command, cwd=pytestconfig.rootpath, env=env, capture_output=True, text=True)

    return run


def test_each_kind_of_figure(bench, tmp_path):
    result = bench("--figures avx2 reduced throughput start memory --engines sporeling onnxruntime openvino")
    assert result.returncode == 0, result.stdout + result.stderr
    tables = json.loads((tmp_path / "suite.json").read_text())["tables"]
    assert [(table["figure"]["name"], len(table["engines"])) for table in tables] == [
        ("avx2", 2),
        ("reduced", 2),
        ("throughput", 3),
        ("start", 3),
        ("memory", 3),
    ]
    for table in tables:
        ours, *peers = (table["results"]["tiny"][engine]["value"] for engine in table["engines"])
        assert table["mean_lead"] == pytest.approx(min(peers) / ours)
    reduced_error = tables[1]["results"]["tiny"]["sporeling"]["relative_error"]
    assert (reduced_error > race.TOLERANCE) == ("avx512_bf16" in Path("/proc/cpuinfo").read_text().split())
    assert "Geometric mean" in (tmp_path / "suite.md").read_text()
    assert "Geometric mean" in (tmp_path / "suite.svg").read_text()


@pytest.mark.usefixtures("lite")
def test_mindspore_lite_races_on_what_its_converter_makes(bench, tmp_path):
    result = bench("--figures lite")
    assert result.returncode == 0, result.stdout + result.stderr
    (table,) = json.loads((tmp_path / "suite.json").read_text())["tables"]
    theirs = table["results"]["tiny"]["lite"]
    assert theirs["value"] > 0, theirs["failure"]
    assert theirs["relative_error"] < race.TOLERANCE


def test_an_unknown_model_is_refused(bench):
    result = bench("--models huge")
    assert result.returncode == 1
    assert "has no huge; it has tiny" in result.stderr


def test_a_wrong_or_failing_engine_gets_no_time(build_dir, tmp_path, monkeypatch):
    model = export(tmp_path / "suite")
    (tmp_path / "cut.onnx").write_bytes(model.read_bytes()[:100])
    (right,) = race.expected_outputs(model)
    monkeypatch.setenv("SPORELING_BUILD_DIR", str(build_dir))
    monkeypatch.setattr(race, "expected_outputs", lambda _: [right * np.float32(1.001)])
    monkeypatch.setattr(convert, "file_for", lambda engine, _: tmp_path / "cut.onnx" if engine == "openvino" else model)

    engines = ["sporeling", "openvino", "onnxruntime"]
    ours, broken, approximate = race.Race(all_figures([1])[0], model, engines, race.Effort(0.01, 1)).run().values()

    assert (ours.value, broken.value) == (None, None)
    assert "1.0e-03 from the oracle's" in ours.failure
    assert broken.failure
    assert approximate.value > 0
    assert approximate.relative_error == pytest.approx(1e-3, rel=0.01)
