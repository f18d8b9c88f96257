"""A pretrained classifier on a photograph, against timm with its own preprocessing."""

import json
import subprocess
from pathlib import Path

import pytest
import sklearn.datasets

from support.outside import require

TIMM = """
import json, sys, timm, PIL.Image
model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True).eval()
prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
print(json.dumps([model(prepare(PIL.Image.open(path))[None]).softmax(1)[0].tolist() for path in sys.argv[1:]]))
"""


def test_the_imagenet_preset_gives_timms_probabilities(sporeling, models_dir, tmp_path):
    photos = sorted((Path(sklearn.datasets.__file__).parent / "images").glob("*.jpg"))
    python = require(models_dir.parent / "torch/bin/python")
    (tmp_path / "labels.txt").write_text("\n".join(map(str, range(1000))))
    model = require(models_dir / "pretrained/resnet18_a1_in1k.onnx")
    assert photos
    for photo, expected in zip(photos, json.loads(subprocess.check_output([python, "-c", TIMM, *photos])), strict=True):
        done = sporeling("run", model, "-i", photo, "--preset", "imagenet", "--labels", "labels.txt", cwd=tmp_path)
        top = {int(label): float(value) for value, label in map(str.split, done.stdout.splitlines())}
        assert next(iter(top)) == expected.index(max(expected))
        assert top == pytest.approx({label: expected[label] for label in top}, abs=0.005)
