"""The OpenCL back end of OpenCV's dnn module, on a GPU if there is one. OpenCV 5 no longer has it."""

import os
from pathlib import Path

import cv2
import numpy as np

from bench.engines import Array

os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":GPU|CPU:")
os.environ["OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES"] = "1"  # Otherwise it takes none but Intel's.


def version() -> str:
    return str(cv2.__version__)


class Session:
    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        if not cv2.ocl.useOpenCL():
            raise RuntimeError("it finds no OpenCL device")
        cv2.setNumThreads(threads)
        self._net = cv2.dnn.readNetFromONNX(str(model))
        self._net.setPreferableBackend(cv2.dnn.DNN_BACKEND_OPENCV)
        self._net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
        (value,) = inputs
        self._input = value.astype(np.float32)  # It has no 64-bit integers.
        self._output = self._input

    def run(self) -> None:
        self._net.setInput(self._input)
        self._output = self._net.forward().astype(np.float32, copy=False)

    def outputs(self) -> list[Array]:
        return [self._output.copy()]
