"""Files whose headers mislead or say nothing. Each is worked by hand, on the same three orders where it can be."""

import random

import pandas as pd
import pytest

from segmentation.errors import Question
from segmentation.intake.roles.figures import starting_features

PAID = {"Ann": (10, 2, 120), "Bob": (0, 1, 50)}


def orders(header, *cells, start="Order,Customer,Date"):
    firsts = ["1,Ann,2025-03-01", "2,Ann,2025-03-15", "3,Bob,2025-03-25", "4,Bob,2025-03-20"]
    return "\n".join([f"{start},{header}", *(f"{first},{own}" for first, own in zip(firsts, cells, strict=False))])


def roles(intake, text, **options):
    return {role: "+".join(headers) for role, headers in intake.source(text, **options).choices.columns.items()}


@pytest.mark.parametrize(
    "text",
    [
        orders("Punkte Gesamt,Summe", "900,100.00", "0,20.00", "0,50.00"),
        orders("Nettobetrag,MwSt,Bruttobetrag", "80,20,100", "16,4,20", "40,10,50"),
        orders("Belopp exkl. moms,Moms,Belopp inkl. moms", "80,20,100", "16,4,20", "40,10,50"),
        orders("SubTotal,TaxAmt,Freight,TotalDue", "80.5,10,9.5,100", "18.5,1.5,0,20", "40.5,5,4.5,50"),
        orders("Gross,Fee,Net", "100,3.2,96.8", "20,0.9,19.1", "50,1.8,48.2"),
        orders("Cantidad,Precio,Descuento %", "2,62.5,20", "1,20,0", "4,25,50"),
        orders("Qty,Unit Price,Discount,Net Price", "2,62.5,0.2,100", "1,20,0,20", "4,25,0.5,50"),
        orders("Qty,Unit Price,Discount,Net Price", "2,62.5,0.2,50", "1,20,0,20", "4,25,0.5,12.5"),
        orders("Qty,Unit Price,Discount,Total Cost", "2,60,20,100", "1,20,0,20", "2,25,0,50"),
        orders("Qty,Price,Unit Discount Amount", "2,60,10", "1,20,0", "5,12,2"),
        orders("Qty,Unit Price,Price", "4,25,100", "1,20,20", "2,25,50"),
        orders("Amount,Price,Total", "4,25.00,100.00", "1,20.00,20.00", "2,25.00,50.00"),
        orders("Total,Refunded amount,Net amount", "130,30,100", "20,0,20", "50,0,50"),
        orders("Total Expence", "100", "20", "50"),
        orders("Total,test", "100,false", "20,false", "50,false", "999,true"),
        orders("Total,Disputed Amount,Dispute Status", "130,30,lost", "20,20,won", "50,,"),
        orders("Net Sales,Partial Refunds", "$130.00,-$30.00", "$20.00,$0.00", "$50.00,$0.00"),
        orders("Grand Total (Base),Grand Total (Purchased),Total Refunded", "110,1100,100", "20,20,", "50,500,"),
    ],
)
def test_what_the_customer_paid_needs_no_question(intake, text):
    assert intake.rfm(text) == PAID


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        (orders("Total Items,Total Cost", "3,100.00", "1,20.00", "7,50.00"), "amount"),
        (orders("Total,Upphæð", "3,100.00", "1,20.00", "7,50.00"), "amount"),
        (orders("Magn,Verð,Samtals", "4,25.00,100.00", "1,20.00,20.00", "2,25.00,50.00"), "amount"),
        (orders("Gross Sales,Discounts", "125.00,-25.00", "20.00,0", "55.00,-5.00"), "amount"),
        (orders("Qty,Price,Discount %,Total", "2,62.5,20,125", "1,20,0,20", "4,25,50,100"), "amount"),
        (orders("Magn,Unit Price", "4,25.00", "1,20.00", "2,25.00"), "quantity"),
        (orders("Qty,Price,Afsláttur", "2,62.5,0.2", "1,20,0", "4,25,0.5"), "discount"),
        (orders("Total,Stan", "100,wysłane", "20,wysłane", "50,wysłane", "999,anulowane"), "status"),
        (orders("Total,paid", "100,true", "20,true", "50,true", "999,false"), "cancelled"),
        (orders("Total", "100", "20", "50", start="Order,Customer,Dagsetning"), "date"),
        (orders("Total", "100", "20", "50", start="Order,Card,Date"), "customer"),
    ],
)
def test_a_guess_is_asked_about_and_proposed_rightly(intake, text, asked):
    assert intake.question(text)[0] == f"column:{asked}"
    assert intake.rfm(text, accept=True) == PAID


