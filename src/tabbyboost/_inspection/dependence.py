"""Partial dependence: the mean prediction when every row gets the same value in one column."""

from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Codes, as_levels, as_values
from tabbyboost._input.targets import Floats
from tabbyboost._input.times import fixed_zone, view_times
from tabbyboost._model.predictor import Predictor, Request

_MOST_ROWS, _MOST_NUMBERS, _MOST_LEVELS = 2000, 50, 20


def partial_dependence(model: Predictor, request: Request, index: int) -> tuple[list[Any], Floats]:
    """Return the values that a column is given, and the mean predictions by value and output."""
    if request.table.rows == 0:
        raise CatBoostError("X has no rows")
    is_categorical, reading = model.schema.is_categorical[index], model.schema.readings[index]
    if reading.is_scored and not is_categorical:
        raise CatBoostError(
            f"column {model.schema.names[index]!r} holds text or vectors, which have no partial "
            "dependence; for text, use explain_words"
        )
    column = model.schema.read_all(request.dataset.container).column(index)
    grid = (_commonest_levels if is_categorical else _quantiles)(column)
    if reading.content == _core.Content.DATES and not is_categorical:
        grid = list((np.array(grid) / 1000).astype("M8[us]"))
    rows = np.sort(np.random.default_rng(0).permutation(request.table.rows)[:_MOST_ROWS])
    sample, means = model.request(request.dataset.take(rows), request.threads or None), []
    for value in grid:
        sample.table.set_column(index, _repeat(value, len(rows), reading))
        means.append(model.evaluate(sample, False)[0].mean(axis=0))
    return grid, np.array(means)


def _repeat(value: Any, rows: int, reading: _core.Reading) -> _core.Column:
    if value is None or isinstance(value, str):
        return as_levels(Codes(np.full(rows, -1 if value is None else 0), [value or ""]))
    if isinstance(value, np.datetime64):  # The offset matters only where each date has its own.
        return view_times(np.full(rows, value), fixed_zone((*reading.zone.offsets, 0)[0]))
    return as_values(np.full(rows, value))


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
