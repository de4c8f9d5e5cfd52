"""Every loss, end to end. tests/cpp/test_losses.cpp checks their derivatives."""

import io

import jobs
import numpy as np
import pytest
from catboost.utils import eval_metric
from exports import run_onnx
from sklearn.metrics import mean_tweedie_deviance
from tables import integer_table, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool, cv, load_model


def recorded(model, table="validation"):
    return next(iter(model.evals_result_[table].items()))


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
@pytest.mark.parametrize("loss", jobs.LOSSES)
def test_each_loss_learns_stops_saves_and_serves(loss, mode):
    training, held_out = jobs.pool(loss, 2400), jobs.pool(loss, 600, seed=1)
    model = jobs.estimator(loss, iterations=3000, learning_rate=0.2, boosting_type=mode, depth=4)
    model.fit(training, eval_set=held_out, early_stopping_rounds=10, thread_count=3)
    name, values = recorded(model)
    assert 8 < model.tree_count_ == len(values) - 10
    assert model.eval_metrics(held_out, name)[name][-1] == pytest.approx(values[-11], rel=1e-4)
    alone = model.copy().fit(training, eval_set=held_out, early_stopping_rounds=10, thread_count=1)
    assert alone.evals_result_ == model.evals_result_

    X = held_out._dataset.data
    model.save_model(file := io.BytesIO())
    restored, predicted = load_model(file.getvalue()), model.predict(X)
    assert type(restored) is type(model)
    assert np.array_equal([restored.predict_one(row) for row in X.to_dict("records")], predicted)
    exported = run_onnx(model, X)
    if loss in jobs.CLASSIFICATIONS:
        assert np.array_equal(exported["label"], predicted)
        np.testing.assert_allclose(exported["probabilities"], model.predict_proba(X), atol=1e-5)
    else:
        np.testing.assert_allclose(exported["prediction"], predicted, rtol=1e-5, atol=1e-5)
    assert model.score(held_out) > (
        0.8 if loss in jobs.RANKINGS else 0.5 * (loss in jobs.CLASSIFICATIONS) - 0.3
    )


@pytest.mark.parametrize("loss", jobs.LOSSES)
def test_the_tree_count_is_found_and_the_value_is_catboosts(loss):
    X, y, arguments = jobs.labelled(loss, 1200, seed=1)
    model = jobs.estimator(loss, depth=3, permutation_count=1, boosting_type="Plain")
    model.fit(jobs.pool(loss, 1200), eval_set=Pool(X, y, **arguments), use_best_model=False)
    name, values = recorded(model)
    best = (max if name == "NDCG" else min)(values)
    assert abs(values[-1] - best) < 0.2 * abs(values[0] - best)
    if loss == "PairLogit":
        scores, groups = raw(model, X), arguments["group_id"]
        better, worse = np.nonzero((groups[:, None] == groups) & (y[:, None] > y))
        losses = np.logaddexp(0, scores[worse] - scores[better])
        expected = np.average(losses, weights=arguments["weight"][better])
    elif loss == "MultiLogloss":  # CatBoost weighs only one of the loss's two terms.
        losses = np.logaddexp(0, raw(model, X)) - y * raw(model, X)
        expected = np.average(losses.mean(axis=1), weights=arguments["weight"])
    elif loss == "LogCosh":  # CatBoost's value is off by about 1e-4.
        expected = np.average(np.log(np.cosh(y - raw(model, X))), weights=arguments["weight"])
    else:
        order = np.argsort(arguments.get("group_id", np.arange(len(y))), kind="stable")
        given = {key: value[order] for key, value in arguments.items()}
        if name == "NDCG":
            given["group_weight"] = given.pop("weight")
        scores = (model.predict(X) if "MultiQuantile" in loss else raw(model, X))[order]
        (expected,) = eval_metric(y[order], scores, name, **given)
    assert values[-1] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("level", [0.05, 0.5, 0.9])
def test_a_quantile_covers_its_share(level):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(30_000, 1))
    y = 1e6 * rng.exponential(0.1 + x[:, 0])
    model = CatBoostRegressor(loss_function=f"Quantile:alpha={level}").fit(x[:9000], y[:9000])
    for part in (x[9000:, 0] < 0.3, x[9000:, 0] > 0.7):
        assert np.mean((y < model.predict(x))[9000:][part]) == pytest.approx(level, abs=0.04)


