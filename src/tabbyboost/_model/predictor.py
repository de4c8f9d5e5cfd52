"""A fitted model as the rest of the package uses it. `Model` is its public front."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.containers import only_row, table_of_row
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.schema import Schema, readings_of_format_1
from tabbyboost._input.targets import Floats
from tabbyboost._input.unknown import check_known, refuse_missing
from tabbyboost._model._rows import RowPredictor
from tabbyboost._model.metadata import ModelMetadata, label_texts
from tabbyboost._model.prediction_types import converter
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import integer
from tabbyboost._parameters.parameter import check_argument
from tabbyboost._parameters.spec import parse_spec
from tabbyboost._pool import as_dataset

_STAGE_BATCH_VALUES = 2**23


class Request(NamedTuple):
    """What to predict, read and checked."""

    dataset: Dataset
    table: _core.Table
    trees: range
    threads: int


class Predictor:
    """The core's evaluator with the model's metadata. It never changes."""

    def __init__(self, evaluator: _core.Evaluator) -> None:
        self.metadata = metadata = ModelMetadata.from_json(evaluator.metadata)
        if metadata.contents is not None:
            readings = readings_of_format_1(evaluator.feature_names, metadata.contents)
            evaluator = evaluator.with_readings(readings, metadata.describe())
        self.evaluator = evaluator
        self.parameters, self.classes = metadata.used_parameters, metadata.classes
        self.tree_count = evaluator.tree_count
        kinds = evaluator.is_categorical, evaluator.is_ignored
        self.schema = Schema(evaluator.feature_names, *kinds, metadata.is_named, evaluator.readings)
        self._labels = [] if self.classes is None else list(self.classes)
        if self._labels and len(self._labels) != evaluator.prediction_width:
            raise CatBoostError("the model is damaged: its classes do not fit its outputs")
        self._given_policy = metadata.parameters["unknown_categories"]
        self._policy = self.parameters["unknown_categories"]
        if self._policy != "prior":
            self.refuse_hashed(f"unknown_categories={self._policy!r}")
        self._under_policy: dict[str, Predictor] = {}
        self._forbids_missing = self.parameters["nan_mode"] == "Forbidden"
        self.row = RowPredictor(
            evaluator, self.schema, self._policy != "prior", self._forbids_missing
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> Predictor:
        """Read the content of a model's file."""
        try:
            return cls(_core.Evaluator(content))
        except UnicodeDecodeError:
            raise CatBoostError("the model is damaged: its text is not UTF-8") from None

    def to_bytes(self) -> bytes:
        """Return the content of the model's file."""
        return self.evaluator.to_bytes()

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return Predictor.from_bytes, (self.to_bytes(),)

    def with_metadata(self, **changes: Any) -> Predictor:
        """Return the same trees with some fields of the metadata replaced."""
        description = dataclasses.replace(self.metadata, **changes).describe()
        return Predictor(self.evaluator.redescribe(description))

    def under_policy(self, unknown_categories: str | None) -> Predictor:
        """Follow an estimator's ``unknown_categories``, if that was set after the fit."""
        if unknown_categories == self._given_policy:
            return self
        change = {"unknown_categories": unknown_categories}
        change["unknown_categories"] = policy = PARAMETERS["unknown_categories"].resolve(change)
        if policy in (self._given_policy, self._policy):
            return self
        if policy not in self._under_policy:
            self._under_policy[policy] = self.with_metadata(
                parameters={**self.metadata.parameters, **change},
                used_parameters={**self.parameters, **change},
            )
        return self._under_policy[policy]

    def refuse_hashed(self, purpose: str) -> None:
        """Raise if the model knows its categories only by their hashes."""
        if any(self.evaluator.is_hashed):
            raise CatBoostError(
                f"{purpose} needs the names of categories, and CatBoost's files hold only their "
                "hashes; import the model with from_catboost, and give it the training rows as data"
            )

    def output_names(self, *, are_raw: bool = True) -> list[str]:
        """Name a row's raw scores, or the values of its prediction."""
        if self.classes is not None:
            return label_texts(self.classes)
        if self.evaluator.link == _core.Link.MEAN_AND_VARIANCE:
            return ["mean", "log deviation" if are_raw else "variance"]
        loss = parse_spec(self.parameters["loss_function"])
        if loss.name == "MultiQuantile" and "alpha" in loss.settings:
            return [f"quantile {alpha}" for alpha in loss.settings["alpha"].split(",")]
        return [f"target {index}" for index in range(self.evaluator.outputs)]

    def tree_range(self, first: int, end: int) -> range:
        """Check ``ntree_start`` and ``ntree_end``, where an end of 0 means all."""
        if first == end == 0:
            return range(self.tree_count)
        self._check_divisible()
        end = check_argument("ntree_end", integer(0, self.tree_count), end) or self.tree_count
        return range(check_argument("ntree_start", integer(0, end - 1), first), end)

    def request(self, X: Any, threads: int | None = None, first: int = 0, end: int = 0) -> Request:
        """Read any table, pool or dataset, for the trees from `first` to `end`."""
        threads = max(PARAMETERS["thread_count"].check(threads) or 0, 0)
        dataset = as_dataset(X)
        table = dataset.read(self.schema, "X", self.metadata.task.value)
        check_known(self.evaluator, self.schema, table, self._policy, "X")
        if self._forbids_missing:
            refuse_missing(self.schema, table, "X")
        return Request(dataset, table, self.tree_range(first, end), threads)

    def predict_one(self, row: Any) -> Any:
        """Predict a row's value or label."""
        if not self._labels:
            if (value := self.row.value(row)) is not None:
                return value
        elif self.metadata.is_multilabel or self.metadata.threshold != 0.5:
            if (scores := self.row.values(row, True)) is not None:
                return converter(None, self.metadata)[1](scores)
        elif (index := self.row.class_index(row)) is not None:
            return self._labels[index]
        return self.predict_table(table_of_row(row), None, 1)[0]

    def predict_proba_one(self, row: Any) -> Floats:
        """Predict a row's probabilities."""
        if self._labels and (probabilities := self.row.values(row, False)) is not None:
            return probabilities
        return np.asarray(self.predict_table(table_of_row(row), "Probability", 1)[0])

    def predict_table(self, X: Any, kind: str | None, threads: int | None) -> Array:
        """Predict with all the trees. A table of one plain row takes the path of single rows."""
        if (row := only_row(X, has_names=self.schema.is_named)) is not None:
            is_raw, convert = converter(kind, self.metadata)
            if (values := self.row.values(row, is_raw)) is not None:
                return convert(values[None])
        return self.predict(self.request(X, threads), kind)

    def predict(self, request: Request, kind: str | None) -> Array:
        """Return the predictions of a ``prediction_type``."""
        is_raw, convert = converter(kind, self.metadata)
        return convert(self.evaluate(request, is_raw)[0])

    def staged_predict(
        self, request: Request, kind: str | None, ends: Sequence[int]
    ) -> Iterator[Array]:
        """Yield the predictions of the trees up to each end, in batches of bounded size."""
        self._check_divisible()
        is_raw, convert = converter(kind, self.metadata)
        size = _STAGE_BATCH_VALUES // (request.table.rows * (self.evaluator.outputs + 1) + 1) + 1
        for first in range(0, len(ends), size):
            yield convert(self.evaluate(request, is_raw, ends[first : first + size]))

    def evaluate(self, request: Request, is_raw: bool, ends: Sequence[int] = ()) -> Floats:
        """Return the scores before or after the link, by stage, row and value.

        Each stage has the trees up to one of the `ends`. By default there is one, with them all.
        """
        dataset, table, trees, threads = request
        ends = ends or [trees.stop]
        return self.evaluator.predict(table, is_raw, threads, trees.start, ends, dataset.baseline)

    def find_leaves(self, request: Request) -> Array:
        """Return each row's leaf in each tree."""
        _, table, trees, threads = request
        by_tree = self.evaluator.find_leaves(table, threads, trees.start, trees.stop)
        return by_tree.T.astype(np.uint32)

    def _check_divisible(self) -> None:
        if self.metadata.is_centred:
            raise CatBoostError(
                "this model can only be used whole: to keep its precision, the import moved its "
                "trees' large common offset into the starting score"
            )
