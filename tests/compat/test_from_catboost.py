"""An imported model predicts and explains as it did in CatBoost."""

import json
import pickle

import catboost
import numpy as np
import pandas as pd
import pytest
from tables import TASKS, mixed_table, raw

from tabbyboost import CatBoostError, CatBoostRegressor, Pool, _core, from_catboost, sum_models

CATEGORICAL = ["city", "shop", "colour", "flag"]


def table(rows, task="binary", seed=0):
    X, y = mixed_table(rows, task, seed)
    return X.fillna({"city": "none"}).astype({"colour": int}), y


def fit(task, X, y, **parameters):
    kind = catboost.CatBoostRegressor if task == "regression" else catboost.CatBoostClassifier
    defaults = {"iterations": 40, "verbose": False, "allow_writing_files": False}
    return kind(**defaults | parameters).fit(X, y)


def assert_same(ours, theirs, X):
    expected = theirs.predict(X, prediction_type="RawFormulaVal")
    np.testing.assert_allclose(raw(ours, X), expected, rtol=0, atol=1e-5 * np.ptp(expected))
    if isinstance(theirs, catboost.CatBoostClassifier):
        assert ours.predict(X).tolist() == theirs.predict(X).ravel().tolist()
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    else:
        np.testing.assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("task", TASKS)
def test_statistics_and_combinations(task, tmp_path):
    X, y = table(1500, task)
    theirs = fit(task, X, y, cat_features=CATEGORICAL, iterations=100, max_ctr_complexity=4)
    new, _ = table(1000, task, seed=1)
    new.loc[::7, "shop"] = new.loc[::11, "flag"] = "unseen"
    new.loc[::13, "age"] = np.nan
    theirs.save_model(str(tmp_path / "m.cbm"))
    theirs.save_model(str(tmp_path / "m.json"), format="json")
    assert "cat_feature_exact_value" in (tmp_path / "m.json").read_text()
    for source in (theirs, tmp_path / "m.cbm", str(tmp_path / "m.json")):
        assert_same(pickle.loads(pickle.dumps(from_catboost(source, data=X))), theirs, new)
        assert_same(pickle.loads(pickle.dumps(from_catboost(source))), theirs, new)
    for data in (X[:700], X.assign(shop=X.shop.str.upper())):
        with pytest.raises(CatBoostError, match="are not in data"):
            from_catboost(theirs, data)
    with pytest.raises(CatBoostError, match="imported category statistics"):
        (ours := from_catboost(theirs, X)).fit(X, y, init_model=ours)


