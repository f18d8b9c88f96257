"""The corpus, whose cases each hold a published model, its inputs and most often its expected outputs."""

import os
from pathlib import Path

import numpy as np

CORPUS = Path(os.environ.get("SPORELING_CORPUS", "/nonexistent"))


def cases(for_training=False):
    """Without the corpus, one case stands for all, and says why it is skipped."""
    names = (path.parent.name for path in CORPUS.glob("*/case.json"))
    return sorted(name for name in names if ("-train" in name) == for_training) or ["none"]


def arrays(case, prefix):
    return [np.load(case / f"{prefix}_{k}.npy") for k in range(len(list(case.glob(f"{prefix}_*.npy"))))]
