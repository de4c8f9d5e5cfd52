"""Export to ONNX's standard operators.

Numbers, one-hot tests and the bins of statistics become the columns of one matrix of doubles, and
a tree ensemble splits on those.
"""

import itertools
import json
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input.columns import Array
from tabbyboost._model.export.onnx_dates import Date
from tabbyboost._model.export.onnx_formulas import ARITHMETIC, arithmetic, exact_value_ids
from tabbyboost._model.export.onnx_graph import DOUBLE, INT64, STRING, Graph
from tabbyboost._model.export.onnx_tables import Digit, look_up
from tabbyboost._model.export.refusals import refuse_scored
from tabbyboost._model.metadata import label_texts
from tabbyboost._model.predictor import Predictor

_MAX_LEAF_VALUES = 2**23  # A file must stay under protobuf's 2 GB.
_MODES = np.array([b"LEAF", b"BRANCH_GT"], object)

_Test = tuple[int, float, bool]
"""A column of the matrix, the value to be above, and whether NaN is."""


def to_onnx(model: Predictor) -> bytes:
    """Return the content of the model's ONNX file."""
    parts = model.evaluator.parts
    if len(parts.leaf_values) > _MAX_LEAF_VALUES:
        raise CatBoostError(
            f"the model has {len(parts.leaf_values):,} leaf values, and ONNX export takes at most "
            f"{_MAX_LEAF_VALUES:,}; use fewer or shallower trees"
        )
    refuse_scored(model, "ONNX")
    refusals = {"unknown_categories": "error", "nan_mode": "Forbidden"}
    if lost := [f"{name}={x!r}" for name, x in refusals.items() if model.parameters[name] == x]:
        warn(
            f"an ONNX graph cannot refuse a row, so it scores those that {' and '.join(lost)} would"
        )
    graph = Graph()
    splits = parts.splits
    columns = _Columns(graph, parts, splits)
    tests = list(map(columns.test, splits))
    sums = graph("TreeEnsembleRegressor", columns.matrix(), **_ensemble(parts, tests))
    raw = graph(
        "Add", graph("Mul", graph("Cast", sums, to=DOUBLE), np.float64(parts.scale)), parts.bias
    )
    _add_outputs(graph, raw, parts.link, model)
    times = [x.name for x in parts.features if x.reading.holds_times]
    return graph.finish(columns.metadata | {"nanoseconds": json.dumps(times)})


