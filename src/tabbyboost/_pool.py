"""A table with its labels, binned once for any number of fits."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.containers import Container, open_container, take_rows
from tabbyboost._input.schema import Schema, Selection, learn_schema
from tabbyboost._input.targets import Floats, read_baseline, read_labels, read_weights
from tabbyboost._keywords import also_takes
from tabbyboost._parameters import PARAMETERS


class Binning(NamedTuple):
    """What decides how a table is binned."""

    schema: Schema
    border_count: int
    one_hot_max_size: int
    levels_are_numbers: list[bool]
    """For each column, whether an earlier model has settled that."""


class Rows:
    """A table and all that comes with it, as the caller gave them."""

    def __init__(
        self,
        data: Any,
        label: Any = None,
        weight: Any = None,
        baseline: Any = None,
        group_id: Any = None,
        group_weight: Any = None,
    ) -> None:
        self._data, self._label, self._group_id = data, label, group_id
        self._weight, self._baseline = weight, baseline
        self._container = open_container(data)
        if group_weight is not None:
            if weight is not None or group_id is None:
                raise CatBoostError(
                    "group_weight needs group_id, and takes the place of row weights"
                )
            self._weight = read_weights(group_weight, self._container.rows, "group_weight")

    def _learn(self, cat_features: Selection, ignored: Selection) -> tuple[Schema, _core.Table]:
        return learn_schema(self._container, cat_features, ignored)

    def _read(self, schema: Schema, argument: str, owner: str) -> _core.Table:
        return schema.read(self._container, argument, owner)

    def _bin(
        self, table: _core.Table, weights: Floats | None, settings: Binning, threads: int
    ) -> _core.BinnedRows:
        schema, border_count, one_hot_max_size, levels_are_numbers = settings
        features = schema.features()
        for feature, are_numbers in zip(features, levels_are_numbers, strict=True):
            feature.levels_are_numbers = are_numbers
        return _core.BinnedRows(table, weights, features, border_count, one_hot_max_size, threads)


class Pool(Rows):
    """A table with its labels, for ``fit``, ``eval_set``, ``predict`` and `cv`.

    The first fit bins the table, and later ones reuse that unless ``border_count``,
    ``one_hot_max_size``, the kinds of the columns or the rows of weight zero differ. The pool
    views the caller's arrays without copying them, so they must not change while it is in use.

    Parameters
    ----------
    data : array, frame, sparse matrix or list of rows
    label : array-like of shape (n,) or (n, n_targets), optional
    cat_features : list of int or str, optional
        Columns to treat as categorical, besides those of text or of a category dtype.
    weight : array-like of shape (n,), optional
    baseline : array-like of shape (n,) or (n, n_outputs), optional
        Raw scores that the model adds to, in training and in prediction.
    group_id : array-like of shape (n,), optional
        Rows with one id, in any order, are ranked together. They are also held out, permuted and
        sampled together, and their statistics never see each other's labels.
    group_weight : array-like of shape (n,), optional
        Another name for `weight`, since a group weighs the mean of its rows.
    feature_names : list of str, optional
        Names for the columns, in place of any that they have.

    Examples
    --------
    >>> Pool([[1, "a"], [2, "b"]], [0, 1], feature_names=["x", "kind"]).get_cat_feature_indices()
    [1]
    """

    __module__ = "tabbyboost"
    _binned: tuple[Any, _core.BinnedRows] | None = None

    @also_takes("thread_count")
    def __init__(
        self,
        data: Any,
        label: Any = None,
        cat_features: Iterable[int | str] | None = None,
        *,
        weight: Any = None,
        baseline: Any = None,
        group_id: Any = None,
        group_weight: Any = None,
        feature_names: Iterable[str] | None = None,
    ) -> None:
        super().__init__(data, label, weight, None, group_id, group_weight)
        if feature_names is not None:
            self._container = _renamed(self._container, list(feature_names))
        listed = PARAMETERS["cat_features"].check(cat_features)
        self._schema, self._table = learn_schema(self._container, listed)
        if label is not None and len(label) != self.num_row():
            raise CatBoostError(f"label has {len(label)} rows, but data has {self.num_row()}")
        if group_id is not None:
            read_labels(group_id, self.num_row(), "group_id")
        self.set_weight(self._weight)
        self.set_baseline(baseline)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._container.rows, self._container.width

    def num_row(self) -> int:
        """Return the number of rows."""
        return self._container.rows

    def num_col(self) -> int:
        """Return the number of columns."""
        return self._container.width

    def get_label(self) -> Array | None:
        """Return the labels, if there are any."""
        return None if self._label is None else np.asarray(self._label)

    def get_weight(self) -> Floats:
        """Return each row's weight."""
        return np.ones(self.num_row()) if self._weight is None else np.array(self._weight)

    def get_baseline(self) -> Floats:
        """Return the baseline, of shape (n, n_outputs), or (n, 0) if there is none."""
        return np.empty((self.num_row(), 0)) if self._baseline is None else np.array(self._baseline)

    def get_feature_names(self) -> list[str]:
        """Return the columns' names, or their positions as text if they have none."""
        return list(self._schema.names)

    def get_cat_feature_indices(self) -> list[int]:
        """Return the positions of the categorical columns."""
        return [index for index, kind in enumerate(self._schema.is_categorical) if kind]

    def set_weight(self, weight: Any) -> "Pool":
        """Replace the weights, and return the pool."""
        self._weight = read_weights(weight, self.num_row(), "weight")
        return self

    def set_baseline(self, baseline: Any) -> "Pool":
        """Replace the baseline, and return the pool."""
        self._baseline = read_baseline(baseline, self.num_row())
        return self

    def slice(self, rindex: Any) -> "Pool":
        """Return a pool of the rows at these positions, whose columns keep their kinds."""
        rows = np.arange(self.num_row())[rindex]
        if rows.ndim != 1 or not len(rows):
            raise CatBoostError("rindex must list at least one row")
        return _rebuild(
            self._schema, *(x if x is None else take_rows(x, rows) for x in self._parts())
        )

    def __len__(self) -> int:
        return self.num_row()

    def __repr__(self) -> str:
        return f"<Pool of {self.num_row()} rows and {self.num_col()} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._schema, *self._parts())

    def _parts(self) -> tuple[Any, ...]:
        return self._data, self._label, self._weight, self._baseline, self._group_id

    def _learn(self, cat_features: Selection, ignored: Selection) -> tuple[Schema, _core.Table]:
        schema = self._schema.narrowed(cat_features, ignored)
        return schema, self._read(schema, "X", "the model")

    def _read(self, schema: Schema, argument: str, owner: str) -> _core.Table:
        return self._table if schema == self._schema else super()._read(schema, argument, owner)

    def _bin(
        self, table: _core.Table, weights: Floats | None, settings: Binning, threads: int
    ) -> _core.BinnedRows:
        key = settings, b"" if weights is None else np.flatnonzero(weights == 0).tobytes()
        cached = self._binned
        if cached is None or cached[0] != key:
            cached = self._binned = key, super()._bin(table, weights, settings, threads)
        return cached[1]


