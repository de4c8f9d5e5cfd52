"""The fitted model: everything that serving needs."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost._errors import CatBoostError
from tabbyboost._files import write_atomically
from tabbyboost._model.description import describe_features
from tabbyboost._model.export.json_dump import to_json_dump
from tabbyboost._model.export.onnx_model import to_onnx
from tabbyboost._model.predictor import Predictor
from tabbyboost._model.uncertainty import predict_interval
from tabbyboost._pool import as_dataset

_CATBOOST_STARTS = b"CBM1", b"{"
_WRITERS = {"tbm": Predictor.to_bytes, "json": to_json_dump, "onnx": to_onnx}


class Model:
    """A trained ensemble. It never changes, and any number of threads may use it at once.

    Get one from an estimator's ``model_``, from `load` or from `from_bytes`.
    """

    __module__ = "tabbyboost"  # Pickles name the public path, so that modules may move.

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The columns' names, or their positions as text if the training table had none."""
        return self._predictor.schema.names

    @property
    def cat_features(self) -> tuple[int, ...]:
        """The positions of the categorical columns."""
        return tuple(self._predictor.schema.categorical_positions())

    @property
    def classes(self) -> NDArray[Any] | None:
        """A classifier's labels, in the order of `predict_proba`'s columns; otherwise None."""
        return self._predictor.classes

    @property
    def tree_count(self) -> int:
        """The number of trees."""
        return self._predictor.tree_count

    def describe_features(self) -> dict[str, dict[str, Any]]:
        """Tell how each column was read, and what was derived from it.

        Returns
        -------
        dict
            For each column, its ``kind``, whether it ``is_used`` by any tree, and the names of the
            ``derived`` features that trees use. Where they apply, also its ``format``, ``unit``,
            ``missing_words``, ``zone``, ``order`` and ``dimension``.
        """
        return describe_features(self._predictor)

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
        return self._predictor.predict_table(X, None, thread_count)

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
        return self._predictor.predict_table(X, "Probability", thread_count)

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
        return self._predictor.predict_table(X, "RawFormulaVal", thread_count)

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
        return self._predictor.predict_one(row)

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
        return self._predictor.predict_proba_one(row)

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
        return predict_interval(self._predictor, self._predictor.request(X, thread_count), coverage)

    def count_unknown(self, X: Any) -> dict[str, int]:
        """Count the values of a kind that training never met, to watch for drift.

        Parameters
        ----------
        X
            As for `predict`.

        Returns
        -------
        dict
            For each column that has any, its new categories, and its missing values if training
            had none.
        """
        model = self._predictor
        model.refuse_hashed("count_unknown")
        table = as_dataset(X).read(model.schema, "X", model.metadata.task.value)
        found = model.evaluator.find_unknown(table, True, True)
        return {self.feature_names[entry.feature]: entry.count for entry in found}

    def to_bytes(self) -> bytes:
        """Return the content of the model's file."""
        return self._predictor.to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> Model:
        """Read a model from the content of its file, or of one of CatBoost's.

        Raises
        ------
        CatBoostError
            If the content is damaged, or is not a model.
        """
        file = content if isinstance(content, bytes) else bytes(memoryview(content))
        if not file[:99].lstrip().startswith(_CATBOOST_STARTS):
            return cls(Predictor.from_bytes(file))
        from tabbyboost._compat.importing.convert import import_model

        return cls(import_model(file))

    def save(self, path: Any, format: str = "tbm") -> None:
        """Write the model. If that fails, a file that was there stays whole.

        Parameters
        ----------
        path : str, path-like or binary file
        format : {"tbm", "json", "onnx"}
            Only "tbm" can be loaded again.
        """
        if format not in _WRITERS:
            raise CatBoostError(f"format must be 'tbm', 'json' or 'onnx', not {format!r}")
        write_atomically(path, _WRITERS[format](self._predictor))

    @classmethod
    def load(cls, path: Any) -> Model:
        """Read a model from a path, a binary file or bytes.

        It may be what `save` or ``save_model`` wrote, or a ``.cbm`` or JSON file of CatBoost's.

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

    def __getstate__(self) -> bytes:
        return self.to_bytes()

    def __setstate__(self, content: bytes) -> None:
        self._predictor = Predictor.from_bytes(content)

    def __repr__(self) -> str:
        return f"<Model of {self.tree_count} trees on {len(self.feature_names)} features>"

    def __deepcopy__(self, memo: object) -> Model:
        return self


def predictor_of(model: Model) -> Predictor:
    """Return what is behind a public model."""
    return model._predictor  # noqa: SLF001
