"""The corpus's training graphs, through benchmark_train."""

import re

import numpy as np
import pytest

from support.commands import output_of
from support.compare import assert_close
from support.corpus import arrays, cases
from support.outside import require


@pytest.mark.parametrize("name", cases(for_training=True))
def test_the_loss_falls(benchmark_train, corpus_dir, name):
    case = require(corpus_dir / name)

    rows, labels = arrays(case, "input")
    if "L1Loss" in (case / "case.json").read_text():
        labels = 1 - labels  # The case's own are mostly zeros, which the untrained network already gives.

    def loss_of(model):
        printed = output_of(benchmark_train(model, [rows, labels], "--layerCheckSum=true"))
        return float(re.findall(r"(?m)^Default\S*_loss_fn\S* shape=\[1?\] sum=(\S+)", printed)[-1])

    output_of(benchmark_train(case / "model.ms", [rows, labels], "--epochs=200", "--exportFile=trained"))
    assert loss_of("trained.ms") < loss_of(case / "model.ms")


def test_one_step_gives_upstreams_scores(benchmark_train, run_model, corpus_dir, tmp_path):
    case = require(corpus_dir / "ms-lenet-train-openharmony")
    inputs, expected = arrays(case, "input"), arrays(case, "after_step_expected")
    expected[0].tofile(tmp_path / "expected1.bin")
    flags = [
        "--expectedDataFile=expected",
        "--exportFile=training",
        "--inferenceFile=inference",
        "--timeProfiling=true",
    ]
    printed = output_of(benchmark_train(case / "model.ms", inputs, *flags))
    assert printed.count("Mean bias") == 3
    assert "Conv2D" in printed
    assert_close(run_model(tmp_path / "inference.ms", inputs[:1]), expected, 1e-3)

    assert "too big" in benchmark_train(case / "model.ms", inputs, "--epochs=2", *flags).stderr
    assert "whole batches" in benchmark_train(case / "model.ms", [inputs[0], np.ravel(inputs[1])[1:]]).stderr
