"""Lays out the models of the corpus as sets for the benchmark."""

import json
import os
import sys
from pathlib import Path

import numpy as np

SETS = {"corpus-onnx": "onnx", "corpus-tflite": "tflite", "corpus-int8": "tflite"}


def link_cases(model_set: str, folder: Path) -> None:
    """The float cases are those whose tolerance is relative."""
    kind = SETS[model_set]
    if not os.environ.get("SPORELING_CORPUS"):
        sys.exit("SPORELING_CORPUS is not set; it names a folder of model cases")
    folder.mkdir(parents=True, exist_ok=True)
    for case in Path(os.environ["SPORELING_CORPUS"]).resolve().glob(f"{kind}-*"):
        is_float = "relative_l2" in json.loads((case / "case.json").read_text())["tolerance"]
        if not (case.name.endswith("-int8") if model_set == "corpus-int8" else is_float):
            continue
        model = folder / f"{case.name.removeprefix(f'{kind}-')}.{kind}"
        model.unlink(missing_ok=True)
        model.symlink_to(case / f"model.{kind}")
        count = len(list(case.glob("input_*.npy")))
        np.savez(model.with_suffix(".npz"), *(np.load(case / f"input_{k}.npy") for k in range(count)))
