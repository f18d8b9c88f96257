"""Ray Data and Ray Serve, on a cluster of this machine alone."""

import json
import os
import runpy
import signal
import socket
import time
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import pytest
import ray
import ray.serve
from onnx import helper

import sporeling
import sporeling.ray
from support.compare import assert_close, onnx_runtime_outputs
from support.onnx_models import floats
from support.package import CHECKOUT
from support.small_models import port, save_model, two_layers

ROWS = floats(400, 32)


@pytest.fixture(autouse=True)
def cluster():
    """A new one for each test, so that no other's actors linger."""
    # It is told of more CPUs than a small machine has, so that tasks have room beside the actors.
    ray.init(
        address="local", num_cpus=4, include_dashboard=False, object_store_memory=2**28, _node_ip_address="127.0.0.1"
    )
    yield
    ray.shutdown()


@pytest.fixture
def path(tmp_path):
    return two_layers(tmp_path / "model.onnx", "n")


def workers():
    """The processes of this cluster's actors that run a model."""
    import psutil  # Ray brings it.

    return [
        each
        for each in psutil.Process().children(recursive=True)
        if "_Predictor" in "".join(map(str, each.as_dict(["cmdline"]).values()))
    ]


def gated_rows(gate):
    """The later half waits until that file exists, which holds a job in its middle."""
    rows = ROWS

    def read(batch):
        while batch["data"][0] >= len(rows) / 2 and not gate.exists():
            time.sleep(0.05)
        return {"id": batch["data"], "features": rows[batch["data"]]}

    return ray.data.from_numpy(list(np.arange(len(rows)).reshape(20, -1))).map_batches(
        read, batch_size=20, num_cpus=0.5, compute=ray.data.TaskPoolStrategy(size=1)
    )


def test_killing_the_workers_loses_and_repeats_no_row(path, tmp_path):
    gate = tmp_path / "gate"
    data = gated_rows(gate)
    model, expected = sporeling.load(path), onnx_runtime_outputs(path, [ROWS])
    path.unlink()
    batches = []
    results = sporeling.ray.predict(data, model, columns={"x": "features"}, batch_size=20, workers=2)
    for batch in results.iter_batches(batch_size=None, prefetch_batches=0):
        batches.append(batch)
        if not gate.exists():
            victims = workers()
            assert victims
            for victim in victims:
                os.kill(victim.pid, signal.SIGKILL)
            gate.touch()
    assert set(batches[0]) == {"id", "y"}
    ids, y = (np.concatenate([batch[name] for batch in batches]) for name in ("id", "y"))
    assert sorted(ids) == list(range(len(ROWS)))
    assert_close([y[np.argsort(ids)]], expected)


@pytest.mark.parametrize("cpus", [1, 3])
def test_a_worker_has_a_thread_for_each_cpu(path, tmp_path, cpus):
    gate = tmp_path / "gate"
    results = sporeling.ray.predict(
        gated_rows(gate),
        sporeling.load(path, threads=2),
        columns={"x": "features"},
        batch_size=20,
        workers=1,
        cpus=cpus,
    )
    for _ in results.iter_batches(batch_size=None, prefetch_batches=0):
        if not gate.exists():
            (worker,) = workers()
            names = [(task / "comm").read_text() for task in Path(f"/proc/{worker.pid}/task").iterdir()]
            gate.touch()
    assert names.count("sporeling\n") == cpus - 1


def test_columns_that_do_not_suit(path, tmp_path):
    data = ray.data.from_numpy(ROWS)
    with pytest.raises(sporeling.InputError, match="columns has"):
        sporeling.ray.predict(data, sporeling.load(path), columns={"z": "data"})
    with pytest.raises(Exception, match="no column 'x'"):
        sporeling.ray.predict(data, sporeling.load(path)).materialize()
    nodes = [helper.make_node("ReduceSum", ["data"], ["total"])]
    save_model(path, nodes, [port("data", "float32", ("n", 32))], [port("total", "float32", (1, 1))])
    with pytest.raises(Exception, match="not a row for each"):
        sporeling.ray.predict(data, sporeling.load(path), workers=1).materialize()


def test_the_example_of_ray_serve(path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        number = free.getsockname()[1]
    example = runpy.run_path(CHECKOUT / "examples/python/serve.py")
    ray.serve.start(http_options={"host": "127.0.0.1", "port": number})
    try:
        ray.serve.run(example["application"](path))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def post(inputs):
            return json.load(opener.open(f"http://127.0.0.1:{number}", json.dumps(inputs).encode(), timeout=120))

        assert_close([np.float32(post({"x": ROWS[:2].tolist()})["y"])], onnx_runtime_outputs(path, [ROWS[:2]]))
        with pytest.raises(urllib.error.HTTPError, match="400"):
            post({"x": [[1, 2]]})
    finally:
        ray.serve.shutdown()
