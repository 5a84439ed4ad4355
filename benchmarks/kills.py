"""Kill the server while it saves a shop or adds an export: python -m benchmarks.kills [--times 200]

Each new server must open the shop as it was before the change that was cut short, or as it would be after it.
"""

import argparse
import csv
import multiprocessing
import os
import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import requests
import waitress

from benchmarks import shops
from benchmarks.tab import Tab
from benchmarks.timing import print_table
from segmentation.project.storage import cache
from segmentation.project.storage.shops import Shops
from segmentation.ui.shell import create_app

State = tuple[int, int, int]
"""The exports that were added, K, and the orders that are counted."""


def shop_in(tab: Tab) -> State:
    assert tab.state.get("shop"), tab.state["updates"]
    rows = list(csv.DictReader(tab.download("customers").decode("utf-8-sig").splitlines()))
    return tab.state["additions"], len({row["segment"] for row in rows}), sum(int(row["frequency"]) for row in rows)


def _serve(folder: str, report: Connection) -> None:
    os.environ["SEGMENTATION_HOME"] = tempfile.tempdir = folder
    cache.FEWEST_ROWS = 1  # as for a large shop
    server = waitress.create_server(create_app(token="unused").server, host="127.0.0.1", port=0)
    report.send(server.effective_port)
    server.run()


@contextmanager
def serving(folder: str) -> Iterator[tuple[Tab, Any]]:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["segmentation.ui.shell", "sklearn.cluster"])
    port, report = context.Pipe()
    process = context.Process(target=_serve, args=(folder, report))
    process.start()
    report.close()
    try:
        yield Tab(f"http://127.0.0.1:{port.recv()}/?key={Shops().key()}"), process
    finally:
        process.kill()
        process.join()


def trial(folder: str, times: int, seed: int) -> Counter[tuple[str, str]]:
    """How often each kind of change was found undone or done."""
    os.environ["SEGMENTATION_HOME"] = folder
    head, *lines = shops.orders(Path(folder, "orders.csv"), 500, 4000, seed).read_text().splitlines(keepends=True)
    chance, found = random.Random(seed), Counter[tuple[str, str]]()

    def act(tab: Tab, action: str, k: int) -> None:
        if action == "add":
            tab.upload("add", "next.csv", "".join([head, *lines[2500:]]))
        else:
            tab.send((action, str(k)))

    with serving(folder) as (tab, _):
        tab.upload("open", "first.csv", "".join([head, *lines[:3000]]))
        tab.send(("k", "3"), ("keep", ""))
        takes = {}
        for action in ("add", "undo-addition", "k"):
            began = time.perf_counter()
            act(tab, action, 4)
            takes[action] = time.perf_counter() - began
    action, before, after = "", (0, 4, 3000), None
    for kill in range(times + 1):
        with serving(folder) as (tab, process):
            now = shop_in(tab)
            assert now in (before, after), (action, before, after, now)
            found[action, "after" if now == after else "before"] += kill > 0
            if kill == times:
                return found
            before, (added, k, _) = now, now
            action = "undo-addition" if added else chance.choice(["add", "add", "k"])
            after = {"add": (1, k, 4000), "undo-addition": (0, k, 3000), "k": (0, 7 - k, 3000)}[action]
            (killer := threading.Timer(chance.uniform(0, 1.3 * takes[action]), process.kill)).start()
            with suppress(requests.RequestException):
                act(tab, action, after[1])
                before = after  # what the page was told must hold
            killer.join()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = trial(folder, options.times, options.seed)
    kinds = {"add": "Adding an export", "undo-addition": "Undoing that", "k": "Changing K"}
    rows = [[title, *(str(found[action, when]) for when in ("before", "after"))] for action, title in kinds.items()]
    print_table(["Killed while", "Opened as before", "Opened as after"], rows)


if __name__ == "__main__":
    main()
