"""The seam to scikit-learn: its base classes where it is installed, and stand-ins elsewhere."""

import importlib.util
import inspect
from typing import TYPE_CHECKING, Any, Self

__all__ = [
    "BaseEstimator",
    "ClassifierMixin",
    "DataConversionWarning",
    "NotFittedError",
    "RegressorMixin",
    "TransformerMixin",
]


if not TYPE_CHECKING and importlib.util.find_spec("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
    from sklearn.exceptions import DataConversionWarning, NotFittedError
else:

    class NotFittedError(ValueError, AttributeError):
        """The estimator has not been fitted."""

    class DataConversionWarning(UserWarning):
        """Data was reshaped."""

    class ClassifierMixin:
        """Marks a classifier."""

    class RegressorMixin:
        """Marks a regressor."""

    class TransformerMixin:
        """Marks a transformer."""

    class BaseEstimator:
        """Gives access to the constructor's arguments."""

        def get_params(self, deep: bool = True) -> dict[str, Any]:
            """Return the constructor's arguments."""
            return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

        def set_params(self, **params: Any) -> Self:
            """Change some of the constructor's arguments."""
            if unknown := sorted(params.keys() - self.get_params().keys()):
                raise ValueError(f"{type(self).__name__} has no parameters {unknown}")
            vars(self).update(params)
            return self

        def __repr__(self) -> str:
            defaults = inspect.signature(type(self)).parameters
            changed = [
                f"{name}={value!r}"
                for name, value in sorted(self.get_params().items())
                if repr(value) != repr(defaults[name].default)
            ]
            return f"{type(self).__name__}({', '.join(changed)})"

        def __sklearn_tags__(self) -> Any:
            raise NotImplementedError("tags need scikit-learn")
