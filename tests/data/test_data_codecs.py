"""Image files against Pillow."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

UNCHANGED, GRAYSCALE, COLOR = range(3)
PIXELS = np.random.default_rng(3).integers(0, 256, (17, 26, 4), np.uint8)
PICTURE = Image.fromarray(PIXELS[..., :3])


@pytest.fixture
def read(ours):
    return lambda path, mode=COLOR: ours("ReadImage", [str(path), mode])[0]


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        *(("a.jpg", mode, {}) for mode in ("RGB", "L", "CMYK")),
        ("a.jpg", "RGB", {"progressive": True}),
        ("a.jpg", "RGB", {"subsampling": 0}),
        *(("é 猫.png", mode, {}) for mode in ("RGB", "RGBA", "L", "LA", "P", "1")),
        ("a.png", "P", {"transparency": 3}),
    ],
)
def test_decodes_to_rgb(name, mode, options, ours, read, tmp_path):
    path = tmp_path / name
    (Image.fromarray(PIXELS) if "A" in mode else PICTURE).convert(mode).save(path, **options)
    expected = np.asarray(Image.open(path).convert("RGB"), int)
    np.testing.assert_allclose(read(path), expected, rtol=0, atol=int(mode == "CMYK"))
    np.testing.assert_array_equal(ours("Decode", [], np.fromfile(path, np.uint8))[0], read(path))


def test_read_modes(read, tmp_path):
    Image.fromarray(PIXELS).save(path := tmp_path / "a.png")
    np.testing.assert_array_equal(read(path, UNCHANGED), PIXELS)
    np.testing.assert_allclose(read(path, GRAYSCALE)[..., 0], np.asarray(PICTURE.convert("L"), int), rtol=0, atol=1)
    deep = PIXELS.view(np.uint16)[..., :1].copy()
    Image.fromarray(deep[..., 0]).save(path)
    np.testing.assert_array_equal(read(path, UNCHANGED), deep)
    np.testing.assert_array_equal(read(path, COLOR), np.repeat(deep >> 8, 3, axis=2))


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(orientation, name, ours, read, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    PICTURE.save(path := tmp_path / name, exif=exif)
    np.testing.assert_array_equal(read(path, COLOR), ImageOps.exif_transpose(Image.open(path)))
    np.testing.assert_array_equal(read(path, UNCHANGED), Image.open(path))
    np.testing.assert_array_equal(ours("Decode", [], np.fromfile(path, np.uint8))[0], Image.open(path))


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.9])
def test_a_cut_off_file_is_an_error_that_names_it(share, name, read, tmp_path):
    PICTURE.save(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(ValueError, match=name):
        read(path)


def test_billions_of_pixels_are_refused(read, tmp_path):
    PICTURE.save(jpeg := tmp_path / "a.jpg")
    jpeg.write_bytes(jpeg.read_bytes().replace(struct.pack(">BHH", 8, 17, 26), struct.pack(">BHH", 8, 60000, 60000)))
    PICTURE.save(png := tmp_path / "a.png")
    content = png.read_bytes()
    header = b"IHDR" + struct.pack(">II", 900000, 900000) + content[24:29]
    png.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    for path in (jpeg, png):
        with pytest.raises(ValueError, match="past the limit"):
            read(path)


@pytest.mark.parametrize("image", [PIXELS[..., 0], PIXELS[..., :3], PIXELS], ids=["grey", "rgb", "rgba"])
def test_written_png_is_lossless(image, ours, tmp_path):
    ours("WritePng", [str(tmp_path / "a.png"), 9], image)
    np.testing.assert_array_equal(Image.open(tmp_path / "a.png"), image)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("quality", [20, 95])
def test_written_jpeg_is_pillows(quality, mode, ours, tmp_path):
    picture = PICTURE.convert(mode).resize((200, 150))
    picture.save(tmp_path / "theirs.jpg", quality=quality)
    ours("WriteJpeg", [str(tmp_path / "ours.jpg"), quality], np.asarray(picture))
    np.testing.assert_array_equal(Image.open(tmp_path / "ours.jpg"), Image.open(tmp_path / "theirs.jpg"))


def test_a_failed_write_leaves_the_old_file(ours, tmp_path):
    (path := tmp_path / "a.jpg").write_text("old")
    with pytest.raises(ValueError, match="channels"):
        ours("WriteJpeg", [str(path), 75], PIXELS)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
