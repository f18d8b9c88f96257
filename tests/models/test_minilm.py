"""The published all-MiniLM-L6-v2, whose batch size and length are dynamic, and the demo that uses it."""

import subprocess

import numpy as np
import pytest

from support.compare import assert_close, assert_same_bits, onnx_runtime_outputs
from support.machine import instruction_sets
from support.outside import require

CLS, SEP, FIRST_WORD, VOCABULARY = 101, 102, 1996, 30522


@pytest.fixture
def folder(models_dir):
    return require(models_dir / "pretrained/all-MiniLM-L6-v2")


@pytest.fixture
def model(folder):
    return require(folder / "onnx/model.onnx")


def padded_batch(lengths):
    """Random sentences of these lengths, laid out as the tokenizer would, each with its later half a second segment."""
    positions, ends = np.arange(max(lengths)), np.array(lengths)[:, np.newaxis]
    mask = (positions < ends).astype(np.int64)
    ids = np.random.default_rng(0).integers(FIRST_WORD, VOCABULARY, mask.shape)
    ids[positions == ends - 1] = SEP
    ids[:, 0] = CLS
    return {"input_ids": ids * mask, "attention_mask": mask, "token_type_ids": (2 * positions > ends) * mask}


@pytest.mark.parametrize(
    "lengths", [[1], [7], [128], [512], [16, 16], [33, 2, 17], [100, 64, 65, 1], list(range(19, 3, -1))], ids=str
)
def test_batch_sizes_and_lengths(run_model, model, lengths):
    inputs = padded_batch(lengths)
    assert_close(run_model(model, inputs), onnx_runtime_outputs(model, inputs))


@pytest.mark.parametrize("instruction_set", instruction_sets())
def test_each_instruction_set_at_any_thread_count(run_model, model, instruction_set):
    inputs, env = padded_batch([21, 5, 12]), {"SPORELING_MAX_ISA": instruction_set}
    alone = run_model(model, inputs, "--threads", 1, env=env)
    assert_close(alone, onnx_runtime_outputs(model, inputs))
    for threads in (2, 3, 7):
        assert_same_bits(run_model(model, inputs, "--threads", threads, env=env), alone)


def test_the_demo_ranks_plant_care_first(build_dir, folder):
    command = [build_dir / "bin/rank_sentences", folder]
    ranking = subprocess.check_output(command, text=True).partition("Sentence\n")[2].splitlines()
    assert {line.split()[1] for line in ranking[:2]} == {"Water", "Ferns"}
    assert "Mushrooms" in ranking[2]
