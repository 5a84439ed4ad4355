"""Invented exports of any size, for the benchmarks."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks.arrays import wide


def orders(path: Path, customers: int, rows: int, seed: int, *, awkward: bool = False) -> Path:
    """Two years of orders, in which a few customers place most of the repeat ones.

    `awkward` adds a few huge accounts, e-mail addresses and consent, and spells it all as a German Excel would.
    """
    rng = np.random.default_rng(seed)
    repeaters = (customers * rng.random(rows - customers) ** (5 if awkward else 2)).astype(int)
    who = rng.permutation(np.concatenate([np.arange(customers), repeaters]))
    amount = rng.lognormal(3.8, 0.8, rows) * np.where(awkward & (who < 5), 200, 1)
    table = pd.DataFrame(
        {
            "n": np.arange(rows),
            "who": rng.permutation(customers)[who],
            "second": np.sort(rng.integers(0, 730 * 86400, rows)),
            "amount": amount,
        }
    )
    when, money = "TIMESTAMP '2024-01-01' + to_seconds(second)", "CAST(amount AS DECIMAL(12, 2))"
    columns = f"n + 1000001 AS order_id, 'C' || who AS customer_id, {when} AS order_date, {money} AS amount"
    if awkward:
        columns = f"""n + 1000001 AS Bestellnummer, 'K' || who AS Kundennummer,
            strftime({when}, '%d.%m.%Y') AS Bestelldatum, replace(CAST({money} AS VARCHAR), '.', ',') AS Betrag,
            'k' || who || '@example.com' AS "E-Mail", if(who % 4 = 0, 'nein', 'ja') AS Newsletter"""
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.register("made", table)
        database.sql(f"SELECT {columns} FROM made").write_csv(str(path), sep=";" if awkward else ",")
    return path


def line_items(path: Path, customers: int, lines: int, products: int, seed: int) -> Path:
    """Two years of orders of two lines on average, with a long tail of products in 20 categories, and their costs."""
    rng = np.random.default_rng(seed)
    count = lines // 2
    who = rng.permutation(np.r_[np.arange(customers), customers * rng.random(count - customers) ** 3].astype(int))
    order = np.sort(np.r_[np.arange(count), rng.integers(0, count, lines - count)])
    product = (products * rng.random(lines) ** 3).astype(int)
    table = pd.DataFrame(
        {
            "n": order,
            "who": who[order],
            "product": product,
            "quantity": rng.geometric(0.6, lines),
            "price": rng.lognormal(2.8, 0.8, products).round(2)[product],
        }
    )
    columns = f"""n + 1000001 AS order_id, 'C' || who AS customer_id,
        DATE '2024-01-01' + CAST(n * 730 // {count} AS INTEGER) AS order_date, 'Item ' || product AS product,
        'Range ' || product % 20 AS category, quantity, price AS unit_price, round(0.6 * price, 2) AS unit_cost,
        ['Web', 'App', 'Store'][n % 3 + 1] AS channel, 'c' || who || '@example.com' AS email"""
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.register("made", table)
        database.sql(f"SELECT {columns} FROM made").write_csv(str(path))
    return path


def wide_table(path: Path, customers: int, seed: int) -> Path:
    """A customer table of 30 numeric columns, with decimal commas."""
    names = ["recency", "frequency", "monetary", *(f"measure {letter}" for letter in "abcdefghijklmnopqrstuvwxyz+")]
    table = pd.DataFrame(wide(customers, 30, seed).round(2), columns=names).sample(frac=1, random_state=seed)
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.register("made", table.reset_index(names="id"))
        cells = "replace(CAST(COLUMNS(* EXCLUDE (id)) AS VARCHAR), '.', ',')"
        database.sql(f"SELECT id, {cells} FROM made").write_csv(str(path), sep=";")
    return path
