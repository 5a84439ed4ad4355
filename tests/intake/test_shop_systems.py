"""One small history as different systems write it: Ann bought for 100 and 20, Bob for 50."""

import pytest

from segmentation.errors import SegmentationError

ANN, BOB = "ann@example.com", "bob@example.com"
RIGHT = [(0, 1, 50), (10, 2, 120)]
SALES = [("1", ANN, "2025-03-01", 100), ("2", ANN, "2025-03-15", 20), ("3", BOB, "2025-03-25", 50)]


def values(intake, data, **options):
    return sorted(intake.rfm(data, **options).values())


def rows(names, extra=(), **fixed):
    """The history under `names`: order, customer, date, amount, then any that `extra` rows add."""
    return [fixed | dict(zip(names.split(","), row, strict=False)) for row in [*SALES, *extra]]


def test_shopify_orders(intake):
    header = (
        "Name,Email,Financial Status,Paid at,Fulfillment Status,Fulfilled at,Accepts Marketing,Currency,Subtotal,"
        "Shipping,Taxes,Total,Discount Code,Discount Amount,Shipping Method,Created at,Lineitem quantity,Lineitem name,"
        "Lineitem price,Lineitem sku,Billing Name,Billing Zip,Billing Country,Notes,Cancelled at,Payment Method,"
        "Refunded Amount,Vendor,Outstanding Balance,Id,Tags,Source,Tax 1 Value,Phone,Receipt Number,Payment ID"
    )
    names = "Name,Email,Created at,Total,Financial Status,Refunded Amount,Cancelled at".split(",")
    orders = [
        ("#1", ANN, "2025-03-01 23:50:26 -0500", "130.00", "partially_refunded", "30.00"),
        ("#1",),
        ("#2", ANN, "2025-03-15 00:50:26 -0400", "20.00", "pending", "0.00"),
        ("#3", BOB, "2025-03-25 09:50:26 -0400", "50.00", "paid", "0.00"),
        ("#4", BOB, "2025-03-26 09:50:26 -0400", "9.00", "paid", "0.00", "2025-03-27 09:00:00 -0400"),
        ("#4",),
        ("#5", BOB, "2025-03-26 09:50:26 -0400", "9.00", "voided", "0.00"),
    ]
    line = {"Lineitem quantity": 2, "Lineitem price": "4.00", "Notes": 'a\n"b"', "Billing Zip": "'01234", "Id": 77}
    path = intake.export(header, *(line | dict(zip(names, order, strict=False)) for order in orders))
    assert values(intake, path) == RIGHT
    assert intake.reasons(path) == {"Status: cancelled": (2, 9), "Status: voided": (1, 9)}
    assert set(intake.customers(path).table.zip) == {"01234"}


@pytest.mark.parametrize(
    ("header", "names", "fixed"),
    [
        (
            "order_id,order_number,order_date,paid_date,status,shipping_total,fee_total,tax_total,discount_total,"
            "order_total,order_subtotal,order_currency,transaction_id,customer_id,customer_user,customer_email,"
            "billing_first_name,billing_email,shipping_country",
            "order_id,customer_email,order_date,order_total,status",
            {"customer_id": 0, "customer_user": 0, "status": "wc-completed", "order_subtotal": 1},
        ),
        (
            "Order Number,Order Status,Order Date,Customer Note,First Name (Billing),Last Name (Billing),"
            "Email (Billing),Cart Discount Amount,Order Subtotal Amount,Order Shipping Amount,Order Refund Amount,"
            "Order Total Amount,Order Total Tax Amount,SKU,Item #,Item Name,Quantity (- Refund),Item Cost",
            "Order Number,Email (Billing),Order Date,Order Total Amount,Order Status",
            {"Order Status": "Processing", "Item Cost": 3, "Quantity (- Refund)": 2, "Order Refund Amount": 0},
        ),
        (
            "Date,Order #,Status,Customer,Customer type,Product(s),Items sold,Coupon(s),Net Sales,Attribution",
            "Order #,Customer,Date,Net Sales,Status",
            {"Status": "completed", "Customer type": "new", "Items sold": 2},
        ),
    ],
)
def test_woocommerce(intake, header, names, fixed):
    unpaid = [(status, BOB, "2025-03-28", 9, status) for status in ("failed", "cancelled", "pending", "refunded")]
    assert values(intake, intake.export(header, *rows(names, unpaid, **fixed))) == RIGHT


