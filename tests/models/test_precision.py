"""Reduced precision comes only on request, and costs no more than its format explains."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from support.commands import json_of
from support.compare import assert_close, assert_same_bits, onnx_runtime_outputs
from support.outside import require
from support.small_models import two_layers

SUITE = [
    "mobilenet_v2",
    "mobilenet_v3_small",
    "efficientnet_b0",
    "squeezenet1_1",
    "resnet18",
    "resnet50",
    "vit_tiny_patch16_224",
    "bert_minilm_l6",
]

needs_bfloat16 = pytest.mark.skipif(
    "avx512_bf16" not in Path("/proc/cpuinfo").read_text().split(), reason="this CPU has no AVX512-BF16"
)


def with_rounded_operands(path):
    """The model with the two operands of every product rounded to bfloat16's 8 significant bits, and all else as is."""
    model = onnx.load(path)
    nodes = []
    for number, node in enumerate(model.graph.node):
        if node.op_type in ("Conv", "Gemm", "MatMul"):
            for side in (0, 1):
                narrow, wide = f"narrow {number} {side}", f"wide {number} {side}"
                nodes.append(helper.make_node("Cast", [node.input[side]], [narrow], to=TensorProto.BFLOAT16))
                nodes.append(helper.make_node("Cast", [narrow], [wide], to=TensorProto.FLOAT))
                node.input[side] = wide
        nodes.append(node)
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return model.SerializeToString()


@pytest.fixture
def small(tmp_path):
    inputs = [np.random.default_rng(1).standard_normal((64, 32), np.float32)]
    return two_layers(tmp_path / "model.onnx", batch=64), inputs


def engine_of(result):
    return json_of(result)["instruction_set"], json_of(result)["precision"]


def test_the_default_is_fp32(sporeling, run_model, small):
    default = run_model(*small)
    assert_same_bits(default, run_model(*small, "--precision", "fp32"))
    assert_close(default, onnx_runtime_outputs(*small), 1e-6)
    assert json_of(sporeling("bench", small[0], "--runs", 1, "--json"))["precision"] == "fp32"


def test_without_the_instructions_the_request_changes_nothing(sporeling, run_model, small):
    env = {"SPORELING_MAX_ISA": "baseline"}
    assert_same_bits(run_model(*small, "--precision", "bf16", env=env), run_model(*small, env=env))
    result = sporeling("bench", small[0], "--runs", 1, "--precision", "bf16", "--json", env=env)
    assert engine_of(result) == ("baseline", "fp32")


@needs_bfloat16
def test_bench_and_check_show_bf16(sporeling, small):
    options = [small[0], "--precision", "bf16", "--json"]
    assert engine_of(sporeling("bench", *options, "--runs", 1)) == ("avx512bf16", "bf16")
    # Each of the two products rounds two operands, by at most 2^-8 each.
    assert engine_of(sporeling("check", *options, "--tolerance", 4 * 2**-8)) == ("avx512bf16", "bf16")
    assert "node 'first' (MatMul)" in sporeling("check", *options).stderr


@needs_bfloat16
@pytest.mark.parametrize("name", SUITE)
def test_the_error_at_bf16(run_model, models_dir, name):
    """Networks magnify rounding very unequally, so ONNX Runtime shows what 8 bits cost each one.

    Our roundings are another draw of the same noise, for which twice that cost leaves room.
    """
    model = require(models_dir / f"suite/{name}.onnx")
    inputs = [np.load(model.with_suffix(".npy"))]
    (exact,) = onnx_runtime_outputs(model, inputs)
    (rounded,) = onnx_runtime_outputs(with_rounded_operands(model), inputs)
    cost = np.linalg.norm(rounded - exact) / np.linalg.norm(exact)
    got = run_model(model, inputs, "--precision", "bf16", "--threads", 1)
    assert_close(got, [exact], 2 * cost)
    assert_same_bits(run_model(model, inputs, "--precision", "bf16", "--threads", 3), got)
