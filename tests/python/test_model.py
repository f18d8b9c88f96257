"""`sporeling.load`, and calling what it gives."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import onnx
import onnx.parser
import pytest

import sporeling
from support.compare import assert_close, assert_same_bits, onnx_runtime_outputs
from support.onnx_models import floats, model, node
from support.package import python
from support.small_models import difference_and_sum, identity, two_layers
from support.tflite_models import two_signatures

HEADER = '<ir_version: 8, opset_import: ["": 17]>'
COUNTER = """
count (int64 times) => (float total) <float zero = {0}, bool yes = {1}> {
    total = Loop(times, yes, zero) <body = step (int64 i, bool again, float x) => (bool more, float y) {
        one = Constant<value = float {1}>()
        y = Add(x, one)
        more = Identity(again)
    }>
}"""
FIRST = "first (float[n] x) => (float[1] y) <int64[1] at = {0}> { y = Gather(x, at) }"


def parsed(path, text):
    onnx.save(onnx.parser.parse_model(HEADER + text), path)
    return path


class Foreign:
    """Another framework's tensor, which has nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.fixture
def path(tmp_path):
    return two_layers(tmp_path / "model.onnx", "n")


def test_shapes_follow_the_inputs_and_results_stay(path):
    loaded = sporeling.load(path)
    inputs = [floats(rows, 32, seed=seed) for seed, rows in enumerate([1, 7, 7, 0, 1])]
    results = [loaded(x) for x in inputs]
    del loaded
    for x, y in zip(inputs, results, strict=True):
        assert y.flags.writeable
        np.testing.assert_allclose(y, onnx_runtime_outputs(path, [x])[0], rtol=1e-4, atol=1e-4, strict=True)


def test_ports(path):
    loaded = sporeling.load(path.read_bytes())
    assert loaded.inputs == (sporeling.Port("x", np.dtype("float32"), (None, 32)),)
    assert loaded.outputs == (sporeling.Port("y", np.dtype("float32"), (None, 16)),)
    assert repr(loaded) == "<sporeling.Model ('x') -> ('y')>"


def test_inputs_by_position_and_by_name(tmp_path):
    loaded = sporeling.load(difference_and_sum(tmp_path / "model.onnx", names=("self", "b/0")))
    a, b = np.float32([5, 7]), np.float32([1, 2])
    for outputs in (loaded(a, b), loaded(a, **{"b/0": b}), loaded(**{"b/0": b, "self": a})):
        assert isinstance(outputs, tuple)
        assert np.array(outputs).tolist() == [[4, 5], [6, 9]]
    assert {name: y.tolist() for name, y in loaded.run({"self": a, "b/0": b}).items()} == {
        "difference": [4, 5],
        "sum": [6, 9],
    }
    for arrays, named in [([], {}), ([a], {}), ([a, b, b], {}), ([a], {"self": b}), ([a, b], {"c": b})]:
        with pytest.raises(sporeling.InputError, match=r"inputs are \['self', 'b/0'\]"):
            loaded(*arrays, **named)


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def unaligned(x):
    return np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda x: np.repeat(x, 2, 1)[:, ::2],
        lambda x: x[::-1].copy()[::-1],
        lambda x: x.astype(">f4"),
        np.float64,
        np.ndarray.tolist,
        read_only,
        unaligned,
        Foreign,
        lambda x: Foreign(np.asfortranarray(x)),
        memoryview,
    ],
)
def test_every_form_of_an_array(path, form):
    x = floats(3, 32)
    assert_close([sporeling.load(path)(form(x))], onnx_runtime_outputs(path, [x]))


@pytest.mark.parametrize(
    "dtype", [bool, "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", ml_dtypes.bfloat16]
)
@pytest.mark.parametrize("shape", [(), (3,)])
def test_every_type(tmp_path, dtype, shape):
    x = np.array([100, 0, 3] if shape else 5).astype(dtype)
    np.testing.assert_array_equal(sporeling.load(identity(tmp_path / "model.onnx", dtype, shape))(x), x, strict=True)


