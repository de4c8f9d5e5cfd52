"""Features that must still be right when they are used together."""

import functools
import io

import numpy as np
import pytest
from sklearn import metrics
from tables import estimator, mixed_table

from tabbyboost import CatBoostError, Pool, cv, load_model, sum_models

X, Y = mixed_table(600, "regression")
RARE = (np.quantile(Y, 0.8) < Y).astype(int)


def regressor(**parameters):
    return estimator("regression", iterations=10, **parameters)


def test_a_search_compares_candidates_by_one_measure():
    losses = {"loss_function": ["Quantile:alpha=0.02", "RMSE"]}
    with pytest.raises(CatBoostError, match="give one eval_metric"):
        regressor().grid_search(losses, X, Y)
    best = regressor(eval_metric="RMSE").grid_search(losses, X, Y)["params"]
    assert best == {"loss_function": "RMSE"}
    # Under its own weights, always answering 1 would look nearly perfect.
    model = estimator("binary", iterations=10, eval_metric="Accuracy")
    best = model.grid_search({"scale_pos_weight": [1000, 1]}, X[["age"]], RARE)["params"]
    assert best == {"scale_pos_weight": 1}
    with pytest.raises(CatBoostError, match="depth is both searched and given"):
        regressor().grid_search({"depth": [1, 6]}, X, Y, max_depth=3)


def test_a_sum_claims_only_the_constraints_that_it_keeps():
    rising = {"monotone_constraints": {"age": 1}}
    bound, free = regressor(**rising).fit(X, Y), regressor().fit(X, Y)
    assert regressor(**rising).fit(X, Y, init_model=sum_models([bound, bound])).tree_count_ == 30
    for broken in (sum_models([bound, free]), sum_models([bound], [-1])):
        with pytest.raises(CatBoostError, match="init_model lacked it"):
            regressor(**rising).fit(X, Y, init_model=broken)


def test_ignoring_a_column_changes_no_other_columns_kind_in_a_fold():
    pool = Pool({"price": ["0.5", *map(str, range(1, 60))], "other": range(60)}, range(60))
    parameters = {"loss_function": "RMSE", "iterations": 2, "ignored_features": ["other"]}
    _, models = cv(pool, parameters, return_models=True)
    assert [model.get_cat_feature_indices() for model in models] == [[], [], []]


def test_cv_counts_only_the_trees_that_it_adds():
    first = regressor().fit(X, Y)
    table = cv(Pool(X, Y), {"loss_function": "RMSE", "iterations": 3}, init_model=first)
    assert list(table["iterations"]) == [0, 1, 2]


@pytest.mark.parametrize("when", ["in the fit", "after it"])
def test_a_refusal_of_new_categories_is_never_lost(when):
    policy, new = {"unknown_categories": "error"}, X.assign(city="new")
    model = regressor().fit(X, Y, **policy if when == "in the fit" else {})
    if when == "after it":
        model.set_params(**policy)
    model.save_model(file := io.BytesIO())
    loaded = load_model(file.getvalue())
    for each in (model, loaded, loaded.model_):
        with pytest.raises(CatBoostError, match="never saw"):
            each.predict(new)
        with pytest.raises(CatBoostError, match="never saw"):
            each.predict_one(new.iloc[0].to_dict())


def test_selection_obeys_class_weights_and_the_fits_arguments():
    model, judged = estimator("binary", iterations=10, class_weights=[1, 9]), Pool(X, RARE)
    summary = model.select_features(X, RARE, judged, num_features_to_select=6)
    expected = model.eval_metrics(judged, "Logloss")["Logloss"][-1]
    assert summary["loss_graph"]["loss_values"] == pytest.approx([expected], rel=1e-5)
    arguments = {"eval_metric": "R2", "ignored_features": ["shop"], "num_features_to_select": 5}
    summary = (model := regressor()).select_features(X, Y, Pool(X, Y), **arguments)
    assert summary["loss_graph"]["loss_values"] == pytest.approx([model.score(X, Y)], rel=1e-5)
    assert "shop" not in summary["selected_features_names"]


def test_functions_of_one_name_stay_apart():
    high, low = (functools.partial(metrics.mean_pinball_loss, alpha=x) for x in (0.9, 0.1))
    model = regressor(eval_metric=high, custom_metric=[low, high], use_best_model=False)
    history = model.fit(X, Y, eval_set=(X, Y)).evals_result_["validation"]
    assert list(history) == ["RMSE", "mean_pinball_loss", "mean_pinball_loss'"]
    last = [values[-1] for values in history.values()][1:]
    assert last == pytest.approx([f(Y, model.predict(X)) for f in (high, low)], rel=1e-4)
    assert model.best_iteration_ == np.argmin(history["mean_pinball_loss"])


@pytest.mark.parametrize(
    ("metric", "choose"),
    [
        (lambda y, p: np.corrcoef(y, p)[0, 1] ** 2, np.argmax),
        (metrics.mean_poisson_deviance, np.argmin),
    ],
)
def test_a_functions_direction_is_found(metric, choose):
    counts = np.digitize(Y, [-1, 0, 1])
    model = regressor(loss_function="Poisson", eval_metric=metric)
    *_, values = model.fit(X, counts, eval_set=(X, counts)).evals_result_["validation"].values()
    assert model.best_iteration_ == choose(values) > 0


def test_hamming_loss_and_score_suit_the_labels():
    model = estimator("binary", iterations=10, eval_metric="HammingLoss")
    best = model.fit(X, RARE, eval_set=(X, RARE)).best_score_["validation"]["HammingLoss"]
    assert best == pytest.approx(metrics.hamming_loss(RARE, model.predict(X)))
    with pytest.raises(CatBoostError, match="a column for each of 2 labels"):
        model.fit(X, np.c_[RARE, Y > 0]).score(X[:2], [0, 1])
