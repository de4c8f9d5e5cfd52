"""A reader and evaluator of model files that follows docs/model-format.md, sharing no code."""

import io
import itertools
import json
import re
import struct
import zlib
from types import SimpleNamespace as Record

import numpy as np
import pandas as pd

NUMERIC, ONE_HOT, STATISTIC = range(3)
TARGET_MEAN, CLASS_FREQUENCY, COUNT = range(3)
TIME_OF_DAY, WEEKDAY, DAY_OF_MONTH, DAY_OF_YEAR, MONTH, DAYS_BETWEEN = range(6)
NUMBER, RANK, DIFFERENCE, SUM, PRODUCT, RATIO, LESS_MEAN, EXACT_VALUE = range(6, 14)
SCORE, WORD_COUNT, HAS_WORD = range(14, 17)


class Reader(io.BytesIO):
    def number(self, code):
        return struct.unpack(f"<{code}", self.read(struct.calcsize(f"<{code}")))[0]

    def varint(self):
        value = 0
        for shift in itertools.count(0, 7):
            byte = self.number("B")
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        return value

    def text(self):
        return self.read(self.varint()).decode()

    def array(self, dtype):
        return np.frombuffer(self.read(self.varint() * np.dtype(dtype).itemsize), dtype)

    def many(self, read_one):
        return [read_one() for _ in range(self.varint())]

    def feature(self):
        return Record(
            name=self.text(),
            is_categorical=self.number("?"),
            is_ignored=self.number("?"),
            had_missing=self.number("?"),
            origin=self.number("d"),
            levels_are_numbers=self.number("?"),
            levels=self.many(self.text),
            reading=None,
            inputs=(),
        )

    def reading(self):
        return Record(
            content=self.number("B"),
            is_lenient=self.number("?"),
            is_unused=self.number("?"),
            may_be_absent=self.number("?"),
            format=self.number("B"),
            unit=self.text(),
            has_thousands_points=self.number("?"),
            strays=self.many(self.text),
            zone=Record(
                kind=self.number("B"), changes=self.array("<i8"), offsets=self.array("<i4")
            ),
            days=self.number("I"),
            is_also_number=self.number("?"),
            order=self.many(self.text),
            dimension=self.number("I"),
        )

    def scorer(self):
        return Record(
            words=self.many(self.text),
            pairs=self.array("<u8"),
            rarities=self.array("<f4"),
            centres=self.array("<f4"),
            targets=self.array("<u4"),
            bias=self.array("<f4"),
            weights=self.array("<f4"),
        )

    def readings(self, features):
        for feature in features:
            feature.reading = self.reading()

    def derived(self, features):
        scorer = None
        for feature in features:
            feature.inputs = self.array("<u4").tolist()
            if feature.inputs:
                feature.operation, feature.item = self.number("B"), self.number("I")
                if DIFFERENCE <= feature.operation <= EXACT_VALUE:
                    feature.constants = self.array("<f8")
                if feature.operation >= SCORE:
                    feature.scorer = scorer = scorer if self.number("?") else self.scorer()

    def split(self):
        split = Record(kind=self.number("B"), source=self.number("I"))
        if split.kind == NUMERIC:
            split.border, split.missing_goes_right = self.number("d"), self.number("?")
        else:
            split.statistic = self.number("I") if split.kind == STATISTIC else None
            split.value = self.number("I")
        return split

    def statistic(self):
        return Record(
            kind=self.number("B"),
            target_class=self.number("I"),
            prior=self.number("d"),
            prior_weight=self.number("d"),
            borders=self.array("<f8"),
            unseen_bin=self.number("B"),
        )

    def keys(self):
        count, width = self.varint(), self.number("B")
        steps = (int.from_bytes(self.read(width), "little") for _ in range(count))
        return list(itertools.accumulate(steps))

    def section(self):
        return Record(tag=self.text(), is_required=self.number("?"), content=self.array("u1"))

    def table(self):
        return Record(
            conditions=self.many(self.split),
            features=self.array("<u4"),
            statistics=self.many(self.statistic),
            keys=self.keys(),
            bins=self.array("u1"),
        )


def parse(estimator):
    content = estimator.model_.to_bytes()
    file = Reader(content)
    assert file.read(8) == b"\x89TBM\r\n\x1a\n"
    version = file.number("I")
    assert version in (1, 2)
    assert file.number("Q") == len(content)
    model = Record(features=file.many(file.feature), tables=file.many(file.table))
    depths, splits = file.array("u1").tolist(), iter(file.many(file.split))
    values, weights = iter(file.array("<f4")), iter(file.array("<f4"))
    model.bias, model.scale, model.link = file.array("<f8"), file.number("d"), file.number("B")
    model.row_sketch = file.array("<i4")
    model.class_names, model.refusals = file.many(file.text), file.read(2)
    model.metadata = json.loads(file.text())
    model.sections = file.many(file.section) if version >= 2 else []
    for section in model.sections:
        if section.is_required:
            assert section.tag in ("readings", "derived")
            getattr(part := Reader(section.content.tobytes()), section.tag)(model.features)
            assert not part.read()
    assert file.number("I") == zlib.crc32(content[:-4])
    assert not file.read()
    outputs = len(model.bias)
    model.trees = [
        Record(
            splits=list(itertools.islice(splits, depth)),
            values=np.fromiter(values, float, outputs << depth).reshape(outputs, -1) * model.scale,
            weights=np.fromiter(weights, float, 1 << depth),
        )
        for depth in depths
    ]
    return model


