"""The C library, and the examples that serve a model."""

import concurrent.futures
import ctypes
import json
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from c_library import BAD_ARGUMENT, BAD_MODEL, IO_ERROR, OK, Size, library, load, predict
from tables import TASKS, estimator, mixed_table, raw

import tabbyboost
from tabbyboost import CatBoostError, CatBoostRegressor

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("task", TASKS)
def test_rows_batches_and_python_agree_on_eight_threads(task):
    X, y = mixed_table(3000, task)
    model = estimator(task, iterations=80).fit(X, y)
    X.loc[::9, "shop"] = "unseen"
    status, handle = load(model.model_.to_bytes())
    rows = X.to_numpy(object).tolist()
    expected = raw(model, X).reshape(len(X), -1)
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert status == OK
        assert all(np.array_equal(x, expected) for x in pool.map(predict, [handle] * 8, [rows] * 8))
        alone = pool.map(lambda row: predict(handle, [row])[0], rows[:200])
        assert np.array_equal(list(alone), expected[:200])
    as_text = [[x if pd.isna(x) else str(x) for x in row] for row in rows[:50]]
    assert np.array_equal(predict(handle, as_text), expected[:50])
    if task != "regression":
        assert np.array_equal(predict(handle, rows, 0), model.predict_proba(X))
    library.tabbyboost_free(handle)


def test_it_describes_the_model_and_keeps_large_integers_exact():
    X = {"id": [2**62, 2**62 + 1] * 5, "é": ["a", "b"] * 5, "junk": range(10)}
    model = estimator("binary", iterations=5, ignored_features=["junk"], feature_weights={"é": 0})
    _, handle = load(model.fit(X, ["no", "sí"] * 5).model_.to_bytes())
    indices = list(map(Size, range(4)))
    names = [library.tabbyboost_feature_name(handle, index) for index in indices]
    assert names == [b"id", "é".encode(), b"junk", None]
    assert [library.tabbyboost_feature_kind(handle, index) for index in indices] == [0, 1, 2, -1]
    assert [library.tabbyboost_class_name(handle, x) for x in indices[1:3]] == ["sí".encode(), None]
    rows = [[str(number), "a", "anything"] for number in X["id"]]
    assert np.array_equal(predict(handle, rows)[:, 0], raw(model, X))


def test_failures_give_a_status_and_a_cause(tmp_path):
    model = estimator("regression", iterations=3, unknown_categories="error")
    content = model.fit({"x": [1, 2], "c": ["a", "b"]}, [1, 2]).model_.to_bytes()
    status, handle = load(content[:-1])
    assert (status, handle.value) == (BAD_MODEL, None)
    for path in (tmp_path / "absent", tmp_path):
        assert library.tabbyboost_load_file(bytes(path), ctypes.byref(handle)) == IO_ERROR
    assert library.tabbyboost_load_file(None, None) == BAD_ARGUMENT
    assert predict(handle, [[1, "a"]]) == (BAD_ARGUMENT, "model is null")
    _, handle = load(content)
    for arguments, cause in (
        ({"rows": [[1]]}, "width is 1, but the model has 2"),
        ({"rows": [[1, "a"]] * 2, "room": 1}, "too small"),
        ({"rows": [[1, "a"]], "output": 7}, "output must be"),
        ({"rows": [["1,5", "a"]]}, "'x': row 0 holds '1,5'"),
        ({"rows": [[1, "z"]]}, "'c': row 0 holds 'z'"),
        ({"rows": [[1, "a"]] * 9 + [[1, None]]}, "'c': row 9 holds a missing value"),
    ):
        status, message = predict(handle, **arguments)
        assert status == BAD_ARGUMENT
        assert cause in message


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    X, y = mixed_table(500)
    model = estimator("binary", iterations=20).fit(X, np.where(y, "yes", "no"))
    model.save_model(path := tmp_path_factory.mktemp("model") / "m.tbm")
    row = {"size": None, "age": 30, "city": "city 1", "shop": "shop 2", "colour": 3, "flag": "no"}
    return path, row, model.predict_proba_one(row).tolist()


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux's cc")
def test_the_c_example(saved, tmp_path):
    path, row, expected = saved
    folder, program = tabbyboost.get_library_dir(), tmp_path / "score"
    flags = [f"-I{tabbyboost.get_include()}", f"-L{folder}", f"-Wl,-rpath,{folder}", "-ltabbyboost"]
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    subprocess.run(["cc", *strict, EXAMPLES / "c" / "score.c", *flags, "-o", program], check=True)
    values = ["" if value is None else str(value) for value in row.values()]
    lines = subprocess.check_output([program, path, *values], text=True).splitlines()
    assert [(x.split(": ")[0], float(x.split(": ")[1])) for x in lines] == [
        *zip(["no", "yes"], expected, strict=True)
    ]
    assert "city: categorical" in subprocess.check_output([program, path], text=True)
    assert not re.search(
        "libgomp|libomp|libpython", subprocess.check_output(["ldd", program], text=True)
    )


