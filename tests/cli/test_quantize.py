"""`sporeling convert --quantize`, judged by ONNX Runtime on the float model and on the result."""

import re

import numpy as np
import onnx
import pytest
from PIL import Image

from support import float_networks
from support.commands import assert_refused, json_of, output_of
from support.compare import assert_close, assert_same_bits, onnx_runtime_outputs
from support.float_networks import IMAGE, dense_layers
from support.machine import integer_instruction_sets
from support.onnx_models import floats
from support.small_models import port, save_model

MODES = ["weight", "dynamic", "full"]
FORMATS = [".onnx", ".ms"]
NETWORKS = {
    "cnn": (float_networks.cnn, floats(16, *IMAGE)),
    "encoder": (float_networks.encoder, np.random.default_rng(0).integers(0, 300, (16, 20))),
}


def distance(got, expected):
    return np.linalg.norm(got[0] - expected[0]) / np.linalg.norm(expected[0])


@pytest.fixture
def quantize(sporeling, tmp_path):
    """Gives the command's result, and has the file as its `path`."""

    def run(model, mode, samples=None, *flags, suffix=".onnx"):
        path = tmp_path / f"quantized{suffix}"
        if isinstance(samples, np.ndarray):
            np.save(tmp_path / "samples.npy", samples)
            samples = tmp_path / "samples.npy"
        calibration = [] if samples is None else ["--calibration", samples]
        result = sporeling("convert", model, path, "--quantize", mode, *calibration, *flags)
        result.path = path
        return result

    return run


@pytest.fixture
def written(quantize):
    def run(*arguments, **options):
        result = quantize(*arguments, "--no-compare", **options)
        output_of(result)
        return result.path

    return run


@pytest.fixture
def cnn(tmp_path):
    return float_networks.cnn(tmp_path / "cnn.onnx")


def assert_shares_add_up(profile, expected):
    """The summary is the sum of the table's rows, however long each happened to take."""
    summary = re.search(r"in integers take (.+)%, .* (.+)%", profile)
    assert bool(summary) == expected
    for share, kernel in zip(summary.groups() if summary else (), ["int8 ", "(?:de)?quantize"], strict=False):
        rows = [float(each) for each in re.findall(rf"([\d.]+)% +[\d.]* *{kernel}", profile)]
        assert rows
        assert float(share) == pytest.approx(sum(rows), abs=0.051 * (len(rows) + 1))


def errors_in(report):
    return [float(each) for each in re.search(r"(?m)^  y +(\S+) +(\S+)$", report).groups()]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", NETWORKS)
def test_each_mode_in_each_format(written, sporeling, run_model, tmp_path, name, mode, suffix):
    make, samples = NETWORKS[name]
    model, inputs = make(tmp_path / "model.onnx"), [samples[:1]]
    path = written(model, mode, samples if mode == "full" else None, suffix=suffix)
    ours = run_model(path, inputs)
    error = distance(ours, onnx_runtime_outputs(model, inputs))
    assert 0 < error < 0.03
    assert path.stat().st_size < 0.45 * model.stat().st_size
    if suffix == ".onnx":
        onnx.checker.check_model(path, full_check=True)
        assert distance(onnx_runtime_outputs(path, inputs), ours) <= error

    steps = [step["kernel"] for step in json_of(sporeling("bench", path, "--runs", 1, "--profile", "--json"))["steps"]]
    layers = [step for step in steps if re.search("conv|product|depthwise|winograd", step)]
    assert any("int8" in step for step in layers) == (mode != "weight")
    assert mode != "full" or all(step.startswith("int8") for step in layers)
    assert_shares_add_up(sporeling("bench", path, "--runs", 1, "--profile").stdout, expected=mode != "weight")


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_same_bits_on_every_instruction_set(written, run_model, cnn, suffix):
    samples = NETWORKS["cnn"][1]
    path = written(cnn, "full", samples, suffix=suffix)
    first, *others = (
        run_model(path, [3 * samples[:1]], env={"SPORELING_MAX_ISA": name}) for name in integer_instruction_sets()
    )
    for outputs in others:
        assert_same_bits(outputs, first)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("bits", [1, 2, 3, 4, 6, 11, 16])
