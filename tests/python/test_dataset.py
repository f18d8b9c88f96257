"""The bindings of the transforms. tests/data compares the transforms themselves with other implementations."""

import io
import pickle
import re
import wave

import numpy as np
import pytest
from PIL import Image

import sporeling
from sporeling import dataset
from sporeling.dataset import audio, text, transforms, vision
from support.package import CHECKOUT

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


def literal(source):
    """A default argument of C++, as a number, a string, a list of those, or an enumerator's bare name."""
    if "::" in source:
        return re.sub(r".*::k(NumberType)?", "", source).upper()
    return eval(re.sub(r"(?<=\d)F", "", source).replace("{", "[").replace("}", "]"), {"true": True, "false": False})


def spelled(value):
    return (
        value.name.replace("_", "")
        if hasattr(value, "name")
        else value.upper()
        if value in ("bool", "int32")
        else value
    )


@pytest.mark.parametrize(
    ("module", "header"),
    [(transforms, "transforms"), (vision, "vision_lite"), (vision, "vision"), (text, "text"), (audio, "audio")],
)
def test_every_transform_has_its_headers_names_and_defaults(module, header):
    source = (CHECKOUT / f"include/dataset/{header}.h").read_text()
    classes = re.findall(r"(?s)class DATASET_API (\w+) final.*?\b\1\((.*?)\)(?:;|\s+:)", source)
    assert len(classes) == source.count("final : public TensorTransform")
    for name, declared in classes:
        signature, _, defaults = getattr(module, name).__init__.__nb_signature__[0]
        if name in ("Rotate", "ToTensor", "SentencePieceTokenizer"):  # Python has only some of their constructors.
            continue
        parameters = re.findall(r"(\w+)(?: = (\{.*?\}|[^,]+))?(?:,(?![^<]*>)|$)", " ".join(declared.split()))
        assert re.findall(r"(\w+): ", signature) == [each for each, _ in parameters], name
        for (_, expected), got in zip([each for each in parameters if each[1]], defaults or (), strict=True):
            got = [] if got is None else list(got) if isinstance(got, tuple) else spelled(got)
            assert got == pytest.approx(literal(expected)), name


def test_an_image_from_a_file_to_a_models_input():
    file = io.BytesIO()
    Image.fromarray(PIXELS).save(file, "PNG")
    steps = [vision.Resize(10, dataset.InterpolationMode.LINEAR_PIL), vision.CenterCrop([8, 11]), vision.ToTensor()]
    prepare = transforms.Compose([vision.Decode(), *steps, vision.Normalize([0.5] * 3, [0.25] * 3, is_hwc=False)])
    expected = np.asarray(Image.fromarray(PIXELS).resize((15, 10), Image.BILINEAR))[1:9, 2:13].transpose(2, 0, 1) / 255
    for each in (prepare, pickle.loads(pickle.dumps(prepare))):
        np.testing.assert_allclose(each(file.getvalue()) / 4 + 0.5, expected, atol=1.01 / 255)


def test_pillows_images_and_image_files(tmp_path):
    np.testing.assert_array_equal(vision.HorizontalFlip()(Image.fromarray(PIXELS)), PIXELS[:, ::-1])
    np.testing.assert_array_equal(
        vision.Rotate(dataset.FixRotationAngle.DEGREE_180)(PIXELS[::2]), PIXELS[::2][::-1, ::-1]
    )
    np.testing.assert_array_equal(vision.Rotate(90, expand=True)(PIXELS), np.rot90(PIXELS))
    np.testing.assert_array_equal(Image.open(io.BytesIO(vision.encode_png(PIXELS))), PIXELS)
    (tmp_path / "image.jpg").write_bytes(vision.encode_jpeg(PIXELS, 90))
    np.testing.assert_allclose(vision.read_image(tmp_path / "image.jpg"), Image.open(tmp_path / "image.jpg"), atol=1)


def test_arguments_that_are_arrays_types_slices_and_policies():
    value = np.int64(7)[None].reshape(()).copy()
    fill = transforms.Fill(value)
    value[...] = 0
    assert fill([1, 2]).tolist() == [7, 7]
    assert transforms.Concatenate(append=[4])([1], [2, 3]).tolist() == [1, 2, 3, 4]
    assert transforms.Mask(dataset.RelationalOp.LESS, 2)([1, 2]).tolist() == [True, False]
    assert transforms.TypeCast(np.int8)([1.5]).dtype == np.int8
    assert [each.tolist() for each in transforms.Unique()([5, 3, 5])] == [[5, 3], [0, 1, 0], [2, 1]]
    for axis in (slice(None), slice(None, None, -3), slice(-5, None), slice(2, 9, 2)):
        np.testing.assert_array_equal(transforms.Slice([axis, [4, 1], 2])(PIXELS), PIXELS[axis][:, [4, 1], 2:3])
    policy = vision.RandomSelectSubpolicy([[(vision.Invert(), 1.0), (vision.VerticalFlip(), 0.0)]])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(policy))(PIXELS), 255 - PIXELS)


def test_each_transform_has_draws_of_its_own_which_a_seed_fixes():
    def draws():
        dataset.set_seed(1)
        flips = [vision.RandomHorizontalFlip(), vision.RandomHorizontalFlip()]
        return [[np.array_equal(flip(PIXELS), PIXELS) for _ in range(40)] for flip in flips]

    first, second = draws()
    assert first != second
    assert 0 < sum(first) < 40
    assert draws() == [first, second]


def test_text(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\nun\n##seen\nwords\n")
    for vocab in (
        text.Vocab.from_file(tmp_path / "vocab.txt"),
        text.Vocab.from_list(["un", "##seen", "words"], ["[UNK]"]),
    ):
        tokenize = text.BertTokenizer(vocab, lower_case=True)
        assert tokenize("Unseen words é").tolist() == ["un", "##seen", "words", "[UNK]"]
        assert pickle.loads(pickle.dumps(transforms.Compose([tokenize, text.Lookup(vocab)])))("Unseen").tolist() == [
            1,
            2,
        ]
    (tmp_path / "vectors.txt").write_text("up 1 2\ndown 3 4\n")
    assert text.ToVectors(text.Vectors.from_file(tmp_path / "vectors.txt"))(["down", "up"]).tolist() == [[3, 4], [1, 2]]


def test_sound(tmp_path):
    samples = np.int16(np.sin(np.arange(64)) * 9000)
    with wave.open(str(tmp_path / "sound.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    waveform, rate = audio.read_audio(tmp_path / "sound.wav")
    assert rate == 8000
    expected = np.abs(np.fft.rfft(samples / 32768 * np.hanning(65)[:64])) ** 2
    np.testing.assert_allclose(audio.Spectrogram(64, center=False)(waveform).ravel(), expected, rtol=1e-4, atol=1e-7)


def test_errors():
    with pytest.raises(sporeling.Error, match="Resize"):
        vision.Resize(-1)(PIXELS)
    with pytest.raises(sporeling.Error, match=r"missing\.png"):
        vision.read_image("missing.png")
    with pytest.raises(TypeError):
        transforms.Compose([len])