def with_checksum(content):
    """Repair the checksum of edited content."""
    return bytes(content[:-4]) + struct.pack("<I", zlib.crc32(content[:-4]))


def category_ids(model, frame, feature):
    levels = model.features[feature].levels
    if inputs := model.features[feature].inputs:
        values = feature_values(model, frame, inputs[0])[:, None]
        low, high = model.features[feature].constants.reshape(-1, 2).T
        inside = (low <= values) & (values < high)
        ids = np.where(inside.any(axis=1), inside.argmax(axis=1), len(levels)) + 1
        return np.where(np.isnan(values[:, 0]), 0, ids)
    id_of = {level: index + 1 for index, level in enumerate(levels)}
    values = frame.iloc[:, feature].astype(object)
    return np.array([0 if pd.isna(x) else id_of.get(str(x), len(levels) + 1) for x in values])


def table_keys(model, frame, table):
    keys = leaf_indices(model, frame, table.conditions).astype(np.uint64)
    for feature in table.features:
        radix = np.uint64(len(model.features[feature].levels) + 2)
        keys = keys * radix + category_ids(model, frame, feature).astype(np.uint64)
    return keys


def statistic_bins(model, frame, table, statistic):
    bins = table.bins.reshape(-1, len(table.statistics))[:, statistic]
    bin_of = dict(zip(table.keys, bins, strict=True))
    unseen = table.statistics[statistic].unseen_bin
    return np.array([bin_of.get(key, unseen) for key in table_keys(model, frame, table).tolist()])


def text_values(feature, text):
    """For text of ASCII words alone."""
    words, scorer = re.findall("[a-z0-9]+", "" if pd.isna(text) else text.lower()), feature.scorer
    if feature.operation != SCORE:
        return (
            len(words) if feature.operation == WORD_COUNT else scorer.words[feature.item] in words
        )
    pairs = [(scorer.words[x >> 32], scorer.words[x & 0xFFFFFFFF]) for x in scorer.pairs.tolist()]
    present = {*words, *itertools.pairwise(words)}
    found = np.array([term in present for term in [*scorer.words, *pairs]], bool)
    weights = scorer.weights.reshape(-1, len(scorer.bias))[found, feature.item].sum(dtype=float)
    length = np.sqrt(scorer.rarities[found].sum(dtype=float)) or np.nan
    return np.float32(scorer.bias[feature.item] + weights / length)


def vector_score(feature, vector):
    scorer = feature.scorer
    weights = scorer.weights.reshape(-1, len(scorer.bias))[:, feature.item]
    centred = np.float32(np.nan if vector is None else vector).astype(float) - scorer.centres
    return np.float32(scorer.bias[feature.item] + centred @ weights)


def formula_values(model, frame, feature):
    a, constants = feature_values(model, frame, feature.inputs[0]), feature.constants
    if feature.operation == LESS_MEAN:
        ids = category_ids(model, frame, feature.inputs[1])
        return a - constants[np.minimum(ids, len(constants) - 1)]
    b = feature_values(model, frame, feature.inputs[1])
    if feature.operation == SUM:
        return a + constants[0] * b
    return {DIFFERENCE: a - b, PRODUCT: a * b, RATIO: a / (b + 0.0)}[feature.operation]


def feature_values(model, frame, index):
    """Dates must be typed, and their calendar parts come from pandas, in the column's own zone."""
    feature = model.features[index]
    column = frame.iloc[:, feature.inputs[0] if feature.inputs else index]
    if not feature.inputs and column.dtype.kind == "M":
        return np.where(column.isna(), np.nan, column.dt.as_unit("ns").array.asi8)
    if not feature.inputs or feature.operation == NUMBER:
        return pd.to_numeric(column, errors="coerce").to_numpy(float)
    if DIFFERENCE <= feature.operation <= LESS_MEAN:
        with np.errstate(all="ignore"):
            return formula_values(model, frame, feature).astype(np.float32).astype(float)
    if feature.operation >= SCORE:
        value = vector_score if len(feature.scorer.centres) else text_values
        return np.array([value(feature, cell) for cell in column], float)
    values = {
        TIME_OF_DAY: lambda: column.dt.hour + column.dt.minute / 60 + column.dt.second / 3600,
        WEEKDAY: lambda: column.dt.day_of_week + 1,
        DAY_OF_MONTH: lambda: column.dt.day,
        DAY_OF_YEAR: lambda: column.dt.day_of_year,
        MONTH: lambda: column.dt.month,
        DAYS_BETWEEN: lambda: (frame.iloc[:, feature.inputs[-1]] - column) / pd.Timedelta("1D"),
        RANK: lambda: column.astype(object).map({x: i + 1 for i, x in enumerate(feature.levels)}),
    }
    return values[feature.operation]().to_numpy(float)


def goes_right(model, frame, split):
    if split.kind == STATISTIC:
        table = model.tables[split.source]
        return statistic_bins(model, frame, table, split.statistic) > split.value
    if split.kind == ONE_HOT:
        return category_ids(model, frame, split.source) == split.value
    values = feature_values(model, frame, split.source) - model.features[split.source].origin
    return np.where(np.isnan(values), split.missing_goes_right, values > split.border)


def leaf_indices(model, frame, splits):
    indices = np.zeros(len(frame), int)
    for bit, split in enumerate(splits):
        indices |= goes_right(model, frame, split).astype(int) << bit
    return indices


def predict_raw(model, frame):
    leaves = (tree.values[:, leaf_indices(model, frame, tree.splits)] for tree in model.trees)
    scores = model.bias + sum(leaves).T
    return scores[:, 0] if len(model.bias) == 1 else scores
