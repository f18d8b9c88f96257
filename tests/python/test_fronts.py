"""One script gives the same under the original package and under ours."""

import json

import numpy as np
import onnxruntime
import pytest

import sporeling.mindspore_lite as mslite
import sporeling.onnxruntime
from support.compare import assert_close, onnx_runtime_outputs
from support.onnx_models import floats
from support.outside import outside_folder, require
from support.package import python
from support.processes import run
from support.small_models import difference_and_sum, identity, two_layers

X = floats(4, 32)


@pytest.fixture
def path(tmp_path):
    return two_layers(tmp_path / "model.onnx")


@pytest.mark.parametrize("ort", [onnxruntime, sporeling.onnxruntime])
def test_an_inference_session(ort, tmp_path):
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.execution_mode = ort.ExecutionMode.ORT_SEQUENTIAL
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = difference_and_sum(tmp_path / "model.onnx", (None, 2))
    session = ort.InferenceSession(str(path), sess_options=options, providers=["CPUExecutionProvider"])
    assert [(each.name, each.type, each.shape) for each in session.get_inputs() + session.get_outputs()] == [
        (name, "tensor(float)", [None, 2]) for name in ("a", "b", "difference", "sum")
    ]
    assert session.get_providers() == ["CPUExecutionProvider"]
    assert session.get_session_options().intra_op_num_threads == 1
    feed = {"b": np.float32([[1, 2]]), "a": np.float32([[5, 7]])}
    for names, expected in [
        (None, [[4, 5], [6, 9]]),
        ([], [[4, 5], [6, 9]]),
        (["sum", "difference"], [[6, 9], [4, 5]]),
    ]:
        assert [each[0].tolist() for each in session.run(names, feed)] == expected
    with pytest.raises(Exception, match="product"):
        session.run(["product"], feed)
    with pytest.raises(ValueError, match="'a'"):
        session.run(None, {"b": feed["b"]})
    with pytest.warns(UserWarning, match="CUDAExecutionProvider"):
        ort.InferenceSession(path.read_bytes(), providers=[("CUDAExecutionProvider", {}), "CPUExecutionProvider"])


@pytest.mark.parametrize("dtype", ["float64", "float16", "int64", "uint8", "bool", "object"])
def test_the_names_of_types(tmp_path, dtype):
    path = identity(tmp_path / "model.onnx", dtype)
    ours, theirs = (ort.InferenceSession(path).get_inputs()[0].type for ort in (sporeling.onnxruntime, onnxruntime))
    assert ours == theirs


SCRIPT = """
import json
import numpy as np
import {package} as mslite

converter = mslite.Converter()
converter.save_type = mslite.ModelType.MINDIR_LITE
converter.convert(mslite.FmkType.ONNX, "model.onnx", "converted")

context = mslite.Context()
context.target = ["cpu"]
context.cpu.thread_num = 1
context.cpu.thread_affinity_mode = 2
model = mslite.Model()
model.build_from_file("converted.ms", mslite.ModelType.MINDIR_LITE, context)
facts, values = [], []
for rows in (4, 2):
    inputs = model.get_inputs()
    model.resize(inputs, [[rows, 32]])
    inputs[0].set_data_from_numpy(np.load("x.npy")[:rows].ravel())
    for tensor in inputs + model.predict(inputs):
        facts.append([tensor.name, str(tensor.dtype), tensor.shape, tensor.element_num, tensor.data_size])
        values.append(tensor.get_data_to_numpy().tolist())
for wrong in (np.zeros(64, np.float64), np.zeros(63, np.float32), [0.0] * 64):
    try:
        inputs[0].set_data_from_numpy(wrong)
    except (RuntimeError, TypeError) as error:
        facts.append(isinstance(error, TypeError))
json.dump([facts, values], open("result.json", "w"))
"""


def test_a_script_of_mindspore_lites(tmp_path, path):
    np.save(tmp_path / "x.npy", X)
    oracle = require(outside_folder("SPORELING_CACHE") / "lite/bin/python")
    run(oracle, "-I", "-c", SCRIPT.format(package="mindspore_lite"), cwd=tmp_path)
    their_facts, their_values = json.loads((tmp_path / "result.json").read_text())
    (tmp_path / "converted.ms").unlink()
    python("-c", SCRIPT.format(package="sporeling.mindspore_lite"), cwd=tmp_path)
    facts, values = json.loads((tmp_path / "result.json").read_text())
    assert facts == their_facts
    assert_close(list(map(np.float32, values)), list(map(np.float32, their_values)))


def built(path, model=None, **settings):
    model = model or mslite.Model()
    model.build_from_file(str(path), mslite.ModelType.MINDIR, **settings)
    return model


def test_outputs_of_the_callers_and_new_weights(path):
    model, (expected,) = built(path), onnx_runtime_outputs(path, [X])
    assert [(each.name, each.shape, each.data_size) for each in model.get_outputs()] == [("y", [4, 16], 256)]
    memory = np.zeros((4, 16), np.float32)
    model.predict([X], [mslite.Tensor(memory)])
    assert_close([memory], [expected])
    weight = mslite.Tensor(np.zeros((64, 16), np.float32))
    weight.name = "w2"
    model.update_weights([[weight]])
    assert not model.predict([mslite.Tensor(X)])[0].get_data_to_numpy().any()
    with pytest.raises(RuntimeError, match="'x' has no data"):
        model.predict(model.get_inputs())


def test_a_runner_with_the_cpu_behind_a_gpu(path):
    context = mslite.Context()
    context.target = ["gpu"]
    context.parallel.workers_num = 3
    runner = mslite.ModelParallelRunner()
    runner.build_from_file(model_path=str(path), context=context)
    inputs = runner.get_inputs()
    inputs[0].set_data_from_numpy(X.ravel())
    assert_close([each.get_data_to_numpy() for each in runner.predict(inputs)], onnx_runtime_outputs(path, [X]))


def test_groups(path):
    by_path, by_model, member = (
        mslite.ModelGroup(),
        mslite.ModelGroup(mslite.ModelGroupFlag.SHARE_WEIGHT),
        mslite.Model(),
    )
    by_model.add_model([member])
    with pytest.raises(RuntimeError, match="group"):
        by_path.add_model([member])
    built(path, member)
    by_path.add_model([str(path)])
    by_path.cal_max_size_of_workspace(mslite.ModelType.MINDIR, mslite.Context())
    for model in (member, built(path)):
        assert_close([model.predict([X])[0].get_data_to_numpy()], onnx_runtime_outputs(path, [X]))


def test_the_converters_settings(tmp_path, path):
    (tmp_path / "config").write_text("[common_quant_param]\r\nquant_type=WEIGHT_QUANT\r\n", encoding="utf-16")
    converter = mslite.Converter()
    converter.enable_encryption, converter.encrypt_key = True, "ab" * 16
    converter.set_config_info("weight_quant_param", {"per_channel": "false"})
    assert converter.get_config_info() == {"weight_quant_param": {"per_channel": "false"}}
    converter.convert(mslite.FmkType.ONNX, str(path), str(tmp_path / "small"), config_file=str(tmp_path / "config"))
    assert (tmp_path / "small.ms").stat().st_size < path.stat().st_size / 2
    (y,) = built(tmp_path / "small.ms", dec_key=b"\xab" * 16).predict([X])
    assert_close([y.get_data_to_numpy()], onnx_runtime_outputs(path, [X]), 0.03)
    with pytest.raises(RuntimeError, match="CAFFE is not supported"):
        converter.convert(mslite.FmkType.CAFFE, str(path), str(tmp_path / "other"))
