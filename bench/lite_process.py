"""Runs in the environment of mindspore-lite, whose Python is 3.7 and whose library has no C API.

`convert SOURCE TARGET` converts an ONNX file. `serve MODEL THREADS` reads the inputs from the pipe, and then answers
each message: an empty one with a run, and any other with the outputs.
"""

from __future__ import annotations

import io
import os
import sys
from multiprocessing.connection import Connection

import mindspore_lite as lite
import numpy as np


def convert(source: str, target: str) -> None:
    converter = lite.Converter()
    converter.save_type = lite.ModelType.MINDIR_LITE
    converter.optimize = "general"
    converter.convert(lite.FmkType.ONNX, source, target)


def serve(path: str, threads: str) -> None:
    pipe = Connection(os.dup(sys.stdin.fileno()))
    context = lite.Context()
    context.target = ["cpu"]
    context.cpu.thread_num = int(threads)
    context.cpu.precision_mode = "enforce_fp32"
    model = lite.Model()
    model.build_from_file(path, lite.ModelType.MINDIR_LITE, context)
    ports = model.get_inputs()
    for index, value in enumerate(np.load(io.BytesIO(pipe.recv_bytes())).values()):
        if list(value.shape) != ports[index].shape:  # The converter has put an image's channels last.
            value = np.moveaxis(value, 1, -1)
        ports[index].set_data_from_numpy(np.ascontiguousarray(value, ports[index].get_data_to_numpy().dtype))
    outputs: list[lite.Tensor] = []
    while True:
        reply = io.BytesIO()
        try:
            wants_outputs = pipe.recv_bytes()
        except EOFError:
            return
        if wants_outputs:
            np.savez(reply, *[each.get_data_to_numpy() for each in outputs])
        else:
            outputs = model.predict(ports)
        pipe.send_bytes(reply.getvalue())


if __name__ == "__main__":
    (convert if sys.argv[1] == "convert" else serve)(*sys.argv[2:])
