import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.retention import business, section
from segmentation.analyses.retention.months import months_of
from segmentation.analyses.retention.second_order import Rate, SecondOrders
from segmentation.common.resources import SAMPLE_ORDERS

START = pd.Timestamp("2023-01-01")


def fit(rows, more=(), **options):
    table = pd.DataFrame(rows, columns=["customer_id", "order_date", "amount", *more])
    return segmentation.segment(table.rename_axis("order_id").reset_index(), k=2, **options)


def shop_with(chance, days=640, seed=0):
    """Three newcomers a day, each of whom comes back within a month by `chance(day, channel)`."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(3 * days):
        day, channel = number // 3, ("Web", "App", "Store")[number % 3]
        again = [day + rng.integers(1, 30)] * (rng.random() < chance(day, channel))
        rows += [
            [f"C{number}", START + pd.Timedelta(days=d), 20 + number % 7, channel] for d in [day, *again] if d < days
        ]
    return fit(rows, ["channel"])


def test_cohorts_by_hand():
    rows = [
        ["A", "2025-01-05", 10],
        ["A", "2025-01-20", 20],
        ["A", "2025-03-02", 40],
        ["B", "2025-01-31", 5],
        ["B", "2025-02-03", -5],  # a refund is money, and no visit
        ["C", "2025-03-31", 7],
        ["C", "2025-04-02", 9],  # April is not over
        ["D", "2025-04-01", 1],
    ]
    assert section.section(fit(rows)).table("cohorts").to_numpy().tolist() == [
        ["2025-01", 0, 2, 2, 35],
        ["2025-01", 1, 2, 0, -5],
        ["2025-01", 2, 2, 1, 40],
        ["2025-03", 0, 1, 1, 7],
    ]


def test_the_sample_s_cohorts_and_periods_equal_pandas():
    result = segmentation.segment(SAMPLE_ORDERS, k=3, as_of="2025-11-20")
    lines = pd.read_csv(SAMPLE_ORDERS, parse_dates=["order_date"]).query("status != 'cancelled'")
    lines = lines[lines["order_date"] < "2025-11-01"].assign(at=lambda t: t["order_date"].dt.to_period("M"))
    lines["cohort"] = lines.groupby("customer_id")["at"].transform("min")
    lines["month"] = lines["at"].astype(int) - lines["cohort"].astype(int)
    lines["buyer"] = lines["customer_id"].where(lines["amount"] >= 0)
    expected = lines.groupby(["cohort", "month"]).agg(active=("buyer", "nunique"), revenue=("amount", "sum"))
    assert np.allclose(section.section(result).table("cohorts")[["active", "revenue"]], expected)

    last = lines[lines["order_date"] >= "2025-08-01"]
    bought = last[last["amount"] >= 0]
    a_year_ago = lines[lines["at"].between("2024-08", "2024-10")]["amount"].sum()
    assert f"up {last['amount'].sum() / a_year_ago - 1:.0%} on a year earlier." in business.section(result).headline
    assert business.section(result).summary["latest"] == {
        "months": ["2025-08", "2025-09", "2025-10"],
        "revenue": pytest.approx(last["amount"].sum()),
        "orders": bought["order_id"].nunique(),
        "customers": bought["customer_id"].nunique(),
        "repeat_customers": (bought.groupby("customer_id")["order_date"].nunique() > 1).sum(),
    }


@pytest.mark.parametrize(
    ("chance", "verdict"),
    [
        (lambda day, _: 0.2 + day / 2000, "rising"),
        (lambda day, _: 0.6 - day / 2000, "falling"),
        (lambda day, _: 0.9 if day < 90 else 0.3, "steady"),  # old customers who look new are no fall
        (lambda day, _: 0.6 if day % 365 > 270 else 0.3, "steady"),  # nor is a season a rise
    ],
)
def test_the_verdict(chance, verdict):
    assert section.section(shop_with(chance, days=760)).headline.endswith(f"and that is {verdict}.")


def test_chance_alone_seldom_makes_a_trend():
    rng = np.random.default_rng(0)
    verdicts = [Rate(400, a).against(Rate(300, b)) for a, b in rng.binomial([400, 300], 0.3, (2000, 2))]
    assert 0.03 < np.mean(np.abs(verdicts)) < 0.07


def test_only_those_who_have_had_the_time_count():
    rows = [["A", "2025-01-01", 1], ["A", "2025-01-01", 2], ["B", "2025-01-01", 4], ["B", "2025-04-01", 3]]
    rows += [["C", "2025-01-01", 5], ["C", "2025-04-02", 6], ["D", "2025-03-01", 7], ["D", "2025-03-02", 8]]
    told = section.section(fit(rows))
    # A's second order is on the same day, B's on day 90 and C's on day 91. D has had 32 days.
    assert (told.summary["customers"], told.summary["returned"], told.summary["trend"]) == (3, 1, None)
    assert "may be too high" in told.notes[0]


def test_a_split_names_only_the_gap_that_is_there():
    result = shop_with(lambda _, channel: 0.6 if channel == "App" else 0.3)
    assert section.split(result, "channel").headline.startswith("First-time buyers come back more often after App")
    assert "no clear difference" in section.split(shop_with(lambda *_: 0.3), "channel").headline
    assert 13 <= SecondOrders(months_of(result)).half_by <= 17


def test_a_month_that_is_not_over_makes_no_trend():
    told = business.section(shop_with(lambda *_: 0.3, days=370))
    assert "in Oct to Dec 2023" in told.headline
    assert told.exhibits[0].categories[-1] == "Dec 2023"
    assert told.notes == ["Jan 2024 is not over, so it is left out."]


def test_a_few_days_of_orders_are_said_to_be_too_few():
    result = fit([["A", "2025-01-10", 1], ["B", "2025-01-11", 2], ["C", "2025-01-12", 9]])
    told = section.section(result)
    assert "too early" in told.headline
    assert told.table("cohorts").empty
    for tell in (business.section, section.heatmap):
        with pytest.raises(segmentation.SegmentationError, match="longer period"):
            tell(result)


def test_a_cohort_cell_and_the_second_order_advice_open_the_customers_that_they_count(shop):
    facts, grid, told = Facts(shop), section.heatmap(shop), section.section(shop)
    march = told.table("cohorts").query("cohort == '2024-03'").set_index("month")
    assert [facts.count(group.condition) for group in grid.groups[2]] == march.loc[1:12, "active"].tolist()
    [due] = told.actions
    assert facts.count(due.group.condition) == due.customers


@pytest.mark.parametrize(("where", "cautioned"), [("frequency > 1", True), ("first_order > '2025-01-01'", False)])
def test_a_filter_on_what_customers_did_later_is_no_picture_of_retention(where, cautioned):
    rows = [[f"C{i}", f"2025-0{month}-0{i}", 10 * i] for i in range(1, 7) for month in (1, 7)[: 1 + i % 2]]
    assert ("Your filter picks" in " ".join(section.section(fit(rows, where=where)).notes)) == cautioned
