"""Where the C library is installed."""

import os


def get_include() -> str:
    """Return the folder of ``tabbyboost.h``."""
    return os.path.join(os.path.dirname(__file__), "include")


def get_library_dir() -> str:
    """Return the folder of ``libtabbyboost``. CMake's config is in its ``cmake/tabbyboost``."""
    return os.path.join(os.path.dirname(__file__), "lib")
