"""Warnings point at the caller's line, however deep in the package they arise."""

import io

import numpy as np
import pytest
from tables import mixed_table

from tabbyboost import CatBoostRegressor, Pool, cv

X, Y = mixed_table(100, "regression")
FITTED = CatBoostRegressor(2, unknown_categories="warn").fit(X, Y)
NEW = X.assign(city="Atlantis")
STRAY_WORD = [[str(x + 0.5)] for x in range(30)] + [["<5"]]
CALLS = {
    "predict": lambda: FITTED.predict(NEW),
    "one row": lambda: FITTED.model_.predict_one(NEW.iloc[0].to_dict()),
    "eval_set": lambda: FITTED.copy().fit(X, Y, eval_set=(NEW, Y)),
    "constant": lambda: CatBoostRegressor(2).fit(X, np.ones(100)),
    "constant in cv": lambda: cv(Pool(X, np.ones(100)), {"loss_function": "RMSE"}, iterations=2),
    "column vector": lambda: CatBoostRegressor(2).fit(X, Y[:, None]),
    "early stopping": lambda: CatBoostRegressor(2).fit(X, Y, early_stopping_rounds=1),
    "stray word": lambda: CatBoostRegressor(2).fit(STRAY_WORD, range(31)),
    "cbm": lambda: FITTED.save_model(io.BytesIO(), "cbm"),
    "plot": lambda: CatBoostRegressor(2).fit(X, Y, plot=True),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_warning_names_the_calling_line(call):
    with pytest.warns(UserWarning) as caught:  # noqa: PT030
        call()
    assert {(x.filename, x.lineno) for x in caught} == {(__file__, call.__code__.co_firstlineno)}
