"""The ways in which .ms files store weights. Upstream reads these too, but for Huffman codes, which 2.0 ignores."""

import heapq
from collections import Counter

import numpy as np
import pytest

from support.commands import assert_refused
from support.ms_models import Model, Tensor, like, single
from support.onnx_models import assert_all_close, floats

X = floats(3, 8)
INDEXING, SPARSE, FSE, FSE_INT = 1, 2, 3, 5
QUANT_WEIGHT, QUANT_ALL, QUANT_DYNAMIC = 4, 5, 6
HUFFMAN, COMPRESSION, EXTERNAL, CLUSTERS = 10, 11, 12, 8


def steps(bits, share=1.0):
    random = np.random.default_rng(bits)
    values = random.integers(-(2 ** (bits - 1)), 2 ** (bits - 1), (40, 8))
    return np.where(random.random(values.shape) < share, values, 0).astype(np.int8 if bits <= 8 else np.int16)


def as_bytes(digits, order="big"):
    return np.packbits(np.uint8([*map(int, digits)]), bitorder=order).tobytes()


def packed(values, bits):
    return as_bytes("".join(f"{int(x) + 2 ** (bits - 1):0{bits}b}"[::-1] for x in values.flat), "little")


def indexed(values, bits):
    table, indices = np.unique(values, return_inverse=True)
    width = (len(table) - 1).bit_length()
    numbers = [len(table) % 2**bits, *(table.astype(int) + 2 ** (bits - 1))]
    return "".join(f"{x:0{bits}b}" for x in numbers) + "".join(f"{x:0{width}b}" for x in indices.flat)


def sparse(values, bits):
    places = np.flatnonzero(values)
    gaps = np.diff(places, prepend=-1) - 1
    return f"{7:08b}{len(places):032b}" + indexed(values.flat[places], bits) + "".join(f"{x:07b}" for x in gaps)


def huffman(values):
    end = 128
    symbols = [*values.view(np.uint8).view(np.int8).ravel().tolist(), end]
    heap = [(count, [(symbol, "")]) for symbol, count in Counter(symbols).items()]
    heapq.heapify(heap)
    while len(heap) > 1:
        pair = [heapq.heappop(heap) for _ in range(2)]
        codes = [(symbol, f"{digit}{code}") for digit, (_, some) in enumerate(pair) for symbol, code in some]
        heapq.heappush(heap, (pair[0][0] + pair[1][0], codes))
    codes = dict(heap[0][1])
    header = "".join(f"{symbol} " for symbol in codes) + "#" + "".join(f"{code} " for code in codes.values()) + "#"
    return header.encode() + as_bytes("".join(codes[symbol] for symbol in symbols))


def stored_forms():
    for bits in (1, 3, 7, 9, 15):
        yield f"packed {bits}", Tensor(steps(bits), 0.25, 1, bits, data=packed(steps(bits), bits))
    for bits in (2, 8, 11):
        values = steps(bits, 0.2)
        for name, kind, digits in (
            ("indexed", INDEXING, indexed(values, bits)),
            ("sparse", SPARSE, sparse(values, bits)),
        ):
            yield (
                f"{name} {bits}",
                Tensor(values, 0.25, 0, bits, data=as_bytes(digits), fields={COMPRESSION: ("i", kind)}),
            )
    yield "huffman", Tensor(steps(8, 0.3), 0.25, data=huffman(steps(8, 0.3)), fields={HUFFMAN: ("b", 1)})


FORMS = dict(stored_forms())


def product_with(weights, **keywords):
    return single("MatMulFusion", [X, weights], transpose_b=True, quantization=QUANT_WEIGHT, **keywords)[0]


@pytest.mark.parametrize(
    ("form", "reader"), [(form, "ours") for form in FORMS] + [(form, "upstream") for form in FORMS if form != "huffman"]
)
def test_compressed(saved, request, form, reader):
    weights = FORMS[form]
    run = request.getfixturevalue("run_model") if reader == "ours" else request.getfixturevalue("lite").run
    expected = (weights.value.astype("f") - weights.zero_point) * 0.25
    model, rows = Model(), np.arange(40, dtype="i")
    gathered = model.main.node("Gather", [weights, model.main.input(rows), [0]], quantization=QUANT_WEIGHT)
    assert_all_close(run(saved(model.encode(gathered)), [rows]), [expected])


@pytest.mark.parametrize("form", FORMS)
def test_compressed_and_cut_off(sporeling, saved, form):
    weights = Tensor(**{**vars(FORMS[form]), "data": FORMS[form].data[:-8]})
    assert_refused(sporeling("info", saved(product_with(weights))), "cut off")


def test_clusters(saved, run_model):
    clusters = floats(256)
    weights = Tensor(steps(8), 1.0, fields={CLUSTERS: ("F", clusters)})
    assert_all_close(run_model(saved(product_with(weights)), [X]), [X @ clusters[steps(8).astype(int) + 128].T])


def test_half_precision(saved, run_model):
    weights = floats(5, 8).astype(np.float16)
    assert_all_close(run_model(saved(product_with(weights)), [X]), [X @ weights.T.astype("f")])


