"""The examples and the docs' code run, and the generated page is current."""

import doctest
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import tabbyboost

ROOT = Path(__file__).parents[2]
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


def test_the_reference_and_the_site_lack_nothing():
    reference = (ROOT / "docs" / "api.rst").read_text(encoding="utf-8")
    assert set(tabbyboost.__all__) <= set(re.findall(r":: (\w+)", reference))
    contents = (ROOT / "docs" / "index.md").read_text(encoding="utf-8").split()
    assert {page.stem for page in PAGES} - set(contents) == {"README", "index"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_shell_blocks_parse_and_name_real_files(page):
    """They build, install or time for minutes, so they are not run here."""
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        subprocess.run(["bash", "-n"], input=block, text=True, check=True)
        for path in re.findall(r"(?<![\w/])(?:wheels|examples|docs)/[\w/.]+", block):
            assert (ROOT / path).exists()


def test_the_parameter_page_is_current():
    page = runpy.run_path(ROOT / "docs" / "make_parameters.py")["render"]()
    assert page == (ROOT / "docs" / "parameters.md").read_text(encoding="utf-8")
