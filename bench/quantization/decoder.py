"""GPT-2 with narrow weights, each runtime on what its own quantizer makes."""

import logging
import statistics
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from scipy.special import log_softmax

from bench import engines, worker
from bench.convert import convert
from bench.engines import ORACLE, OURS
from bench.quantization import samples
from bench.race import Process
from bench.versus import ROUNDS

WINDOWS, WINDOW = 8, 256
Entrant = tuple[str, Path]


def with_plain_products(path: Path) -> onnx.ModelProto:
    """ONNX Runtime's quantizer passes over Gemm nodes, which hold two thirds of these weights."""
    model, nodes = onnx.load(path), []
    for node in model.graph.node:
        if node.op_type != "Gemm":
            nodes.append(node)
            continue
        product = f"{node.output[0]}_product"
        nodes.append(onnx.helper.make_node("MatMul", node.input[:2], [product], node.name))
        nodes.append(onnx.helper.make_node("Add", [product, node.input[2]], node.output))
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return model


def entrants(model: Path, bits: int, folder: Path) -> dict[str, Entrant]:
    """ONNX Runtime's are its default, in blocks of 128, and its fastest, which also rounds the data to bytes."""
    made = {"Sporeling": (OURS, folder / "ours.onnx")}
    convert(model, made["Sporeling"][1], "--quantize", "weight", "--bits", bits)
    logging.disable(logging.INFO)
    for title, level in (("ONNX Runtime", None), ("ONNX Runtime, accuracy level 4", 4)):
        quantizer = MatMulNBitsQuantizer(with_plain_products(model), bits=bits, accuracy_level=level)
        quantizer.process()
        made[title] = (ORACLE, folder / f"theirs-{level}.onnx")
        onnx.save(quantizer.model.model, made[title][1])
    return made


def perplexity(entrant: Entrant, inputs: Path) -> float:
    (text,) = samples.token_ids("openai-community/gpt2", [" ".join(samples.sentences())])
    ids = np.array(text[: WINDOWS * WINDOW]).reshape(WINDOWS, 1, WINDOW)
    no_past = [each[:, :, :0].copy() for each in list(np.load(inputs).values())[1:]]
    losses = []
    for window in ids:
        session = engines.load(entrant[0]).Session(entrant[1], [window, *no_past], 0)
        session.run()
        losses.append(-log_softmax(session.outputs()[0][0, :-1], -1)[np.arange(WINDOW - 1), window[0, 1:]].mean())
    return float(np.exp(np.mean(losses)))


def tokens_a_second(field: Mapping[str, Entrant], inputs: Path, threads: int) -> dict[str, float]:
    times: dict[str, list[float]] = {title: [] for title in field}
    with ExitStack() as stack:
        processes = {title: stack.enter_context(Process()) for title in field}
        for title, (engine, path) in field.items():
            processes[title].call(worker.start, engine, path, inputs, threads)
        for _ in range(ROUNDS):
            for title, process in processes.items():
                times[title] += process.call(worker.time_decoding, 0)
    return {title: 1e3 / statistics.median(each) for title, each in times.items()}
