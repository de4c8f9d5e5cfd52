"""Errors and warnings."""

import importlib
import inspect
import warnings
from typing import Any


class CatBoostError(ValueError):
    """Data, a parameter or a model file was refused. The message names the cause."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, pointing at the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("tabbyboost."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def import_extra(module: str, purpose: str, extra: str) -> Any:
    """Import an optional library, or say which of the package's extras installs it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        library = module.partition(".")[0]
        message = f"{purpose} needs {library}, which the extra called {extra} installs"
        raise ImportError(message) from None
