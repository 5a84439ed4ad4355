import pandas as pd
import pytest

from segmentation import SegmentationError, segment
from segmentation.analyses.customers.fact_sources import Fact
from segmentation.analyses.customers.facts import Facts

ORDERS = pd.DataFrame(
    [
        ("9", "2025-01-05", 10, "Zoë Müller", "Germany"),
        ("9", "2025-03-20", 30, "Zoë Müller", "Germany"),
        ("10", "2025-02-10", 500, "Łukasz Nowak", "France"),
        ("10", "2025-02-25", 700, "Łukasz Nowak", "France"),
        ("10", "2025-03-31", 900, "Łukasz Nowak", "France"),
        ("100", "2025-01-31", 20, "Al O'Neil", None),
        ("2", "2025-02-01", -5, "Refund Only", "France"),
    ],
    columns=["customer_id", "order_date", "amount", "Customer Name", "Billing Country"],
)
BOUGHT = pd.DataFrame({"position": [1, 1, 0], "gift": ["Mug", "Pen", "Mug"]})  # the largest spender is first


@pytest.fixture(scope="module")
def facts():
    more = [
        Fact({"gift": "text"}, lambda _: BOUGHT, many=True),
        Fact({"visits": "number"}, lambda _: pd.DataFrame({"customer_id": ["100", "9"], "visits": [1, 7]})),
        Fact({"costly": "number"}, lambda _: pytest.fail("Nobody asked for this.")),
    ]
    return Facts(segment(ORDERS, 2), more)


def ids(facts, condition="true", order=(("customer_id", False),)):
    return list(facts.column("customer_id").iloc[facts.rows(condition, order)])


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("true", ["2", "9", "10", "100"]),
        ("Recency > 0 and Spend >= 20", ["9", "100"]),
        ("\"Billing Country\" <> 'france'", ["9", "100"]),
        ("customer_id in (9, 100)", ["9", "100"]),
        ("segment = 'Not segmented' or average_order = 700", ["2", "10"]),
        ("first_order between '2025-01-01' and '2025-01-31' and last_order > '2025-01-31'", ["9"]),
        ("ordered_on between '2025-02-01' and '2025-02-28'", ["10"]),
        ("gift = 'mug' and not gift = 'Pen'", ["10"]),
        ("gift is null", ["2", "100"]),
        ("visits > 1", ["9"]),
        ("came_back = 'no' and not unusual", ["2", "100"]),
    ],
)
def test_conditions_on_anything_known(facts, condition, expected):
    assert ids(facts, condition) == expected
    assert facts.count(condition) == len(expected)


@pytest.mark.parametrize(
    ("words", "expected"), [("muller ZOE", ["9"]), ("lukasz", ["10"]), ("o'n", ["100"]), ("'); --%", [])]
)
def test_search_needs_no_accents(facts, words, expected):
    assert ids(facts, facts.search(words)) == expected


def test_blanks_sort_last_and_a_page_is_a_slice(facts):
    assert ids(facts, order=[("recency_days", True)]) == ["100", "9", "10", "2"]
    assert list(facts.rows(order=[("country", True)], part=slice(1, 3))) == list(
        facts.rows(order=[("country", True)])[1:3]
    )


def test_values_come_with_their_customers(facts):
    assert facts.values("country", "FRA") == {"France": 2}
    assert facts.values("gift") == {"Mug": 2, "Pen": 1}


def test_slips_are_named(facts):
    assert facts.check("country in ('France', 'Peru') and customer_id = 11") == [
        "No row has “Peru” in “country”.",
        "No row has “11” in “customer_id”.",
    ]
    with pytest.raises(SegmentationError, match="Did you mean “France”"):
        facts.check("country = 'Frnace'")
    with pytest.raises(SegmentationError, match="Did you mean “monetary”"):
        facts.count("monetry > 1")


def test_columns_are_asked_for_by_the_file_s_own_headers():
    details = {
        "Segment": ["Trade", "Trade", "Home", "Home", "Home", "Trade", "Home"],
        "Product Name": ["Mug", "Pen", "Mug", "Mug", "Ink", "Pen", "Mug"],
        "Category": ["Kitchen", "Desk", "Kitchen", "Kitchen", "Desk", "Desk", "Kitchen"],
        "Shelf": "A",
    }
    roles = {"product": ["Product Name", "Category"], "category": "Segment"}
    facts = Facts(segment(ORDERS.assign(**details), 2, columns=roles))
    assert ids(facts, "\"Product Name\" = 'Pen'") == ids(facts, "Segment = 'Trade'") == ["9", "100"]
    assert ids(facts, "Segment = 'VIP'") == ids(facts, "segment = 'VIP'") == ["10"]
    with pytest.raises(SegmentationError, match="Give it the role Category"):
        facts.count("Shelf = 'A'")
