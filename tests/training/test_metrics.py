"""Built-in and custom metrics, during a fit and after it."""

import functools

import numpy as np
import pytest
from sklearn import metrics
from tables import TASKS, estimator, integer_table, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool


def of_labels(metric, **options):
    return lambda y, p, w: metric(y, p.argmax(axis=1), sample_weight=w, **options)


def precision_recall_area(y, p, w):
    precision, recall, _ = metrics.precision_recall_curve(y, p[:, 1], sample_weight=w)
    return metrics.auc(recall, precision)


def pairwise_area(y, p, w):
    def area(a, b):
        rows = np.isin(y, (a, b))
        return metrics.roc_auc_score(y[rows] == a, (p[:, a] / p[:, b])[rows], sample_weight=w[rows])

    return np.mean([area(a, b) for a in range(p.shape[1]) for b in range(a)])


OF_ANY_CLASSES = {
    "Accuracy": of_labels(metrics.accuracy_score),
    "Accuracy:use_weights=false": lambda y, p, w: np.mean(y == p.argmax(axis=1)),
    "BalancedAccuracy": of_labels(metrics.balanced_accuracy_score),
    "MCC": of_labels(metrics.matthews_corrcoef),
    "TotalF1": of_labels(metrics.f1_score, average="weighted"),
    "TotalF1:average=Macro": of_labels(metrics.f1_score, average="macro"),
    "TotalF1:average=Micro": of_labels(metrics.f1_score, average="micro"),
    "AUC": pairwise_area,
    "Recall:class=0": of_labels(metrics.recall_score, labels=[0], average="macro"),
}
REFERENCES = {
    "binary": OF_ANY_CLASSES
    | {
        "Logloss": lambda y, p, w: metrics.log_loss(y, p, sample_weight=w),
        "PRAUC": precision_recall_area,
        "Precision": of_labels(metrics.precision_score),
        "Recall": of_labels(metrics.recall_score),
        "F1": of_labels(metrics.f1_score),
        "F1:proba_border=0.4": lambda y, p, w: metrics.f1_score(y, p[:, 1] > 0.4, sample_weight=w),
    },
    "multiclass": OF_ANY_CLASSES
    | {
        "MultiClass": lambda y, p, w: metrics.log_loss(y, p, sample_weight=w),
        "AUC:type=OneVsAll;class=2": lambda y, p, w: metrics.roc_auc_score(
            y == 2, p[:, 2], sample_weight=w
        ),
    },
    "regression": {
        "RMSE": lambda y, p, w: metrics.root_mean_squared_error(y, p, sample_weight=w),
        "MAE": lambda y, p, w: metrics.mean_absolute_error(y, p, sample_weight=w),
        "MAPE": lambda y, p, w: np.average(abs(y - p) / np.maximum(1, abs(y)), weights=w),
        "R2": lambda y, p, w: metrics.r2_score(y, p, sample_weight=w),
    },
}


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("task", REFERENCES)
def test_metrics_match_scikit_learn_in_a_fit_and_after_it(task, is_weighted):
    X, y = mixed_table(5000, task, seed=1)
    weights = np.random.default_rng(0).uniform(0.1, 3, 5000) if is_weighted else np.ones(5000)
    held_out = Pool(X, y, weight=weights if is_weighted else None)
    names = list(REFERENCES[task])
    # So few leaves leave many scores tied.
    model = estimator(task, iterations=4, depth=2, custom_metric=names, use_best_model=False)
    model.fit(*mixed_table(500, task), eval_set=held_out)
    predicted = model.predict(X) if task == "regression" else model.predict_proba(X)
    afterwards = model.eval_metrics(held_out, names)
    for name, reference in REFERENCES[task].items():
        recorded = model.evals_result_["validation"][name]
        assert recorded[-1] == pytest.approx(reference(y, predicted, weights), rel=1e-4), name
        assert afterwards[name] == pytest.approx(recorded, rel=1e-4), name


def test_the_training_rows_are_measured_too():
    X, y = np.random.default_rng(0).normal(size=(500, 3)), np.arange(500) % 3
    model = CatBoostClassifier(20, custom_metric=["F1", "AUC"]).fit(X, y)
    learn = model.get_evals_result()["learn"]
    assert list(learn) == ["MultiClass", "F1:class=0", "F1:class=1", "F1:class=2", "AUC"]
    assert (len(learn["MultiClass"]), len(learn["AUC"])) == (20, 1)
    assert learn["MultiClass"][-1] == pytest.approx(metrics.log_loss(y, model.predict_proba(X)))
    assert model.get_best_score()["learn"]["F1:class=0"] == max(learn["F1:class=0"])


class SquaredError:
    def is_max_optimal(self):
        return False

    def evaluate(self, approxes, target, weight):
        return ((1 / (1 + np.exp(-approxes[0])) - target) ** 2).sum(), len(target)

    def get_final_error(self, error, weight):
        return error / weight


