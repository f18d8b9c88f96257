"""The quantization sections of converter_lite's configuration file."""

import csv
import subprocess

import numpy as np
import pytest
from PIL import Image

from support import float_networks
from support.commands import output_of
from support.compare import assert_close, onnx_runtime_outputs
from support.float_networks import IMAGE
from support.onnx_models import floats

SAMPLES = floats(3, *IMAGE)
FULL = "quant_type=FULL_QUANT\n[data_preprocess_param]\ncalibrate_path=x:samples\ncalibrate_size=3\n"


@pytest.fixture
def convert(build_dir, tmp_path):
    """`text` follows the heading of the common section."""
    float_networks.cnn(tmp_path / "model.onnx")
    (tmp_path / "samples").mkdir()
    for i, sample in enumerate(SAMPLES):
        sample.tofile(tmp_path / f"samples/{i}.bin")

    def run(text, *flags):
        (tmp_path / "config").write_text("[common_quant_param]\ndebug_info_save_path=debug\n" + text)
        command = [
            build_dir / "bin/converter_lite",
            "--fmk=ONNX",
            "--modelFile=model.onnx",
            "--outputFile=out",
            "--configFile=config",
            *flags,
        ]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False)

    return run


@pytest.fixture
def bits_after(convert, tmp_path):
    def run(text):
        output_of(convert(text))
        with (tmp_path / "debug/quantized_nodes.csv").open() as file:
            return {row["node"]: int(row["bits"]) for row in csv.DictReader(file)}

    return run


@pytest.mark.parametrize(
    "text",
    [
        "quant_type=WEIGHT_QUANT\nbit_num=7\n[weight_quant_param]\nper_channel=false\ndequant_strategy=ON_THE_FLY\n",
        "quant_type=WEIGHT_QUANT\nbit_num=0\n[mixed_bit_weight_quant_param]\ninit_scale=0.02\nauto_tune=true\n",
        "quant_type=DYNAMIC_QUANT\n",
        "quant_type=DYNAMIC_QUANT\n[dynamic_quant_param]\nquant_strategy=ACWL\n",
        FULL + "input_type=BIN\n",
        FULL
        + "[full_quant_param]\nactivation_quant_method=REMOVAL_OUTLIER\nbias_correction=false\nper_channel=false\n",
    ],
)
def test_each_type(convert, run_model, tmp_path, text):
    output_of(convert(text))
    model, result = tmp_path / "model.onnx", tmp_path / "out.ms"
    assert result.stat().st_size < 0.45 * model.stat().st_size
    assert_close(run_model(result, [SAMPLES[:1]]), onnx_runtime_outputs(model, [SAMPLES[:1]]), 0.05)


def test_the_choice_of_layers_and_bits(bits_after):
    weights = "quant_type=WEIGHT_QUANT\n"
    assert bits_after(weights + "bit_num=5\nskip_quant_node=stem, y\n") == {"excite": 5, "mix": 5}
    typed = 'quant_type="weight_quant"\nenable_encode=TRUE\nskip_quant_node="stem", "y"\n'
    assert bits_after(typed) == {"excite": 8, "mix": 8}
    assert bits_after(weights + "min_quant_weight_size=5000\n") == {"mix": 8}
    assert bits_after(weights + "min_quant_weight_channel=64\n") == {"y": 8}
    coarse, fine = (
        bits_after(f"{weights}bit_num=0\n[mixed_bit_weight_quant_param]\ninit_scale={each}\n") for each in (0.16, 0.04)
    )
    assert fine["mix"] == coarse["mix"] + 2


def test_images_and_bare_files_give_the_same(convert, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 16, 16, 3), np.uint8)
    for i, image in enumerate(pixels):
        ((image[2:14, 2:14, ::-1] - np.float32([64, 128, 32])) / 64).tofile(tmp_path / f"samples/{i}.bin")
    flags = ["--inputDataFormat=NHWC", "--inputDataType=UINT8"]
    assert "uint8  [1, 12, 12, 3]" in output_of(convert(FULL + "input_type=BIN\n", *flags))
    expected = (tmp_path / "out.ms").read_bytes()
    for i, image in enumerate(pixels):
        Image.fromarray(image).save(tmp_path / f"samples/{i}.png")
    steps = """input_type=IMAGE
        image_to_format=BGR
        normalize_mean=[64, 128, 32]
        normalize_std=[64, 64, 64]
        resize_width=16
        resize_height=16
        resize_method=LINEAR
        center_crop_width=12
        center_crop_height=12"""
    output_of(convert(FULL + steps, *flags))
    assert (tmp_path / "out.ms").read_bytes() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("quant_type=HALF\n", "'quant_type' in [common_quant_param]"),
        ("quant_type=FULL_QUANT\n", "needs 'calibrate_path'"),
        ("quant_type=WEIGHT_QUANT\nbit_num=eight\n", "from 0 to 16, not 'eight'"),
        ("quant_type=WEIGHT_QUANT\nbit_num=4\nenable_encode=false\n", "'enable_encode'"),
        ("quant_type=WEIGHT_QUANT\nskip_quant_node=nothing\n", "no node named 'nothing'"),
        (FULL + "resize_width=3\n", "given together"),
        (FULL + "[full_quant_param]\ntarget_device=KIRIN\n", "'target_device' in [full_quant_param]"),
    ],
)
def test_refusals(convert, tmp_path, text, cause):
    result = convert(text)
    assert result.returncode != 0
    assert cause in result.stderr
    assert not (tmp_path / "out.ms").exists()
