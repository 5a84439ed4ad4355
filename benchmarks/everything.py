"""Every feature through Python, the command line and the browser: python -m benchmarks.everything [--customers N ...]

The order file has two orders a customer, mostly one-time buyers, a few huge accounts and decimal commas.
With `--line-items` it has five lines a customer, of 50,000 products with their costs. The table has 30 numeric columns.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import browser, shops
from benchmarks.timing import COMMAND, apart, print_table, run

EXPORTS = {"Report": "report", "Deck": "slides", "Workbook": "excel", "Hashed list for Google": "google"}
WIDEST = 1_000_000  # past this the wide table nears the limit on a file's size
AUDIENCE = "recency_days > 90 and monetary >= 50"


def in_python(path: Path, table: Path | None, folder: Path) -> dict[str, float]:
    import sklearn.cluster  # noqa: F401

    import segmentation
    from segmentation.exports import contents, saving
    from segmentation.exports.findings import Findings
    from segmentation.segments import fitting, points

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
    findings = Findings(result)
    for analysis in contents.ANALYSES:
        if analysis.tab or analysis.has_files:
            with suppress(segmentation.SegmentationError):
                timed(analysis.title, lambda analysis=analysis: analysis.of(findings))
    timed("`select` by a condition", lambda: segmentation.select(result, AUDIENCE))
    timed("One `customer`", lambda: segmentation.customer(result, result.customers["customer_id"].iloc[7]))
    timed("`customers.csv`", lambda: saving.write_customers(findings, folder))
    for name, export in EXPORTS.items():
        timed(name, lambda export=export: saving.EXPORTS[export](findings, folder))
    if table:
        result = timed("`segment`, from the 30-column table", lambda: segmentation.segment(table, 3))
        timed("Change to all 30 features", lambda: refit(chosen=result.data.features))
    return found | {"Peak memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}


def on_the_command_line(path: Path, folder: Path) -> dict[str, float]:
    first, later = folder / "first", ["--out", folder / "later"]
    fit, project = ["fit", path, *later], folder / "project.zip"
    lists = ["--audience", f"Quiet={AUDIENCE}", "--holdout", 10, "--export", "klaviyo", "--as-of", "2025-11-30"]
    commands = {
        "`--help`": ["--help"],
        "`fit`": fit,
        "`fit --forecast`": [*fit, "--forecast"],
        "`fit --export retention,report,slides`": [*fit, "--export", "retention,report,slides"],
        "`fit --audience --export klaviyo`": ["fit", path, "--out", first, *lists],
        "`measure`": ["measure", first / "holdout.csv", path, "--sent", "2025-12-01", "--out", folder / "m"],
        "`score --previous`": ["score", first / "model.json", path, *later, "--previous", first / "customers.csv"],
        "`fit --save-project`": [*fit, "--save-project", project],
        "`run`": ["run", project, *later],
    }
    runs = {name: run(COMMAND, *command) for name, command in commands.items()}
    peak = max(peak for _, peak in runs.values())
    return {name: seconds for name, (seconds, _) in runs.items()} | {"Peak memory": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, nargs="+", default=[200, 25_000, 1_000_000])
    parser.add_argument("--only", choices=["Python", "Command line", "Browser"])
    parser.add_argument("--line-items", action="store_true")
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    cells: dict[tuple[str, str], dict[int, str]] = {}
    for size in options.customers:
        with TemporaryDirectory() as scratch:
            folder, table = Path(scratch), None
            if options.line_items:
                path = apart(shops.line_items, folder / "orders.csv", size, 5 * size, 50_000, options.seed)
            else:
                path = apart(shops.orders, folder / "orders.csv", size, 2 * size, options.seed, awkward=True)
                if size <= WIDEST and options.only in (None, "Python"):
                    table = apart(shops.wide_table, folder / "wide.csv", size, options.seed)
            interfaces = {
                "Python": (in_python, path, table, folder),
                "Command line": (on_the_command_line, path, folder),
                "Browser": (browser.measure, path, folder, {"All customers": "customers", **EXPORTS}),
            }
            for interface in [options.only] if options.only else interfaces:
                for name, value in apart(*interfaces[interface]).items():
                    written = f"{value:.1f} GB" if name.startswith("Peak") else f"{value:.{2 if value < 10 else 0}f}"
                    cells.setdefault((interface, name), {})[size] = written
    rows = [[*key, *(row.get(size, "not run") for size in options.customers)] for key, row in cells.items()]
    print_table(["Interface", "Seconds, by customers", *(f"{size:,}" for size in options.customers)], rows)


if __name__ == "__main__":
    main()