def test_each_bit_halves_the_error(written, run_model, tmp_path, bits, suffix):
    """Uniform weights in even steps are off by the step over the range, and the extremes are clipped a little."""
    model = dense_layers(tmp_path / "model.onnx", only=np.random.default_rng(0).uniform(-1, 1, (256, 64)))
    inputs = [floats(8, 256)]
    path = written(model, "weight", None, "--bits", bits, suffix=suffix)
    ours = run_model(path, inputs)
    assert 0.7 < distance(ours, onnx_runtime_outputs(model, inputs)) * 2**bits < 1.8
    if suffix == ".onnx":
        assert_close(onnx_runtime_outputs(path, inputs), ours)
    stored = bits if suffix == ".ms" else next(each for each in (4, 8, 16) if each >= bits)
    assert 0 < path.stat().st_size - 256 * 64 * stored / 8 < 3000


@pytest.mark.parametrize("bits", [1, 3, 4, 8, 11, 16])
def test_mindspore_lite_unpacks_a_table(written, run_model, lite, tmp_path, bits):
    """The release at hand cannot run a float product of quantized weights, whoever wrote it."""
    lookup, rows = onnx.helper.make_node("Gather", ["table", "rows"], ["y"]), np.arange(64, dtype=np.int32)
    ports = [port("rows", "int32", (64,))], [port("y", "float32", (64, 96))]
    model = save_model(tmp_path / "model.onnx", [lookup], *ports, {"table": floats(64, 96)})
    path = written(model, "weight", None, "--bits", bits, suffix=".ms")
    assert path.stat().st_size < 64 * 96 * bits / 8 + 3000
    assert_close(lite.run(path, [rows]), run_model(path, [rows]))


def test_mindspore_lite_runs_dynamic_products(written, run_model, lite, tmp_path):
    model, inputs = dense_layers(tmp_path / "model.onnx", only=floats(128, 64)), [floats(8, 128)]
    path = written(model, "dynamic", None, suffix=".ms")
    assert_close(lite.run(path, inputs), run_model(path, inputs))


def test_what_the_rows_share_costs_no_steps(written, run_model, tmp_path):
    weights = floats(64, 300) / 100 + floats(64, 1)
    model, inputs = dense_layers(tmp_path / "model.onnx", only=weights), [floats(4, 64)]
    assert_close(run_model(written(model, "weight", None, "--bits", 4), inputs), [inputs[0] @ weights], 2e-3)


def test_small_rows_keep_their_own_steps(written, run_model, tmp_path):
    weights = (floats(64, 300) + 4) * np.where(np.arange(300) < 30, 1e-4, 1).astype(np.float32)
    model, inputs = dense_layers(tmp_path / "model.onnx", only=weights), [np.eye(64, dtype=np.float32)]
    (got,) = run_model(written(model, "weight", None), inputs)
    assert distance([got[:, :30]], [weights[:, :30]]) < 2**-7


def test_a_mask_is_one_channel_and_a_scalar_serves_every_batch(sporeling, tmp_path):
    nodes = [onnx.helper.make_node("Conv", ["x", "w"], ["a"]), onnx.helper.make_node("Mul", ["a", "gain"], ["y"])]
    inputs = [port("x", "float32", (1, 16, 70, 70)), port("gain", "float32", ())]
    model = save_model(
        tmp_path / "model.onnx", nodes, inputs, [port("y", "float32", (1, 1, 70, 70))], {"w": floats(1, 16, 1, 1)}
    )
    samples = floats(2, 16, 70, 70)
    samples[:, :, 0] *= 1e-6  # This line of the image rounds to nothing.
    np.save(tmp_path / "x.npy", samples)
    np.save(tmp_path / "gain.npy", np.float32(2))
    data = ["--calibration", tmp_path / "x.npy", "--calibration", tmp_path / "gain.npy"]
    result = sporeling("convert", model, tmp_path / "out.onnx", "--quantize", "full", *data, "--max-error", 0.05)
    assert "kept 0 in float" in output_of(result)


