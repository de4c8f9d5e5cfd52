"""How a model reads each of its columns, in words."""

from typing import Any

from tabbyboost import _core
from tabbyboost._core import Content, Format, ZoneKind
from tabbyboost._input.detection import format_name
from tabbyboost._model.predictor import Predictor

_KINDS = {
    Content.BLANK: "blank",
    Content.DATES: "date",
    Content.DURATIONS: "duration",
    Content.TEXT: "text",
    Content.VECTORS: "vector",
}


def describe_features(model: Predictor) -> dict[str, dict[str, Any]]:
    """Return what `Model.describe_features` does."""
    features, schema = model.evaluator.parts.features, model.schema
    described = [
        {"kind": _kind(feature), **_details(feature.reading), "is_used": is_read, "derived": []}
        for feature, is_read in zip(features, schema.is_read, strict=False)
    ]
    for feature in features[len(described) :]:
        for index in feature.inputs:
            name = feature.name.removeprefix(f"{schema.names[index]}: ")
            if name not in described[index]["derived"]:
                described[index]["derived"].append(name)
    return dict(zip(schema.names, described, strict=True))


def _kind(feature: _core.Feature) -> str:
    if feature.is_ignored:
        return "ignored"
    if feature.is_categorical and feature.reading.is_scored:
        return "category and text"
    if feature.is_categorical:
        return "category and number" if feature.reading.is_also_number else "category"
    return _KINDS.get(feature.reading.content, "number")


def _details(reading: _core.Reading) -> dict[str, Any]:
    details = {
        "format": reading.format != Format.PLAIN and format_name(reading.format),
        "unit": reading.unit,
        "missing_words": reading.strays,
        "zone": _describe_zone(reading.zone),
        "order": reading.order,
        "dimension": reading.dimension,
    }
    return {name: value for name, value in details.items() if value}


def _describe_zone(zone: _core.Zone) -> str | None:
    if zone.kind == ZoneKind.OWN_OFFSETS:
        return "each date's own offset"
    if zone.kind != ZoneKind.RULES:
        return None
    return " or ".join(f"UTC{seconds / 3600:+g}" for seconds in sorted(set(zone.offsets[-2:])))
