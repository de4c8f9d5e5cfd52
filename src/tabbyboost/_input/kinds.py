"""Whether a training column that the caller has said nothing about is categorical."""

import math
import warnings

from tabbyboost import _core
from tabbyboost._input.columns import Codes, TableColumn, factorize, infer, parse_number

_FIRST_ROWS = 1000
_MOST_STRAY_WORDS = 3
_LEAST_MEASUREMENTS = 20


def with_own_kind(column: TableColumn, name: str, is_all_text: bool) -> tuple[TableColumn, bool]:
    """Return the column, perhaps converted on the way, and whether it is categorical.

    Text is categorical unless it spells measurements. In a container that holds nothing but
    text, whole numbers count as those too.
    """
    if isinstance(column, Codes) or (isinstance(column, _core.Column) and column.is_coded):
        return column, True
    if isinstance(column, _core.Column):
        if not column.is_text:
            return column, False
        # The first rows nearly always settle it, and spare reading the text twice.
        first = factorize(column, _FIRST_ROWS).levels
        numbers, words = _sort_out(first)
        if len(words) > _MOST_STRAY_WORDS or (first and not _has_fraction(numbers)):
            return column, True
        typed = factorize(column)
    else:
        inferred = infer(column)
        if not isinstance(inferred, Codes):
            return inferred, False
        typed = inferred
    numbers, words = _sort_out(typed.levels)
    are_measurements = _has_fraction(numbers) or is_all_text or not typed.levels
    if are_measurements and 0 < len(words) <= _MOST_STRAY_WORDS < _LEAST_MEASUREMENTS < len(
        numbers
    ):
        warnings.warn(
            f"column {name!r} is taken as categorical, though it holds numbers apart from {words}; "
            "make those missing values, or list the column in cat_features",
            stacklevel=2,
        )
    return typed, bool(words) or not are_measurements


def _sort_out(levels: list[object]) -> tuple[list[float], list[object]]:
    """Return the numbers that levels spell, and the first few levels that spell none."""
    numbers: list[float] = []
    words: list[object] = []
    for level in levels:
        try:
            # A leading zero marks a code, such as 007 or 01.2.
            if isinstance(level, str) and level[:1] == "0" and level[1:2].isdigit():
                raise ValueError
            numbers.append(float(parse_number(level)))
        except (ValueError, TypeError, OverflowError):
            words.append(level)
            if len(words) > _MOST_STRAY_WORDS:
                break
    return numbers, words


def _has_fraction(numbers: list[float]) -> bool:
    return any(math.isfinite(number) and number % 1 for number in numbers)