def test_the_service_example(saved):
    path, row, expected = saved
    command = [sys.executable, EXAMPLES / "service.py", path, "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as server:
        try:
            url = next(x[0] for line in server.stderr if (x := re.search(r"http://127\S+", line)))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def post(body):
                headers = {"Content-Type": "application/json"}
                request = urllib.request.Request(
                    f"{url}/predict", json.dumps(body).encode(), headers
                )
                with direct.open(request, timeout=30) as response:
                    return json.load(response)

            assert list(post(row)["probabilities"].values()) == expected
            with pytest.raises(urllib.error.HTTPError, match="422") as refusal:
                post({"age": 1})
            with refusal.value as response:
                assert "lacks the columns" in json.load(response)["detail"]
        finally:
            server.terminate()


@pytest.mark.parametrize("cat_features", [[], [0]])
def test_dates_are_nanoseconds_or_text(cat_features):
    X = pd.DataFrame({"day": pd.to_datetime(["2024-01-05", "2024-03-05"] * 50)})
    model = CatBoostRegressor(5, cat_features=cat_features).fit(X, [0, 10] * 50)
    _, handle = load(model.model_.to_bytes())
    rows = [[str(day.value)] for day in X["day"][:2]]
    assert np.array_equal(predict(handle, rows)[:, 0], model.predict(X[:2]))
    for same in ([["2024-01-05"], ["5 Mar 2024"]], [[float(row[0])] for row in rows]):
        assert np.array_equal(predict(handle, same)[:, 0], model.predict(X[:2]))
    status, message = predict(handle, [["05/01/2024"]])
    assert status == BAD_ARGUMENT
    assert "'day': row 0 holds '05/01/2024'" in message


@pytest.fixture(scope="module")
def read_both():
    """Return a function that scores a text in C and in Python, with None for a refusal."""
    values = [-1e300, -100, -10, -1, -0.1, 0, 0.1, 1, 2, 10, 100, 1e300, np.nan]
    model = CatBoostRegressor(50, learning_rate=0.5)
    model.fit(np.c_[values * 10], list(range(len(values))) * 10)
    assert len(set(model.predict(np.c_[values]))) == len(values)
    _, handle = load(model.model_.to_bytes())

    def read(cell):
        in_c = predict(handle, [[cell]])
        try:
            in_python = model.predict([[cell]])[0]
        except CatBoostError:
            in_python = None
        return None if isinstance(in_c, tuple) else in_c[0, 0], in_python

    yield read
    library.tabbyboost_free(handle)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *((text, np.nan) for text in (" ", "NAN", "-nan")),
        *((text, np.inf) for text in ("Infinity", "+inf", "1e999")),
        *((text, 1) for text in ("True", " true", "+.1e1", "\u0661")),
        *((text, 0) for text in ("false", "1e-999")),
        ("-Inf", -np.inf),
        *((text, None) for text in ("n a n", "t+rue", "-true", "inf+", "1_0", "0x1", "nan(1)")),
    ],
)
def test_text_is_the_same_number_as_in_python_or_both_refuse_it(read_both, text, number):
    assert read_both(text) == ((None, None) if number is None else read_both(number))


def test_random_text_is_read_as_in_python(read_both):
    rng = np.random.default_rng(0)
    pieces = [*"0011259+--..eE _,x\t\xa0\u0662", "999", "nan", "INF", "inity", "true", "False"]
    texts = {"".join(rng.choice(pieces, rng.integers(1, 6))) for _ in range(2000)}
    scores = {text: read_both(text) for text in texts}
    assert [text for text, (in_c, in_python) in scores.items() if in_c != in_python] == []
    assert len(set(scores.values())) > 10
