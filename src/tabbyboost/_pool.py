"""A table with its labels, binned once for any number of fits."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import numpy as np

from tabbyboost import _core
from tabbyboost._compat.pool_files import read_pool_file
from tabbyboost._errors import CatBoostError
from tabbyboost._files import FilePath
from tabbyboost._input.columns import Array
from tabbyboost._input.dataset import CachedDataset, Dataset
from tabbyboost._input.groups import in_time_order, read_groups, read_times
from tabbyboost._input.learning import Declarations
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats, read_baseline, read_weights
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.keywords import also_takes


class Pool:
    """A table with its labels, for ``fit``, ``eval_set``, ``predict`` and `cv`.

    The first fit bins the table, and later ones reuse that unless ``border_count``,
    ``one_hot_max_size``, the kinds of the columns or the rows' weights differ. The pool views the
    caller's arrays without copying them, so they must not change while it is in use.

    Parameters
    ----------
    data : array, frame, sparse matrix, list of rows or path
    label : array-like of shape (n,) or (n, n_targets), optional
    cat_features : list of int or str, optional
        Columns to treat as categorical, besides those of short text or of a category dtype.
    text_features, embedding_features, column_formats : optional
        As for the estimators, whose own values come first.
    weight : array-like of shape (n,), optional
    baseline : array-like of shape (n,) or (n, n_outputs), optional
        Raw scores that the model adds to, in training and in prediction.
    group_id : array-like of shape (n,), optional
        Rows with one id, in any order, are ranked together. They are also held out, permuted and
        sampled together, and their statistics never see each other's labels.
    group_weight : array-like of shape (n,), optional
        Another name for `weight`, since a group weighs the mean of its rows.
    timestamp : str or array-like of shape (n,), optional
        The rows' times, or the name of their column: numbers, dates or ISO 8601 text. Statistics
        then see only earlier times, and the latest rows are held out to choose the tree count.
    feature_names : list of str, optional
        Names for the columns, in place of any that they have.
    column_description, delimiter, has_header : optional
        For a path: CatBoost's file of column types, and how the table is written. By default the
        label is the first column, fields are parted by tabs, and there is no header.

    Examples
    --------
    >>> Pool([[1, "a"], [2, "b"]], [0, 1], feature_names=["x", "kind"]).get_cat_feature_indices()
    [1]
    """

    __module__ = "tabbyboost"

    @also_takes("thread_count")
    def __init__(
        self,
        data: Any,
        label: Any = None,
        cat_features: Iterable[int | str] | None = None,
        *,
        text_features: Iterable[int | str] | None = None,
        embedding_features: Iterable[int | str] | None = None,
        column_formats: Mapping[int | str, str] | None = None,
        weight: Any = None,
        baseline: Any = None,
        group_id: Any = None,
        group_weight: Any = None,
        timestamp: Any = None,
        feature_names: Iterable[str] | None = None,
        column_description: FilePath | None = None,
        delimiter: str = "\t",
        has_header: bool = False,
    ) -> None:
        if isinstance(data, str | os.PathLike):
            given = {name: x for name, x in locals().items() if x is not None and name != "self"}
            layout = column_description, given.pop("delimiter"), given.pop("has_header")
            given.pop("column_description", None)
            Pool.__init__(self, **read_pool_file(given.pop("data"), *layout) | given)
            return
        if column_description is not None:
            raise CatBoostError("column_description describes a file, but data is not a path")
        self._dataset = CachedDataset(
            *(data, label, weight, None, group_id, timestamp),
            group_weight=group_weight,
            declared=Declarations(
                PARAMETERS["cat_features"].check(cat_features),
                PARAMETERS["text_features"].check(text_features),
                PARAMETERS["embedding_features"].check(embedding_features),
                column_formats=PARAMETERS["column_formats"].check(column_formats),
            ),
            names=None if feature_names is None else list(feature_names),
        )
        if label is not None and len(label) != self.num_row():
            raise CatBoostError(f"label has {len(label)} rows, but data has {self.num_row()}")
        groups, times = read_groups(self._dataset, None), read_times(self._dataset)
        if times is not None:
            in_time_order(groups, times)  # Faults show now, and not at the first fit.
        self.set_weight(self._dataset.weight)
        self.set_baseline(baseline)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._dataset.container.rows, self._dataset.container.width

    def num_row(self) -> int:
        """Return the number of rows."""
        return self._dataset.container.rows

    def num_col(self) -> int:
        """Return the number of columns."""
        return self._dataset.container.width

    def get_label(self) -> Array | None:
        """Return the labels, if there are any."""
        return None if self._dataset.label is None else np.asarray(self._dataset.label)

    def get_weight(self) -> Floats:
        """Return each row's weight."""
        weight = self._dataset.weight
        return np.ones(self.num_row()) if weight is None else np.array(weight)

    def get_baseline(self) -> Floats:
        """Return the baseline, of shape (n, n_outputs), or (n, 0) if there is none."""
        baseline = self._dataset.baseline
        return np.empty((self.num_row(), 0)) if baseline is None else np.array(baseline)

    def get_feature_names(self) -> list[str]:
        """Return the columns' names, or their positions as text if they have none."""
        return list(self._dataset.schema.names)

    def get_cat_feature_indices(self) -> list[int]:
        """Return the positions of the categorical columns."""
        return self._dataset.schema.categorical_positions()

    def get_text_feature_indices(self) -> list[int]:
        """Return the positions of the columns of free text."""
        return self._dataset.schema.positions_holding(_core.Content.TEXT)

    def get_embedding_feature_indices(self) -> list[int]:
        """Return the positions of the columns of vectors."""
        return self._dataset.schema.positions_holding(_core.Content.VECTORS)

    def set_weight(self, weight: Any) -> Pool:
        """Replace the weights, and return the pool."""
        self._dataset.weight = read_weights(weight, self.num_row(), "weight")
        return self

    def set_baseline(self, baseline: Any) -> Pool:
        """Replace the baseline, and return the pool."""
        self._dataset.baseline = read_baseline(baseline, self.num_row())
        return self

    def slice(self, rindex: Any) -> Pool:
        """Return a pool of the rows at these positions, whose columns keep their kinds."""
        return _pool_of(self._dataset.take(rindex))

    def __len__(self) -> int:
        return self.num_row()

    def __repr__(self) -> str:
        return f"<Pool of {self.num_row()} rows and {self.num_col()} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._dataset.schema, *self._dataset.parts())


