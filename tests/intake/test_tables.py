from datetime import date

import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation.common.resources import SAMPLE_ORDERS
from segmentation.errors import SegmentationError
from segmentation.shop.csv_files import write_csv

RIGHT = {"A": (10, 2, 120), "B": (0, 1, 50)}


@pytest.mark.parametrize(
    "text",
    [
        ",CustomerID,R,F,M,Recency,Frequency,Monetary,RFM_Score,Cluster\n0,A,1,2,3,10,2,120,123,0\n1,B,3,2,1,0,1,50,321,1",
        "id,Signup Date,Last Purchase Date,Number of Orders,Total Spent\nA,2020-01-01,2025-03-15,2,120\n"
        "B,2021-01-01,2025-03-25,1,50",
        "Kunde;Letzter Kauf;Anzahl Bestellungen;Umsatz\nA;15.03.2025;2;120,00 €\nB;25.03.2025;1;50,00 €\nSumme;;3;170",
        "Client,Dernier achat,Nombre de commandes,Montant total\nA,45731,2,120\nB,45741,1,50\n\nExporté le 3 avril",
        "customer,days_since_last_order,n_purchases,revenue\nA,10,2,120\nB,0,1,50",
        "who,R,F,M\nA,10,2,120\nB,0,1,50",
    ],
)
def test_rfm_tables(intake, text):
    assert intake.rfm(text) == RIGHT
    assert intake.customers(text).features == ("recency_days", "frequency", "monetary")


def test_shopify_customers_have_no_recency(intake):
    source = intake.source(
        "First Name,Last Name,Email,Accepts Email Marketing,Default Address Zip,Phone,Accepts SMS Marketing,"
        "Total Spent,Total Orders,Tax Exempt\nAnn,Lee,a@example.com,yes,'01234,'+15550100,no,120.00,2,no"
    )
    row = source.customers().table.iloc[0]
    assert source.customers().features == ("frequency", "monetary")
    assert (row.customer_id, row.consent, row.zip, row.phone) == ("a@example.com", "yes", "01234", "+15550100")
    assert "order export" in source.notes[1]


def test_a_later_as_of_date_adds_to_recency(intake):
    text = "id,last_order,orders\nA,2025-03-15,2"
    assert intake.rfm(text, as_of=date(2025, 4, 1)) == {"A": (17, 2)}
    with pytest.raises(SegmentationError, match="cannot be wound back"):
        intake.customers(text, as_of=date(2025, 3, 1))


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("id,created_at,total_spent,age\n1,2020-01-01,5,30\n2,2020-01-02,6,40", ("monetary", "age")),
        ("id,Recency (months),Last order\n1,3,45.90\n2,4,12.50", ("Recency (months)", "Last order")),
        ("0,1\n1.5,2.5\n3.5,4.5", ("0", "1")),
        ("1.5,2.5\n3.5,4.5", ("Column 1", "Column 2")),
    ],
)
def test_other_numbers_keep_their_names(intake, text, features):
    customers = intake.customers(text)
    assert (customers.features, set(customers.table.customer_id)) == (features, {"1", "2"})


def test_a_frame_of_bare_numbers(intake):
    assert intake.customers(pd.DataFrame(np.array([[1.234, 2.0], [3.0, 4.0]]))).table["0"].tolist() == [3, 1.234]


def test_a_sum_of_columns(intake):
    text = "id,online,offline\nA,1,2\nB,,4\nC,,"
    assert intake.rfm(text, columns={"monetary": ["online", "offline"]}) == {"A": (3,), "B": (4,), "C": (None,)}


def test_blanks_and_infinities_invent_no_value(intake):
    text = "id,recency,frequency,monetary\nA,1,,inf\nB,-inf,2,5\nC,3,NaN,#DIV/0!"
    assert intake.rfm(text) == {"A": (1, None, None), "B": (None, 2, 5), "C": (3, None, None)}


@pytest.mark.parametrize(
    ("text", "message"),
    [("id,recency\nA,1\nB,2\nA,3", "“A” is listed twice"), ("name,city\nAnn,Lyon\nBob,Nice", "no numeric column")],
)
def test_refusals(intake, text, message):
    with pytest.raises(SegmentationError, match=message):
        intake.source(text)


def test_our_own_customers_file_reads_back(intake, tmp_path):
    written = segmentation.segment(SAMPLE_ORDERS, k=3, features=["recency_days", "monetary", "tenure_days"]).customers
    written.loc[0, "customer_id"] = "=1+1"
    columns = ["recency_days", "frequency", "monetary", "tenure_days", "email", "consent"]
    back = intake.customers(write_csv(written, tmp_path / "customers.csv")).table.set_index("customer_id")
    expected = written.set_index("customer_id")[columns]
    pd.testing.assert_frame_equal(back.loc[expected.index, columns], expected, check_dtype=False, atol=0.005)
