"""The fitted model: everything that serving needs."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._files import write_atomically
from tabbyboost._input._rows import RowPredictor
from tabbyboost._input.containers import table_of_row
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats
from tabbyboost._input.unknown import check_known, refuse_gaps
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import Integer, Real
from tabbyboost._parameters.parameter import Parameter
from tabbyboost._pool import Rows, as_rows
from tabbyboost._prediction_types import converter
from tabbyboost._record import describe, unpack_labels, unpack_parameters
from tabbyboost._uncertainty import intervals

_STAGE_BATCH_VALUES = 2**23
_COVERAGE = Parameter("coverage", Real(0, 0.999999, above=True), 0.9, "")


class Request(NamedTuple):
    """What to predict, read and checked."""

    table: _core.Table
    baseline: Floats | None
    trees: range
    threads: int


class Model:
    """A trained ensemble. It never changes, and any number of threads may use it at once.

    Get one from an estimator's ``model_``, from `load` or from `from_bytes`.
    """

    __module__ = "tabbyboost"  # Pickles name the public path, so that modules may move.

    def __init__(self, evaluator: _core.Evaluator) -> None:
        self._evaluator = evaluator
        self._record: dict[str, Any] = json.loads(evaluator.metadata)
        self._schema = Schema(
            evaluator.feature_names,
            evaluator.is_categorical,
            evaluator.is_ignored,
            self._record["is_named"],
            None if self._record["contents"] is None else dict(self._record["contents"]),
        )
        self._owner: str = self._record["estimator"]
        labels = self._record["classes"]
        self._classes = None if labels is None else unpack_labels(labels)
        policy = self._record["used_parameters"]["unknown_categories"]
        self._unknown_categories: str = PARAMETERS["unknown_categories"].check(policy)
        self._given_policy = self._record["parameters"].get("unknown_categories")
        self._forbids_gaps: bool = self._record["used_parameters"]["nan_mode"] == "Forbidden"
        self._is_multilabel = bool(self._record["is_multilabel"])
        self._row = RowPredictor(evaluator, self._schema, self._forbids_gaps)
        self._labels = [] if self._classes is None else list(self._classes)
        if self._labels and len(self._labels) != evaluator.prediction_width:
            raise CatBoostError("the model is damaged: its classes do not fit its outputs")

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The columns' names, or their positions as text if the training table had none."""
        return self._schema.names

    @property
    def cat_features(self) -> tuple[int, ...]:
        """The positions of the categorical columns."""
        return tuple(index for index, kind in enumerate(self._schema.is_categorical) if kind)

    @property
    def classes(self) -> NDArray[Any] | None:
        """A classifier's labels, in the order of `predict_proba`'s columns; otherwise None."""
        return self._classes

    @property
    def tree_count(self) -> int:
        """The number of trees."""
        return self._evaluator.tree_count

    def predict(self, X: Any, *, thread_count: int | None = None) -> NDArray[Any]:
        """Predict each row's value, or its likeliest label.

        Parameters
        ----------
        X : array, frame, sparse matrix, list of rows or Pool
            Columns are matched by name if both it and the training table have names.
        thread_count : int, optional
            The most threads to use. By default, as many as the process may.

        Returns
        -------
        ndarray of shape (n,)
        """
        return self._predict_table(X, None, thread_count)

    def predict_proba(self, X: Any, *, thread_count: int | None = None) -> NDArray[np.float64]:
        """Predict each row's class probabilities.

        Parameters
        ----------
        X, thread_count
            As for `predict`.

        Returns
        -------
        ndarray of shape (n, n_classes)
        """
        return self._predict_table(X, "Probability", thread_count)

    def predict_raw(self, X: Any, *, thread_count: int | None = None) -> NDArray[np.float64]:
        """Predict raw scores, which for a classifier are log-odds.

        Parameters
        ----------
        X, thread_count
            As for `predict`.

        Returns
        -------
        ndarray of shape (n,), or (n, n_classes) for a MultiClass model
        """
        return self._predict_table(X, "RawFormulaVal", thread_count)

    def predict_one(self, row: Any) -> Any:
        """Predict one row, in microseconds, to the same bits as `predict`.

        Parameters
        ----------
        row : dict, list, tuple or one-dimensional array
            Values by name or in order, with categories as they are.

        Returns
        -------
        float or label
        """
        return self._predict_one(row, self._unknown_categories)

    def predict_proba_one(self, row: Any) -> NDArray[np.float64]:
        """Predict one row's class probabilities.

        Parameters
        ----------
        row
            As for `predict_one`.

        Returns
        -------
        ndarray of shape (n_classes,)
        """
        return self._predict_proba_one(row, self._unknown_categories)

    def predict_interval(
        self, X: Any, coverage: float = 0.9, *, thread_count: int | None = None
    ) -> NDArray[np.float64]:
        """Predict intervals that hold this share of the targets of rows like the calibration's.

        Parameters
        ----------
        X, thread_count
            As for `predict`.
        coverage : float, default 0.9

        Returns
        -------
        ndarray of shape (n, 2)
            The lower and upper ends.
        """
        return self._intervals(self._request(as_rows(X), thread_count), coverage)

    def count_unknown(self, X: Any) -> dict[str, int]:
        """Count the values of a kind that training never met, to watch for drift.

        Parameters
        ----------
        X
            As for `predict`.

        Returns
        -------
        dict
            For each column that has any, its new categories, and its gaps if training had none.
        """
        table = as_rows(X)._read(self._schema, "X", self._owner)
        found = self._evaluator.find_unknown(table, True, True)
        return {self.feature_names[entry.feature]: entry.count for entry in found}

    def to_bytes(self) -> bytes:
        """Return the content of the model's file."""
        return self._evaluator.to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        """Read a model from the content of its file.

        Raises
        ------
        CatBoostError
            If the content is damaged, or is not a model.
        """
        file = content if isinstance(content, bytes) else bytes(memoryview(content))
        try:
            return cls(_core.Evaluator(file))
        except (
            KeyError,
            TypeError,
            OverflowError,
            SyntaxError,
            ValueError,
        ) as error:
            if isinstance(error, CatBoostError):
                raise
            raise CatBoostError("the model is damaged: its metadata is unreadable") from None

    def save(self, path: Any, format: str = "tbm") -> None:
        """Write the model. If that fails, a file that was there stays whole.

        Parameters
        ----------
        path : str, path-like or binary file
        format : {"tbm", "json", "onnx"}
            Only "tbm" can be loaded again.
        """
        if format == "json":
            from tabbyboost._exchange.json_export import to_json_dump

            content = to_json_dump(self)
        elif format == "onnx":
            from tabbyboost._exchange.onnx_export import to_onnx

            content = to_onnx(self)
        elif format == "tbm":
            content = self.to_bytes()
        else:
            raise CatBoostError(f"format must be 'tbm', 'json' or 'onnx', not {format!r}")
        write_atomically(path, content)

    @classmethod
    def load(cls, path: Any) -> "Model":
        """Read what `save` or ``save_model`` wrote, from a path, a binary file or bytes.

        Raises
        ------
        CatBoostError
            If the file is damaged, or is not a model.
        """
        if hasattr(path, "read") or isinstance(path, bytes | bytearray | memoryview):
            return cls.from_bytes(path.read() if hasattr(path, "read") else bytes(path))
        with open(os.fspath(path), "rb") as file:
            content = file.read()
        try:
            return cls.from_bytes(content)
        except CatBoostError as error:
            raise CatBoostError(f"cannot load {os.fspath(path)!r}: {error}") from None

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return Model.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Model of {self.tree_count} trees on {len(self.feature_names)} features>"

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def _used(self, parameter: str) -> Any:
        return unpack_parameters(self._record["used_parameters"])[parameter]

    def _policy_under(self, given: str) -> str:
        """Return an estimator's ``unknown_categories``: the fit's, unless it was set since."""
        if given == self._given_policy:
            return self._unknown_categories
        return str(PARAMETERS["unknown_categories"].check(given))

    def _with_policy(self, given: str) -> "Model":
        if (policy := self._policy_under(given)) == self._unknown_categories:
            return self
        change, record = {"unknown_categories": policy}, self._record
        record = record | {key: record[key] | change for key in ("parameters", "used_parameters")}
        return Model(self._evaluator.redescribe(describe(record)))

    def _tree_range(self, first: int, end: int) -> range:
        count = self.tree_count
        if first == end == 0:
            return range(count)
        self._check_divisible()
        end = Parameter("ntree_end", Integer(0, count), 0, "").check(end) or count
        return range(Parameter("ntree_start", Integer(0, end - 1), 0, "").check(first), end)

    def _check_divisible(self) -> None:
        if self._record.get("is_centred"):
            raise CatBoostError(
                "this model can only be used whole: to keep its precision, the import moved its "
                "trees' large common offset into the starting score"
            )

    def _predict_one(self, row: Any, policy: str) -> Any:
        if not self._labels:
            if (value := self._row.value(row, policy != "prior")) is not None:
                return value
        elif self._is_multilabel:
            if (scores := self._row.values(row, True, policy != "prior")) is not None:
                return (scores > 0).astype(int)
        elif (index := self._row.class_index(row, policy != "prior")) is not None:
            return self._labels[index]
        return self._predict_table(table_of_row(row), None, 1, policy)[0]

    def _predict_proba_one(self, row: Any, policy: str) -> NDArray[np.float64]:
        if (
            self._labels
            and (chances := self._row.values(row, False, policy != "prior")) is not None
        ):
            return chances
        return np.asarray(self._predict_table(table_of_row(row), "Probability", 1, policy)[0])

    def _predict_table(
        self, X: Any, kind: str | None, threads: int | None, policy: str = ""
    ) -> NDArray[Any]:
        """Predict with all the trees. A table of one plain row takes the quick way."""
        policy = policy or self._unknown_categories
        is_plain = type(X) is list or (type(X) is np.ndarray and X.ndim == 2)
        if type(X) is dict or (is_plain and len(X) == 1):
            is_raw, convert = converter(kind, self._classes, self._is_multilabel)
            values = self._row.values(X[0] if is_plain else X, is_raw, policy != "prior")
            if values is not None:
                return convert(values[None])
        return self._predict(self._request(as_rows(X), threads, policy=policy), kind)

    def _request(
        self, rows: Rows, threads: int | None, first: int = 0, end: int = 0, policy: str = ""
    ) -> Request:
        threads = max(PARAMETERS["thread_count"].check(threads) or 0, 0)
        table = rows._read(self._schema, "X", self._owner)
        check_known(self._evaluator, self._schema, table, policy or self._unknown_categories, "X")
        if self._forbids_gaps:
            refuse_gaps(self._schema, table, "X")
        return Request(table, rows._baseline, self._tree_range(first, end), threads)

    def _predict(self, request: Request, kind: str | None) -> NDArray[Any]:
        stage: NDArray[Any] = self._evaluate(request, kind, [request.trees.stop])[0]
        return stage

    def _intervals(self, request: Request, coverage: float) -> Floats:
        if not (learned := self._record.get("calibration")):
            raise CatBoostError("intervals need a regressor's calibrate(X, y), on held-out rows")
        predictions = self._linked(request, [request.trees.stop])[0]
        return intervals(
            predictions, self._evaluator.parts.link, learned, _COVERAGE.check(coverage)
        )

    def _linked(self, request: Request, ends: Sequence[int]) -> Floats:
        """Return the values after the link, by stage, row and value."""
        table, baseline, trees, threads = request
        return self._evaluator.predict(table, False, threads, trees.start, ends, baseline)

    def _stages(
        self, request: Request, kind: str | None, ends: Sequence[int]
    ) -> Iterator[NDArray[Any]]:
        """Yield the predictions of the trees up to each end, in batches of bounded size."""
        self._check_divisible()
        size = _STAGE_BATCH_VALUES // (request.table.rows * (self._evaluator.outputs + 1) + 1) + 1
        for first in range(0, len(ends), size):
            yield self._evaluate(request, kind, ends[first : first + size])

    def _evaluate(self, request: Request, kind: str | None, ends: Sequence[int]) -> NDArray[Any]:
        is_raw, convert = converter(kind, self._classes, self._is_multilabel)
        table, baseline, trees, threads = request
        return convert(self._evaluator.predict(table, is_raw, threads, trees.start, ends, baseline))
