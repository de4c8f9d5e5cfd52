"""A fit across workers is the local fit, however its rows are partitioned."""

import copy
import pickle

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from business import spelled, tickets
from clusters import dask_estimator, spread, start_cluster
from jobs import labelled
from reference_model import parse
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold
from tables import NO_RANDOMNESS, TASKS, estimator, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, Pool, load_model
from tabbyboost.dask import DaskCatBoostClassifier, DaskCatBoostRegressor, _shuffle

EXACT = {"iterations": 6, "depth": 3, "boosting_type": "Plain", **NO_RANDOMNESS}


@pytest.fixture(scope="module", autouse=True)
def client():
    with start_cluster(3) as client:
        yield client


def without_statistics(rows, task, seed=0):
    X, y = mixed_table(rows, task, seed)
    return X[["size", "age", "flag"]], y


@pytest.mark.parametrize(
    ("task", "parameters"),
    [
        ("regression", {"monotone_constraints": {"age": 1}, "min_data_in_leaf": 150}),
        ("binary", {"auto_class_weights": "Balanced", "leaf_estimation_iterations": 4}),
        ("multiclass", {"border_count": 400, "class_weights": [1, 0, 2, 3]}),
    ],
)
def test_with_no_randomness_the_model_is_the_local_one(task, parameters):
    X, y = without_statistics(2000, task)
    order = np.argsort(y, kind="stable")
    X, y = X.iloc[order], y[order]
    weights = np.random.default_rng(0).exponential(size=len(y)) * (np.arange(len(y)) // 10 != 1)
    test = without_statistics(500, task, seed=1)
    local = estimator(task, **EXACT, **parameters).fit(X, y, weights, eval_set=test)
    shared = dask_estimator(task, **EXACT, **parameters)
    shared.fit(*spread(X, y, weights, cuts=[0, 1, 10, 20, 20, 1900]), eval_set=spread(*test))
    np.testing.assert_allclose(raw(shared, test[0]), raw(local, test[0]), atol=1e-5)
    np.testing.assert_allclose(
        *(x.model_._predictor.evaluator.parts.leaf_weights for x in (shared, local)), 1e-5
    )
    for table, metrics in local.evals_result_.items():
        for name, values in metrics.items():
            assert shared.evals_result_[table][name] == pytest.approx(values, rel=1e-5)


@pytest.mark.parametrize(
    "name", ["Poisson", "MultiRMSE", "RMSEWithUncertainty", "CrossEntropy", "MultiLogloss"]
)
def test_other_losses_with_a_baseline_on_arrays(name):
    X, y, _ = labelled(name, 1000)
    X, y = X[["size", "age"]].to_numpy(), np.asarray(y)
    task = "binary" if name in ("CrossEntropy", "MultiLogloss") else "regression"
    outputs = 1 if name in ("Poisson", "CrossEntropy") else 2
    baseline = np.random.default_rng(0).normal(size=(1000, outputs)) / 10
    local = estimator(task, loss_function=name, **EXACT).fit(X, y, baseline=baseline)
    shared = dask_estimator(task, loss_function=name, **EXACT)
    shared.fit(da.from_array(X, (300, 1)), da.from_array(y, 170), baseline=baseline)
    np.testing.assert_allclose(raw(shared, X), raw(local, X), atol=1e-4)
    lazy = shared.predict(da.from_array(X, (300, 1)))
    assert lazy.shape == local.predict(X).shape
    assert np.array_equal(lazy.compute(), shared.predict(X))
    assert shared.score(da.from_array(X, 300), y) == pytest.approx(shared.to_local().score(X, y))


@pytest.mark.parametrize("task", TASKS)
def test_categories_and_their_combinations(task):
    X, y = mixed_table(6000, task)
    order = np.argsort(y, kind="stable")
    test = mixed_table(3000, task, seed=1)
    parameters = {"iterations": 40, "depth": 4, "boosting_type": "Plain", "use_best_model": False}
    local = estimator(task, **parameters).fit(X, y)
    shared = dask_estimator(task, **parameters)
    shared.fit(*spread(X.iloc[order], y[order], cuts=[3, 3, 5000]), eval_set=test)
    assert loss(shared, *test) < 1.04 * loss(local, *test)
    # The statistics that the workers gave the held-out rows are those of the model's tables.
    (values,) = shared.evals_result_["validation"].values()
    assert values[-1] == pytest.approx(loss(shared, *test), rel=1e-5)
    assert any(len(table.features) > 1 for table in parse(shared).tables)


def noise_area():
    """How well the trees rank their own rows by a pure-noise column, sorted by label."""
    y = np.arange(6000) >= 3000
    X = pd.DataFrame({"noise": np.random.default_rng(0).integers(100, size=6000).astype(str)})
    model = DaskCatBoostClassifier(5, depth=2, custom_metric="AUC").fit(*spread(X, y, cuts=6))
    return model.evals_result_["learn"]["AUC"][-1]


def test_sorted_labels_do_not_leak_into_statistics(client):
    assert noise_area() < 0.55

    def swap_dealer():
        def keep_in_place(rows, workers, seed, partition):
            return np.full(rows, partition // 2, np.uint16)

        other = getattr(_shuffle, "other_dealer", keep_in_place)
        _shuffle.other_dealer, _shuffle._draw_ranks = _shuffle._draw_ranks, other

    client.run(swap_dealer)
    try:
        assert noise_area() > 0.8  # With no shuffle.
    finally:
        client.run(swap_dealer)


def test_repeated_customers_are_not_memorised():
    # Noisy labels and long steps keep the pilot short, since each of its trees takes many messages.
    rng = np.random.default_rng(0)
    traits, customer = rng.normal(size=(3100, 6)), rng.permutation(np.arange(65).repeat(8))
    y = (traits[:, 0] + rng.logistic(size=3100) > 0).astype(int)
    X = pd.DataFrame(traits[customer] + rng.normal(0, 0.01, (520, 6)))
    seen = y[customer] ^ (rng.random(520) < 0.1)
    with pytest.warns(UserWarning, match="rows seem to be related") as caught:
        model = DaskCatBoostClassifier(depth=4, learning_rate=0.7).fit(*spread(X, seen))
    assert len(caught) == 1
    assert loss(model, traits[100:], y[100:]) < 0.76


def test_the_tree_count_is_chosen():
    X, y = without_statistics(51_000, "regression")
    test = without_statistics(5000, "regression", seed=1)
    local = estimator("regression", depth=2, learning_rate=0.5).fit(X, y)
    shared = DaskCatBoostRegressor(depth=2, learning_rate=0.5).fit(*spread(X, y))
    assert 0.4 < shared.tree_count_ / local.tree_count_ < 2.5
    assert loss(shared, *test) < 1.005 * loss(local, *test)


@pytest.mark.parametrize(
    ("task", "metrics"),
    [
        ("binary", ["AUC", "PRAUC", "F1"]),
        ("multiclass", ["AUC", "AUC:type=OneVsAll", "MCC"]),
        ("regression", ["R2", "MAE"]),
    ],
)
def test_metrics_are_of_all_the_rows(task, metrics):
    X, y = mixed_table(1500, task)
    large, tiny = mixed_table(700, task, seed=1), (X[:2], y[:2])
    model = dask_estimator(task, iterations=8, custom_metric=metrics, use_best_model=False)
    model.fit(*spread(X, y), eval_set=[tiny, spread(*large)])
    for name, values in model.eval_metrics(Pool(*large), metrics).items():
        assert model.evals_result_["validation_1"][name] == pytest.approx(values, abs=3e-4)
    first = next(iter(model.evals_result_["validation_0"].values()))
    assert first[-1] == pytest.approx(loss(model, *tiny), rel=1e-5)


def test_early_stopping_callbacks_progress_and_time(capsys):
    data, test = spread(*mixed_table(700)), mixed_table(300, seed=1)
    model = DaskCatBoostClassifier(500, learning_rate=1, verbose=2)
    model.fit(*data, eval_set=test, early_stopping_rounds=3)
    built = len(model.evals_result_["validation"]["Logloss"])
    assert model.tree_count_ == model.best_iteration_ + 1 == built - 3
    assert f"{built}/500  Logloss: learn" in capsys.readouterr().out
    model.fit(*data, callbacks=[lambda info: info.iteration < 4])
    assert model.tree_count_ == 4
    assert model.fit(*data, time_limit=0.001).tree_count_ == 1


def test_one_answer_on_any_threads_and_cache():
    X, y = mixed_table(30_000, "multiclass")
    data = spread(X, y)
    first, second = (
        raw(DaskCatBoostClassifier(4, **settings).fit(*data), X)
        for settings in ({}, {"thread_count": 3, "used_ram_limit": 0})
    )
    assert np.array_equal(first, second)


def test_kinds_are_those_of_the_whole_table():
    rng = np.random.default_rng(0)
    whole = rng.integers(1, 9, size=900)
    X = pd.DataFrame(
        {
            "late fraction": [*map(str, whole[:-1]), "2.5"],
            "late word": [*(f"{x}.5" for x in rng.permutation(whole)[:-1]), "many"],
            "blank at first": [None] * 600 + list(rng.choice(["a", "b"], 300)),
            "rare": np.arange(900) == 7,
            "id": 2**60 + np.arange(900),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(whole), "D"),
        }
    )
    y = whole + X["day"].dt.day + (X["blank at first"] == "a") + (X["id"] > 2**60 + 450) * 3
    y += X["rare"] * 50
    with dask.config.set({"dataframe.convert-string": False}):
        shared = DaskCatBoostRegressor(**EXACT).fit(*spread(X, y))
    local = estimator("regression", **EXACT).fit(X, y)
    assert shared.model_._predictor.schema == local.model_._predictor.schema
    assert shared.get_cat_feature_indices() == [2]
    np.testing.assert_allclose(raw(shared, X), raw(local, X), atol=1e-4)


def test_columns_of_a_shuffled_frame_stay_with_their_labels(tmp_path):
    X, y = mixed_table(3000)
    dd.from_pandas(X.assign(y=y, key=np.arange(3000)), 6).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path).shuffle("key")
    model = DaskCatBoostClassifier(20).fit(frame[list(X)], frame["y"])
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.85
    for source in (frame, dd.read_parquet(tmp_path)):
        scored = source.assign(label=model.predict(source[list(X)])).compute()
        assert np.array_equal(scored["label"], model.predict(scored))


