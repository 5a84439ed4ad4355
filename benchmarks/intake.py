"""From an export to customers.csv, whole process, beside the usual script: python -m benchmarks.intake"""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import shops
from benchmarks.timing import COMMAND, apart, median_of, print_table, run


def workbook(folder: Path, seed: int) -> list[list[str]]:
    """A sheet of 200,000 orders, in a process that has already imported everything."""
    import fastexcel
    import pandas as pd

    from segmentation.intake.files.opening import read
    from segmentation.intake.reading import understand
    from segmentation.shop.choices import Choices

    path = folder / "orders.xlsx"
    table = pd.read_csv(shops.orders(folder / "sheet.csv", 40_000, 200_000, seed), parse_dates=["order_date"])
    table.to_excel(path, index=False, engine="xlsxwriter")
    ways = {
        "fastexcel alone, to a DataFrame": lambda: fastexcel.read_excel(path).load_sheet(0).to_pandas(),
        "Ours, to a table of text": lambda: read(path),
        "Ours, to one row a customer": lambda: understand(read(path), Choices()).customers(),
    }
    rows = []
    for name, way in ways.items():
        times = []
        for _ in range(5):
            began = time.perf_counter()
            way()
            times.append(time.perf_counter() - began)
        rows.append([name, f"{sorted(times)[2]:.2f} s"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100)
    seed = parser.parse_args().seed
    with TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), []
        for customers in (100_000, 1_000_000):
            path = apart(shops.orders, folder / "orders.csv", customers, 5 * customers, seed)
            ours = median_of(3, COMMAND, "fit", path, "--out", folder / "out")
            usual = run(sys.executable, Path(__file__).with_name("usual_script.py"), path, folder / "usual.csv")
            cells = [f"{seconds:.1f} s, {peak:.2f} GB" for seconds, peak in (usual, ours)]
            rows.append(
                [f"{5 * customers:,} ({path.stat().st_size / 1e6:.0f} MB)", *cells, f"{usual[0] / ours[0]:.1f}"]
            )
        print_table(["Orders", "pandas and scikit-learn", "`segmentation fit`", "Times faster"], rows)
        print_table(["A workbook of 200,000 orders", "Time"], apart(workbook, folder, seed))


if __name__ == "__main__":
    main()
