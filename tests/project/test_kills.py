"""Wherever the server dies, the shop opens as it was before the change or after it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from segmentation.project.storage import cache


def test_at_every_step_on_the_disk(server, export, home, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "FEWEST_ROWS", 1)
    tab, copies = server().tab().open(export("spring.csv", last="2025-06-30")), []

    def copying(step):
        def copy_first(*arguments, **keywords):
            copies.append(shutil.copytree(home, tmp_path / f"home {len(copies)}"))
            return step(*arguments, **keywords)

        return copy_first

    with monkeypatch.context() as patch:
        for name in ("replace", "rmdir"):
            patch.setattr(os, name, copying(getattr(os, name)))
        states = [tab.keep().customers, tab.add_export(export("all.csv")).customers]
        tab.undo_addition()
    found = []
    for copy in copies:
        monkeypatch.setenv("SEGMENTATION_HOME", str(copy))
        if (again := server()).shops.all():
            found.append(states.index(again.last_shop().customers))
        else:
            assert not list(copy.rglob("*.csv"))
    assert set(found) == {0, 1}
    assert len(found) < len(copies)


def test_at_random_moments():
    command = [sys.executable, "-m", "benchmarks.kills", "--times", "2"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert sum(int(word) for word in done.stdout.split() if word.isdigit()) == 2
