"""The classes of ``catboost.metrics``: ``metrics.AUC()`` or ``metrics.Quantile(alpha=0.9)``."""

from tabbyboost._compat.metrics import BuiltinMetric, metric_class

__all__ = ["BuiltinMetric"]


def __getattr__(name: str) -> type[BuiltinMetric]:
    if not name[0].isupper():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return metric_class(name)