@pytest.mark.parametrize("refund_column", ["Converted Amount Refunded", "Transfer"])
def test_stripe(intake, refund_column):
    text = f"""id,Created date (UTC),Amount,Amount Refunded,Currency,Converted Amount,{refund_column},\
Converted Currency,Fee,Refunded date (UTC),Status,Customer ID,Customer Email,Invoice ID
ch_1,2025-03-01 10:00:00,2600.00,600.00,mxn,130.00,30.00,usd,1.10,2025-03-02 10:00:00,Paid,cus_A,{ANN},in_1
ch_2,2025-03-15 10:00:00,20.00,0.00,usd,20.00,0.00,usd,1.10,,Paid,cus_A,{ANN},in_1
ch_3,2025-03-25 10:00:00,45.00,0.00,eur,50.00,0.00,usd,1.10,,Paid,,{BOB},
ch_4,2025-03-26 10:00:00,45.00,0.00,eur,50.00,0.00,usd,0.00,,Failed,,{BOB},"""
    assert values(intake, text) == values(intake, text, columns={"amount": "Converted Amount"}) == RIGHT
    assert intake.customers(text).currency == "USD"


def test_square(intake):
    header = (
        "Date,Time,Time Zone,Gross Sales,Discounts,Net Sales,Gift Card Sales,Tax,Tip,Partial Refunds,Total Collected,"
        "Fees,Net Total,Transaction ID,Payment ID,Staff Name,Staff ID,Event Type,Customer ID,Customer Name,"
        "Customer Reference ID,Deposit Date,Transaction Status,Order Reference ID"
    )
    extra = [
        ("4", BOB, "2025-03-25", "$0.95"),
        ("4", BOB, "2025-03-25", "-$0.95", "Refund"),
        ("5", "", "2025-03-25", "$1,000.00"),
    ]
    fixed = {
        "Time": "10:02",
        "Gross Sales": "$9.00",
        "Net Total": "$8.00",
        "Fees": "-$0.30",
        "Event Type": "Payment",
    }
    path = intake.export(header, *rows("Transaction ID,Customer ID,Date,Net Sales,Event Type", extra, **fixed))
    assert values(intake, path) == [(0, 2, 50), (10, 2, 120)]
    assert intake.reasons(path) == {"No customer": (1, 1000)}


def test_magento(intake):
    header = (
        "ID,Purchase Point,Purchase Date,Bill-to Name,Ship-to Name,Grand Total (Base),Grand Total (Purchased),Status,"
        "Billing Address,Customer Email,Customer Group,Subtotal,Shipping and Handling,Customer Name,Total Refunded"
    )
    extra = [(f"00{i}", BOB, "Mar 27, 2025 09:50:26 AM", "$9.00", s) for i, s in enumerate(["Closed", "Canceled"])]
    fixed = {"Purchase Point": "Main\n  Store\n", "Grand Total (Purchased)": "€1.00", "Status": "Pending"}
    path = intake.export(header, *rows("ID,Customer Email,Purchase Date,Grand Total (Base),Status", extra, **fixed))
    assert values(intake, path) == RIGHT


def test_amazon_is_refused_with_the_reason(intake):
    with pytest.raises(SegmentationError, match="do not say who bought"):
        intake.source("amazon-order-id\tpurchase-date\tquantity\titem-price\n1-2\t2025-03-01T10:00:00+00:00\t1\t5.00")


def test_an_accounting_report(intake):
    text = """Example Ltd
Sales by customer
From,01/01/2025,To,31/03/2025,Basis,Accrual

Date,Transaction Type,Num,Name,Account,Amount,Balance
45717,Invoice,1,Ann Lee,Sales,"1,100.00","1,100.00"
45720,Credit Memo,9,Ann Lee,Sales,"(1,000.00)",100.00
45731,Invoice,2,Ann Lee,Sales,20.00,120.00
Total for Ann Lee,,,,,120.00,
45741,Invoice,3,Bob Ray,Sales,50.00,170.00
,,,Bob Ray total,,50.00,

,,,,,170.00,
"""
    assert values(intake, text) == RIGHT
    assert intake.reasons(text) == {"Totals and repeated headers": (3, 0)}


