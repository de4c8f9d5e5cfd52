"""Arrays, lists and frames, taken apart into columns without copying their numbers."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import (
    Array,
    Column,
    Numbers,
    TableColumn,
    in_core_dtype,
)
from tabbyboost._input.libraries import (
    is_arrow_array,
    is_instance,
    narwhals_column,
    order_of,
    pandas_column,
    pandas_row,
    pandas_table_column,
    pandas_values,
)


class Container(NamedTuple):
    """A table whose columns are read only when asked for."""

    rows: int
    width: int
    column: Callable[[int], TableColumn]
    labels: Sequence[Any] | None = None
    set_numbers: Callable[[_core.Table], None] | None = None
    """Gives a table all the columns at once, if they are plain numbers."""
    is_all_text: bool = False
    """Whether the container has turned any numbers into text."""
    order: Callable[[int], TableColumn | None] = lambda _: None
    """Gives the levels of a column that is an ordered category."""
    uneven_records: Sequence[Mapping[Any, Any]] | None = None
    """The rows, if they are dicts that differ in their keys."""


def open_container(data: Any) -> Container:
    """Recognise a table of any supported type."""
    if isinstance(data, np.ndarray):
        return _open_array(data)
    if is_instance(data, "pandas", "DataFrame"):
        return _open_pandas(data)
    if is_instance(data, "scipy.sparse", "sparray", "spmatrix"):
        return _open_sparse(data)
    if isinstance(data, Mapping):
        return _open_mapping(data)
    if isinstance(data, list | tuple):
        return _open_rows(data)
    if is_instance(data, "dask.dataframe", "DataFrame"):
        raise TypeError(
            "this needs a table in memory: call compute() on the Dask frame, or fit and predict "
            "with the estimators of tabbyboost.dask"
        )
    if (frame := _as_narwhals(data)) is not None:
        return _open_narwhals(frame)
    if not hasattr(data, "__array__"):
        raise TypeError(f"expected an array, a frame or a list of rows, not {type(data).__name__}")
    return _open_array(np.asarray(data))


def open_column(data: Any) -> Column:
    """Recognise a single column of any supported type."""
    if is_instance(data, "pandas", "Series", "Index"):
        return pandas_column(pandas_values(data))
    if _is_pandas_array(data):
        return pandas_column(data)
    # NumPy would turn Arrow's nulls into other values, and its integers into floats.
    if is_arrow_array(data) and data.null_count:
        return np.fromiter(data.to_pylist(), object, len(data))
    if is_instance(data, "polars", "Series") and data.null_count():
        return np.fromiter(data.to_list(), object, len(data))
    if isinstance(data, list | tuple):
        return np.array(data, dtype=object)
    return _unmask(np.asanyarray(data))


def table_of_row(row: Any) -> Any:
    """Return a table that holds one row."""
    if is_instance(row, "pandas", "Series"):
        return [_with_names(row)]
    if isinstance(row, np.ndarray) and row.ndim == 1:
        return row[None]
    if not isinstance(row, Mapping | list | tuple):
        raise TypeError(f"a row must be a dict, a list or a tuple, not {type(row).__name__}")
    return [row]


def only_row(X: Any, *, has_names: bool) -> Any:
    """Return the row of a plain table that may have just one, or else None."""
    if type(X) is dict:
        return X
    if type(X) is list or (type(X) is np.ndarray and X.ndim == 2):
        return X[0] if len(X) == 1 else None
    if type(X) is not getattr(sys.modules.get("pandas"), "DataFrame", None) or len(X) != 1:
        return None
    values = pandas_row(X)
    if not has_names:
        return values
    by_name = dict(zip(map(str, X.columns.tolist()), values, strict=True))
    return by_name if len(by_name) == len(values) else None


def as_table(X: Any) -> Any:
    """Return X itself, or a table of it if it is a bare row."""
    if isinstance(X, list | tuple):
        is_row = len(X) > 0 and is_single_value(X[0])
    else:
        is_row = type(X) is not np.ndarray and is_instance(X, "pandas", "Series")
    return table_of_row(X) if is_row else X


def take_rows(data: Any, rows: Array) -> Any:
    """Return the rows at these positions of a table or a column."""
    if is_instance(data, "pandas", "DataFrame", "Series"):
        return data.iloc[rows]
    if is_instance(data, "pandas", "Index") or _is_pandas_array(data) or is_arrow_array(data):
        return data.take(rows)
    if is_instance(data, "polars", "Series"):
        return data.gather(rows)
    if is_instance(data, "scipy.sparse", "sparray", "spmatrix"):
        return data.tocsr()[rows]
    if isinstance(data, Mapping | list | tuple):
        return _take_plain(data, rows)
    if not isinstance(data, np.ndarray) and (frame := _as_narwhals(data)) is not None:
        return _without_string_views(frame)[rows].to_native()
    return np.asanyarray(data)[rows]


def is_single_value(value: Any) -> bool:
    """Tell a cell from a row or a column."""
    return isinstance(value, str | bytes) or not hasattr(value, "__len__")


def _is_pandas_array(data: Any) -> bool:
    return is_instance(data, "pandas.api.extensions", "ExtensionArray")


def _as_narwhals(data: Any) -> Any:
    import narwhals as nw

    if is_instance(data, "pyarrow", "RecordBatch"):
        data = sys.modules["pyarrow"].table(data)
    frame = nw.from_native(data, eager_only=True, pass_through=True)
    return frame if isinstance(frame, nw.DataFrame) else None


def _without_string_views(frame: Any) -> Any:
    """Pyarrow cannot take rows from a column of string views."""
    if not is_instance(table := frame.to_native(), "pyarrow", "Table"):
        return frame
    pa = sys.modules["pyarrow"]
    fields = [
        x.with_type(pa.large_string()) if x.type == "string_view" else x for x in table.schema
    ]
    return _as_narwhals(table.cast(pa.schema(fields)))


def _unmask(array: Array) -> Column:
    if not hasattr(array, "mask"):
        return np.asarray(array)
    if array.dtype.kind in "iuf" and array.ndim == 1:
        return Numbers(in_core_dtype(np.asarray(array)), np.ma.getmaskarray(array))
    return np.where(array.mask, np.array(None), np.asarray(array))


def _open_array(array: Array) -> Container:
    if array.ndim == 1 and array.dtype.names:
        names = array.dtype.names
        return Container(len(array), len(names), lambda index: _unmask(array[names[index]]), names)
    if array.ndim != 2:
        raise CatBoostError(
            f"expected rows and columns, but the shape is {array.shape}. Reshape your data: "
            "one row is [row], and one column is values.reshape(-1, 1)"
        )
    if hasattr(array, "mask"):
        return Container(len(array), array.shape[1], lambda index: _unmask(array[:, index]))
    plain, kind = np.asarray(array), array.dtype.kind
    return Container(
        len(plain),
        plain.shape[1],
        lambda index: plain[:, index],
        None,
        (lambda table: table.set_matrix(in_core_dtype(plain))) if kind in "iuf" else None,
        kind in "SUT",
    )


def _open_sparse(matrix: Any) -> Container:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or matrix.shape[0] >= 2**31:
        raise CatBoostError(
            "a sparse matrix must have two dimensions, real values and under 2^31 rows; "
            f"Complex data not supported. This one is {matrix.dtype}, of shape {matrix.shape}"
        )
    if matrix.shape[1] > _core.MAX_COLUMNS:  # Converting it would take memory for each.
        raise CatBoostError(
            f"X has {matrix.shape[1]:,} columns, and the limit is {_core.MAX_COLUMNS:,}"
        )
    by_column = matrix.tocsc()
    if not by_column.has_canonical_format:
        by_column = by_column.copy()
        by_column.sum_duplicates()
    parts = in_core_dtype(by_column.data), by_column.indices, by_column.indptr
    return Container(
        matrix.shape[0],
        matrix.shape[1],
        lambda index: by_column[:, [index]].toarray()[:, 0],
        None,
        lambda table: table.set_sparse(*parts),
    )


def _take_plain(data: Mapping[Any, Any] | list[Any] | tuple[Any, ...], rows: Array) -> Any:
    given = data if isinstance(data, Mapping) else {}
    if data is not given and not (data and isinstance(_with_names(data[0]), Mapping)):
        return [data[row] for row in rows]
    # Dicts may differ in their keys and their order, and a part must have the whole's.
    whole, part = open_container(data), {}
    for index, name in enumerate(whole.labels or ()):
        column = given.get(name)
        is_whole = not (isinstance(column, Mapping) or is_single_value(column))
        part[name] = take_rows(column if is_whole else whole.column(index), rows)
    return part


def _with_names(row: Any) -> Any:
    """Turn a row that names its values into a dict."""
    if is_instance(row, "pandas", "Series"):
        return row.tolist() if row.index.tolist() == list(range(len(row))) else row.to_dict()
    # A named tuple replaces the names that are no identifiers by _1, _2 and so on.
    return row._asdict() if not any(x[0] == "_" for x in getattr(row, "_fields", "_")) else row


def _open_rows(rows: list[Any] | tuple[Any, ...]) -> Container:
    if rows and _with_names(rows[0]) is not rows[0]:
        rows = list(map(_with_names, rows))
    if rows and isinstance(rows[0], Mapping):
        if odd_rows := [index for index, row in enumerate(rows) if not isinstance(row, Mapping)]:
            raise CatBoostError(f"row {odd_rows[0]} is not a dict, as row 0 is")
        names = list(dict.fromkeys(name for row in rows for name in row))

        def column(index: int) -> Array:
            return np.fromiter((row.get(names[index]) for row in rows), object, len(rows))

        is_even = all(len(row) == len(names) for row in rows)
        return Container(
            len(rows), len(names), column, names, uneven_records=None if is_even else rows
        )
    array = np.array(rows, dtype=object)
    if array.ndim == 3:  # Every value is a vector.
        return Container(len(array), array.shape[1], lambda index: array[:, index])
    if array.ndim == 1 and rows and np.ndim(rows[0]) == 1:
        odd = next(index for index, row in enumerate(rows) if np.shape(row) != np.shape(rows[0]))
        raise CatBoostError(f"row {odd} does not have {len(rows[0])} values, as row 0 does")
    return _open_array(array)


def _open_mapping(columns: Mapping[Any, Any]) -> Container:
    names = list(columns)
    if names and all(map(is_single_value, columns.values())):
        return _open_rows([columns])
    lengths = [None if is_single_value(columns[name]) else len(columns[name]) for name in names]
    for name, length in zip(names, lengths, strict=True):
        if length is None or length != lengths[0]:
            raise CatBoostError(
                f"column {name!r} has the length {length}, but a dict must hold equally long "
                "columns, or the values of one row"
            )

    def column(index: int) -> TableColumn:
        values = columns[names[index]]
        if isinstance(values, Mapping):  # As DataFrame.to_dict() gives them, by index.
            values = [values.get(key) for key in columns[names[0]]]
        if is_instance(values, "pyarrow", "Array"):
            values = sys.modules["pyarrow"].chunked_array([values])
        if is_instance(values, "pandas", "Series"):
            return pandas_table_column(pandas_values(values))
        if is_instance(values, "polars", "Series") or is_instance(
            values, "pyarrow", "ChunkedArray"
        ):
            import narwhals as nw

            return narwhals_column(nw.from_native(values, series_only=True))
        if _is_pandas_array(values):
            return pandas_table_column(values)
        return open_column(values)

    rows = lengths[0] or 0 if names else 0
    return Container(rows, len(names), column, names, order=lambda i: order_of(columns[names[i]]))


def _open_pandas(frame: Any) -> Container:
    # The public ways to a column build a series, which takes as long as predicting a hundred rows.
    array_of = getattr(frame, "_get_column_array", lambda i: pandas_values(frame.iloc[:, i]))
    labels = frame.columns.tolist()
    return Container(
        len(frame),
        len(labels),
        lambda index: pandas_table_column(array_of(index)),
        labels,
        order=lambda index: order_of(array_of(index)),
    )


def _open_narwhals(frame: Any) -> Container:
    names = frame.columns
    return Container(
        len(frame),
        len(names),
        lambda index: narwhals_column(frame.get_column(names[index])),
        names,
        order=lambda index: order_of(frame.get_column(names[index]).to_native()),
    )
