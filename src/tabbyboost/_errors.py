"""The package's exception, and its error for an optional library that is absent."""

import importlib
from typing import Any


class CatBoostError(ValueError):
    """Data, a parameter or a model file was refused. The message names the cause."""


def import_extra(module: str, purpose: str, extra: str) -> Any:
    """Import an optional library, or say which of the package's extras installs it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        library = module.partition(".")[0]
        message = f"{purpose} needs {library}, which the extra called {extra} installs"
        raise ImportError(message) from None
