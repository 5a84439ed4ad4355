"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from segmentation.common.resources import SAMPLE_ORDERS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples(page):
    """Python, and the shell blocks that fit or score. The warehouse's need an engine, and have tests of their own."""
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [
        (kind, code)
        for kind, code in blocks
        if re.match("segmentation (fit|score)|import|from", code) and "spark" not in code
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: "/".join(page.parts[-2:]))
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("data").mkdir()
    for copy in ("orders.csv", "data/sample_orders.csv"):
        shutil.copy(SAMPLE_ORDERS, copy)
    header, *rows = SAMPLE_ORDERS.read_text(encoding="utf-8").splitlines(keepends=True)
    Path("december.csv").write_text("".join([header, *(row for row in rows if ",2025-12-" in row)]), encoding="utf-8")
    for kind, code in examples(page):
        if kind == "python":
            exec(code, {})
        else:
            subprocess.run(["sh", "-ec", code], check=True)
    assert list(tmp_path.rglob("customers.csv"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: "/".join(page.parts[-2:]))
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