@pytest.mark.parametrize(
    ("metric", "name", "best", "reference"),
    [
        ("AUC", "AUC", np.argmax, metrics.roc_auc_score),
        (metrics.roc_auc_score, "roc_auc_score", np.argmax, metrics.roc_auc_score),
        (metrics.brier_score_loss, "brier_score_loss", np.argmin, metrics.brier_score_loss),
        (SquaredError(), "SquaredError", np.argmin, metrics.brier_score_loss),
    ],
)
def test_the_eval_metric_picks_the_best_tree(metric, name, best, reference, tmp_path):
    X, y = mixed_table(300, seed=1)
    model = CatBoostClassifier(
        500, learning_rate=0.4, eval_metric=metric, od_type="Iter", od_wait=9
    )
    model.fit(*mixed_table(300), eval_set=[mixed_table(50, seed=2), (X, y)])
    values = model.evals_result_["validation_1"][name]
    assert model.get_best_iteration() == best(values) == model.tree_count_ - 1 == len(values) - 10
    expected = reference(y, model.predict_proba(X)[:, 1])
    assert model.best_score_["validation_1"][name] == pytest.approx(expected, rel=1e-5)
    model.save_model(tmp_path / "m")
    assert CatBoostClassifier().load_model(tmp_path / "m").best_score_ == model.best_score_


def test_metric_period():
    X, y = mixed_table(200, "regression")
    every = CatBoostRegressor(11, custom_metric="MAE").fit(X, y, eval_set=(X, y)).evals_result_
    some = CatBoostRegressor(11, custom_metric="MAE", metric_period=4).fit(X, y, eval_set=(X, y))
    assert some.evals_result_["validation"] == {
        "RMSE": every["validation"]["RMSE"],
        "MAE": [every["validation"]["MAE"][tree] for tree in (0, 4, 8, 10)],
    }


def test_an_eval_metric_that_cannot_be_computed_is_refused():
    X, y = mixed_table(100)
    with pytest.raises(CatBoostError, match="not a number"):
        CatBoostClassifier(5, eval_metric="AUC").fit(X, y, eval_set=(X[y == 0], y[y == 0]))
    with pytest.raises(ZeroDivisionError):
        CatBoostClassifier(5, eval_metric=lambda y, p: 1 / 0).fit(X, y, eval_set=(X, y))


def test_functions_of_one_name_stay_apart():
    X, y = mixed_table(600, "regression")
    high, low = (functools.partial(metrics.mean_pinball_loss, alpha=x) for x in (0.9, 0.1))
    model = CatBoostRegressor(10, eval_metric=high, custom_metric=[low, high], use_best_model=False)
    history = model.fit(X, y, eval_set=(X, y)).evals_result_["validation"]
    assert list(history) == ["RMSE", "mean_pinball_loss", "mean_pinball_loss'"]
    last = [values[-1] for values in history.values()][1:]
    assert last == pytest.approx([f(y, model.predict(X)) for f in (high, low)], rel=1e-4)
    assert model.best_iteration_ == np.argmin(history["mean_pinball_loss"])


@pytest.mark.parametrize(
    ("metric", "choose"),
    [
        (lambda y, p: np.corrcoef(y, p)[0, 1] ** 2, np.argmax),
        (metrics.mean_poisson_deviance, np.argmin),
    ],
)
def test_a_functions_direction_is_found(metric, choose):
    X, y = mixed_table(600, "regression")
    counts = np.digitize(y, [-1, 0, 1])
    model = CatBoostRegressor(10, loss_function="Poisson", eval_metric=metric)
    *_, values = model.fit(X, counts, eval_set=(X, counts)).evals_result_["validation"].values()
    assert model.best_iteration_ == choose(values) > 0


def test_hamming_loss_and_score_suit_the_labels():
    X, y = mixed_table(600, "regression")
    rare = (y > np.quantile(y, 0.8)).astype(int)
    model = estimator("binary", iterations=10, eval_metric="HammingLoss")
    best = model.fit(X, rare, eval_set=(X, rare)).best_score_["validation"]["HammingLoss"]
    assert best == pytest.approx(metrics.hamming_loss(rare, model.predict(X)))
    with pytest.raises(CatBoostError, match="a column for each of 2 labels"):
        model.fit(X, np.c_[rare, y > 0]).score(X[:2], [0, 1])


def test_eval_metrics_weighs_classes_as_the_fit_did():
    X, y = integer_table()
    model = CatBoostClassifier(5, class_weights=[1, 5]).fit(X, y, eval_set=(X, y))
    measured = model.eval_metrics(Pool(X, y), ["Logloss"])["Logloss"]
    np.testing.assert_allclose(measured, model.evals_result_["validation"]["Logloss"], 1e-5)


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
@pytest.mark.parametrize("task", TASKS)
def test_the_recorded_loss_is_that_of_the_saved_model(task, mode):
    X, y = mixed_table(2000, task)
    first, second = mixed_table(700, task, seed=1), mixed_table(300, task, seed=2)
    second[0].loc[::5, "shop"] = "unseen"
    second[0].loc[::3, "age"] = np.nan
    weights = np.arange(300.0)
    model = estimator(task, iterations=60, boosting_type=mode, use_best_model=False)
    without = raw(model.fit(X, y), X)
    model.fit(X, y, eval_set=[first, (*second, weights)])
    ends = [next(iter(model.evals_result_[f"validation_{i}"].values()))[-1] for i in range(2)]
    assert ends == pytest.approx([loss(model, *first), loss(model, *second, weights)], rel=1e-5)
    assert np.array_equal(raw(model, X), without)
