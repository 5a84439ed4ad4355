"""One shop, with its columns renamed, translated, shuffled and padded, is read rightly or asked about."""

import random
from collections import defaultdict
from datetime import date, timedelta

import pytest

from segmentation.errors import Question

# English, then other languages and systems. The last of each is in a language that the word lists do not have.
HEADERS = {
    "order": ["Order ID", "Auftragsnummer", "Nº de pedido", "Nr zamówienia", "VBELN", "订单号", "Pöntun"],
    "customer": ["Customer ID", "Kundennummer", "Código cliente", "Klient", "KUNNR", "客户编号", "Viðskiptavinur"],
    "date": ["Order Date", "Bestelldatum", "Fecha", "Data zamówienia", "ERDAT", "下单时间", "Dagsetning"],
    "total": ["Total", "Gesamtbetrag", "Importe", "Kwota", "NETWR", "金额", "Upphæð"],
    "line": ["Line Total", "Positionswert", "Total línea", "Wartość", "KZWI1", "小计", "Samtals"],
    "quantity": ["Quantity", "Menge", "Cantidad", "Ilość", "KWMENG", "数量", "Magn"],
    "price": ["Unit Price", "Einzelpreis", "Precio unitario", "Cena", "NETPR", "单价", "Verð"],
    "discount": ["Discount", "Rabatt", "Descuento", "Rabat", "KBETR", "折扣", "Afsláttur"],
    "product": ["Product", "Artikel", "Producto", "Towar", "MATNR", "商品", "Vara"],
    "staff": ["Employee ID", "Mitarbeiter", "Vendedor", "Pracownik", "ERNAM", "员工", "Starfsmaður"],
    "points": ["Points spent", "Punkte", "Puntos", "Punkty", "ZZPTS", "积分", "Stig"],
    "tax": ["Total Tax", "MwSt", "IVA", "Podatek", "MWSBP", "税额", "Vsk"],
    "shipped": ["Ship Date", "Lieferdatum", "Fecha de envío", "Data wysyłki", "LFDAT", "发货时间", "Afhent"],
    "joined": ["Signup Date", "Kunde seit", "Fecha de alta", "Data rejestracji", "ZZREG", "注册时间", "Skráður"],
    "city": ["City", "Ort", "Ciudad", "Miasto", "ORT01", "城市", "Borg"],
    "weight": ["Weight", "Gewicht", "Peso", "Waga", "BRGEW", "重量", "Þyngd"],
    "age": ["Age", "Alter", "Edad", "Wiek", "ZZAGE", "年龄", "Aldur"],
}
LAYOUTS = {
    "a row an order": ["total"],
    "total on every line": ["total", "product"],
    "priced lines": ["quantity", "price", "product"],
    "discounted lines": ["quantity", "price", "discount"],
    "lines with totals": ["quantity", "price", "discount", "line"],
}
PADDING = ["staff", "points", "tax", "shipped", "joined", "city", "weight", "age"]


def shop(chance, layout):
    """Its rows, and each customer's recency, frequency and monetary."""
    prices = {f"Item {letter}": chance.randrange(300, 9000) / 100 for letter in "ABCDEFGHIJKL"}
    ids = chance.choice([lambda n: f"K{n}", lambda n: str(17000 + n), lambda n: f"buyer{n}@example.com"])
    rows, orders = [], defaultdict(list)
    for number in range(140):
        if number % 9 != 1:  # every ninth order is the same customer's second of the day
            buyer, day = chance.randrange(1, 40), date(2024, 1, 1) + timedelta(number * 2)
        lines = []
        for product in chance.sample(sorted(prices), chance.randint(1, 3)):
            quantity, off = chance.randint(1, 4), chance.choice([0, 0, 0.1, 0.25]) * ("discount" in LAYOUTS[layout])
            line = round(quantity * prices[product] * (1 - off), 4)
            lines.append(
                {"product": product, "quantity": quantity, "price": prices[product], "discount": off, "line": line}
            )
        total = round(sum(line["line"] for line in lines), 2)
        own = {"order": 5001 + number, "customer": ids(buyer), "date": day, "total": f"{total:.2f}"}
        own |= {"staff": chance.randint(1, 6), "points": chance.choice([0, 0, 0, 50, 200]), "age": 20 + buyer}
        own |= {"shipped": day + timedelta(chance.randint(1, 5)), "joined": date(2022, 1, 1) + timedelta(buyer * 7)}
        own |= {
            "city": f"Town {'ABCDEFG'[buyer % 7]}",
            "weight": chance.randrange(5, 90) / 10,
            "tax": round(total / 6, 2),
        }
        rows += [own | line for line in (lines[:1] if layout == "a row an order" else lines)]
        orders[ids(buyer)].append((day, total))
    return rows, {who: ((day - own[-1][0]).days, len(own), sum(paid for _, paid in own)) for who, own in orders.items()}


def disguised(seed):
    chance = random.Random(seed)
    layout = chance.choice(sorted(LAYOUTS))
    rows, expected = shop(chance, layout)
    columns = ["order", "customer", "date", *LAYOUTS[layout], *chance.sample(PADDING, chance.randint(0, 5))]
    chance.shuffle(columns)
    language, renamed = chance.randrange(7), chance.choice([0, 0.3, 1])
    header = [f"F{i}" if chance.random() < renamed else HEADERS[name][language] for i, name in enumerate(columns)]
    table = [[row[name] for name in columns] for row in rows]
    return (table if chance.random() < 0.1 else [header, *table]), expected


def is_right(found, expected):
    return found.keys() == expected.keys() and all(
        found[who] == pytest.approx(expected[who], abs=0.06) for who in found
    )


@pytest.mark.parametrize("seed", range(30))
def test_a_disguised_shop_is_read_rightly_or_asked_about(intake, seed):
    table, expected = disguised(seed)
    try:
        assert is_right(intake.rfm(intake.file(table)), expected)
    except Question as asked:
        doubts = asked.doubts
    else:
        doubts = ()
    assert all(doubt.proposal for doubt in doubts)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_values_alone_lead_to_the_right_proposal(intake, layout):
    rows, expected = shop(random.Random(2), layout)
    columns = ["staff", "shipped", "city", "age", *LAYOUTS[layout], "joined", "date", "customer", "order", "points"]
    path = intake.file([[HEADERS[name][-1] for name in columns], *([row[name] for name in columns] for row in rows)])
    with pytest.raises(Question):
        intake.source(path)
    assert is_right(intake.rfm(path, accept=True), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_plain_headers_get_no_question_however_many_others_there_are(intake, layout):
    rows, expected = shop(random.Random(1), layout)
    columns = [*PADDING, "order", "customer", "date", *LAYOUTS[layout]]
    table = [[HEADERS[name][0] for name in columns], *([row[name] for name in columns] for row in rows)]
    assert is_right(intake.rfm(intake.file(table)), expected)
