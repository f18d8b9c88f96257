"""Branches, loops, sequences, functions, and shapes that depend on data."""

import numpy as np
import pytest
from onnx import AttributeProto, TensorProto, helper

from support.commands import assert_refused, json_of
from support.onnx_models import assert_all_close, floats, graph, model, node, port

X = floats(3, 4)
TRUE, FALSE = np.array(True), np.array(False)
ITERATION = [port("i", np.int64(0)), port("go", TRUE)]


def branch(condition, outputs, then, otherwise):
    """Each side is a list of nodes, whose last gives its outputs."""
    sides = [graph(nodes, [], list(nodes[-1].output)) for nodes in (then, otherwise)]
    return node("If", condition, outputs, then_branch=sides[0], else_branch=sides[1])


def test_branches_capture_values_from_any_depth(agrees):
    inner = branch("d", "t", [node("MatMul", "r w", "a")], [node("Sub", "x r", "b")])
    nodes = [branch("c", "y", [node("Relu", "x", "r"), inner], [node("MatMul", "x w", "e")])]
    cases = [{"x": X, "c": c, "d": d} for c in (TRUE, FALSE) for d in (TRUE, FALSE)]
    agrees(model(nodes, cases[0], "y", {"w": floats(4, 4)}), *cases)


def test_a_network_goes_on_after_branches_of_different_rank(agrees):
    nodes = [
        node("Shape", "x", "rows", end=1),
        node("Equal", "rows one", "c"),
        branch("c", "z", [node("Squeeze", "x zero", "a")], [node("Identity", "x", "b")]),
        node("MatMul", "z w", "p"),
        node("Softmax", "p", "y", axis=-1),
    ]
    constants = {"one": [1], "zero": [0], "w": floats(4, 5)}
    agrees(model(nodes, {"x": X}, [port("y", X, None)], constants, shapes="open"), [X], [X[:1]])


def test_a_branch_that_is_invalid_fails_only_when_taken(saved, run_model, sporeling, tmp_path):
    nodes = [branch("c", "y", [node("Neg", "x", "a")], [node("Softmax", "x", "b", axis=5)])]
    path = saved(model(nodes, {"x": X, "c": TRUE}, "y"))
    assert_all_close(run_model(path, [X, TRUE]), [-X])
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "c.npy", FALSE)
    assert_refused(sporeling("run", path, "-i", "x.npy", "-i", "c.npy", cwd=tmp_path), "Softmax", "axis 5")


@pytest.mark.parametrize("count", [1, 5, 300])
def test_a_loop_carries_a_growing_tensor_and_stacks_slices(agrees, count):
    body = [
        node("Cast", "i", "f", to=TensorProto.FLOAT),
        node("Mul", "x f", "row"),
        node("Concat", "kept row", "more", axis=0),
        node("Identity", "go", "on"),
    ]
    body = graph(body, [*ITERATION, port("kept", X, "open")], ["on", "more", "row"])
    inputs = {"n": np.array(count), "x": X}
    agrees(model([node("Loop", "n _ x", "y rows", body=body)], inputs, "y rows"), inputs)


def test_a_loop_stops_on_its_condition_and_may_never_begin(saved, run_model):
    body = [node("Add", "v v", "twice"), node("Less", "twice limit", "on")]
    body = graph(body, [*ITERATION, port("v", np.float32(0))], ["on", "twice", "v"])
    nodes = [node("Less", "x limit", "c"), node("Loop", "_ c x", "y seen", body=body)]
    path = saved(model(nodes, {"x": np.float32(0)}, "y seen", {"limit": np.float32(20)}))
    assert_all_close(run_model(path, [np.float32(3)]), [np.float32(24), np.float32([3, 6, 12])])
    assert_all_close(run_model(path, [np.float32(30)]), [np.float32(30), np.float32([])])


def test_a_carried_value_may_change_its_rank(saved, run_model):
    body = graph([node("Unsqueeze", "v zero", "deeper")], [*ITERATION, "v"], "go deeper")
    path = saved(model([node("Loop", "n _ x", "y", body=body)], {"x": X}, [port("y", X, None)], {"n": 3, "zero": [0]}))
    assert_all_close(run_model(path, [X]), [X[None, None, None]])


