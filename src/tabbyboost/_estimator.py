"""What the classifier and the regressor share."""

import copy
import json
from collections.abc import Iterable
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _about, _core
from tabbyboost._errors import CatBoostError
from tabbyboost._files import FilePath
from tabbyboost._input.columns import Array
from tabbyboost._input.schema import Schema, learn_schema
from tabbyboost._input.targets import Floats, read_weights
from tabbyboost._labels import labels_to_json
from tabbyboost._model import Model
from tabbyboost._options import chosen_parameters, make_options
from tabbyboost._parameters import PARAMETERS, parameter_schema, resolve_parameters
from tabbyboost._progress import evaluation_names, progress_report
from tabbyboost._sklearn import BaseEstimator, NotFittedError

Self = TypeVar("Self", bound="Estimator")


class Estimator(BaseEstimator):
    """Gradient boosting on oblivious trees. All fitted state lives in ``model_``."""

    _NAME: ClassVar[str]
    _LOSSES: ClassVar[tuple[str, ...]]
    model_: Model

    def __init__(
        self,
        iterations: int | None = None,
        depth: int = 6,
        learning_rate: float | None = None,
        l2_leaf_reg: float = 3.0,
        border_count: int = 128,
        bagging_temperature: float | None = None,
        random_strength: float = 1.0,
        cat_features: Iterable[int | str] | None = None,
        verbose: bool | int = False,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        *,
        loss_function: str | None = None,
        boosting_type: str | None = None,
        thread_count: int | None = None,
        has_time: bool = False,
        permutation_count: int | None = None,
        bootstrap_type: str | None = None,
        subsample: float | None = None,
        rsm: float = 1.0,
        one_hot_max_size: int = 10,
        max_ctr_complexity: int = 4,
        model_size_reg: float = 0.5,
        used_ram_limit: int | str | None = None,
        early_stopping_rounds: int | None = None,
        use_best_model: bool | None = None,
        n_estimators: int | None = None,
        num_boost_round: int | None = None,
        num_trees: int | None = None,
        max_depth: int | None = None,
        eta: float | None = None,
        reg_lambda: float | None = None,
        max_bin: int | None = None,
        random_seed: int | None = None,
        objective: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        arguments = dict(locals())
        del arguments["self"]
        vars(self).update(arguments)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Parameters that a pickle lacks take their defaults.
        Estimator.__init__(self)
        vars(self).update({name: state[name] for name in state if name != "_sklearn_version"})

    def fit(
        self: Self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        eval_set: Any = None,
        early_stopping_rounds: int | None = None,
        *,
        cat_features: Iterable[int | str] | None = None,
        use_best_model: bool | None = None,
        verbose: bool | int | None = None,
    ) -> Self:
        """Train the model. If that fails, an earlier fit stays.

        Parameters
        ----------
        X : array, frame or list of rows
            Text and category columns are categorical. Any column may have gaps.
        y : array-like of shape (n,)
            The targets or labels.
        sample_weight : array-like of shape (n,), optional
            Only the ratios of weights matter. A row of weight zero is absent.
        eval_set : tuple or list of tuples, optional
            ``(X, y)`` or ``(X, y, sample_weight)``, whose loss is recorded after each tree.
        early_stopping_rounds, cat_features, use_best_model, verbose : optional
            Override the parameters of those names for this fit.

        Returns
        -------
        self
        """
        given = resolve_parameters(vars(self))
        overrides = {
            "early_stopping_rounds": early_stopping_rounds,
            "cat_features": cat_features,
            "use_best_model": use_best_model,
            "verbose": verbose,
        }
        parameters = given | {
            name: PARAMETERS[name].check(value)
            for name, value in overrides.items()
            if value is not None
        }
        schema, table = learn_schema(X, parameters["cat_features"])
        weights = read_weights(sample_weight, table.rows)
        classes, targets = self._learn_targets(y, table.rows, weights)
        evaluation = self._read_eval_sets(eval_set, schema, classes)
        loss = self._choose_loss(parameters["loss_function"], classes)
        options = make_options(parameters, loss, has_eval_set=bool(evaluation))

        with progress_report(parameters["verbose"], loss) as report:
            result = _core.train(
                (table, targets, weights),
                evaluation,
                list(zip(schema.names, schema.is_categorical, strict=True)),
                0 if classes is None else len(classes),
                options,
                report,
            )
        histories = zip(evaluation_names(len(evaluation)), result.evaluation_losses, strict=True)
        record = {
            "estimator": self._NAME,
            "is_named": schema.is_named,
            "classes": None if classes is None else labels_to_json(classes),
            "parameters": given,
            "used_parameters": parameters | chosen_parameters(options, result.plan),
            "evals_result": {name: {loss: history} for name, history in histories},
            "best_iteration": result.best_iteration,
        }
        self.model_ = Model(result.take_evaluator(json.dumps(record)))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each row's value, or its likeliest label.

        Parameters
        ----------
        X : array, frame or list of rows
            Columns are matched by name if both it and the training table have names.

        Returns
        -------
        ndarray of shape (n,)
        """
        return self._fitted().predict(X, thread_count=self._threads())

    def get_all_params(self) -> dict[str, Any]:
        """Return the parameters of the last fit, with the values that were chosen from the data."""
        return copy.deepcopy(dict(self._fitted()._record["used_parameters"]))

    def save_model(self, path: FilePath, format: str = "tbm") -> None:
        """Save the fitted estimator. If that fails, a file that was there stays whole.

        Parameters
        ----------
        path : str or path-like
        format : {"tbm"}
        """
        if format != "tbm":
            raise CatBoostError(f"format must be 'tbm', not {format!r}")
        self._fitted().save(path)

    def load_model(self: Self, path: FilePath) -> Self:
        """Replace this estimator's model and parameters by those that `save_model` wrote.

        Parameters
        ----------
        path : str or path-like

        Returns
        -------
        self
        """
        return self._adopt(Model.load(path))

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the training table."""
        return len(self._fitted().feature_names)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the training table's columns, if it had any."""
        return self._fitted()._schema.names_array()

    @property
    def tree_count_(self) -> int:
        """The number of trees in the model."""
        return self._fitted().tree_count

    @property
    def best_iteration_(self) -> int | None:
        """The tree, counted from 0, with the best loss on the last ``eval_set``, if any."""
        best: int | None = self._fitted()._record["best_iteration"]
        return best

    @property
    def evals_result_(self) -> dict[str, dict[str, list[float]]]:
        """The loss on each ``eval_set`` after each tree."""
        return copy.deepcopy(dict(self._fitted()._record["evals_result"]))

    @classmethod
    def get_parameter_schema(cls) -> dict[str, Any]:
        """Return a JSON Schema of the constructor's arguments."""
        return parameter_schema(cls._NAME, cls._LOSSES)

    @classmethod
    def get_capabilities(cls) -> list[str]:
        """Return what the estimator can do."""
        return [f"{loss} loss" for loss in cls._LOSSES] + list(_about.CAPABILITIES)

    @classmethod
    def get_complexity(cls) -> str:
        """Return the cost of training and of prediction."""
        return _about.COMPLEXITY

    @classmethod
    def get_references(cls) -> list[str]:
        """Return the papers that describe the method."""
        return list(_about.REFERENCES)

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _learn_targets(
        self, y: Any, rows: int, weights: Floats | None
    ) -> tuple[Array | None, Floats]:
        """Return the classes, if any, and the targets that the core takes."""
        raise NotImplementedError

    def _read_targets(self, y: Any, rows: int, classes: Array | None, argument: str) -> Floats:
        """Return the targets of an evaluation set."""
        raise NotImplementedError

    def _choose_loss(self, loss: str | None, classes: Array | None) -> str:
        suitable = self._LOSSES if classes is None or len(classes) == 2 else ("MultiClass",)
        if loss is not None and loss not in suitable:
            task = self._NAME if classes is None else f"{self._NAME} on {len(classes)} classes"
            raise CatBoostError(f"loss_function={loss!r} does not suit {task}; use {suitable[0]!r}")
        return loss or suitable[0]

    def _read_eval_sets(self, eval_set: Any, schema: Schema, classes: Array | None) -> list[Any]:
        pairs = [] if eval_set is None else eval_set if isinstance(eval_set, list) else [eval_set]
        sets = []
        for index, pair in enumerate(pairs):
            name = f"eval_set[{index}]" if len(pairs) > 1 else "eval_set"
            if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
                raise TypeError(f"{name} must be a tuple (X, y) or (X, y, sample_weight)")
            X, y, weights = (*pair, None)[:3]
            table = schema.read(X, f"{name}'s X", self._NAME)
            if table.rows == 0:
                raise CatBoostError(f"{name} has no rows")
            targets = self._read_targets(y, table.rows, classes, f"{name}'s y")
            sets.append((table, targets, read_weights(weights, table.rows, f"{name}'s weight")))
        return sets

    def _adopt(self: Self, model: Model) -> Self:
        saved = model._record["estimator"]
        if saved != self._NAME:
            raise CatBoostError(f"the file holds a {saved}, not a {self._NAME}; use load_model")
        Estimator.__init__(self, **copy.deepcopy(model._record["parameters"]))
        self.model_ = model
        return self

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {self._NAME} is not fitted; call fit or load_model first")
        return self.model_

    def _threads(self) -> int | None:
        threads: int | None = PARAMETERS["thread_count"].resolve(vars(self))
        return threads
