"""The promises that a result's ranges make, on seeded campaigns whose truth is known."""

import numpy as np
import pytest

from segmentation.campaigns.results import ranges
from segmentation.campaigns.results.measuring import Effect

ONE = [(2000, 0.1, 60)]
THREE = [(300, 0.5, 200), (800, 0.15, 70), (900, 0.03, 40)]
"""Each segment's size, the share who order anyway, and what a buyer spends on average."""


@pytest.fixture(autouse=True)
def _fewer_draws(monkeypatch):
    monkeypatch.setattr(ranges, "_DRAWS", 500)


def campaigns(segments, added, held_share=0.1, tail=1.5):
    random = np.random.default_rng(7)

    def spend(size, rate, mean):
        return (random.random(size) < rate) * mean * random.lognormal(-(tail**2) / 2, tail, size)

    for _ in range(1000):
        listed = [spend(round(size * (1 - held_share)), rate + added, mean) for size, rate, mean in segments]
        held = [spend(round(size * held_share), rate, mean) for size, rate, mean in segments]
        revenue = ranges.mean_gap(listed, held)
        yield Effect(0, ranges.share_gap([x > 0 for x in listed], [x > 0 for x in held]), revenue, revenue, None)


def test_few_campaigns_with_no_effect_get_a_verdict():
    assert 20 <= sum(effect.verdict != "unclear" for effect in campaigns(ONE, 0)) <= 70


@pytest.mark.parametrize("segments", [ONE, THREE])
def test_the_ranges_hold_a_planted_effect_about_95_times_in_100(segments):
    revenue = 0.04 * np.average([mean for *_, mean in segments], weights=[size for size, *_ in segments])
    holds = [
        (effect.buyers.low <= 0.04 <= effect.buyers.high, effect.revenue.low <= revenue <= effect.revenue.high)
        for effect in campaigns(segments, 0.04)
    ]
    assert np.mean(holds, axis=0) == pytest.approx([0.95, 0.95], abs=0.02)


@pytest.mark.parametrize(
    ("listed", "held", "low", "high"),
    [((9, 10), (3, 10), 0.1705, 0.8090), ((5, 56), (0, 29), -0.0381, 0.1926), ((0, 10), (0, 20), -0.1611, 0.2775)],
)
def test_newcombes_published_intervals(listed, held, low, high):
    gap = ranges.share_gap(*([np.arange(size) < buyers] for buyers, size in (listed, held)))
    assert (gap.low, gap.high) == pytest.approx((low, high), abs=1e-4)


def test_refunds_count_against_revenue_and_no_sales_give_no_gap():
    gap = ranges.mean_gap([np.array([-50.0] * 200 + [10.0] * 100 + [0.0] * 700)], [np.zeros(1000)])
    assert gap.value == -9
    assert gap.low < -9 < gap.high < 0
    assert ranges.mean_gap([np.zeros(5)], [np.zeros(5)]).sign == 0