@pytest.mark.parametrize(("version", "axis"), [("1.5.0", 0), ("1.8.0", 3), ("2.7.0", 3)])
def test_the_release_tells_the_axis_of_a_transposed_convolution(saved, run_model, version, axis):
    values, scales = steps(8)[:8].reshape(8, 1, 1, 8), np.arange(1, 9, dtype="f") / 8
    operands = [X[None, None], Tensor(values, scales)]
    content, inputs = single("Conv2dTransposeFusion", operands, group=1, version=f"MindSpore Lite {version}")
    real = values[:, 0, 0] * (scales if axis else scales[:, None])
    assert_all_close(run_model(saved(content), inputs), [inputs[0] @ real], atol=1e-3)


def external_model(location, offset, length):
    place = {1: ("s", location), 2: ("l", offset), 3: ("l", length)}
    return product_with(Tensor(floats(5, 8), data=b"", fields={EXTERNAL: ("T", [place])}))


def test_external(saved, run_model, sporeling, tmp_path):
    (tmp_path / "model.msw").write_bytes(np.uint32(0x12345678).tobytes().ljust(4096, b"\0") + floats(5, 8).tobytes())
    assert_all_close(run_model(saved(external_model("model.msw", 4096, 160)), [X]), [X @ floats(5, 8).T])
    for location, offset in (("model.msw", 4100), ("missing.msw", 4096), ("../model.msw", 4096)):
        assert_refused(sporeling("info", saved(external_model(location, offset, 160))), location)


def int8(*shape, seed=0):
    return Tensor(np.random.default_rng(seed).integers(-128, 128, shape).astype("b"), 0.02 + 0.01 * seed, 3 - 9 * seed)


SCALES = np.linspace(0.001, 0.002, 8)
BIAS = Tensor(np.arange(8, dtype="i") * 500, 0.02 * SCALES, bits=32)
WINDOW = {"kernel_size": [3, 3], "stride": [1, 1], "dilation": [1, 1], "pad_mode": 1, "in_channel": 8, "out_channel": 8}


@pytest.mark.parametrize(
    ("name", "others", "scale", "options"),
    [
        (
            "Conv2DFusion",
            [Tensor(int8(8, 3, 3, 8).value, SCALES), BIAS],
            0.03,
            {**WINDOW, "group": 1, "activation_type": 1},
        ),
        ("Conv2DFusion", [Tensor(int8(8, 3, 3, 1).value, SCALES), BIAS], 0.01, {**WINDOW, "group": 8}),
        ("AddFusion", [int8(1, 6, 6, 8, seed=1)], 0.05, {"inputs": 2}),
        ("MulFusion", [int8(1, 6, 6, 8, seed=1)], 0.05, {"inputs": 2}),
        ("Concat", [int8(1, 6, 6, 8, seed=1)], 0.03, {"inputs": 2, "axis": 3}),
        ("AvgPoolFusion", [], 0.02, {"kernel_size": [2, 2], "strides": [2, 2], "pad_mode": 2}),
        ("Activation", [], 0.03, {"activation_type": 3}),
    ],
)
def test_int8_is_within_a_step_of_upstream(saved, run_model, lite, name, others, scale, options):
    results = [like("b", scale=scale, zero_point=-4)]
    content, inputs = single(name, [int8(1, 6, 6, 8), *others], results=results, quantization=QUANT_ALL, **options)
    (ours,), (theirs,) = run_model(saved(content), inputs), lite.run(saved(content), inputs)
    np.testing.assert_allclose(ours.astype(int), theirs.astype(int), rtol=0, atol=1, strict=True)


def test_int8_arithmetic_rounds_once(saved, run_model):
    x, weights, bias = steps(8)[:3], steps(7), np.arange(40, dtype="i") * 50
    scales = np.linspace(0.01, 0.02, 40)
    operands = [Tensor(x, 0.1, -5), Tensor(weights, scales), Tensor(bias, 0.1 * scales, bits=32)]
    result = like("b", scale=0.2, zero_point=3)
    content, inputs = single("FullConnection", operands, results=[result], has_bias=True, quantization=QUANT_ALL)
    real = ((x.astype(int) + 5) @ weights.T + bias) * 0.1 * scales
    assert_all_close(run_model(saved(content), inputs), [np.round(real / 0.2 + 3).clip(-128, 127).astype("b")])


@pytest.mark.parametrize("is_symmetric", [False, True])
def test_dynamic_quantization(saved, run_model, lite, is_symmetric):
    model = Model()
    quantized = model.main.node(
        "DynamicQuant", [model.main.input(X)], [like("b")], quantization=QUANT_DYNAMIC, symmetric=is_symmetric
    )
    weights = Tensor(steps(8), np.linspace(0.01, 0.02, 40))
    path = saved(
        model.encode(
            model.main.node("MatMulFusion", [quantized, weights], quantization=QUANT_DYNAMIC, transpose_b=True)
        )
    )
    assert_all_close(run_model(path, [X]), lite.run(path, [X]), atol=1e-4)
