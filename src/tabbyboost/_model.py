"""The fitted model: everything that serving needs."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._files import FilePath, write_atomically
from tabbyboost._input.schema import Schema
from tabbyboost._labels import labels_from_json
from tabbyboost._parameters import PARAMETERS


class Model:
    """A trained ensemble. It never changes, and any number of threads may use it at once.

    Get one from an estimator's ``model_``, from `load` or from `from_bytes`.
    """

    __module__ = "tabbyboost"  # Pickles name the public path, so that modules may move.

    def __init__(self, evaluator: _core.Evaluator) -> None:
        self._evaluator = evaluator
        self._record: dict[str, Any] = json.loads(evaluator.metadata)
        self._schema = Schema(
            evaluator.feature_names, evaluator.is_categorical, self._record["is_named"]
        )
        self._owner: str = self._record["estimator"]
        labels = self._record["classes"]
        self._classes = None if labels is None else labels_from_json(labels)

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
        X : array, frame or list of rows
            Columns are matched by name if both it and the training table have names.
        thread_count : int, optional
            The most threads to use. By default, as many as the process may.

        Returns
        -------
        ndarray of shape (n,)
        """
        scores = self.predict_raw(X, thread_count=thread_count)
        if self._classes is None:
            return scores
        return self._classes.take(scores.argmax(axis=1) if scores.ndim == 2 else scores > 0)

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
        if self._classes is None:
            raise CatBoostError("a regression model has no probabilities; use predict")
        return self._evaluate(X, thread_count, raw=False)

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
        scores = self._evaluate(X, thread_count, raw=True)
        return scores[:, 0] if scores.shape[1] == 1 else scores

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
        file = bytes(memoryview(content))
        try:
            return cls(_core.Evaluator(file))
        except (
            KeyError,
            TypeError,
            OverflowError,
            SyntaxError,
            json.JSONDecodeError,
            UnicodeError,
        ):
            raise CatBoostError("the model is damaged: its metadata is unreadable") from None
        except ValueError as error:
            raise CatBoostError(str(error)) from None

    def save(self, path: FilePath) -> None:
        """Write the model to `path`. If that fails, a file that was there stays whole."""
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: FilePath) -> "Model":
        """Read the model from a file that `save` or an estimator's ``save_model`` wrote.

        Raises
        ------
        CatBoostError
            If the file is damaged, or is not a model.
        """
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

    def _evaluate(self, X: Any, thread_count: int | None, *, raw: bool) -> NDArray[np.float64]:
        threads = max(PARAMETERS["thread_count"].check(thread_count) or 0, 0)
        table = self._schema.read(X, owner=self._owner)
        return self._evaluator.predict(table, raw, threads)