@pytest.mark.parametrize("loss", ["MAE", "Huber:delta=1", "LogCosh"])
def test_robust_losses_ignore_wild_targets(loss):
    X = np.random.default_rng(0).normal(size=(3000, 2))
    y = np.where(np.arange(3000) % 20, X[:, 0], 1e9)
    predicted = CatBoostRegressor(300, 3, 0.1, loss_function=loss).fit(X, y).predict(X)
    assert np.median(abs(predicted - X[:, 0])) < 0.1


@pytest.mark.parametrize("loss", ["Poisson", "Tweedie:variance_power=1.2"])
def test_exposure_as_a_baseline(loss):
    rng = np.random.default_rng(0)
    risk, exposure = rng.integers(2, size=(40_000, 1)), rng.uniform(0.1, 50, 40_000)
    counts = rng.poisson(exposure * np.where(risk[:, 0], 0.03, 0.01))
    model = CatBoostRegressor(loss_function=loss, eval_metric="RMSE")
    model.fit(Pool(risk, counts, baseline=np.log(exposure)))
    assert model.predict([[0], [1]]) == pytest.approx([0.01, 0.03], rel=0.06)
    expected = model.predict(Pool(risk, baseline=np.log(exposure)))
    assert expected.sum() == pytest.approx(counts.sum(), rel=0.01)
    error = np.sqrt(np.mean((expected - counts) ** 2))
    assert model.evals_result_["learn"]["RMSE"][-1] == pytest.approx(error, rel=1e-4)


def test_several_targets_choose_their_loss_and_get_their_own_statistics():
    rng = np.random.default_rng(0)
    ids, effects = rng.integers(200, size=6000), rng.normal(size=(200, 2))
    X = {"id": ids.astype(str)}
    model = CatBoostRegressor(200).fit(X, effects[ids])
    assert model.get_all_params()["loss_function"] == "MultiRMSE"
    assert model.score(X, effects[ids]) > 0.95
    labels = CatBoostClassifier(100, custom_metric=["F1", "HammingLoss"]).fit(X, effects[ids] > 0)
    assert labels.predict(X).shape == labels.predict_proba(X).shape == (6000, 2)
    measured = labels.eval_metrics(
        Pool(X, effects[ids] < 0.3), ["Accuracy", "HammingLoss", "Recall"]
    )
    is_right = labels.predict(X) == (effects[ids] < 0.3)
    assert measured["Accuracy"][-1] == pytest.approx(is_right.all(axis=1).mean())
    assert measured["HammingLoss"][-1] == pytest.approx(1 - is_right.mean())
    assert measured["Recall:class=1"][-1] == pytest.approx(
        is_right[effects[ids, 1] < 0.3, 1].mean()
    )
    assert (
        len(cv(Pool(X, effects[ids] > 0), {"loss_function": "MultiLogloss", "iterations": 3})) == 3
    )


def logistic(y, scores):
    probabilities = 1 / (1 + np.exp(-scores))
    return probabilities - y, probabilities * (1 - probabilities)


