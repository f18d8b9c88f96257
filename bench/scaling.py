"""Shows how time and memory grow when a job has ten times the nodes, weights, batch or data."""

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.versus import ROUNDS, program

Figures = dict[str, float]


def write_layers(path: Path, count: int, width: int) -> Path:
    """Each layer is four nodes: a product, a bias, an activation and a residual."""
    nodes, weights = [], []
    for k in range(count):
        weights += [
            numpy_helper.from_array(np.full((width, width), 1e-4 / width / (k + 1), np.float32), f"w{k}"),
            numpy_helper.from_array(np.zeros(width, np.float32), f"b{k}"),
        ]
        nodes += [
            helper.make_node("MatMul", [f"x{k}", f"w{k}"], [f"p{k}"]),
            helper.make_node("Add", [f"p{k}", f"b{k}"], [f"s{k}"]),
            helper.make_node("Relu", [f"s{k}"], [f"r{k}"]),
            helper.make_node("Add", [f"r{k}", f"x{k}"], [f"x{k + 1}"]),
        ]
    ends = [helper.make_tensor_value_info(f"x{k}", onnx.TensorProto.FLOAT, ["n", width]) for k in (0, count)]
    graph = helper.make_graph(nodes, "layers", ends[:1], ends[1:], weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path


def inference(model: Path, shape: str) -> Figures:
    command = [program("sporeling"), "bench", model, "--shape", shape, "--threads", "1", "--runs", "5", "--json"]
    result = json.loads(subprocess.check_output(list(map(str, command))))
    return {
        "load": result["load_ms"],
        "run": result["latency_ms"]["p50"],
        "memory": result["peak_memory_bytes"] / 2**20,
    }


def by_nodes(folder: Path, scale: int, suffix: str = ".onnx") -> Callable[[], Figures]:
    model = write_layers(folder / "model.onnx", 1000 * scale, 16)
    if suffix != model.suffix:
        subprocess.run(
            [program("sporeling"), "convert", model, model.with_suffix(suffix), "--no-compare"],
            capture_output=True,
            check=True,
        )
    return lambda: inference(model.with_suffix(suffix), "8,16")


def by_weights(folder: Path, scale: int) -> Callable[[], Figures]:
    model = write_layers(folder / "model.onnx", 25, round(1024 * scale**0.5))
    return lambda: inference(model, f"1,{round(1024 * scale**0.5)}")


def by_batch(folder: Path, scale: int) -> Callable[[], Figures]:
    model = write_layers(folder / "model.onnx", 4, 256)
    return lambda: inference(model, f"{4096 * scale},256")


def by_rows(folder: Path, scale: int) -> Callable[[], Figures]:
    write_layers(folder / "model.onnx", 2, 128)
    np.save(folder / "x.npy", np.ones((60_000 * scale, 128), np.float32))
    np.save(folder / "y.npy", np.arange(60_000 * scale) % 128)
    arguments = "train model.onnx --inputs x.npy --labels y.npy --epochs 1 --batch 64 --threads 1 -o tuned.onnx"

    def train() -> Figures:
        start = time.perf_counter()
        process = subprocess.Popen([program("sporeling"), *arguments.split()], cwd=folder, stdout=subprocess.DEVNULL)
        peak = 0
        # The peak that `wait4` gives includes this process's own, from before the fork.
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.005)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return {"run": 1e3 * (time.perf_counter() - start), "memory": peak / 1024}

    return train


JOBS: dict[str, Callable[[Path, int], Callable[[], Figures]]] = {
    "4,000 nodes of ONNX": by_nodes,
    "The same as .ms": lambda folder, scale: by_nodes(folder, scale, ".ms"),
    "100 MiB of weights": by_weights,
    "A batch of 4,096": by_batch,
    "An epoch of 60,000 rows": by_rows,
}


def least(job: Callable[[Path, int], Callable[[], Figures]], scale: int) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        measure = job(Path(folder), scale)
        rounds = [measure() for _ in range(ROUNDS)]
    return {key: min(each[key] for each in rounds) for key in rounds[0]}


def main() -> None:
    print("\n| The usual job | Load (ms) | Run (ms) | Peak memory (MiB) |\n|---|--:|--:|--:|")
    for name, job in JOBS.items():
        usual, larger = least(job, 1), least(job, 10)
        cells = [
            f"{usual[key]:,.1f} to {larger[key]:,.1f} (x{larger[key] / usual[key]:.1f})" if key in usual else "-"
            for key in ("load", "run", "memory")
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
