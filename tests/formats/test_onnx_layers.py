"""Whole layers against ONNX Runtime: recurrent cells, Einsum, sampling, and the operators of com.microsoft."""

from itertools import product

import numpy as np
import pytest

from support.onnx_models import assert_all_close, floats, model, node


@pytest.fixture
def layer(agrees):
    """Compares one node. Its first operand is an input with open extents, and None is one that is left out."""

    def check(operator, *operands, outputs="y", opset=21, atol=1e-5, **attributes):
        names = ["_" if value is None else f"in{i}" for i, value in enumerate(operands)]
        constants = {name: value for name, value in zip(names[1:], operands[1:], strict=True) if value is not None}
        nodes = [node(operator, " ".join(names), outputs, **attributes)]
        shown = outputs.replace("_", "")
        agrees(
            model(nodes, {"in0": operands[0]}, shown, constants, opset=opset, shapes="open"), operands[:1], atol=atol
        )

    return check


def int32(*values):
    return np.array(values, np.int32)


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("RNN", {}),
        ("RNN", {"activations": ["Relu"], "lengths": True}),
        ("GRU", {}),
        ("GRU", {"linear_before_reset": 1}),
        ("GRU", {"linear_before_reset": 1, "lengths": True, "clip": 0.7}),
        ("LSTM", {}),
        ("LSTM", {"lengths": True, "peepholes": True}),
        ("LSTM", {"input_forget": 1, "clip": 0.7}),
        ("LSTM", {"activations": ["HardSigmoid", "Softsign", "LeakyRelu"]}),
    ],
)
def test_recurrent_cells(layer, cell, options, direction):
    attributes = dict(options)
    ways, size, gates = 1 + (direction == "bidirectional"), 19, {"RNN": 1, "GRU": 3, "LSTM": 4}[cell]
    if "activations" in attributes:
        attributes["activations"] = attributes["activations"] * ways
    weights = [floats(ways, gates * size, 5), floats(ways, gates * size, size) / 4, floats(ways, 2 * gates * size)]
    operands = [
        floats(6, 3, 5),
        *weights,
        int32(6, 2, 4) if attributes.pop("lengths", 0) else None,
        floats(ways, 3, size),
    ]
    if cell == "LSTM":
        operands += [floats(ways, 3, size, seed=1), floats(ways, 3 * size) if attributes.pop("peepholes", 0) else None]
    outputs = "y h c" if cell == "LSTM" else "y h"
    layer(cell, *operands, outputs=outputs, hidden_size=size, direction=direction, **attributes)


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("bqhd,bkhd->bhqk", [(2, 3, 4, 5), (2, 6, 4, 5)]),
        ("bqnc,bnchw->bqnhw", [(2, 3, 4, 5), (2, 4, 5, 2, 3)]),
        ("...ij,...jk", [(2, 1, 3, 4), (5, 4, 2)]),
        ("ij,jk,kl->li", [(2, 3), (3, 4), (4, 5)]),
        ("i,j", [(3,), (4,)]),
        ("ij,ij->i", [(3, 4), (3, 4)]),
        ("iji,k->j", [(3, 2, 3), (4,)]),
        ("bA", [(2, 3)]),
        ("ij,jk", [(2, 0), (0, 3)]),
    ],
)
def test_einsum(saved, run_model, equation, shapes):
    inputs = {f"x{k}": floats(*shape) for k, shape in enumerate(shapes)}
    made = model([node("Einsum", " ".join(inputs), "y", equation=equation)], inputs, "y", shapes="open")
    assert_all_close(run_model(saved(made), inputs), [np.einsum(equation, *inputs.values())])


@pytest.mark.parametrize(
    ("mode", "padding"), list(product(["linear", "nearest", "cubic"], ["zeros", "border", "reflection"]))
)
def test_grid_sampling(layer, mode, padding):
    for aligns in (0, 1):
        layer(
            "GridSample", floats(2, 3, 4, 5), floats(2, 6, 7, 2), mode=mode, padding_mode=padding, align_corners=aligns
        )


