"""One parameter: its values, its default and its aliases."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from tabbyboost._errors import CatBoostError
from tabbyboost._parameters.kinds import FLAG, Kind, choice

# Aliases whose values are not those of their parameter.
_TRANSLATIONS: dict[str, tuple[Kind, Callable[[Any], Any]]] = {
    "silent": (FLAG, lambda silent: not silent),
    "logging_level": (
        choice("Silent", "Verbose", "Info", "Debug"),
        lambda level: level != "Silent",
    ),
}


def check_argument(name: str, kind: Kind, value: Any) -> Any:
    """Return the value as plain Python, or raise an error that names the argument."""
    try:
        return kind.convert(value)
    except (TypeError, ValueError) as error:
        refusal = TypeError if isinstance(error, TypeError) else CatBoostError
        raise refusal(f"{name} must be {kind.words}, not {value!r}") from None


class Parameter(NamedTuple):
    """A parameter. An estimator that is given None for it takes its default."""

    name: str
    kind: Kind
    default: Any
    description: str
    aliases: tuple[str, ...] = ()
    shapes_model: bool = True
    """If not, it may change between a snapshot and the fit that resumes from it."""

    def check(self, value: Any) -> Any:
        """Return the value as plain Python, or raise an error that names the parameter."""
        if value is None and self.default is None:
            return None
        return check_argument(self.name, self.kind, value)

    def resolve(self, given: Mapping[str, Any]) -> Any:
        """Return the checked value. An alias overrides the default, and conflicts raise."""
        value = self.default if given.get(self.name) is None else self.check(given[self.name])
        source = self.name
        for alias in self.aliases:
            if given.get(alias) is None:
                continue
            other = self.as_alias(alias).check(given[alias])
            if alias in _TRANSLATIONS:
                other = _TRANSLATIONS[alias][1](other)
            if other != value and (source != self.name or value != self.default):
                raise CatBoostError(
                    f"{source}={value!r} and {alias}={given[alias]!r} conflict: "
                    "they are one parameter"
                )
            value, source = other, alias
        return value

    def as_alias(self, alias: str) -> Parameter:
        """Return the parameter that one of the aliases is."""
        kind = _TRANSLATIONS[alias][0] if alias in _TRANSLATIONS else self.kind
        return Parameter(alias, kind, None, f"An alias of {self.name}.")

    def schema(self) -> dict[str, Any]:
        """Return the JSON Schema of its values."""
        values = self.kind.schema
        if self.default is None:
            values = {"anyOf": [values, {"type": "null"}]}
        return {**values, "default": self.default, "description": self.description}
