"""`sporeling run` on images and sound."""

import wave

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from PIL import Image

PIXELS = np.random.default_rng(1).integers(0, 256, (20, 33, 3), np.uint8)


@pytest.fixture
def fed(sporeling, tmp_path):
    """Returns what a model with such an input is given."""

    def run(file, shape, *flags, element=TensorProto.FLOAT):
        x, y = (helper.make_tensor_value_info(name, element, shape) for name in "xy")
        graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "echo", [x], [y])
        onnx.save(helper.make_model(graph), tmp_path / "echo.onnx")
        done = sporeling("run", tmp_path / "echo.onnx", "-i", file, "-o", tmp_path, *flags)
        if done.returncode != 0:
            raise ValueError(done.stderr)
        return done.stdout if "--labels" in flags else np.load(tmp_path / "output_0.npy")

    return run


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "a.PNG", "PNG")
    return tmp_path / "a.PNG"


def test_an_image_takes_the_inputs_layout_and_type(fed, photo):
    np.testing.assert_allclose(fed(photo, [1, 3, "h", "w"])[0], PIXELS.transpose(2, 0, 1) / 255, atol=1e-6)
    np.testing.assert_array_equal(fed(photo, [20, 33, 3], "--bgr", element=TensorProto.UINT8), PIXELS[..., ::-1])
    small = Image.fromarray(PIXELS).resize((8, 6), Image.Resampling.BILINEAR)
    np.testing.assert_allclose(fed(photo, ["n", 6, 8, 3], "--scale", 1)[0], small, atol=1)
    np.testing.assert_allclose(fed(photo, [1, 1, 6, 8], "--scale", 1)[0, 0], small.convert("L"), atol=1)


def test_flags_crop_and_normalise(fed, photo):
    flags = ["--size", 20, "--crop", "10,14", "--scale", 0.5, "--mean", "1,2,3", "--std", 4]
    expected = (PIXELS[5:15, 10:24] * 0.5 - [1, 2, 3]) / 4
    np.testing.assert_allclose(fed(photo, [1, 10, 14, 3], *flags)[0], expected, atol=1e-5)


def test_sound_is_mixed_padded_and_resampled(fed, tmp_path):
    tone = np.sin(np.arange(800) * 0.1)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.outer(tone, [8192, 24576]).round().astype(np.int16).tobytes())
    np.testing.assert_allclose(fed(tmp_path / "a.wav", [1, 1000, 1]).ravel(), np.pad(tone / 2, (0, 200)), atol=1e-4)
    faster = fed(tmp_path / "a.wav", ["n", "t"], "--sample-rate", 16000)
    np.testing.assert_allclose(faster[0, 20:-20], np.sin(np.arange(20, 1580) * 0.05) / 2, atol=2e-3)
    with pytest.raises(ValueError, match="takes 500 samples"):
        fed(tmp_path / "a.wav", [500])


def test_labels_name_the_top_classes(fed, photo, tmp_path):
    labels = tmp_path / "labels.txt"
    labels.write_text("ant\r\nbee\x1b\r\ncaribou é\r\n", encoding="utf-16")
    for scores in (np.log([0.2, 0.7, 0.1]) + 5, [0.2, 0.7, 0.1]):
        np.save(tmp_path / "x.npy", np.float32([scores]))
        assert fed(tmp_path / "x.npy", [1, 3], "--labels", labels, "--top", 2) == "0.7000  bee\\x1b\n0.2000  ant\n"
    with pytest.raises(ValueError, match="there are 3 labels"):
        fed(photo, [1, 3, 4, 4], "--labels", labels)
    with pytest.raises(ValueError, match="no image of 1 or 3 channels"):
        fed(photo, [1, 10])