def test_a_large_activation_meets_finer_steps(written, run_model, tmp_path):
    """As in GPT-2's last layer, its weights hardly differ. In the others' steps they would all be one."""
    spread = np.where(np.arange(64) == 0, 1e-3, 1).astype(np.float32)
    weights = floats(64, 300) * spread[:, None] + 1
    model, inputs = dense_layers(tmp_path / "model.onnx", only=weights), [np.eye(1, 64, dtype=np.float32)]
    (got,) = run_model(written(model, "weight", None), inputs)
    assert np.abs(got - weights[0]).max() < np.abs(weights[0] - 1).max() / 100


def test_the_report_is_of_held_out_samples(quantize, run_model, cnn):
    samples = NETWORKS["cnn"][1][:4]
    result = quantize(cnn, "full", samples)
    report, held_out = output_of(result), [samples[3:]]
    assert "on 1 batch that it did not calibrate on" in report
    assert errors_in(report)[0] == pytest.approx(
        distance(run_model(result.path, held_out), onnx_runtime_outputs(cnn, held_out)), rel=0.06
    )
    assert f"{result.path.stat().st_size / cnn.stat().st_size:.2f} of it" in report
    assert "times as fast" in report
    assert "Quantized 5 nodes, and kept 0" in report
    assert "that it calibrated on" in output_of(quantize(cnn, "full", samples[:1]))
    assert "made-up" in output_of(quantize(cnn, "weight"))


def test_the_most_harmful_node_stays_in_float(quantize, run_model, tmp_path):
    """One channel between the middle layers is a thousand times the rest, which leaves those no steps."""
    spike = np.where(np.arange(32) == 0, 1000, 1)
    w = [np.linalg.qr(floats(32, 32, seed=seed))[0] for seed in range(4)]
    model = dense_layers(tmp_path / "model.onnx", a=w[0], b=w[1] * spike, c=w[2] / spike[:, None], d=w[3])
    samples = floats(64, 32)
    assert errors_in(output_of(quantize(model, "full", samples)))[0] > 0.5
    result = quantize(model, "full", samples, "--max-error", 0.05)
    assert re.search(r"Quantized 3 nodes, and kept 1 in float\n  c\n", output_of(result))
    assert_close(run_model(result.path, [samples]), onnx_runtime_outputs(model, [samples]), 0.05)
    assert errors_in(output_of(quantize(model, "full", samples, "--keep", "c")))[0] < 0.05

    result.path.unlink()
    assert_refused(quantize(model, "full", samples, "--max-error", 1e-4), "cannot be held within")
    assert not result.path.exists()


def test_small_scores_beside_large_boxes_count(quantize, tmp_path):
    nodes = [
        onnx.helper.make_node("MatMul", ["x", "boxes"], ["b"], "boxes"),
        onnx.helper.make_node("Relu", ["x"], ["kept"]),
        onnx.helper.make_node("MatMul", ["kept", "scores"], ["s"], "scores"),
        onnx.helper.make_node("Concat", ["b", "s"], ["y"], axis=2),
    ]
    weights = {"boxes": np.eye(32, 4, dtype=np.float32), "scores": floats(32, 1) * (np.arange(32) >= 4)[:, None]}
    model = save_model(
        tmp_path / "model.onnx",
        nodes,
        [port("x", "float32", (1, 100, 32))],
        [port("y", "float32", (1, 100, 5))],
        weights,
    )
    samples = floats(1, 100, 32) * np.where(np.arange(32) < 4, 1000, 1).astype(np.float32)
    whole, worst = errors_in(output_of(quantize(model, "full", samples)))
    assert whole < 0.02 < 0.5 < worst
    assert "kept 1 in float\n  scores" in output_of(quantize(model, "full", samples, "--max-error", 0.02))


