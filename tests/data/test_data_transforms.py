"""Each plain transform against MindSpore's own, which computes with OpenCV, or against Pillow.

Moves and look-ups are exact. Arithmetic on bytes may differ by one level, as the sums are rounded differently.
"""

import numpy as np
import pytest
from PIL import Image

RANDOM = np.random.default_rng(7)
RGB = RANDOM.integers(0, 256, (23, 31, 3), np.uint8)
RGBA = RANDOM.integers(0, 256, (9, 7, 4), np.uint8)
GREY = RGB[..., 1].copy()
DULL = RGB // 3 + 40
FLOAT = RGB.astype(np.float32) / 255
BOXES = np.array([[1, 2, 10, 5, 7], [20.5, 3, 10, 19, 8]], np.float32)
NUMBERS = np.array([3, -1, 4, -1, 5, 3, 3], np.int32)
GRID = np.arange(24, dtype=np.float32).reshape(4, 6)
MODES = ["Inter.LINEAR", "Inter.NEAREST", "Inter.BICUBIC", "Inter.AREA"]
BORDERS = ["Border.CONSTANT", "Border.EDGE", "Border.REFLECT", "Border.SYMMETRIC"]
CONVERSIONS = (
    "BGR2BGRA BGRA2BGR BGR2RGBA RGBA2BGR BGR2RGB BGRA2RGBA BGR2GRAY RGB2GRAY GRAY2BGR GRAY2BGRA BGRA2GRAY RGBA2GRAY"
)
SIZES = [[10, 12], [50, 70], [12, 62], [1, 1], [23, 8], [16], [40]]
CORNERS = [[0, 0], [30, 0], [30, 22], [0, 22]], [[3, 2], [28, 1], [26, 20], [1, 17]]


def case(name, arguments, *inputs, python=None, levels=0):
    """`python` is MindSpore's argument list, where that is spelt differently."""
    spelt = python if python is not None else ", ".join(map(repr, arguments))
    return pytest.param(name, arguments, inputs, f"{name}({spelt})", levels, id=f"{name}({spelt})-{inputs[0].shape}")


def cases():
    for number, mode in enumerate(MODES):
        levels = int(number != 1)
        for image in (RGB, GREY, FLOAT):
            for size in SIZES:
                yield case(
                    "Resize", [size, number], image, python=f"{size if size[1:] else size[0]}, {mode}", levels=levels
                )
        yield case(
            "ResizedCrop", [2, 3, 12, 20, [9, 30], number], RGB, python=f"2, 3, 12, 20, (9, 30), {mode}", levels=levels
        )
        yield case(
            "Affine",
            [25, [0.1, -0.2], 1.3, [10, -5], number, [1, 50, 200]],
            RGB,
            python=f"25, [0.1, -0.2], 1.3, [10, -5], {mode}, (1, 50, 200)",
            levels=levels,
        )
    for number, mode in enumerate(MODES[:3]):
        levels = int(number != 1)
        yield case("Perspective", [*CORNERS, number], RGB, python=f"*{CORNERS}, {mode}", levels=levels)
        for angle, expands, centre in [(30, False, None), (-100, True, None), (90, True, None), (17, False, (4, 9))]:
            yield case(
                "Rotate",
                [angle, number, expands, centre or [], [9]],
                RGB,
                python=f"{angle}, {mode}, {expands}, {centre}, 9",
                levels=levels,
            )
    for number, border in enumerate(BORDERS):
        for padding in ([3], [2, 5], [1, 2, 3, 40]):
            yield case(
                "Pad",
                [padding, [7, 8, 9], number],
                RGB,
                python=f"{padding if padding[1:] else padding[0]}, (7, 8, 9), {border}",
            )
    for number, name in enumerate(CONVERSIONS.split()):
        image = GREY if name.startswith("GRAY") else RGBA if "A2" in name else RGB
        yield case("ConvertColor", [number], image, python=f"ConvertMode.COLOR_{name}")
    for name in ("Brightness", "Contrast", "Saturation", "Sharpness"):
        for factor in (0.0, 0.6, 1.8):
            yield case(f"Adjust{name}", [factor], RGB, levels=1)
    for turn in (-0.5, -0.1, 0.0, 0.3):
        yield case("AdjustHue", [turn], RGB, levels=1)
    for size in ([10, 12], [30, 12], [28, 40], [5, 5]):
        yield case("CenterCrop", [size], RGB)
    for image in (RGB, GREY, np.stack([RGB, DULL])):
        yield case("HorizontalFlip", [], image)
        yield case("VerticalFlip", [], image)
    for image in (DULL, GREY, np.full_like(RGB, 77)):
        yield case("Equalize", [], image)
        yield case("AutoContrast", [0.0, []], image, python="")
        yield case("AutoContrast", [10.0, [50, 51]], image)
    for number, relation in enumerate(["EQ", "NE", "LT", "LE", "GT", "GE"]):
        yield case("Mask", [number, np.array(3, np.int32)], NUMBERS, python=f"Relational.{relation}, 3")
    yield case("AdjustGamma", [0.5, 1.2], RGB)
    yield case("AdjustGamma", [2.0, 1.0], FLOAT)
    yield case("Crop", [[2, 3], [5, 20]], RGB)
    yield case("Erase", [2, 3, 5, 30, [1, 2, 3]], RGB, python="2, 3, 5, 30, (1, 2, 3)")
    yield case("GaussianBlur", [[5, 3], [1.5, 0.7]], RGB, levels=1)
    yield case("GaussianBlur", [[7], [0]], RGB, python="7", levels=1)
    yield case("GaussianBlur", [[9, 41], [2.0, 6.0]], FLOAT)
    yield case("HWC2CHW", [], RGB)
    yield case("Invert", [], RGB)
    yield case("Normalize", [[120, 110, 100], [60, 50, 40], True], RGB)
    yield case("Normalize", [[0.5, 0.4, 0.3], [0.2, 0.3, 0.4], False], FLOAT.transpose(2, 0, 1).copy())
    yield case("PadToSize", [[30, 40], []], RGB, python="[30, 40]")
    yield case("PadToSize", [[30, 40], [1, 9]], RGB)
    yield case("Posterize", [3], RGB)
    yield case("Rescale", [0.5, -1.0], RGB)
    yield case("SlicePatches", [2, 3, 0, 5], RGB, python="2, 3, SliceMode.PAD, 5")
    yield case("SlicePatches", [2, 3, 1, 0], RGB, python="2, 3, SliceMode.DROP")
    yield case("Solarize", [[50, 200]], RGB, python="(50, 200)")
    yield case("Solarize", [[99, 99]], RGB, python="99")
    yield case("ToTensor", [], RGB)
    yield case("ToTensor", [], GREY)
    yield case("RandomHorizontalFlipWithBBox", [1.0], RGB, BOXES)
    yield case("RandomVerticalFlipWithBBox", [1.0], RGB, BOXES)
    yield case("ResizeWithBBox", [[40, 20], 1], RGB, BOXES, python="(40, 20), Inter.NEAREST")
    yield case("Concatenate", [0, NUMBERS[:1], NUMBERS[:2]], NUMBERS, python="0, np.int32([3]), np.int32([3, -1])")
    yield case("Duplicate", [], NUMBERS)
    yield case("Fill", [np.array(2, np.int32)], GRID, python="2")
    yield case("OneHot", [6, 0.0], abs(NUMBERS))
    yield case("OneHot", [6, 0.0], np.array(2, np.int64))
    yield case("OneHot", [6, 0.1], np.array(2, np.int64))
    yield case("PadEnd", [[5, 4], np.array(9, np.int32)], GRID, python="[5, 4], 9")
    yield case("Slice", [[3, 0], {"start": 1, "stop": 99, "step": 2}], GRID, python="[3, 0], slice(1, 99, 2)")
    yield case("Slice", [True, {"start": -2, "stop": 0, "step": -1}], GRID, python="None, slice(-2, 0, -1)")
    yield case("TypeCast", [32], GRID - 9.5, python="mindspore.int8")
    yield case("TypeCast", [42], FLOAT, python="mindspore.float16")