@pytest.mark.parametrize(
    ("loss", "function"),
    [
        ("RMSE", lambda y, scores: (scores - y, 1)),
        ("MultiRMSE", lambda y, scores: (scores - y, np.ones_like(y))),
        ("Poisson", lambda y, scores: ((np.exp(scores) - y) / 1000, np.exp(scores) / 1000)),
        ("Logloss", logistic),
    ],
)
def test_a_custom_loss_equals_the_built_in_one(loss, function):
    X, y, _ = jobs.labelled(loss, 1500)
    y = {"Logloss": y > 0, "Poisson": y * 1000 / y.mean()}.get(loss, y)
    kind = CatBoostClassifier if loss == "Logloss" else CatBoostRegressor
    calls = []

    def counted(targets, scores):
        calls.append(len(targets))
        return function(targets, scores)

    parameters = {"iterations": 10, "boosting_type": "Plain", "permutation_count": 1}
    parameters |= {"learning_rate": 0.2, "bootstrap_type": "No", "depth": 3}
    model = kind(loss_function=counted, **parameters).fit(X, y)
    expected = raw(kind(loss_function=loss, **parameters).fit(X, y), X)
    np.testing.assert_allclose(raw(model, X), expected, atol=1e-4)
    assert calls in ([1500] * 11, [1500] * 12)
    model.save_model(file := io.BytesIO())
    assert np.array_equal(load_model(file.getvalue()).predict(X), model.predict(X))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda y, scores: 1 / 0, ZeroDivisionError, "division"),
        (lambda y, scores: (y * np.nan, 1), CatBoostError, "gradient that is NaN"),
        (lambda y, scores: (y, y[:3]), CatBoostError, r"hessian of shape \(3,\)"),
        (lambda y, scores: y, TypeError, "a pair"),
    ],
)
def test_a_faulty_custom_loss(function, error, message):
    X, y = mixed_table(3000, "regression")
    with pytest.raises(error, match=message):
        CatBoostRegressor(loss_function=function).fit(X, -abs(y))


@pytest.mark.parametrize(
    ("loss", "arguments", "message"),
    [
        ("Poisson", {"y": [1, 2, -3, 4]}, "y has -3 in row 2, but Poisson takes no target below 0"),
        ("CrossEntropy", {"y": [0, 1, 0.5, 2]}, "y has 2 in row 3.*above 1"),
        ("CrossEntropy", {"y": [0, 1, 1, 1], "class_weights": [1, 2]}, "one class for each row"),
        ("MultiLogloss", {"y": [0, 1, 1, 0]}, "a column for each label"),
        ("MAE", {"y": np.eye(4)}, "use MultiRMSE"),
        ("MultiRMSE", {"y": np.eye(4), "eval_set": ([[1]], [[1, 2]])}, "as many targets"),
        ("MAE", {"leaf_estimation_iterations": 3}, "leaf_estimation_iterations cannot go with MAE"),
        ("Huber", {}, "needs the setting delta"),
        ("Quantile:alpha=1", {}, "above 0 and below 1"),
        ("Quantile:alhpa=0.3", {}, "no setting called alhpa"),
        ("MultiQuantile:alpha=0.9,0.1", {}, "ascending"),
        ("Tweedie:variance_power=2", {}, "variance_power"),
        ("MAE", {"eval_metric": "Poisson"}, "cannot measure"),
        ("MAE", {"eval_metric": "NDCG"}, "needs group_id"),
        ("Lq:q=2", {}, "does not suit CatBoostRegressor, which has RMSE, .*MAE"),
    ],
)
def test_what_makes_no_sense_is_refused(loss, arguments, message):
    with pytest.raises(CatBoostError, match=message):
        jobs.estimator(loss).fit(**{"X": [[1], [2], [3], [4]], "y": [1, 2, 3, 4], **arguments})


@pytest.mark.parametrize("scale", [1e-9, 0.1, 300, 1e12])
@pytest.mark.parametrize("slope", [np.sign, np.positive, lambda error: (error > 0) - 0.7])
def test_a_custom_loss_without_curvature_learns_a_target_of_any_scale(slope, scale):
    X, _ = integer_table()
    y = scale * (X[:, 0] + 50.0)
    model = CatBoostRegressor(100, loss_function=lambda y, raw: (slope(raw - y), 0))
    assert model.fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("iterations", [10, 300, 3000])
@pytest.mark.parametrize("power", [1, 1.5, 1.9])
def test_sparse_amounts_beat_a_constant_at_any_tree_count(power, iterations):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(12_000, 3))
    events = rng.poisson(np.exp(X[:, 0] - 2))
    y = events if power == 1 else events * rng.gamma(2, 400, len(X))
    loss = "Poisson" if power == 1 else f"Tweedie:variance_power={power}"
    model = CatBoostRegressor(iterations, loss_function=loss, thread_count=1)
    ours, constant = (
        mean_tweedie_deviance(y[2000:], means, power=power)
        for means in (model.fit(X[:2000], y[:2000]).predict(X[2000:]), [y[:2000].mean()] * 10_000)
    )
    assert ours < 0.97 * constant
