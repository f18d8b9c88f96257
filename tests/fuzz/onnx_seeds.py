"""Models of one node for every operator of ONNX, made from its schema. Many are wrong, which is as useful."""

import re

import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

from support.onnx_models import graph, port

SHAPES = [(), (1,), (2,), (3,), (4,), (2, 2), (2, 3), (3, 2), (2, 4), (2, 2, 2), (1, 2, 4), (2, 2, 2, 2), (1, 2, 4, 4)]
TYPES = {"float": "f4", "double": "f8", "float16": "f2", "int64": "i8", "int32": "i4", "int8": "i1", "uint8": "u1"}
TYPES |= {"uint64": "u8", "int16": "i2", "bool": "?", "string": "U"}
OPTIONAL, VARIADIC = (
    onnx.defs.OpSchema.FormalParameterOption.Optional,
    onnx.defs.OpSchema.FormalParameterOption.Variadic,
)


def pick(random, choices):
    return choices[random.integers(len(choices))]


def attribute_value(random, attribute, count):
    words = re.findall(r"""["'`(](\w+)["'`)]""", attribute.description) or ["ij,jk->ik", "a b", "...i->..."]
    return {
        AttributeProto.INT: lambda: pick(random, [0, 1, 1, 2, -1, 7]),
        AttributeProto.FLOAT: lambda: 0.5,
        AttributeProto.STRING: lambda: pick(random, words),
        AttributeProto.INTS: lambda: [
            pick(random, [0, 1, 1, 2]) for _ in range(count * (2 if attribute.name == "pads" else 1))
        ],
        AttributeProto.FLOATS: lambda: [0.5] * count,
        AttributeProto.STRINGS: lambda: [pick(random, words) for _ in range(count)],
        AttributeProto.TENSOR: lambda: numpy_helper.from_array(np.ones(1, pick(random, ["f4", "i8"]))),
    }.get(int(attribute.type), lambda: None)()


def model_of(schema, random):
    usual_shape, types = pick(random, SHAPES), {}
    nodes, ports, constants, names = [], [], {}, []
    for formal in [each for each in schema.inputs for _ in range(2 if each.option == VARIADIC else 1)]:
        name = f"x{len(names)}"
        names.append("" if formal.option == OPTIONAL and random.integers(2) else name)
        if not names[-1]:
            continue
        allowed = [code for key, code in TYPES.items() if any(f"tensor({key})" in each for each in formal.types)] or [
            "f4"
        ]
        dtype = types.setdefault(formal.type_str, allowed[0] if random.integers(2) else pick(random, allowed))
        is_like_first = len(names) == 1 or random.integers(3) < (2 if dtype[0] == "f" else 0)
        shape = (
            usual_shape if is_like_first else pick(random, [(), (1,), (2,), (len(usual_shape),), pick(random, SHAPES)])
        )
        value = random.integers(dtype[0] == "f", 3, shape).astype(dtype)
        if not any(each.startswith(("tensor", "optional")) for each in formal.types):
            nodes.append(helper.make_node("SequenceConstruct", [f"{name}i"] * 2, [name]))
            name += "i"
        if random.integers(5) < (1 if len(names) == 1 else 3):
            constants[name] = value
        else:
            ports.append(port(name, value, pick(random, ["same", "same", "same", "open"])))
    count = pick(random, [1, 2, 2, len(usual_shape) or 1])
    chosen = [each for each in schema.attributes.values() if each.required or random.integers(3) == 0]
    attributes = {each.name: attribute_value(random, each, count) for each in chosen}
    outputs = [f"y{i}" for i in range(pick(random, [schema.min_output or 1, len(schema.outputs)]))]
    nodes.append(helper.make_node(schema.name, names, outputs, domain=schema.domain or None, **attributes))
    if not any(each.startswith("tensor") for each in schema.outputs[0].types):
        nodes.append(helper.make_node("ConcatFromSequence", outputs[:1], ["joined"], axis=0))
        outputs = ["joined"]
    versions = {"": 21, schema.domain: schema.since_version if schema.domain else max(schema.since_version, 7)}
    imports = [helper.make_opsetid(*each) for each in versions.items()]
    return helper.make_model(graph(nodes, ports, outputs, constants), opset_imports=imports, ir_version=10)


def models(tries):
    """So many for the latest version of each operator, and a few for each earlier one."""
    random = np.random.default_rng(0)
    latest = {(each.name, each.since_version) for each in onnx.defs.get_all_schemas()}
    for schema in sorted(onnx.defs.get_all_schemas_with_history(), key=lambda each: (each.name, each.since_version)):
        for _ in range(tries if (schema.name, schema.since_version) in latest else tries // 8):
            yield model_of(schema, random).SerializeToString()