class _Columns:
    """The graph's inputs, and the columns that are computed from them."""

    def __init__(self, graph: Graph, parts: _core.ModelParts, splits: list[_core.Split]) -> None:
        self._graph, features = graph, parts.features
        derived = {i: x for i, x in enumerate(features) if x.inputs}
        spelled = {x.inputs[0] for x in derived.values() if x.operation == _core.Operation.NUMBER}
        numeric = {
            i: x
            for i, x in enumerate(features)
            if i in spelled
            or not (x.is_categorical or x.is_ignored or x.inputs or x.reading.is_scored)
        }
        levels = {i: x.levels for i, x in enumerate(features) if x.is_categorical and not x.inputs}
        missing = ""
        while any(missing in own for own in levels.values()):
            missing = f"<{missing or 'missing'}>"
        self.metadata = {
            "numbers": json.dumps([feature.name for feature in numeric.values()]),
            "categories": json.dumps([features[index].name for index in levels]),
            "missing_category": missing,
        }
        self._place_of = {feature: place for place, feature in enumerate(numeric)}
        numbers = graph.input("numbers", DOUBLE, len(numeric)) if numeric else ""
        texts = graph.input("categories", STRING, len(levels)) if levels else ""
        self._texts = {index: graph.column(texts, place) for place, index in enumerate(levels)}
        self._dates: dict[int, Date] = {}
        exact = {i: x for i, x in derived.items() if x.is_categorical}
        self._id_place_of = {index: place for place, index in enumerate([*levels, *exact])}
        self._ids = self._find_ids(features, list(exact.values()), missing, numbers)
        made = self._derive_all(
            {i: x for i, x in derived.items() if i not in exact}, features, numbers
        )
        self._blocks: list[str] = []
        if self._place_of:
            values = graph("Concat", *filter(None, [numbers, *made]), axis=1)
            origins = np.array([features[index].origin for index in self._place_of])
            self._blocks.append(graph("Sub", values, origins))
        self._numbers = self._blocks[0] if self._blocks else ""
        # The ensemble has equality tests of its own, but some runtimes get them wrong.
        tests = sorted({(x.source, x.value) for x in splits if x.kind == _core.SplitKind.ONE_HOT})
        self._test_places = {test: len(self._place_of) + place for place, test in enumerate(tests)}
        if tests:
            self._blocks.append(graph("Cast", self._are_equal(tests), to=DOUBLE))
        tables = parts.tables
        sizes = (len(table.statistics) for table in tables)
        self._table_places = list(
            itertools.accumulate(sizes, initial=len(self._place_of) + len(tests))
        )
        if tables:
            id_counts = {index: len(features[index].levels) + 2 for index in self._id_place_of}
            self._blocks += self._look_up(tables, id_counts)

    def matrix(self) -> str:
        if not self._blocks:  # Categories that no tree uses.
            return self._graph("Cast", self._ids, to=DOUBLE)
        return self._graph("Concat", *self._blocks, axis=1)

    def test(self, split: _core.Split) -> _Test:
        kind = split.kind
        if kind == _core.SplitKind.NUMERIC:
            return self._place_of[split.source], split.border, split.missing_goes_right
        if kind == _core.SplitKind.ONE_HOT:
            return self._test_places[split.source, split.value], 0, False
        return self._table_places[split.source] + split.statistic, split.value, False

    def _encode(self, index: int, id_of: dict[str, int], other: int) -> str:
        return self._graph(
            "LabelEncoder",
            self._texts[index],
            keys_strings=[text.encode() for text in id_of],
            values_int64s=list(id_of.values()),
            default_int64=other,
        )

    def _find_ids(
        self, features: list[_core.Feature], exact: list[_core.Feature], missing: str, numbers: str
    ) -> str:
        graph, ids = self._graph, []
        for index in self._texts:
            id_of = _spellings(features[index]) | {missing: features[index].missing_id}
            ids.append(self._encode(index, id_of, len(features[index].levels) + 1))
        if exact:
            values = graph.columns(numbers, [self._place_of[x.inputs[0]] for x in exact])
            ids.append(exact_value_ids(graph, exact, values))
        return graph("Concat", *ids, axis=1) if ids else ""

    def _derive_all(
        self, derived: dict[int, _core.Feature], features: list[_core.Feature], numbers: str
    ) -> list[str]:
        """Return the columns of numeric derived features, and give each its place."""
        graph, made = self._graph, []
        for operation in _core.Operation.__members__.values():
            own = {index: x for index, x in derived.items() if x.operation == operation}
            self._place_of |= {index: place for place, index in enumerate(own, len(self._place_of))}
            if not own or operation not in ARITHMETIC:
                made += [self._derive(feature, features, numbers) for feature in own.values()]
                continue
            a = graph.columns(numbers, [self._place_of[x.inputs[0]] for x in own.values()])
            is_mean = operation == _core.Operation.LESS_MEAN
            source, places = (
                (self._ids, self._id_place_of) if is_mean else (numbers, self._place_of)
            )
            b = graph.columns(source, [places[x.inputs[1]] for x in own.values()])
            made.append(arithmetic(graph, list(own.values()), a, b))
        return made

    def _derive(self, feature: _core.Feature, features: list[_core.Feature], numbers: str) -> str:
        graph, first = self._graph, feature.inputs[0]
        if feature.operation == _core.Operation.RANK:
            id_of = _spellings(feature)
            ranks = np.array([np.nan, *range(1, len(feature.levels) + 1)])
            return graph("Gather", ranks, self._encode(first, id_of, 0))
        if feature.operation == _core.Operation.NUMBER:
            return graph.column(numbers, self._place_of[first])
        for index in set(feature.inputs) - set(self._dates):
            nanoseconds = graph.column(numbers, self._place_of[index])
            self._dates[index] = Date(graph, nanoseconds, features[index])
        if feature.operation == _core.Operation.DAYS_BETWEEN:
            return self._dates[first].days_until(self._dates[feature.inputs[1]])
        return self._dates[first].part(feature.operation)

    def _are_equal(self, tests: list[tuple[int, int]]) -> str:
        places, values = np.array([(self._id_place_of[x], value) for x, value in tests]).T
        return self._graph("Equal", self._graph.columns(self._ids, places), values)

    def _are_above(self, tests: list[_Test]) -> str:
        graph = self._graph
        places, borders, missing = map(np.array, zip(*tests, strict=True))
        values = graph.columns(self._numbers, places)
        return graph(
            "Or", graph("Greater", values, borders), graph("And", graph("IsNaN", values), missing)
        )

    def _look_up(self, tables: list[_core.CategoryTable], id_counts: dict[int, int]) -> list[str]:
        """Make one matrix of all the digits of keys: ids, and the outcomes of conditions."""
        conditions = [x for table in tables for x in table.conditions]
        equal = sorted(
            {(x.source, x.value) for x in conditions if x.kind == _core.SplitKind.ONE_HOT}
        )
        above = sorted({self.test(x) for x in conditions if x.kind == _core.SplitKind.NUMERIC})
        outcomes = [self._are_equal(equal)] if equal else []
        outcomes += [self._are_above(above)] if above else []
        place_of = {test: place for place, test in enumerate([*equal, *above], len(id_counts))}

        def digits_of(table: _core.CategoryTable) -> list[Digit]:
            tests = [
                self.test(x) if x.kind == _core.SplitKind.NUMERIC else (x.source, x.value)
                for x in reversed(table.conditions)
            ]
            ids = [Digit(self._id_place_of[x], id_counts[x]) for x in table.features]
            return [*(Digit(place_of[test], 2) for test in tests), *ids]

        graph = self._graph
        digits = graph("Concat", self._ids, *(graph("Cast", x, to=INT64) for x in outcomes), axis=1)
        return look_up(graph, digits, [(table, digits_of(table)) for table in tables])


