"""Losses and metrics as CatBoost spells them: "Name" or "Name:setting=value;setting=value"."""

from typing import Any, NamedTuple

from tabbyboost import _core


class Spec(NamedTuple):
    """A name with its settings. As text, it is the spelling again."""

    name: str
    settings: dict[str, str]

    def __str__(self) -> str:
        settings = ";".join(f"{setting}={value}" for setting, value in self.settings.items())
        return f"{self.name}:{settings}" if settings else self.name


def parse_spec(spelling: Any) -> Spec:
    """Take a spelling apart with the core's parser. A function or None has an empty name."""
    name, settings = _core.parse_spec(spelling) if isinstance(spelling, str) else ("", [])
    return Spec(name, dict(settings))
