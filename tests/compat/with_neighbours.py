"""Runs other libraries on our classes: ``python -m tabbyboost with_neighbours.py NAME...``.

The tests run shap, mlflow and optuna. Before a release, install and run flaml and autogluon too.
"""

import contextlib
import os
import sys
import tempfile

import catboost
import numpy as np
import pandas as pd

os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_ALLOW_FILE_STORE": "true"}
os.environ |= {"DO_NOT_TRACK": "true", "MPLBACKEND": "agg"}

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(600, 2)), columns=["a", "b"])
X["kind"] = pd.Categorical(RNG.choice(list("pqrstuvwxyzABC"), 600))
Y = (X["a"] + (X["kind"] == "p") + RNG.normal(0, 0.3, 600) > 0).astype(int)


def with_shap():
    import shap

    for kind, y in [("Regressor", Y), ("Classifier", Y), ("Classifier", Y + (X["b"] > 0))]:
        model = getattr(catboost, f"CatBoost{kind}")(20).fit(X, y)
        expected, own = model.predict(X, "RawFormulaVal"), catboost.TreeExplainer(model)
        for explainer in (shap.TreeExplainer(model), shap.Explainer(model), own):
            found = explainer(X)
            np.testing.assert_allclose(found.values.sum(1) + found.base_values, expected, atol=1e-5)
            np.testing.assert_allclose(explainer.shap_values(X), found.values)
            np.testing.assert_allclose(explainer.expected_value, own.expected_value, atol=1e-6)
        pairs = own.shap_interaction_values(X[:5])
        np.testing.assert_allclose(pairs.sum(axis=2), found.values[:5], atol=1e-5)
        shap.summary_plot(explainer.shap_values(X), X, show=False)


def with_mlflow():
    import mlflow
    import mlflow.catboost
    import mlflow.sklearn

    mlflow.set_tracking_uri(f"file://{os.getcwd()}/runs")
    model = catboost.CatBoostClassifier(20).fit(X, Y)
    trusted = {"skops_trusted_types": ["tabbyboost.CatBoostClassifier", "tabbyboost.Model"]}
    for flavour, more in [(mlflow.catboost, {}), (mlflow.sklearn, trusted)]:
        with mlflow.start_run():
            logged = flavour.log_model(model, name="model", pip_requirements=["numpy"], **more)
        loaded = flavour.load_model(logged.model_uri)
        assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))
        served = mlflow.pyfunc.load_model(logged.model_uri)
        assert np.array_equal(served.predict(X), model.predict(X))


def with_optuna():
    import optuna
    from optuna_integration import CatBoostPruningCallback

    def objective(trial):
        pruner = CatBoostPruningCallback(trial, "Logloss")
        model = catboost.CatBoostClassifier(
            30, learning_rate=trial.suggest_float("rate", 1e-3, 0.3)
        )
        model.fit(X[:400], Y[:400], eval_set=(X[400:], Y[400:]), callbacks=[pruner])
        pruner.check_pruned()
        return model.get_best_score()["validation"]["Logloss"]

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, 15)
    assert {trial.state.name for trial in study.trials} == {"COMPLETE", "PRUNED"}


def with_flaml():
    from flaml import AutoML

    search = AutoML(estimator_list=["catboost"], max_iter=4, verbose=0)
    search.fit(X, Y, task="classification")
    assert type(search.model.estimator) is catboost.CatBoostClassifier
    assert (search.predict(X) == Y).mean() > 0.85


def with_autogluon():
    from autogluon.tabular import TabularPredictor

    for y in (Y, X["a"], Y + (X["b"] > 0)):
        predictor = TabularPredictor("y", verbosity=0, path=tempfile.mkdtemp(dir="."))
        predictor.fit(X.assign(y=y), hyperparameters={"CAT": {}}, raise_on_model_failure=True)
        assert np.corrcoef(predictor.predict(X), y)[0, 1] > 0.8


if __name__ == "__main__":
    assert catboost.CatBoostClassifier.__module__ == "tabbyboost"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in sys.argv[1:]:
            globals()[f"with_{name}"]()
            print(name, "works")
