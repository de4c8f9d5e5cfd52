"""What an export cannot hold."""

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._model.predictor import Predictor


def refuse_scored(model: Predictor, export: str) -> None:
    """Raise if trees use a column of text or vectors, or hashes."""
    model.refuse_hashed(f"{export} export")
    schema = model.schema
    for name, reading, is_read in zip(schema.names, schema.readings, schema.is_read, strict=True):
        if is_read and reading.is_scored:
            is_text = reading.content == _core.Content.TEXT
            advice = "list it in cat_features" if is_text else "give each dimension a column"
            raise CatBoostError(
                f"{export} export cannot hold column {name!r}, which is one of the "
                f"{'text' if is_text else 'embedding'}_features. Serve the model with the C "
                f"library, or {advice} and fit again"
            )