def test_a_german_paypal_account_counts_only_payments_received(intake):
    text = """\
Datum;Name;Typ;Status;Brutto;Gebühr;Netto;Absender E-Mail-Adresse;Empfänger E-Mail-Adresse;Transaktionscode
01.03.2025;Ann;Zahlung;Abgeschlossen;130,00;-2,00;128,00;ann@x.de;shop@x.de;A1
14.03.2025;Ann;Rückzahlung;Abgeschlossen;-30,00;0,00;-30,00;shop@x.de;ann@x.de;A2
15.03.2025;Post;Zahlung;Abgeschlossen;-75,00;0,00;-75,00;shop@x.de;post@x.de;A3
25.03.2025;Bob;Zahlung;Abgeschlossen;50,00;-1,00;49,00;bob@x.de;shop@x.de;A4"""
    assert intake.rfm(text) == {"ann@x.de": (24, 1, 100), "bob@x.de": (0, 1, 50)}


def test_etsy_guests_are_known_by_name(intake):
    text = """Sale Date,Order ID,Buyer User ID,Full Name,Order Value,Order Total,Card Processing Fees,Order Net
2025-03-01,1,ann1,Ann Ash,90,100,3,97
2025-03-15,2,,Ann Ash,15,20,1,19
2025-03-25,3,,Bob Elm,45,50,2,48"""
    assert intake.rfm(text) == {"ann1": PAID["Ann"], "Bob Elm": PAID["Bob"]}


def test_a_price_that_is_for_all_the_units_is_not_multiplied(intake):
    rows = [[f"C{n % 9}", f"2025-03-{1 + n % 28:02}", 1 + n % 5, (1 + n % 5) * (5.25, 40.5)[n % 2]] for n in range(60)]
    path = intake.file([["Customer", "Date", "Quantity", "Price"], *rows])
    assert intake.question(path)[0] == "column:amount"
    assert intake.customers(path, accept=True).table["monetary"].sum() == sum(row[3] for row in rows)


