"""The estimators follow scikit-learn's conventions, and work without it."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    TunedThresholdClassifierCV,
    cross_val_score,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks
from tables import mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostRegressor, OrderedTargetEncoder

WEIGHTS = "a repeated row has its own place in the permutation, and its own draw in the bagging"
ORDERED = "fit_transform gives each row the statistic of earlier rows alone, so that it cannot leak"


def contradictions(estimator):
    if isinstance(estimator, OrderedTargetEncoder):
        return {f"check_transformer_{x}": ORDERED for x in ("general", "data_not_an_array")}
    return {f"check_sample_weight_equivalence_on_{x}_data": WEIGHTS for x in ("dense", "sparse")}


@pytest.mark.filterwarnings(
    "ignore:the model is a constant", "ignore::sklearn.exceptions.SkipTestWarning"
)
@parametrize_with_checks(
    [CatBoostClassifier(40), CatBoostRegressor(40), OrderedTargetEncoder()],
    expected_failed_checks=contradictions,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def with_lists_and_dicts():
    return CatBoostClassifier(30, cat_features=["age"], class_weights={0: 1, 1: 2}, n_jobs=1)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: make_pipeline(FunctionTransformer(), model),
        lambda model: CalibratedClassifierCV(model, cv=2),
        lambda model: StackingClassifier([("ours", model)], LogisticRegression(), cv=2),
        lambda model: TunedThresholdClassifierCV(model, cv=2),
    ],
    ids=["pipeline", "calibration", "stacking", "threshold"],
)
def test_inside_other_estimators(wrap):
    (X, y), new = mixed_table(800), mixed_table(400, seed=1)
    fitted = pickle.loads(pickle.dumps(wrap(with_lists_and_dicts()).fit(X, y)))
    assert fitted.score(*new) > 0.65


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: CalibratedClassifierCV(model, cv=2),
        lambda model: VotingClassifier([("ours", model)], voting="soft"),
        lambda model: BaggingClassifier(model, 3, random_state=0),
    ],
    ids=["calibration", "voting", "bagging"],
)
def test_inside_other_estimators_with_a_class_of_no_weight(wrap):
    y = np.arange(200) % 4
    X, has_weight = y[:, None], y != 1
    fitted = wrap(CatBoostClassifier(20)).fit(X, y, sample_weight=has_weight * 1.0)
    assert np.array_equal(fitted.predict(X)[has_weight], y[has_weight])


def test_in_a_search():
    model = with_lists_and_dicts()
    assert clone(model).get_params() == model.get_params()
    search = GridSearchCV(model, {"learning_rate": [1e-6, 0.2]}, cv=3, scoring="neg_log_loss")
    assert search.fit(*mixed_table(600)).best_params_ == {"learning_rate": 0.2}


def test_sample_weight_is_routed():
    X, y = mixed_table(300)
    weights, split = np.arange(300.0), (np.arange(200), np.arange(200, 300))
    with sklearn.config_context(enable_metadata_routing=True):
        model = CatBoostClassifier(10).set_fit_request(sample_weight=True)
        model.set_score_request(sample_weight=True)
        result = cross_validate(model, X, y, cv=[split], params={"sample_weight": weights})
    direct = CatBoostClassifier(10).fit(X[:200], y[:200], weights[:200])
    assert result["test_score"][0] == direct.score(X[200:], y[200:], weights[200:])


def test_a_random_state_object_seeds_the_fit():
    X, y = mixed_table(300)
    scores = [
        raw(CatBoostClassifier(10, random_state=np.random.RandomState(seed)).fit(X, y), X)
        for seed in (1, 1, 2)
    ]
    assert np.array_equal(scores[0], scores[1])
    assert not np.array_equal(scores[0], scores[2])


def test_set_params_works_after_a_fit_and_refuses_a_misspelling():
    model = CatBoostClassifier(3).fit(*mixed_table(50))
    assert model.set_params(iterations=4).fit(*mixed_table(50)).tree_count_ == 4
    with pytest.raises(ValueError, match="dept"):
        model.set_params(dept=3)


@pytest.mark.parametrize("loss", ["Logloss", "MultiClass"])
def test_the_decision_function_of_two_classes_is_the_log_odds(loss):
    X, y = mixed_table(200)
    model = CatBoostClassifier(10, loss_function=loss).fit(X, y)
    probabilities = model.predict_proba(X)
    np.testing.assert_allclose(
        model.decision_function(X), np.log(probabilities[:, 1] / probabilities[:, 0])
    )


def test_without_scikit_learn_or_pandas(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "pandas", "scipy", "pyarrow", "polars"]))
import numpy as np
from tabbyboost import CatBoostClassifier, Pool, cv, load_model
X = np.random.default_rng(0).normal(size=(200, 3))
model = CatBoostClassifier(30).fit(X, X[:, 0] > 0)
model.save_model("m")
assert load_model("m").score(X, X[:, 0] > 0) > 0.95
assert len(cv(Pool(X, X[:, 0]), {"loss_function": "RMSE", "iterations": 4})["iterations"]) == 4
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_inside_a_pipeline():
    X, y = mixed_table(900)
    assert cross_val_score(make_pipeline(CatBoostClassifier()), X, y, cv=2).mean() > 0.65
