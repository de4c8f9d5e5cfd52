"""The features and splits of a CatBoost model, in our terms."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._compat.importing.category_tables import (
    Counts,
    Json,
    Part,
    hashed_table,
    hashes_of_categories,
    named_table,
    unresolved,
)
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array, Codes, Numbers, TableColumn, without_objects
from tabbyboost._input.schema import Schema
from tabbyboost._pool import as_dataset

_MOST_LISTED_KEYS = 20_000_000  # Trying so many takes about two seconds.
_OUTCOMES = np.array([0, 1], np.uint64)


class Converter:
    """Holds the features, the tables, and the split for each of CatBoost's split indices."""

    def __init__(self, model: Json, data: Any, *, lists_hashes: bool) -> None:
        """With no `data`, `lists_hashes` makes levels of hashes, or raises `UnresolvedError`."""
        info = model["features_info"]
        self._numeric = {x["feature_index"]: x for x in info.get("float_features", ())}
        self._categorical = {x["feature_index"]: x for x in info.get("categorical_features", ())}
        self.schema = _schema(self._numeric, self._categorical)
        self._table = None if data is None else _read(data, self.schema)
        self._ids: dict[int, Array] = {}
        self._hashes: dict[int, Array] = {}
        self.features = self.schema.features()
        for feature in self._numeric.values():
            self.features[feature["flat_feature_index"]].had_missing = feature["has_nans"]
        self._counts: dict[str, Counts] = model["ctr_data"]
        if self._table is None:
            self._mark_hashed(info.get("ctrs", ()), lists_hashes)
        else:
            self._learn_levels(self._table)
        self.splits = [
            *(
                self._numeric_split(x, b)
                for x in self._numeric.values()
                for b in x["borders"] or ()
            ),
            *(self._one_hot(x, v) for x in self._categorical.values() for v in x.get("values", ())),
        ]
        self.tables = self._convert_statistics(model)

    def _mark_hashed(self, ctrs: list[Json], lists_hashes: bool) -> None:
        known = {
            index: np.array(x.get("values", []), np.int64).astype(np.uint32)
            for index, x in self._categorical.items()
        }
        for ctr in ctrs:
            if len(ctr["elements"]) == 1:
                known[ctr["elements"][0]["cat_feature_index"]] = hashes_of_categories(
                    self._counts[ctr["identifier"]]
                )
        words = list(map(_core.hash_category, ("True", "False")))
        for index, own in self._categorical.items():
            feature = self.features[own["flat_feature_index"]]
            feature.is_hashed = True
            # CatBoost hashes True as 1 and the text "True" as it is. To us they are the same.
            feature.levels_are_numbers = not np.isin(words, known[index]).any()
            if lists_hashes:
                hashes = known[index].tolist() or [0]
                self._set_levels(own["flat_feature_index"], list(map(str, hashes)), hashes)

    def _learn_levels(self, table: _core.Table) -> None:
        for place in (feature["flat_feature_index"] for feature in self._categorical.values()):
            self._ids[place], levels = table.column(place).factorize(table.rows)
            self._set_levels(place, levels, map(_core.hash_category, levels))

    def _set_levels(self, place: int, levels: list[str], hashes: Iterable[int]) -> None:
        self.features[place].levels = levels
        by_id = np.array([0, *hashes, 0], np.uint32)
        self._hashes[place] = by_id.view(np.int32).astype(np.uint64)  # The sign is extended.

    def _numeric_split(self, feature: Json, border: float) -> _core.Split:
        return _core.Split(
            _core.SplitKind.NUMERIC,
            missing_goes_right=feature["nan_value_treatment"] == "AsTrue",
            source=feature["flat_feature_index"],
            border=_greatest_rounding_to(np.float32(border)),
        )

    def _one_hot(self, feature: Json, hashed: int) -> _core.Split:
        place = feature["flat_feature_index"]
        if not self._hashes:
            return _core.Split(_core.SplitKind.ONE_HOT, source=place, value=hashed & 0xFFFFFFFF)
        ids = np.flatnonzero(self._hashes[place][1:-1].astype(np.uint32) == hashed & 0xFFFFFFFF) + 1
        if len(ids) != 1:
            raise unresolved(f"a one-hot split on column {self.schema.names[place]!r}")
        return _core.Split(_core.SplitKind.ONE_HOT, source=place, value=int(ids[0]))

    def _convert_statistics(self, model: Json) -> list[_core.CategoryTable]:
        combinations: dict[str, list[Json]] = {}
        sources: dict[str, int] = {}
        for ctr in model["features_info"].get("ctrs", ()):
            name = json.dumps(ctr["elements"], sort_keys=True)
            source, own = sources.setdefault(name, len(sources)), combinations.setdefault(name, [])
            self.splits += [
                _core.Split(
                    _core.SplitKind.STATISTIC, source=source, statistic=len(own), value=place
                )
                for place in range(len(ctr["borders"]))
            ]
            own.append(ctr)
        if self._hashes and self._table is None:
            sizes = (
                map(len, map(self._every_value, own[0]["elements"]))
                for own in combinations.values()
            )
            if sum(map(math.prod, sizes)) > _MOST_LISTED_KEYS:
                raise unresolved("too many combinations")
        return list(map(self._convert_combination, combinations.values()))

    def _convert_combination(self, ctrs: list[Json]) -> _core.CategoryTable:
        elements = ctrs[0]["elements"]
        if self._table is not None:
            return named_table([self._part(x, self._table) for x in elements], ctrs, self._counts)
        if self._hashes:
            values = np.meshgrid(*map(self._every_value, elements), copy=False)
            parts = [
                self._part_with(x, own.ravel()) for x, own in zip(elements, values, strict=True)
            ]
            return named_table(parts, ctrs, self._counts)
        table, conditions = hashed_table(ctrs, self._counts), list(map(self._condition, elements))
        table.conditions = list(filter(None, conditions))
        table.features = [
            self._place(x) for x, test in zip(elements, conditions, strict=True) if not test
        ]
        return table

    def _place(self, element: Json) -> int:
        return int(self._categorical[element["cat_feature_index"]]["flat_feature_index"])

    def _condition(self, element: Json) -> _core.Split | None:
        if element["combination_element"] == "float_feature":
            return self._numeric_split(
                self._numeric[element["float_feature_index"]], element["border"]
            )
        if element["combination_element"] == "cat_feature_exact_value":
            return self._one_hot(self._categorical[element["cat_feature_index"]], element["value"])
        return None

    def _every_value(self, element: Json) -> Array:
        if element["combination_element"] != "cat_feature_value":
            return np.arange(2, dtype=np.uint32)
        return np.arange(1, len(self._hashes[self._place(element)]) - 1, dtype=np.uint32)

    def _part(self, element: Json, table: _core.Table) -> Part:
        if (split := self._condition(element)) is None:
            return self._part_with(element, self._ids[self._place(element)])
        if split.kind == _core.SplitKind.ONE_HOT:
            outcomes = self._ids[split.source] == split.value
        else:
            values = table.column(split.source).numbers()
            outcomes = np.where(np.isnan(values), split.missing_goes_right, values > split.border)
        return self._part_with(element, outcomes.astype(np.uint8))

    def _part_with(self, element: Json, ids: Array) -> Part:
        if split := self._condition(element):
            return Part(ids, _OUTCOMES, split, split.source)
        return Part(ids, self._hashes[self._place(element)], None, self._place(element))


