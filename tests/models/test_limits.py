"""Small files that ask for too much are refused by name, in a process that has 4 GB of addresses."""

import re
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper

from support.commands import assert_refused, output_of
from support.onnx_models import graph, model, node, port

X = np.ones(1, np.float32)
CAPPED = ["prlimit", f"--as={4 << 30}"]
ITERATION = [port("i", np.int64(0)), port("go", True)]


def spread(*extents, then="Tanh"):
    return model(
        [node("Expand", "x shape", "wide"), node(then, "wide", "y")], {"x": X}, "y", {"shape": np.int64(extents)}
    )


def function(name, nodes):
    return helper.make_function(
        "own", name, ["a"], ["r"], nodes, [helper.make_opsetid("", 21), helper.make_opsetid("own", 1)]
    )


def calling(*functions):
    return model([node("own.F0", "x", "y")], {"x": X}, "y", functions=functions)


def chain_of_calls(depth):
    links = [function(f"F{k}", [node(f"own.F{k + 1}", "a", "r")]) for k in range(depth - 1)]
    return calling(*links, function(f"F{depth - 1}", [node("Neg", "a", "r")]))


def doubling_calls(depth, last=("Neg", "a")):
    links = [
        function(f"F{k}", [node(f"own.F{k + 1}", "a", "b"), node(f"own.F{k + 1}", "b", "r")]) for k in range(depth)
    ]
    return calling(*links, function(f"F{depth}", [node(*last, "r")]))


def looping(nodes, count="_", start="x", before=(), after=("Identity", "last", "y"), constants=None):
    """The body makes `next` and `b` of `a`."""
    body = graph(nodes, [*ITERATION, "a"], "next b")
    nodes = [*before, node("Loop", f"{count} on {start}", "last", body=body), node(*after)]
    return model(nodes, {"x": X}, "y", {"on": True, **(constants or {})})


def nested_loops(count):
    inner = graph([node("Neg", "c", "d")], [port("j", np.int64(0)), port("still", True), "c"], "still d")
    return looping(
        [node("Identity", "go", "next"), node("Loop", "n _ a", "b", body=inner)], "n", constants={"n": np.int64(count)}
    )


GOES_ON = node("Identity", "go", "next")
UNTIL_NAN = node("Equal", "x x", "next")
HUGE_SPARSE = model([node("Add", "x w", "y")], {"x": X}, "y")
HUGE_SPARSE.graph.sparse_initializer.append(
    helper.make_sparse_tensor(
        helper.make_tensor("w", TensorProto.FLOAT, [1], [1]),
        helper.make_tensor("i", TensorProto.INT64, [1], [0]),
        [1 << 36],
    )
)