def _spellings(feature: _core.Feature) -> dict[str, int]:
    """Return the ids of the levels, and of their likeliest other spellings."""
    id_of = {level: index for index, level in enumerate(feature.levels, 1)}
    others = [
        *sorted(feature.by_plain_spelling),
        *_core.MISSING_SPELLINGS,
        *_core.BOOLEAN_SPELLINGS,
    ]
    if feature.levels_are_numbers:
        numbers = [x for x in map(_core.parse_number, id_of) if x is not None and abs(x) < 1e38]
        others += [repr(float(number)) for number in numbers]
        others += [repr(float(np.float32(number))) for number in numbers if number % 1]
    found = {text: feature.find_level(text) for text in others}
    return {text: index for text, index in found.items() if index <= len(id_of)} | id_of


def _ensemble(parts: _core.ModelParts, tests: list[_Test]) -> dict[str, Any]:
    """Spell out each tree as a full binary one, whose node i has the children 2i + 1 and 2i + 2."""
    depths, outputs = parts.depths.astype(np.int64), len(parts.bias)
    tree, node = _count_within((2 << depths) - 1)
    depth = np.frexp(node + 1)[1] - 1
    # The last split is the root, so that the leaves come in the order of their indices.
    test = np.where(depth < depths[tree], depths.cumsum()[tree] - 1 - depth, -1)
    column, border, missing = np.array([*tests, (0, 0, 0)], np.float64)[test].T
    leaf_tree, cell = _count_within(outputs << depths)
    leaf_output, leaf = np.divmod(cell, 1 << depths[leaf_tree])
    leaf_node, value = leaf + (1 << depths[leaf_tree]) - 1, parts.leaf_values.astype(np.float64)
    integers = {
        "nodes_treeids": tree,
        "nodes_nodeids": node,
        "nodes_featureids": column,
        "nodes_missing_value_tracks_true": missing,
        "nodes_falsenodeids": (2 * node + 1) * (test >= 0),
        "nodes_truenodeids": (2 * node + 2) * (test >= 0),
        "target_treeids": leaf_tree,
        "target_nodeids": leaf_node,
        "target_ids": leaf_output,
    }
    return {
        **{name: values.astype(int).tolist() for name, values in integers.items()},
        "nodes_modes": _MODES[(test >= 0).astype(int)].tolist(),
        "nodes_values_as_tensor": border,
        "target_weights_as_tensor": value,
        "n_targets": outputs,
    }


def _count_within(sizes: Array) -> tuple[Array, Array]:
    """For runs of these sizes, return each element's run and its place in it."""
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) - (sizes.cumsum() - sizes)[run]


def _add_outputs(graph: Graph, raw: str, link: _core.Link, model: Predictor) -> None:
    """Apply the link, and state in operators the rule by which `class_indices` picks a label."""
    outputs, classes = model.evaluator.outputs, model.classes
    scores = graph("Concat", graph("Neg", raw), raw, axis=1) if link == _core.Link.SIGMOID else raw
    linked = _apply_link(graph, scores, link, outputs)
    if classes is None:
        if outputs == 1:
            linked = graph("Squeeze", linked, np.array([1]))
        graph.output("prediction", linked, DOUBLE, None if outputs == 1 else outputs)
    elif model.metadata.is_multilabel:
        graph.output(
            "label", graph("Cast", graph("Greater", raw, np.float64(0)), to=INT64), INT64, outputs
        )
        graph.output("probabilities", linked, DOUBLE, outputs)
    else:
        labels = classes if classes.dtype.kind in "biuf" else np.array(label_texts(classes), object)
        if model.metadata.threshold != 0.5:
            scores = graph(
                "Add",
                graph("Mul", raw, np.array([0.0, 1])),
                np.array([model.metadata.raw_threshold, 0]),
            )
        label = graph("Gather", labels, graph("ArgMax", scores, axis=1, keepdims=0))
        graph.output("label", label, labels.dtype, None)
        graph.output("probabilities", linked, DOUBLE, len(classes))
    graph.output("raw", raw, DOUBLE, outputs)


def _apply_link(graph: Graph, scores: str, link: _core.Link, outputs: int) -> str:
    if link == _core.Link.SORTED:
        return graph("TopK", scores, np.array([outputs]), results=2, largest=0)
    if link == _core.Link.MEAN_AND_VARIANCE:
        variance = graph("Exp", graph("Mul", graph.column(scores, 1), np.float64(2)))
        return graph("Concat", graph.column(scores, 0), variance, axis=1)
    if link == _core.Link.SIGMOID_SHARES:
        sigmoids = graph("Sigmoid", scores)
        return graph("Div", sigmoids, graph("ReduceSum", sigmoids, np.array([1])))
    return graph(_LINK_OPERATORS[link], scores)


_LINK_OPERATORS = {
    _core.Link.IDENTITY: "Identity",
    _core.Link.SIGMOID: "Sigmoid",
    _core.Link.SOFTMAX: "Softmax",
    _core.Link.EXPONENT: "Exp",
    _core.Link.SIGMOID_OF_EACH: "Sigmoid",
}
