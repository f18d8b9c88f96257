"""Fixtures for every pytest folder. `make test` sets the environment variables that they read."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pytest

pytest.register_assert_rewrite("support")

from support import processes, seeds  # noqa: E402
from support.lite import Lite  # noqa: E402
from support.outside import outside_folder, require  # noqa: E402

HANG_SECONDS = 600


@pytest.fixture(scope="session")
def build_dir():
    """The CMake build folder under test: SPORELING_BUILD_DIR, or else the one that `make build` fills."""
    folder = Path(os.environ.get("SPORELING_BUILD_DIR") or Path(__file__).parents[1] / "build/release").resolve()
    if not folder.is_dir():
        pytest.fail(f"{folder} does not exist: run `make build`, or set SPORELING_BUILD_DIR", pytrace=False)
    return folder


@pytest.fixture(scope="session")
def corpus_dir():
    return outside_folder("SPORELING_CORPUS")


@pytest.fixture(scope="session")
def models_dir():
    return outside_folder("SPORELING_MODELS")


@pytest.fixture(scope="session")
def sporeling(build_dir, tmp_path_factory):
    """Runs the command line. `env` adds to the environment; `launcher` goes before the program, as an emulator does."""

    def run(*args, env=None, cwd=None, launcher=()):
        seeds.keep(args, inside=tmp_path_factory.getbasetemp())
        return subprocess.run(
            [*launcher, str(build_dir / "bin/sporeling"), *map(str, args)],
            env={**os.environ, **(env or {})},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
            check=False,
        )

    return run


@pytest.fixture(scope="session")
def run_model(sporeling):
    """Returns a model's outputs from `sporeling run`. Inputs are a list in the model's order, or a dict by name."""

    def run(model_path, inputs, *extra_args, env=None, launcher=()):
        named = isinstance(inputs, Mapping)
        labelled = [(f"{name}=", value) for name, value in inputs.items()] if named else [("", x) for x in inputs]
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            args = ["run", model_path, "-o", folder, *extra_args]
            for index, (label, value) in enumerate(labelled):
                path = folder / f"input_{index}.npy"
                np.save(path, value)
                args += ["-i", f"{label}{path}"]
            result = sporeling(*args, env=env, launcher=launcher)
            assert result.returncode == 0, result.stderr
            count = len(list(folder.glob("output_*.npy")))
            return [np.load(folder / f"output_{index}.npy") for index in range(count)]

    return run


@pytest.fixture
def converted(sporeling, tmp_path):
    """Returns the path of a model that `sporeling convert` has written with this extension."""

    def convert(model_path, suffix, *extra_args):
        path = tmp_path / f"converted{suffix}"
        result = sporeling("convert", model_path, path, "--no-compare", *extra_args)
        assert result.returncode == 0, result.stderr
        return path

    return convert


@pytest.fixture(scope="session")
def lite(tmp_path_factory):
    oracle = Lite(require(outside_folder("SPORELING_CACHE") / "lite/bin/python"), tmp_path_factory.mktemp("lite"))
    yield oracle
    oracle.close()


@pytest.fixture
def benchmark_train(build_dir, tmp_path):
    """Runs that tool in the test's folder, on an array of one or more batches for each input."""

    def run(model_path, inputs, *flags):
        for number, value in enumerate(inputs, 1):
            value.tofile(tmp_path / f"input{number}.bin")
        command = [build_dir / "bin/benchmark_train", f"--modelFile={model_path}", "--inDataFile=input", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=HANG_SECONDS, check=False)

    return run


@pytest.fixture(scope="session")
def prefix(build_dir, tmp_path_factory):
    """What `cmake --install` gives, after the prefix has been moved."""
    folder = tmp_path_factory.mktemp("install")
    processes.run("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")