GREEDY = {
    "terabytes": (spread(1 << 20, 1 << 20), "memory_bytes"),
    "petabytes": (spread(1 << 25, 1 << 25), "tensor_bytes"),
    "gigabytes": (spread(1 << 16, 1 << 16), "memory_bytes"),
    "a folded constant": (
        model(
            [node("ConstantOfShape", "shape", "c"), node("Add", "x c", "y")],
            {"x": X},
            "y",
            {"shape": np.int64([1 << 35])},
        ),
        "memory_bytes",
    ),
    "a sparse constant": (HUGE_SPARSE, "unpacked_bytes"),
    "a resize": (
        model([node("Resize", "x _ _ size", "y", mode="cubic")], {"x": X}, "y", {"size": np.int64([1 << 29])}),
        "memory_bytes",
    ),
    "axes": (spread(*[1] * 13), "rank"),
    "recursion": (calling(function("F0", [node("own.F0", "a", "r")])), "nesting"),
    "calls": (doubling_calls(40), "expanded_nodes"),
    "calls of a large operator": (doubling_calls(16, ("Sum", "a " * 100)), "nodes"),
    "a loop with no end": (looping([GOES_ON, node("Neg", "a", "b")]), "loop_iterations"),
    "a loop whose data never end it": (looping([UNTIL_NAN, node("Neg", "a", "b")]), "loop_iterations"),
    "loops in loops": (nested_loops(100_000), "loop_iterations"),
    "a tensor that doubles": (looping([UNTIL_NAN, node("Concat", "a a", "b", axis=0)]), "memory_bytes"),
    "a string that doubles": (
        looping(
            [UNTIL_NAN, node("StringConcat", "a a", "b")], start="word", constants={"word": np.array(["word"], object)}
        ),
        "memory_bytes",
    ),
    "a list that grows": (
        looping(
            [
                UNTIL_NAN,
                node("Identity", "a", "s0"),
                *(node("SequenceInsert", f"s{k} x", f"s{k + 1}") for k in range(99)),
                node("Identity", "s99", "b"),
            ],
            start="empty",
            before=[node("SequenceEmpty", "", "empty")],
            after=("SequenceLength", "last", "y"),
        ),
        "memory_bytes",
    ),
    "years of arithmetic": (
        model(
            [node("Expand", "x long", "a"), node("Expand", "x short", "b"), node("Conv", "a b", "y")],
            {"x": X},
            "y",
            {"long": np.int64([1, 1, 1 << 27]), "short": np.int64([1, 1, 1 << 26])},
        ),
        "work",
    ),
}


@pytest.fixture
def run(sporeling, tmp_path):
    np.save(tmp_path / "x.npy", X)

    def run(made, launcher=CAPPED, **limits):
        (tmp_path / "model").write_bytes(made.SerializeToString())
        env = {f"SPORELING_LIMIT_{name.upper()}": str(value) for name, value in limits.items()}
        return sporeling("run", tmp_path / "model", "-i", "x.npy", "-t", 2, cwd=tmp_path, launcher=launcher, env=env)

    return run


@pytest.mark.parametrize("case", GREEDY)
def test_a_greedy_file(run, case):
    made, limit = GREEDY[case]
    assert made.ByteSize() < 8192
    assert_refused(run(made), f"past the limit '{limit}'")


def test_the_default_for_memory_follows_the_cap(run):
    assert_refused(run(spread(1 << 15, 1 << 15), ["prlimit", "--as=1000000000"]), "'memory_bytes' of 900000000,")


@pytest.mark.parametrize(
    ("made", "limit", "too_low", "enough"),
    [
        (spread(1024), "tensor_bytes", 4095, "4K"),
        (spread(1, 1, 1, 1, 1), "rank", 4, 5),
        (spread(1 << 20), "memory_bytes", "4M", "16M"),
        (spread(1 << 20), "work", "1M", "4M"),
        (spread(2), "file_bytes", 100, "1K"),
        (doubling_calls(10), "nodes", 1000, 10_000),
        (doubling_calls(10), "expanded_nodes", 1000, 10_000),
        (chain_of_calls(256), "nesting", 255, 256),
        (nested_loops(10), "loop_iterations", 109, 110),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_environment_changes_a_limit(run, made, limit, too_low, enough):
    assert_refused(run(made, **{limit: too_low}), f"past the limit '{limit}'", f"SPORELING_LIMIT_{limit.upper()}")
    output_of(run(made, **{limit: enough}))


@pytest.mark.parametrize("value", ["many", "-1", "1.5G", "G", "1 K", "99999999T"])
def test_a_malformed_limit_is_named(run, value):
    assert_refused(run(spread(2), memory_bytes=value), f"SPORELING_LIMIT_MEMORY_BYTES is '{value}'")


def test_the_policy_lists_every_limit_that_the_header_does():
    root = Path(__file__).parents[2]
    listed = re.findall(r"(?m)^\| `(\w+)` \|", (root / "SECURITY.md").read_text())
    named = re.search(r"its default:(.*?)\. A variable", (root / "include/sporeling/limits.h").read_text(), re.DOTALL)[
        1
    ]
    assert listed == [word for word in re.findall(r"\w+", named) if word != "and"]