@pytest.mark.parametrize("direction", [0, 1])
def test_scan_along_any_axis_in_either_direction(agrees, direction):
    ports = [port("sum", X[:, 0]), port("column", X[:, 0])]
    body = graph([node("Add", "sum column", "next"), node("Neg", "next", "out")], ports, "next out")
    axes = {"scan_input_axes": [-1], "scan_output_axes": [1]}
    directions = {"scan_input_directions": [direction], "scan_output_directions": [1 - direction]}
    scan = node("Scan", "first x", "last all", body=body, num_scan_inputs=1, **axes, **directions)
    agrees(model([scan], {"x": X}, "last all", {"first": floats(3)}), [X])


def test_the_batched_scan_of_operator_set_8(saved, run_model):
    body = graph([node("Add", "sum row", "next"), node("Neg", "next", "out")], "sum row", "next out")
    x, first = floats(2, 3, 4), floats(2, 4)
    scan = node("Scan", "_ first x", "last all", body=body, num_scan_inputs=1)
    sums = first[:, None] + x.cumsum(1)
    path = saved(model([scan], {"x": x}, "last all", {"first": first}, opset=8))
    assert_all_close(run_model(path, [x]), [sums[:, -1], -sums])


def test_sequences_are_split_changed_and_joined(agrees):
    nodes = [
        node("SplitToSequence", "x", "rows", keepdims=0),
        node("SequenceAt", "rows at", "row"),
        node("SequenceErase", "rows", "fewer"),
        node("SequenceInsert", "fewer row at", "a"),
        node("SequenceInsert", "fewer row", "b"),
        node("SequenceInsert", "fewer w", "c"),
        *(node("ConcatFromSequence", name, f"y{name}", axis=-1, new_axis=name != "a") for name in "abc"),
    ]
    outputs = [port(f"y{name}", X, None) for name in "abc"]
    cases = [{"x": floats(rows, 4), "at": np.array(at)} for rows, at in [(3, 1), (6, -2)]]
    agrees(model(nodes, cases[0], outputs, {"w": floats(4)}, shapes="open"), *cases)


@pytest.mark.parametrize("split", [1, [1, 1, 1]])
def test_a_split_keeps_its_axis_unless_it_is_pytorchs_unbind(agrees, split):
    nodes = [node("SplitToSequence", "x split", "rows", keepdims=0), node("SequenceAt", "rows at", "y")]
    agrees(model(nodes, {"x": X}, [port("y", X, None)], {"split": split, "at": 1}), [X])


def test_a_loop_builds_a_long_sequence(saved, run_model):
    body = graph([node("SequenceInsert", "list i", "longer")], [*ITERATION, "list"], "go longer")
    nodes = [
        node("SequenceEmpty", "", "empty", dtype=TensorProto.INT64),
        node("Loop", "n _ empty", "list2", body=body),
        node("ConcatFromSequence", "list2", "y", axis=0, new_axis=1),
    ]
    path = saved(model(nodes, {"n": np.int64(0)}, [port("y", np.int64(0), None)]))
    assert_all_close(run_model(path, [np.int64(20000)]), [np.arange(20000)])


@pytest.mark.parametrize("threshold", [-9, 0.5, 9])
def test_any_number_of_elements_may_be_chosen(agrees, threshold):
    nodes = [
        node("ReduceMax", "x one", "best", keepdims=0),
        node("Greater", "best t", "c"),
        node("NonZero", "c", "found"),
        node("Squeeze", "found zero", "at"),
        node("Gather", "x at", "rows"),
        node("MatMul", "rows w", "y"),
        node("Unique", "at", "u"),
    ]
    inputs = {"x": floats(9, 4), "t": np.array(threshold, np.float32)}
    agrees(model(nodes, inputs, "y u", {"one": [1], "zero": [0], "w": floats(4, 2)}), inputs)