def test_strings(tmp_path):
    loaded = sporeling.load(identity(tmp_path / "model.onnx", object, ("n", 2)))
    words = [["a", "é\0"], ["", "\udcff"]]
    assert loaded(words).tolist() == words
    assert loaded(np.array([["ab", "c"]])).tolist() == [["ab", "c"]]
    with pytest.raises(TypeError, match="must hold strings"):
        loaded([[1, 2]])


def test_types_change_only_within_their_kind(tmp_path, path):
    narrow = sporeling.load(identity(tmp_path / "narrow.onnx", "int32"))
    assert narrow(np.int64([-1, 2**31 - 1])).tolist() == [-1, 2**31 - 1]
    with pytest.raises(sporeling.InputError, match="2147483648 does not fit in int32"):
        narrow([2**31])
    with pytest.raises(sporeling.InputError, match="float64"):
        narrow([0.5])
    with pytest.raises(sporeling.InputError, match="uint8"):
        sporeling.load(path)(np.zeros((1, 32), np.uint8))
    with pytest.raises(TypeError, match="complex64"):
        narrow(np.complex64([1]))
    assert sporeling.load(identity(tmp_path / "real.onnx"))([1, 2]).tolist() == [1, 2]


@pytest.mark.parametrize(
    "wrap", ["x", "SimpleNamespace(__dlpack__=x.__dlpack__, __dlpack_device__=x.__dlpack_device__)"]
)
def test_an_input_is_not_copied(tmp_path, wrap):
    script = f"""
import sys, numpy as np, sporeling
from types import SimpleNamespace
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
model, x = sporeling.load(sys.argv[1]), np.full(1 << 25, 3, np.float32)
before = peak()
print(model({wrap})[0], (peak() - before) * 1024 < x.nbytes / 4)
"""
    assert python("-c", script, parsed(tmp_path / "model.onnx", FIRST)) == "3.0 True\n"


def test_errors_have_the_engines_message(tmp_path, path):
    with pytest.raises(sporeling.Error, match=r"missing\.onnx.*No such file"):
        sporeling.load(tmp_path / "missing.onnx")
    with pytest.raises(sporeling.Error, match=r"Nonsense.*not supported"):
        sporeling.load(model([node("Nonsense", "x", "y")], {"x": floats(1)}, "y").SerializeToString())
    with pytest.raises(ValueError, match="precision is 'fp8'"):
        sporeling.load(path, precision="fp8")
    with pytest.raises(ValueError, match="thread count is -1"):
        sporeling.load(path, threads=-1)
    loaded = sporeling.load(path)
    with pytest.raises(sporeling.InputError, match="31"):
        loaded(floats(2, 31))
    assert loaded(floats(2, 32)).shape == (2, 16)


def test_a_signature(tmp_path):
    loaded = pickle.loads(pickle.dumps(sporeling.load(two_signatures(floats(2)), signature="subtract")))
    assert loaded(a=[5, 7], b=[1, 2]).tolist() == [4, 5]


def test_threads_share_a_model(path):
    loaded = sporeling.load(path)
    inputs = [floats(1 + seed % 9, 32, seed=seed) for seed in range(400)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(loaded, inputs))
    assert_same_bits(results, list(map(loaded, inputs)))
    assert_close(results[-1:], onnx_runtime_outputs(path, inputs[-1:]))


def test_a_pickle_runs_in_another_process_without_the_file(tmp_path, path):
    loaded, x = sporeling.load(path, threads=1), floats(2, 32)
    expected = onnx_runtime_outputs(path, [x])
    path.unlink()
    (tmp_path / "pickle").write_bytes(pickle.dumps((loaded, x)))
    script = "import pickle; model, x = pickle.load(open('pickle', 'rb')); print(*model(x).ravel())"
    assert_close([np.loadtxt(io.StringIO(python("-c", script, cwd=tmp_path)), np.float32).reshape(2, 16)], expected)


