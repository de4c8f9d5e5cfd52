"""Free text and vectors."""

import numpy as np
import pandas as pd
import pytest
from business import remarks, tickets
from reference_model import parse, predict_raw
from tables import TASKS, estimator, fit_regressor, raw

from tabbyboost import CatBoostError, CatBoostRanker

RNG = np.random.default_rng(0)
KINDS = RNG.integers(3, size=900)
TEXTS = remarks(np.array(["awful", "fair", "superb"])[KINDS], RNG)
VECTORS = RNG.normal(size=(900, 12)) + np.outer(KINDS, RNG.normal(size=12))


def held_out_score(column, y, **parameters):
    model = fit_regressor({"x": column[:700]}, y[:700], learning_rate=0.3, **parameters)
    return model.score({"x": column[700:]}, y[700:])


@pytest.mark.parametrize("task", TASKS)
def test_scores_are_those_that_the_file_states(task):
    X = pd.DataFrame({"text": TEXTS, "vector": list(VECTORS)})
    X.loc[::50, "text"], X.loc[::70, "vector"] = None, None
    y = RNG.permutation(KINDS % 2) if task == "binary" else KINDS + (RNG.random(900) < 0.2)
    model = estimator(task, iterations=20, embedding_features=["vector"]).fit(X, y)
    assert all(column["derived"] for column in model.describe_features().values())
    np.testing.assert_allclose(raw(model, X), predict_raw(parse(model), X), atol=1e-5)


@pytest.mark.parametrize(
    "spell",
    [
        lambda kind, noise: f"{noise}, {('drama', 'comedy')[kind]}",
        lambda kind, noise: f"{noise} très {('côté', 'cote')[kind]}",
        lambda kind, noise: f"{noise}这部电影很{'差好'[kind]}看",
        lambda kind, noise: f"{noise} {('good not bad', 'bad not good')[kind]}",
    ],
    ids=["lists", "accents", "no spaces", "pairs"],
)
def test_text_is_found_and_learned(spell):
    texts = [spell(kind, f"item{index}") for index, kind in enumerate(KINDS % 2)]
    assert held_out_score(texts, KINDS % 2) > 0.95
    as_category = fit_regressor({"x": texts, "other": KINDS}, KINDS, text_features=[])
    assert as_category.get_cat_feature_indices() == [0]


def test_repeated_phrases_are_categories_too():
    rng = np.random.default_rng(0)
    shops = rng.integers(300, size=3000)
    X, y = pd.DataFrame({"x": [f"Corner Shop {x}" for x in shops]}), rng.normal(size=300)[shops]
    model = fit_regressor(X[:2500], y[:2500], learning_rate=0.3)
    assert model.describe_features()["x"]["kind"] == "category and text"
    assert model.score(X[2500:], y[2500:]) > 0.85
    np.testing.assert_allclose(raw(model, X), predict_raw(parse(model), X), atol=1e-5)
    assert model.predict_one([X["x"][0]]) == model.predict(X)[0]
    more = type(model)(5).fit(X, y, init_model=model)
    assert more.score(X, y) > 0.85


@pytest.mark.parametrize("loss", ["MAE", "Poisson", "MultiRMSE", "RMSEWithUncertainty", "YetiRank"])
def test_other_losses_learn_from_text(loss):
    y = np.column_stack([KINDS, -KINDS]) if loss == "MultiRMSE" else KINDS
    X, settings = {"x": TEXTS}, {"loss_function": loss, "iterations": 30, "learning_rate": 0.2}
    if loss == "YetiRank":
        model = CatBoostRanker(**settings).fit(X, y, group_id=np.arange(900) // 10)
    else:
        model = fit_regressor(X, y, **settings)
    new = {"x": remarks(["awful", "superb"] * 20, np.random.default_rng(1))}
    scores = raw(model, new).reshape(40, -1)[:, 0]
    assert scores[::2].max() < scores[1::2].min()


def test_vectors_in_any_form_agree():
    assert held_out_score(VECTORS, KINDS, embedding_features=["x"]) > 0.8
    model = fit_regressor({"x": VECTORS}, KINDS, embedding_features=["x"])
    for form in (VECTORS.tolist(), list(map(str, VECTORS.tolist()))):
        assert np.array_equal(raw(model, {"x": form}), raw(model, {"x": VECTORS}))
    with pytest.raises(CatBoostError, match=r"column 'x'.* 2 values instead of 12"):
        model.predict_one([[1.0, 2.0]])


def test_the_word_that_mattered_comes_first():
    X, y = tickets()
    row = X.iloc[0].to_dict() | {"remark": "Word1 word2 ANGRY word3"}
    effects = fit_regressor(X, y, learning_rate=0.2).explain_words(row)["remark"]
    assert next(iter(effects)) == "angry"
    assert set(effects) == {"angry", "word1", "word2", "word3"}
    assert effects["angry"] > 0.3


def test_a_word_needs_five_rows_to_be_stored():
    texts = [
        f"{text} {'hidden hidden' * (i < 4)} {'stored' * (i < 5)}" for i, text in enumerate(TEXTS)
    ]
    content = fit_regressor({"x": texts}, KINDS + RNG.normal(size=900)).model_.to_bytes()
    assert b"stored" in content
    assert b"hidden" not in content


def test_short_words_are_never_taken_for_each_other():
    texts = [f"{text} {number}" for number, text in enumerate(TEXTS)] * 5
    model = fit_regressor({"x": texts}, np.tile(KINDS, 5))
    assert set(map(str, range(900))) <= set(parse(model).features[1].scorer.words)


def test_overlong_text_is_refused():
    with pytest.raises(CatBoostError, match=r"column 'x'.* row 3 .* the limit is 1000000"):
        fit_regressor({"x": [*TEXTS[:3], "a " * 500_001, *TEXTS[4:]]}, KINDS)
