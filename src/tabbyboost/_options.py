"""From checked parameters to the core's options, refusing those that could not have an effect."""

from typing import Any

from tabbyboost import _core
from tabbyboost._errors import CatBoostError

_SAME_IN_CORE = (
    "iterations",
    "learning_rate",
    "depth",
    "l2_leaf_reg",
    "border_count",
    "random_strength",
    "has_time",
    "permutation_count",
    "subsample",
    "rsm",
    "one_hot_max_size",
    "max_ctr_complexity",
    "model_size_reg",
    "used_ram_limit",
    "early_stopping_rounds",
)
_CHOSEN_BY_CORE = (
    "iterations",
    "learning_rate",
    "bagging_temperature",
    "permutation_count",
    "subsample",
    "used_ram_limit",
)


def make_options(parameters: dict[str, Any], loss: str, *, has_eval_set: bool) -> _core.Options:
    """Translate the parameters of one fit."""
    for name in ("early_stopping_rounds", "use_best_model"):
        if parameters[name] and not has_eval_set:
            raise CatBoostError(f"{name} needs an eval_set")
    if parameters["has_time"] and parameters["permutation_count"] not in (None, 1):
        raise CatBoostError("has_time=True keeps the given order, so permutation_count must be 1")

    options = _core.Options()
    for name in _SAME_IN_CORE:
        setattr(options, name, parameters[name])
    options.loss_function = loss
    options.seed = parameters["random_state"] or 0
    options.ordered = {"Ordered": True, "Plain": False, None: None}[parameters["boosting_type"]]
    options.use_best_model = has_eval_set and parameters["use_best_model"] is not False
    options.thread_count = max(parameters["thread_count"] or 0, 0)
    _set_bootstrap(options, parameters)
    return options


def chosen_parameters(options: _core.Options, plan: _core.Plan) -> dict[str, Any]:
    """Return the values that a fit used for the parameters that may be None."""
    return {
        **{name: getattr(plan, name) for name in _CHOSEN_BY_CORE},
        "boosting_type": "Ordered" if plan.ordered else "Plain",
        "loss_function": options.loss_function,
        "random_state": options.seed,
        "use_best_model": options.use_best_model,
    }


def _set_bootstrap(options: _core.Options, parameters: dict[str, Any]) -> None:
    scheme, temperature = parameters["bootstrap_type"], parameters["bagging_temperature"]
    if scheme is None:
        options.bagging_temperature = temperature
    elif scheme == "Bayesian":
        options.bagging_temperature = 1 if temperature is None else temperature
    elif temperature in (None, 1):
        options.bagging_temperature = 0
    else:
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