def test_a_pickle_finds_external_data(tmp_path, path):
    onnx.save(onnx.load(path), tmp_path / "split.onnx", save_as_external_data=True, location="weights")
    x = floats(2, 32)
    assert_close(
        [pickle.loads(pickle.dumps(sporeling.load(tmp_path / "split.onnx")))(x)], onnx_runtime_outputs(path, [x])
    )


def test_a_pickle_is_never_of_another_model(path):
    loaded = sporeling.load(path)
    identity(path)
    with pytest.raises(sporeling.Error, match="overwritten"):
        pickle.dumps(loaded)


# The timer's thread can send the signal only because the call has released the GIL.
INTERRUPTED = """
import os, signal, sys, threading, sporeling
sporeling.set_limit("loop_iterations", 1 << 62)
def interrupt(*_):
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
signal.signal(signal.SIGINT, signal.default_int_handler)
model = sporeling.load(sys.argv[1])
{setup}
try:
    interrupt()
    model(2**62)
except KeyboardInterrupt:
    print("stopped", model(3))
"""


def test_ctrl_c_stops_a_call(tmp_path):
    assert python("-c", INTERRUPTED.format(setup=""), parsed(tmp_path / "model.onnx", COUNTER)) == "stopped 3.0\n"


def test_a_handler_that_raises_nothing_stops_nothing(tmp_path):
    setup = """
def note(*_):
    print("noted")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupt()
signal.signal(signal.SIGINT, note)
"""
    assert (
        python("-c", INTERRUPTED.format(setup=setup), parsed(tmp_path / "model.onnx", COUNTER))
        == "noted\nstopped 3.0\n"
    )


def test_python_ends_while_daemon_threads_call(tmp_path):
    script = """
import sys, threading, sporeling
model, started = sporeling.load(sys.argv[1]), threading.Semaphore(0)
def work():
    while model(100):
        started.release()
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
print(all(started.acquire() for _ in range(50)))
"""
    assert python("-c", script, parsed(tmp_path / "model.onnx", COUNTER)) == "True\n"


def test_a_limit_is_the_process_s(tmp_path):
    path, usual = two_layers(tmp_path / "model.onnx"), sporeling.get_limit("nodes")
    sporeling.set_limit("nodes", 2)
    try:
        with pytest.raises(sporeling.Error, match="past the limit 'nodes' of 2"):
            sporeling.load(path)
    finally:
        sporeling.set_limit("nodes", usual)
    assert sporeling.load(path)(floats(4, 32)).shape == (4, 16)
    with pytest.raises(ValueError, match="no limit named 'node'"):
        sporeling.set_limit("node", 2)


def test_a_name_in_a_traceback_cannot_steer_the_terminal():
    made = model([node("Sprout", "x", "y")], {"x": floats(1)}, "y")
    made.graph.node[0].name = "\x1b[2J\x9b\r"
    with pytest.raises(sporeling.Error, match=r"'\\x1b\[2J\\x9b\\x0d'"):
        sporeling.load(made.SerializeToString())


def test_the_gpu():
    x, w = floats(3, 16), floats(16, 16)
    content = model([node("MatMul", "x w", "y")], {"x": x}, "y", {"w": w}).SerializeToString()
    assert_close([sporeling.load(content, device="gpu")(x)], [x @ w])
    halves = pickle.loads(pickle.dumps(sporeling.load(content, device="gpu", precision="fp16")))(x)
    assert_close([halves], [x @ w], 2e-3)
    np.testing.assert_array_equal(halves, halves.astype(np.float16))
    for settings in ({"device": "npu"}, {"precision": "fp16"}, {"device": "gpu", "precision": "bf16"}):
        with pytest.raises(ValueError, match="device"):
            sporeling.load(content, **settings)