@pytest.mark.parametrize("method", ["kl", "outliers"])
def test_a_range_can_leave_out_a_rare_outlier(written, run_model, tmp_path, method):
    model, samples = dense_layers(tmp_path / "model.onnx", only=np.eye(64)), floats(3, 1000, 64)
    samples[0, 0, 0] = 30
    usual = [samples[1]]
    by_extremes = distance(run_model(written(model, "full", samples), usual), usual)
    assert distance(run_model(written(model, "full", samples, "--ranges", method), usual), usual) < by_extremes / 2


def test_bias_correction_keeps_the_mean(written, run_model, tmp_path):
    model, samples = dense_layers(tmp_path / "model.onnx", only=floats(64, 16)), floats(64, 64) / 100 + 1
    expected = onnx_runtime_outputs(model, [samples])
    plain, corrected = (
        distance(run_model(written(model, "weight", each, "--bits", 3), [samples]), expected)
        for each in (None, samples)
    )
    assert corrected < plain / 20


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_bytes_in_and_out(quantize, run_model, cnn, dtype, suffix):
    samples = NETWORKS["cnn"][1][:3]
    result = quantize(
        cnn, "full", samples, "--input-type", dtype, "--output-type", dtype, "--input-layout", "nhwc", suffix=suffix
    )
    (step, zero), (out_step, out_zero) = np.float32(re.findall(r"(\S+) \* \(element - (\S+)\)", output_of(result)))
    (got,) = run_model(result.path, [np.round(samples[:1] / step + zero).astype(dtype).transpose(0, 2, 3, 1)])
    assert got.dtype == dtype
    assert_close([(got - out_zero) * out_step], onnx_runtime_outputs(cnn, [samples[:1]]), 0.03)


def test_samples_are_grouped_into_the_models_batch(quantize, tmp_path):
    model = float_networks.cnn(tmp_path / "model.onnx", batch=4)
    assert "on the 2 batches" in output_of(quantize(model, "full", np.float64(floats(9, *IMAGE))))
    assert_refused(quantize(model, "full", floats(3, *IMAGE)), "has 3 samples", "takes 4")


def test_a_folder_gives_what_its_array_does(written, cnn, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 12, 12, 3), np.uint8)
    samples = pixels.transpose(0, 3, 1, 2).astype(np.float32)
    for kind in ("png", "npy", "bin"):
        (tmp_path / kind / "inner").mkdir(parents=True)
        (tmp_path / kind / ".DS_Store").write_text("none")
    for i in range(3):
        Image.fromarray(pixels[i]).save(tmp_path / f"png/inner/{i}.png")
        np.save(tmp_path / f"npy/{i}.npy", samples[i])
        samples[i].tofile(tmp_path / f"bin/{i}.bin")
    (tmp_path / "png/labels.txt").write_text("cat")
    expected = written(cnn, "full", samples).read_bytes()
    for kind in ("png", "npy", "bin"):
        assert written(cnn, "full", tmp_path / kind, "--scale", 1).read_bytes() == expected, kind


def test_refusals(quantize, sporeling, cnn, tmp_path):
    (tmp_path / "empty").mkdir()
    assert_refused(quantize(cnn, "full"), "--calibration", status=2)
    assert_refused(quantize(cnn, "weight", None, "--bits", 17), "--bits", status=2)
    assert_refused(sporeling("convert", cnn, tmp_path / "out.ms", "--bits", 4), "--quantize", status=2)
    assert_refused(quantize(cnn, "dynamic", None, "--bits", 16), "more than 8 bits")
    assert_refused(quantize(cnn, "weight", None, "--max-error", 0), "above 0")
    assert_refused(quantize(cnn, "full", floats(2, 3, 5, 5)), "must be float32 [1, 3, 12, 12]")
    assert_refused(quantize(cnn, "full", np.full((1, *IMAGE), np.nan, np.float32)), "NaN")
    assert_refused(quantize(cnn, "full", floats(0, *IMAGE)), "no samples")
    assert_refused(quantize(cnn, "full", tmp_path / "empty"), "no samples")
    assert not list(tmp_path.glob("quantized*"))
