"""Runs the docs' code blocks, as a reader would, beside stand-ins for the files that they name.

A block whose language is followed by `slow` builds the library, and belongs to `make test-elsewhere`.
"""

import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass

import numpy as np
from onnx import helper
from PIL import Image

from support.float_networks import weights_of
from support.onnx_models import floats
from support.package import CHECKOUT, ENVIRONMENT
from support.processes import run
from support.small_models import port, save_model


@dataclass
class Snippet:
    place: str
    language: str
    is_slow: bool
    code: str


def all_snippets():
    for page in sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]):
        text = page.read_text()
        for block in re.finditer(r"(?ms)^ *```(\w*)( slow)?\n(.*?)^ *```$", text):
            if block[1] != "text":
                line = text.count("\n", 0, block.start()) + 1
                yield Snippet(f"{page.name}:{line}", block[1], bool(block[2]), block[3])


def write_stand_ins(folder):
    nodes = [
        helper.make_node("Conv", ["image", "conv.weight"], ["features"], strides=[4, 4]),
        helper.make_node("Relu", ["features"], ["active"]),
        helper.make_node("GlobalAveragePool", ["active"], ["pooled"]),
        helper.make_node("Flatten", ["pooled"], ["flat"]),
        helper.make_node("Gemm", ["flat", "fc.weight", "fc.bias"], ["scores"], transB=1),
    ]
    weights = weights_of(**{"conv.weight": (16, 3, 3, 3), "fc.weight": (10, 16), "fc.bias": (10,)})
    ports = [port("image", "float32", (1, 3, 224, 224))], [port("scores", "float32", (1, 10))]
    for name in ("model.onnx", "resnet18.onnx", "detect.onnx", "classify.onnx"):
        save_model(folder / name, nodes, *ports, weights)
    np.save(folder / "image.npy", floats(1, 3, 224, 224))
    np.save(folder / "x.npy", floats(8, 3, 224, 224))
    np.save(folder / "y.npy", np.arange(8) % 2)
    (folder / "imagenet.txt").write_text("\n".join("abcdefghij"))
    for number in range(8):
        path = folder / f"photos/{['cat', 'dog'][number % 2]}/{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.random.default_rng(number).integers(0, 256, (30, 40, 3), np.uint8)).save(path)
    shutil.copy(path, folder / "cat.jpg")
    shutil.copy(CHECKOUT / "examples/cpp/predict.cc", folder)


def run_snippet(snippet, folder, prefix, **variables):
    """With the library installed in `prefix`, and with the Python package."""
    write_stand_ins(folder)
    variables = (
        ENVIRONMENT
        | {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PREFIX": prefix, "CMAKE_PREFIX_PATH": prefix}
        | variables
    )
    match snippet.language:
        case "sh":
            run("bash", "-euc", snippet.code, cwd=folder, **variables)
        case "python":
            run(sys.executable, "-c", snippet.code, cwd=folder, **variables)
        case "cmake":
            (folder / "CMakeLists.txt").write_text(snippet.code)
            run(
                "cmake",
                "-G",
                "Ninja",
                "-B",
                "build",
                f"-DFETCHCONTENT_SOURCE_DIR_SPORELING={CHECKOUT}",
                cwd=folder,
                **variables,
            )
            run("cmake", "--build", "build", cwd=folder)
            assert run("build/predict", "model.onnx", cwd=folder).startswith("scores [ 1 10 ]")
        case "c" | "cpp":
            compile_and_run(snippet, folder, prefix)
        case unknown:
            raise ValueError(f"no test runs a block of {unknown!r}; mark one that is not code as text")


def compile_and_run(snippet, folder, prefix):
    """What follows the includes is the body of main."""
    includes, _, body = snippet.code.partition("\n\n")
    source = folder / f"snippet.{snippet.language}"
    source.write_text(f"{includes}\nint main(void) {{\n{body}}}\n")
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "sporeling", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"))
    compiler = {"c": ["cc", "-std=c99"], "cpp": ["c++", "-std=c++17"]}[snippet.language]
    run(*compiler, "-Wall", "-Werror", source, *flags, "-o", folder / "snippet")
    run(folder / "snippet", cwd=folder, LD_LIBRARY_PATH=prefix / "lib")
