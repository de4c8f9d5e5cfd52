"""A table's values as a model reads them, for showing to people."""

import numpy as np

from tabbyboost import _core
from tabbyboost._core import Content
from tabbyboost._input.columns import Array
from tabbyboost._input.schema import Schema

MISSING = "(missing)"


def cell_values(schema: Schema, table: _core.Table) -> Array:
    """Return a matrix of floats, or of objects if some columns hold text. Times are nanoseconds."""
    is_text = [
        is_categorical or reading.content == Content.TEXT
        for is_categorical, reading in zip(schema.is_categorical, schema.readings, strict=True)
    ]
    cells = np.empty((table.rows, len(is_text)), object if any(is_text) else float)
    for index, is_own_text in enumerate(is_text):
        if is_own_text:
            ids, levels = table.column(index).factorize(table.rows)
            cells[:, index] = np.array([MISSING, *levels], object)[ids]
        else:
            cells[:, index] = table.column(index).numbers()
    return cells


def shown_values(schema: Schema, cells: Array) -> Array:
    """Return the `cell_values` with times and vectors as text."""
    shown = cells
    for index, reading in enumerate(schema.readings):
        if reading.holds_times or reading.content == Content.VECTORS:
            shown = shown.astype(object, copy=shown is cells)
            shown[:, index] = [show(reading, value) for value in cells[:, index]]
    return shown


def show(reading: _core.Reading, value: float | str) -> str:
    """Spell a number or a level of a column."""
    if reading.content == Content.VECTORS:
        return "(vector)"
    if not reading.holds_times or value == MISSING:
        return value if isinstance(value, str) else f"{value:.6g}"
    if not np.isfinite(nanoseconds := float(value)):
        return MISSING
    seconds = round(nanoseconds / 1e9)
    if reading.content == Content.DURATIONS:
        return f"{nanoseconds / 3.6e12:.6g} hours"
    zone, suffix = reading.zone, ""
    if zone.kind == _core.ZoneKind.RULES:
        seconds += zone.offsets[np.searchsorted(zone.changes, seconds, "right")]
    elif zone.kind == _core.ZoneKind.OWN_OFFSETS:
        suffix = "Z"
    return (
        str(np.datetime_as_string(np.datetime64(seconds, "s"), "auto")).replace("T", " ") + suffix
    )
