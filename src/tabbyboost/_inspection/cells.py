"""A table's values as a model reads them, for showing to people."""

import numpy as np

from tabbyboost import _core
from tabbyboost._input.columns import Array
from tabbyboost._input.schema import Schema

MISSING = "(missing)"


def cell_values(schema: Schema, table: _core.Table) -> Array:
    """Return a matrix of floats, or of objects if some columns hold categories, as text."""
    cells = np.empty(
        (table.rows, len(schema.names)), object if any(schema.is_categorical) else float
    )
    for index, is_categorical in enumerate(schema.is_categorical):
        if is_categorical:
            ids, levels = table.column(index).factorize(table.rows)
            cells[:, index] = np.array([MISSING, *levels], object)[ids]
        else:
            cells[:, index] = table.column(index).numbers()
    return cells
