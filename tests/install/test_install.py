"""What `cmake --install` gives, after the prefix has been moved."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest
from PIL import Image

CHECKOUT = Path(__file__).parents[2]
HEADERS = sorted(str(path.relative_to(CHECKOUT)) for path in (CHECKOUT / "include").rglob("*.h"))
C_HEADERS = [h for h in HEADERS if h.startswith("include/c_api/")] + [
    "include/sporeling/last_error.h",
    "include/sporeling/train_c.h",
    "include/nnacl/op_base.h",
]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = {"c": ["cc", "-xc", "-std=c99", *STRICT], "cpp": ["c++", "-xc++", "-std=c++17", *STRICT]}
SIZE_LIMIT = 4_000_000

MODEL = """
<ir_version: 8, opset_import: ["": 17]>
dense (float[n, 3] x) => (float[n, 2] y) <float[3, 2] w = {1, -1, 2, 0, 0, 3}, float[2] b = {0.5, -1}> {
    product = MatMul(x, w)
    y = Add(product, b)
}
"""
CUSTOM_MODEL = """
<ir_version: 8, opset_import: ["": 17, "example": 1]>
custom (float[3] x) => (float[3] y) {
    cubed = example.Cube(x)
    negated = Neg(cubed)
    y = Add(negated, x)
}
"""
# For x = (1, 1, 1), y is the sums of w's columns plus b.
PRINTED = "y [ 1 2 ] 3.5 1\n"


def attempt(*command, **variables):
    env = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    env |= {name: str(value) for name, value in variables.items()}
    return subprocess.run([*map(str, command)], env=env, capture_output=True, text=True, timeout=600, check=False)


def run(*command, **variables):
    result = attempt(*command, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    return prefix / "lib/libsporeling.so"


@pytest.fixture(scope="module")
def exported(library):
    return run("nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", library).splitlines()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "dense.onnx"
    onnx.save(onnx.parser.parse_model(MODEL), path)
    return path


def copy_example(language, folder):
    return Path(shutil.copytree(CHECKOUT / "examples" / language, folder / "source"))


def check_example(program, model, **variables):
    assert run(program, model, **variables) == PRINTED
    failure = attempt(program, model.with_name("missing.onnx"), **variables)
    assert failure.returncode == 1
    assert "missing.onnx" in failure.stderr


@pytest.mark.parametrize("language", COMPILERS)
def test_example_builds_with_the_cmake_package(language, prefix, model, tmp_path):
    build = tmp_path / "build"
    run("cmake", "-S", copy_example(language, tmp_path), "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    check_example(build / "predict", model)


@pytest.mark.parametrize("language", COMPILERS)
def test_example_builds_with_pkg_config(language, prefix, model, tmp_path):
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "sporeling", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"))
    (source,) = copy_example(language, tmp_path).glob("predict.*")
    run(*COMPILERS[language], source, *flags, "-o", tmp_path / "predict")
    check_example(tmp_path / "predict", model, LD_LIBRARY_PATH=prefix / "lib")


def test_further_examples(prefix, model, tmp_path):
    build = tmp_path / "build"
    run("cmake", "-S", copy_example("more", tmp_path), "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    onnx.save(onnx.parser.parse_model(CUSTOM_MODEL), tmp_path / "custom.onnx")
    assert run(build / "serve", model) == "2 values\n4 values\n6 values\n8 values\n"
    assert run(build / "extend", tmp_path / "custom.onnx") == "running cubed\nrunning delegate_1\n0\n-6\n-24\n"
    assert run(build / "build_graph") == "5 0\n"
    assert run(build / "lite_session", model) == "y begins with 3.5\n"


def test_command_line_runs_on_the_library_beside_it(prefix, model, tmp_path):
    program = prefix / "bin/sporeling"
    loaded = re.search(r"libsporeling\S* => (\S+)", run("ldd", program))
    assert Path(loaded[1]).resolve().parent == (prefix / "lib").resolve()
    np.save(tmp_path / "x.npy", np.ones((1, 3), np.float32))
    run(program, "run", model, "-i", tmp_path / "x.npy", "-o", tmp_path)
    assert np.load(tmp_path / "output_0.npy").tolist() == [[3.5, 1]]


def test_dataset_example_builds_with_pkg_config(prefix, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "sporeling-data", PKG_CONFIG_PATH=prefix / "lib/pkgconfig").split()
    run(*COMPILERS["cpp"], CHECKOUT / "examples/data/batches.cc", *flags, "-o", tmp_path / "batches")
    (tmp_path / "images/cat").mkdir(parents=True)
    for number in range(33):
        Image.new("RGB", (20 + number, 30)).save(tmp_path / f"images/cat/{number}.jpg")
    printed = run(tmp_path / "batches", tmp_path / "images", LD_LIBRARY_PATH=prefix / "lib")
    assert printed == "32 3 224 224 \n1 3 224 224 \n"


def test_package_files_name_no_fixed_folder(prefix, build_dir):
    files = [*prefix.glob("lib/cmake/sporeling/*"), prefix / "lib/pkgconfig/sporeling.pc"]
    for path in files:
        for folder in (CHECKOUT, build_dir, prefix.parent):
            assert f"{folder}/" not in path.read_text(), path


@pytest.mark.parametrize(("language", "header"), [*(("cpp", h) for h in HEADERS), *(("c", h) for h in C_HEADERS)])
def test_header_compiles_alone(language, header, prefix, tmp_path):
    source = tmp_path / "source"
    source.write_text(f'#include "{header}"\nint main(void) {{ return 0; }}\n')
    run(*COMPILERS[language], "-fsyntax-only", f"-I{prefix}", source)


def declared(pattern):
    return {name for header in HEADERS for name in re.findall(pattern, (CHECKOUT / header).read_text(), re.MULTILINE)}


def test_exactly_the_public_api_is_exported(exported):
    classes = declared(r"^(?:class|struct) MS_API (\w+)")
    functions = declared(r"^(?:MS|MIND_C)_API [^(]*?(\w+|operator<<)\(")
    owners = set()
    for symbol in exported:
        name = re.sub(r"<.*?>|^(typeinfo|typeinfo name|vtable) for |\[abi:\w+\]|\(.*", "", symbol)
        # At most a class and its member follow the namespace, so no member of a private nested class passes.
        match = re.fullmatch(
            r"(?:(?:mindspore|sporeling)::)?(?:(?:kernel|registry|lite|session|tensor|NN)::)?([^:]+)(?:::(?!Impl$|Data$)[^:]+|::Data)?",
            name,
        )
        assert match, symbol
        owners.add(match[1])
    # The library has no code of its own for these.
    assert owners == (classes | functions) - {"IDelegate", "IKernel", "KernelInterface", "RowSource"}


def test_every_exported_function_is_called_by_a_test(exported, build_dir):
    called = run(
        "nm", "--dynamic", "--undefined-only", "--demangle", "--format=just-symbols", build_dir / "bin/api_test"
    )
    # A program reaches tables and destructors without naming them.
    indirect = r"typeinfo|vtable|::~"
    assert {symbol for symbol in exported if not re.search(indirect, symbol)} - set(called.splitlines()) == set()


def test_library_needs_only_the_c_and_cxx_runtimes(library):
    needed = re.findall(r"\(NEEDED\).*\[(.+?)\.so", run("readelf", "--dynamic", library))
    assert "libc" in needed
    assert {name for name in needed if not name.startswith("ld-linux")} <= {"libc", "libm", "libstdc++", "libgcc_s"}


def test_stripped_library_is_within_its_limit(library, tmp_path):
    run("strip", "-o", tmp_path / "stripped.so", library)
    assert (tmp_path / "stripped.so").stat().st_size <= SIZE_LIMIT


def test_library_has_no_static_initialisers(library):
    assert "_GLOBAL__sub_I" not in run("nm", library)


def test_library_stays_mapped_for_its_threads_after_dlclose(library):
    script = "import ctypes, _ctypes, sys; _ctypes.dlclose(ctypes.CDLL(sys.argv[1])._handle)"
    assert "libsporeling" in run(sys.executable, "-c", script + "; print(open('/proc/self/maps').read())", library)


@pytest.mark.parametrize("library", ["libmindspore-lite.so", "libmindspore-lite.a"])
def test_upstreams_layout_and_names(library, prefix, model, tmp_path):
    package = prefix / "mindspore-lite"
    folders = [package / "runtime/lib", package / "runtime/third_party/glog"]
    flags = [f"-I{package}/runtime", *(f"-L{each}" for each in folders), f"-l:{library}", "-lmindspore_glog"]
    flags.append("-lmindspore-lite-train")
    run(*COMPILERS["cpp"], CHECKOUT / "examples/cpp/predict.cc", *flags, "-o", tmp_path / "predict")
    converter = package / "tools/converter/converter/converter_lite"
    run(converter, "--fmk=ONNX", f"--modelFile={model}", f"--outputFile={tmp_path}/dense")
    check_example(tmp_path / "predict", tmp_path / "dense.ms", LD_LIBRARY_PATH=":".join(map(str, folders)))
    assert "Success" in run(package / "tools/benchmark/benchmark", f"--modelFile={model}", "--inputShapes=1,3")
