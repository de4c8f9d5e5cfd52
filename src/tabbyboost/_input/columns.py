"""One column: finding its kind, and converting it to the kind that a model expects."""

import math
import numbers
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input import _objects
from tabbyboost._input.times import as_integer_times, is_time, time_array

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


def for_core(column: TableColumn, is_categorical: bool) -> _core.Column:
    """Convert a column to the kind that a model expects."""
    if isinstance(column, _core.Column):
        if is_categorical or not (column.is_text or column.is_coded):
            return column
        column = factorize(column)
    typed = as_categorical(column) if is_categorical else as_numeric(column)
    if isinstance(typed, Codes):
        coded = _core.Column.from_codes(typed.codes, _core.Column.from_levels(typed.levels))
        assert coded is not None
        return coded
    if typed.values.dtype.kind in "mM":
        return _core.Column.from_numbers(*as_integer_times(typed.values))
    return _core.Column.from_numbers(*typed, 1)


def without_objects(column: TableColumn, is_categorical: bool) -> TableColumn:
    """Read an array of Python objects, and leave any other column as it is."""
    if not isinstance(column, np.ndarray) or column.dtype != object:
        return column
    return Codes(*_objects.read_levels(column)) if is_categorical else infer(column)


def factorize(column: _core.Column, most_rows: int | None = None) -> Codes:
    """Return the levels of a viewed column, as text."""
    ids, levels = column.factorize(column.rows if most_rows is None else most_rows)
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
    """Read a column as numbers, unless it holds text or has a category dtype."""
    if not isinstance(column, np.ndarray):
        return column
    kind = column.dtype.kind
    if kind in "biufmM":
        return Numbers(in_core_dtype(column))
    if kind not in "OSUT":
        name = "Complex data" if kind == "c" else f"The dtype {column.dtype} is"
        raise CatBoostError(f"{name} not supported")
    objects = column.astype(object, copy=False)
    read = _objects.read_numbers(objects)
    if not isinstance(read, int):
        return Numbers(*read)
    codes, levels = _objects.read_levels(objects)
    if all(map(is_time, levels)):
        return Numbers(time_array(levels)[codes])
    return Codes(codes, levels)


def as_numeric(column: Column) -> Numbers:
    """Read a column as numbers, parsing any text."""
    typed = infer(column)
    if isinstance(typed, Numbers):
        return typed
    codes, levels = without_unused_levels(typed)
    parsed = np.full(len(levels) + 1, None)
    for code, level in enumerate(levels):
        try:
            parsed[code] = parse_number(level, _core.parse_numeric_cell)
            if not is_time(parsed[code]):
                float(parsed[code])
        except (ValueError, TypeError, OverflowError):
            row = np.argmax(codes == code)
            raise CatBoostError(f"row {row} holds {level!r}, which is not a number") from None
    result = infer(parsed)
    if isinstance(result, Codes):
        raise CatBoostError("it mixes numbers with dates or times")
    return Numbers(result.values[codes], None if result.missing is None else result.missing[codes])


def as_categorical(column: Column) -> Numbers | Codes:
    """Read a column as categories: numbers, or codes whose levels are str, int or float."""
    read = without_objects(column, is_categorical=True)
    assert not isinstance(read, _core.Column)
    typed = infer(read)
    if isinstance(typed, Numbers):
        values, missing = typed
        if values.dtype.kind not in "bmM":
            return typed
        distinct, codes = np.unique(values, return_inverse=True)
        is_missing = np.isnat(values) if values.dtype.kind in "mM" else missing
        codes = codes if is_missing is None else np.where(is_missing, -1, codes)
        typed = Codes(codes, list(distinct))
    elif len(typed.levels) > len(typed.codes):
        typed = without_unused_levels(typed)
    levels = [level if type(level) is str else _plain_level(level) for level in typed.levels]
    return Codes(typed.codes, levels)


def without_unused_levels(column: Codes) -> Codes:
    """Drop the levels that no row has."""
    used = np.flatnonzero(np.bincount(column.codes[column.codes >= 0]))
    new_codes = np.full(len(column.levels) + 1, -1, np.int32)
    new_codes[used] = np.arange(len(used))
    return Codes(new_codes[column.codes], [column.levels[code] for code in used])


def parse_number(value: Any, parser: Callable[[str | bytes], Any] = _core.parse_number) -> Any:
    """Return the number that text spells, or any other value as it is."""
    if isinstance(value, str | bytes) and (value := parser(value)) is None:
        raise ValueError
    return value


def _plain_level(level: Any) -> str | float:
    """Spell a level so that equal values are one level, whatever their type."""
    if isinstance(level, bool | np.bool_):
        return str(bool(level))
    if is_time(level):
        values, _, unit = as_integer_times(time_array([level]))
        return int(values[0]) * unit
    if isinstance(level, numbers.Real | Decimal):
        number: Any = level
        if math.isfinite(number) and number == int(number):
            return int(number)
        # A float32 is the decimal that it prints as, as it is in the core.
        return float(str(level) if isinstance(level, np.floating) else level)
    return level.decode() if isinstance(level, bytes) else str(level)
