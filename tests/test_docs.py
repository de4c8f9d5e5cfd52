"""The examples and the docs' code run, and the generated page is current."""

import doctest
import re
import runpy
import sys
from pathlib import Path

import pytest

import tabbyboost

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_quickstart(capsys):
    runpy.run_path(ROOT / "examples" / "quickstart.py")
    assert float(re.search(r"accuracy.*: (\S+)", capsys.readouterr().out)[1]) > 0.95


@pytest.mark.parametrize("page", list(filter(python_blocks, PAGES)), ids=lambda page: page.name)
def test_code_blocks(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(python_blocks(page)), {"__name__": "__main__"})


@pytest.mark.parametrize(
    "name", [x for x in tabbyboost.__all__ if ">>>" in getattr(tabbyboost, x).__doc__]
)
def test_docstring_examples(name):
    kind = getattr(tabbyboost, name)
    example = doctest.DocTestParser().get_doctest(kind.__doc__, {name: kind}, name, None, 0)
    result = doctest.DocTestRunner().run(example, out=sys.stdout.write)
    assert result.attempted > 0
    assert result.failed == 0


def test_the_parameter_page_is_current():
    page = runpy.run_path(ROOT / "docs" / "make_parameters.py")["render"]()
    assert page == (ROOT / "docs" / "parameters.md").read_text(encoding="utf-8")
