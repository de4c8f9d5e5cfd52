"""The columns of pandas, polars and Arrow. The core reads most of them where they lie."""

import sys
import weakref
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._input.columns import (
    Codes,
    Column,
    Numbers,
    TableColumn,
    in_core_dtype,
    without_objects,
)
from tabbyboost._input.times import view_times, zone_rules

_PYTHON_TYPES = {np.dtype(float), np.dtype(int), np.dtype(bool)}
_level_views: dict[int, _core.Column | None] = {}


def is_instance(data: Any, module: str, *names: str) -> bool:
    """Check a type without importing its library."""
    loaded = sys.modules.get(module)
    return any(isinstance(data, getattr(loaded, name, ())) for name in names)


def is_arrow_array(data: Any) -> bool:
    """Tell whether a column is one of pyarrow's."""
    return is_instance(data, "pyarrow", "Array", "ChunkedArray")


def view_arrow(source: Any) -> _core.Column | None:
    """View an Arrow stream of integers, floats or text, or of a dictionary of those."""
    return _core.Column.from_arrow(source.__arrow_c_stream__())


def view_pandas(array: Any) -> _core.Column | None:
    """View the array behind a pandas column, if it is of a kind that needs no conversion."""
    dtype = array.dtype
    if isinstance(dtype, np.dtype):
        is_plain = dtype.kind in "iu" or (dtype.kind == "f" and dtype.itemsize in (4, 8))
        return _core.Column.from_numbers(array, None) if is_plain else None
    if dtype.name == "category":
        levels = _view_levels(dtype.categories)
        return _core.Column.from_codes(array.codes, levels) if levels else None
    if getattr(dtype, "tz", None) is not None:
        return view_times(array.to_numpy(f"M8[{dtype.unit}]"), zone_rules(dtype.tz))
    if getattr(dtype, "storage", None) == "pyarrow":
        return view_arrow(array.__arrow_array__())
    if dtype.kind in "iuf" and hasattr(array, "_mask"):  # No public call gives these uncopied.
        return _core.Column.from_numbers(array._data, array._mask)  # noqa: SLF001
    return None


def _view_levels(levels: Any) -> _core.Column | None:
    """Batch after batch has the same index of levels, so its view is kept while it lives."""
    if (key := id(levels)) not in _level_views:
        view = view_pandas(pandas_values(levels))
        _level_views[key] = None if view is None or view.holds_times else view
        weakref.finalize(levels, _level_views.pop, key, None)
    return _level_views[key]


def pandas_values(column: Any) -> Any:
    """Return the NumPy or extension array of a series or an index."""
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def pandas_row(frame: Any) -> list[Any]:
    """Return the values of a frame's first row, each in its own type."""
    row: list[Any] = [None] * frame.shape[1]
    # The public ways convert the values to one type, or take longer than the prediction.
    for block in frame._mgr.blocks:  # noqa: SLF001
        values = block.values
        if values.ndim == 1:
            row[block.mgr_locs.as_array[0]] = values[0]
            continue
        cells = values[:, 0].tolist() if values.dtype in _PYTHON_TYPES else values[:, 0]
        for position, cell in zip(block.mgr_locs.as_array.tolist(), cells, strict=True):
            row[position] = cell
    return row


def order_of(column: Any) -> TableColumn | None:
    """Return the levels of an ordered category of pandas, polars or Arrow."""
    dtype: Any = getattr(column, "dtype", None)
    if is_instance(dtype, "pandas", "CategoricalDtype"):
        levels = _pandas_levels(dtype.categories) if dtype.ordered else None
    elif is_instance(dtype, "polars", "Enum"):
        levels = dtype.categories.to_list()
    elif is_arrow_array(column) and getattr(column.type, "ordered", False):
        whole = column.combine_chunks() if hasattr(column, "chunks") else column
        levels = whole.dictionary.to_pylist()
    else:
        levels = None
    return None if levels is None else Codes(np.arange(len(levels)), levels)


def pandas_table_column(array: Any) -> TableColumn:
    """Return the array behind a pandas column, as a view if it can be."""
    return view_pandas(array) or pandas_column(array)


def pandas_column(array: Any) -> Column:
    """Convert the array behind a pandas column."""
    dtype = array.dtype
    if isinstance(dtype, np.dtype):
        return np.asarray(array)
    if dtype.name == "category":
        return Codes(array.codes, _pandas_levels(dtype.categories))
    if dtype.kind in "biuf":
        if not hasattr(dtype, "numpy_dtype"):  # A sparse column.
            return np.asarray(array)
        values = array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Numbers(in_core_dtype(values), np.asarray(array.isna()))
    if dtype.kind in "mM" and hasattr(dtype, "unit"):
        return np.asarray(array.to_numpy(f"{dtype.kind}8[{dtype.unit}]"))
    if dtype.name.startswith("dictionary"):
        codes, levels = array.factorize()
        return Codes(codes, _pandas_levels(levels))
    if dtype.name.startswith("period"):
        return np.asarray(array.to_timestamp())
    return np.asarray(array, dtype=object)


def _pandas_levels(levels: Any) -> list[Any]:
    values = levels.to_numpy()
    # Python's own types would change a float32's digits and a timestamp's precision.
    return list(values) if values.dtype.kind in "fmM" else list(values.tolist())


def narwhals_column(series: Any) -> TableColumn:
    """Return a column of polars or Arrow, as a view if it can be."""
    import narwhals as nw

    dtype = series.dtype
    if dtype in (nw.List, nw.Array):
        return np.asarray(series.to_numpy())
    if dtype.is_nested():
        raise TypeError(f"its dtype {dtype} holds more than one value in a row")
    is_viewable = dtype.is_numeric() or dtype in (nw.String, nw.Categorical, nw.Enum)
    if is_viewable and (view := view_arrow(series)):
        return view
    if dtype == nw.Boolean:
        return Numbers(series.fill_null(False).to_numpy(), series.is_null().to_numpy())
    if dtype in (nw.Datetime, nw.Date, nw.Duration):
        first = series.drop_nulls().head(1).to_list() if getattr(dtype, "time_zone", None) else ()
        zone = zone_rules(first[0].tzinfo) if first else None
        return view_times(np.asarray(series.to_numpy()), zone)
    objects = np.fromiter(series.to_list(), object, len(series))
    return without_objects(objects) if dtype == nw.Categorical else objects
