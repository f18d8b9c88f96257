"""What skl2onnx exports, against scikit-learn's own predictions."""

import numpy as np
import pytest
from skl2onnx import to_onnx
from sklearn import ensemble, impute, linear_model, preprocessing, svm, tree
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from support.onnx_models import assert_all_close, floats

X, UNSEEN = floats(80, 5), floats(30, 5)
SCORE = X @ floats(5) + X[:, 0] * X[:, 1]
FEW = {"n_estimators": 5, "random_state": 0}


@pytest.mark.parametrize("labels", [[3, 7], [0, 1, 2], ["cat", "dög", "emu"]], ids=str)
@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.LogisticRegression(),
        tree.DecisionTreeClassifier(max_depth=4, random_state=0),
        ensemble.RandomForestClassifier(max_depth=4, **FEW),
        ensemble.ExtraTreesClassifier(max_depth=4, **FEW),
        ensemble.GradientBoostingClassifier(**FEW),
        make_pipeline(preprocessing.StandardScaler(), preprocessing.Normalizer(), linear_model.LogisticRegression()),
        svm.LinearSVC(),
        linear_model.RidgeClassifier(),
        linear_model.SGDClassifier(loss="log_loss", alpha=0.1, random_state=0),
    ],
    ids=lambda each: type(each).__name__,
)
def test_classifiers(saved, run_model, estimator, labels):
    classes = np.digitize(SCORE, [0] if len(labels) == 2 else [-1, 1])
    fitted = clone(estimator).fit(X, np.array(labels)[classes])
    got = run_model(saved(to_onnx(fitted, X[:1])), [UNSEEN])
    assert got[0].tolist() == fitted.predict(UNSEEN).tolist()
    if hasattr(fitted, "predict_proba"):
        assert_all_close(got[1:], [fitted.predict_proba(UNSEEN).astype(np.float32)])


@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.LinearRegression(),
        svm.LinearSVR(random_state=0),
        tree.DecisionTreeRegressor(random_state=0),
        ensemble.RandomForestRegressor(**FEW),
        ensemble.GradientBoostingRegressor(**FEW),
        make_pipeline(impute.SimpleImputer(), preprocessing.Binarizer(), linear_model.Ridge()),
    ],
    ids=lambda each: type(each).__name__,
)
def test_regressors(saved, run_model, estimator):
    fitted = clone(estimator).fit(X, SCORE)
    unseen = np.where(UNSEEN > 1, np.nan, UNSEEN) if hasattr(fitted, "steps") else UNSEEN
    expected = fitted.predict(unseen).astype(np.float32)[:, None]
    assert_all_close(run_model(saved(to_onnx(fitted, X[:1])), [unseen]), [expected])


def test_categories_feed_a_linear_model(saved, run_model):
    x = np.array([["red", "s"], ["blue", "m"], ["red", "l"], ["green", "m"]])
    encoder = preprocessing.OneHotEncoder(handle_unknown="ignore")
    fitted = make_pipeline(encoder, linear_model.Ridge()).fit(x, [1, 2, 4, 8])
    unseen = np.array([["blue", "s"], ["pink", "l"]])
    assert_all_close(run_model(saved(to_onnx(fitted, x[:1])), [unseen]), [np.float32(fitted.predict(unseen))[:, None]])
