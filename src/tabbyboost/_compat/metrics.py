"""Losses and metrics as objects."""

import functools
from typing import Any, Self

from tabbyboost._compat.utils import eval_metric, is_maximizable_metric
from tabbyboost._parameters.spec import Spec


class BuiltinMetric(str):
    """The spelling of a loss or a metric. Its name and settings are checked where it is used."""

    __slots__ = ()

    def __new__(cls, **settings: Any) -> Self:
        """Spell the class's name with these settings."""
        spelled = {
            name: str(x).lower() if isinstance(x, bool) else str(x) for name, x in settings.items()
        }
        return super().__new__(cls, Spec(cls.__name__, spelled))

    def eval(self, label: Any, approx: Any, **named: Any) -> list[float]:
        """Measure raw scores, as ``utils.eval_metric`` does."""
        return eval_metric(label, approx, self, **named)

    def is_max_optimal(self) -> bool:
        """Tell whether higher values are better."""
        return is_maximizable_metric(self)

    def is_min_optimal(self) -> bool:
        """Tell whether lower values are better."""
        return not self.is_max_optimal()

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


@functools.cache
def metric_class(name: str) -> type[BuiltinMetric]:
    """Return the class of the loss or metric with this name."""
    return type(name, (BuiltinMetric,), {"__slots__": ()})
