"""Every feature through Python, the command line and the browser: python -m benchmarks.everything [--customers N ...]

The order file has two orders a customer, mostly one-time buyers, a few huge accounts and decimal commas.
The table has 30 numeric columns.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import browser, shops
from benchmarks.timing import COMMAND, apart, print_table, run

EXPORTS = {"Report": "report", "Deck": "slides", "Hashed list for Google": "google", "Workbook": "excel"}
# The workbook takes minutes from here on, and the wide table nears the limit on a file's size.
SLOWEST = 1_000_000


def in_python(path: Path, table: Path | None, folder: Path, exports: dict[str, str]) -> dict[str, float]:
    import sklearn.cluster  # noqa: F401

    import segmentation
    from segmentation.analyses.customers.facts import Facts
    from segmentation.analyses.customers.listing import Listing
    from segmentation.analyses.diagnostics import choices_of_k, suitability
    from segmentation.analyses.moves import past_segments
    from segmentation.analyses.overview import scatter
    from segmentation.analyses.profiles import contrasts
    from segmentation.analyses.rules.wording import rule_table
    from segmentation.exports import saving
    from segmentation.exports.findings import Findings
    from segmentation.segments import fitting, points, scoring

    found: dict[str, float] = {}

    def timed(name: str, work: Callable[[], Any]) -> Any:
        began = time.perf_counter()
        outcome = work()
        found[name] = time.perf_counter() - began
        print(f"{name}: {found[name]:.2f}", file=sys.stderr)
        return outcome

    def refit(**settings: Any) -> object:
        return fitting.fit(points.sweep(points.to_points(result.data, **settings)))

    result = timed("`segment`, from the order file", lambda: segmentation.segment(path, 3))
    timed("Change K", lambda: fitting.fit(result.swept, 7).segments)
    timed("Change features", lambda: refit(chosen=["recency", "monetary", "tenure"]))
    timed("Change to five features", lambda: refit(chosen=result.data.features))
    for scaling in ("standard", "minmax", "none"):
        timed(f"Scaling `{scaling}`", lambda scaling=scaling: refit(scaling=scaling))
    timed("The scatter", lambda: scatter.scatter(result))
    timed("Profiles and rules", lambda: (contrasts.spreads(result), rule_table(result)))
    timed("Back-test", lambda: segmentation.backtest(result))
    timed("Table of K, with stability", lambda: choices_of_k.options(result))
    timed("Shape warning", lambda: suitability.concerns(result.points.scaled, result.swept.fits, 3))
    facts = timed("Open the grid", lambda: Facts(result))
    listing = Listing.asked(facts, {"words": "12", "sort": [{"colId": "recency_days", "sort": "asc"}]})
    timed("A searched, sorted page", lambda: (facts.count(listing.condition), listing.block(0, 100)))
    frozen = timed("Score, beyond reading", lambda: scoring.place(result.model, result.data))
    timed("Drift", lambda: segmentation.drift(frozen))
    timed("Who moved", lambda: segmentation.compare(frozen, since="2025-11-30").table)
    timed("Twelve months of sizes", lambda: past_segments.sizes_by_month(result))
    timed("`customers.csv`", lambda: saving.write_customers(Findings(result), folder))
    for name, export in exports.items():
        timed(name, lambda export=export: saving.EXPORTS[export](Findings(result), folder))
    if table:
        result = timed("`segment`, from the 30-column table", lambda: segmentation.segment(table, 3))
        timed("Change to all 30 features", lambda: refit(chosen=result.data.features))
    return found | {"Peak memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}


def on_the_command_line(path: Path, table: Path | None, folder: Path) -> dict[str, float]:
    out = ["--out", folder / "out"]
    commands = {
        "`--help`": ["--help"],
        "`fit`": ["fit", path, *out],
        "`sql`": ["sql", folder / "out/model.json", "--dialect", "postgres", "--table", "orders"],
        "`score --previous`": [
            "score",
            folder / "out/model.json",
            path,
            "--out",
            folder / "next",
            "--previous",
            folder / "out/customers.csv",
        ],
        "`fit --backtest --export segments,report,slides,google`": [
            "fit",
            path,
            *out,
            "--backtest",
            "--export",
            "segments,report,slides,google",
        ],
        **({"`fit`, the 30-column table": ["fit", table, *out]} if table else {}),
    }
    runs = {name: run(COMMAND, *command) for name, command in commands.items()}
    return {name: seconds for name, (seconds, _) in runs.items()} | {
        "Peak memory": max(peak for _, peak in runs.values())
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, nargs="+", default=[200, 25_000, 1_000_000, 10_000_000])
    parser.add_argument("--only", choices=["Python", "Command line", "Browser"])
    parser.add_argument("--workbook", action="store_true", help="also from a million customers up")
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    cells: dict[tuple[str, str], dict[int, str]] = {}
    for size in options.customers:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            path = apart(shops.orders, folder / "orders.csv", size, 2 * size, options.seed, awkward=True)
            table = apart(shops.wide_table, folder / "wide.csv", size, options.seed) if size <= SLOWEST else None
            exports = {
                name: kind for name, kind in EXPORTS.items() if size < SLOWEST or kind != "excel" or options.workbook
            }
            interfaces = {
                "Python": (in_python, path, table, folder, exports),
                "Command line": (on_the_command_line, path, table, folder),
                "Browser": (browser.measure, path, folder, {"All customers": "customers", **exports}),
            }
            for interface in [options.only] if options.only else interfaces:
                for name, value in apart(*interfaces[interface]).items():
                    written = f"{value:.1f} GB" if name.startswith("Peak") else f"{value:.{2 if value < 10 else 0}f}"
                    cells.setdefault((interface, name), {})[size] = written
    rows = [[*key, *(row.get(size, "not run") for size in options.customers)] for key, row in cells.items()]
    print_table(["Interface", "Seconds, by customers", *(f"{size:,}" for size in options.customers)], rows)


if __name__ == "__main__":
    main()