def test_an_orders_discount_is_not_taken_off_each_of_its_lines(intake):
    rows = [[n // 2, "Ann", "2025-03-01", 1, 10 + n, 2.5 + n // 2] for n in range(2, 10)]
    path = intake.file([["Order", "Customer", "Date", "Qty", "Price", "Discount Amount"], *rows])
    assert intake.question(path) == ("column:discount", ["", "Discount Amount"])


def test_a_total_repeated_with_no_order_id_is_asked_about(intake):
    rows = [["Ann", f"2025-03-{day:02}", item, 10 + day] for day in range(1, 13) for item in ("Mug", "Cap")]
    path = intake.file([["Customer", "Date", "Item", "Order Total"], *rows])
    assert intake.question(path)[0] == "column:order"
    assert intake.rfm(path, accept=True) == {"Ann": (0, 12, 198)}


def test_an_unknown_id_tells_namesakes_apart(intake):
    rows = [[f"V{n % 8}", f"Ann {'ABCDEFG'[n % 8 % 7]}sh", f"2025-03-{1 + n % 28:02}", 9.5] for n in range(40)]
    path = intake.file([["Númer", "Customer Name", "Date", "Total"], *rows])
    assert intake.question(path) == ("column:customer", ["Númer", "Customer Name"])


def test_orders_with_no_money_need_no_question(intake):
    assert intake.rfm(orders("Item", "Mug", "Cap", "Mug")) == {"Ann": (10, 2), "Bob": (0, 1)}


def test_products_costs_and_streets_are_found(intake):
    header = "SKU,Product Name,Category,Sub-Category,Qty,Sales,Unit Cost,Coupon Code,Address 1,Address 2"
    text = orders(
        header,
        "S1,Red mug,Home,Mugs,2,100,30,NEW,1 High St,Flat 2",
        "S2,Tea pot,Home,Pots,1,20,12,,1 High St,Flat 2",
        "S3,Blue cap,Wear,Caps,5,50,6,,9 Low Rd,",
    )
    assert (
        roles(intake, text).items()
        >= {
            "product": "Product Name+Sub-Category+Category",
            "quantity": "Qty",
            "cost": "Unit Cost",
            "street": "Address 1+Address 2",
            "category": "Coupon Code",
        }.items()
    )


def people(header, row):
    chance = random.Random(0)
    return [header.split(","), *(row(n, chance) for n in range(60))]


@pytest.mark.parametrize(
    ("table", "asked"),
    [
        (people("id,frequency,recency", lambda n, _: [n, n % 4, n % 4 * (50 + n)]), "column:recency"),
        (people("id,Recency,Frequency,Monetary", lambda n, r: [n, *r.choices(range(1, 6), k=3)]), "column:recency"),
        (people("Email,Create Date,Total Revenue", lambda n, _: [f"{n}@x.de", "2025-03-01", n + 0.5]), "column:date"),
        (people("Númer,Skráður,Eytt", lambda n, r: [500 + n, "2025-03-01", r.random() * 99]), "customer-table"),
    ],
)
def test_a_doubtful_customer_table_is_asked_about(intake, table, asked):
    with pytest.raises(Question) as stop:
        intake.source(intake.file(table))
    assert stop.value.option == asked
    found = intake.customers(intake.file(table), accept=True)
    assert (len(found.table), found.from_orders, "recency_days" in found.features) == (60, False, False)


def test_spend_and_orders_are_added_up_from_their_parts(intake):
    text = """ID,Age,Recency,MntWines,MntFruits,NumDealsPurchases,NumWebPurchases,NumStorePurchases,Complain
1,30,5,100,20,2,3,4,0
2,40,9,40,10,5,2,6,1"""
    assert intake.rfm(text, accept=True) == {"1": (5, 7, 120), "2": (9, 8, 50)}
    assert "MntWines" in intake.customers(text, accept=True).features


@pytest.mark.parametrize(("last", "options"), [("Profit", {}), ("Outlay", {"columns": {"cost": "Outlay"}})])
def test_a_customer_table_has_its_profit(intake, last, options):
    text = f"Customer,Orders,Spend,{last}\nAnn,2,121,60.5\nBob,1,51,25.5"
    assert intake.customers(text, **options).table["profit"].tolist() == [60.5, 25.5]


def test_codes_and_rare_flags_are_not_where_a_segmentation_starts():
    table = pd.DataFrame(
        {"Region": [1, 2, 3, 4] * 5, "Complained": [1] + [0] * 19, "Milk": range(20), "Pet": [0, 1] * 10}
    )
    assert starting_features(table, list(table)) == ["Milk", "Pet"]
    wide = pd.DataFrame({name: range(20) for name in [*"abcdefghi", "Spend on toys"]})
    assert starting_features(wide, list(wide)) == [*"abcde", "Spend on toys"]


def test_plain_and_dressed_features_are_read_alike(intake):
    table = intake.customers('id,a,b,c\n1,1.5,"1,200.5", 7\n2,2.25,3.5,8 ').table
    assert table[["a", "b", "c"]].to_numpy().tolist() == [[2.25, 3.5, 8], [1.5, 1200.5, 7]]
