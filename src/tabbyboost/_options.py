"""From checked parameters to the core's options, refusing those that could not have an effect."""

import warnings
from typing import Any

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.schema import Schema
from tabbyboost._model import Model

_CHOSEN_BY_CORE = (
    "iterations",
    "learning_rate",
    "leaf_estimation_iterations",
    "permutation_count",
    "subsample",
    "rsm",
    "used_ram_limit",
)
_SAME_IN_CORE = (
    *_CHOSEN_BY_CORE,
    "depth",
    "l2_leaf_reg",
    "min_data_in_leaf",
    "random_strength",
    "has_time",
    "posterior_sampling",
    "max_ctr_complexity",
    "model_size_reg",
    "metric_period",
    "time_limit",
    "snapshot_interval",
)
_DEFAULT_PATIENCE = 20


def make_options(
    parameters: dict[str, Any],
    loss: str,
    schema: Schema,
    earlier: Model | None,
    *,
    has_eval_set: bool,
    has_groups: bool,
) -> _core.Options:
    """Translate the parameters of one fit."""
    if parameters["use_best_model"] and not has_eval_set:
        raise CatBoostError("use_best_model needs an eval_set")
    patience = parameters["early_stopping_rounds"] or (parameters["od_type"] and _DEFAULT_PATIENCE)
    if patience and not has_eval_set:  # Not an error, since scripts refit with the same parameters.
        warnings.warn("early stopping needs an eval_set, so this fit has none", stacklevel=6)
    if parameters["has_time"] and parameters["permutation_count"] not in (None, 1):
        raise CatBoostError("has_time=True keeps the given order, so permutation_count must be 1")
    if has_groups and parameters["bootstrap_type"] == "MVS":
        raise CatBoostError("bootstrap_type='MVS' draws single rows; with groups, use 'Bernoulli'")

    options = _core.Options()
    for name in _SAME_IN_CORE:
        setattr(options, name, parameters[name])
    options.loss_function = loss
    options.random_state = parameters["random_state"] or 0
    options.ordered = {"Ordered": True, "Plain": False, None: None}[parameters["boosting_type"]]
    options.nan_mode = {"Min": _core.NanMode.MIN, "Max": _core.NanMode.MAX}.get(
        parameters["nan_mode"], _core.NanMode.LEARNED
    )
    options.use_best_model = has_eval_set and parameters["use_best_model"] is not False
    options.thread_count = max(parameters["thread_count"] or 0, 0)
    options.feature_weights = _feature_weights(parameters, schema)
    options.monotone_constraints = _directions(parameters, schema, earlier)
    options.interaction_constraints = _interactions(parameters, schema, earlier)
    options.early_stopping_rounds = patience if has_eval_set else None
    if earlier is not None:
        options.init_model_trees, options.init_model_rate_sum = (
            earlier.tree_count,
            earlier._record["length"],
        )
    _set_bootstrap(options, parameters)
    return options


def chosen_parameters(options: _core.Options, plan: _core.Plan) -> dict[str, Any]:
    """Return the values that a fit used for the parameters that may be None."""
    return {
        **{name: getattr(plan, name) for name in _CHOSEN_BY_CORE},
        "boosting_type": "Ordered" if plan.ordered else "Plain",
        "loss_function": options.loss_function,
        "random_state": options.random_state,
        "use_best_model": options.use_best_model,
    }


def snapshot_path(parameters: dict[str, Any]) -> str | None:
    """Return the file that snapshots go to, if any."""
    path: str | None = parameters["snapshot_file"]
    if parameters["save_snapshot"] is not None and parameters["save_snapshot"] != bool(path):
        raise CatBoostError("save_snapshot must be True exactly when there is a snapshot_file")
    if path and not parameters["allow_writing_files"]:
        raise CatBoostError("snapshot_file conflicts with allow_writing_files=False")
    return path


def by_column(value: Any, schema: Schema, parameter: str, default: Any) -> list[Any]:
    """Spread a parameter that is a list, or a dict by index or name, over the columns."""
    values = [default] * len(schema.names)
    if isinstance(value, dict):
        for column, own in value.items():
            values[schema.positions([column], parameter).pop()] = own
    elif value is not None:
        if len(value) != len(values):
            raise CatBoostError(f"{parameter} has {len(value)} values for {len(values)} columns")
        values = list(value)
    return values


def _feature_weights(parameters: dict[str, Any], schema: Schema) -> list[float]:
    weights = by_column(parameters["feature_weights"], schema, "feature_weights", 1.0)
    for index in schema.positions(parameters["ignored_features"], "ignored_features"):
        weights[index] = 0  # The trees of an init_model may still need the column.
    return weights


def _directions(parameters: dict[str, Any], schema: Schema, earlier: Model | None) -> list[int]:
    name = "monotone_constraints"
    directions = by_column(parameters[name], schema, name, 0)
    before = directions if earlier is None else by_column(earlier._used(name), schema, name, 0)
    for column, kind, direction, old in zip(
        schema.names, schema.is_categorical, directions, before, strict=True
    ):
        if direction and kind:
            raise CatBoostError(f"{name} has the categorical column {column!r}, which has no order")
        if direction and direction != old:
            raise CatBoostError(f"{name} cannot hold for {column!r}, since init_model lacked it")
    return directions if any(directions) else []


def _interactions(
    parameters: dict[str, Any], schema: Schema, earlier: Model | None
) -> list[list[int]]:
    name = "interaction_constraints"
    if parameters[name] is None:
        return []
    if earlier is not None and earlier._used(name) != parameters[name]:
        raise CatBoostError(f"{name} cannot hold, since init_model had other ones")
    return [sorted(schema.positions(columns, name)) for columns in parameters[name] or [[]]]


def _set_bootstrap(options: _core.Options, parameters: dict[str, Any]) -> None:
    scheme, temperature = parameters["bootstrap_type"], parameters["bagging_temperature"]
    if scheme in (None, "Bayesian"):
        options.bagging_temperature = temperature
    elif temperature != 1:
        raise CatBoostError(
            f"bagging_temperature={temperature} has no effect with bootstrap_type={scheme!r}; "
            "leave one of them out"
        )
    if scheme in (None, "MVS"):
        options.row_sampling = _core.RowSampling.MINIMAL_VARIANCE
    elif scheme == "Bernoulli":
        options.row_sampling = _core.RowSampling.UNIFORM
    elif parameters["subsample"] not in (None, 1):
        raise CatBoostError(
            f"subsample has no effect with bootstrap_type={scheme!r}; leave one of them out"
        )
    if scheme in ("MVS", "Bernoulli") and options.subsample is None:
        options.subsample = 0.8 if scheme == "MVS" else 0.66
