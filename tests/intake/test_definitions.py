from datetime import date
from decimal import Decimal

import pytest

from segmentation.errors import SegmentationError

HEAD = "order_id,customer_id,order_date,amount"
SHOP = f"""{HEAD}
1,A,2025-01-01,10
2,A,2025-03-01,20
3,A,2025-03-20,-5
4,B,2025-01-31,0
5,C,2025-03-31,-7
6,,2025-03-30,100
7,B,2205-01-01,50
"""


def test_refunds_lower_spend_and_count_for_nothing_else(intake):
    assert intake.rfm(SHOP) == {"A": (30, 2, 25), "B": (59, 1, 0), "C": (None, 0, -7)}


def test_average_order_and_tenure(intake):
    first = intake.customers(SHOP).table.iloc[0]
    assert (first.average_order, first.tenure_days) == (12.5, 89)


def test_the_receipt_and_the_rows_left_out(intake):
    source = intake.source(SHOP)
    receipt = source.customers(date(2025, 3, 10)).receipt
    assert (receipt.rows, receipt.amount, receipt.rows_used, receipt.amount_used) == (7, 168, 3, 30)
    assert source.left_out(date(2025, 3, 10))[["order_id", "left_out_because"]].to_numpy().tolist() == [
        ["3", "After the as-of date"],
        ["5", "After the as-of date"],
        ["6", "No customer"],
        ["7", "Dated in the future"],
    ]
    assert source.left_out(None, "No customer")["amount"].tolist() == ["100"]


def test_look_back_limits_frequency_and_monetary_only(intake):
    assert intake.rfm(SHOP, lookback=31) == {"A": (30, 1, 15), "B": (59, 0, 0), "C": (None, 0, -7)}
    assert intake.rfm(SHOP, lookback=30)["A"] == (30, 0, -5)


def test_an_as_of_date_before_every_order_is_refused(intake):
    with pytest.raises(SegmentationError, match="before the first order"):
        intake.customers(SHOP, as_of=date(2024, 1, 1))


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        (["007", " 7 ", "1E5", "12345678901234567891"], {"007", "7", "1E5", "12345678901234567891"}),
        (["Ann@Example.com", "ann@example.com", "NA", "NULL", "#N/A", "Guest"], {"ann@example.com"}),
        (["17850.0", "", "12.0"], {"17850", "12"}),
        (["17850.0", "12.5"], {"17850.0", "12.5"}),
        (["Total", "Total Wine"], {"Total", "Total Wine"}),
    ],
)
def test_a_customer_is_the_id_as_text(intake, written, ids):
    assert set(intake.rfm(HEAD + "".join(f"\n{i},{id_},2025-01-01,5" for i, id_ in enumerate(written)))) == ids


def test_ids_that_a_spreadsheet_rounded_are_refused_but_phones_are_only_dropped(intake):
    with pytest.raises(SegmentationError, match="rounded the ids"):
        intake.source(f"{HEAD}\n1,1.23457E+11,2025-01-01,5")
    assert intake.customers(f"{HEAD},phone\n1,A,2025-01-01,5,4.47701E+11").table.phone.isna().all()


def test_frequency_is_orders_or_else_days(intake):
    rows = ["1,A,2025-01-01,5", "1,A,2025-01-01,6", ",A,2025-01-01,7", ",A,2025-01-01,7", "2,A,2025-01-02,1"]
    assert intake.rfm("\n".join([HEAD, *rows])) == {"A": (0, 4, 26)}
    assert intake.rfm("\n".join(row.partition(",")[2] for row in [HEAD, *rows])) == {"A": (0, 2, 26)}


def test_money_is_rounded_last(intake):
    assert intake.customers(HEAD + "\n,A,2025-01-01,0.004" * 5).receipt.amount == Decimal("0.02")


def test_a_timestamp_is_the_day_as_written(intake):
    rows = "\n1,A,2025-01-01T23:30:00-08:00,5\n2,B,2025-01-02T00:30:00+09:00,5"
    assert intake.rfm(HEAD + rows) == {"A": (1, 1, 5), "B": (0, 1, 5)}


def test_a_repeated_total_is_decided_once_for_the_file(intake):
    repeated = HEAD + "".join(f"\n{n},A,2025-01-01,{n}" * 2 for n in range(1, 6))
    assert intake.rfm(repeated) == {"A": (0, 5, 15)}
    assert intake.rfm(repeated + "\n6,A,2025-01-01,1\n6,A,2025-01-01,2") == {"A": (0, 6, 33)}
    assert intake.rfm(repeated.replace("amount", "unit_price")) == {"A": (0, 5, 30)}


def test_statuses_and_the_filter(intake):
    rows = ["paid,web", "Cancelled by buyer,web", "Pago fallido,web", "odd,web", "paid,staff"]
    text = f"{HEAD},status,channel" + "".join(f"\n{i},A,2025-01-01,{10**i},{row}" for i, row in enumerate(rows))
    assert intake.rfm(text, accept=True) == {"A": (0, 3, 11001)}
    options = {"skip_status": "Odd", "count_status": "pago fallido", "exclude": {"Channel": "STAFF"}}
    assert intake.reasons(text, **options) == {
        "Left out by your filter": (1, 10000),
        "Status: odd": (1, 1000),
        "Status: cancelled by buyer": (1, 10),
    }


def test_the_later_export_wins_in_any_order(intake):
    old = intake.file(f"{HEAD},status\n1,A,2025-01-01,10,paid\n2,A,2025-01-02,20,paid")
    new = intake.file("Amount,Order ID,Customer ID,Order Date,Status\n20,2,A,2025-01-02,voided\n5,3,A,2025-01-03,paid")
    assert intake.rfm([old, new]) == intake.rfm([new, old]) == {"A": (0, 2, 15)}
    assert intake.source([new, old]).left_out(None).Status.tolist() == ["voided", "paid"]


def test_every_fault_has_its_line(intake):
    good = "".join(f"\n{i},A,2025-01-01,1" for i in range(10, 15))
    bad = f"\n1,A,tbc,2\n2,A,2025-01-01,about 3\n3,A,,4\n4,A,2025-01-01,\n5,A,2025-01-01,1,5,6\n{HEAD}\n,,,\nTotal,,,11"
    assert intake.reasons(HEAD + good + bad) == {
        "Date cannot be read": (1, 2),
        "Amount cannot be read": (1, 0),
        "No date": (1, 4),
        "No amount": (1, 0),
        "Does not fit the header's columns": (1, 0),
        "Totals and repeated headers": (2, 0),
    }


def test_the_latest_contact_details_and_answer_are_kept(intake):
    table = intake.customers(f"""{HEAD},Email,City,Newsletter,Newsletter opens,Sales rep email
1,A,2025-01-01,5,a@example.com,Lyon,yes,4,rep@example.com
2,A,2025-02-01,5,,Nice,no,7,rep@example.com
3,B,2025-02-01,6,b@example.com,,yes,0,rep@example.com""").table
    assert table[["email", "city", "consent"]].fillna("").to_numpy().tolist() == [
        ["a@example.com", "Nice", "no"],
        ["b@example.com", "", "yes"],
    ]


@pytest.mark.parametrize("header", ["Unsubscribed", "No newsletter", "Marketing opt-out", "Newsletter abgemeldet"])
def test_a_yes_to_opting_out_is_no_consent(intake, header):
    assert intake.customers(f"{HEAD},{header}\n1,A,2025-01-01,5,yes").table.consent.tolist() == ["no"]
