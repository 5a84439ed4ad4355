from tests.intake.test_joins import ORDERS, RIGHT, SHOPS


def test_related_files_are_opened_together(page, tmp_path):
    tables = SHOPS["every table has an id"]
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    page.upload(*(tmp_path / f"{name}.csv" for name in tables))
    assert page.text("#scope").startswith(f"{len(RIGHT)} customers")
    page.tab("Data")
    assert page.texts(".receipt tbody tr:last-child td")[1] == f"{ORDERS['total'].sum():,.2f}"
    assert "120 of 120 rows of “orders.csv” found a match in “customers.csv”" in page.text(".notes")