def test_sparse_chunks_and_a_search():
    X, y = np.eye(4)[np.arange(800) % 4], np.arange(800) % 4 == 1
    lazy = da.from_array(X, 300).map_blocks(scipy.sparse.csr_matrix)
    model = DaskCatBoostClassifier(5, loss_function="MultiClass").fit(lazy, y)
    assert np.array_equal(model.predict(lazy).compute(), y)
    frame = dd.from_pandas(pd.DataFrame(X), 2)
    assert np.array_equal(model.decision_function(frame).compute() > 0, y)
    assert model.grid_search({"depth": [1]}, X, y)["params"] == {"depth": 1}


def test_the_fitted_estimator(client, tmp_path):
    X, y = mixed_table(900, "multiclass")
    y = np.array(["a", "bb", "ccc", "d"])[y]
    lazy, labels = spread(X, y, cuts=[0, 400])
    model = DaskCatBoostClassifier(5, client=client).fit(lazy, labels)
    local = model.to_local()
    assert type(local) is CatBoostClassifier
    assert local.get_params() | {"client": client} == model.get_params()
    for method in ("predict", "predict_proba", "predict_log_proba", "decision_function"):
        result = getattr(model, method)(lazy)
        assert dask.is_dask_collection(result)
        assert np.array_equal(result.compute(), getattr(local, method)(X))
    assert model.score(lazy, labels) == pytest.approx(local.score(X, y))

    model.save_model(tmp_path / "m")
    for restored in (load_model(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(raw(restored, X), raw(local, X))
    assert type(load_model(tmp_path / "m")) is CatBoostClassifier
    assert clone(model).client is copy.deepcopy(model).client is client
    assert clone(model).get_params() == model.get_params()
    # The model knows its own rows, so a local fit that continues it does not see their labels.
    more = CatBoostClassifier(1, learning_rate=1e-9).fit(X, y, init_model=local)
    assert more.evals_result_["learn"]["MultiClass"][0] > 1.02 * loss(local, X, y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"boosting_type": "Ordered"}, "Ordered"),
        ({"has_time": True}, "has_time"),
        ({"timestamp": "age"}, "timestamp"),
        ({"group_copies": True}, "group_copies=True"),
        ({"validation": KFold(), "iterations": None}, "validation with your own folds"),
        ({"loss_function": "MAE"}, "across workers cannot go with MAE"),
        ({"loss_function": lambda y, raw: (raw - y, 1)}, "custom loss_function"),
        ({"eval_metric": lambda y, predicted: 0}, "custom eval_metric"),
        ({"loss_function": "Poisson"}, r"y has -\S+, but Poisson"),
        ({"nan_mode": "Forbidden"}, r"in partition \d: nan_mode is 'Forbidden'"),
        ({"group_id": [1]}, "group_id"),
        ({"sample_weight": da.ones(700)}, r"sample_weight has 1 partition\(s\) and X has 3"),
        ({"eval_metric": "RMES"}, "RMES.* is not a metric"),
    ],
)
def test_refusals_keep_the_previous_fit(arguments, message):
    X, y = mixed_table(700, "regression")
    model = DaskCatBoostRegressor(2)
    model.model_ = previous = estimator("regression", iterations=1).fit(X, y).model_
    with pytest.raises(CatBoostError, match=message):
        model.fit(*spread(X, y), **arguments)
    assert model.model_ is previous


