"""Saving and loading keep everything, and a damaged file is refused."""

import copy
import io
import os
import pickle
import re
import signal
import struct
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
from reference_model import with_checksum
from tables import TASKS, estimator, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Model, load_model


@pytest.fixture(scope="module")
def content():
    return estimator("binary", iterations=6, depth=3).fit(*mixed_table(150)).model_.to_bytes()


@pytest.mark.parametrize("task", TASKS)
def test_the_whole_estimator_survives(task, tmp_path):
    X, y = mixed_table(600, task)
    model = estimator(task, n_estimators=30, depth=4, cat_features=["age"])
    model.fit(X[:400], y[:400], eval_set=(X[400:], y[400:]))
    path = tmp_path / "modèle.tbm"
    model.save_model(path)
    copies = [
        load_model(path),
        estimator(task, rsm=0.5).load_model(str(path)),
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model),
    ]
    for restored in copies:
        assert type(restored) is type(model)
        assert np.array_equal(raw(restored, X), raw(model, X))
        assert np.array_equal(restored.predict(X), model.predict(X))
        assert restored.get_all_params() == model.get_all_params()
        assert restored.evals_result_ == model.evals_result_
        assert restored.best_iteration_ == model.best_iteration_
        refitted = restored.fit(X[:400], y[:400], eval_set=(X[400:], y[400:]))
        assert np.array_equal(raw(refitted, X), raw(model, X))
    assert Model.load(path).to_bytes() == path.read_bytes()
    assert os.listdir(tmp_path) == [path.name]


def test_pickles_name_only_public_paths(content):
    model = CatBoostClassifier(2).fit([[0], [1]], [0, 1])
    assert b"tabbyboost._" not in pickle.dumps(model)
    assert content in pickle.dumps(Model.from_bytes(content))


def test_every_truncation_and_flipped_bit_is_refused(content):
    def damaged_files():
        yield from (content[:size] for size in range(len(content)))
        yield content + b"\0"
        for bit in range(8 * len(content)):
            flipped = bytearray(content)
            flipped[bit // 8] ^= 1 << bit % 8
            yield flipped

    assert 8 * len(content) > 10_000
    for file in damaged_files():
        with pytest.raises(CatBoostError, match="damaged"):
            Model.from_bytes(file)


def test_damage_behind_a_good_checksum_is_refused_or_safe(content):
    X, _ = mixed_table(40)
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(3000):
        edited = bytearray(content)
        edited[rng.integers(20, len(content) - 4)] = rng.choice([0, 1, 2, 17, 127, 128, 255])
        try:
            assert len(Model.from_bytes(with_checksum(edited)).predict_raw(X)) == len(X)
        except CatBoostError:
            refused += 1
    assert 300 < refused < 3000


def test_a_newer_version_says_so(content):
    newer = with_checksum(content[:8] + struct.pack("<I", 3) + content[12:])
    with pytest.raises(CatBoostError, match=r"format version 3.*upgrade"):
        Model.from_bytes(newer)


def test_other_files_are_named(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a model, though long enough to be one")
    with pytest.raises(CatBoostError, match=r"notes\.txt.*not a tabbyboost model"):
        load_model(path)


def test_the_wrong_class_refuses_and_keeps_its_fit(content, tmp_path):
    (tmp_path / "m").write_bytes(content)
    model = CatBoostRegressor(3).fit([[0], [1]], [0, 1])
    with pytest.raises(CatBoostError, match="holds a CatBoostClassifier"):
        model.load_model(tmp_path / "m")
    assert model.tree_count_ == 3


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_save_that_is_cut_short_leaves_the_old_file(content, tmp_path, is_killed):
    (tmp_path / "new").write_bytes(content)
    (tmp_path / "m").write_bytes(b"old")
    # Past the limit a write fails, as on a full disk, or else the signal kills the process.
    script = f"""
import resource, signal
from tabbyboost import Model
signal.signal(signal.SIGXFSZ, signal.SIG_DFL if {is_killed} else signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
Model.load("new").save("m")
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (tmp_path / "m").read_bytes() == b"old"
    if is_killed:
        assert result.returncode == -signal.SIGXFSZ
    else:
        assert re.search(rb"OSError.*too large: 'm'", result.stderr)
        assert sorted(os.listdir(tmp_path)) == ["m", "new"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_save_keeps_a_link_and_a_private_mode(content, tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    Model.from_bytes(content).save(link)
    assert link.is_symlink()
    assert target.read_bytes() == content
    assert target.stat().st_mode & 0o777 == 0o600


def test_serving_imports_no_heavy_library(content, tmp_path):
    (tmp_path / "m").write_bytes(content)
    script = """
import sys
from tabbyboost import Model
Model.load("m").predict([[0.1, 30, "city 1", "shop 2", 3, "yes"]])
assert not {"sklearn", "pandas", "scipy", "tqdm"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_save_replaces_only_ordinary_files(tmp_path):
    model = CatBoostRegressor(1, depth=1).fit([[0], [1]], [0, 1]).model_
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        model.save(tmp_path / "pipe")
        assert reader.read() == model.to_bytes()
    with pytest.raises(IsADirectoryError):
        model.save(f"{tmp_path}/folder/")
    (kept := tmp_path / "kept").write_bytes(b"old")
    with mock.patch("os.access", return_value=False), pytest.raises(PermissionError):
        model.save(kept)  # The superuser may write to any file, so a mode would not do.
    assert kept.read_bytes() == b"old"


def test_saving_to_bytes_and_files_keeps_every_parameter():
    X, y = mixed_table(100)
    parameters = {"class_weights": {0: 1.0, 1: 2.0}, "feature_weights": {0: 2.0, "age": 3.0}}
    model, file = CatBoostClassifier(3, **parameters).fit(X, y), io.BytesIO()
    with pytest.warns(UserWarning, match="CatBoost cannot read"):
        model.save_model(file, format="cbm")
    for source in ({"blob": file.getvalue()}, {"stream": io.BytesIO(file.getvalue())}):
        assert CatBoostClassifier().load_model(**source).get_params() == model.get_params() | {
            "loss_function": "Logloss"
        }
