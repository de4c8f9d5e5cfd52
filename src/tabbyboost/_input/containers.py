"""Arrays, lists and frames, taken apart into columns without copying their numbers."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array, Codes, Column, Numbers, in_core_dtype

_SHORT_FRAME_ROWS = 10_000
_COLUMNS_WORTH_A_BLOCK = 8


class Container(NamedTuple):
    """A table whose columns are read only when asked for."""

    rows: int
    width: int
    column: Callable[[int], Column]
    labels: list[Any] | None = None
    matrix: Array | None = None
    """All the columns at once, if they are plain numbers."""


def open_container(data: Any) -> Container:
    """Recognise a table of any supported type."""
    if isinstance(data, np.ndarray):
        return _open_array(data)
    if _is_instance(data, "pandas", "DataFrame"):
        return _open_pandas(data)
    if _is_instance(data, "scipy.sparse", "sparray", "spmatrix"):
        raise TypeError("sparse matrices are not supported; pass a dense array or a frame")
    if isinstance(data, Mapping):
        return _open_mapping(data)
    if isinstance(data, list | tuple):
        return _open_rows(data)

    import narwhals as nw

    frame = nw.from_native(data, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return Container(*frame.shape, lambda i: _narwhals_column(frame[:, i]), frame.columns)
    if not hasattr(data, "__array__"):
        raise TypeError(f"expected an array, a frame or a list of rows, not {type(data).__name__}")
    return _open_array(np.asarray(data))


def open_column(data: Any) -> Column:
    """Recognise a single column of any supported type."""
    if _is_instance(data, "pandas", "Series"):
        return _pandas_column(data)
    if isinstance(data, list | tuple):
        return np.array(data, dtype=object)
    return _unmask(np.asanyarray(data))


def _is_instance(data: Any, module: str, *names: str) -> bool:
    """Check a type without importing its library."""
    loaded = sys.modules.get(module)
    return any(isinstance(data, getattr(loaded, name, ())) for name in names)


def _unmask(array: Array) -> Array:
    if hasattr(array, "mask"):
        return np.where(array.mask, np.array(None), np.asarray(array))
    return np.asarray(array)


def _open_array(array: Array) -> Container:
    array = _unmask(array)
    if array.ndim == 1 and array.dtype.names:
        names = list(array.dtype.names)
        return Container(len(array), len(names), lambda index: array[names[index]], names)
    if array.ndim != 2:
        raise CatBoostError(
            f"expected rows and columns, but the shape is {array.shape}. Reshape your data: "
            "one row is [row], and one column is values.reshape(-1, 1)"
        )
    matrix = in_core_dtype(array) if array.dtype.kind in "biuf" else None
    return Container(len(array), array.shape[1], lambda index: array[:, index], None, matrix)


def _open_rows(rows: list[Any] | tuple[Any, ...]) -> Container:
    if rows and isinstance(rows[0], Mapping):
        names = dict.fromkeys(name for row in rows for name in row)
        return _open_mapping({name: [row.get(name) for row in rows] for name in names})
    array = np.array(rows, dtype=object)
    if array.ndim == 1 and rows and np.ndim(rows[0]) == 1:
        odd = next(index for index, row in enumerate(rows) if np.shape(row) != np.shape(rows[0]))
        raise CatBoostError(f"row {odd} does not have {len(rows[0])} values, as row 0 does")
    return _open_array(array)


def _open_mapping(columns: Mapping[Any, Any]) -> Container:
    names = list(columns)
    lengths = [np.shape(columns[name]) for name in names]
    for name, length in zip(names, lengths, strict=True):
        if len(length) != 1 or length != lengths[0]:
            raise CatBoostError(
                f"column {name!r} has the shape {length}, but a dict must hold equally long "
                "columns; one row is [row]"
            )
    rows = lengths[0][0] if names else 0
    return Container(rows, len(names), lambda index: open_column(columns[names[index]]), names)


def _open_pandas(frame: Any) -> Container:
    labels, dtypes = frame.columns.tolist(), frame.dtypes.tolist()
    # Taking one column from pandas costs as much as copying thousands of values, so in a short
    # frame, the many numeric columns of one dtype are taken together.
    blocks: dict[Any, list[int]] = {}
    for index, dtype in enumerate(dtypes if len(frame) <= _SHORT_FRAME_ROWS else ()):
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            blocks.setdefault(dtype, []).append(index)
    if [len(indices) for indices in blocks.values()] == [len(labels)]:
        return _open_array(frame.to_numpy())._replace(labels=labels)
    taken: dict[int, Array] = {}
    for indices in blocks.values():
        if len(indices) >= _COLUMNS_WORTH_A_BLOCK:
            taken.update(zip(indices, frame.take(indices, axis=1).to_numpy().T, strict=True))
    by_label = frame.columns.is_unique

    def column(index: int) -> Column:
        if index in taken:
            return taken[index]
        return _pandas_column(frame[labels[index]] if by_label else frame.iloc[:, index])

    return Container(len(frame), len(labels), column, labels)


def _pandas_column(series: Any) -> Column:
    dtype, array = series.dtype, series.array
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
    if dtype.type is str or dtype.name.startswith("dictionary"):
        codes, levels = array.factorize()
        return Codes(codes, _pandas_levels(levels))
    return np.asarray(array.to_numpy(object))


def _pandas_levels(levels: Any) -> list[Any]:
    values = levels.to_numpy()
    # Python's own types would change a float32's digits and a timestamp's precision.
    return list(values) if values.dtype.kind in "fmM" else list(values.tolist())


def _narwhals_column(series: Any) -> Column:
    import narwhals as nw

    dtype = series.dtype
    if dtype.is_integer() or dtype == nw.Boolean:
        if series.null_count() == 0:
            return np.asarray(series.to_numpy())
        filled = series.fill_null(False if dtype == nw.Boolean else 0)
        return Numbers(filled.to_numpy(), series.is_null().to_numpy())
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        text = series.cast(nw.String)
        levels = text.drop_nulls().unique().to_list()
        if not levels:
            return Codes(np.full(len(text), -1), levels)
        codes = text.replace_strict(levels, range(len(levels)), return_dtype=nw.Int32)
        return Codes(codes.fill_null(-1).to_numpy(), levels)
    if dtype.is_nested():
        raise TypeError(f"its dtype {dtype} holds more than one value in a row")
    return np.asarray(series.to_numpy())
