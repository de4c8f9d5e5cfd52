"""The forms in which scripts for CatBoost call the estimators."""

import numpy as np
import pytest
import reference_model
from tables import integer_table

from tabbyboost import CatBoostClassifier, CatBoostRegressor, Pool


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
