"""What a column's values stand for, where reading them as plain numbers would go wrong."""

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Codes, Numbers, TableColumn, factorize, for_core, infer
from tabbyboost._input.times import is_time, parse_time, time_array

PLAIN = "numbers or text"
BLANK = "nothing"
_OF_DTYPE_KIND = {"M": "dates", "m": "durations or times of day"}


def find_content(column: TableColumn) -> str:
    """Tell dates, durations and plain values apart."""
    if isinstance(column, _core.Column):
        return PLAIN
    if isinstance(column, Codes):
        are_times = column.levels and all(map(is_time, column.levels))
        return find_content(time_array(column.levels)) if are_times else PLAIN
    values = column.values if isinstance(column, Numbers) else column
    return _OF_DTYPE_KIND.get(values.dtype.kind, PLAIN)


def is_blank(column: _core.Column) -> bool:
    """Tell whether a numeric column has nothing but missing values."""
    return not factorize(column, 1).levels and bool(np.isnan(column.numbers()).all())


def with_content(column: TableColumn, learned: str) -> TableColumn:
    """Return a column with the content that was learned, parsing dates that arrive as text."""
    found = find_content(column)
    if found == PLAIN != learned:
        advice = f"in training it held {learned}; give them as such, or as ISO 8601 text"
        column = parse_times(factorize(for_core(column, True)), advice)
        found = find_content(column)
    if found != learned and not is_blank(for_core(column, False)):
        raise CatBoostError(f"it holds {found}, but in training it held {learned}")
    return column


def parse_times(column: Codes, advice: str) -> Numbers:
    """Read text as dates or times. An error ends with the `advice`."""
    times = np.full(len(column.levels) + 1, None)
    for code, level in enumerate(column.levels):
        try:
            times[code] = parse_time(level)
        except (ValueError, OverflowError):
            row = np.argmax(column.codes == code)
            raise CatBoostError(f"row {row} holds {level!r}, but {advice}") from None
    return Numbers(infer(times)[0][column.codes])
