"""The names and kinds of a model's columns, and reading tables to match them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input import columns
from tabbyboost._input.columns import Array
from tabbyboost._input.containers import Container
from tabbyboost._input.contents import BLANK, PLAIN, find_content, is_blank, with_content
from tabbyboost._input.detection import with_own_kind

Selection = Iterable[int | str] | None


class Schema(NamedTuple):
    """What a fit learned about its columns."""

    names: tuple[str, ...]
    is_categorical: tuple[bool, ...]
    is_ignored: tuple[bool, ...]
    is_named: bool
    """Whether the names are the caller's. Otherwise they are positions."""
    contents: Mapping[str, str] | None = None
    """By name, for the columns that are not plain; None if that is not known."""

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
            if not (any(self.is_categorical) or any(self.is_ignored) or self.contents):
                return table
        for index, (name, kind) in enumerate(zip(self.names, self.is_categorical, strict=True)):
            content = None if self.contents is None else self.contents.get(name, PLAIN)
            if self.is_ignored[index]:
                table.clear_column(index)
            elif content == BLANK:  # No tree uses it, and training could not tell its kind.
                table.set_column(index, columns.for_core(np.full(container.rows, np.nan), False))
            elif kind or not is_set or self.contents:
                try:
                    column = container.column(positions[index])
                    if content and (content != PLAIN or not isinstance(column, _core.Column)):
                        column = with_content(columns.without_objects(column, kind), content)
                    table.set_column(index, columns.for_core(column, kind))
                except (ValueError, TypeError) as error:
                    raise _in_column(error, name, argument) from None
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

    def categorical_positions(self) -> list[int]:
        """Return the positions of the categorical columns."""
        return [index for index, kind in enumerate(self.is_categorical) if kind]

    def narrowed(self, cat_features: Selection, ignored_features: Selection) -> "Schema":
        """Return the schema with more columns categorical, and with some ignored."""
        ignored = self.positions(ignored_features, "ignored_features")
        listed = self.positions(cat_features, "cat_features")
        kinds = [(x or i in listed) and i not in ignored for i, x in enumerate(self.is_categorical)]
        contents = dict(self.contents or {})
        for index, name in enumerate(self.names):
            if index in ignored or (kinds[index] and contents.get(name) == BLANK):
                contents.pop(name, None)
        is_ignored = tuple(index in ignored for index in range(len(kinds)))
        return Schema(self.names, tuple(kinds), is_ignored, self.is_named, contents)

    def features(self) -> list[_core.Feature]:
        """Return the columns as the core describes them, with nothing learned yet."""
        return list(map(_core.Feature, self.names, self.is_categorical, self.is_ignored))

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
    if container.rows > _core.MAX_ROWS or container.width > _core.MAX_COLUMNS:
        raise CatBoostError(
            f"X has {container.rows:,} rows and {container.width:,} columns, and the limits are "
            f"{_core.MAX_ROWS:,} and {_core.MAX_COLUMNS:,}"
        )
    every = range(container.width)
    names = tuple(map(str, container.labels or every))
    _refuse_duplicates(names, "X")
    schema = Schema(names, (), (), container.labels is not None, {})
    ignored = schema.positions(ignored_features, "ignored_features")
    kinds = schema.positions(cat_features, "cat_features") - ignored
    schema = schema._replace(
        is_categorical=tuple(index in kinds for index in every),
        is_ignored=tuple(index in ignored for index in every),
    )
    if container.set_numbers is not None:
        return schema, schema.read(container)
    table = _core.Table(container.rows, container.width)
    contents = {}
    for index, name in enumerate(names):
        if index in ignored:
            continue
        try:
            column = container.column(index)
            if index in kinds:
                column = columns.without_objects(column, is_categorical=True)
            else:
                column, is_categorical = with_own_kind(column, name, container.is_all_text)
                kinds |= {index} if is_categorical else set()
            content, read = find_content(column), columns.for_core(column, index in kinds)
        except (ValueError, TypeError) as error:
            raise _in_column(error, name, "X") from None
        table.set_column(index, read)
        contents[name] = BLANK if index not in kinds and is_blank(read) else content
    return schema._replace(
        is_categorical=tuple(index in kinds for index in every),
        contents={name: content for name, content in contents.items() if content != PLAIN},
    ), table


def merge_contents(schemas: Sequence[Schema]) -> dict[str, str] | None:
    """Return the contents for a model that builds on others, in which a blank column may fill."""
    first_seen: dict[str, str] = {}
    for schema in schemas:
        for name, is_ignored in zip(schema.names, schema.is_ignored, strict=True):
            content = BLANK if schema.contents is None else schema.contents.get(name, PLAIN)
            if (
                not is_ignored
                and content != BLANK
                and first_seen.setdefault(name, content) != content
            ):
                raise CatBoostError(
                    f"column {name!r} holds {first_seen[name]} in one model, and {content} in "
                    "another"
                )
    known = [schema.contents for schema in schemas if schema.contents is not None]
    merged = {name: x for contents in known for name, x in contents.items() if x != BLANK}
    return merged if len(known) == len(schemas) else None


def _refuse_duplicates(names: Iterable[str], argument: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise CatBoostError(f"{argument} has more than one column named each of {repeated}")


def _in_column(error: Exception, name: str, argument: str) -> Exception:
    kind = TypeError if isinstance(error, TypeError) else CatBoostError
    return kind(f"column {name!r} of {argument}: {error}")
