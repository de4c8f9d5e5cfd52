"""One column of any type, as the core takes it."""

import math
import numbers
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input import _cells, _objects
from tabbyboost._input.times import is_time, view_times

Array = NDArray[Any]


class Numbers(NamedTuple):
    """A numeric column. Missing values are NaN, or marked in `missing`."""

    values: Array
    missing: NDArray[np.bool_] | None = None


class Codes(NamedTuple):
    """A categorical column: positions in `levels`, negative for a missing value."""

    codes: Array
    levels: list[Any]


Column = Array | Numbers | Codes
TableColumn = Column | _core.Column


def read_column(column: TableColumn, reading: _core.Reading, is_categorical: bool) -> _core.Column:
    """Read a column as training did, parsing any numbers and times."""
    if is_categorical and not reading.holds_times:
        return as_levels(column).read_as(reading, is_categorical)
    return as_values(column, are_vectors=reading.dimension > 0).read_as(reading, is_categorical)


def as_values(column: TableColumn, *, are_vectors: bool = False) -> _core.Column:
    """Hand over each value as it is."""
    if isinstance(column, _core.Column):
        return column
    if isinstance(column, Codes):
        return _coded(column.codes, _as_cells(column.levels))
    if isinstance(column, np.ndarray) and (are_vectors or column.dtype.kind in "OSUT"):
        objects = _as_objects(column)
        read = _objects.read_numbers(objects)
        if isinstance(read, int):
            return _core.Column.from_cells(*_cells.read_cells(objects, are_vectors))
        column = Numbers(*read)
    values, missing = infer(column)
    if values.dtype.kind in "mM":
        return view_times(values)
    return _core.Column.from_numbers(values, np.asarray(missing) if missing is not None else None)


def as_levels(column: TableColumn) -> _core.Column:
    """Hand over a column as categories, so that equal values are one level whatever their type."""
    column = without_objects(column)
    if isinstance(column, _core.Column):
        return column
    typed = infer(column)
    if isinstance(typed, Numbers):
        if typed.values.dtype != bool:
            return as_values(typed)
        codes = typed.values.view(np.int8)
        codes = codes if typed.missing is None else np.where(typed.missing, -1, codes)
        typed = Codes(codes, [False, True])
    elif len(typed.levels) > len(typed.codes):
        typed = _without_unused_levels(typed)
    if typed.levels and all(map(is_time, typed.levels)):
        return as_values(typed)
    return _coded(typed.codes, _core.Column.from_levels(plain_levels(typed.levels)))


def plain_levels(levels: list[Any]) -> list[str | float]:
    """Return each level as text, an integer or a float."""
    return [level if type(level) is str else _plain_level(level) for level in levels]


def without_objects(column: TableColumn) -> TableColumn:
    """Read an array of Python objects as levels, and leave any other column as it is."""
    if not isinstance(column, np.ndarray) or (column.dtype != object and column.ndim == 1):
        return column
    return Codes(*_objects.read_levels(_as_objects(column)))


def factorize(column: _core.Column) -> Codes:
    """Return the levels of a viewed column, as text."""
    ids, levels = column.factorize(column.rows)
    return Codes(ids.astype(np.int32) - 1, list(levels))


def in_core_dtype(values: Array) -> Array:
    """Return real numbers in a dtype that the core reads, which seldom needs a copy."""
    if values.dtype.kind == "f" and values.itemsize not in (4, 8):
        return values.astype(np.float32 if values.itemsize < 4 else np.float64)
    return (
        values
        if values.dtype.kind in "biuf"
        else values.astype(values.dtype.newbyteorder("="), copy=False)
    )


def infer(column: Column) -> Numbers | Codes:
    """Read a column as numbers, unless it holds other objects or has a category dtype."""
    if not isinstance(column, np.ndarray):
        return column
    kind = column.dtype.kind
    if kind in "biufmM" and column.ndim == 1:
        return Numbers(in_core_dtype(column))
    if kind not in "OSUT" and column.ndim == 1:
        name = "Complex data" if kind == "c" else f"The dtype {column.dtype} is"
        raise CatBoostError(f"{name} not supported")
    objects = _as_objects(column)
    read = _objects.read_numbers(objects)
    return Codes(*_objects.read_levels(objects)) if isinstance(read, int) else Numbers(*read)


def _as_objects(array: Array) -> Array:
    """Return an array of one dimension, in which each row of a matrix is one object."""
    if array.ndim == 1:
        return array.astype(object, copy=False)
    return np.fromiter(array, object, len(array))


def _as_cells(values: list[Any]) -> _core.Column:
    objects = np.fromiter(values, object, len(values))
    return _core.Column.from_cells(*_cells.read_cells(objects, False))


def _coded(codes: Array, levels: _core.Column) -> _core.Column:
    coded = _core.Column.from_codes(codes, levels)
    assert coded is not None
    return coded


def _without_unused_levels(column: Codes) -> Codes:
    used = np.flatnonzero(np.bincount(column.codes[column.codes >= 0]))
    new_codes = np.full(len(column.levels) + 1, -1, np.int32)
    new_codes[used] = np.arange(len(used))
    return Codes(new_codes[column.codes], [column.levels[code] for code in used])


def _plain_level(level: Any) -> str | float:
    if isinstance(level, bool | np.bool_):
        return str(bool(level))
    if is_time(level):
        return int(factorize(_as_cells([level])).levels[0])
    if isinstance(level, numbers.Real | Decimal):
        number: Any = level
        if math.isfinite(number) and number == int(number):
            return int(number)
        # A float32 is the decimal that it prints as, as it is in the core.
        return float(str(level) if isinstance(level, np.floating) else level)
    return level.decode() if isinstance(level, bytes) else str(level)
