"""MindSpore Lite itself, as an oracle."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np


class Lite:
    def __init__(self, python, folder):
        self._folder = folder
        command = [python, "-I", Path(__file__).with_name("lite_server.py")]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder)

    def close(self):
        self._server.communicate()

    def _ask(self, **request):
        log = self._folder / "log"
        print(json.dumps({**request, "log": log}, default=str), file=self._server.stdin, flush=True)
        status = int(self._server.stdout.readline())
        causes = re.sub(r"(?m)^\[WARNING.*\n|^\[ERROR.*/", "", log.read_text(errors="replace"))
        assert status == 0, f"MindSpore Lite failed with {status}: {causes[:1000]}"

    def run(self, model, inputs):
        np.savez(self._folder / "inputs.npz", *[np.array(each, order="C") for each in inputs])
        self._ask(action="run", model=model, inputs="inputs.npz", outputs="outputs.npz")
        with np.load(self._folder / "outputs.npz") as outputs:
            return list(outputs.values())

    def convert(self, source, target, config="", **settings):
        """`config` is the text of a configuration file, and `settings` are the Converter's properties."""
        (self._folder / "config").write_text(config)
        self._ask(
            action="convert",
            source=source,
            target=target.with_suffix(""),
            framework=source.suffix[1:].upper(),
            config="config" if config else "",
            settings=settings,
        )
        return target
