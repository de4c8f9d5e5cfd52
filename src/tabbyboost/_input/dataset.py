"""A table together with its labels, weights and so on, as the caller gave them."""

from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.containers import is_single_value, open_container, take_rows
from tabbyboost._input.learning import Declarations, learn_schema
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats, read_weights


class Binning(NamedTuple):
    """What decides how a table is binned."""

    schema: Schema
    border_count: int
    one_hot_max_size: int
    has_date_parts: bool
    levels_are_numbers: list[bool]
    """For each column, whether an init model has read its categories as numbers."""


class Dataset:
    """Nothing is read or checked until a fit or a prediction asks for it."""

    def __init__(
        self,
        data: Any,
        label: Any = None,
        weight: Any = None,
        baseline: Any = None,
        group_id: Any = None,
        timestamp: Any = None,
        *,
        group_weight: Any = None,
    ) -> None:
        self.data, self.label, self.group_id = data, label, group_id
        self.weight, self.baseline, self.timestamp = weight, baseline, timestamp
        self.container = open_container(data)
        self.rows = self.container.rows
        if group_weight is not None:
            if weight is not None or group_id is None:
                raise CatBoostError(
                    "group_weight needs group_id, and takes the place of row weights"
                )
            self.weight = read_weights(group_weight, self.rows, "group_weight")

    def parts(self) -> tuple[Any, ...]:
        """Return the constructor's positional arguments."""
        return self.data, self.label, self.weight, self.baseline, self.group_id, self.timestamp

    def learn(
        self, declared: Declarations, known: Schema | None = None
    ) -> tuple[Schema, _core.Table]:
        """Read the table for training, settling the columns that a `known` schema leaves open."""
        schema, container = learn_schema(self.container, declared, known)
        return schema, schema.read(container)

    def read(self, schema: Schema, argument: str, owner: str) -> _core.Table:
        """Read the table to match a schema. Errors name the `argument` and the schema's `owner`."""
        return schema.read(self.container, argument, owner)

    def border_weights(self, weights: Floats | None) -> Floats | None:
        """Return the caller's own weights, but zero where a fit's `weights` are.

        A fit's weights include those of the classes, through which labels would shape the bins.
        """
        given = read_weights(self.weight, self.rows)
        if weights is None or weights.all():
            return given
        return np.where(weights > 0, 1.0 if given is None else given, 0.0)

    def bin(
        self, table: _core.Table, weights: Floats | None, binning: Binning, threads: int
    ) -> _core.BinnedRows:
        """Bin the rows whose `weights` are positive."""
        schema, border_count, one_hot_max_size, has_date_parts, levels_are_numbers = binning
        features = schema.features(has_date_parts=has_date_parts)
        for feature, are_numbers in zip(features, levels_are_numbers, strict=False):
            feature.levels_are_numbers |= are_numbers
        own = self.border_weights(weights)
        return _core.BinnedRows(table, own, features, border_count, one_hot_max_size, threads)

    def take(self, rows: Any) -> Dataset:
        """Return the rows at these positions."""
        return Dataset(*self._parts_at(rows))

    def _parts_at(self, rows: Any) -> list[Any]:
        # A part may be None, and a timestamp the name of a column.
        data, *columns = self.parts()
        taken = (x if is_single_value(x) else take_rows(x, rows) for x in columns)
        return [take_rows(data, rows), *taken]


class CachedDataset(Dataset):
    """What a ``Pool`` holds: a dataset that is read once, and keeps the bins of its last fit."""

    def __init__(
        self,
        *parts: Any,
        group_weight: Any = None,
        schema: Schema | None = None,
        declared: Declarations | None = None,
        names: list[str] | None = None,
    ) -> None:
        """Learn the schema from what is `declared` and the `names`, unless it is given.

        A column whose spelling is in doubt is left to the fit. Prediction needs no such choice.
        """
        super().__init__(*parts, group_weight=group_weight)
        if schema is not None and schema.is_named:
            names = list(schema.names)
        if names is not None:
            if len(names) != (width := self.container.width):
                raise CatBoostError(f"feature_names has {len(names)} names for {width} columns")
            self.container = self.container._replace(labels=names, uneven_records=None)
        container = self.container
        if schema is None:
            schema, container = learn_schema(container, declared or Declarations(), is_final=False)
        self.schema, self.table = schema, schema.read(container)
        self._binned: tuple[Any, _core.BinnedRows] | None = None

    def learn(
        self, declared: Declarations, known: Schema | None = None
    ) -> tuple[Schema, _core.Table]:
        schema, _ = learn_schema(self.container, declared, known or self.schema)
        return schema, self.read(schema, "X", "the model")

    def read(self, schema: Schema, argument: str, owner: str) -> _core.Table:
        return self.table if self.schema.serves(schema) else super().read(schema, argument, owner)

    def bin(
        self, table: _core.Table, weights: Floats | None, binning: Binning, threads: int
    ) -> _core.BinnedRows:
        own = self.border_weights(weights)
        key = binning, b"" if own is None else own.tobytes()
        cached = self._binned
        if cached is None or cached[0] != key:
            cached = self._binned = key, super().bin(table, weights, binning, threads)
        return cached[1]

    def take(self, rows: Any) -> CachedDataset:
        """Return the rows at these positions, whose columns keep their kinds."""
        rows = np.arange(self.rows)[rows]
        if rows.ndim != 1 or not len(rows):
            raise CatBoostError("rindex must list at least one row")
        return CachedDataset(*self._parts_at(rows), schema=self.schema)