def test_regions(layer):
    x, boxes = floats(2, 3, 9, 11), np.float32([[0, 0, 21, 17], [3.3, 1.2, 9.8, 7], [-4, 10, 30, 25], [5, 5, 5, 5.5]])
    for mode, samples, opset in product(["avg", "max"], [0, 2], [10, 16]):
        sizes = {"output_height": 2, "output_width": 3, "spatial_scale": 0.5}
        layer("RoiAlign", x, boxes[:3], np.array([0, 1, 1]), mode=mode, sampling_ratio=samples, opset=opset, **sizes)
    layer("MaxRoiPool", x, np.hstack([np.float32([[0], [1], [1], [0]]), boxes]), pooled_shape=[2, 3], spatial_scale=0.5)


@pytest.mark.parametrize("length", [1, 2, 12, 64, 97])
def test_fourier_transforms(saved, run_model, length):
    x = floats(2, length, 2)
    nodes = [node("DFT", "x", "y"), node("DFT", "x", "z", inverse=1)]
    signal = x[..., 0] + 1j * x[..., 1]
    expected = [np.stack([y.real, y.imag], -1).astype(np.float32) for y in (np.fft.fft(signal), np.fft.ifft(signal))]
    assert_all_close(run_model(saved(model(nodes, {"x": x}, "y z")), [x]), expected)


def test_random_numbers_have_their_distributions(saved, run_model):
    count = 40000
    nodes = [
        node("RandomUniformLike", "x", "uniform", low=-1.0, high=3.0),
        node("RandomUniformLike", "x", "again", low=-1.0, high=3.0),
        node("RandomNormal", "", "normal", shape=[count], mean=2.0, scale=3.0),
        node("Bernoulli", "x", "coin"),
        node("Multinomial", "logits", "class", sample_size=count),
        node("Dropout", "x ratio yes", "dropped"),
    ]
    x = np.full(count, 0.2, np.float32)
    constants = {"logits": np.log(np.float32([[1, 3, 6]])), "ratio": np.float32(0.75), "yes": True}
    path = saved(model(nodes, {"x": x}, "uniform again normal coin class dropped", constants))
    uniform, again, normal, coin, classes, dropped = run_model(path, [x])
    assert [uniform.min(), uniform.max(), uniform.mean()] == pytest.approx([-1, 3, 1], abs=0.03)
    assert np.corrcoef(uniform, again)[0, 1] == pytest.approx(0, abs=0.03)
    assert [normal.mean(), normal.std(), np.mean(np.abs(normal - 2) < 3)] == pytest.approx([2, 3, 0.683], rel=0.03)
    assert [coin.mean(), *np.bincount(classes[0]) / count] == pytest.approx([0.2, 0.1, 0.3, 0.6], abs=0.01)
    assert [np.mean(dropped == 0), dropped.max()] == pytest.approx([0.75, 0.8], abs=0.01)


def test_casts_between_numbers_and_strings(saved, run_model):
    nodes = [node("Cast", "s", "f", to=1), node("Cast", "f", "t", to=8), node("Cast", "w", "i", to=7)]
    inputs = {"s": np.array(["0.1", "-1e3", "+INF", "NaN"]), "w": np.array(["9007199254740993", "-2"])}
    expected = [np.float32([0.1, -1000, np.inf, np.nan]), ["0.1", "-1000", "INF", "NaN"], [2**53 + 1, -2]]
    assert_all_close(run_model(saved(model(nodes, inputs, "f t i")), inputs), expected)


HIDDEN = floats(2, 3, 16)
KEY_MASK = np.int32([[1, 1, 1, 1, 1, 0, 0], [1, 0, 1, 1, 1, 1, 1]])


@pytest.mark.parametrize("mask", [None, int32(5, 7), int32(6, 7, 1, 0), KEY_MASK, np.stack([KEY_MASK] * 3, 1)])
@pytest.mark.parametrize("unidirectional", [0, 1])
def test_attention_with_its_projection(layer, mask, unidirectional):
    operands = [HIDDEN, floats(16, 48) / 4, floats(48), mask, floats(2, 2, 4, 4, 4)]
    layer("com.microsoft.Attention", *operands, outputs="y present", num_heads=4, unidirectional=unidirectional)


def test_attention_with_unequal_sizes_and_a_bias(layer):
    operands = [HIDDEN, floats(16, 28) / 4, floats(28), None, None, floats(1, 2, 3, 3)]
    layer("com.microsoft.Attention", *operands, num_heads=2, qkv_hidden_sizes=[8, 8, 12], scale=0.3)


