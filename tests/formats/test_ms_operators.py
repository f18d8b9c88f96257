"""Single .ms operators against MindSpore Lite 2.0, or against NumPy where that cannot run them."""

import farmhash
import numpy as np
import pytest

from support import ms_cases, ms_gradients, ms_schema
from support.commands import assert_refused, listed_operators
from support.ms_models import like, single
from support.onnx_models import assert_all_close, floats

CASES = ms_cases.CASES + ms_gradients.CASES
# These have tests of their own, here or in the other test_ms files.
ELSEWHERE = (
    "Assert Call CustomExtractFeatures DynamicQuant PartialFusion RandomNormal RandomStandardNormal Switch SwitchLayer "
    "TensorListFromTensor TensorListGetItem TensorListReserve TensorListSetItem TensorListStack UniformReal "
    "Adam AdamWeightDecay ApplyMomentum Assign AssignAdd LSTMGradData LSTMGradWeight SGD"
)


@pytest.mark.parametrize("case", CASES, ids=[case.name for case in CASES])
def test_operator(case, saved, run_model, request):
    content, inputs = single(case.name, case.operands, **case.keywords)
    path = saved(content)
    expected = case.expected or request.getfixturevalue("lite").run(path, inputs)
    assert_all_close(run_model(path, inputs), expected, atol=case.atol)


def test_what_is_listed_as_tested_is(sporeling):
    listed = listed_operators(sporeling, ".ms")
    assert sorted(listed) == sorted(ms_schema.CURRENT)
    assert len(listed) == 221
    tested = {name for name, status in listed.items() if status == "tested"}
    assert tested == {case.name for case in CASES} | set(ELSEWHERE.split())


def test_any_other_is_refused_by_name(sporeling, saved):
    assert_refused(sporeling("info", saved(single("Mfcc", [floats(2)])[0])), "Mfcc", "n0", "not supported")


@pytest.mark.parametrize(
    ("name", "operand", "options", "mean", "deviation"),
    [
        ("UniformReal", [100, 200], {}, 0.5, 12**-0.5),
        ("RandomStandardNormal", [100, 200], {"seed": 3, "seed2": 4}, 0, 1),
        ("RandomNormal", floats(100, 200), {"mean": 5, "scale": 2}, 5, 2),
    ],
)
def test_random_numbers(saved, run_model, name, operand, options, mean, deviation):
    content, inputs = single(name, [operand], **options)
    (got,) = run_model(saved(content), inputs)
    assert got.shape == (100, 200)
    assert got.mean() == pytest.approx(mean, abs=0.05 * deviation)
    assert got.std() == pytest.approx(deviation, rel=0.05)


def test_features_are_fingerprints(saved, run_model):
    """The lengths reach every branch of the hash."""
    grams = [("word " * 60)[:length].strip() for length in (1, 3, 4, 8, 16, 17, 32, 33, 64, 66, 128, 201)]
    content, _ = single("CustomExtractFeatures", [np.array([b"x"])], results=[like("i"), like("f")])
    features, weights = run_model(saved(content), [np.array(["<S>", *grams, "<S> <E>"])])
    assert weights.tolist() == [0, *(len(each.split()) for each in grams), 0]
    assert features.tolist() == [0, *(farmhash.fingerprint64(each) % 10**6 for each in grams), 0]
