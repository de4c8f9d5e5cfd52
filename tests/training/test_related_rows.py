"""Defaults on rows that are related: the pilot's guard, copies, and the caller's own folds."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, KFold
from tables import estimator, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool, cv

rng = np.random.default_rng
GUARD = "rows seem to be related.*group_id or timestamp.*validation"
may_be_guarded = pytest.mark.filterwarnings("ignore:the rows seem to be related")


def customers(count, visits, seed=0, jitter=0.05):
    """Each customer has one label, which the first of their traits explains only in part."""
    random = rng(seed)
    traits, customer = random.normal(size=(count, 6)), np.arange(count).repeat(visits)
    label = traits[:, 0] + random.logistic(size=count) > 0
    X = traits[customer] + jitter * random.normal(size=(len(customer), 6))
    return X, label[customer].astype(int), customer


NEW_CUSTOMERS = customers(4000, 1, seed=9)[:2]


@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize(("visits", "jitter"), [(8, 0.05), (3, 0.01), (3, 0)])
def test_repeated_customers_are_not_memorised(visits, jitter, is_shuffled):
    X, y, _ = customers(2400 // visits, visits, jitter=jitter)
    order = rng(1).permutation(len(y)) if is_shuffled else slice(None)
    with pytest.warns(UserWarning, match=GUARD) as caught:
        model = CatBoostClassifier(group_copies=False).fit(X[order], y[order])
    assert [warning.filename for warning in caught] == [__file__]
    assert loss(model, *NEW_CUSTOMERS) < 0.67


@may_be_guarded
def test_the_exact_values_of_fixed_traits_do_not_mislead_on_new_customers():
    def snapshots(seed):
        random, customer = rng(seed), rng(seed).permutation(np.arange(300).repeat(10))
        X = np.c_[random.normal(size=(300, 4))[customer], random.normal(size=(3000, 3))]
        return X, 2 * X[:, 0] + X[:, 4] + random.normal(size=300)[customer] + random.normal(
            size=3000
        )

    blend, single = (CatBoostRegressor(members=x).fit(*snapshots(0)) for x in (None, [{}]))
    assert loss(blend, *snapshots(1)) < 1.03 * loss(single, *snapshots(1))


def test_a_bootstrap_is_not_memorised():
    (X, y, _), drawn = customers(1000, 1), rng(1).integers(1000, size=3000)
    with pytest.warns(UserWarning, match=GUARD):
        guarded = CatBoostClassifier(group_copies=False).fit(X[drawn], y[drawn])
    grouped = CatBoostClassifier().fit(X[drawn], y[drawn])
    assert grouped.get_all_params()["group_copies"]
    assert max(loss(model, *NEW_CUSTOMERS) for model in (guarded, grouped)) < 0.66


def test_shuffled_visits_that_share_only_an_exact_age_are_not_memorised():
    def visits(seed):
        random, patient = rng(seed), rng(seed).permutation(np.arange(300).repeat(8))
        risk = random.normal(size=300)
        X = random.normal(size=(2400, 6))
        X[:, 0], X[:, 1] = random.uniform(20, 80, 300)[patient], X[:, 1] + risk[patient]
        return X, (risk + random.logistic(size=300) > 0)[patient]

    with pytest.warns(UserWarning, match=GUARD):
        assert loss(CatBoostClassifier().fit(*visits(0)), *visits(1)) < 0.69


def test_overlapping_windows_with_nothing_to_learn_stay_near_a_constant():
    X = rng(0).normal(size=(3000, 5)).cumsum(axis=0)
    y = np.convolve(rng(1).normal(size=3019), np.ones(20), "valid") > 0
    with pytest.warns(UserWarning, match=GUARD):
        model = CatBoostClassifier().fit(X[:2400], y[:2400])
    assert loss(model, X[2420:], y[2420:]) < 0.75


@pytest.mark.parametrize("column", ["city", "y"])
def test_sorting_ordinary_rows_does_not_set_off_the_guard(column):
    (X, y), new = mixed_table(2000), mixed_table(4000, seed=1)
    order = X.assign(y=y).sort_values(column).index
    as_drawn = loss(CatBoostClassifier().fit(X, y), *new)
    assert loss(CatBoostClassifier().fit(X.iloc[order], y[order]), *new) < 1.03 * as_drawn


def test_a_table_sorted_by_label_and_then_by_month_does_not_set_off_the_guard():
    (X, y, _), month = customers(8000, 1), rng(1).integers(24, size=8000)
    order = np.lexsort([month, y])
    X = np.column_stack([X, month])
    as_drawn, in_order = (CatBoostClassifier().fit(X[rows], y[rows]) for rows in (..., order))
    assert in_order.tree_count_ > 0.7 * as_drawn.tree_count_


def test_the_guarded_fit_is_the_same_on_any_threads_and_from_its_parameters():
    X, y, _ = customers(200, 6)
    with pytest.warns(UserWarning, match=GUARD):
        one, three = (CatBoostClassifier(thread_count=count).fit(X, y) for count in (1, 3))
    again = CatBoostClassifier(**one.get_all_params()).fit(X, y)
    assert np.array_equal(raw(one, X), raw(three, X))
    assert np.array_equal(raw(one, X), raw(again, X))


def test_random_validation_learns_the_customers_that_will_come_again():
    X, y, _ = customers(300, 8)
    model = CatBoostClassifier(validation="random").fit(X[::2], y[::2])
    assert loss(model, X[1::2], y[1::2]) < 0.3


def test_groups_and_own_folds_need_no_guard():
    X, y, customer = customers(300, 8)
    splits = list(GroupKFold(3).split(X, y, customer))
    listed = CatBoostClassifier(validation=splits).fit(X, y)
    grouped = CatBoostClassifier().fit(X, y, group_id=customer)
    by_splitter = CatBoostClassifier(validation=GroupKFold(3)).fit(X, y, group_id=customer)
    assert max(loss(model, *NEW_CUSTOMERS) for model in (listed, grouped, by_splitter)) < 0.67
    assert np.array_equal(raw(pickle.loads(pickle.dumps(listed)), X), raw(listed, X))


def test_own_folds_count_rows_as_the_caller_does():
    X = rng(0).uniform(-1, 1, size=(1500, 2))
    y = np.sin(6 * X[:, 0] * X[:, 1]) * np.repeat([1, 1, -1], 500)
    rows, weights = np.arange(1500), np.arange(1500) % 5 > 0

    def trees(test):
        return CatBoostRegressor(validation=[(rows[:500], test)]).fit(X, y, weights).tree_count_

    assert trees(rows[500:1000]) > 5 * trees(rows[1000:])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"validation": "time"}, "validation"),
        ({"validation": []}, "a list of .train, test. positions"),
        ({"validation": KFold(101)}, "over 100 splits"),
        ({"validation": [([0, 1], [200])]}, "pair of lists of rows"),
        ({"validation": [([0, 1, 2], [2, 3])]}, "row 2 on both sides"),
        ({"validation": KFold(), "iterations": 5}, "iterations"),
    ],
)
def test_bad_folds_are_refused(parameters, message):
    with pytest.raises(CatBoostError, match=message):
        CatBoostClassifier(**parameters).fit(*mixed_table(200))


@may_be_guarded
@pytest.mark.parametrize("task", ["binary", "regression"])
def test_copies_do_not_leak_through_statistics(task):
    (X, y), new = mixed_table(1000, task), mixed_table(4000, task, seed=1)
    clean = loss(estimator(task).fit(X, y), *new)
    for copies in (
        np.tile(np.arange(1000), 5),
        np.repeat(np.arange(1000), 1 + np.arange(1000) % 3),
        np.r_[:1000, rng(0).integers(1000, size=1000)],
    ):
        model = estimator(task).fit(X.iloc[copies], y[copies])
        assert model.get_all_params()["group_copies"]
        assert loss(model, *new) < 1.08 * clean


@may_be_guarded
def test_copies_with_a_few_wrong_labels_do_not_invert_an_id():
    (X, y), copies = mixed_table(1000), np.tile(np.arange(1000), 4)
    X = X.assign(id=np.arange(1000).astype(str))
    model = CatBoostClassifier().fit(X.iloc[copies], y[copies] ^ (rng(0).random(4000) < 0.02))
    assert model.score(X, y) + 0.02 > model.score(X.assign(id="new"), y) > 0.7


@may_be_guarded
def test_a_given_tree_count_switches_nothing_else():
    (X, y), copies = mixed_table(300), np.tile(np.arange(300), 3)
    X = X.join(pd.DataFrame(rng(0).normal(size=(300, 30))).add_prefix("noise")).iloc[copies]
    chosen = CatBoostClassifier(members=[{}]).fit(X, y[copies])
    given = CatBoostClassifier(chosen.tree_count_, learning_rate=chosen.learning_rate_)
    assert np.array_equal(raw(given.fit(X, y[copies]), X), raw(chosen, X))


@may_be_guarded
def test_all_folds_of_cv_are_fitted_alike():
    # Only the first fold's training rows hold copies, and only they are too few for Ordered.
    X, y = mixed_table(400)
    rows = np.r_[:45, :45, 100:400]
    folds = [(np.arange(90), np.arange(300, 390)), (np.arange(90, 300), np.arange(300, 390))]
    pool = Pool(X.iloc[rows], y[rows])
    _, models = cv(pool, {"loss_function": "Logloss"}, folds=folds, return_models=True)
    first, second = (model.get_all_params() | {"used_ram_limit": 0} for model in models)
    assert (first["group_copies"], first["boosting_type"]) == (True, "Plain")
    assert first == second


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("has_category", [False, True])
def test_each_label_of_a_frequent_row_counts(has_category, seed):
    X, y, _ = customers(1600, 1, seed)
    X = pd.DataFrame(X).assign(
        shop=pd.Categorical(rng(0).integers(50 if has_category else 1, size=1600))
    )
    X.iloc[:800], y[:800] = 0, np.repeat([0, 1, 2], [782, 12, 6])
    order = rng(seed).permutation(1600)
    chances = CatBoostClassifier().fit(X.iloc[order], y[order]).predict_proba(X[:1])[0]
    assert 0.007 < chances[1] < 0.05
    assert 0.002 < chances[2] < 0.02


@pytest.mark.parametrize("is_noisy", [False, True])
def test_rows_that_coincide_are_not_taken_for_copies(is_noisy):
    cities = rng(0).integers(100, size=5000)
    X = pd.DataFrame({"city": pd.Categorical(cities)})
    probability = rng(1).random(100)[cities]
    if is_noisy:
        X["name"] = X.city.astype(str)
        model = CatBoostClassifier().fit(X, rng(2).random(5000) < probability)
        assert np.abs(model.predict_proba(X)[:, 1] - probability).mean() < 0.07
    else:
        assert CatBoostRegressor().fit(X, probability).score(X, probability) > 0.99


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize(("count", "validation"), [(60, None), (600, "random")])
def test_a_lookup_table_is_learned(count, validation, is_sorted, noise):
    cities = rng(0).integers(count, size=4000)
    if is_sorted:
        cities[:3000].sort()
    X = pd.DataFrame({"city": cities, "region": cities % 8}).astype("category")
    y = (rng(1).random(count) < 0.5)[cities] ^ (rng(2).random(4000) < noise)
    model = CatBoostClassifier(validation=validation).fit(X[:3000], y[:3000])
    assert model.score(X[3000:], y[3000:]) > 0.96


@pytest.mark.parametrize(("count", "rows", "validation"), [(50, 3000, None), (400, 2000, "random")])
def test_a_catalogue_may_describe_its_entries_by_numbers(count, rows, validation):
    entries = rng(0).normal(size=(count, 5))[rng(1).integers(count, size=rows)]
    X, y = entries[:, 1:], entries[:, 0]
    assert CatBoostRegressor(validation=validation).fit(X, y).score(X, y) > 0.95


def test_a_catalogue_of_priced_items_is_learned_where_they_will_come_again():
    items = pd.DataFrame({"item": np.arange(800).astype(str), "price": rng(0).random(800)})
    label, drawn = rng(1).integers(2, size=800), rng(2).integers(800, size=2000)
    model = CatBoostClassifier().fit(items.iloc[drawn], label[drawn], validation="random")
    assert not model.get_all_params()["group_copies"]
    assert loss(model, items.iloc[drawn], label[drawn]) < 0.3
