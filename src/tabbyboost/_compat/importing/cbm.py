"""Reads CatBoost's binary files into the layout of its JSON.

A file is "CBM1", one FlatBuffer for the trees, and then one for each table of category statistics.
A field's number here is its position in CatBoost's schema.
"""

import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from tabbyboost._compat.importing.category_tables import Counts, Json
from tabbyboost._errors import CatBoostError, import_extra
from tabbyboost._input.columns import Array

MAGIC = b"CBM1"
_STATISTICS = (
    *("Borders", "Buckets", "BinarizedTargetMeanValue", "FloatTargetMeanValue"),
    *("Counter", "FeatureFreq"),
)
_FLOAT_SPLIT = np.dtype([("feature", "<i4"), ("value", "<f4")])
_ONE_HOT_SPLIT = np.dtype([("feature", "<i4"), ("value", "<i4")])
_SLOT = np.dtype([("hash", "<u8"), ("place", "<u4")])
_SUM_AND_COUNT = np.dtype([("sum", "<f4"), ("count", "<i4")])
_EMPTY_SLOT = 2**64 - 1
_MOST_DEPTH = 16


class _Fields:
    """A FlatBuffers table."""

    def __init__(self, buffer: memoryview, position: int) -> None:
        library = import_extra("flatbuffers", "reading a .cbm file", "catboost")
        self._buffer, self._table = buffer, library.table.Table(buffer, position)

    @classmethod
    def root(cls, buffer: memoryview) -> _Fields:
        return cls(buffer, struct.unpack_from("<I", buffer)[0])

    def _offset(self, field: int) -> int:
        return int(self._table.Offset(4 + 2 * field))

    def number(self, field: int, code: str, default: float = 0) -> Any:
        offset = self._offset(field)
        return (
            struct.unpack_from(f"<{code}", self._buffer, self._table.Pos + offset)[0]
            if offset
            else default
        )

    def array(self, field: int, dtype: Any) -> Array:
        if not (offset := self._offset(field)):
            return np.empty(0, dtype)
        return np.frombuffer(
            self._buffer, dtype, self._table.VectorLen(offset), self._table.Vector(offset)
        )

    def text(self, field: int) -> str:
        return self.array(field, "u1").tobytes().decode(errors="replace")

    def child(self, field: int) -> _Fields:
        return _Fields(self._buffer, self._table.Indirect(self._table.Pos + self._offset(field)))

    def children(self, field: int) -> Iterator[_Fields]:
        for index, step in enumerate(self.array(field, "<u4").tolist()):
            yield _Fields(self._buffer, self._table.Vector(self._offset(field)) + 4 * index + step)


def read_cbm(content: bytes) -> Json:
    """Return the model in a file's content."""
    buffer, rest = _take_sized(memoryview(content)[len(MAGIC) :])
    core = _Fields.root(buffer)
    trees = core.child(1)
    info = {entry.text(0): _parse_if_json(entry.text(1)) for entry in core.children(2)}
    unsupported = {"trees": 10, "text_features": 12, "estimated_features": 13}
    if found := [name for name, field in unsupported.items() if len(trees.array(field, "<u4"))]:
        return {found[0]: True, "features_info": dict.fromkeys(found)}
    bias = trees.array(16, "<f8").tolist() or [trees.number(15, "d")]
    features = _features(trees)
    return {
        "model_info": info,
        "features_info": features,
        "oblivious_trees": _trees(trees),
        "scale_and_bias": [trees.number(14, "d", 1), bias],
        "ctr_data": dict(_counts(rest)) if features["ctrs"] else {},
    }


def _take_sized(content: memoryview) -> tuple[memoryview, memoryview]:
    (size,) = struct.unpack_from("<I", content)
    if 4 + size > len(content):
        raise CatBoostError("this CatBoost model is cut short")
    return content[4 : 4 + size], content[4 + size :]


def _parse_if_json(text: str) -> Any:
    return json.loads(text) if text.startswith("{") and text.rstrip().endswith("}") else text


