"""The forms in which scripts for CatBoost call the estimators."""

import numpy as np
import pytest
import reference_model
from tables import integer_table, mixed_table

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool, sum_models

X, Y = mixed_table(100)


def test_catboosts_keywords(tmp_path):
    X, y = integer_table()
    model = CatBoostClassifier(5, eval_metric="AUC:hints=skip_train~false")
    model.fit(Pool(X, y, thread_count=1), eval_set=((X, y), (X, y)), use_best_model=False)
    assert len(model.evals_result_["learn"]["AUC"]) == 5
    model.save_model(fname=tmp_path / "model")
    loaded = CatBoostClassifier(unknown_categories="error").load_model(fname=tmp_path / "model")
    assert loaded.unknown_categories == "error"
    np.testing.assert_array_equal(loaded.predict(data=X, verbose=False), model.predict(X))
    assert [*model.staged_predict(list(X[0]))][-1] == model.predict(X)[0]


FOUR_ROWS = [[1, 0], [2, 1], [3, 0], [4, 1]]


@pytest.mark.parametrize("kind", [CatBoostClassifier, CatBoostRegressor])
def test_ten_parameters_by_position(kind):
    model = kind(100, 6, 0.03, 3.0, 128, 1.0, 1.0, None, False, None).fit(FOUR_ROWS, [0, 1, 0, 1])
    assert model.tree_count_ == len(reference_model.parse(model).trees) == 100
    assert repr(kind(100, rsm=0.5)) == f"{kind.__name__}(iterations=100, rsm=0.5)"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.predict(X, task_type="TPU"), "task_type must be one of"),
        (lambda model: model.predict_proba(X, verbose="loud"), "verbose must be"),
        (lambda model: model.predict(X=X, data=X), "X and data are one argument"),
        (lambda model: model.save_model(path="a", fname="b"), "path and fname are one argument"),
        (lambda model: sum_models([model], ctr_merge_policy="Any"), "ctr_merge_policy must be"),
        (lambda model: model.select_features(X, Y, shap_calc_type="Any"), "shap_calc_type must"),
        (lambda model: model.grid_search({"depth": [2]}, X, Y, train_size=80), "train_size must"),
        (lambda model: Pool(X, thread_count=0), "thread_count must be"),
    ],
)
def test_arguments_that_have_no_effect_are_still_checked(call, message):
    with pytest.raises((CatBoostError, TypeError), match=message):
        call(CatBoostClassifier(2).fit(X, Y))


def test_plots_of_metrics_and_searches_are_not_dropped_in_silence():
    model = CatBoostClassifier(2).fit(X, Y)
    with pytest.warns(UserWarning, match="needs a notebook"):
        model.eval_metrics(Pool(X, Y), "AUC", plot=True)
    with pytest.warns(UserWarning, match="needs a notebook"):
        model.grid_search({"depth": [2]}, X, Y, plot=True)
