"""TFLite's subgraphs, signatures, resources and ways of storing tensors."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from support.commands import assert_refused, json_of
from support.onnx_models import assert_all_close, floats
from support.tflite_models import USUAL, Model, Tensor, like, litert_outputs, two_signatures

X = floats(3, 4)
FLOAT, INT, BOOL = like(np.float32), like(np.int32), like(bool)
RESOURCE = like(np.int32, fields={"type": schema.TensorType.RESOURCE})


@pytest.fixture
def agrees_with_litert(saved, run_model):
    def check(made, *input_sets):
        for inputs in input_sets:
            expected = litert_outputs(made.bytes(), inputs, USUAL)
            assert_all_close(run_model(saved(made.bytes()), inputs), expected)

    return check


def unary_subgraph(made, name):
    graph = made.subgraph()
    graph.table.outputs = graph.node(name, [graph.input(X)], [FLOAT])


def test_if(agrees_with_litert):
    made = Model()
    unary_subgraph(made, "NEG")
    unary_subgraph(made, "SQUARE")
    inputs = [made.main.input(BOOL), made.main.input(X)]
    made.main.table.outputs = made.main.node("IF", inputs, [FLOAT], "If", thenSubgraphIndex=1, elseSubgraphIndex=2)
    agrees_with_litert(made, [np.array(True), X], [np.array(False), X])


def test_while_with_weights_that_are_carried_round(agrees_with_litert):
    made, carried = Model(), [INT, Tensor(X), like(np.float32, 4, 4)]
    condition, body = made.subgraph(), made.subgraph()
    count, *_ = [condition.input(each) for each in carried]
    condition.table.outputs = condition.node("LESS", [np.int32(0), count], [BOOL])
    count, x, weights = [body.input(each) for each in carried]
    fewer = body.node("SUB", [count, np.int32(1)], [INT], "Sub")
    body.table.outputs = [
        *fewer,
        *body.node("FULLY_CONNECTED", [x, weights, None], [Tensor(X)], "FullyConnected"),
        weights,
    ]
    inputs = [made.main.input(INT), made.main.input(X), floats(4, 4) / 2]
    made.main.table.outputs = made.main.node(
        "WHILE", inputs, carried, "While", condSubgraphIndex=1, bodySubgraphIndex=2
    )
    agrees_with_litert(made, [np.array(0, np.int32), X], [np.array(5, np.int32), X])


def test_a_variable_starts_as_call_once_leaves_it(agrees_with_litert):
    made = Model()
    main, start = made.main, made.subgraph()
    start.node("ASSIGN_VARIABLE", [*start.node("VAR_HANDLE", [], [RESOURCE], "VarHandle", sharedName="v"), X * 3], [])
    main.node("CALL_ONCE", [], [], "CallOnce", initSubgraphIndex=1)
    handle = main.node("VAR_HANDLE", [], [RESOURCE], "VarHandle", sharedName="v")
    total = main.node("ADD", [main.input(X), *main.node("READ_VARIABLE", handle, [Tensor(X)])], [Tensor(X)], "Add")
    main.node("ASSIGN_VARIABLE", [*handle, *total], [])
    main.table.outputs = main.node("READ_VARIABLE", handle, [Tensor(X)])
    agrees_with_litert(made, [X])


def test_a_variable_changes_inside_a_loop_and_a_branch(agrees_with_litert):
    made = Model()
    main, start, condition, body, then, otherwise = made.main, *(made.subgraph() for _ in range(5))

    def handle(graph):
        return graph.node("VAR_HANDLE", [], [RESOURCE], "VarHandle", sharedName="v")

    def read(graph):
        return graph.node("READ_VARIABLE", handle(graph), [Tensor(X)])

    start.node("ASSIGN_VARIABLE", [*handle(start), X], [])
    condition.table.outputs = condition.node("LESS", [np.int32(0), condition.input(INT)], [BOOL])
    for graph, factor in [(then, 2), (otherwise, -3)]:
        graph.node(
            "ASSIGN_VARIABLE", [*handle(graph), *graph.node("MUL", [*read(graph), X * factor], [Tensor(X)], "Mul")], []
        )
        graph.table.outputs = graph.node("SUB", [graph.input(INT), np.int32(1)], [INT], "Sub")
    count = body.input(INT)
    is_last = body.node("EQUAL", [count, np.int32(1)], [BOOL])
    body.table.outputs = body.node("IF", [*is_last, count], [INT], "If", thenSubgraphIndex=4, elseSubgraphIndex=5)
    main.node("CALL_ONCE", [], [], "CallOnce", initSubgraphIndex=1)
    main.node("WHILE", [main.input(INT)], [INT], "While", condSubgraphIndex=2, bodySubgraphIndex=3)
    main.table.outputs = read(main)
    agrees_with_litert(made, [np.array(0, np.int32)], [np.array(3, np.int32)])


def test_words_are_looked_up_in_a_table(agrees_with_litert):
    made, words = Model(), np.array([b"b", b"zebra", b"", b"a"])
    main, start = made.main, made.subgraph()

    def table(graph):
        return graph.node("HASHTABLE", [], [RESOURCE], "Hashtable", tableId=3, keyDtype=5, valueDtype=4)

    start.node("HASHTABLE_IMPORT", [*table(start), np.array([b"a", b"b"]), np.array([10, 20])], [])
    main.node("CALL_ONCE", [], [], "CallOnce", initSubgraphIndex=1)
    main.table.outputs = main.node(
        "HASHTABLE_FIND", [*table(main), main.input(words), np.array([-1])], [like(np.int64)]
    )
    agrees_with_litert(made, [words])


def test_a_spectrogram(agrees_with_litert):
    made, spectrum = Model(), like(np.complex64)
    main = made.main
    transformed = main.node("RFFT2D", [main.input(floats(2, 3, 7)), np.int32([4, 8])], [spectrum])
    flat = main.node("RESHAPE", [*transformed, np.int32([2, -1])], [spectrum])
    main.table.outputs = [main.node(name, flat, [FLOAT])[0] for name in ("COMPLEX_ABS", "REAL", "IMAG")]
    agrees_with_litert(made, [floats(2, 3, 7)])


def test_an_image_network_at_any_size_that_its_signature_allows(agrees_with_litert):
    made, strides = Model(), {"strideW": 1, "strideH": 1}
    main = made.main
    x = main.input(like(np.float32, 1, 1, 1, 3, fields={"shapeSignature": [-1, -1, -1, 3]}))
    (weights,) = main.node("DEQUANTIZE", [floats(4, 3, 3, 3).astype(np.float16)], [like(np.float32, 4, 3, 3, 3)])
    (a,) = main.node("CONV_2D", [x, weights, floats(4)], [like(np.float32, 1, 1, 1, 4)], "Conv2D", **strides)
    (b,) = main.node("PRELU", [a, floats(1, 1, 4)], [FLOAT])
    (c,) = main.node("CONCATENATION", [b, x], [FLOAT], "Concatenation", axis=3)
    (d,) = main.node("PAD", [c, np.int32([[0, 0], [1, 0], [0, 2], [0, 1]])], [FLOAT])
    main.table.outputs = [a, *main.node("MUL", [d, floats(8)], [FLOAT], "Mul")]
    agrees_with_litert(made, [floats(1, 1, 1, 3)], [floats(2, 5, 7, 3)])


def test_weights_in_sparse_blocks(agrees_with_litert):
    def level(size=0, segments=None, indices=None):
        made = schema.DimensionMetadataT()
        made.denseSize, made.format = size, int(segments is not None)
        if segments is not None:
            made.arraySegmentsType, made.arraySegments = 1, schema.Int32VectorT()
            made.arrayIndicesType, made.arrayIndices = 3, schema.Uint8VectorT()
            made.arraySegments.values, made.arrayIndices.values = segments, indices
        return made

    sparsity = schema.SparsityParametersT()
    sparsity.traversalOrder, sparsity.blockMap = [0, 1, 2, 3], [0, 1]
    sparsity.dimMetadata = [level(3), level(segments=[0, 2, 2, 3], indices=[0, 1, 1]), level(2), level(2)]
    made = Model()
    dense = made.main.node("DENSIFY", [Tensor(floats(12), fields={"shape": [6, 4], "sparsity": sparsity})], [FLOAT])
    made.main.table.outputs = made.main.node(
        "FULLY_CONNECTED", [made.main.input(X), *dense, None], [FLOAT], "FullyConnected"
    )
    agrees_with_litert(made, [X])


def test_integer_weights_with_real_data(saved, run_model):
    made, weights, scales = Model(), np.int8([[1, -127, 3, 4], [127, 6, 7, -8]]), np.float32([0.5, 0.25])
    operands = [made.main.input(X), Tensor(weights, scales), floats(2)]
    made.main.table.outputs = made.main.node("FULLY_CONNECTED", operands, [FLOAT], "FullyConnected")
    assert_all_close(run_model(saved(made.bytes()), [X]), [X @ (weights * scales[:, None]).T + floats(2)])


def test_signatures(saved, run_model, sporeling):
    path = saved(two_signatures(X))
    assert json_of(sporeling("info", path, "--json"))["signatures"] == ["negate", "subtract"]
    assert_all_close(run_model(path, {"t0": X}), [-X])
    assert_all_close(run_model(path, {"a": X, "b": X * 3}, "--signature", "subtract"), [X * -2])
    assert_refused(sporeling("info", path, "--signature", "add"), "no signature 'add'; it has 'negate', 'subtract'")


def test_every_unsupported_node_is_named(saved, sporeling):
    made = Model()
    first = made.main.node("FlexErf", [made.main.input(X)], [FLOAT])
    second = made.main.node("FULLY_CONNECTED", [*first, X], [FLOAT], "FullyConnected", weightsFormat=1)
    made.main.table.outputs = made.main.node("SKIP_GRAM", second, [FLOAT])
    assert_refused(
        sporeling("info", saved(made.bytes())),
        "node 't1' (FlexErf, version 1): the operator is not supported",
        "node 't3' (FULLY_CONNECTED, version 1): the option 'weights_format' is not supported",
        "node 't4' (SKIP_GRAM, version 1): the operator is not supported",
    )


def test_a_cut_off_or_damaged_file_is_an_error_and_no_crash(saved, sporeling):
    made = Model()
    operands = [made.main.input(floats(1, 3, 3, 2)), floats(2, 1, 1, 2), floats(2)]
    made.main.table.outputs = made.main.node("CONV_2D", operands, [FLOAT], "Conv2D", strideW=1, strideH=1)
    content, random = made.bytes(), np.random.default_rng(0)
    for length in range(8, len(content) - 16, 23):
        assert_refused(sporeling("info", saved(content[:length])))
    for place in random.integers(8, len(content), 100):
        damaged = content[:place] + bytes([random.integers(256)]) + content[place + 1 :]
        assert sporeling("info", saved(damaged)).returncode in (0, 1)
