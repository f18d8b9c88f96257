"""The files that scripts/export/mindir.py writes."""

import numpy as np

KEY = b"0123456789ABCDEF".hex()


def runs_of(model):
    """Pairs of inputs and of what MindSpore makes of them."""
    with np.load(model.with_suffix(".npz")) as arrays:

        def starting(prefix):
            return [arrays[name] for name in arrays if name.startswith(prefix)]

        count = len({name.partition("/")[0] for name in arrays})
        return [(starting(f"{index}/input"), starting(f"{index}/output")) for index in range(count)]
