"""The nodes of .ms training graphs that change tensors, through benchmark_train."""

import numpy as np
import pytest

from support import ms_gradients, ms_schema
from support.commands import output_of
from support.ms_models import Model, like
from support.onnx_models import assert_all_close, floats

WEIGHT, BATCHES = floats(2, 3), floats(4, 2, 3)
ZEROS = np.zeros_like(WEIGHT)


def momentum(nesterov=False, dampening=0, decay=0):
    w, m = np.float64(WEIGHT), None
    for x in BATCHES:
        g = w * x + decay * w
        m = g if m is None else 0.9 * m + (1 - dampening) * g
        w = w - 0.1 * (g + 0.9 * m if nesterov else m)
    return w


def adam(rate, nesterov=False, decay=0):
    w, m, v = np.float64(WEIGHT), 0, 0
    for x in BATCHES:
        g = w * x
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
        w = w - rate * ((0.9 * m + 0.1 * g if nesterov else m) / (np.sqrt(v) + 1e-3) + decay * w)
    return w


# The gradient stands for itself, and the weight comes before all these.
G = object()
ADAM = [ZEROS, ZEROS, [0.5], [0.75], [0.1], [0.9], [0.99], [1e-3], G]
SGD = [G, [0.1], ZEROS, [0.9], [1.0]]
CURRENT, V0 = ms_schema.CURRENT, ms_schema.V0
EFFECTS = [
    (CURRENT, "ApplyMomentum", [ZEROS, [0.1], G, [0.9]], {}, momentum()),
    (CURRENT, "ApplyMomentum", [ZEROS, [0.1], G, [0.9]], {"use_nesterov": True}, momentum(nesterov=True)),
    (V0, "ApplyMomentum", [ZEROS, [0.1], G, [0.9]], {"useNesterov": True}, momentum(nesterov=True)),
    (CURRENT, "SGD", SGD, {"dampening": 0.2, "weight_decay": 0.1}, momentum(dampening=0.2, decay=0.1)),
    (V0, "Sgd", SGD, {"useNesterov": True, "weightDecay": 0.1}, momentum(nesterov=True, decay=0.1)),
    (CURRENT, "Adam", ADAM, {}, adam(0.1 * 0.25**0.5 / 0.5)),
    (V0, "Adam", ADAM, {"useNesterov": True}, adam(0.1 * 0.25**0.5 / 0.5, nesterov=True)),
    (CURRENT, "AdamWeightDecay", [ZEROS, ZEROS, [0.1], [0.9], [0.99], [1e-3], [0.2], G], {}, adam(0.1, decay=0.2)),
    *((schema, "Assign", [G], {}, WEIGHT * BATCHES.prod(0)) for schema in (CURRENT, V0)),
    *((schema, "AssignAdd", [G], {}, WEIGHT * (1 + BATCHES).prod(0)) for schema in (CURRENT, V0)),
]


@pytest.mark.parametrize(
    ("schema", "name", "operands", "options", "expected"), EFFECTS, ids=[each[1] for each in EFFECTS]
)
def test_effect(benchmark_train, saved, run_model, tmp_path, schema, name, operands, options, expected):
    model = Model(schema)
    graph = model.main
    weight, idle = graph.constant(WEIGHT), graph.constant(WEIGHT)
    product = graph.node("MulFusion" if schema is CURRENT else "Mul", [graph.input(WEIGHT), weight])
    graph.node(name, [weight, *(product if each is G else each for each in operands)], **options)
    graph.node("ApplyMomentum", [idle, ZEROS, [0.1], product, [0.9]])  # An optimiser makes it a training graph.
    output_of(
        benchmark_train(saved(model.encode(product)), [BATCHES], "--exportFile=training", "--inferenceFile=inference")
    )
    for file in ("training.ms", "inference.ms"):
        assert_all_close(run_model(tmp_path / file, [ZEROS + 1]), [np.float32(expected)])


def test_the_halves_of_an_lstms_gradient(saved, run_model):
    g = ms_gradients
    model = Model()
    graph = model.main
    steps, y = graph.input(g.STEPS), graph.constant(np.float32(g.LSTM_RESULTS[0]))
    of_data = graph.node(
        "LSTMGradData", [y, *np.split(g.LSTM_DY, [3, 4]), g.PACKED, g.HIDDEN, g.CELL], 3, **g.LSTM_SIZES
    )
    of_weights = graph.node("LSTMGradWeight", [steps, g.HIDDEN, y], [like("f", 72, 1, 1)], **g.LSTM_SIZES)
    assert_all_close(
        run_model(saved(model.encode([*of_data, of_weights])), [g.STEPS]), list(map(np.float32, g.LSTM_GRADIENTS))
    )
