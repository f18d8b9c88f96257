"""Runs in MindSpore's environment, and evaluates a transform or reads a source for each pickled request on stdin."""

import os
import pickle
import sys

replies = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)

import mindspore  # noqa: E402
import numpy as np  # noqa: E402
from mindspore.dataset import audio, text, transforms, vision  # noqa: E402

names = {
    "np": np,
    "mindspore": mindspore,
    "audio": audio,
    "ds": mindspore.dataset,
    **vars(audio),
    **vars(text),
    **vars(transforms),
    **vars(vision),
}
while sys.stdin.buffer.peek(1):
    expression, inputs = pickle.load(sys.stdin.buffer)
    try:
        made = eval(expression, names)
        if isinstance(made, mindspore.dataset.Dataset):
            outputs = [column for row in made.create_tuple_iterator(num_epochs=1, output_numpy=True) for column in row]
        else:
            outputs = made(*(np.frombuffer(b, t).reshape(s).copy() for b, t, s in inputs))
        outputs = map(np.asarray, outputs if isinstance(outputs, (tuple, list)) else [outputs])
        reply = [(each.tobytes(), each.dtype.str, each.shape) for each in outputs]
    except Exception as error:
        reply = str(error)
    pickle.dump(reply, replies)
    replies.flush()
