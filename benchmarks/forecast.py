"""The forecast beside `lifetimes`: python -m benchmarks.forecast [EXPORT...] [--customers N]

Each export is cut 90 days before its end, and both rank its customers from the earlier orders alone.
"""

import argparse
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from benchmarks import shops
from benchmarks.timing import COMMAND, apart, median_of, print_table, run

HORIZON = 90


def ranking(path: Path) -> list[str]:
    import segmentation
    from benchmarks.usual_forecast import expected_spend
    from segmentation.analyses.ranking import gini, rfm_score, running

    history, end = segmentation.segment(path, accept=True).data.history("This")
    cutoff = end - timedelta(HORIZON)
    ours = segmentation.segment(path, accept=True, as_of=cutoff, horizon=HORIZON).customers
    ours = ours.dropna(subset="recency_days").set_index("customer_id")
    earlier = history.frame(
        f"""SELECT customer AS customer_id, CAST(day AS TIMESTAMP) AS order_date, CAST(sum(net) AS DOUBLE) AS amount
        FROM ({history.between_sql(None, cutoff)}) WHERE purchase GROUP BY ALL"""
    )
    later = history.frame(f"SELECT customer, CAST(net AS DOUBLE) AS net FROM ({history.between_sql(cutoff, end)})")
    actual = later.groupby("customer")["net"].sum().clip(lower=0).reindex(ours.index, fill_value=0).to_numpy()
    forecasts = expected_spend(earlier, HORIZON)[ours.index].to_numpy(), ours["expected_spend"].to_numpy()
    ginis = [f"{gini(*running(each, actual)):.3f}" for each in (rfm_score(ours), *forecasts)]
    return [path.name, f"{len(ours):,}", *ginis, *(f"{each.sum() / actual.sum() - 1:+.0%}" for each in forecasts)]


def tab_seconds(path: Path) -> float:
    """All that the Forecast tab works out, once the segments are on screen."""
    import segmentation
    from segmentation.analyses.forecast import section, trust

    result, began = segmentation.segment(path), time.perf_counter()
    section.section(result)
    trust.section(result)
    return time.perf_counter() - began


def speed(customers: int, seed: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = apart(shops.orders, Path(folder, "orders.csv"), customers, 5 * customers, seed)
        fit = (COMMAND, "fit", path, "--out", Path(folder, "out"))
        plain, ahead = median_of(3, *fit)[0], median_of(3, *fit, "--forecast")[0]
        usual = run(sys.executable, "-m", "benchmarks.usual_forecast", path, Path(folder, "usual.csv"))[0]
        seconds = [f"{each:.1f} s" for each in (usual, plain, ahead, apart(tab_seconds, path))]
    return [f"{customers:,}", *seconds, f"{(ahead - plain) / usual:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", nargs="*", type=Path)
    parser.add_argument("--customers", type=int, default=1_000_000, help="for the timing; 0 leaves it out")
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    if options.exports:
        head = ["Shop", "Customers", "Gini: RFM score", "`lifetimes`", "This", "Total: `lifetimes`", "This"]
        print_table(head, [apart(ranking, path) for path in options.exports])
    if options.customers:
        head = ["Customers", "`lifetimes`", "`fit`", "`fit --forecast`", "The tab", "Added, over `lifetimes`"]
        print_table(head, [speed(options.customers, options.seed)])


if __name__ == "__main__":
    main()
