"""Writes TFLite models, and runs them on LiteRT's reference kernels."""

from dataclasses import dataclass, field

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from flatbuffers import flexbuffers

REFERENCE = OpResolverType.BUILTIN_REF
USUAL = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES


@dataclass
class Tensor:
    """A constant, unless it is used as an input or an output: then `value` only shows its type and shape."""

    value: np.ndarray
    scale: object = None
    zero_point: object = 0
    axis: int = 0
    is_variable: bool = False
    fields: dict = field(default_factory=dict)
    """Further members of the schema's TensorT."""


def like(dtype, *shape, **keywords):
    return Tensor(np.zeros(shape, dtype), **keywords)


def type_code(dtype):
    return schema.TensorType.STRING if dtype.kind == "S" else getattr(schema.TensorType, dtype.name.upper())


def packed_strings(value):
    ends = np.cumsum([4 * (value.size + 2), *map(len, value.flat)])
    return np.int32([value.size, *ends]).tobytes() + b"".join(value.flat)


class Subgraph:
    def __init__(self, model):
        self._model = model
        self.table = schema.SubGraphT()
        self.table.tensors, self.table.inputs, self.table.outputs, self.table.operators = [], [], [], []

    def _add(self, tensor, has_data=False):
        tensor = tensor if isinstance(tensor, Tensor) else Tensor(np.asarray(tensor))
        made = schema.TensorT()
        made.name = f"t{len(self.table.tensors)}"
        made.shape, made.type, made.isVariable = (
            list(tensor.value.shape),
            type_code(tensor.value.dtype),
            tensor.is_variable,
        )
        if has_data and not tensor.is_variable:
            made.buffer = len(self._model.buffers)
            self._model.buffers.append(schema.BufferT())
            data = packed_strings(tensor.value) if tensor.value.dtype.kind == "S" else tensor.value.tobytes()
            self._model.buffers[-1].data = np.frombuffer(data, np.uint8)
        if tensor.scale is not None:
            made.quantization = schema.QuantizationParametersT()
            made.quantization.scale = np.float32(tensor.scale).ravel()
            made.quantization.zeroPoint = np.broadcast_to(np.int64(tensor.zero_point), np.size(tensor.scale)).copy()
            made.quantization.quantizedDimension = tensor.axis
        vars(made).update(tensor.fields)
        self.table.tensors.append(made)
        return len(self.table.tensors) - 1

    def input(self, tensor):
        self.table.inputs.append(self._add(tensor))
        return self.table.inputs[-1]

    def node(self, name, inputs, outputs, options=None, **fields):
        """An input is an index, a constant, or None. Returns the outputs' indices. `options` names their table."""
        code, made = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code.version = 2 if name == "BROADCAST_TO" else 1
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        if code.builtinCode == schema.BuiltinOperator.CUSTOM:
            code.customCode, made.customOptions = name, np.frombuffer(flexbuffers.Dumps(fields), np.uint8)
        elif options:
            made.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
            made.builtinOptions = getattr(schema, f"{options}OptionsT")()
            assert fields.keys() <= vars(made.builtinOptions).keys()
            vars(made.builtinOptions).update(fields)
        made.opcodeIndex = len(self._model.operatorCodes)
        self._model.operatorCodes.append(code)
        made.inputs = [-1 if each is None else each if type(each) is int else self._add(each, True) for each in inputs]
        made.outputs = [self._add(each) for each in outputs]
        self.table.operators.append(made)
        return made.outputs


class Model:
    def __init__(self):
        self.table = schema.ModelT()
        self.table.version = 3
        self.table.buffers, self.table.operatorCodes, self.table.subgraphs = [schema.BufferT()], [], []
        self.main = self.subgraph()

    def subgraph(self):
        made = Subgraph(self.table)
        self.table.subgraphs.append(made.table)
        return made

    def bytes(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.table.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def litert_outputs(content, inputs, resolver):
    interpreter = Interpreter(model_content=content, experimental_op_resolver_type=resolver)
    for port, value in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.resize_tensor_input(port["index"], value.shape)
    interpreter.allocate_tensors()
    for port, value in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(port["index"], value)
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def two_signatures(x):
    """Of arrays like `x`: "negate" takes x, and "subtract" gives a - b."""

    def signature(key, subgraph, inputs):
        def named(name, tensor):
            port = schema.TensorMapT()
            port.name, port.tensorIndex = name, tensor
            return port

        made = schema.SignatureDefT()
        made.signatureKey, made.subgraphIndex = key, subgraph
        made.inputs, made.outputs = [named(*each) for each in inputs.items()], [named("result", len(inputs))]
        return made

    made = Model()
    made.main.table.outputs = made.main.node("NEG", [made.main.input(x)], [like(np.float32)])
    other = made.subgraph()
    other.table.outputs = other.node("SUB", [other.input(x), other.input(x)], [like(np.float32)], "Sub")
    made.table.signatureDefs = [signature("negate", 0, {"x": 0}), signature("subtract", 1, {"b": 1, "a": 0})]
    return made.bytes()
