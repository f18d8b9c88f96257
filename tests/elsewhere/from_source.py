"""A new user's ways in, each of which builds the library. `make test-elsewhere` names this folder's files."""

import shutil
import sys

import pytest

from support.installing import check_example, check_installed_package, new_environment, write_model
from support.package import CHECKOUT
from support.processes import attempt, run
from support.snippets import all_snippets, run_snippet


@pytest.fixture
def clone(tmp_path):
    """Of what has been committed."""
    run("git", "clone", "--quiet", CHECKOUT, tmp_path / "clone")
    return tmp_path / "clone"


@pytest.fixture(autouse=True)
def one_compilers_cache(monkeypatch, tmp_path):
    """Lets the builds share their objects, though each has another folder."""
    monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
    monkeypatch.setenv("CXX", "c++")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("SKBUILD_BUILD_DIR", "build/pip")


@pytest.mark.parametrize("snippet", [each for each in all_snippets() if each.is_slow], ids=lambda each: each.place)
def test_a_snippet_runs(snippet, clone, tmp_path):
    folder = clone if snippet.language == "sh" else tmp_path
    run_snippet(snippet, folder, tmp_path / "prefix", PYTHONPATH="")


@pytest.mark.parametrize("kind", ["archive", "git"])
def test_pip_installs_the_source(kind, clone, tmp_path):
    requirement = f"git+file://{clone}"
    if kind == "archive":
        run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, clone)
        shutil.rmtree(clone)
        (requirement,) = tmp_path.glob("*.tar.gz")
    check_installed_package(new_environment(tmp_path, requirement), tmp_path)


def test_pip_shows_which_system_package_is_missing(clone, tmp_path):
    hidden = "-Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_PNG=ON"
    result = attempt(sys.executable, "-m", "pip", "wheel", "--no-deps", hidden, clone, cwd=tmp_path)
    assert result.returncode != 0
    assert "sudo apt-get install libpng-dev" in result.stderr


def test_fetch_content_gives_both_libraries(clone, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES C CXX)
include(FetchContent)
FetchContent_Declare(sporeling GIT_REPOSITORY file://{clone} GIT_TAG {run("git", "-C", clone, "rev-parse", "HEAD")})
FetchContent_MakeAvailable(sporeling)
add_executable(shared {CHECKOUT}/examples/c/predict.c)
add_executable(static {CHECKOUT}/examples/cpp/predict.cc)
target_link_libraries(shared PRIVATE sporeling::sporeling)
target_link_libraries(static PRIVATE sporeling::static)
add_custom_target(benchmark) # The name is the outside project's to use.
""")
    run("cmake", "-G", "Ninja", "-B", "build", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (tmp_path / "build/CMakeCache.txt").read_text()
    for name in ("shared", "static"):
        check_example(tmp_path / "build" / name, write_model(tmp_path))
        assert ("libsporeling" in run("ldd", tmp_path / "build" / name)) == (name == "shared")