def test_a_long_chain_of_shapes_that_depend_on_data(saved, run_model):
    x, nodes = np.random.default_rng(0).permutation(300).astype(np.float32), []
    for k in range(200):
        nodes += [node("ReduceMin", f"v{k}", f"m{k}"), node("Greater", f"v{k} m{k}", f"c{k}")]
        nodes.append(node("Compress", f"v{k} c{k}", f"v{k + 1}"))
    assert_all_close(run_model(saved(model(nodes, {"v0": x}, "v200 v7")), [x]), [x[x >= 200], x[x >= 7]])


def test_an_input_of_unknown_rank(agrees):
    nodes = [node("LayerNormalization", "x w", "y")]
    agrees(model(nodes, {"x": X}, [port("y", X, None)], {"w": floats(4)}, shapes=None), [X], [floats(2, 1, 3, 4)])


def function(name, nodes, inputs="a", **keywords):
    imports = [helper.make_opsetid("", 21), helper.make_opsetid("own", 1)]
    return helper.make_function("own", name, inputs.split(), ["r"], nodes, imports, **keywords)


def referring(made, name, to):
    made.attribute.append(helper.make_attribute_ref(name, AttributeProto.FLOAT, ref_attr_name=to))
    return made


def test_functions_nest_and_pass_attributes_on(saved, run_model):
    leak = function(
        "Leak",
        [referring(node("LeakyRelu", "a", "l"), "alpha", "slope"), node("Clip", "l _ top", "r")],
        "a top",
        attribute_protos=[helper.make_attribute("slope", 0.5)],
    )
    twice = [referring(node("own.Leak", "a", "l"), "slope", "first"), node("own.Leak", "l", "r")]
    nodes = [node("own.Twice", "x", "y", first=0.1), node("own.Twice", "x", "z"), node("own.Leak", "x top", "c")]
    functions = [leak, function("Twice", twice, attributes=["first"])]
    path = saved(model(nodes, {"x": X}, "y z c", {"top": np.float32(0.25)}, functions=functions))
    expected = [np.where(X < 0, X * slope, X) for slope in (0.05, 0.25, 0.5)]
    assert_all_close(run_model(path, [X]), [*expected[:2], np.minimum(expected[2], 0.25)])


def test_recursion_and_explosion_are_refused(saved, sporeling):
    endless = [function("F", [node("own.F", "a", "r")])]
    assert_refused(
        sporeling("info", saved(model([node("own.F", "x", "y")], {"x": X}, "y", functions=endless))), "recursive"
    )
    doubling = [
        function(f"F{k}", [node(f"own.F{k + 1}", "a", "b"), node(f"own.F{k + 1}", "b", "r")]) for k in range(40)
    ]
    doubling.append(function("F40", [node("Identity", "a", "r")]))
    path = saved(model([node("own.F0", "x", "y")], {"x": X}, "y", functions=doubling))
    assert_refused(sporeling("info", path), "'expanded_nodes'")


def test_every_unsupported_node_is_named_however_deep(saved, sporeling):
    nodes = [
        node("Mystery", "x", "m"),
        branch("c", "y", [node("Relu", "m", "a", colour=1)], [node("com.microsoft.Riddle", "x", "b")]),
        node("Cast", "y", "z", to=TensorProto.COMPLEX64),
    ]
    assert_refused(
        sporeling("info", saved(model(nodes, {"x": X, "c": TRUE}, "z"))),
        "node 'm' (Mystery, opset 21): the operator is not supported",
        "node 'a' (Relu, opset 21): the attribute 'colour' is not supported",
        "node 'b' (com.microsoft.Riddle, opset 1): the operator is not supported",
        "node 'z' (Cast, opset 21): the element type complex64 is not supported",
    )


def test_check_and_profile_follow_a_branch(saved, sporeling):
    nodes = [branch("c", "y", [node("Neg", "x", "a")], [node("MatMul", "x w", "b")]), node("NonZero", "y", "z")]
    path = saved(model(nodes, {"x": X, "c": TRUE}, "y z", {"w": floats(4, 4)}))
    assert json_of(sporeling("check", path, "--json"))["agrees"]
    steps = json_of(sporeling("bench", path, "--json", "--profile", "--runs", 2))["steps"]
    assert "b" in [step["node"] for step in steps]
