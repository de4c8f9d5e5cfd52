"""Which words of a row's text mattered: the change of the score when each becomes unknown."""

from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import as_values, factorize
from tabbyboost._model.predictor import Predictor, Request

_MOST_WORDS = 5000  # The whole text is scored again for each distinct one.
_UNKNOWN_WORD = "qxzjqxzj"  # In a word's place, it keeps the count and makes no new pair.


def word_effects(model: Predictor, request: Request) -> dict[str, dict[str, Any]]:
    """Return what ``explain_words`` does, for a request of one row."""
    schema = model.schema
    return {
        schema.names[index]: _effects(model, request, index)
        for index in schema.positions_holding(_core.Content.TEXT)
    }


def _effects(model: Predictor, request: Request, index: int) -> dict[str, Any]:
    words = _core.split_words("".join(factorize(request.table.column(index)).levels))
    if len(words) > _MOST_WORDS:
        raise CatBoostError(
            f"column {model.schema.names[index]!r} has {len(words):,} words, and explain_words "
            f"takes at most {_MOST_WORDS:,}"
        )
    distinct = list(dict.fromkeys(words))
    texts = [
        " ".join(_UNKNOWN_WORD if word == hidden else word for word in words)
        for hidden in (None, *distinct)
    ]
    copies = model.request(request.dataset.take(np.zeros(len(texts), int)), request.threads or None)
    copies.table.set_column(index, as_values(np.array(texts, object)))
    whole, *others = model.evaluate(copies, True)[0]
    effects = dict(zip(distinct, (whole - other for other in others), strict=True))
    ranked = sorted(distinct, key=lambda word: -np.abs(effects[word]).max())
    return {word: effects[word] if len(whole) > 1 else float(effects[word][0]) for word in ranked}
