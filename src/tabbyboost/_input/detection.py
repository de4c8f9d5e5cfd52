"""Whether a training column that the caller has said nothing about is categorical."""

import math
from typing import Any

from tabbyboost import _core
from tabbyboost._errors import warn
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
        # Words in the first rows settle it, and spare reading the text twice.
        if len(_numbers_and_words(factorize(column, _FIRST_ROWS).levels)[1]) > _MOST_STRAY_WORDS:
            return column, True
        typed = factorize(column)
    else:
        inferred = infer(column)
        if not isinstance(inferred, Codes):
            return inferred, False
        typed = inferred
    is_categorical = _is_categorical(typed.levels, name, is_all_text)
    return column if is_categorical and isinstance(column, _core.Column) else typed, is_categorical


def has_words(levels: list[Any]) -> bool:
    """Tell whether any level spells no number."""
    return bool(_numbers_and_words(levels)[1])


def _is_categorical(levels: list[Any], name: str, is_all_text: bool) -> bool:
    if levels and not is_all_text and all(type(x) is str and x.isdigit() for x in levels):
        return True
    numbers, words = _numbers_and_words(levels)
    are_strays = 0 < len(words) <= _MOST_STRAY_WORDS and not str(words[0]).isdigit()
    if are_strays and len(numbers) > _LEAST_MEASUREMENTS:
        warn(
            f"column {name!r} is taken as categorical, though it holds numbers apart from {words}; "
            "convert it to numbers and NaN, or list it in cat_features"
        )
    return bool(words) or not (_has_fraction(numbers) or is_all_text or not levels)


def _numbers_and_words(levels: list[object]) -> tuple[list[float], list[object]]:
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
