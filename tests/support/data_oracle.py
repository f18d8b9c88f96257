"""Runs in MindSpore's environment: evaluates a pickled transform on its inputs, for each request on stdin."""

import os
import pickle
import sys

replies = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)

import mindspore  # noqa: E402
import numpy as np  # noqa: E402
from mindspore.dataset import transforms, vision  # noqa: E402

names = {"np": np, "mindspore": mindspore, **vars(transforms), **vars(vision)}
while sys.stdin.buffer.peek(1):
    expression, inputs = pickle.load(sys.stdin.buffer)
    try:
        outputs = eval(expression, names)(*(np.frombuffer(b, t).reshape(s).copy() for b, t, s in inputs))
        outputs = map(np.asarray, outputs if isinstance(outputs, (tuple, list)) else [outputs])
        reply = [(each.tobytes(), each.dtype.name, each.shape) for each in outputs]
    except Exception as error:
        reply = str(error)
    pickle.dump(reply, replies)
    replies.flush()
