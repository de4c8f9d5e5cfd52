"""What a fitted estimator tells about itself. All of it comes from ``model_``."""

import copy
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from tabbyboost._constructor import Constructor
from tabbyboost._model import Model
from tabbyboost._record import unpack_parameters
from tabbyboost._sklearn import NotFittedError


class FittedState(Constructor):
    """The attributes, and CatBoost's getters for them."""

    _NAME: ClassVar[str]
    model_: Model

    def is_fitted(self) -> bool:
        """Tell whether there is a model."""
        return "model_" in vars(self)

    def get_all_params(self) -> dict[str, Any]:
        """Return the parameters of the last fit, with the values that were chosen from the data."""
        used = unpack_parameters(self._fitted()._record["used_parameters"])
        return used | {"random_seed": used["random_state"]}

    def get_param(self, key: str) -> Any:
        """Return one of the constructor's arguments."""
        return self.get_params()[key]

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the training table."""
        return len(self._fitted().feature_names)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the training table's columns, if it had any."""
        return self._fitted()._schema.names_array()

    @property
    def feature_names_(self) -> list[str]:
        """The columns' names, or their positions as text if they had none."""
        return list(self._fitted().feature_names)

    def get_cat_feature_indices(self) -> list[int]:
        """Return the positions of the categorical columns."""
        return list(self._fitted().cat_features)

    @property
    def tree_count_(self) -> int:
        """The number of trees in the model."""
        return self._fitted().tree_count

    @property
    def learning_rate_(self) -> float:
        """The learning rate of the last fit."""
        return float(self.get_all_params()["learning_rate"])

    @property
    def random_seed_(self) -> int:
        """The seed of the last fit."""
        return int(self.get_all_params()["random_state"])

    @property
    def best_iteration_(self) -> int | None:
        """The tree, counted from 0, with the best ``eval_metric`` on the last ``eval_set``.

        Like `evals_result_`, it leaves out the trees of an ``init_model``.
        """
        best: int | None = self._fitted()._record["best_iteration"]
        return best

    @property
    def best_score_(self) -> dict[str, dict[str, float]]:
        """The best value in each list of `evals_result_`."""
        return copy.deepcopy(dict(self._fitted()._record["best_score"]))

    @property
    def evals_result_(self) -> dict[str, dict[str, list[float]]]:
        """Each metric after each tree, on the training rows ("learn") and each ``eval_set``."""
        history = self._fitted()._record["evals_result"]
        return {table: {k: list(v) for k, v in series.items()} for table, series in history.items()}

    def get_best_iteration(self) -> int | None:
        """Return `best_iteration_`."""
        return self.best_iteration_

    def get_best_score(self) -> dict[str, dict[str, float]]:
        """Return `best_score_`."""
        return self.best_score_

    def get_evals_result(self) -> dict[str, dict[str, list[float]]]:
        """Return `evals_result_`."""
        return self.evals_result_

    def __sklearn_is_fitted__(self) -> bool:
        return self.is_fitted()

    def _fitted(self) -> Model:
        try:
            return self.model_
        except AttributeError:
            message = f"this {self._NAME} is not fitted; call fit or load_model first"
            raise NotFittedError(message) from None
