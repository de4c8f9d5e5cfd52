"""Ordered target statistics as a transformer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.containers import open_container
from tabbyboost._input.learning import Declarations, learn_schema
from tabbyboost._input.schema import Schema, readings_of_format_1
from tabbyboost._input.targets import MAX_MAGNITUDE, read_encoder_targets, read_weights
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import real
from tabbyboost._parameters.parameter import check_argument
from tabbyboost._sklearn import BaseEstimator, NotFittedError, TransformerMixin

_MAX_WEIGHT = 1e38  # The core holds weights as float32, and here they are not rescaled.
_PRIORS = real(-MAX_MAGNITUDE, MAX_MAGNITUDE)


class OrderedTargetEncoder(TransformerMixin, BaseEstimator):
    """Replace each category by a smoothed mean of the target that does not leak a row's own.

    Every column is taken as categorical, and missing is a level. A category's statistic is
    ``(sum of targets + prior_weight * prior) / (count + prior_weight)``. `fit_transform` takes it
    over the earlier rows of a random permutation, and `transform` over all the fitted rows.

    Parameters
    ----------
    prior : float, optional
        The value of an unseen category. By default, the mean of the target.
    prior_weight : float, default 1.0
        The number of rows that the prior is worth.
    has_time : bool, default False
        Whether to keep the rows' order in place of a random one.
    random_state : int, optional
        The seed of the permutation. None means 0.

    Examples
    --------
    >>> encoder = OrderedTargetEncoder(prior=0.5, has_time=True)
    >>> encoder.fit_transform([["a"], ["a"], ["b"], ["a"]], [1, 0, 1, 1]).ravel().tolist()
    [0.5, 0.75, 0.5, 0.5]
    """

    __module__ = "tabbyboost"

    def __init__(
        self,
        prior: float | None = None,
        prior_weight: float = 1.0,
        has_time: bool = False,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
    ) -> None:
        self.prior = prior
        self.prior_weight = prior_weight
        self.has_time = has_time
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> OrderedTargetEncoder:
        """Learn the statistics of all rows.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit_transform`.

        Returns
        -------
        self
        """
        self.fit_transform(X, y, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None) -> NDArray[np.float64]:
        """Learn the statistics, and return each row's from the rows before it.

        Parameters
        ----------
        X : array, frame or list of rows
        y : array-like of shape (n,)
            Numbers, or two labels, of which the later in sorted order counts as 1.
        sample_weight : array-like of shape (n,), optional
            The number of rows that each is worth.

        Returns
        -------
        ndarray of shape (n, n_features)
        """
        container = open_container(X)
        schema, container = learn_schema(container, Declarations(range(container.width)))
        table = schema.read(container)
        weights = read_weights(sample_weight, table.rows)
        if weights is not None and weights.max() > _MAX_WEIGHT:
            raise CatBoostError(f"sample_weight is above {_MAX_WEIGHT} in row {weights.argmax()}")
        self._encoder, encoded = _core.TargetEncoder.fit(
            table,
            read_encoder_targets(y, table.rows),
            weights,
            None if self.prior is None else check_argument("prior", _PRIORS, self.prior),
            check_argument("prior_weight", real(0, MAX_MAGNITUDE), self.prior_weight),
            PARAMETERS["has_time"].check(self.has_time),
            PARAMETERS["random_state"].check(self.random_state) or 0,
        )
        self._names, self._is_named, self._readings = schema.names, schema.is_named, schema.readings
        return encoded

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the statistics of new rows, from all the fitted rows.

        Parameters
        ----------
        X : array, frame or list of rows

        Returns
        -------
        ndarray of shape (n, n_features)
        """
        table = self._schema().read(open_container(X), owner="OrderedTargetEncoder")
        return self._encoder.transform(table)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the output columns, which are those of the input."""
        schema = self._schema()
        names = schema.names if schema.is_named else tuple(f"x{name}" for name in schema.names)
        if input_features is None:
            return np.array(names, dtype=object)
        if len(input_features) != len(names):
            raise CatBoostError(f"input_features should have length equal to {len(names)}")
        # scikit-learn takes integer labels for no names, and makes up its own.
        if schema.is_named and tuple(input_features) != names and not all(map(str.isdigit, names)):
            raise CatBoostError("input_features is not equal to feature_names_in_")
        return np.array(input_features, dtype=object)

    @property
    def prior_(self) -> float:
        """The prior that the fit used."""
        self._schema()
        return self._encoder.prior

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the fitted table."""
        return len(self._schema().names)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the fitted table's columns, if it had any."""
        return self._schema().names_array()

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        return state | {"_encoder": self._encoder.to_state()} if "_encoder" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_contents" in state:
            self._readings = readings_of_format_1(self._names, vars(self).pop("_contents"))
        if "_encoder" in state:
            self._encoder = _core.TargetEncoder.from_state(state["_encoder"])

    def __sklearn_is_fitted__(self) -> bool:
        return "_encoder" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags

    def _schema(self) -> Schema:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("this OrderedTargetEncoder is not fitted; call fit first")
        width = len(self._names)
        return Schema(
            self._names, (True,) * width, (False,) * width, self._is_named, self._readings
        )
