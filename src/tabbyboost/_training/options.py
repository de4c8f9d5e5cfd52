"""From checked parameters to the core's options, refusing those that could not have an effect."""

from typing import Any

from tabbyboost import _core
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input.schema import Schema
from tabbyboost._model.predictor import Predictor
from tabbyboost._parameters import PARAMETERS
from tabbyboost._training.config import FitConfig
from tabbyboost._training.formulas import read_formulas
from tabbyboost._training.members import describe_member

# CatBoost's defaults, for what a script turns on without giving a value.
_DEFAULT_PATIENCE = 20
_DEFAULT_SUBSAMPLE = {"MVS": 0.8, "Bernoulli": 0.66}

_NAN_MODES = {"Min": _core.NanMode.MIN, "Max": _core.NanMode.MAX}
_ROW_SAMPLING = {
    None: _core.RowSampling.MINIMAL_VARIANCE,
    "MVS": _core.RowSampling.MINIMAL_VARIANCE,
    "Bernoulli": _core.RowSampling.UNIFORM,
}


def make_options(
    config: FitConfig,
    loss: str,
    schema: Schema,
    *,
    has_eval_set: bool,
    has_groups: bool,
    groups_are_implicit: bool,
) -> _core.Options:
    """Set each of the core's options to the parameter of its name, or to its translation here."""
    parameters, init_model = config.parameters, config.init_model
    if parameters["use_best_model"] and not has_eval_set:
        raise CatBoostError("use_best_model needs an eval_set")
    patience = parameters["early_stopping_rounds"] or (parameters["od_type"] and _DEFAULT_PATIENCE)
    if patience and not has_eval_set:  # Not an error, since scripts refit with the same parameters.
        warn("early stopping needs an eval_set, so this fit has none")
    if parameters["has_time"] and parameters["permutation_count"] not in (None, 1):
        raise CatBoostError("has_time and timestamp fix the order, so permutation_count must be 1")
    has_pilot = parameters["effort"] == "best" or not parameters["iterations"]
    if not has_pilot and parameters["validation"] not in (None, "random"):
        raise CatBoostError("validation chooses the tree count, so leave out it or iterations")
    finds_members = has_pilot and parameters["effort"] != "fast" and not parameters["members"]
    if parameters["derived_features"] is True and not finds_members:
        raise CatBoostError(
            "derived_features=True needs a blend that the fit chooses: leave out members, and give "
            "effort='best', or neither effort nor iterations"
        )
    if has_groups and parameters["bootstrap_type"] == "MVS":
        raise CatBoostError("bootstrap_type='MVS' draws single rows; with groups, use 'Bernoulli'")

    is_related = has_groups or parameters["has_time"]
    if parameters["group_copies"] and is_related:
        raise CatBoostError("group_copies cannot go with group_id, has_time or timestamp")
    values = parameters | _bootstrap(parameters)
    if values["group_copies"] is None and (is_related or parameters["validation"] == "random"):
        values["group_copies"] = False
    values |= {
        "loss_function": loss,
        "random_state": parameters["random_state"] or 0,
        "ordered": {"Ordered": True, "Plain": False, None: None}[parameters["boosting_type"]],
        "effort": getattr(_core.Effort, (parameters["effort"] or "usual").upper()),
        "weight": parameters.get("weight", 1),
        "derived_features": read_formulas(parameters["derived_features"], schema),
        "groups_are_implicit": groups_are_implicit,
        "boost_from_average": parameters["boost_from_average"] is not False,
        "trusts_random_rows": parameters["validation"] == "random",
        "nan_mode": _NAN_MODES.get(parameters["nan_mode"], _core.NanMode.LEARNED),
        "use_best_model": has_eval_set and parameters["use_best_model"] is not False,
        "thread_count": max(parameters["thread_count"] or 0, 0),
        "smoothed_dates": _smoothed_dates(parameters, schema),
        "feature_weights": _feature_weights(parameters, schema),
        "monotone_constraints": _directions(parameters, schema, init_model),
        "interaction_constraints": _interactions(parameters, schema, init_model),
        "early_stopping_rounds": patience if has_eval_set else None,
        "init_model_trees": 0 if init_model is None else init_model.tree_count,
        "init_model_rate_sum": 0 if init_model is None else init_model.metadata.rate_sum,
    }
    options = _core.Options()
    for name in _fields(_core.Options):
        setattr(options, name, values[name])
    return options


