"""Malformed and unusual files of kinds that fuzzing has found faults with."""

import numpy as np
import pytest

from support.commands import assert_refused
from support.onnx_models import model, node

X = np.ones((1, 256), np.float32)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
def test_a_file_that_ends_in_a_large_weight(sporeling, tmp_path, share):
    whole = model([node("MatMul", "x w", "y")], {"x": X}, "y", {"w": np.eye(256, dtype="f")}).SerializeToString()
    (tmp_path / "model").write_bytes(whole[: int(share * len(whole))])
    assert_refused(sporeling("info", tmp_path / "model"), "runs past the end")


def test_strings_cannot_be_trained_on(sporeling, tmp_path):
    words = np.array([["1", "2"]], object)
    nodes = [node("Cast", "x", "numbers", to=1), node("MatMul", "numbers w", "y")]
    (tmp_path / "model").write_bytes(model(nodes, {"x": words}, "y", {"w": np.eye(2, dtype="f")}).SerializeToString())
    np.save(tmp_path / "x.npy", words.astype("U").repeat(4, 0))
    np.save(tmp_path / "y.npy", np.zeros(4, np.int64))
    result = sporeling("train", "model", "--inputs", "x.npy", "--labels", "y.npy", "-o", "tuned.onnx", cwd=tmp_path)
    assert_refused(result, "takes strings")


def test_damage_around_a_large_weight(sporeling, tmp_path):
    """The reader steps over such a weight, and must not then look at what it has left on the disk."""
    weight = np.full((256, 256), 0.5, "f")
    whole = model([node("MatMul", "x w", "y")], {"x": X}, "y", {"w": weight}).SerializeToString()
    start = whole.index(weight.tobytes())
    places = [*range(start - 24, start), *range(start + weight.nbytes, start + weight.nbytes + 4)]
    statuses = set()
    for place in places:
        for flip in (0x01, 0x28):
            damaged = bytearray(whole)
            damaged[place] ^= flip
            (tmp_path / "model").write_bytes(damaged)
            statuses.add(sporeling("info", tmp_path / "model").returncode)
    assert 1 in statuses
    assert statuses <= {0, 1}