@pytest.mark.parametrize(("name", "arguments", "inputs", "expression", "levels"), list(cases()))
def test_agrees_with_mindspore(name, arguments, inputs, expression, levels, ours, theirs):
    for actual, expected in zip(ours(name, arguments, *inputs), theirs(expression, *inputs), strict=True):
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        tolerance = 1e-5 if expected.dtype.kind == "f" else levels
        np.testing.assert_allclose(actual.astype(float), expected.astype(float), rtol=0, atol=tolerance)


@pytest.mark.parametrize(("mode", "filter_"), [(4, Image.Resampling.BICUBIC), (5, Image.Resampling.BILINEAR)])
@pytest.mark.parametrize("size", [*SIZES[:5], [7, 23], [6, 23]], ids=str)
@pytest.mark.parametrize("image", [RGB, GREY], ids=["rgb", "grey"])
def test_resize_agrees_with_pillow(image, size, mode, filter_, ours):
    expected = np.asarray(Image.fromarray(image).resize(size[::-1], filter_), int)
    np.testing.assert_allclose(ours("Resize", [size, mode], image)[0], expected, rtol=0, atol=1)


def test_against_numpy_where_mindspore_fails(ours):
    """Its NormalizePad garbles channels-last images, its Unique raises, and its OneHot misplaces negative labels
    and with smoothing loses all but the last."""
    expected = np.pad((RGB - np.float32([120, 110, 100])) / np.float32(50), [(0, 0), (0, 0), (0, 1)])
    np.testing.assert_array_equal(ours("NormalizePad", [[120, 110, 100], [50] * 3, "float32", True], RGB)[0], expected)
    np.testing.assert_array_equal(ours("OneHot", [6, 0.0], NUMBERS)[0], np.eye(6)[NUMBERS])
    np.testing.assert_allclose(ours("OneHot", [6, 0.3], NUMBERS)[0], 0.7 * np.eye(6)[NUMBERS] + 0.05)
    assert [x.tolist() for x in ours("Unique", [], NUMBERS)] == [[3, -1, 4, 5], [0, 1, 2, 1, 3, 0, 0], [3, 2, 1, 1]]
