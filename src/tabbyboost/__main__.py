"""``python -m tabbyboost script.py``: runs a CatBoost script, with no edit, on our classes."""

import argparse
import runpy
import sys
from pathlib import Path

from tabbyboost._compat.install import install_as_catboost


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser("python -m tabbyboost", description=__doc__)
    parser.add_argument("-m", action="store_true", help="run a module, in place of a file")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the script's own")
    given = parser.parse_args()
    sys.argv = [given.script, *given.arguments]
    if not given.m:
        if not Path(given.script).exists():
            parser.error(f"there is no file {given.script!r}")
        # Python has put the working folder where it would put the script's.
        sys.path[: 0 if sys.flags.safe_path else 1] = [str(Path(given.script).resolve().parent)]
    install_as_catboost()
    if given.m:
        runpy.run_module(given.script, run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(given.script, run_name="__main__")


if __name__ == "__main__":
    main()
