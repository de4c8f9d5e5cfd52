"""Charts, pictures of trees, partial dependence and the live curve."""

import io
import warnings
from pathlib import Path
from xml.etree import ElementTree

import jobs
import matplotlib as mpl
import nbclient
import nbformat
import numpy as np
import pytest
from matplotlib import pyplot
from tables import TASKS, estimator, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor

mpl.use("agg")
NAMES = {
    "size": r"$\frac{ $ <b>",
    "age": "_âge&",
    "city": "très " * 30 + "long",
    "shop": "a\nb $x^$",
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def texts(ax):
    """Draw the figure as SVG, which fails on a bad formula and must be well-formed."""
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(file := io.BytesIO(), format="svg")
    return "\n".join(ElementTree.fromstring(file.getvalue()).itertext())


@pytest.mark.parametrize("task", TASKS)
def test_names_and_labels_stay_text_in_every_plot(task):
    X, y = mixed_table(900, task)
    X = X.assign(shop=X.shop.str.replace("shop", r"$\bad$")).rename(columns=NAMES)
    y = y if task == "regression" else np.array([r"$\a$", r"$\b$", "<c>", "_d"])[y]
    model = estimator(task, iterations=30).fit(X, y, eval_set=(X, y))
    own = pyplot.subplots(layout="constrained")[1]
    assert model.plot_importance(ax=own) is own
    assert NAMES["size"] in texts(own)
    assert "très très" in texts(model.plot_importance(X, "ShapValues"))
    assert "validation" in texts(model.plot_learning_curve())
    assert any(r"$\bad$" in texts(model.plot_tree(index)) for index in range(10))
    assert NAMES["size"] in texts(model.plot_partial_dependence(X, 0))
    assert r"$\bad$ 1" in texts(model.plot_partial_dependence(X, NAMES["shop"]))
    assert f"{NAMES['age']} = {X.iloc[3, 1]:.0f}" in texts(model.plot_explanation(X.iloc[3]))


def test_the_plots_show_the_models_numbers():
    X, y = mixed_table(400, "regression")
    model = CatBoostRegressor(25, metric_period=10).fit(X, y)
    widths = [bar.get_width() for bar in model.plot_importance(max_features=2).patches]
    ranked = np.sort(model.feature_importances_)[::-1]
    assert widths == pytest.approx([*ranked[:2], ranked[2:].sum()])
    curve = model.plot_learning_curve().lines[0]
    assert curve.get_xdata().tolist() == [1, 11, 21, 25]
    assert curve.get_ydata().tolist() == model.evals_result_["learn"]["RMSE"]
    ages, means = model.plot_partial_dependence(X, "age").lines[0].get_data()
    assert means == pytest.approx([model.predict(X.assign(age=age)).mean() for age in ages])
    ax = model.plot_partial_dependence(X, "city")
    cities = [None if x.get_text() == "(missing)" else x.get_text() for x in ax.get_yticklabels()]
    assert len(cities) == 13
    assert ax.lines[0].get_xdata() == pytest.approx(
        [model.predict(X.assign(city=x)).mean() for x in cities]
    )
    top = model.plot_explanation(X[:1]).patches[0]
    assert top.get_x() + top.get_width() == pytest.approx(model.predict(X[:1])[0])
    with pytest.raises(CatBoostError, match="one row, not 2"):
        model.plot_explanation(X[:2])


@pytest.mark.parametrize("loss", ["MultiQuantile:alpha=0.1,0.9", "MultiLogloss", "YetiRank"])
def test_other_kinds_of_model(loss):
    pool = jobs.pool(loss, 300)
    model = jobs.estimator(loss, iterations=5, depth=9).fit(pool)
    for ax in (
        model.plot_tree(),
        model.plot_learning_curve(),
        model.plot_partial_dependence(pool, "flag"),
    ):
        assert texts(ax).strip()
    assert len(model.predict(pool)) == 300


@pytest.mark.parametrize("task", TASKS)
def test_the_shap_packages_plots_take_an_explanation(task):
    X, y = mixed_table(200, task)
    model = estimator(task, iterations=20).fit(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Those of shap's own use of its dependencies.
        import shap

        explanation = model.explain(X)
        np.testing.assert_allclose(
            explanation.values.sum(1) + explanation.base_values, raw(model, X)
        )
        one = explanation[..., 1] if task == "multiclass" else explanation
        for plot, shown in (
            (shap.plots.beeswarm, one),
            (shap.plots.bar, one),
            (shap.plots.waterfall, one[0]),
            (shap.plots.scatter, one[:, "city"]),
        ):
            pyplot.figure()
            plot(shown, show=False)
            assert "city" in texts(pyplot.gca())


def test_a_live_curve_outside_a_notebook_is_a_warning():
    with pytest.warns(UserWarning, match="needs a notebook"):
        assert CatBoostClassifier(3).fit(*mixed_table(50), plot=True).is_fitted()


def test_the_notebook_runs_and_draws_its_curve_live(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (live,) = (
        cell for cell in notebook.cells if cell.cell_type == "code" and "plot=True" in cell.source
    )
    assert "image/png" in live.outputs[0].data
    assert (tmp_path / "penguins.tbm").exists()
