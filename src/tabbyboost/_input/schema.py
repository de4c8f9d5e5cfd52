"""The names and kinds of a model's columns, and reading tables to match them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input import columns
from tabbyboost._input.columns import Array, Codes, Column
from tabbyboost._input.containers import Container, open_container


class Schema(NamedTuple):
    """What a fit learned about its columns."""

    names: tuple[str, ...]
    is_categorical: tuple[bool, ...]
    is_named: bool
    """Whether the names are the caller's. Otherwise they are positions."""

    def read(self, data: Any, argument: str = "X", owner: str = "the model") -> _core.Table:
        """Read a table with these columns: by name if both have names, and otherwise in order."""
        container = open_container(data)
        if self.is_named and container.labels is not None:
            positions = self._find(container.labels, argument)
        elif container.width == len(self.names):
            positions = list(range(container.width))
        else:
            raise CatBoostError(
                f"{argument} has {container.width} features, but {owner} is expecting "
                f"{len(self.names)} features as input"
            )
        table = _core.Table(container.rows)
        in_order = positions == list(range(container.width))
        if container.matrix is not None and in_order and not self._needs_text(container):
            table.add_matrix(container.matrix)
            return table
        for name, position, kind in zip(self.names, positions, self.is_categorical, strict=True):
            _add_column(table, container, position, kind, f"column {name!r} of {argument}")
        return table

    def names_array(self) -> Array:
        """Return scikit-learn's ``feature_names_in_``, which is absent if there were no names."""
        if not self.is_named:
            raise AttributeError("the training table had no column names")
        return np.array(self.names, dtype=object)

    def _needs_text(self, container: Container) -> bool:
        """Tell whether a matrix has boolean categories, which the core would spell as numbers."""
        matrix = container.matrix
        return matrix is not None and matrix.dtype == bool and any(self.is_categorical)

    def _find(self, labels: list[Any], argument: str) -> list[int]:
        names = [str(label) for label in labels]
        position_of = {name: position for position, name in enumerate(names)}
        if absent := [name for name in self.names if name not in position_of]:
            raise CatBoostError(f"{argument} lacks the columns {absent}")
        if len(position_of) < len(names):
            _refuse_duplicates([name for name in names if name in set(self.names)], argument)
        return [position_of[name] for name in self.names]


def learn_schema(
    data: Any, cat_features: Iterable[int | str] | None, *, all_categorical: bool = False
) -> tuple[Schema, _core.Table]:
    """Read a training table. Text and category columns are categorical without being listed."""
    container = open_container(data)
    if container.rows == 0 or container.width == 0:
        lacking = "sample(s)" if container.rows == 0 else "feature(s)"
        raise CatBoostError(
            f"X has 0 {lacking} (shape={container[:2]}) while a minimum of 1 is required."
        )
    is_named = container.labels is not None
    names = tuple(map(str, container.labels or range(container.width)))
    _refuse_duplicates(names, "X")
    listed = {_position(feature, names, is_named) for feature in cat_features or ()}
    kinds = [all_categorical or position in listed for position in range(container.width)]
    if container.matrix is not None:
        schema = Schema(names, tuple(kinds), is_named)
        return schema, schema.read(container.matrix)
    table = _core.Table(container.rows)
    found = tuple(
        _add_column(table, container, position, kind or None, f"column {name!r} of X")
        for position, (name, kind) in enumerate(zip(names, kinds, strict=True))
    )
    return Schema(names, found, is_named), table


def _refuse_duplicates(names: Iterable[str], argument: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise CatBoostError(f"{argument} has more than one column named each of {repeated}")


def _position(feature: int | str, names: tuple[str, ...], is_named: bool) -> int:
    if isinstance(feature, int):
        if 0 <= feature < len(names):
            return feature
        raise CatBoostError(f"cat_features has the index {feature}, but X has {len(names)} columns")
    if is_named and feature in names:
        return names.index(feature)
    reason = "is not a column of X" if is_named else "needs an X with column names"
    raise CatBoostError(f"cat_features has the name {feature!r}, which {reason}")


def _add_column(
    table: _core.Table, container: Container, position: int, is_categorical: bool | None, where: str
) -> bool:
    """Add a column of the given kind, or of its own if None, and tell whether it is categorical."""
    try:
        column: Column = container.column(position)
        if is_categorical is None:
            column = columns.infer(column)
            is_categorical = isinstance(column, Codes)
        typed = columns.as_categorical(column) if is_categorical else columns.as_numeric(column)
        if isinstance(typed, Codes):
            table.add_codes(*typed)
        elif typed.values.dtype.kind in "mM":
            table.add_numbers(*columns.as_integer_times(typed.values))
        else:
            table.add_numbers(*typed, unit=1)
    except ValueError as error:
        raise CatBoostError(f"{where}: {error}") from None
    except TypeError as error:
        raise TypeError(f"{where}: {error}") from None
    return is_categorical
