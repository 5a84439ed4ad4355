"""One small shop, spoilt in a different way each time. The reading is right, or it is a question."""

import random
from datetime import date, timedelta

import pandas as pd
import pytest

import segmentation
from segmentation.errors import Question, SegmentationError

HEAD = ["order_id", "customer_id", "order_date", "amount"]
_rng = random.Random(11)
ORDERS = [
    (
        500 + n,
        f"K{n % 24 if n < 48 else _rng.randrange(12)}",
        date(2024, 1, 3) + timedelta(4 * n),
        _rng.randrange(30, 300) * 0.4,
    )
    for n in range(80)
]
ROWS = [[number, buyer, day, f"{paid:.2f}"] for number, buyer, day, paid in ORDERS]
SPEND = round(sum(paid for *_, paid in ORDERS), 2)


def _figures(buyer):
    own = [(day, paid) for _, who, day, paid in ORDERS if who == buyer]
    return (ORDERS[-1][2] - max(own)[0]).days, len(own), round(sum(paid for _, paid in own), 2)


RIGHT = sorted(map(_figures, {buyer for _, buyer, *_ in ORDERS}))


@pytest.fixture
def shop(intake):
    class Shop:
        def read(self, *tables, **options):
            return sorted(intake.rfm([intake.file(table) for table in tables], **options).values())

        def spend(self, *tables, **options):
            return round(sum(paid for *_, paid in self.read(*tables, **options)), 2)

        def asks(self, *tables, **options):
            with pytest.raises(Question) as asked:
                self.read(*tables, **options)
            return asked.value

    return Shop()


def with_kinds(header, usual, other, amount="25.00"):
    """The shop, and six more rows of another kind."""
    return [
        [*HEAD, header],
        *([*row, usual] for row in ROWS),
        *([900 + i, *ROWS[i][1:3], amount, other] for i in range(6)),
    ]


def test_a_plain_file_gets_no_question_even_with_a_large_order_and_its_reversal(shop):
    assert shop.read([HEAD, *ROWS]) == RIGHT
    assert shop.spend([HEAD, *ROWS, [1, "K1", "2024-02-01", "90000"], [2, "K1", "2024-02-01", "-90000"]]) == SPEND


@pytest.mark.parametrize(
    ("header", "usual", "other"),
    [
        ("Status", "Zugestellt", "Zurück an Absender"),
        ("status", "Delivered", "Lost in transit"),
        ("Estado", "Entregado", "Devuelto al remitente"),
        ("status", "Delivered", "Not delivered"),
        ("Durum", "Tamamlandı", "İade edildi"),
        ("État", "Livré", "Erreur de paiement"),
        ("Tila", "Valmis", "Hylätty"),
        ("Dr/Cr", "DR", "CR"),
        ("Richtung", "Haben", "Soll"),
        ("direction", "in", "out"),
    ],
)
def test_a_kind_of_row_that_may_be_no_sale_is_asked_about(shop, header, usual, other):
    table = with_kinds(header, usual, other)
    assert f"Proposed: Leave out “{other}” (6 rows, 150.00 left out)" in str(shop.asks(table))
    assert shop.read(table, accept=True) == RIGHT
    assert shop.spend(table, count_status=other, accept=True) == round(SPEND + 150, 2)


def test_a_type_that_gives_money_back_is_taken_off_and_a_model_remembers_it(shop, intake):
    table = with_kinds("Transaction Type", "Sale", "Customer return")
    assert "--refund-status 'Customer return'    Proposed" in shop.asks(table).for_command_line
    assert shop.spend(table, accept=True) == round(SPEND - 150, 2)
    fitted = segmentation.segment(intake.file(table), accept=True)
    again = segmentation.score(fitted.model, intake.file(table)).customers
    assert (again["frequency"].sum(), round(again["monetary"].sum(), 2)) == (80, round(SPEND - 150, 2))


