"""Targets, class labels and weights."""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input import _objects
from tabbyboost._input.columns import Array, Codes, Column, TableColumn, as_values, infer
from tabbyboost._input.containers import is_single_value, open_column, open_container

Floats = NDArray[np.float64]

MAX_MAGNITUDE = 1e150
_MAX_FRACTIONAL_CLASSES = 20


def read_matrix(values: Any, rows: int, argument: str) -> Floats:
    """Read finite numbers: one for each row, or a matrix if a row has several."""
    if not has_columns(values):
        return read_targets(values, rows, argument)
    container = open_container(values)
    if container.rows != rows:
        raise CatBoostError(f"{argument} has {container.rows} rows, but its table has {rows}")
    columns = map(container.column, range(container.width))
    return np.column_stack([_read_finite(x, argument) for x in columns])


def has_columns(values: Any) -> bool:
    """Tell whether each row has several values."""
    if isinstance(values, list | tuple):
        return len(values) > 0 and not is_single_value(values[0]) and len(values[0]) > 1
    shape: tuple[int, ...] = getattr(values, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def read_baseline(baseline: Any, rows: int) -> Floats | None:
    """Read finite raw scores, by row and output, or None."""
    if baseline is None:
        return None
    is_column = not has_columns(baseline) and np.ndim(baseline) == 2
    scores = read_matrix(np.ravel(baseline) if is_column else baseline, rows, "baseline")
    return scores if scores.ndim == 2 else scores[:, None]


def read_targets(y: Any, rows: int, argument: str = "y") -> Floats:
    """Read one finite number for each row."""
    return _read_finite(_open(y, rows, argument), argument)


def _read_finite(column: TableColumn, argument: str) -> Floats:
    if isinstance(column, np.ndarray) and column.dtype == np.float64:
        numbers = column
    else:
        try:
            values = as_values(column).read_as(_core.Reading(), False)
        except ValueError as error:
            raise CatBoostError(f"{argument}: {error}") from None
        if values.holds_times:
            raise CatBoostError(f"{argument} holds dates or durations; convert them to numbers")
        numbers = values.numbers()
    _refuse_rows(np.isnan(numbers), argument)
    _refuse_rows(np.abs(numbers) > MAX_MAGNITUDE, argument, "is infinite or beyond 1e150")
    return numbers


def read_weights(weights: Any, rows: int, argument: str = "sample_weight") -> Floats | None:
    """Read one weight for each row, or None."""
    if weights is None:
        return None
    numbers = read_targets(weights, rows, argument)
    _refuse_rows(numbers < 0, argument, "is negative")
    if not numbers.any():
        raise CatBoostError(f"{argument} is zero for every row; some weight must be positive")
    return numbers


def read_labels(y: Any, rows: int, argument: str = "y") -> tuple[Array, Array]:
    """Return the distinct labels, sorted and exactly as given, and each row's position in them."""
    column = _open(y, rows, argument)
    if isinstance(column, np.ndarray) and column.dtype.kind not in "OT":
        column = column if column.dtype.kind in "SU" else infer(column)
    elif isinstance(column, np.ndarray):
        column = Codes(*_objects.read_levels(column.astype(object, copy=False)))
    if isinstance(column, Codes):
        _refuse_rows(column.codes < 0, argument)
        labels, indices = _sort_levels(column, argument)
    else:
        values, missing = (column, None) if isinstance(column, np.ndarray) else column
        _refuse_rows(
            values != values if missing is None else missing | (values != values), argument
        )
        labels = np.unique(values)
        indices = np.searchsorted(labels, values)
    if labels.dtype.kind == "f":
        _refuse_rows(np.isinf(labels)[indices], argument, "is infinite")
    return labels, indices


def learn_classes(y: Any, rows: int) -> tuple[Array, Floats]:
    """Return the classes, even those of rows with no weight, and each row's class index."""
    classes, indices = read_labels(y, rows)
    check_classes(classes, rows)
    return classes, indices.astype(np.float64)


def check_classes(classes: Array, rows: int) -> None:
    """Refuse the distinct labels of so many rows if they cannot be a classifier's."""
    if (
        classes.dtype.kind == "f"
        and (classes != np.floor(classes)).any()
        and len(classes) > min(_MAX_FRACTIONAL_CLASSES, max(2, rows // 2))
    ):
        raise CatBoostError(
            f"Unknown label type: y looks continuous, with {len(classes)} distinct values in "
            f"{rows} rows; use CatBoostRegressor"
        )
    if len(classes) == 1:
        raise CatBoostError(f"y has one class, {classes.tolist()[0]!r}; a classifier needs two")
    if len(classes) > _core.MAX_CLASSES:
        raise CatBoostError(
            f"y has {len(classes)} classes, and the limit is {_core.MAX_CLASSES}; "
            "if it is a quantity, use CatBoostRegressor"
        )


def find_classes(y: Any, rows: int, classes: Array, argument: str = "y") -> Array:
    """Return each row's index in `classes`, or -1 where its label is none of them."""
    labels, indices = read_labels(y, rows, argument)
    index_of = {label: index for index, label in enumerate(classes)}
    return np.asarray(np.array([index_of.get(label, -1) for label in labels], int)[indices])


def read_encoder_targets(y: Any, rows: int) -> Floats:
    """Read numbers as they are, and two labels of text as 0 and 1."""
    column = infer(_open(y, rows, "y"))
    if isinstance(column, Codes) and any(isinstance(level, str) for level in column.levels):
        labels, indices = read_labels(y, rows)
        if len(labels) != 2:
            raise CatBoostError(
                f"y must hold numbers or two labels, but it has {len(labels)} labels"
            )
        return indices.astype(np.float64)
    return read_targets(y, rows)


def _open(data: Any, rows: int, argument: str) -> Column:
    if data is None:
        raise CatBoostError(f"fit requires {argument} to be passed, but the target y is None")
    column = open_column(data)
    if isinstance(column, np.ndarray) and column.shape[1:] == (1,):
        from tabbyboost._sklearn import DataConversionWarning

        warn(
            f"A column-vector {argument} was passed when a 1d array was expected",
            DataConversionWarning,
        )
        column = column[:, 0]
    shape = column.shape if isinstance(column, np.ndarray) else column[0].shape
    if shape != (rows,):
        raise CatBoostError(f"{argument} has the shape {shape}, but its table has {rows} rows")
    return column


def _refuse_rows(is_bad: Array, argument: str, fault: str = "is missing (NaN)") -> None:
    if is_bad.any():
        raise CatBoostError(f"{argument} {fault} in row {is_bad.argmax()}")


def _plain_decimal(label: Decimal) -> float:
    return int(label) if label.is_finite() and label == int(label) else float(label)


def _sort_levels(column: Codes, argument: str) -> tuple[Array, Array]:
    used = np.flatnonzero(np.bincount(column.codes))
    levels = [level.item() if isinstance(level, np.generic) else level for level in column.levels]
    levels = [_plain_decimal(level) if isinstance(level, Decimal) else level for level in levels]
    for code in used:
        if not isinstance(levels[code], str | int | float):
            raise TypeError(
                f"Unknown label type: {argument} holds {levels[code]!r}; "
                "labels must be text, numbers or booleans"
            )
    distinct = sorted({levels[code] for code in used}, key=lambda x: (isinstance(x, str), x))
    index_of = {label: index for index, label in enumerate(distinct)}
    labels = np.array(distinct)
    if labels.dtype.kind == "U" or labels.tolist() != distinct:
        labels = np.array(distinct, dtype=object)
    return labels, np.array([index_of.get(level, -1) for level in levels], int)[column.codes]
