"""Every one of the ONNX package's own node cases passes, or is refused by name as listed here."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from support.commands import assert_refused, output_of
from support.onnx_models import assert_all_close, node, port

CASES = sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir())

REFUSALS = {
    r"image_decoder": "(ImageDecoder, opset 20): the operator is not supported",
    r"regex_full_match": "(RegexFullMatch, opset 20): the operator is not supported",
    r"^test_not_\dd$": "operator set 1,",
}
# Their values come from NumPy's generator. test_onnx_operators.py checks the distributions.
RANDOM = r"bernoulli|training_dropout(_default)?(_mask)?$"

PLAIN_TYPES = {helper.np_dtype_to_tensor_dtype(np.dtype(code)) for code in "?bhilBHILefd"}


@pytest.fixture(autouse=True)
def no_seeds(monkeypatch):
    """Fuzzing starts only from files that we build."""
    monkeypatch.delenv("SPORELING_SEEDS", raising=False)


def refusal_of(case):
    return next((reason for pattern, reason in REFUSALS.items() if re.search(pattern, case.name)), None)


def read_value(path, declared):
    """An array, a list of them, or None."""
    if declared.HasField("tensor_type"):
        return numpy_helper.to_array(onnx.load_tensor(path))
    if declared.HasField("sequence_type"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(path.read_bytes()))
    return numpy_helper.to_optional(onnx.OptionalProto.FromString(path.read_bytes()))


def values_of(case, role, ports):
    files = sorted(case.glob(f"test_data_set_0/{role}_*.pb"), key=lambda path: int(path.stem.split("_")[1]))
    return {each.name: read_value(path, each.type) for each, path in zip(ports, files, strict=False)}


def with_tensor_inputs(graph, inputs):
    """A caller can pass only tensors, so the graph is made to build its own sequences and empty optionals."""
    tensors, ports, nodes = {}, [], []
    for each in graph.input:
        value = inputs[each.name]
        if isinstance(value, np.ndarray):
            tensors[each.name] = value
            ports.append(each)
        elif value is None:
            nodes.append(node("Optional", "", each.name))
        else:
            items = {f"{each.name}/{k}": item for k, item in enumerate(value)}
            tensors.update(items)
            ports += [port(name, item) for name, item in items.items()]
            nodes.append(node("SequenceConstruct", " ".join(items), each.name))
    graph.node.extend(nodes)
    del graph.input[:]
    graph.input.extend(ports)
    return tensors


def with_tensor_outputs(graph, expected):
    """A sequence becomes its length and its items."""
    tensors, ports = [], []
    for each in graph.output:
        value = expected[each.name]
        if isinstance(value, np.ndarray):
            tensors.append(value)
            ports.append(each)
            continue
        graph.node.append(node("SequenceLength", each.name, f"{each.name}/length"))
        for k in range(len(value)):
            graph.node.append(node("Constant", "", f"{each.name}/at{k}", value_int=k))
            graph.node.append(node("SequenceAt", f"{each.name} {each.name}/at{k}", f"{each.name}/item{k}"))
        items = {"length": np.int64(len(value)), **{f"item{k}": item for k, item in enumerate(value)}}
        tensors += map(np.asarray, items.values())
        ports += [port(f"{each.name}/{name}", item, None) for name, item in items.items()]
    del graph.output[:]
    graph.output.extend(ports)
    return tensors


def as_stored(value):
    """In the form that a .npy file has for the type."""
    if value.dtype.kind == "O":
        return value.astype(str)
    if value.dtype.name in ("int2", "int4", "uint2", "uint4"):
        return value.astype(np.int8 if value.dtype.name[0] == "i" else np.uint8)
    return value.view(np.uint8) if value.dtype.name.startswith(("float8", "float4")) else value


def comparable(ours, theirs):
    if theirs.dtype.name.startswith(("float8", "float4", "bfloat16")):
        return ours.view(theirs.dtype).astype(np.float32), theirs.astype(np.float32)
    return ours, as_stored(theirs)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name.removeprefix("test_"))
def test_case(sporeling, run_model, saved, case):
    if reason := refusal_of(case):
        assert_refused(sporeling("info", case / "model.onnx"), reason)
        return
    model = onnx.load(case / "model.onnx")
    inputs = with_tensor_inputs(model.graph, values_of(case, "input", model.graph.input))
    expected = with_tensor_outputs(model.graph, values_of(case, "output", model.graph.output))
    got = run_model(saved(model), {name: as_stored(value) for name, value in inputs.items()})
    if re.search(RANDOM, case.name):
        assert [(x.dtype, x.shape) for x in got] == [(x.dtype, x.shape) for x in expected]
        return
    for ours, theirs in zip(got, expected, strict=True):
        is_half = theirs.dtype.name in ("float16", "bfloat16")
        ours, theirs = comparable(ours, theirs)
        assert_all_close([ours], [theirs], rtol=1e-2 if is_half else 1e-3, atol=1e-3 if is_half else 1e-4)


def test_nearly_all_the_cases_of_plain_tensors_are_claimed():
    def is_plain(case):
        graph = onnx.load(case / "model.onnx").graph
        types = [each.type.tensor_type.elem_type or TensorProto.UNDEFINED for each in (*graph.input, *graph.output)]
        return PLAIN_TYPES.issuperset(types) and not re.match("test_bernoulli|test_training_dropout", case.name)

    plain = list(filter(is_plain, CASES))
    assert len(plain) == 1526
    assert sum(refusal_of(case) is None for case in plain) >= 1480


def test_the_page_of_operators_is_what_the_readers_say(sporeling):
    assert output_of(sporeling("operators")) == (Path(__file__).parents[2] / "docs/operators.md").read_text()


def test_every_attribute_of_a_listed_operator_is_known(sporeling):
    section = output_of(sporeling("operators")).split("## ONNX, ai.onnx 7")[1].split("##")[0]
    listed = {name: set(attributes.split()) for name, attributes in re.findall(r"\| (\w+) \| (.*) \|", section)}
    for name in {schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain} & listed.keys():
        for opset in range(7, onnx.defs.onnx_opset_version() + 1):
            if onnx.defs.has(name, opset):
                assert listed[name] >= onnx.defs.get_schema(name, opset).attributes.keys(), (name, opset)