def chosen_parameters(
    options: _core.Options, result: _core.TrainResult, schema: Schema
) -> dict[str, Any]:
    """Return the values that a fit used for the parameters that may be None.

    Those that differ within a blend are listed in its members. The trees are those of all the
    members, and the learning rate is the first one's.
    """
    plan, members = result.plan, [describe_member(x, schema) for x in result.members]
    return {
        **{name: getattr(plan, name) for name in _fields(_core.Plan) if name in PARAMETERS},
        **{
            name: value for name, value in describe_member(plan, schema).items() if name != "weight"
        },
        "iterations": sum(member["iterations"] for member in members),
        "learning_rate": members[0]["learning_rate"],
        "members": members if _differ(members, describe_member(plan, schema), options) else None,
        "smoothed_dates": [schema.names[x] if schema.is_named else x for x in plan.smoothed_dates],
        "loss_function": options.loss_function,
        "use_best_model": options.use_best_model,
    }


def _differ(members: list[dict[str, Any]], alone: dict[str, Any], options: _core.Options) -> bool:
    """Tell whether a refit needs the members, and not just a tree count and a rate."""
    count_and_rate = {name: members[0][name] for name in ("iterations", "learning_rate")}
    return members != [alone | count_and_rate] or options.effort == _core.Effort.BEST


def snapshot_path(parameters: dict[str, Any]) -> str | None:
    """Return the file that snapshots go to, if any."""
    path: str | None = parameters["snapshot_file"]
    if parameters["save_snapshot"] is not None and parameters["save_snapshot"] != bool(path):
        raise CatBoostError("save_snapshot must be True exactly when there is a snapshot_file")
    if path and not parameters["allow_writing_files"]:
        raise CatBoostError("snapshot_file conflicts with allow_writing_files=False")
    return path


def _by_column(value: Any, schema: Schema, parameter: str, default: Any) -> list[Any]:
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


def _smoothed_dates(parameters: dict[str, Any], schema: Schema) -> list[int] | None:
    if (listed := parameters["smoothed_dates"]) is None:
        return None
    positions = sorted(schema.positions(listed, "smoothed_dates"))
    for index in positions:
        if schema.is_categorical[index] or schema.readings[index].content != _core.Content.DATES:
            raise CatBoostError(f"smoothed_dates has {schema.names[index]!r}, which holds no dates")
    return positions


def _feature_weights(parameters: dict[str, Any], schema: Schema) -> list[float]:
    weights = _by_column(parameters["feature_weights"], schema, "feature_weights", 1.0)
    for index in schema.positions(parameters["ignored_features"], "ignored_features"):
        weights[index] = 0  # The trees of an init_model may still need the column.
    return weights


def _directions(
    parameters: dict[str, Any], schema: Schema, init_model: Predictor | None
) -> list[int]:
    name = "monotone_constraints"
    directions = _by_column(parameters[name], schema, name, 0)
    before = (
        directions
        if init_model is None
        else _by_column(init_model.parameters[name], schema, name, 0)
    )
    for index in (index for index, direction in enumerate(directions) if direction):
        column, reading = schema.names[index], schema.readings[index]
        if schema.is_categorical[index] and not (reading.order or reading.is_also_number):
            raise CatBoostError(f"{name} has the categorical column {column!r}, which has no order")
        if reading.is_scored:
            raise CatBoostError(f"{name} has {column!r}, whose text or vectors have no order")
        if directions[index] != before[index]:
            raise CatBoostError(f"{name} cannot hold for {column!r}, since init_model lacked it")
    return directions if any(directions) else []


def _interactions(
    parameters: dict[str, Any], schema: Schema, init_model: Predictor | None
) -> list[list[int]]:
    name = "interaction_constraints"
    if parameters[name] is None:
        return []
    if init_model is not None and init_model.parameters[name] != parameters[name]:
        raise CatBoostError(f"{name} cannot hold, since init_model had other ones")
    return [sorted(schema.positions(columns, name)) for columns in parameters[name] or [[]]]


def _bootstrap(parameters: dict[str, Any]) -> dict[str, Any]:
    scheme, temperature = parameters["bootstrap_type"], parameters["bagging_temperature"]
    is_bayesian = scheme in (None, "Bayesian")
    if not is_bayesian and temperature != 1:
        raise CatBoostError(
            f"bagging_temperature={temperature} has no effect with bootstrap_type={scheme!r}; "
            "leave one of them out"
        )
    if scheme not in _ROW_SAMPLING and parameters["subsample"] not in (None, 1):
        raise CatBoostError(
            f"subsample has no effect with bootstrap_type={scheme!r}; leave one of them out"
        )
    return {
        "bagging_temperature": temperature if is_bayesian else 0,
        "row_sampling": _ROW_SAMPLING.get(scheme, _core.RowSampling.NONE),
        "subsample": parameters["subsample"] or _DEFAULT_SUBSAMPLE.get(scheme),
    }


def _fields(record: type) -> list[str]:
    return [name for name, member in vars(record).items() if isinstance(member, property)]
