"""The models that each release has written still give what ONNX Runtime makes of their sources."""

from pathlib import Path

import onnx
import pytest

from support import released
from support.compare import assert_close, onnx_runtime_outputs

FOLDER = Path(__file__).parents[1] / "released"
FILES = sorted([*FOLDER.glob("*/network*"), *FOLDER.glob("*/loop*")])
# Half a step of each form, twice over for the two layers. Bytes round both the data and the weights.
TOLERANCES = {"fp16": 2**-10, "weights": 2**-5, "int8": 2**-6, "dynamic": 2**-6}


def test_none_is_missing():
    assert len(list(FOLDER.glob("0.1.0/*"))) == 13


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_model(path, run_model, tmp_path):
    name, _, form = path.stem.partition("-")
    onnx.save(getattr(released, name)(), tmp_path / "source.onnx")
    key = ["--key", released.KEY, "--key-mode", f"AES-{form.upper()}"] if form in ("gcm", "cbc") else []
    expected = onnx_runtime_outputs(tmp_path / "source.onnx", [released.IMAGE])
    assert_close(run_model(path, [released.IMAGE], *key), expected, TOLERANCES.get(form, 1e-5))
