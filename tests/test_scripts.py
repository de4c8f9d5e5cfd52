"""The forms in which scripts for CatBoost and scikit-learn call the estimators."""

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool, cv

X = np.random.default_rng(0).integers(20, size=(300, 3))
Y = (X[:, 0] + X[:, 1] > 19).astype(int)


def test_a_search_refits_with_its_fit_arguments():
    model, weights = CatBoostClassifier(10, depth=4), np.arange(300.0)
    arguments = {"cat_features": [1], "ignored_features": [2], "sample_weight": weights}
    best = model.grid_search({"max_depth": [2, 3]}, X, Y, cv=None, train_size=0.8, **arguments)
    expected = CatBoostClassifier(10, **best["params"]).fit(X, Y, **arguments)
    np.testing.assert_array_equal(model.predict_proba(X), expected.predict_proba(X))


def test_setting_a_parameter_resets_its_other_names():
    bagging = BaggingClassifier(CatBoostClassifier(5, random_seed=42), 2).fit(X, Y)
    assert len({x.get_all_params()["random_seed"] for x in bagging.estimators_}) == 2


def test_early_stopping_without_an_eval_set_only_warns():
    with pytest.warns(UserWarning, match="needs an eval_set"):
        model = CatBoostClassifier(8, depth=None, od_type="Iter", od_wait=2).fit(X, Y)
    assert (model.tree_count_, model.get_all_params()["depth"]) == (8, 6)


def test_catboosts_keywords(tmp_path):
    model = CatBoostClassifier(5, eval_metric="AUC:hints=skip_train~false")
    model.fit(Pool(X, Y, thread_count=1), eval_set=((X, Y), (X, Y)), use_best_model=False)
    assert len(model.evals_result_["learn"]["AUC"]) == 5
    model.save_model(fname=tmp_path / "model")
    loaded = CatBoostClassifier(unknown_categories="error").load_model(fname=tmp_path / "model")
    assert loaded.unknown_categories == "error"
    np.testing.assert_array_equal(loaded.predict(data=X, verbose=False), model.predict(X))
    assert [*model.staged_predict(list(X[0]))][-1] == model.predict(X)[0]


def test_eval_metrics_weighs_classes_as_the_fit_did():
    model = CatBoostClassifier(5, class_weights=[1, 5]).fit(X, Y, eval_set=(X, Y))
    measured = model.eval_metrics(Pool(X, Y), ["Logloss"])["Logloss"]
    np.testing.assert_allclose(measured, model.evals_result_["validation"]["Logloss"], 1e-5)


def test_a_snapshot_knows_its_custom_loss(tmp_path):
    model = CatBoostRegressor(5, snapshot_file=tmp_path / "snapshot")
    model.fit(X, Y, loss_function=lambda y, raw: (raw - y, 1))
    model.fit(X, Y, loss_function=lambda y, raw: (raw - y, 1))
    with pytest.raises(CatBoostError, match="parameters"):
        model.fit(X, Y, loss_function=lambda y, raw: (np.sign(raw - y), 1))


def test_a_custom_loss_without_curvature_follows_its_gradient():
    model = CatBoostRegressor(100, loss_function=lambda y, raw: (np.sign(raw - y), 0))
    assert model.fit(X, X[:, 0] / 10).score(X, X[:, 0] / 10) > 0.8


def test_mistakes_are_named():
    model = CatBoostClassifier(5).fit(X, Y)
    with pytest.raises(CatBoostError, match="no label in y is one of the classes"):
        model.score(X, Y.astype(str))
    with pytest.raises(CatBoostError, match=r"label 2 in row .*\[0, 1\]"):
        model.fit(X, 2 * Y, init_model=model)
    with pytest.raises(CatBoostError, match="takes no snapshot_file"):
        cv(Pool(X, Y), {"loss_function": "Logloss", "snapshot_file": "unwritten"})
