"""Many analysts at once on one server, on the loopback address: python -m benchmarks.crowd [--minutes 5]

Each uploads a file of their own, keeps it as a shop, changes K and features, records a campaign, and checks that the
downloads, with their forecasts, hold their customers alone.
"""

import argparse
import csv
import itertools
import json
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import psutil

from benchmarks import shops
from benchmarks.browser import serving
from benchmarks.tab import Tab
from benchmarks.timing import print_table


def analyst(number: int, address: str, orders: str, until: float) -> list[float]:
    """The seconds that each change of K took."""
    rng, rounds, waits, tab = random.Random(number), itertools.count(1), [], Tab(address)
    while time.monotonic() < until:
        mark, k = f"a{number}b{next(rounds)}x", rng.randint(2, 10)
        tab.upload("open", "own.csv", orders.replace(",C", f",{mark}"))
        tab.send(("features", rng.sample(["recency_days", "frequency", "monetary"], 2)))
        began = time.perf_counter()
        tab.send(("k", str(k)))
        waits.append(time.perf_counter() - began)
        tab.send(("keep", ""))
        head, *rows = csv.reader(tab.download("customers").decode().splitlines())
        assert (len(rows), len({row[1] for row in rows}), "expected_spend" in head) == (5000, k, True)
        assert all(row[0].startswith(mark) for row in rows)
        tab.send(("add-audience", json.dumps({"name": "Best", "condition": "expected_spend > 0", "top": 100})))
        tab.send(("plan:holdout", "10"), ("plan:tool", "ids"))
        tab.send(("record", "ids"))
        with ZipFile(BytesIO(tab.download("ids", tool="ids", recorded=True))) as lists:
            listed = lists.read(next(name for name in lists.namelist() if "Best" in name)).decode().splitlines()[1:]
        assert (len(listed), all(row.startswith(mark) for row in listed)) == (100, True)
        time.sleep(rng.uniform(0, 4))
    return waits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--analysts", type=int, default=20)
    parser.add_argument("--minutes", type=int, default=5)
    options = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        serving(Path(folder), []) as (address, pid),
        ThreadPoolExecutor(options.analysts) as pool,
    ):
        orders = shops.orders(Path(folder, "orders.csv"), 5000, 20_000, 0).read_text()
        until = time.monotonic() + 60 * options.minutes
        work = [pool.submit(analyst, number, address, orders, until) for number in range(options.analysts)]
        memory = []
        for _ in range(options.minutes):
            time.sleep(60)
            memory.append(f"{psutil.Process(pid).memory_info().rss / 1e9:.2f}")
        waits = [wait for each in work for wait in each.result()]
    row = [str(options.analysts), f"{len(waits):,}", f"{statistics.median(waits):.2f} s", ", ".join(memory)]
    print_table(["Analysts", "Uploads checked", "Median change of K", "Server's memory after each minute, GB"], [row])


if __name__ == "__main__":
    main()
