"""All the parameters together: resolving them, and describing them as JSON Schema."""

import copy
import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from tabbyboost._parameters.catboost_only import CATBOOST_DEFINITIONS
from tabbyboost._parameters.definitions import DEFINITIONS

PARAMETERS = {parameter.name: parameter for parameter in DEFINITIONS + CATBOOST_DEFINITIONS}


def resolve_parameters(given: Mapping[str, Any]) -> dict[str, Any]:
    """Check an estimator's arguments, and return them under their main names."""
    return {name: parameter.resolve(given) for name, parameter in PARAMETERS.items()}


def other_spellings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults for every name of each parameter that is given a value."""
    defaults: dict[str, Any] = {}
    for name, parameter in PARAMETERS.items():
        if any(given.get(spelling) is not None for spelling in (name, *parameter.aliases)):
            defaults |= {name: parameter.default, **dict.fromkeys(parameter.aliases)}
    return defaults


def suggest(unknown: str) -> str:
    """Quote a name that no parameter has, and the nearest that one does have."""
    names = [name for own in PARAMETERS.values() for name in (own.name, *own.aliases)]
    nearest = difflib.get_close_matches(unknown, names, 1, 0.75)
    return f"{unknown!r}; did you mean {nearest[0]!r}?" if nearest else repr(unknown)


def resolve_overrides(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Check the parameters among a fit's arguments, and return those that are not None."""
    given = {name: value for name, value in arguments.items() if value is not None}
    if "verbose_eval" in given:
        given["verbose"] = given.pop("verbose_eval")
    if unknown := given.keys() - (spellings := other_spellings(given)).keys():
        raise TypeError(f"fit has no argument or parameter called {suggest(min(unknown))}")
    return {name: PARAMETERS[name].resolve(given) for name in spellings if name in PARAMETERS}


def parameter_schema(title: str, losses: Iterable[str]) -> dict[str, Any]:
    """Return the JSON Schema of the arguments of an estimator with these losses."""
    properties = {}
    for name, parameter in PARAMETERS.items():
        properties[name] = parameter.schema()
        for alias in parameter.aliases:
            properties[alias] = parameter.as_alias(alias).schema()
    for name in ("loss_function", "objective"):
        properties[name]["pattern"] = f"^({'|'.join(losses)})(:.+)?$"
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        "type": "object",
        "properties": copy.deepcopy(properties),
        "additionalProperties": False,
    }
