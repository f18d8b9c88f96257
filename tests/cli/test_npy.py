"""Every .npy file of a plain type that NumPy writes loads, and any other gives a message."""

import io
import itertools
import struct

import numpy as np
import pytest
from onnx import helper

from support.commands import assert_refused, output_of
from support.compare import assert_same_bits
from support.onnx_models import model, node
from support.small_models import identity, port, save_model

TYPES = ["bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))]
TYPES += ["float16", "float32", "float64"]
SHAPES = [(), (0,), (1,), (7,), (3, 5), (2, 0, 3), (2, 3, 4), (2, 1, 3, 1, 4)]


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(dictionary, data=b"\0" * 8):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(dictionary)) + dictionary.encode() + data


@pytest.fixture
def run_on(sporeling, tmp_path):
    """Passes a file's bytes through a model that copies a float32 vector."""
    model = identity(tmp_path / "model.onnx")

    def run(content):
        (tmp_path / "x.npy").write_bytes(content)
        return sporeling("run", model, "-i", "x.npy", cwd=tmp_path)

    return run


@pytest.mark.parametrize("dtype", TYPES)
def test_every_shape_version_order_and_byte_order(sporeling, tmp_path, dtype):
    random = np.random.default_rng(0)
    arrays, arguments = [], []
    for shape, version, order, byte_order in itertools.product(SHAPES, (1, 2, 3), "CF", "<>"):
        bits = random.integers(0, 2 if dtype == "bool" else 256, (*shape, np.dtype(dtype).itemsize), np.uint8)
        array = bits.view(dtype).reshape(shape)
        saved = array.astype(array.dtype.newbyteorder(byte_order), order=order)
        path = tmp_path / f"{len(arrays)}.npy"
        path.write_bytes(npy_bytes(saved, (version, 0)))
        arrays.append(array)
        arguments += ["-i", path]
    nodes = [helper.make_node("Identity", [f"x{k}"], [f"y{k}"]) for k in range(len(arrays))]
    inputs, outputs = ([port(f"{name}{k}", dtype, x.shape) for k, x in enumerate(arrays)] for name in "xy")

    output_of(sporeling("run", save_model(tmp_path / "model.onnx", nodes, inputs, outputs), *arguments, cwd=tmp_path))

    assert_same_bits([np.load(tmp_path / f"output_{k}.npy") for k in range(len(arrays))], arrays)


def test_any_byte_but_zero_is_true(run_model, tmp_path):
    (got,) = run_model(identity(tmp_path / "model.onnx", "bool"), [np.uint8([0, 1, 2, 255]).view(bool)])
    assert got.tobytes() == bytes([0, 1, 1, 1])


def test_a_pipe_loads(sporeling, tmp_path):
    values = np.arange(300_000, dtype=np.float32)
    np.save(tmp_path / "x.npy", values)
    launcher = ["sh", "-c", 'cat x.npy | "$@"', "sh"]
    output_of(sporeling("run", identity(tmp_path / "m.onnx"), "-i", "/dev/stdin", cwd=tmp_path, launcher=launcher))
    assert_same_bits([np.load(tmp_path / "output_0.npy")], [values])


@pytest.mark.parametrize(
    "dictionary",
    [
        "{'descr':'<f4','fortran_order':False,'shape':(2,)}",
        '{"shape": (2, ), "fortran_order": True, "descr": "=f4"}\n',
        "{'descr': '<f4', 'fortran_order': False, 'shape': (2L,), }   \n",
    ],
)
def test_headers_from_other_writers(run_on, tmp_path, dictionary):
    output_of(run_on(with_header(dictionary, struct.pack("<2f", 1.5, -2))))
    assert np.load(tmp_path / "output_0.npy").tolist() == [1.5, -2]


@pytest.mark.parametrize(
    ("dtype", "cause"),
    [
        ("complex64", "complex64"),
        ("complex128", "complex128"),
        ("longdouble", "long double"),
        ("object", "Python objects"),
        ("datetime64[s]", "datetime64"),
        ("timedelta64[s]", "timedelta64"),
        ("f4,i4", "structured"),
    ],
)
def test_other_types_are_named(run_on, dtype, cause):
    assert_refused(run_on(npy_bytes(np.zeros(2, dtype))), "x.npy", cause)


@pytest.mark.parametrize("dtype", ["<U5", ">U9", "S7"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_strings_come_back_as_they_went(run_model, tmp_path, dtype, order):
    words = np.array([["", "größe", "a/b"], ["日本", "🙂", "x\0y"]])
    path = tmp_path / "model.onnx"
    path.write_bytes(model([node("Identity", "x", "y")], {"x": words}, "y").SerializeToString())
    saved = (np.char.encode(words, "utf-8") if dtype[0] == "S" else words).astype(dtype, order=order)
    assert run_model(path, [saved])[0].tolist() == words.tolist()


GOOD = npy_bytes(np.float32([1, 2]))
DAMAGED = {
    "empty": (b"", "empty"),
    "text": (b"1.0,2.0\n", "not a .npy file"),
    "raw floats": (GOOD[-8:], "not a .npy file"),
    "two arrays": (GOOD + GOOD, "one array"),
    "future version": (GOOD[:6] + b"\4" + GOOD[7:], "version is 4.0"),
    "huge header": (b"\x93NUMPY\2\0\xff\xff\xff\xff{", "over the limit"),
    "no dictionary": (with_header("[]"), "damaged"),
    "missing key": (with_header("{'descr': '<f4', 'shape': (2,)}"), "damaged"),
    "repeated key": (with_header("{'descr': '<f4', 'descr': '<f8', 'fortran_order': False, 'shape': (2,)}"), "descr"),
    "open string": (with_header("{'descr"), "damaged"),
    **{
        name: (with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}"), cause)
        for name, shape, cause in [
            ("negative extent", (-2,), "damaged"),
            ("fractional extent", (2.0,), "damaged"),
            ("extent past 64 bits", (2**64 + 2,), "damaged"),
            ("size that wraps round", (2**62 + 2,), "too large"),
            ("terabytes claimed", (2**40,), "cut off"),
            ("too many axes", (1,) * 65, "64 axes"),
        ]
    },
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damaged_files(run_on, tmp_path, name):
    content, cause = DAMAGED[name]
    assert_refused(run_on(content), "x.npy", cause)
    assert not (tmp_path / "output_0.npy").exists()


def test_a_file_cut_anywhere(run_on):
    for size in [*range(1, 14), 40, *range(len(GOOD) - 10, len(GOOD))]:
        assert_refused(run_on(GOOD[:size]), "x.npy", "cut off")


def test_an_archive_is_named(run_on):
    archive = io.BytesIO()
    np.savez(archive, x=np.float32([1, 2]))
    assert_refused(run_on(archive.getvalue()), ".npz")