@pytest.mark.parametrize(("sale", "refund"), [("{}", "1,025.00 CR"), ("{} Dr", "1,025.00 Cr"), ("{}CR", "1025.00DR")])
def test_the_rarer_side_of_a_ledger_is_refunds(intake, sale, refund):
    rows = [[*row[:3], sale.format(f"{float(row[3]) + 500:.2f}")] for row in ROWS]
    data = intake.customers(intake.file([HEAD, *rows, [1, "K1", "2024-02-01", refund]]))
    assert (float(data.receipt.amount_used), data.receipt.left_out) == (round(SPEND + 40_000 - 1025, 2), ())
    assert any("on 1 row, taken as refunds" in note for note in data.source.notes)


@pytest.mark.parametrize(
    ("header", "list_price", "discount"),
    [
        ("Rabatt", lambda paid, n: paid / 2 + n % 3 * 1.25, lambda n: n % 3 * 2.5),
        ("Remise", lambda paid, n: paid / 2 / (1 - n % 2 * 0.2), lambda n: n % 2 * 0.2),
        ("Discount %", lambda paid, n: paid / 2 / (1 - n % 2 * 0.2), lambda n: n % 2 * 20),
        ("Descuento", lambda paid, n: paid / 2 / (1 - n % 2 * 0.2), lambda n: f"{n % 2 * 20}%"),
    ],
)
def test_a_discount_is_an_amount_or_a_rate(shop, header, list_price, discount):
    rows = [[*order[:3], 2, f"{list_price(order[3], n):.2f}", discount(n)] for n, order in enumerate(ORDERS)]
    assert shop.read([[*HEAD[:3], "quantity", "unit_price", header], *rows], accept=True) == RIGHT


def test_a_vaguely_named_amount_that_is_often_zero_may_be_a_discount(shop):
    rows = [[*order[:3], 2, f"{order[3] / 2 + n % 2 * 1.25:.2f}", n % 2 * 2.5] for n, order in enumerate(ORDERS)]
    table = [[*HEAD[:3], "quantity", "unit_price", "Knock-off amount"], *rows]
    assert shop.asks(table).option == "column:discount"
    assert shop.read(table, columns={"discount": "Knock-off amount"}) == RIGHT


def test_a_discount_that_could_be_either_is_asked_about(shop):
    table = [[*HEAD[:3], "quantity", "unit_price", "discount"], *([*row[:3], 1, 200, 10] for row in ROWS)]
    assert [answer.effect for answer in shop.asks(table).doubts[0].answers] == [
        "1,600.00 off 80 rows",
        "800.00 off 80 rows",
    ]
    assert [shop.spend(table, discount_is=kind) for kind in ("percent", "amount")] == [14_400, 15_200]


def test_buyers_with_only_a_phone_or_a_name(shop):
    def buyer(who, n):
        number = int(who[1:])
        phone = [f"+49 171 55501{number:02}", f"+49-171-55501{number:02}"][n % 2]
        return [[f"{who}@example.com", "", "", ""], ["", phone, "", ""], ["", "", "Eva", f"Roth{who}"]][number % 3]

    rows = [[row[0], *buyer(row[1], n), *row[2:]] for n, row in enumerate(ROWS)]
    assert shop.read([["Bestellnummer", "E-Mail", "Telefon", "Vorname", "Nachname", "Datum", "Betrag"], *rows]) == RIGHT


