"""Subgraphs of .ms files, in the form of tail calls that upstream's converter gives to branches and loops."""

import numpy as np
import pytest

from support.commands import assert_refused
from support.ms_models import TENSOR_LIST, Model, Subgraph, Tensor, like
from support.onnx_models import assert_all_close, floats

X = floats(2, 3)
LIST = Tensor(np.zeros((), "f"), fields={1: ("i", TENSOR_LIST)})


def subgraph(model, *examples):
    graph = Subgraph(model)
    return graph, *map(graph.input, examples)


def partial(graph, target, *arguments):
    return graph.node("PartialFusion", arguments, sub_graph_index=target.index)


def jump(graph, callee):
    graph.outputs = [graph.node("Call", [callee])]


def branching():
    """(x * 2 if the flag is set, or else -x) + x"""
    model = Model()
    main = model.main
    x, flag = main.input(X), main.input(True)
    after, chosen, kept = subgraph(model, X, X)
    after.outputs = [after.node("AddFusion", [chosen, kept], [Tensor(X)])]
    sides = []
    for name, extra in (("MulFusion", [2.0]), ("Neg", [])):
        side, value = subgraph(model, X)
        jump(side, partial(side, after, side.node(name, [value, *extra]), value))
        sides.append(partial(main, side, x))
    jump(main, main.node("Switch", [flag, *sides]))
    return model.encode(after.outputs)


def running_products():
    """Goes through the first `count` rows of x, keeping their product so far in a list that it stacks."""
    model = Model()
    main = model.main
    state = (0, 0, X[0], LIST, LIST)
    x, count = main.input(floats(4, 3)), main.input(0)
    head, *at_head = subgraph(model, *state)
    body, i, limit, product, rows, results = subgraph(model, *state)
    after, last, gathered = subgraph(model, X[0], LIST)

    lists = main.node("TensorListFromTensor", [x, [3]], [LIST], element_dtype=43)
    empty = main.node("TensorListReserve", [[3], 4], [LIST], element_dtype=43)
    jump(main, partial(main, head, 0, count, np.ones(3, "f"), lists, empty))

    goes_on = head.node("Less", at_head[:2], [like("?")])
    jump(
        head,
        head.node("Switch", [goes_on, partial(head, body, *at_head), partial(head, after, at_head[2], at_head[4])]),
    )

    product = body.node("MulFusion", [product, body.node("TensorListGetItem", [rows, i, [3]], element_dtype=43)])
    results = body.node("TensorListSetItem", [results, i, product], [LIST], element_dtype=43)
    jump(body, partial(body, head, body.node("AddFusion", [i, 1], [like("i")]), limit, product, rows, results))

    after.outputs = [
        after.node("Neg", [last]),
        after.node("TensorListStack", [gathered, [3]], num_elements=4, element_dtype=43),
    ]
    return model.encode(after.outputs)


@pytest.fixture(params=[None, ".ms", ".onnx"])
def as_saved(request, saved, converted):
    """Saves a model, and perhaps converts it."""
    return lambda content: converted(saved(content), request.param) if request.param else saved(content)


@pytest.mark.parametrize("flag", [True, False])
def test_branch(as_saved, run_model, flag):
    assert_all_close(run_model(as_saved(branching()), [X, flag]), [3 * X if flag else 0 * X])


@pytest.mark.parametrize("flag", [True, False])
def test_upstream_reads_that_branch_alike(saved, lite, flag):
    assert_all_close(lite.run(saved(branching()), [X, flag]), [3 * X if flag else 0 * X])


@pytest.mark.parametrize("count", [0, 2, 4])
def test_loop_over_lists(saved, run_model, count):
    x = floats(4, 3)
    stacked = np.where(np.arange(4)[:, None] < count, np.cumprod(x, 0), 0)
    assert_all_close(run_model(saved(running_products()), [x, np.int32(count)]), [-x[:count].prod(0), stacked])


def test_switch_layer(as_saved, run_model, sporeling, tmp_path):
    model = Model()
    x, index = model.main.input(X), model.main.input(0)
    layers = []
    for name in ("Neg", "Abs", "Square"):
        layer, value = subgraph(model, X)
        layer.outputs = [layer.node(name, [value])]
        layers.append(partial(model.main, layer, x))
    called = model.main.node("Call", [model.main.node("SwitchLayer", [index, *layers])], is_tail_call=False)
    path = as_saved(model.encode(model.main.node("AddFusion", [called, 1.0])))
    for choice, expected in enumerate([-X, np.abs(X), X * X]):
        assert_all_close(run_model(path, [X, np.int32(choice)]), [expected + 1])


def test_a_false_assertion_fails_the_run(saved, run_model):
    model = Model()
    x, flag = model.main.input(X), model.main.input(True)
    model.main.node("Assert", [flag], [like("?")])
    path = saved(model.encode(model.main.node("Neg", [x])))
    assert_all_close(run_model(path, [X, True]), [-X])
    with pytest.raises(AssertionError, match="Assert"):
        run_model(path, [X, False])


@pytest.mark.parametrize("is_tail", [True, False])
def test_endless_recursion_is_refused(sporeling, saved, is_tail):
    model = Model()
    again, value = subgraph(model, X)
    jump(again, partial(again, again, value))
    if not is_tail:
        again.outputs = [again.node("Neg", again.outputs)]
    jump(model.main, partial(model.main, again, model.main.input(X)))
    assert_refused(sporeling("info", saved(model.encode(model.main.outputs))))
