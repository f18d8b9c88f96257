"""Runs in the environment of mindspore-lite, whose Python is 3.7. Answers each line of JSON with an exit status.

Each request gets a process of its own, so that upstream's crash is only a failed request.
"""

import json
import os
import sys
import traceback

import mindspore_lite as lite
import numpy as np


def run(model, inputs, outputs):
    context = lite.Context()
    context.target = ["cpu"]
    context.cpu.thread_num = 1
    built = lite.Model()
    built.build_from_file(model, lite.ModelType.MINDIR_LITE, context)
    given = list(np.load(inputs).values())
    shapes = [list(each.shape) for each in given]
    if shapes != [each.shape for each in built.get_inputs()]:
        built.resize(built.get_inputs(), shapes)
    ports = built.get_inputs()
    for index, port in enumerate(ports):
        port.set_data_from_numpy(given[index])
    np.savez(outputs, *[each.get_data_to_numpy() for each in built.predict(ports)])


def convert(source, target, framework, config, settings):
    converter = lite.Converter()
    converter.save_type = lite.ModelType.MINDIR_LITE
    converter.optimize = "general"
    for name, value in settings.items():
        enumeration = lite.Format if name.endswith("format") else lite.DataType if name.endswith("type") else None
        setattr(converter, name, getattr(enumeration, value) if enumeration else value)
    converter.convert(getattr(lite.FmkType, framework), source, target, config_file=config)


def answer(request):
    with open(request.pop("log"), "w") as log:  # noqa: PTH123
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    try:
        {"run": run, "convert": convert}[request.pop("action")](**request)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


for line in sys.stdin:
    if os.fork() == 0:
        answer(json.loads(line))
    print(os.wait()[1], flush=True)
