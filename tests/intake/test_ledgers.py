"""Finance's exports, whose headers mislead. Wherever it can be read, Ann bought for 100 and 20, and Bob for 50."""

import pandas as pd
import pytest

from segmentation.errors import Unmapped

RIGHT = {"Ann": (10, 2, 120), "Bob": (0, 1, 50)}
SALES = ["Ann,2025-03-01", "Ann,2025-03-15", "Bob,2025-03-25"]


def ledger(header, *ends, more=""):
    """The three sales, each followed by its own cells."""
    return "\n".join([f"Customer,Date,{header}", *map(",".join, zip(SALES, ends, strict=True)), more])


@pytest.mark.parametrize(
    "text",
    [
        ledger("Account Code,Amount", "200,100", "210,20", "200,50"),
        ledger("Qty Shipped,Unit Price", "4,25", "2,10", "1,50"),
        ledger("Quantité vendue,Prix unitaire", "4,25", "2,10", "1,50"),
        ledger("Qty in stock,Price", "4,100", "2,20", "9,50"),
        ledger("Quantity,Unit Price,Final Amount", "4,30,100", "2,10,20", "1,55,50"),
        ledger("Quantity,Unit Price,Total Purchase Amount", "4,30,100", "2,10,20", "1,55,50"),
        ledger("Amount,Unit Price", "8,12.5", "8,2.5", "4,12.5"),
        ledger("Amount", '"=""100"""', '"=""20"""', '"=""50"""'),
        ledger("Amount,event_type", "100,purchase", "20,purchase", "50,purchase", more="Ann,2025-03-20,9,view"),
        ledger("Amount,Status", "100,complete", "20,complete", "50,complete", more="Ann,2025-03-20,9,order_refunded"),
        "Customer,Date,Amount\nAnn,1. 3. 2025,100\nAnn,15. 3. 2025,20\nBob,25. 3. 2025,50",
        "Customer,Recency,Orders,Total Purchases\nAnn,10 days 02:02:00,2,$120.00\nBob,0 days 00:00:00,1,$50.00",
        "Customer,InvoiceDate_max,InvoiceNo_nunique,Amount_sum\nAnn,2025-03-15,2,120\nBob,2025-03-25,1,50\n"
        "(Leer),2025-03-01,9,9",
        ledger("Amount,Contact Last Name", "100,Ng", "20,Yu", "50,Ng").replace("Customer", "Customer Name"),
        ledger("Total artículos,Precio", "4,100", "2,20", "1,50"),
        ledger("amount_cents,refund_cents", "10050,50", "2000,", "5000,0"),
        ledger("Betrag", "Fr. 100.–", "CHF 20.-", "CHF 50.00"),
        ledger("Betrag", "Fr.105", "Fr.20", "Fr.50", more="Ann,2025-03-02,Fr.-5"),
        ledger("Amount", "100", "20", "50", more="TOTAL,2025-03-31,170"),
        ledger("ID,Amount", "7,100", "7,20", "8,50"),
        ledger("Order No,Invoice No,Amount", ",1,60", ",2,20", "P1,3,50", more="Ann,2025-03-01,,1,40"),
        ledger(
            "Transaction ID,Invoice No,Amount", "1,1,60", "2,2,20", "3,3,25",
            more="Ann,2025-03-01,4,1,40\nBob,2025-03-25,5,3,25",
        ),
        ledger("Amount,Returned", "100,No", "20,No", "50,No", more="Ann,2025-03-20,9,Yes"),
        ledger("Doc Type,Amount", "Invoice,105", "Invoice,20", "Invoice,50", more="Ann,2025-03-20,credit_note,5"),
        ledger("Txn Type,Amount", "Invoice,100", "Invoice,20", "Invoice,50", more="Ann,2025-03-20,Payment,-100"),
        ledger("Type,Amount", "Invoice,100", "Sales Receipt,20", "Invoice,50", more="Ann,2025-03-20,Estimate,9"),
        ledger("Type,Amount", *(f"Sales Invoice,{n}" for n in (100, 20, 50)), more="Ann,2025-03-20,Sales Receipt,9"),
        ledger(
            "base_grand_total,grand_total,base_currency_code,order_currency_code",
            "100,200,USD,NZD", "20,20,USD,USD", "50,50,USD,USD",
        ),
        "Customer,Date,Amount\nAnn,2025-03-01,100\n,2025-03-15,20\nAnn Total,,120\nBob,2025-03-25,50\nBob Total,,50",
        "Customer,Date,Amount\nAnn\n,2025-03-01,100\n,2025-03-15,20\nTotal for Ann,,120\n"
        "Bob\n,2025-03-25,50\nTotal for Bob,,50\n,2025-03-02,7",
        "Row Labels,Max of Order Date,Count of Order ID,Sum of Amount\nAnn,2025-03-15,2,120\nBob,2025-03-25,1,50",
        "Zeilenbeschriftungen;Max. von Datum;Anzahl von Rechnung;Summe von Umsatz\n"
        "Ann;15.03.2025;2;120\nBob;25.03.2025;1;50",
    ],
)  # fmt: skip
def test_the_same_history_however_it_is_headed(intake, text):
    assert intake.rfm(text) == RIGHT