def as_dataset(X: Any, **columns: Any) -> Dataset:
    """Bundle a table with its label, weight and so on, which a pool must bring itself."""
    if not isinstance(X, Pool | Dataset):
        return Dataset(X, **columns)
    if given := [name for name, column in columns.items() if column is not None]:
        raise CatBoostError(f"X is a Pool, so it must hold the {given[0]} itself")
    return X._dataset if isinstance(X, Pool) else X  # noqa: SLF001


def take_dataset(
    X: Any, y: Any, fit_arguments: dict[str, Any], parameters: Mapping[str, Any]
) -> CachedDataset:
    """Return a dataset for many fits, removing from the arguments those that belong to it."""
    names = "baseline", "group_id", "group_weight", "timestamp"
    columns = {name: fit_arguments.pop(name, None) for name in names}
    columns |= {"label": y, "weight": fit_arguments.pop("sample_weight", None)}
    if isinstance(X, Pool):
        return cast(CachedDataset, as_dataset(X, **columns))
    for name in ("embedding_features", "column_formats"):  # A pool may not be readable without.
        columns[name] = fit_arguments.get(name, parameters[name])
    return cast(CachedDataset, as_dataset(Pool(X, **columns)))


def list_eval_sets(eval_set: Any, longest: int = 3) -> Sequence[Any]:
    """Return the pools and tuples that an ``eval_set`` holds."""

    def is_set(item: Any) -> bool:
        return isinstance(item, Pool) or (
            isinstance(item, tuple | list) and 2 <= len(item) <= longest
        )

    def is_whole_set(item: Any) -> bool:
        return isinstance(item, Pool) or (is_set(item) and len(getattr(item[0], "shape", ())) == 2)

    if eval_set is None:
        return []
    # Scripts also write one set as [X, y], and several as a tuple.
    are_several = isinstance(eval_set, list) and all(map(is_set, eval_set))
    are_pools = isinstance(eval_set, tuple) and all(map(is_whole_set, eval_set))
    items = eval_set if are_several or are_pools else [eval_set]
    if not all(map(is_set, items)):
        raise TypeError("eval_set must be a tuple (X, y), a Pool, or a list of those")
    return list(items)


def open_eval_sets(eval_set: Any) -> list[Dataset]:
    """Return the datasets that an ``eval_set`` holds."""
    return [as_dataset(x) if isinstance(x, Pool) else Dataset(*x) for x in list_eval_sets(eval_set)]


def _pool_of(dataset: CachedDataset) -> Pool:
    pool = Pool.__new__(Pool)
    vars(pool).update(_dataset=dataset)
    return pool


def _rebuild(schema: Schema, *parts: Any) -> Pool:
    """Unpickle a pool. Saved pickles name this function and `Schema`, so neither may move."""
    if isinstance(schema.readings, tuple):
        return _pool_of(CachedDataset(*parts, schema=schema))
    # Release 0.1.0 had no readings, so they are learned now.
    declared = Declarations(np.flatnonzero(schema.is_categorical).tolist())
    names = list(schema.names) if schema.is_named else None
    return _pool_of(CachedDataset(*parts, declared=declared, names=names))