def _schema(numeric: dict[int, Json], categorical: dict[int, Json]) -> Schema:
    kinds = {x["flat_feature_index"] for x in categorical.values()}
    given = {x["flat_feature_index"]: x for x in (*numeric.values(), *categorical.values())}
    if max(given) >= _core.MAX_COLUMNS:
        raise CatBoostError(f"the model has more than {_core.MAX_COLUMNS:,} columns")
    places = range(max(given) + 1)
    names = tuple(given.get(place, {}).get("feature_id") or str(place) for place in places)
    if len(set(names)) < len(names):
        raise CatBoostError("the model's feature names are not distinct")
    dropped = tuple(place not in given for place in places)  # By drop_unused_features.
    unknown = (_core.Reading(),) * len(names)
    is_named = any(feature.get("feature_id") for feature in given.values())
    return Schema(names, tuple(x in kinds for x in places), dropped, is_named, unknown)


def _read(data: Any, schema: Schema) -> _core.Table:
    given = as_dataset(data).container
    hashed = given._replace(column=lambda index: _booleans_as_numbers(given.column(index)))
    return schema.read(hashed, "data", "the CatBoost model")


def _booleans_as_numbers(column: TableColumn) -> TableColumn:
    """CatBoost hashes True as 1. A level of 1 matches True all the same."""
    column = without_objects(column)
    if isinstance(column, _core.Column):
        return column
    if isinstance(column, Codes):
        plain = [int(x) if isinstance(x, bool | np.bool_) else x for x in column.levels]
        return column._replace(levels=plain)
    values, missing = column if isinstance(column, Numbers) else (column, None)
    return Numbers(values.view(np.uint8), missing) if values.dtype == bool else column


def _greatest_rounding_to(border: np.float32) -> float:
    """Return the double that parts values as CatBoost does, which rounds them to float32 first."""
    if np.isinf(border):
        return float(border)
    with np.errstate(over="ignore"):
        above = min(float(np.nextafter(border, np.float32(np.inf))), 2.0**128)
        middle = (float(border) + above) / 2
        return middle if np.float32(middle) == border else float(np.nextafter(middle, -np.inf))