def test_a_firm_called_total_is_a_customer(intake):
    assert intake.rfm(ledger("Amount", "100", "20", "50", more="Total,2025-03-25,99"))["Total"] == (0, 1, 99)


def test_a_reference_that_joins_lines_is_the_order_id(intake):
    text = ledger(
        "Reference,Order Total", "S1,100", "S2,20", "S3,50", more="Ann,2025-03-01,S1,100\nBob,2025-03-25,S3,50"
    )
    assert intake.rfm(text, amount_is="order") == RIGHT


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        (ledger("User ID,Amount", "1,100", "2,20", "1,50"), ("column:customer", ["Customer", "User ID"])),
        (ledger("Customer Ref,Amount", "P1,100", "P2,20", "P3,50"), ("column:customer", ["Customer", "Customer Ref"])),
        (ledger("Amount,Sales Price", "1,99.5", "2,20.5", "1,50"), ("column:amount", ["Sales Price", "Amount"])),
        (ledger("Amount,Cur.", "100,EUR", "20,EUR", "50,SEK"), ("currency", ["EUR", "SEK"])),
    ],
)
def test_a_doubtful_column_is_asked_about(intake, text, asked):
    assert intake.question(text) == asked


def test_an_id_that_agrees_with_the_names_is_the_customer(intake):
    assert set(intake.rfm(ledger("User ID,Amount", "1,100", "1,20", "2,50"))) == {"1", "2"}


def test_a_sheet_with_one_more_column_is_not_dropped(intake):
    rows, path = pd.read_csv(intake.file(ledger("Amount", "100", "20", "50"))), intake.file(b"", ".xlsx")
    with pd.ExcelWriter(path) as book:
        rows[:2].to_excel(book, sheet_name="H1", index=False)
        rows[2:].assign(Note="late").to_excel(book, sheet_name="H2", index=False)
    assert intake.question(path) == ("sheet", ["*", "H1", "H2"])
    assert intake.rfm(path, sheet="*") == RIGHT


def test_stripes_customers_are_no_orders(intake):
    text = "id,Created (UTC),Total Spend,Payment Count\ncus_a,2024-01-01 10:00,120,2\ncus_b,2024-02-01 10:00,50,1"
    assert intake.rfm(text) == {"cus_a": (2, 120), "cus_b": (1, 50)}


def test_an_unlabelled_total_under_a_customer_table_is_no_money(intake):
    text = "Customer ID,Orders,Revenue\n1,2,120\n2,1,50\n3,1,5\n,4,175"
    assert intake.reasons(text) == {"Totals and repeated headers": (1, 0)}


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [
        ("Accepte le marketing", "oui", "non"),
        ("Werbung erlaubt", "ja", "nein"),
        ("Receive Marketing Emails", "TRUE", "FALSE"),
        ("Subscribed to emails", "Yes", "No"),
        ("Subscription Status", "subscribed", "unsubscribed"),
    ],
)
def test_consent_is_found_by_its_answers(intake, header, yes, no):
    table = intake.customers(ledger(f"Amount,{header}", f"100,{yes}", f"20,{yes}", f"50,{no}")).table
    assert list(table["consent"]) == ["yes", "no"]


def test_the_fuller_phone_column_is_carried(intake):
    table = intake.customers(ledger("Amount,Phone,Billing Phone", "100,,555", "20,,555", "50,777,777")).table
    assert list(table["phone"]) == ["555", "777"]


def test_a_row_that_adds_up_all_the_others_is_no_customer(intake):
    rows = [["Customer", "Orders", "Revenue"], *([f"c{i}", 1, 10 * i] for i in range(1, 13)), ["All", 12, 780]]
    assert len(intake.rfm(intake.file(rows))) == 12
    assert len(intake.rfm(intake.file([*rows[:3], ["c3", 1, 30]]))) == 3


def test_a_spelling_that_cannot_be_read_is_shown(intake):
    with pytest.raises(Unmapped, match="“Amount”, such as “12€50”, cannot be read"):
        intake.source(ledger("Order ID,Amount", "1,12€50", "2,12€50", "3,12€50"))
