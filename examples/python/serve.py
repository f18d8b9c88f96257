"""Serves a model over HTTP with Ray Serve, which needs `pip install 'ray[serve]'`.

python serve.py model.onnx 8000
curl localhost:8000 --json '{"x": [[1, 2, 3]]}'
"""

import sys
from typing import Any

from ray import serve
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse

import sporeling


class Server:
    def __init__(self, model: sporeling.Model) -> None:
        self.model = model

    async def __call__(self, request: Request) -> JSONResponse:
        try:
            outputs = await run_in_threadpool(self.model.run, dict(await request.json()))
        except (TypeError, ValueError) as error:
            return JSONResponse({"error": str(error)}, status_code=400)
        return JSONResponse({name: array.tolist() for name, array in outputs.items()})


def application(path: str, replicas: int = 1) -> Any:
    """The model is pickled to each replica, which has one CPU and so one thread."""
    return serve.deployment(Server, num_replicas=replicas).bind(sporeling.load(path, threads=1))


if __name__ == "__main__":
    serve.start(http_options={"host": "127.0.0.1", "port": int(sys.argv[2])})
    serve.run(application(sys.argv[1]), blocking=True)
