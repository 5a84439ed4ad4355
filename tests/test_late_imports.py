"""The start is quick because heavy libraries wait until they are needed."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("module", "late"),
    [("cli", {"pandas", "numpy", "duckdb", "dash"}), ("ui.frame.export", {"sklearn", "pptx", "xlsxwriter", "sqlglot"})],
)
def test_heavy_libraries_load_late(module, late):
    code = f"import sys, segmentation.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not late & set(loaded)


def test_a_small_file_does_not_wait_for_scikit_learn():
    code = "import sys, segmentation as s; s.segment('data/sample_orders.csv'); sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1], check=True)
