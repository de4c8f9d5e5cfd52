"""The names and kinds of a model's columns, and reading tables to match them."""

import contextlib
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._core import Content
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input.columns import Array, read_column
from tabbyboost._input.containers import Container
from tabbyboost._input.names import ABSENT, find_names

Selection = Iterable[int | str] | None

_FORMAT_1_CONTENTS = {
    None: _core.Reading(content=Content.PLAIN),
    "nothing": _core.Reading(content=Content.BLANK, is_unused=True),
    "dates": _core.Reading(content=Content.DATES),
    "durations or times of day": _core.Reading(content=Content.DURATIONS),
}


class _Fields(NamedTuple):
    names: tuple[str, ...]
    is_categorical: tuple[bool, ...]
    is_ignored: tuple[bool, ...]
    is_named: bool
    """Whether the names are the caller's. Otherwise they are positions."""
    readings: tuple[_core.Reading, ...]


class Schema(_Fields):
    """What a fit learned about its columns."""

    @functools.cached_property
    def is_read(self) -> tuple[bool, ...]:
        """For each column, whether its values matter."""
        idle = {id(x) for x in self._distinct_readings if x.is_unused or x.content == Content.BLANK}
        return tuple(
            not (is_ignored or id(reading) in idle)
            for is_ignored, reading in zip(self.is_ignored, self.readings, strict=True)
        )

    @property
    def _distinct_readings(self) -> Iterable[_core.Reading]:
        """The columns of a wide table share a few, and each look at one calls the core."""
        return dict(zip(map(id, self.readings), self.readings, strict=True)).values()

    @functools.cached_property
    def _is_plain_number(self) -> tuple[bool, ...]:
        return tuple(
            not (is_categorical or reading.holds_times or reading.is_scored)
            for is_categorical, reading in zip(self.is_categorical, self.readings, strict=True)
        )

    @functools.cached_property
    def _time_positions(self) -> frozenset[int]:
        return frozenset(x for x in self._special_positions if self.readings[x].holds_times)

    def read(
        self, container: Container, argument: str = "X", owner: str = "the model"
    ) -> _core.Table:
        """Read a table with these columns: by name if both have names, and otherwise in order."""
        container, positions = self.locate(container, argument, owner)
        table = _core.Table(container.rows, len(self.names))
        is_set = container.set_numbers is not None and positions == range(container.width)
        if container.set_numbers is not None and is_set:
            container.set_numbers(table)
        for index in self._special_positions if is_set else range(len(self.names)):
            if not self.is_read[index] or positions[index] == ABSENT:
                table.clear_column(index)
                continue
            try:
                column = container.column(positions[index])
                table.set_column(index, self.read_column(index, column))
            except (ValueError, TypeError) as error:
                raise in_column(error, self.names[index], argument) from None
        return table

    def read_column(self, index: int, column: Any) -> _core.Column:
        """Read the values of one column."""
        reading, is_categorical = self.readings[index], self.is_categorical[index]
        if isinstance(column, _core.Column):
            read = column.read_as(reading, is_categorical)
        else:
            read = read_column(column, reading, is_categorical)
        if index in self._time_positions and read.has_gained_zone(reading):
            warn(
                f"column {self.names[index]!r} has a time zone, but in training it had none, so "
                "its dates are taken in UTC. If they were local times, remove the zone"
            )
        return read

    def read_all(self, container: Container) -> _core.Table:
        """Read a table for display, with those of the unused columns that can be read."""
        table = self.read(container)
        container, positions = self.locate(container, "X", "the model")
        for index, position in enumerate(positions):
            if not (self.is_read[index] or self.is_ignored[index] or position == ABSENT):
                with contextlib.suppress(ValueError, TypeError):
                    table.set_column(index, self.read_column(index, container.column(position)))
        return table

    def locate(
        self, container: Container, argument: str, owner: str
    ) -> tuple[Container, Sequence[int]]:
        """Return a container of the same rows, and each column's position in it, or `ABSENT`."""
        if self.is_named and container.uneven_records is not None:
            container = self._align_records(container.uneven_records, argument)
        if self.is_named and container.labels is not None:
            return container, self._find(container.labels, argument)
        if container.width != len(self.names):
            raise CatBoostError(
                f"{argument} has {container.width} features, but {owner} is expecting "
                f"{len(self.names)} features as input"
            )
        return container, range(len(self.names))

    def serves(self, other: Schema) -> bool:
        """Tell whether a table that this schema has read will do for the other."""
        return self.names == other.names and all(
            (self.is_categorical[index], self.readings[index])
            == (other.is_categorical[index], other.readings[index])
            if is_read
            else other.readings[index].is_unused or not self.is_read[index]
            for index, is_read in enumerate(other.is_read)
        )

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
        """Return the positions of the categorical columns, apart from those of free text."""
        kinds = enumerate(self.is_categorical)
        return [index for index, kind in kinds if kind and not self.readings[index].is_scored]

    def positions_holding(self, content: Content) -> list[int]:
        """Return the positions of the columns with this content."""
        return [index for index, own in enumerate(self.readings) if own.content == content]

    def features(self, *, has_date_parts: bool = False) -> list[_core.Feature]:
        """Return the inputs, and the derived features that need no labels, with nothing learned."""
        fields = self.names, self.is_categorical, self.is_ignored, self.readings
        inputs = list(map(_core.Feature, *fields, strict=True))
        has_sources = any(x.days or x.order or x.is_also_number for x in self._distinct_readings)
        return _core.add_derived_features(inputs, has_date_parts) if has_sources else inputs

    def names_array(self) -> Array:
        """Return scikit-learn's ``feature_names_in_``, which is absent if there were no names."""
        if not self.is_named:
            raise AttributeError("the training table had no column names")
        return np.array(self.names, dtype=object)

    @functools.cached_property
    def _special_positions(self) -> list[int]:
        """The columns that a matrix of numbers cannot simply stand for."""
        kinds = zip(self._is_plain_number, self.is_ignored, strict=True)
        return [
            index
            for index, (is_plain, is_ignored) in enumerate(kinds)
            if is_ignored or not is_plain
        ]

    def _find(self, labels: Sequence[Any], argument: str) -> Sequence[int]:
        positions = find_names(self.names, labels, argument)
        if isinstance(positions, range):
            return positions
        if absent := [
            self.names[index]
            for index, position in enumerate(positions)
            if position == ABSENT and self.is_read[index] and not self.readings[index].may_be_absent
        ]:
            raise CatBoostError(f"{argument} lacks the columns {absent}")
        return positions

    def _align_records(self, records: Sequence[Mapping[Any, Any]], argument: str) -> Container:
        """Match each record's keys as if it had come alone."""
        positions_of: dict[tuple[Any, ...], Sequence[int]] = {}
        rows = []
        for index, record in enumerate(records):
            if (keys := tuple(record)) not in positions_of:
                positions_of[keys] = self._find(keys, f"row {index} of {argument}")
            rows.append(((*record.values(), None), positions_of[keys]))  # ABSENT finds the None.

        def column(index: int) -> Array:
            return np.fromiter((row[places[index]] for row, places in rows), object, len(rows))

        return Container(len(rows), len(self.names), column, self.names)


def readings_of_format_1(
    names: Sequence[str], contents: Mapping[str, str] | None
) -> tuple[_core.Reading, ...]:
    """Translate how release 0.1.0 recorded the columns that held times or nothing."""
    if contents is None:
        return (_core.Reading(),) * len(names)
    return tuple(_FORMAT_1_CONTENTS.get(contents.get(name), _core.Reading()) for name in names)


def in_column(error: Exception, name: str, argument: str) -> Exception:
    """Return the error with the name of the column that caused it."""
    kind = TypeError if isinstance(error, TypeError) else CatBoostError
    return kind(f"column {name!r} of {argument}: {error}")
