import random
from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segmentation.common.database import Database, literal
from segmentation.errors import SegmentationError
from segmentation.intake.files import layout
from segmentation.intake.values import dates, numbers

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=15)
HEADER = ["Order ID", "Customer ID", "Order Date", "Amount", "Status"]
DAYS = st.dates(date(2024, 1, 1), date(2025, 12, 31))
MONEY = st.integers(-50_000, 500_000_000).map(lambda cents: Decimal(cents) / 100)
STATUSES = st.sampled_from(["paid", "paid", "failed"])
# Its day settles day or month first, and its amount the decimal mark.
ANCHOR = ("A", date(2025, 3, 25), Decimal("12.50"), "paid")
DATES = [
    *("%Y-%m-%d", "%Y-%m-%dT23:59:59-08:00", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y 10h30", "%m/%d/%y 9:05 PM", "%d.%m.%Y"),
    *("%d-%b-%y", "%b %d, %Y 09:50:26 AM", "%A %d %B %Y", "10:30 %b %d %Y", "%a %b %d 09:50:26 CEST %Y"),
]
MARKS = [("", "."), (",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", ".")]
DRESS = [("{}", "-{}"), ("${}", "-${}"), ("{} €", "({} €)"), ("CHF {}", "CHF {}-"), ("{}EUR", "−{}EUR")]


def reckon(rows):
    """The features and the receipt, in plain Python."""
    counts, money, used = Counter(), Counter(), defaultdict(list)
    for customer, day, amount, status in rows:
        faults = {"Status: failed": status == "failed", "No customer": not customer, "No date": not day}
        reason = next((reason for reason, holds in faults.items() if holds), None)
        counts[reason] += 1
        money[reason] += amount
        if not reason:
            used[customer].append((day, amount))
    last = max(day for orders in used.values() for day, _ in orders)
    features = {}
    for customer, orders in used.items():
        ages = [(last - day).days for day, amount in orders if amount >= 0]
        features[customer] = (min(ages, default=None), len(ages), float(sum(amount for _, amount in orders)))
    return features, {reason: (counts[reason], money[reason]) for reason in counts}


@SEEDED
@given(st.lists(st.tuples(st.sampled_from(["A", "B", ""]), DAYS | st.none(), MONEY, STATUSES), min_size=4))
def test_the_receipt_balances(intake, rows):
    rows = [ANCHOR, *((customer or ("" if day else "A"), day, *rest) for customer, day, *rest in rows)]
    source = intake.source(intake.file([HEADER, *([i, *row] for i, row in enumerate(rows))]))
    receipt = source.customers().receipt
    lines = {line.reason: (line.rows, line.amount) for line in receipt.left_out}
    assert lines | {None: (receipt.rows_used, receipt.amount_used)} == reckon(rows)[1]
    assert (receipt.rows, receipt.amount) == (len(rows), sum(row[2] for row in rows))
    assert Counter(source.left_out(None).left_out_because) == {reason: n for reason, (n, _) in lines.items()}


@settings(SEEDED, max_examples=30)
@given(
    st.lists(st.tuples(st.sampled_from(["A", "007", "Zoë"]), DAYS, MONEY, STATUSES), min_size=2),
    st.tuples(*map(st.sampled_from, (DATES, MARKS, DRESS, ",;\t|", ["utf-8", "utf-8-sig", "utf-16"]))),
    st.integers(0, 99),
)
def test_any_spelling_and_order_gives_one_answer(intake, rows, spelling, seed):
    pattern, (thousands, decimal), dress, separator, encoding = spelling
    rows, shuffle = [ANCHOR, *rows], random.Random(seed)
    marks = str.maketrans({",": thousands, ".": decimal})
    written = [
        [i, customer, day.strftime(pattern), dress[amount < 0].format(f"{abs(amount):,.2f}".translate(marks)), status]
        for i, (customer, day, amount, status) in enumerate(rows)
    ]
    shuffle.shuffle(written)
    columns = shuffle.sample(range(5), 5)
    table = [[row[i] for i in columns] for row in [[name.upper() for name in HEADER], *written]]
    path = intake.file([["Orders"], []] * (seed % 2) + table, encoding=encoding, separator=separator)
    assert intake.rfm(path) == reckon(rows)[0]


def test_row_order_changes_neither_sample_nor_table(intake):
    rows = [[i, f"C{i % 700}", f"2025-01-{i % 28 + 1:02}", i % 90, "failed" * (i > 2990)] for i in range(3000)]
    one, other = (intake.source(intake.file([HEADER, *order])) for order in (rows, rows[::-1]))
    assert (one.text.sample, one.choices) == (other.text.sample, other.choices)
    assert one.customers().table.equals(other.customers().table)


@pytest.mark.parametrize(
    "text", ["14. März 2025", "14 mars 2025", "14 de marzo de 2025", "14 de março de 2025", "14-mrt-25", "45730"]
)
def test_month_names_and_serial_numbers(text):
    assert dates.parse_day(text, "mdy") == date(2025, 3, 14)


PIECES = [*"0123456789/-.,:() '\"€$eET+\t\n;", "2025", "Mar", "31", "²", "٣", "9" * 30, "total", "date", "\0"]
NOISE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(SEEDED, max_examples=300)
@given(st.lists(NOISE, min_size=1, max_size=6))
def test_fuzzed_dates_and_headers(cells):
    assert all(dates.parse_day(cell, "dmy") is None or dates.parse_day(cell, "dmy").year >= 1970 for cell in cells)
    names = layout.find_separator("\n".join(cells))[1].names
    assert len(set(names)) == len(names)
    try:
        order = dates.learn_order("Date", dict.fromkeys(cells, 1), None, {})
    except SegmentationError:
        order = None
    assert order in (None, *dates.ORDERS)


@SEEDED
@given(st.lists(NOISE, min_size=30, max_size=30), st.sampled_from(["point", "comma"]))
def test_fuzzed_numbers(cells, decimal):
    values = ", ".join(f"({literal(cell)})" for cell in cells)
    read = f"{numbers.number_sql('cell', decimal, numbers.MONEY_TYPE)}, {dates.day_text_sql('cell')}"
    for cell, number, _ in Database().rows(f"SELECT cell, {read} FROM (VALUES {values}) AS t(cell)"):
        assert not number or any(map(str.isdigit, cell))


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_file_gives_a_result_or_a_message(intake, seed):
    chance = random.Random(seed)
    header = chance.choice([",".join(HEADER), "id,name,last order,monetary,city"])
    text = list(header + "".join(f"\n{i},C{i % 3},2025-01-1{i},{i}.50,paid" for i in range(8)))
    for _ in range(chance.randint(1, 12)):
        at = chance.randrange(len(text))
        text[at : at + chance.randint(0, 3)] = chance.choice(PIECES)
    try:
        source = intake.source("".join(text))
        receipt = source.customers().receipt
        holds = receipt.rows == receipt.rows_used + len(source.left_out(None))
    except SegmentationError as error:
        holds = bool(str(error))
    assert holds
