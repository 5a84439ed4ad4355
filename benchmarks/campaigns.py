"""How often a campaign's verdict and ranges are right, and how long audiences and results take.

Run: python -m benchmarks.campaigns [--customers N]
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

import numpy as np

import segmentation
from benchmarks import shops
from benchmarks.timing import print_table
from segmentation.analyses.customers.facts import Facts
from segmentation.campaigns import holdout_size, records
from segmentation.campaigns.audiences import Audience
from segmentation.campaigns.campaign import Campaign
from segmentation.campaigns.results import measuring, ranges, section

RUNS, ADDED = 1000, 0.04
SHAPES = {
    "300 customers, 30% held out": ([(300, 0.2, 60)], 0.3),
    "2,000 customers, 10% held out": ([(2000, 0.1, 60)], 0.1),
    "2,000 in three segments, 10% held out": ([(300, 0.5, 200), (800, 0.15, 70), (900, 0.03, 40)], 0.1),
    "20,000 customers, 20% held out": ([(20_000, 0.05, 60)], 0.2),
}
"""Each segment's size, the share who order anyway and a buyer's mean spend; and the share that is held out."""


def effects(segments: list[tuple[int, float, int]], held_share: float, added: float) -> Iterator[measuring.Effect]:
    """Spend is log-normal with a sigma of 1.5, so the largest hundredth of buyers bring a fifth of the money."""
    random = np.random.default_rng(1)
    for _ in range(RUNS):
        listed, held = (
            [
                (random.random(n := round(size * share)) < rate + more) * mean * random.lognormal(-1.125, 1.5, n)
                for size, rate, mean in segments
            ]
            for share, more in ((1 - held_share, added), (held_share, 0))
        )
        revenue = ranges.mean_gap(listed, held)
        buyers = ranges.share_gap([each > 0 for each in listed], [each > 0 for each in held])
        yield measuring.Effect(0, buyers, revenue, revenue, None)


def reliability() -> Iterator[list[str]]:
    for title, (segments, held_share) in SHAPES.items():
        truth = ADDED * np.average([mean for *_, mean in segments], weights=[size for size, *_ in segments])
        false = np.mean([effect.verdict != "unclear" for effect in effects(segments, held_share, 0)])
        holds = [
            (effect.buyers.low <= ADDED <= effect.buyers.high, effect.revenue.low <= truth <= effect.revenue.high)
            for effect in effects(segments, held_share, ADDED)
        ]
        yield [title, *(f"{share:.1%}" for share in (false, *np.mean(holds, axis=0)))]


def times(customers: int) -> Iterator[list[str]]:
    def timed(title: str, work: Callable[[], object]) -> list[str]:
        began = time.perf_counter()
        work()
        return [title, f"{time.perf_counter() - began:.2f} s"]

    def lists(condition: str) -> None:
        campaign = Campaign.of(then, percent=10, audiences=[Audience("A", condition)], tools=["klaviyo"], facts=facts)
        campaign.tally("email")
        holdout_size.advice(campaign)

    with tempfile.TemporaryDirectory() as folder:
        file = shops.orders(Path(folder, "orders.csv"), customers, 3 * customers, 1, awkward=True)
        then = segmentation.segment(file, 4, as_of="2025-11-30", accept=True)
        facts = Facts(then)
        yield timed("An audience's count", lambda: facts.rows("recency_days > 90 and monetary >= 100"))
        yield timed("Its lists and holdout advice, the first time", lambda: lists("recency_days > 90"))
        yield timed("The same, after a change of condition", lambda: lists("recency_days > 60"))
        record = records.record_of(Campaign.of(then, percent=10, tools=["klaviyo"]), date(2025, 12, 1))
        yield timed("The result of a campaign to everyone", lambda: section.latest([record], then.data))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=1_000_000)
    size = parser.parse_args().customers
    head = ["Campaign", "No effect: gets a verdict", "Range holds the gap in buyers", "Range holds the extra revenue"]
    print_table(head, list(reliability()))
    print_table([f"At {size:,} customers", "Time"], list(times(size)))
