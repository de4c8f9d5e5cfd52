"""The features and splits of a CatBoost model, in our terms."""

import json
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._from_catboost.category_tables import Part, make_table, unresolved
from tabbyboost._from_catboost.files import Json, hash_levels
from tabbyboost._input.columns import Array, Codes, Numbers, TableColumn, without_objects
from tabbyboost._input.schema import Schema
from tabbyboost._pool import as_dataset

_OUTCOMES = np.array([0, 1], np.uint64)


class Converter:
    """Holds the features, the tables, and the split for each of CatBoost's split indices."""

    def __init__(self, model: Json, data: Any) -> None:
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
        self._learn_levels(model)
        self.splits = [
            *(
                self._numeric_split(x, b)
                for x in self._numeric.values()
                for b in x["borders"] or ()
            ),
            *(self._one_hot(x, v) for x in self._categorical.values() for v in x.get("values", ())),
        ]
        self.tables = self._convert_statistics(model)

    def _learn_levels(self, model: Json) -> None:
        places = [feature["flat_feature_index"] for feature in self._categorical.values()]
        levels = {place: list(hash_levels((), model)) for place in places}
        for place in places if self._table else ():
            assert self._table is not None
            self._ids[place], levels[place] = self._table.column(place).factorize(self._table.rows)
        hash_of = hash_levels({level for own in levels.values() for level in own}, model)
        for place, own in levels.items():
            self.features[place].levels = own
            by_id = np.array([0, *map(hash_of.__getitem__, own), 0], np.uint32)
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
        return [
            make_table(
                [self._part(x, len(own[0]["elements"])) for x in own[0]["elements"]], own, model
            )
            for own in combinations.values()
        ]

    def _part(self, element: Json, part_count: int) -> Part:
        if self._table is None and part_count > 1:
            raise unresolved("combinations")
        if element["combination_element"] == "float_feature":
            assert self._table is not None
            feature = self._numeric[element["float_feature_index"]]
            split = self._numeric_split(feature, element["border"])
            values = self._table.column(split.source).numbers()
            outcomes = np.where(np.isnan(values), split.missing_goes_right, values > split.border)
            return Part(outcomes.astype(np.uint8), _OUTCOMES, split, split.source)
        feature = self._categorical[element["cat_feature_index"]]
        place = feature["flat_feature_index"]
        if element["combination_element"] == "cat_feature_value":
            every_level = np.arange(len(self._hashes[place]) - 1, dtype=np.uint32)
            return Part(self._ids.get(place, every_level), self._hashes[place], None, place)
        split = self._one_hot(feature, element["value"])
        return Part((self._ids[place] == split.value).astype(np.uint8), _OUTCOMES, split, place)


def _schema(numeric: dict[int, Json], categorical: dict[int, Json]) -> Schema:
    kinds = {x["flat_feature_index"] for x in categorical.values()}
    given = {x["flat_feature_index"]: x for x in (*numeric.values(), *categorical.values())}
    places = range(max(given) + 1)
    positions = tuple(map(str, places))
    names = tuple(given.get(place, {}).get("feature_id") or str(place) for place in places)
    if len(set(names)) < len(names):
        raise CatBoostError("the model's feature names are not distinct")
    dropped = tuple(place not in given for place in places)  # By drop_unused_features.
    unknown = (_core.Reading(),) * len(names)
    return Schema(names, tuple(x in kinds for x in places), dropped, names != positions, unknown)


def _read(data: Any, schema: Schema) -> _core.Table:
    if type(data).__module__.lstrip("_").startswith("catboost"):
        raise TypeError(
            "data must be the training frame or array: a catboost.Pool holds only hashes"
        )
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
