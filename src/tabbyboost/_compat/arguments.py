"""What the estimators do with CatBoost's own parameters, objects and ways of calling."""

import inspect
from collections.abc import Callable, Mapping, Sized
from typing import Any

import numpy as np

from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input.columns import Array
from tabbyboost._input.targets import Floats
from tabbyboost._parameters import suggest
from tabbyboost._parameters.catboost_only import CATBOOST_DEFINITIONS, WITHOUT_EFFECT
from tabbyboost._parameters.spec import Spec, parse_spec

_DEFAULTS = {x.name: x.default for x in CATBOOST_DEFINITIONS} | {
    alias: None for x in CATBOOST_DEFINITIONS for alias in x.aliases
}
_MOST_ONE_HOT_LEVELS = 254


def signature_with_parameters(constructor: Callable[..., None]) -> inspect.Signature:
    """Spell out the constructor's last argument, which takes CatBoost's parameters."""
    own = list(inspect.signature(constructor).parameters.values())[:-1]
    kind = inspect.Parameter.KEYWORD_ONLY
    more = [inspect.Parameter(name, kind, default=x) for name, x in _DEFAULTS.items()]
    return inspect.Signature([*own, *more])


def with_defaults(given: Mapping[str, Any], estimator: str) -> dict[str, Any]:
    """Return a value for each of CatBoost's parameters."""
    if unknown := given.keys() - _DEFAULTS.keys():
        raise TypeError(f"{estimator} has no parameter {suggest(min(unknown))}")
    return {**_DEFAULTS, **given}


def warn_of_idle(parameters: Mapping[str, Any]) -> None:
    """Warn of the parameters that ask for something that will not happen."""
    if parameters["task_type"] == "GPU":
        warn("task_type='GPU': tabbyboost has no GPU mode, so it trains on the CPU")
    idle = [name for name in WITHOUT_EFFECT if parameters[name] is not None]
    if parameters["leaf_estimation_method"] not in (None, "Newton"):
        idle.append("leaf_estimation_method")
    if idle:
        warn(f"these tune parts of CatBoost that we lack, and do nothing: {', '.join(idle)}")


def translate(parameters: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters, with those of our own that CatBoost's values stand for."""
    own: dict[str, Any] = {"posterior_sampling": True} if parameters["langevin"] else {}
    if parameters["one_hot_max_size"] > _MOST_ONE_HOT_LEVELS:
        own["one_hot_max_size"] = _MOST_ONE_HOT_LEVELS
    return parameters | own


def listed_classes(parameters: Mapping[str, Any], labels: Any, is_classifier: bool) -> Array | None:
    """Return the classes, if the parameters fix them."""
    names, count = parameters["class_names"], parameters["classes_count"]
    if not is_classifier:
        if names or count:
            raise CatBoostError(f"{'class_names' if names else 'classes_count'} needs a classifier")
        return None
    if names is not None and count not in (None, len(names)):
        raise CatBoostError(f"classes_count is {count}, but class_names has {len(names)}")
    if names is not None or count is not None:
        return np.arange(count) if names is None else np.array(names)
    if parameters["allow_const_label"] and np.unique(labels).tolist() in ([0], [1]):
        return np.array([0, 1], np.asarray(labels).dtype)
    return None


def lists_columns(third: Any, X: Any) -> bool:
    """Tell whether the third argument of ``fit`` is CatBoost's ``cat_features``, not weights."""
    if not isinstance(third, list | tuple | range | np.ndarray):
        return False
    shape: tuple[int, ...] = (
        (len(X), len(X[0]) if X and isinstance(X[0], Sized) else 0)
        if isinstance(X, list)
        else getattr(X, "shape", ())
    )
    is_short = len(shape) == 2 and shape[0] != len(third) <= shape[1]
    return is_short and all(isinstance(x, str | int | np.integer) for x in third)


def as_loss_function(loss: Any) -> Any:
    """Turn one of CatBoost's objective objects into a function. Their derivatives are of a gain."""

    def of_one_score(y: Floats, raw: Floats) -> tuple[Floats, Floats]:
        first, second = np.array(loss.calc_ders_range(raw.tolist(), y.tolist(), None), float).T
        return -first, -second

    def of_several_scores(y: Floats, raw: Floats) -> tuple[Floats, Floats]:
        rows = zip(raw.tolist(), y.tolist(), strict=True)
        first, second = zip(*(loss.calc_ders_multi(*row, 1.0) for row in rows), strict=True)
        return -np.array(first), -np.diagonal(second, axis1=1, axis2=2)

    if hasattr(loss, "calc_ders_range"):
        return of_one_score
    return of_several_scores if hasattr(loss, "calc_ders_multi") else loss


class ByMetric[Value](dict[str, Value]):
    """Also finds a metric under CatBoost's key, which spells out a default ``type``."""

    def __missing__(self, key: str) -> Value:
        name, settings = parse_spec(key)
        if settings.pop("type", None) != "Base":
            raise KeyError(key)
        return self[str(Spec(name, settings))]