def test_first_and_last_name_together_are_the_customer(shop):
    first, last = ["Léa", "Hugo", "Inès", "Jules"], ["Roux", "Blanc", "Petit", "Morel", "Faure", "Noël"]
    rows = [[n, first[int(who[1:]) % 4], last[int(who[1:]) // 4], *rest] for n, who, *rest in ROWS]
    assert shop.read([["Commande", "Prénom", "Nom", "Date", "Montant"], *rows], accept=True) == RIGHT


def test_a_new_id_at_each_checkout(shop):
    table = [[*HEAD, "email"], *([n, f"guest-{n}", day, paid, f"{who}@example.com"] for n, who, day, paid in ROWS)]
    assert "80 rows make 24 customers" in str(shop.asks(table))
    assert shop.read(table, accept=True) == RIGHT
    assert len(shop.read(table, shared_email="several")) == 80


@pytest.mark.parametrize(
    ("row", "named", "answer"),
    [
        ([777, "K3", "2025-11-20", "30.00"], "Order “777” is dated 20 Nov 2025", {"accept": True}),
        ([777, "K3", "2024-03-01", "4006381333"], "Order “777”", {"accept": True}),
        ([777, "K3", "2024-03-01", "-5000.00"], "is for -5,000.00", {"skip_amount": "-5000"}),
    ],
)
def test_a_stray_row_is_named(shop, row, named, answer):
    assert named in str(shop.asks([HEAD, *ROWS, row])).replace("−", "-")
    assert shop.read([HEAD, *ROWS, row], **answer) == RIGHT


def test_a_large_amount_is_kept_by_accept_only_if_it_is_written_like_any_other(shop):
    slip, wholesale = ([HEAD, *ROWS, [777, "K3", "2024-03-01", amount]] for amount in ("5000.00", "2480.35"))
    assert shop.read(slip, accept=True) == RIGHT
    assert shop.spend(slip, confirm=shop.asks(slip).option) == round(SPEND + 5000, 2)
    assert shop.spend(wholesale, accept=True) == round(SPEND + 2480.35, 2)


def test_a_tie_between_currencies_is_not_settled_by_accept(shop):
    rows = [[*row, ["SEK", "NOK"][row[0] % 2]] for row in ROWS]
    assert shop.asks([[*HEAD, "currency"], *rows], accept=True).option == "currency"
    assert shop.asks([[*HEAD, "currency"], *rows[1:]]).doubts[0].proposal.settings == {"currency": "NOK"}


def test_a_stray_year_at_one_end_does_not_hide_one_at_the_other(shop):
    table = [HEAD, *ROWS, [777, "K3", "2004-03-01", "30.00"], [778, "K4", "2025-11-20", "30.00"]]
    assert [doubt.key for doubt in shop.asks(table).doubts] == ["late-date-2025-11-20", "early-date-2004-03-01"]
    assert shop.read(table, accept=True) == RIGHT


@pytest.mark.parametrize("first", [0, 1], ids=["with ids", "without"])
@pytest.mark.parametrize("paste", [lambda r: r + r, lambda r: r[:100] + r[70:], lambda r: sorted(r + r)])
def test_rows_pasted_in_twice(shop, paste, first):
    head = [*HEAD[:3], "quantity", "unit_price"][first:]
    lines = [[*order[:3], 1, f"{paid:.2f}"][first:] for order in ORDERS for paid in (order[3] - 5, 5)]
    assert shop.asks([head, *paste(lines)]).option == "pasted-twice"
    assert shop.read([head, *paste(lines)], accept=True) == RIGHT


def test_an_item_bought_twice_is_no_paste(shop):
    rows = [[*row[1:], 1] for n, row in enumerate(ROWS) for _ in range(1 + (n % 5 > 0))]
    for table in (rows, random.Random(1).sample(rows, len(rows))):
        paid = shop.spend([[*HEAD[1:3], "unit_price", "quantity"], *table])
        assert paid == round(sum(float(row[2]) for row in rows), 2)
    twice = [row[1:] for n, row in enumerate(ROWS) for _ in range(1 + (n % 10 == 0))]
    assert shop.spend([HEAD[1:], *twice]) == round(sum(float(row[2]) for row in twice), 2)


def test_a_rare_unknown_status_is_a_sale_only_while_it_is_recent(shop):
    table = with_kinds("Status", "Teljesítve", "Törölve")
    assert shop.read(table, accept=True) == RIGHT
    on_its_way = [[*HEAD, "Status"], *([*row, "Futárnál" if row[0] > 574 else "Teljesítve"] for row in ROWS)]
    assert shop.read(on_its_way, accept=True) == RIGHT


def test_the_till_is_no_customer(shop):
    table = [HEAD, *ROWS, *([n, "KASSE", *ROWS[n % 80][2:]] for n in range(160))]
    assert "“KASSE” has 160 rows" in str(shop.asks(table))
    assert shop.read(table, skip_customer="kasse") == shop.read(table, accept=True) == RIGHT


def test_dates_that_a_spreadsheet_turned(shop):
    turned = [[n, who, date(d.year, d.day, d.month) if d.day <= 12 else d, paid] for n, who, d, paid in ROWS]
    assert "swapped day, month or year" in str(shop.asks([HEAD, *turned]))
    assert shop.read([HEAD, *turned], accept=True) == shop.read([HEAD, *ROWS], swapped_dates="restore") == RIGHT


def test_the_order_of_the_rows_proposes_the_order_of_day_and_month(shop):
    table = [HEAD, *([n, who, f"{day:%d/%m/%Y}", paid] for n, who, day, paid in ROWS if day.day <= 12)]
    assert shop.asks(table).doubts[0].proposal.settings == {"date_order": "dmy"}


@pytest.mark.parametrize(("spelling", "shipped", "order"), [("%d.%m.%Y", "", "dmy"), ("%m/%d/%Y", "11/29/2024", "mdy")])
def test_so_do_the_dots_and_another_column(shop, spelling, shipped, order):
    rows = [[n, who, f"{day:{spelling}}", paid, shipped] for n, who, day, paid in ORDERS if day.day <= 12]
    table = [[*HEAD, "ship_date"], *sorted(rows, key=lambda row: row[1])]
    assert shop.asks(table).doubts[0].proposal.settings == {"date_order": order}


def test_amounts_with_and_without_a_currency(shop):
    table = [[*HEAD, "Währung"], *([*row, "CHF"] for row in ROWS)]
    table += [[n, who, day, f"{float(paid) * 170:.0f}", ""] for n, (_, who, day, paid) in enumerate(ROWS[:30])]
    assert "30 rows name no currency" in str(shop.asks(table))
    assert shop.read(table, no_currency="skip") == shop.read(table, accept=True) == RIGHT


def test_an_amount_that_is_mostly_zero_beside_more_money(shop):
    table = [[*HEAD, "Kassiert"], *([*row[:3], "2.00" if row[0] % 9 == 0 else "0.00", row[3]] for row in ROWS)]
    assert "Kassiert" in str(shop.asks(table))
    assert shop.read(table, accept=True) == RIGHT


def test_tickets_at_one_price_are_not_a_repeated_total(shop):
    seats = [(row, 1 + n % 3, 20 + 5 * (n % 7)) for n, row in enumerate(ROWS)]
    rows = [[*row[:3], price] for row, several, price in seats for _ in range(several)]
    paid = sum(several * price for _, several, price in seats)
    assert shop.asks([HEAD, *rows]).option == "amount_is"
    assert shop.spend([HEAD, *rows], accept=True) == shop.spend([[*HEAD[:3], "Line Amount"], *rows]) == paid


def test_a_paid_order_with_a_blank_total_is_no_refund(intake):
    head = "Name,Email,Created at,Financial Status,Total,Refunded Amount"
    text = f"{head}\n#1,a@x.org,2025-01-01,paid,,0\n#2,b@x.org,2025-01-02,paid,9,0"
    assert intake.reasons(text) == {"No amount": (1, 0)}
    assert list(intake.rfm(text)) == ["b@x.org"]


def test_overlapping_files_of_which_one_lost_its_zeros(shop):
    padded = [[f"{n:06}", f"{int(who[1:]) + 1:04}", *rest] for n, who, *rest in ROWS]
    files = [HEAD, *padded[:50]], [HEAD, *([int(n), int(who), *rest] for n, who, *rest in padded[30:])]
    assert shop.asks(*files).option == "leading_zeros"
    assert shop.read(*files, accept=True) == shop.read(*files[::-1], accept=True) == RIGHT


def test_the_order_of_picking_never_decides_between_files(intake):
    files = [intake.file([HEAD, *ROWS]), intake.file([HEAD, [*ROWS[0][:3], "500.00"], *ROWS[1:]])]
    proposals = []
    for picked in (files, files[::-1]):
        with pytest.raises(Question, match="They disagree on 1 order") as asked:
            intake.source(picked)
        proposals.append(asked.value.doubts[0].proposal)
        assert sorted(intake.rfm(picked, prefer_file=files[0].name).values()) == RIGHT
    assert proposals[0] == proposals[1]
    with pytest.raises(SegmentationError, match="No file is called"):
        intake.source(files, prefer_file="other.csv")


def test_two_shops_that_share_order_numbers(shop):
    other = [[n, who, day + timedelta(2), "7.00"] for n, who, day, _ in ROWS]
    both = shop.read([HEAD, *ROWS], [HEAD, *other])
    assert (sum(orders for _, orders, _ in both), round(sum(p for *_, p in both), 2)) == (160, round(SPEND + 560, 2))


def test_every_question_comes_in_one_stop_and_python_says_what_it_took(intake, caplog):
    path = intake.file([*with_kinds("status", "Paid", "Returned to depot"), [777, "K3", "2025-11-20", "30", "Paid"]])
    with pytest.raises(Question, match="To go on, add accept=True") as asked:
        segmentation.segment(path)
    assert len(asked.value.doubts) == 2
    assert f"24 customers who spent {SPEND:,.2f} in 80 orders" in str(asked.value)
    assert segmentation.segment(path, accept=True).customers["frequency"].sum() == 80
    assert "Columns: Customer is “customer_id”" in caplog.text
    assert "Accepted: Leave out “Returned to depot”" in caplog.text


@pytest.mark.parametrize(
    ("header", "spellings"),
    [
        ("Customer Name", ["Anna Berg{}", "anna berg{}", "ANNA BERG{}"]),
        ("Phone", ["+44 7700 9001{}", "07700 9001{}", "0044 7700 9001{}"]),
        ("Phone", ["0044 7700 9001{}", "07700 9001{}"]),
        ("Phone", ["+1 (415) 555-01{}", "415-555-01{}"]),
        ("Customer ID", ["'7100{}", "7100{}"]),
    ],
)
def test_one_person_in_several_spellings(shop, header, spellings):
    rows = [[n, spellings[n // 24 % len(spellings)].format(who[1:].zfill(2)), *rest] for n, who, *rest in ROWS]
    assert shop.read([["order_id", header, *HEAD[2:]], *rows]) == RIGHT


def test_order_numbers_with_and_without_a_hash(shop):
    files = [HEAD, *([f"#{n}", *rest] for n, *rest in ROWS[:50])], [HEAD, *ROWS[30:]]
    assert "“#530”" in str(shop.asks(*files))
    assert shop.read(*files, accept=True) == RIGHT


def test_a_ledger_in_which_sales_are_negative(shop):
    table = [HEAD, *([*row[:3], f"{row[3]}-"] for row in ROWS), [1, "K1", "2024-02-01", "10.00"]]
    assert [doubt.key for doubt in shop.asks(table).doubts] == ["sales_are"]
    assert shop.spend(table, accept=True) == shop.spend(table, sales_are="negative") == round(SPEND - 10, 2)


def test_an_empty_amount_column_is_not_a_shop_without_money(shop):
    assert "“amount” is empty" in str(shop.asks([HEAD, *([*row[:3], ""] for row in ROWS)]))
    assert shop.read([HEAD[:3], *(row[:3] for row in ROWS)]) == [figures[:2] for figures in RIGHT]


def test_one_file_in_cents_beside_another(shop):
    cents = [[*row[:3], row[3].replace(".", "")] for row in ROWS[40:]]
    assert "cents" in str(shop.asks([HEAD, *ROWS[:40]], [HEAD, *cents]))
    assert shop.read([HEAD, *cents], [HEAD, *ROWS[:40]], accept=True) == RIGHT
    assert shop.read([HEAD, *ROWS[40:]], [HEAD, *ROWS[:40]], file_in_cents="divide") == RIGHT


def test_a_placeholder_amount_on_many_rows_is_one_question(shop):
    table = [HEAD, *ROWS, *([900 + i, *ROWS[i][1:3], "9999999"] for i in range(12))]
    assert len(shop.asks(table).doubts) == 1
    assert shop.read(table, accept=True) == RIGHT


def test_two_runs_of_days_in_one_month_are_not_taken_for_turned_dates():
    days = [*range(1, 29, 2), *range(2, 29, 2)]
    rows = [(i, f"C{i % 9}", f"2025-03-{day:02}", 10 + i) for i, day in enumerate(days)]
    orders = pd.DataFrame(rows, columns=["order_id", "customer_id", "order_date", "amount"])
    assert len(segmentation.segment(orders, 2).customers) == 9