def test_a_class_is_kept_that_only_a_partition_of_no_weight_holds():
    y = np.repeat([0, 1, 2], 300)
    X = pd.DataFrame({"x": y})
    model = DaskCatBoostClassifier(9).fit(*spread(X, y, (y != 1) * 1.0))
    assert model.classes_.tolist() == [0, 1, 2]
    assert set(model.predict(X)) == {0, 2}


@pytest.mark.parametrize("limit", [-99999, 6])
def test_borders_find_rare_sentinels_and_heavy_rows(limit):
    x = np.random.default_rng(0).permutation(400_000) * 1.0
    x[[5, -5]] = -99999
    weights = np.where((x >= 0) & (x < 20) & (limit > 0), 1e7, 1)
    X, y = pd.DataFrame({"x": x}), (x <= limit) * 1.0
    model = DaskCatBoostRegressor(1, depth=1, learning_rate=1, l2_leaf_reg=0, **NO_RANDOMNESS)
    model.fit(*spread(X, y, weights, cuts=2))
    np.testing.assert_allclose(model.predict(X), y, atol=0.01)


def test_workers_agree_on_the_columns_of_each_depth():
    X = pd.DataFrame(np.random.default_rng(0).integers(9, size=(900, 50))).rename(columns=str)
    y, settings = X.to_numpy() @ np.linspace(1, 2, 50), {**EXACT, "depth": 5, "rsm": 0.3}
    shared = DaskCatBoostRegressor(**settings).fit(*spread(X, y))
    local = estimator("regression", **settings).fit(X, y)
    np.testing.assert_allclose(raw(shared, X), raw(local, X), rtol=1e-5)


