"""Python runs this at its start under `gridscope record`, which puts its folder on PYTHONPATH."""

import os
import sys


def _start() -> None:
    folder = os.path.dirname(__file__)
    try:
        import _gridscope_recorded

        _gridscope_recorded.install()
    finally:
        sys.path[:] = [entry for entry in sys.path if entry != folder]
        sys.path_importer_cache.pop(folder, None)
    # The program's own module of this name takes over. If it has none, `site` expects the error.
    del sys.modules[__name__]
    __import__(__name__)


_start()