def test_levels_whose_hashes_collide():
    X = pd.DataFrame({"id": np.random.default_rng(0).integers(2**40, size=150_000).astype(str)})
    theirs = fit("regression", X, np.arange(len(X)) // 2 % 2, cat_features=[0], iterations=3)
    assert len(set(map(_core.hash_category, X.id))) < X.id.nunique()
    assert_same(from_catboost(theirs, X), theirs, X)
    assert_same(from_catboost(theirs), theirs, X)


@pytest.mark.parametrize("nan_mode", ["Min", "Max"])
def test_values_at_and_beside_each_border(nan_mode):
    rng = np.random.default_rng(0)
    x = np.where(rng.random(2000) < 0.1, np.nan, rng.normal(size=2000))
    theirs = fit("regression", x[:, None], rng.normal(size=2000) + np.isnan(x), nan_mode=nan_mode)
    borders = np.float32(theirs.get_borders()[0])
    with np.errstate(over="ignore"):
        middles = (borders + np.nextafter(borders, np.float32(np.inf)).astype(float)) / 2
    beside = [np.nextafter(middles, side) for side in (-np.inf, np.inf)]
    probes = np.concatenate([borders, middles, *beside, [np.nan, np.inf, -np.inf, 0]])
    probes = probes[~(np.isfinite(probes) & (np.abs(probes) > 1e38))]
    assert_same(from_catboost(theirs), theirs, probes[:, None])


@pytest.mark.parametrize(
    ("task", "labels", "parameters"),
    [
        ("binary", ["z", "a"], {}),
        ("binary", [True, False], {}),
        ("binary", ["b", "a"], {"class_names": ["b", "a"]}),
        ("binary", [0.2, 0.9], {"loss_function": "CrossEntropy"}),
        ("multiclass", [7, -1, 30], {}),
        ("multiclass", [0, 1, 2], {"loss_function": "MultiClassOneVsAll", "depth": 9}),
        ("multiclass", ["z", "a", "k"], {"class_names": ["k", "z", "a"]}),
        ("regression", [0, 1, 5], {"loss_function": "Poisson"}),
        ("regression", [0, 1, 5], {"loss_function": "Quantile:alpha=0.8"}),
        (
            "regression",
            [1e5, 1e5 + 1],
            {"boost_from_average": False, "learning_rate": 0.9, "l2_leaf_reg": 0},
        ),
    ],
)
def test_losses_and_labels(task, labels, parameters):
    X = np.random.default_rng(0).normal(size=(600, 4))
    y = np.array(labels)[np.argsort(X[:, 0]).argsort() * len(labels) // 600]
    theirs = fit(task, X, y, ignored_features=[2], **parameters)
    assert_same(from_catboost(theirs), theirs, X)


def test_what_cannot_be_imported(tmp_path):
    X = np.random.default_rng(0).normal(size=(100, 2))
    with pytest.raises(CatBoostError, match="symmetric"):
        from_catboost(fit("regression", X, X[:, 0], grow_policy="Depthwise"))
    for content in ("not a model", json.dumps({"a": 1}), "[]", "CBM1"):
        (tmp_path / "m").write_text(content)
        with pytest.raises(CatBoostError, match="CatBoost model"):
            from_catboost(tmp_path / "m")


def small_catboost(X, y, **parameters):
    model = catboost.CatBoostRegressor(20, verbose=False, allow_writing_files=False, **parameters)
    return model.fit(X, y)


@pytest.mark.parametrize("dtype", [bool, object])
def test_boolean_categories(dtype):
    X = pd.DataFrame({"flag": [True, False] * 50}, dtype=dtype)
    theirs = small_catboost(X, [10, 0] * 50, cat_features=["flag"])
    for ours in (from_catboost(theirs, X), from_catboost(theirs)):
        np.testing.assert_allclose(ours.predict(X), theirs.predict(X), 0, 1e-5)


@pytest.mark.parametrize("loss", ["Quantile:alpha=0.9", "MultiQuantile:alpha=0.1,0.9"])
def test_losses_with_settings(loss):
    X = np.random.default_rng(0).normal(size=(200, 2))
    theirs = small_catboost(X, X[:, 0], loss_function=loss)
    assert from_catboost(theirs).get_params()["loss_function"] == loss
    np.testing.assert_allclose(from_catboost(theirs).predict(X), theirs.predict(X), atol=1e-5)


def test_a_sum_of_models_and_a_large_offset():
    X = np.random.default_rng(0).normal(size=(200, 2))
    theirs = small_catboost(X, X[:, 0] + 1e4, boost_from_average=False, l2_leaf_reg=0, depth=1)
    both = catboost.sum_models([theirs, theirs])
    np.testing.assert_allclose(from_catboost(both).predict(X), both.predict(X), 0, 1e-4)
    with pytest.raises(CatBoostError, match="can only be used whole"):
        from_catboost(theirs).predict(X, ntree_end=5)


def test_dropped_features_are_not_needed():
    X = pd.DataFrame({"u": 1.0, "a": np.arange(99.0), "v": 2.0, "b": np.arange(99.0) % 7})
    theirs = catboost.CatBoostRegressor(10, verbose=False, allow_writing_files=False)
    expected = theirs.fit(X, X["a"] * X["b"]).predict(X)
    theirs.drop_unused_features()
    for table in (X, X[["b", "a"]], X.to_numpy()):
        np.testing.assert_allclose(from_catboost(theirs).predict(table), expected, rtol=1e-5)


def test_a_model_that_holds_a_centred_import_is_also_used_whole():
    X = np.arange(600.0)[:, None] / 600
    settings = {"learning_rate": 0.5, "depth": 1, "boost_from_average": False, "verbose": False}
    theirs = catboost.CatBoostRegressor(30, **settings, l2_leaf_reg=0, allow_writing_files=False)
    centred, own = from_catboost(theirs.fit(X, y := X[:, 0] + 1000)), CatBoostRegressor(2).fit(X, y)
    for model in (sum_models([own, centred]), CatBoostRegressor(2).fit(X, y, init_model=centred)):
        with pytest.raises(CatBoostError, match="only be used whole"):
            model.predict(X, ntree_end=3)


@pytest.mark.parametrize("task", TASKS)
def test_everything_equals_catboosts_on_an_imported_model(task):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((900, 5)) < 0.05, np.nan, rng.normal(size=(900, 5)))
    y = np.nan_to_num(X[:, 0] * X[:, 1] + X[:, 2])
    y = y if task == "regression" else np.digitize(y, [0] if task == "binary" else [-0.5, 0.5])
    theirs = fit(task, X[:600], y[:600])
    ours, weights = from_catboost(theirs), rng.uniform(0.5, 2, 300)
    pools = Pool(X[600:], y[600:], weight=weights), catboost.Pool(X[600:], y[600:], weight=weights)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, 1e-5)
    # CatBoost adds the classes' contrasts with their signs, which leaves only rounding noise.
    pairs = [] if task == "multiclass" else ["Interaction"]
    for kind in ("PredictionValuesChange", "LossFunctionChange", "ShapValues", *pairs):
        values = ours.get_feature_importance(pools[0], kind)
        np.testing.assert_allclose(
            values, theirs.get_feature_importance(pools[1], kind), 1e-5, 2e-6, err_msg=kind
        )
    values = ours.get_feature_importance(pools[0], "ShapInteractionValues")
    expected = theirs.get_feature_importance(pools[1], "ShapInteractionValues")
    assert values.shape == expected.shape  # The last row and column are of no feature.
    np.testing.assert_allclose(values[..., :-1, :-1], expected[..., :-1, :-1], 1e-5, 2e-6)
    for kind in ("FeatureImportance", *pairs):
        frames = [
            model.get_feature_importance(type=kind, prettified=True) for model in (ours, theirs)
        ]
        assert frames[0].iloc[:, :-1].astype(str).equals(frames[1].iloc[:, :-1].astype(str))
