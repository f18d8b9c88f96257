"""What `cmake --install` gives, after the prefix has been moved."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import onnx
import onnx.parser
import pytest
from PIL import Image

from support.installing import check_command, check_example, write_model
from support.package import CHECKOUT
from support.processes import attempt, run

HEADERS = sorted(str(path.relative_to(CHECKOUT)) for path in (CHECKOUT / "include").rglob("*.h"))
C_HEADERS = [h for h in HEADERS if h.startswith("include/c_api/")] + [
    "include/sporeling/last_error.h",
    "include/sporeling/train_c.h",
    "include/nnacl/op_base.h",
]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = {"c": ["cc", "-xc", "-std=c99", *STRICT], "cpp": ["c++", "-xc++", "-std=c++17", *STRICT]}
SIZE_LIMIT = 4_000_000

CUSTOM_MODEL = """
<ir_version: 8, opset_import: ["": 17, "example": 1]>
custom (float[3] x) => (float[3] y) {
    cubed = example.Cube(x)
    negated = Neg(cubed)
    y = Add(negated, x)
}
"""


@pytest.fixture(scope="module")
def library(prefix):
    return prefix / "lib/libsporeling.so"


@pytest.fixture(scope="module")
def exported(library):
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", library).splitlines()
    symbols.remove("sporeling::process_ledger()")  # Only the dataset library calls it.
    return symbols


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("model"))


def copy_example(language, folder):
    return Path(shutil.copytree(CHECKOUT / "examples" / language, folder / "source"))


@pytest.mark.parametrize("target", ["sporeling", "static"])
@pytest.mark.parametrize("language", COMPILERS)
def test_example_builds_with_the_cmake_package(language, target, prefix, model, tmp_path):
    build, lists = tmp_path / "build", copy_example(language, tmp_path) / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("sporeling::sporeling", f"sporeling::{target}"))
    run("cmake", "-S", lists.parent, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    assert ("libsporeling" in run("ldd", build / "predict")) == (target != "static")
    check_example(build / "predict", model)


@pytest.mark.parametrize("is_static", [False, True])
@pytest.mark.parametrize("language", COMPILERS)
def test_example_builds_with_pkg_config(language, is_static, prefix, model, tmp_path):
    static = ["--static"] if is_static else []
    flags = shlex.split(
        run("pkg-config", *static, "--cflags", "--libs", "sporeling", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    )
    (source,) = copy_example(language, tmp_path).glob("predict.*")
    run(*COMPILERS[language], source, *static, *flags, "-o", tmp_path / "predict")
    check_example(tmp_path / "predict", model, LD_LIBRARY_PATH="" if is_static else prefix / "lib")


def test_further_examples(prefix, model, tmp_path):
    build = tmp_path / "build"
    run("cmake", "-S", copy_example("more", tmp_path), "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    onnx.save(onnx.parser.parse_model(CUSTOM_MODEL), tmp_path / "custom.onnx")
    assert run(build / "serve", model) == "2 values\n4 values\n6 values\n8 values\n"
    assert run(build / "extend", tmp_path / "custom.onnx") == "running cubed\nrunning delegate_1\n0\n-6\n-24\n"
    assert run(build / "build_graph") == "5 0\n"
    assert run(build / "lite_session", model) == "y begins with 3.5\n"


def test_command_line_runs_on_the_library_beside_it(prefix, tmp_path):
    program = prefix / "bin/sporeling"
    loaded = re.search(r"libsporeling\S* => (\S+)", run("ldd", program))
    assert Path(loaded[1]).resolve().parent == (prefix / "lib").resolve()
    check_command(program, folder=tmp_path)


def test_command_line_needs_the_codecs_only_for_images(prefix, tmp_path):
    for part in ("bin", "lib"):
        shutil.copytree(prefix / part, tmp_path / part, symlinks=True, ignore=shutil.ignore_patterns("*-data.*", "*.a"))
    check_command(tmp_path / "bin/sporeling", folder=tmp_path)
    Image.new("RGB", (3, 1)).save(tmp_path / "cat.jpg")
    refusal = attempt(tmp_path / "bin/sporeling", "run", "dense.onnx", "-i", "cat.jpg", cwd=tmp_path)
    assert (refusal.returncode, "libsporeling-data" in refusal.stderr) == (1, True)


def test_the_manual_page_has_every_flag(prefix):
    page = attempt("man", "--warnings", "--local-file", prefix / "share/man/man1/sporeling.1", LC_ALL="C", MANWIDTH=200)
    assert (page.returncode, page.stderr) == (0, "")
    for command in ("run", "info", "bench", "check", "convert", "train"):
        section = re.search(rf"(?ms)^   {command} MODEL.*?^   \w", page.stdout)[0]
        flags = set(re.findall(r"(?m)^  (?:-\w,)?(--[\w-]+)", run(prefix / "bin/sporeling", command, "--help")))
        assert len(flags) > 1
        assert flags - set(re.findall(r"--[\w-]+", section)) == {"--help"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("con", "convert"),
        ("run model.onnx --thr", "--threads"),
        ("convert a b --quantize ''", "weight dynamic full"),
        ("train m --no-", "--no-shuffle --no-dropout"),
        ("run mod", ""),
        ("run m --size ''", ""),
    ],
)
def test_completion(prefix, line, expected):
    typed = f"COMP_WORDS=(sporeling {line}); COMP_CWORD={len(line.split())}"
    script = f'source "$0"; {typed}; _sporeling; echo "${{COMPREPLY[@]}}"'
    assert run("bash", "-c", script, prefix / "share/bash-completion/completions/sporeling").strip() == expected


def test_missing_system_packages_are_all_named(tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "PNG")]
    result = attempt("cmake", "-S", CHECKOUT, "-B", tmp_path, *hidden, "-DHIGHWAY_INCLUDE_DIR=")
    assert result.returncode != 0
    assert "apt-get install libhwy-dev libfmt-dev libpng-dev\n" in result.stderr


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


def test_the_exported_symbols_are_those_that_are_promised(library):
    """Programs that were linked against a release need every one."""
    libraries = [library, library.with_name("libsporeling-data.so")]
    symbols = {
        name
        for each in libraries
        for name in run("nm", "--dynamic", "--defined-only", "--format=just-symbols", each).split()
    }
    promised = set((CHECKOUT / "tests/released/symbols.txt").read_text().split())
    assert promised - symbols == set(), "these are gone"
    assert symbols - promised == set(), "these are new, and belong in tests/released/symbols.txt"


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
