"""The share of the source's lines that fuzzing has run."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PARTS = (
    "src/formats/onnx src/formats/tflite src/formats/ms src/formats/ms/compression.cc src/formats/mindir "
    "src/formats/encryption.cc src/formats src/train/checkpoint.cc src/ir src/passes src/runtime src/data/sources "
    "cli/npy cli/lite/converter_config.cc cli/lite/accuracy.cc src/api/graph/number_text.cc src/base/text_file.cc"
)


def print_coverage(build):
    merged = build / "fuzz/profile"
    subprocess.run(["llvm-profdata", "merge", "-o", merged, *(build / "fuzz/profiles").iterdir()], check=True)
    libraries = [f"-object={build}/lib/{name}" for name in ("libsporeling.so", "libsporeling-data.so")]
    command = ["llvm-cov", "export", "-summary-only", f"-instr-profile={merged}", build / "bin/fuzz", *libraries]
    files = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["data"][0]["files"]
    for part in PARTS.split():
        lines = [each["summary"]["lines"] for each in files if each["filename"].startswith(str(ROOT / part))]
        covered, count = (sum(each[key] for each in lines) for key in ("covered", "count"))
        print(f"{part:32}{covered / count:7.1%} of {count:,} lines")
