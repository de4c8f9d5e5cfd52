"""The one definition of each parameter. Validation, the JSON Schema and the docs come from it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tabbyboost._errors import CatBoostError
from tabbyboost._parameter_types import (
    ByteSize,
    Choice,
    Features,
    Flag,
    Integer,
    Kind,
    Real,
    Seed,
    Verbosity,
)


class Parameter(NamedTuple):
    """A parameter. It takes None only if that is its default."""

    name: str
    kind: Kind
    default: Any
    description: str
    aliases: tuple[str, ...] = ()

    def check(self, value: Any, spelling: str | None = None) -> Any:
        """Return the value as plain Python, or raise an error that names the parameter."""
        if value is None and self.default is None:
            return None
        try:
            return self.kind.convert(value)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else CatBoostError
            raise kind(f"{spelling or self.name} must be {self.kind}, not {value!r}") from None

    def resolve(self, given: Mapping[str, Any]) -> Any:
        """Return the checked value. An alias overrides the default, and conflicts raise."""
        value, source = self.check(given[self.name]), self.name
        for alias in self.aliases:
            if given[alias] is None:
                continue
            other = self.check(given[alias], alias)
            if other != value and (source != self.name or value != self.default):
                raise CatBoostError(
                    f"{source}={value!r} and {alias}={other!r} conflict: they are one parameter"
                )
            value, source = other, alias
        return value

    def schema(self) -> dict[str, Any]:
        """Return the JSON Schema of its values."""
        values = self.kind.schema()
        if self.default is None:
            values = {"anyOf": [values, {"type": "null"}]}
        return {**values, "default": self.default, "description": self.description}


_DEFINITIONS = (
    Parameter(
        "iterations",
        Integer(1, 1_000_000),
        None,
        "The number of trees. None finds it on held-out training rows, then fits on all rows.",
        ("n_estimators", "num_boost_round", "num_trees"),
    ),
    Parameter(
        "depth",
        Integer(1, 16),
        6,
        "The depth of each tree, which has 2^depth leaves.",
        ("max_depth",),
    ),
    Parameter(
        "learning_rate",
        Real(0, 2, above=True),
        None,
        "The factor on each tree's leaf values. None suits it to the rows and the tree count.",
        ("eta",),
    ),
    Parameter(
        "l2_leaf_reg",
        Real(0, 1e30),
        3.0,
        "The L2 penalty on leaf values, in units of the mean sample weight.",
        ("reg_lambda",),
    ),
    Parameter(
        "border_count",
        Integer(1, 65_535),
        128,
        "The most borders that cut a numeric column. Up to 254 is fastest.",
        ("max_bin",),
    ),
    Parameter(
        "bagging_temperature",
        Real(0, 100),
        None,
        "Splits are chosen with a random weight (-ln u)^temperature on each row. 0 turns that "
        "off. None falls from 1 to 0 as the table grows to 5,000 rows.",
    ),
    Parameter(
        "random_strength",
        Real(0, 1e6),
        1.0,
        "The noise on split scores, which fades as boosting goes on. 0 turns it off.",
    ),
    Parameter(
        "cat_features",
        Features(),
        None,
        "Columns to treat as categorical, besides those of text or of a category dtype.",
    ),
    Parameter(
        "verbose",
        Verbosity(),
        False,
        "True shows a progress bar with the losses. An integer N logs every N trees.",
    ),
    Parameter(
        "random_state",
        Seed(),
        None,
        "The seed of all random draws. None means 0.",
        ("random_seed",),
    ),
    Parameter(
        "loss_function",
        Choice("RMSE", "Logloss", "MultiClass"),
        None,
        "The loss. None means RMSE for regression, Logloss for two classes "
        "and MultiClass for more.",
        ("objective",),
    ),
    Parameter(
        "boosting_type",
        Choice("Ordered", "Plain"),
        None,
        "Whether gradients come from models fitted on earlier rows only. None is "
        "Ordered for classification on 100 to 10,000 rows, and otherwise Plain.",
    ),
    Parameter(
        "thread_count",
        Integer(1, 1024, also=-1),
        None,
        "The threads for fitting and predicting. None or -1 means all that the process may use. "
        "Results do not depend on it.",
        ("n_jobs",),
    ),
    Parameter(
        "has_time",
        Flag(),
        False,
        "Whether the rows are in time order. Then that order is used in place of permutations.",
    ),
    Parameter(
        "permutation_count",
        Integer(1, 32),
        None,
        "The number of permutations for ordered statistics and ordered boosting. "
        "None means 4, or 2 above 500,000 rows.",
    ),
    Parameter(
        "bootstrap_type",
        Choice("Bayesian", "MVS", "Bernoulli", "No"),
        None,
        "How rows are weighted when splits are chosen. None is Bayesian weights with minimal "
        "variance sampling (MVS) on top; a name selects that scheme alone.",
    ),
    Parameter(
        "subsample",
        Real(0, 1, above=True),
        None,
        "The share of rows that choose each tree's splits; leaf values use all rows. "
        "None falls from 0.6 to 0.15 as the table grows, and is 1 under 100 rows.",
    ),
    Parameter("rsm", Real(0, 1, above=True), 1.0, "The share of columns that each tree may use."),
    Parameter(
        "one_hot_max_size",
        Integer(0, 254),
        10,
        "Categorical columns with at most this many levels get equality splits, not statistics.",
    ),
    Parameter(
        "max_ctr_complexity",
        Integer(1, 8),
        4,
        "The most features in a combination. 1 turns combinations off.",
    ),
    Parameter(
        "model_size_reg",
        Real(0, 1000),
        0.5,
        "The penalty on a new combination with many values, each of which enlarges the model.",
    ),
    Parameter(
        "used_ram_limit",
        ByteSize(),
        None,
        "The memory for statistics that are cached between trees. "
        "None keeps those of single columns, "
        "and up to 96 MB of combinations. "
        "Results do not depend on it.",
    ),
    Parameter(
        "early_stopping_rounds",
        Integer(1, 1_000_000),
        None,
        "Stop when the loss on the last eval_set has not improved for this many trees.",
    ),
    Parameter(
        "use_best_model",
        Flag(),
        None,
        "Keep the trees up to the best loss on the last eval_set. None does so if there is one.",
    ),
)
PARAMETERS = {parameter.name: parameter for parameter in _DEFINITIONS}


def resolve_parameters(given: Mapping[str, Any]) -> dict[str, Any]:
    """Check an estimator's arguments, and return them under their main names."""
    return {name: parameter.resolve(given) for name, parameter in PARAMETERS.items()}


def parameter_schema(title: str, losses: tuple[str, ...]) -> dict[str, Any]:
    """Return the JSON Schema of the arguments of an estimator with these losses."""
    properties = {}
    for name, general in PARAMETERS.items():
        parameter = general._replace(kind=Choice(*losses)) if name == "loss_function" else general
        properties[name] = parameter.schema()
        for alias in parameter.aliases:
            described = parameter._replace(default=None, description=f"An alias of {name}.")
            properties[alias] = described.schema()
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
    }
