"""Writes .ms models, with nothing in common with the library's own writer."""

from dataclasses import dataclass, field

import flatbuffers
import numpy as np

from support import ms_schema
from support.tflite_models import packed_strings

TYPE_IDS = {"bool": 30, "int8": 32, "int16": 33, "int32": 34, "int64": 35, "uint8": 37, "float16": 42, "float32": 43}
STRING = 12
TENSOR_LIST = 21
NCHW, NHWC = 0, 1
SCALARS = {"b": "Int8", "i": "Int32", "l": "Int64", "f": "Float32", "d": "Float64"}


def _offset(builder, kind, value):
    if kind == "s":
        return builder.CreateString(value)
    if kind == "t":
        return _table(builder, value)
    if kind == "V":
        return _table(builder, [("T", [[("L", row)] for row in value])])
    if kind != "T":
        return builder.CreateNumpyVector(np.asarray(value).ravel().astype(SCALARS[kind.lower()].lower()))
    tables = [_table(builder, each) for each in value]
    builder.StartVector(4, len(tables), 4)
    for each in reversed(tables):
        builder.PrependUOffsetTRelative(each)
    return builder.EndVector()


def _table(builder, fields):
    """`fields` has a type and a value for each slot, or a dict of such by slot. A value of None is left out."""
    fields = fields if isinstance(fields, dict) else dict(enumerate(fields))
    fields = {slot: pair for slot, pair in fields.items() if pair[1] is not None}
    offsets = {slot: _offset(builder, *pair) for slot, pair in fields.items() if pair[0] not in SCALARS}
    builder.StartObject(max(fields, default=0) + 1)
    for slot, (kind, value) in fields.items():
        if slot in offsets:
            builder.PrependUOffsetTRelativeSlot(slot, offsets[slot], 0)
        else:
            getattr(builder, f"Prepend{SCALARS[kind]}Slot")(slot, value, None)
    return builder.EndObject()


def narrowed(value):
    """Python's numbers become int32 and float32."""
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(value)
    value = np.asarray(value)
    return value.astype({"i": np.int32, "f": np.float32}.get(value.dtype.kind, value.dtype))


@dataclass
class Tensor:
    """A constant, unless it is used as an input or an output: then `value` only shows its type and shape."""

    value: np.ndarray
    scale: object = None
    zero_point: object = 0
    bits: int = 8
    layout: int = NHWC
    data: bytes | None = None
    """What is stored in place of the value's own bytes."""
    fields: dict = field(default_factory=dict)
    """Further fields of the schema's Tensor, by slot."""

    def table(self, name, has_data):
        value = self.value
        is_text = value.dtype.kind == "S"
        data = self.data if self.data is not None else packed_strings(value) if is_text else value.tobytes()
        pairs = [] if self.scale is None else np.broadcast(np.ravel(self.scale), self.zero_point)
        scales = [{0: ("d", s), 1: ("i", int(z)), 5: ("i", self.bits), 6: ("b", 1)} for s, z in pairs]
        return {
            0: ("i", 0 if has_data else 2),
            1: ("i", STRING if is_text else TYPE_IDS[value.dtype.name]),
            2: ("I", [len(data)] if is_text else value.shape),
            3: ("i", self.layout),
            6: ("B", np.frombuffer(data, np.int8) if has_data else None),
            7: ("T", scales or None),
            9: ("s", name),
            **self.fields,
        }


def like(dtype, *shape, **keywords):
    return Tensor(np.zeros(shape, dtype), **keywords)


class Id(int):
    """A tensor's number. Any other operand becomes a constant."""


class Subgraph:
    def __init__(self, model):
        self._model = model
        self.index = len(model.subgraphs)
        self.inputs, self.outputs, self.nodes, self.tensors = [], [], [], []
        model.subgraphs.append(self)

    def _add(self, tensor, has_data=False):
        tensor = tensor if isinstance(tensor, Tensor) else Tensor(narrowed(tensor))
        self.tensors.append(Id(len(self._model.tensors)))
        self._model.tensors.append(tensor.table(f"t{self.tensors[-1]}" if self._model.has_names else None, has_data))
        return self.tensors[-1]

    def constant(self, value):
        return self._add(value, has_data=True)

    def input(self, example):
        self.inputs.append(self._add(example))
        return self.inputs[-1]

    def node(self, name, operands, results=1, quantization=0, **options):
        """`results` is a count of float32 ones, or their examples. Gives a list only if there are several."""
        schema = self._model.schema
        fields = [(kind, options.pop(key.replace("global", "is_global"), None)) for key, kind in schema[name]]
        assert not options, f"{name} lacks these"
        inputs = [each if isinstance(each, Id) else self.constant(each) for each in operands]
        outputs = [self._add(each) for each in ([like("f")] * results if isinstance(results, int) else results)]
        tag = np.uint8(list(schema).index(name) + 1).view(np.int8)
        self.nodes.append(len(self._model.nodes))
        self._model.nodes.append(
            {
                0: ("s", f"n{self.nodes[-1]}"),
                2: ("t", [("b", int(tag)), ("t", fields)]),
                3: ("I", inputs),
                4: ("I", outputs),
                5: ("i", quantization),
            }
        )
        return outputs[0] if len(outputs) == 1 else outputs


class Model:
    def __init__(self, schema=ms_schema.CURRENT, version="MindSpore Lite 2.0.0"):
        self.schema, self.version = schema, version
        self.has_names = schema is ms_schema.CURRENT
        self.tensors, self.nodes, self.subgraphs = [], [], []
        self.main = Subgraph(self)

    def encode(self, outputs):
        """`outputs` are the model's, which another subgraph than the first may make."""
        outputs = np.ravel(outputs).tolist()
        self.main.outputs = self.main.outputs or outputs
        subgraphs = [
            [("s", f"g{g.index}"), ("I", g.inputs), ("I", g.outputs), ("I", g.nodes), ("I", g.tensors)]
            for g in self.subgraphs
        ]
        builder = flatbuffers.Builder()
        root = {
            1: ("s", self.version),
            3: ("I", self.main.inputs),
            4: ("I", outputs),
            6: ("T", self.nodes),
            7: ("T", self.tensors),
            8: ("T", subgraphs if self.has_names else None),
        }
        builder.Finish(_table(builder, root), b"MSL2" if self.has_names else None)
        return bytes(builder.Output())


def single(name, operands, inputs=1, schema=ms_schema.CURRENT, version="MindSpore Lite 2.0.0", **keywords):
    """A model of one node, and its inputs: the first so many operands."""
    model = Model(schema, version)
    given = [model.main.input(each) for each in operands[:inputs]]
    content = model.encode(model.main.node(name, [*given, *operands[inputs:]], **keywords))
    return content, [each.value if isinstance(each, Tensor) else narrowed(each) for each in operands[:inputs]]
