"""Partial dependence: the mean prediction when every row gets the same value in one column."""

from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Codes, for_core
from tabbyboost._input.targets import Floats
from tabbyboost._model.predictor import Predictor, Request

_MOST_ROWS, _MOST_NUMBERS, _MOST_LEVELS = 2000, 50, 20


def partial_dependence(model: Predictor, request: Request, index: int) -> tuple[list[Any], Floats]:
    """Return the values that a column is given, and the mean predictions by value and output."""
    if request.table.rows == 0:
        raise CatBoostError("X has no rows")
    is_categorical = model.schema.is_categorical[index]
    grid = (_commonest_levels if is_categorical else _quantiles)(request.table.column(index))
    rows = np.sort(np.random.default_rng(0).permutation(request.table.rows)[:_MOST_ROWS])
    sample, means = model.request(request.dataset.take(rows), request.threads or None), []
    for value in grid:
        codes = np.full(len(rows), -1 if value is None else 0)
        column = Codes(codes, [value or ""]) if is_categorical else np.full(len(rows), value)
        sample.table.set_column(index, for_core(column, is_categorical))
        means.append(model.evaluate(sample, False)[0].mean(axis=0))
    return grid, np.array(means)


def _commonest_levels(column: _core.Column) -> list[Any]:
    """Return levels, where None stands for a missing value."""
    ids, levels = column.factorize(column.rows)
    counts = np.bincount(ids)
    commonest = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(counts))]
    return [levels[level - 1] if level else None for level in commonest]


def _quantiles(column: _core.Column) -> list[Any]:
    """Return quantiles, and then NaN if some values are missing."""
    numbers = column.numbers()
    finite = numbers[np.isfinite(numbers)]
    shares = np.linspace(0.01, 0.99, _MOST_NUMBERS if len(finite) else 0)
    quantiles: list[Any] = np.unique(np.sort(finite)[(shares * len(finite)).astype(int)]).tolist()
    return quantiles + [np.nan] * bool(np.isnan(numbers).any() or not quantiles)