def _features(trees: _Fields) -> Json:
    one_hot = {x.number(0, "i", -1): x.array(1, "<i4").tolist() for x in trees.children(6)}
    numeric = [
        {
            "has_nans": x.number(0, "?", False),
            "feature_index": x.number(1, "i", -1),
            "flat_feature_index": x.number(2, "i", -1),
            "borders": x.array(3, "<f4").tolist(),
            "feature_id": x.text(4),
            "nan_value_treatment": ("AsIs", "AsFalse", "AsTrue")[x.number(5, "B")],
        }
        for x in trees.children(5)
    ]
    categorical = [
        {
            "feature_index": x.number(0, "i", -1),
            "flat_feature_index": x.number(1, "i", -1),
            "feature_id": x.text(2),
            "values": one_hot.get(x.number(0, "i", -1), []),
        }
        for x in trees.children(4)
    ]
    ctrs = [
        _statistic(x.child(0)) | {"borders": x.array(1, "<f4").tolist()} for x in trees.children(7)
    ]
    return {"float_features": numeric, "categorical_features": categorical, "ctrs": ctrs}


def _statistic(ctr: _Fields) -> Json:
    return _source(ctr.child(0)) | {
        "target_border_idx": ctr.number(1, "i"),
        "prior_numerator": ctr.number(2, "f"),
        "prior_denomerator": ctr.number(3, "f", 1),
        "shift": ctr.number(4, "f"),
        "scale": ctr.number(5, "f", 1),
    }


def _source(base: _Fields) -> Json:
    """Describe what a statistic counts: its combination, its kind, and its cuts of the target."""
    parts = base.child(0)
    elements = [
        *(
            {"combination_element": "cat_feature_value", "cat_feature_index": index}
            for index in parts.array(0, "<i4").tolist()
        ),
        *(
            {"combination_element": "float_feature", "float_feature_index": index, "border": border}
            for index, border in parts.array(1, _FLOAT_SPLIT).tolist()
        ),
        *(
            {"combination_element": "cat_feature_exact_value", "cat_feature_index": i, "value": x}
            for i, x in parts.array(2, _ONE_HOT_SPLIT).tolist()
        ),
    ]
    kind = _STATISTICS[base.number(1, "B")]
    identifier = repr((elements, kind, base.number(2, "i")))
    return {"elements": elements, "ctr_type": kind, "identifier": identifier}


def _trees(trees: _Fields) -> list[Json]:
    outputs, depths = trees.number(0, "i"), trees.array(2, "<u4").tolist()
    splits, values, weights = trees.array(1, "<u4"), trees.array(8, "<f8"), trees.array(9, "<f8")
    if max(depths) > _MOST_DEPTH or sum(outputs << depth for depth in depths) != len(values):
        raise CatBoostError("this CatBoost model is damaged: its leaves do not fit its trees")
    listed, split, leaf = [], 0, 0
    for depth in depths:
        end = leaf + (1 << depth)
        listed.append(
            {
                "splits": [{"split_index": x} for x in splits[split : split + depth].tolist()],
                "leaf_values": values[leaf * outputs : end * outputs],
                "leaf_weights": weights[leaf:end],
            }
        )
        split, leaf = split + depth, end
    return listed


def _counts(content: memoryview) -> Iterator[tuple[str, Counts]]:
    (count,), rest = struct.unpack_from("<I", content), content[4:]
    for _ in range(count):
        buffer, rest = _take_sized(rest)
        table = _Fields.root(buffer)
        source, slots, blob = (
            _source(table.child(0)),
            table.array(1, "u1").view(_SLOT),
            table.array(2, "u1"),
        )
        if source["ctr_type"].endswith("MeanValue"):
            pairs = blob.view(_SUM_AND_COUNT)
            values = np.column_stack([pairs["sum"], pairs["count"]])
        else:
            width = table.number(4, "i") if source["ctr_type"] in ("Borders", "Buckets") else 1
            values = blob.view("<i4").reshape(-1, width)
        slots = slots[slots["hash"] != _EMPTY_SLOT]
        yield (
            source["identifier"],
            Counts(slots["hash"], values[slots["place"]], table.number(3, "i")),
        )