def as_rows(X: Any, argument: str = "X", **columns: Any) -> Rows:
    """Bundle a table with its label, weight and so on, which a pool must bring itself."""
    if not isinstance(X, Rows):
        return Rows(X, **columns)
    if given := [name for name, column in columns.items() if column is not None]:
        raise CatBoostError(f"{argument} is a Pool, so it must hold the {given[0]} itself")
    return X


def take_pool(X: Any, y: Any, fit_arguments: dict[str, Any]) -> Pool:
    """Return a pool, removing from a fit's arguments those that have a value for each row."""
    columns = {x: fit_arguments.pop(x, None) for x in ("baseline", "group_id", "group_weight")}
    columns |= {"label": y, "weight": fit_arguments.pop("sample_weight", None)}
    return cast(Pool, as_rows(X, **columns)) if isinstance(X, Pool) else Pool(X, **columns)


def list_eval_sets(eval_set: Any, longest: int = 3) -> Sequence[Any]:
    """Return the pools and tuples that an ``eval_set`` holds."""

    def is_set(item: Any) -> bool:
        return isinstance(item, Rows) or (
            isinstance(item, tuple | list) and 2 <= len(item) <= longest
        )

    def is_whole_set(item: Any) -> bool:
        return isinstance(item, Rows) or (is_set(item) and len(getattr(item[0], "shape", ())) == 2)

    if eval_set is None:
        return []
    # Scripts also write one set as [X, y], and several as a tuple.
    are_several = isinstance(eval_set, list) and all(map(is_set, eval_set))
    are_pools = isinstance(eval_set, tuple) and all(map(is_whole_set, eval_set))
    items = eval_set if are_several or are_pools else [eval_set]
    if not all(map(is_set, items)):
        raise TypeError("eval_set must be a tuple (X, y), a Pool, or a list of those")
    return list(items)


def open_eval_sets(eval_set: Any) -> list[Rows]:
    """Return the rows of each table of an ``eval_set``."""
    return [item if isinstance(item, Rows) else Rows(*item) for item in list_eval_sets(eval_set)]


def _renamed(container: Container, names: list[str]) -> Container:
    if len(names) != container.width:
        raise CatBoostError(f"feature_names has {len(names)} names for {container.width} columns")
    return container._replace(labels=names)


def _rebuild(schema: Schema, *parts: Any) -> Pool:
    """Make a pool of parts that have been checked, with columns whose kinds are known."""
    pool = Pool.__new__(Pool)
    Rows.__init__(pool, *parts)
    if schema.is_named:
        pool._container = _renamed(pool._container, list(schema.names))
    pool._schema, pool._table = schema, schema.read(pool._container)
    return pool