def test_bad_rows_are_named():
    X, y = mixed_table(900, "regression")
    with pytest.raises(CatBoostError, match=r"in partition 1: y is missing \(NaN\) in row 5"):
        DaskCatBoostRegressor(2).fit(*spread(X, np.where(np.arange(900) == 305, np.nan, y)))
    with pytest.raises(CatBoostError, match="one class"):
        DaskCatBoostClassifier(2).fit(*spread(X, np.ones(900)))
    with pytest.raises(CatBoostError, match="no rows"):
        DaskCatBoostRegressor(2).fit(*spread(X, y, np.zeros(900)))
    with pytest.raises(TypeError, match="y must be a Dask collection as X is"):
        DaskCatBoostRegressor(2).fit(spread(X)[0], "target")
    with pytest.raises(TypeError, match="must be a Dask frame"):
        DaskCatBoostRegressor(2).fit(X, y)
    with pytest.raises(TypeError, match=r"tabbyboost\.dask"):
        estimator("regression").fit(*spread(X, y))
    with pytest.warns(UserWarning, match="never saw"):
        DaskCatBoostRegressor(2, unknown_categories="warn").fit(
            *spread(X, y), eval_set=(X.assign(city="new"), y)
        )


def test_rows_that_dask_may_have_reordered_are_refused():
    X, y = without_statistics(600, "regression")
    frame = X.assign(y=y).sample(frac=1, random_state=0)
    X, y = frame[X.columns], frame["y"]
    model = DaskCatBoostRegressor(2).fit(dd.from_pandas(X, 2), dd.from_pandas(y, 2))
    with pytest.raises(CatBoostError, match="y has another index than X"):
        model.fit(dd.from_pandas(X, 2), dd.from_pandas(y, 2, sort=False))
    with pytest.raises(TypeError, match="y must be a Dask collection as X is"):
        model.fit(dd.from_pandas(X, 1), y)
    with pytest.raises(TypeError, match="y must be in memory as X is"):
        model.score(X, dd.from_pandas(y, 2))
    with pytest.raises(TypeError, match="not a Delayed"):
        model.predict(dask.delayed(X))
    model.fit(*spread(X, y.to_numpy()), eval_set=(X, y.reset_index(drop=True)))
    assert model.best_score_["validation"]["RMSE"] == pytest.approx(loss(model, X, y), rel=1e-5)


