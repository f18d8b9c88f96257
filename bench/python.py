"""What a call from Python adds to a run, and what a second Ray worker gains."""

import json
import logging
import os
import statistics
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import ray
import ray.data

import sporeling
import sporeling.ray
from bench.versus import ROUNDS, program

NEGATION = '<ir_version: 8, opset_import: ["": 17]> negation (float[4] x) => (float[4] y) { y = Neg(x) }'
CALLS = 20_000
ROWS = 640
BLOCK_ROWS = 8


def microseconds_of_a_call() -> tuple[float, float]:
    """Of a model that does almost nothing: from Python, and from C++."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "negation.onnx")
        onnx.save(onnx.parser.parse_model(NEGATION), path)
        model, x = sporeling.load(path), np.ones(4, np.float32)
        report = subprocess.check_output([program("sporeling"), "bench", path, "--runs", str(CALLS), "--json"])
    seconds = statistics.median(timeit.repeat(lambda: model(x), number=CALLS, repeat=15))
    return 1e6 * seconds / CALLS, 1e3 * json.loads(report)["latency_ms"]["p50"]


def rows_a_second(data: ray.data.Dataset, model: sporeling.Model, workers: int) -> float:
    """From the first batch's arrival, by when the workers have started, to the last's."""
    results = sporeling.ray.predict(data, model, batch_size=BLOCK_ROWS, workers=workers)
    arrivals = [time.perf_counter() for _ in results.iter_batches(batch_size=BLOCK_ROWS, prefetch_batches=0)]
    return BLOCK_ROWS * (len(arrivals) - 1) / (arrivals[-1] - arrivals[0])


def main() -> None:
    from_python, from_cxx = microseconds_of_a_call()
    print(f"A call takes {from_python:.1f} µs from Python and {from_cxx:.1f} from C++. Python may add 10.")

    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray.init(address="local", include_dashboard=False, logging_level="error", _node_ip_address="127.0.0.1")
    ray.data.DataContext.get_current().enable_progress_bars = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    model = sporeling.load(Path(os.environ["SPORELING_MODELS"], "suite/resnet50.onnx"))
    images = np.random.default_rng(0).standard_normal((BLOCK_ROWS, 3, 224, 224), np.float32)
    data = (
        ray.data.from_numpy([images] * (ROWS // BLOCK_ROWS))
        .rename_columns({"data": model.inputs[0].name})
        .materialize()
    )
    rounds = [[rows_a_second(data, model, workers) for workers in (1, 2)] for _ in range(ROUNDS)]
    one, two = map(statistics.median, zip(*rounds, strict=True))
    print(f"ResNet-50 on Ray Data, in rows a second: {one:.1f} with one worker and {two:.1f} with two.")
    print(f"That is {two / one:.2f} times, for a target of 1.7.")


if __name__ == "__main__":
    main()
