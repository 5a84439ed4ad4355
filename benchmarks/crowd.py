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
import requests

from benchmarks import shops
from benchmarks.browser import serving
from benchmarks.timing import print_table


def analyst(number: int, address: str, orders: str, until: float) -> list[float]:
    """The seconds that each change of K took."""
    rng, count, waits, state = random.Random(number), itertools.count(1), [], {"analysis": None}
    session = requests.Session()
    session.trust_env = False
    session.get(address).raise_for_status()
    address = address.partition("?")[0]

    def change(*changes: tuple[str, object]) -> None:
        numbered = [[next(count), *each] for each in changes]
        while True:
            sent = {"analysis": state["analysis"], "asked": 0, "changes": numbered}
            body = {"output": "state.data", "outputs": {"id": "state", "property": "data"}}
            body["inputs"] = [{"id": "changes", "property": "data", "value": sent}]
            answer = session.post(f"{address}_dash-update-component", json=body).json()["response"]["state"]["data"]
            state.update(answer)
            if not answer.get("busy"):
                shown = dict(answer["updates"][:2])
                assert not shown["message"]["children"] or shown["problem"]["className"] == "notice", shown["message"]
                return

    def download(kind: str, **options: object) -> bytes:
        url = f"{address}download/{state['analysis']}/{next(count)}"
        wanted = {"kind": kind, "options": options, "version": state["version"]}
        while "ready" not in (answer := session.post(url, json=wanted).json()):
            assert "error" not in answer, answer
        return session.get(url).content

    change()
    while time.monotonic() < until:
        batch = str(next(count))
        mark, k = f"a{number}b{batch}x", rng.randint(2, 10)
        own = orders.replace(",C", f",{mark}")
        assert session.put(f"{address}upload/{state['analysis']}/{batch}?name=own.csv", own).json() == {}
        change(("open", batch))
        change(("features", rng.sample(["recency_days", "frequency", "monetary"], 2)))
        began = time.perf_counter()
        change(("k", str(k)))
        waits.append(time.perf_counter() - began)
        change(("keep", ""))
        head, *rows = csv.reader(download("customers").decode().splitlines())
        assert (len(rows), len({row[1] for row in rows}), "expected_spend" in head) == (5000, k, True)
        assert all(row[0].startswith(mark) for row in rows)
        change(("add-audience", json.dumps({"name": "Best", "condition": "expected_spend > 0", "top": 100})))
        change(("plan:holdout", "10"), ("plan:tool", "ids"))
        change(("record", "ids"))
        with ZipFile(BytesIO(download("ids", tool="ids", recorded=True))) as lists:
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
