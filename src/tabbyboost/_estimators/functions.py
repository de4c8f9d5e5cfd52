"""The functions that make estimators: from a file, as a sum, or on folds."""

import copy
import importlib.util
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tabbyboost._errors import CatBoostError
from tabbyboost._estimators.base import as_predictor, configure
from tabbyboost._estimators.classifier import CatBoostClassifier
from tabbyboost._estimators.ranker import CatBoostRanker
from tabbyboost._estimators.regressor import CatBoostRegressor
from tabbyboost._input.groups import list_splits
from tabbyboost._model.edit import add_up
from tabbyboost._model.metadata import Task
from tabbyboost._model.model import Model, predictor_of
from tabbyboost._model.predictor import Predictor
from tabbyboost._parameters.keywords import also_takes
from tabbyboost._parameters.kinds import choice, integer, real
from tabbyboost._parameters.parameter import check_argument
from tabbyboost._parameters.spec import parse_spec
from tabbyboost._pool import Pool, as_dataset
from tabbyboost._selection.folds import MOST_FOLDS, fit_folds, has_classes, make_splits, summarise
from tabbyboost._training.losses import LOSSES

AnyEstimator = CatBoostClassifier | CatBoostRegressor | CatBoostRanker

ESTIMATORS: dict[Task, type[AnyEstimator]] = {
    Task.CLASSIFICATION: CatBoostClassifier,
    Task.REGRESSION: CatBoostRegressor,
    Task.RANKING: CatBoostRanker,
}


def load_model(path: Any) -> AnyEstimator:
    """Load the estimator that ``save_model`` wrote, ours or CatBoost's, with its parameters.

    Parameters
    ----------
    path : str, path-like, bytes or binary file

    Returns
    -------
    CatBoostClassifier, CatBoostRegressor or CatBoostRanker

    Raises
    ------
    CatBoostError
        If the file is damaged, or is not a model.
    """
    return estimator_of(predictor_of(Model.load(path)))


@also_takes("ctr_merge_policy")
def sum_models(models: Iterable[Any], weights: Sequence[float] | None = None) -> AnyEstimator:
    """Blend models into one, whose raw scores are the weighted sum of theirs.

    Each tree keeps its own category statistics, so the sum is exact where the models spell their
    categories alike. Two spellings, as "007" and 7, become one category only if the earlier model
    reads them so.

    Parameters
    ----------
    models : list of fitted estimators or of Model
        With the same classes and kind of loss. Named columns may differ from model to model.
    weights : list of float, optional
        1 for each by default. For a mean, they should add up to 1.

    Returns
    -------
    CatBoostClassifier, CatBoostRegressor or CatBoostRanker
        With the parameters of the first model.
    """
    parts = [as_predictor(model, "each of models") for model in models]
    given = [1.0] * len(parts) if weights is None else weights
    factors = [check_argument("each of weights", real(-1e30, 1e30), weight) for weight in given]
    return estimator_of(add_up(parts, factors))


def cv(
    pool: Pool | None = None,
    params: Mapping[str, Any] | None = None,
    dtrain: Pool | None = None,
    iterations: int | None = None,
    num_boost_round: int | None = None,
    fold_count: int | None = None,
    nfold: int | None = None,
    inverted: bool = False,
    partition_random_seed: int = 0,
    seed: int | None = None,
    shuffle: bool = True,
    *,
    stratified: bool | None = None,
    folds: Any = None,
    type: str | None = None,
    as_pandas: bool = True,
    return_models: bool = False,
    **fit_arguments: Any,
) -> Any:
    """Fit a model on each fold, and return the metrics after each tree.

    Parameters
    ----------
    pool, dtrain : Pool
        The labelled rows, under either name. Groups are kept whole.
    params : dict
        An estimator's parameters, of which ``loss_function`` chooses its class. Whatever is left
        to the data, such as the tree count, is chosen on the first fold, and then used for all.
    iterations, num_boost_round : int, optional
        Override the tree count.
    fold_count, nfold : int, default 3
    inverted : bool, default False
        The same as ``type="Inverted"``.
    partition_random_seed, seed : int, default 0
    shuffle : bool, default True
        Whether rows are assigned to folds at random. It is off for time series.
    stratified : bool, optional
        Whether folds get the same mix of classes. By default, they do in a classification.
    folds : splitter or iterable of (train, test) positions, optional
        Replaces the rules above.
    type : {"Classical", "Inverted", "TimeSeries"}, optional
        Whether a fold is tested on, trained on, or tested on after training on all earlier ones.
        The default is "TimeSeries" if the pool has a timestamp, and otherwise "Classical".
    as_pandas : bool, default True
        Whether to return a frame, where pandas is installed.
    return_models : bool, default False
    **fit_arguments
        Passed to each ``fit``, such as ``early_stopping_rounds`` or ``verbose``.

    Returns
    -------
    DataFrame or dict of lists
        ``iterations``, and ``test-NAME-mean``, ``test-NAME-std`` and the same for ``train``, for
        each metric. A fold that stopped early repeats its last value. With `return_models`, this
        comes in a pair with the fitted estimators.
    """
    pool = dtrain if pool is None else pool
    if not isinstance(pool, Pool):
        raise TypeError(f"pool must be a Pool, not {pool.__class__.__name__}")
    dataset, task = as_dataset(pool), task_of(params or {})
    estimator = ESTIMATORS[task](**params or {})
    if iterations or num_boost_round:
        estimator.set_params(iterations=iterations or num_boost_round)
    config = configure(task, vars(estimator), **fit_arguments)
    if folds is None:
        kind = type and check_argument("type", choice("Classical", "Inverted", "TimeSeries"), type)
        folds = make_splits(
            dataset,
            check_argument("fold_count", integer(2, MOST_FOLDS), fold_count or nfold or 3),
            "Inverted" if inverted else kind,
            (partition_random_seed if seed is None else seed) if shuffle else None,
            stratified=has_classes(config, dataset) if stratified is None else stratified,
        )
    models, config = fit_folds(config, dataset, list_splits(dataset, folds, "folds", MOST_FOLDS))
    results: Any = {name: values.tolist() for name, values in summarise(models).items()}
    if as_pandas and importlib.util.find_spec("pandas"):
        results = importlib.import_module("pandas").DataFrame(results)
    return (results, [estimator_of(x, config.given) for x in models]) if return_models else results


def estimator_of(model: Predictor, parameters: Mapping[str, Any] | None = None) -> AnyEstimator:
    """Return an estimator that holds the model, by default with the parameters that it records."""
    parameters = parameters or copy.deepcopy(model.metadata.parameters)
    estimator = ESTIMATORS[model.metadata.task](**parameters)
    estimator.model_ = Model(model)
    return estimator


def task_of(params: Mapping[str, Any]) -> Task:
    """Return the task that the loss among the parameters is for."""
    loss = params.get("loss_function") or params.get("objective")
    for task in Task:
        if parse_spec(loss).name in LOSSES[task]:
            return task
    raise CatBoostError(f"params needs a loss_function that says what the task is, not {loss!r}")