@pytest.mark.parametrize(
    "names",
    [
        "Bestell-Nr.,Kundennummer,Bestelldatum,Gesamtbetrag (€),Status,storniert,Lieferdatum",
        "N° de commande,Code client,Date de commande,Montant TTC,Statut,Annulée,Date de livraison",
        "Nº de pedido,ID del cliente,Fecha del pedido,Importe total,Estado,Cancelado,Fecha de envío",
        "Número do pedido,Código do cliente,Data do pedido,Valor total,Situação,Cancelada,Data de entrega",
        "Numero ordine,Codice cliente,Data ordine,Importo,Stato,Annullato,Data di spedizione",
        "Bestelnummer,Klantnummer,Besteldatum,Totaal incl. btw,Status,Geannuleerd,Leverdatum",
        "INVOICE_NO,CUST_ID,TXN_DATE,SALES_AMOUNT,ORDER_STATUS,VOID,SHIP_DATE",
    ],
)
def test_seven_languages(intake, names):
    *headers, cancelled, shipped = names.split(",")
    orders = [(*sale, "ok") for sale in SALES] + [("4", BOB, "2025-03-26", 9, cancelled)]
    path = intake.file([[shipped, *headers], *(["2025-04-01", *order] for order in orders)], separator=";")
    assert values(intake, path) == RIGHT
    assert list(intake.source(path).choices.columns) == ["customer", "order", "date", "amount", "status", "email"]


@pytest.mark.parametrize(
    ("names", "decoys"),
    [
        ("order_id,customer_id,order_date,amount", {"Row ID": 1, "Subtotal": 3, "Quantity": 2, "Unit Price": 4}),
        ("order_id,customer_id,order_date,Price", {"Tax": 1}),
        ("order_id,customer_id,order_date,Unit Price", {"Quantity": 1, "is_paid": 1, "Payment installments": 3}),
        ("order_id,customer_id,order_date,Amount", {"Amount (tax)": 2, "Fee": 1, "Net amount": 3}),
        ("order_id,customer_id,order_date,Net sales", {"Gross sales": 200, "Refunds": 3}),
        ("order_id,customer_id,order_date,amount", {"Refunded": "no", "Customer name": "Same Name"}),
        ("order_id,Customer name,Date,amount", {"created_at": "2025-04-01", "Staff email": "me@example.com"}),
        ("Ref,User,Day,Purchase amount", {}),
    ],
)
def test_decoys_are_passed_over(intake, names, decoys):
    assert values(intake, intake.export(",".join([*decoys, names]), *rows(names, **decoys))) == RIGHT


def test_an_amount_in_a_named_currency_is_the_converted_one(intake):
    text = "customer,date,amount,currency,amount_usd\nA,2025-01-01,100,MXN,5\nA,2025-01-02,1,EUR,2"
    assert intake.rfm(text) == {"A": (0, 2, 7)}


def test_a_refund_flag_is_not_money(intake):
    text = "customer,date,amount,refunded\nA,2025-01-01,100,1\nA,2025-01-02,5,0"
    assert intake.rfm(text) == {"A": (0, 1, 5)}


def test_order_ids_may_look_like_dates(intake):
    text = "Invoice,customer,date,amount\nINV-2025-03-01,A,2025-03-04,5\nINV-2025-03-02,A,2025-03-04,6"
    assert intake.rfm(text) == {"A": (0, 2, 11)}


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        ("2,B,2025-01-01,7,cancelled,,", None),
        ('2,B,2025-01-01,"1.234,50",,,', 1234.5),
        ("2,B,2025-01-01,7,,2.5,", 4.5),
        ("2,Guest,2025-01-01,7,,,", None),
    ],
)
def test_what_first_appears_far_down_the_file(intake, late, expected):
    text = "order,customer,date,amount,status,refund,currency\n" + ",A,2025-01-01,1,,,\n" * 51_000
    found = {key: spend for key, (_, _, spend) in intake.rfm(text + late).items()}
    assert found == {"A": 51_000} | ({"B": expected} if expected else {})


def test_a_currency_or_the_customers_first_appear_far_down(intake):
    text = "customer,date,amount,currency\n" + ",2025-01-01,1,\n" * 51_000
    assert intake.question(text + "A,2025-01-01,1,EUR\nB,2025-01-01,1,USD")[0] == "currency"


def test_a_ledger_counts_each_invoice_and_not_its_payment_as_well(intake):
    ledger = "\n".join(
        [
            "Date,Type,Customer,Amount",
            "2025-03-01,Invoice,Ada,100",
            "2025-03-20,Payment,Ada,100",
            "2025-03-05,Invoice,Ben,70",
            "2025-03-11,Credit note,Ben,20",
        ]
    )
    assert intake.rfm(ledger) == {"Ada": (10, 1, 100), "Ben": (6, 1, 50)}
    assert intake.reasons(ledger) == {"Status: payment": (1, 100)}
