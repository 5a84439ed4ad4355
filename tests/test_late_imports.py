"""The start is quick because heavy libraries wait until they are needed."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "late"),
    [("cli", {"pandas", "numpy", "duckdb", "dash"}), ("ui.views.export", {"sklearn", "pptx", "xlsxwriter", "sqlglot"})],
)
def test_heavy_libraries_load_late(module, late):
    code = f"import sys, segmentation.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not late & set(loaded)
