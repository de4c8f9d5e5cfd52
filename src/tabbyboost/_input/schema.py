"""The names and kinds of a model's columns, and reading tables to match them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input import columns
from tabbyboost._input.columns import Array
from tabbyboost._input.containers import Container
from tabbyboost._input.kinds import with_own_kind

Selection = Iterable[int | str] | None


class Schema(NamedTuple):
    """What a fit learned about its columns."""

    names: tuple[str, ...]
    is_categorical: tuple[bool, ...]
    is_ignored: tuple[bool, ...]
    is_named: bool
    """Whether the names are the caller's. Otherwise they are positions."""

    def read(
        self, container: Container, argument: str = "X", owner: str = "the model"
    ) -> _core.Table:
        """Read a table with these columns: by name if both have names, and otherwise in order."""
        positions: Sequence[int] = range(len(self.names))
        if self.is_named and container.labels is not None:
            positions = self._find(container.labels, argument)
        elif container.width != len(self.names):
            raise CatBoostError(
                f"{argument} has {container.width} features, but {owner} is expecting "
                f"{len(self.names)} features as input"
            )
        table = _core.Table(container.rows, len(self.names))
        is_set = container.set_numbers is not None and positions == range(container.width)
        if container.set_numbers is not None and is_set:
            container.set_numbers(table)
            if not any(self.is_categorical) and not any(self.is_ignored):
                return table
        for index, kind in enumerate(self.is_categorical):
            if self.is_ignored[index]:
                table.clear_column(index)
            elif kind or not is_set:
                where = self.names[index], argument
                table.set_column(index, _read_column(container, positions[index], kind, where)[0])
        return table

    def positions(self, selection: Selection, parameter: str) -> set[int]:
        """Find the columns that a parameter lists by index or name."""
        found = set()
        position_of = {name: index for index, name in enumerate(self.names if selection else ())}
        for column in selection or ():
            if isinstance(column, int) and column >= len(self.names):
                raise CatBoostError(
                    f"{parameter} has the index {column}, but X has {len(self.names)} columns"
                )
            if isinstance(column, str) and not (self.is_named and column in position_of):
                reason = "is not a column of X" if self.is_named else "needs an X with column names"
                raise CatBoostError(f"{parameter} has the name {column!r}, which {reason}")
            found.add(column if isinstance(column, int) else position_of[column])
        return found

    def names_array(self) -> Array:
        """Return scikit-learn's ``feature_names_in_``, which is absent if there were no names."""
        if not self.is_named:
            raise AttributeError("the training table had no column names")
        return np.array(self.names, dtype=object)

    def _find(self, labels: Sequence[Any], argument: str) -> Sequence[int]:
        names = tuple(map(str, labels))
        if names == self.names:
            return range(len(names))
        position_of = {name: position for position, name in enumerate(names)}
        needed = [x for x, ignored in zip(self.names, self.is_ignored, strict=True) if not ignored]
        if absent := [name for name in needed if name not in position_of]:
            raise CatBoostError(f"{argument} lacks the columns {absent}")
        if len(position_of) < len(names):
            _refuse_duplicates(filter(set(needed).__contains__, names), argument)
        return [position_of.get(name, -1) for name in self.names]


def learn_schema(
    container: Container, cat_features: Selection, ignored_features: Selection = None
) -> tuple[Schema, _core.Table]:
    """Read a training table. Text and category columns are categorical without being listed."""
    if container.rows == 0 or container.width == 0:
        lacking = "sample(s)" if container.rows == 0 else "feature(s)"
        raise CatBoostError(
            f"X has 0 {lacking} (shape={container[:2]}) while a minimum of 1 is required."
        )
    every = range(container.width)
    names = tuple(map(str, container.labels or every))
    _refuse_duplicates(names, "X")
    schema = Schema(names, (), (), container.labels is not None)
    ignored = schema.positions(ignored_features, "ignored_features")
    kinds = schema.positions(cat_features, "cat_features") - ignored
    schema = schema._replace(
        is_categorical=tuple(index in kinds for index in every),
        is_ignored=tuple(index in ignored for index in every),
    )
    if container.set_numbers is not None:
        return schema, schema.read(container)
    table = _core.Table(container.rows, container.width)
    found = [False] * container.width
    for index in every:
        if index not in ignored:
            where = names[index], "X"
            column, found[index] = _read_column(container, index, index in kinds or None, where)
            table.set_column(index, column)
    return schema._replace(is_categorical=tuple(found)), table


def _refuse_duplicates(names: Iterable[str], argument: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise CatBoostError(f"{argument} has more than one column named each of {repeated}")


def _read_column(
    container: Container, position: int, is_categorical: bool | None, where: tuple[str, str]
) -> tuple[_core.Column, bool]:
    """Read a column as the given kind, or as its own if None, and tell which kind that is."""
    try:
        column = container.column(position)
        if is_categorical is None:
            column, is_categorical = with_own_kind(column, where[0], container.is_all_text)
        return columns.for_core(column, is_categorical), is_categorical
    except (ValueError, TypeError) as error:
        kind = TypeError if isinstance(error, TypeError) else CatBoostError
        raise kind(f"column {where[0]!r} of {where[1]}: {error}") from None