@pytest.mark.parametrize("convert", [list, pd.Series, pd.Categorical])
def test_labels_in_memory_go_with_an_array_as_they_are(convert):
    X = np.arange(600.0)[:, None] % 2
    lazy, labels = da.from_array(X, (250, 1)), [1, "b"] * 300
    model = DaskCatBoostClassifier(5).fit(lazy, convert(labels))
    assert model.predict(X).tolist() == labels
    with pytest.raises(CatBoostError, match=r"in partition 2: y is missing \(NaN\) in row 99"):
        model.fit(lazy, convert(["a", "b"] * 299 + ["a", np.nan]))


def test_dates_and_amounts_are_read_as_in_a_local_fit():
    typed, y = tickets(120)
    X = spelled(typed).drop(columns="remark")
    model = DaskCatBoostRegressor(**EXACT).fit(*spread(X, y))
    local = estimator("regression", **EXACT).fit(X, y)
    assert model.describe_features() == local.describe_features()
    np.testing.assert_allclose(model.predict(*spread(X)).compute(), local.predict(X), atol=1e-5)


def test_free_text_is_refused_by_name():
    X, y = spread(*tickets(300))
    with pytest.raises(CatBoostError, match="text_features"):
        DaskCatBoostRegressor(**EXACT, text_features=["remark"]).fit(X, y)
    with pytest.warns(UserWarning, match="'remark'"):
        assert DaskCatBoostRegressor(**EXACT).fit(X, y).get_cat_feature_indices() == [3]