def test_multi_head_attention(layer):
    name, past = "com.microsoft.MultiHeadAttention", [floats(2, 4, 4, 4), floats(2, 4, 4, 4, seed=1)]
    fresh = [floats(2, 3, 16, seed=1), floats(2, 3, 16, seed=2)]
    layer(name, HIDDEN, floats(2, 7, 16), floats(2, 7, 8), floats(40), KEY_MASK, floats(2, 4, 3, 7), num_heads=4)
    layer(name, HIDDEN, *past, num_heads=4)
    layer(name, HIDDEN, *fresh, floats(48), None, None, *past, outputs="y k v", num_heads=4, unidirectional=1)


@pytest.mark.parametrize(
    "options",
    [{}, {"local_window_size": 2, "softcap": 1.5}, {"do_rotary": 1}, {"do_rotary": 1, "rotary_interleaved": 1}],
)
@pytest.mark.parametrize(("fresh", "room", "last"), [(5, 0, [4, 4]), (1, 6, [6, 6]), (1, 6, [3, 6]), (3, 4, [6])])
@pytest.mark.parametrize("is_packed", [False, True])
def test_group_query_attention(layer, options, fresh, room, last, is_packed):
    batch = len(last)
    heads = (
        [floats(batch, fresh, 128), None, None]
        if is_packed
        else [floats(batch, fresh, n, seed=k) for k, n in enumerate([64, 32, 32])]
    )
    past = [floats(batch, 2, room, 16, seed=k) if room else None for k in range(2)]
    tables = [np.cos(floats(9, 8)), np.sin(floats(9, 8))] if "do_rotary" in options else []
    operands = [*heads, *past, int32(*last), np.int32(max(last) + 1), *tables]
    layer("com.microsoft.GroupQueryAttention", *operands, outputs="y k v", num_heads=4, kv_num_heads=2, **options)


@pytest.mark.parametrize("interleaved", [0, 1])
def test_rotary_embedding(layer, interleaved):
    name, tables = "com.microsoft.RotaryEmbedding", [np.cos(floats(9, 2)), np.sin(floats(9, 2))]
    layer(name, HIDDEN, np.array([[4, 0, 2], [8, 7, 1]]), *tables, interleaved=interleaved)
    layer(name, floats(2, 3, 5, 4), np.array([3]), *tables, interleaved=interleaved)
    layer(name, HIDDEN, np.array([3]), *tables, interleaved=interleaved, num_heads=2, rotary_embedding_dim=4)


def test_fused_normalizations(layer):
    scale, shift, bias = (floats(16, seed=k) for k in range(3))
    layer("com.microsoft.SkipLayerNormalization", HIDDEN, floats(1, 3, 16), scale, shift, bias, outputs="y _ _ sum")
    layer(
        "com.microsoft.SkipSimplifiedLayerNormalization",
        HIDDEN,
        HIDDEN * 2,
        scale,
        bias,
        outputs="y _ _ sum",
        epsilon=0.1,
    )
    layer("SimplifiedLayerNormalization", HIDDEN, scale, epsilon=0.1)
    ids, tables = np.int32([[1, 5, 2], [0, 3, 3]]), [floats(6, 16), floats(4, 16), floats(2, 16)]
    operands = [ids, ids % 2, *tables, scale, shift, np.int32([[1, 1, 0], [1, 1, 1]])]
    layer("com.microsoft.EmbedLayerNormalization", *operands, outputs="y lengths sum")


def test_the_gelu_family_and_fused_products(layer):
    for name, *operands in [["Gelu"], ["FastGelu"], ["FastGelu", floats(16)], ["BiasGelu", floats(16)], ["QuickGelu"]]:
        layer(f"com.microsoft.{name}", HIDDEN, *operands)
    layer("com.microsoft.FusedMatMul", HIDDEN, floats(2, 5, 3), transA=1, transB=1, alpha=0.5)


@pytest.mark.parametrize(("bits", "depth", "zeros"), list(product([2, 4, 8], [64, 72], [False, True])))
def test_matmul_n_bits(layer, bits, depth, zeros):
    random, blocks = np.random.default_rng(bits), -(-depth // 32)
    weights = random.integers(256, size=(5, blocks, 4 * bits), dtype=np.uint8)
    zero_points = random.integers(256, size=(5, -(-blocks * bits // 8)), dtype=np.uint8) if zeros else None
    operands = [floats(2, 3, depth), weights, floats(5, blocks) / 2**bits, zero_points, None, floats(5)]
    layer("com.microsoft.MatMulNBits", *operands, K=depth, N=5, bits=bits, block_size=32)
