"""Columns that the core reads where they lie: Arrow's, and most of pandas'."""

from typing import Any

import numpy as np

from tabbyboost import _core


def view_arrow(source: Any) -> _core.Column | None:
    """View an Arrow stream of integers, floats or text, or of a dictionary of those."""
    return _core.Column.from_arrow(source.__arrow_c_stream__())


def view_pandas(array: Any) -> _core.Column | None:
    """View the array behind a pandas column, if it is of a kind that needs no conversion."""
    dtype = array.dtype
    if isinstance(dtype, np.dtype):
        is_plain = dtype.kind in "iu" or (dtype.kind == "f" and dtype.itemsize in (4, 8))
        return _core.Column.from_numbers(array, None, 1) if is_plain else None
    if dtype.name == "category":
        levels = view_pandas(pandas_values(dtype.categories))
        return levels and _core.Column.from_codes(array.codes, levels)
    if getattr(dtype, "storage", None) == "pyarrow":
        return view_arrow(array.__arrow_array__())
    if dtype.kind in "iuf" and hasattr(array, "_mask"):  # No public call gives these uncopied.
        return _core.Column.from_numbers(array._data, array._mask, 1)  # noqa: SLF001
    return None


def pandas_values(column: Any) -> Any:
    """Return the NumPy or extension array of a series or an index."""
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
