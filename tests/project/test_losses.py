"""Nothing that the analyst set or typed is lost without their asking."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import segmentation
from segmentation.shop import filters

FIXTURES = Path(__file__).parents[1] / "fixtures"


def reading(**changes):
    return lambda choices: replace(choices, **changes)


@pytest.fixture
def model(export):
    return segmentation.segment(export("fitted.csv", last="2025-09-30"), 3).edit("VIP", name="Gold").model


@pytest.mark.parametrize("change", [{"sheet": "Later"}, {"encoding": "cp1250"}])
def test_another_sheet_or_encoding_keeps_roles_filter_k_and_names(server, orders, tmp_path, change):
    table = orders.rename(columns={"Channel": "Caña"}).assign(Net=orders["amount"].astype(float) / 2)
    if "sheet" in change:
        with pd.ExcelWriter(path := tmp_path / "shop.xlsx") as book:
            table.to_excel(book, sheet_name="All", index=False)
            table[5:].to_excel(book, sheet_name="Later", index=False)
    else:
        table.to_csv(path := tmp_path / "shop.csv", index=False, encoding="cp1252")
    chosen = reading(
        sheet=change.get("sheet") and "All",
        columns={"amount": ("Net",), "category": ("Caña",)},
        where=filters.written("Caña != 'Test'"),
    )
    tab = server().tab().open(path).reread(chosen).change(k=4).edit(0, "Stars").reread(reading(**change))

    choices = tab.result.data.choices
    assert change.items() <= vars(tab.project.choices).items()
    assert (choices.columns["amount"], len(choices.where), tab.result.k, tab.names[0]) == (("Net",), 1, 4, "Stars")


def test_a_change_of_k_in_one_tab_keeps_the_names_typed_in_another(server, export):
    one, file = server(), export("shop.csv")
    first, second = one.tab().open(file).change(k=3), one.tab().open(file)
    first.edit(0, "Stars")
    second.change(k=5)
    assert server().tab().open(file).change(k=3).names[0] == "Stars"


def test_fitting_afresh_brings_back_the_files_own_k_and_names(server, export, model):
    file = export("shop.csv")
    own = server().tab().open(file).change(k=5).edit(0, "Stars").names
    tab = server().tab().open(export("other.csv", "2025-02-01")).freeze(model).open(file)
    assert tab.names == list(model.names)
    assert tab.fit_afresh().names == server().tab().open(file).names == own


def test_a_refitted_model_goes_on_to_the_next_file_and_blocks_no_other_shop(server, export, model, tmp_path):
    tab = server().tab().open(export("shop.csv")).freeze(model).refit()
    refitted = tab.result.model
    assert tab.open(export("next.csv", "2025-02-01")).result.model == refitted

    pd.DataFrame({"customer_id": list("abcd"), "age": [20, 22, 60, 62]}).to_csv(tmp_path / "ages.csv", index=False)
    assert "does not suit this file" in tab.open(tmp_path / "ages.csv").message
    assert tab.cancel().stuck is None
    assert tab.open(export("next.csv", "2025-02-01")).names[0] == "Gold"


def test_the_model_the_holdout_and_the_ticks_outlast_a_restart(server, export, model):
    tab = server().tab().open(export("shop.csv")).freeze(model)
    tab.change(segments=("Gold",), plan=replace(tab.project.plan, holdout=10)).edit(0, "Stars")
    again = server().tab().open(export("shop.csv"))
    assert (again.result.state, again.project.segments, again.project.plan.holdout) == ("frozen", ("Stars",), 10)


def test_a_name_in_a_filter_is_never_remembered_as_text(server, orders, home, tmp_path):
    orders.assign(Xyz="Anna Field " + orders["customer_id"]).to_csv(file := tmp_path / "shop.csv", index=False)
    tab = server().tab().open(file).reread(reading(where=filters.written("Xyz != 'Anna Field c1'")))
    assert "c1" not in tab.customers
    assert "anna" not in "".join(path.read_text() for path in home.rglob("*.json")).lower()
    assert server().tab().open(file).customers == tab.customers


def test_choices_that_the_first_release_remembered_open_whole(server, home, read_csv):
    """The release wrote the choices, and the lists that they gave, for the owners aaa… and bbb…."""
    shutil.copytree(FIXTURES / "choices_v1", home / "choices")
    for owner in "ab":
        tab = server().tab(owner * 32).open(FIXTURES / "small_orders.csv")
        expected = read_csv(FIXTURES / "choices_v1" / f"customers_{owner}.csv")
        assert {i: row[1:] for i, row in tab.customers.items()} == {
            row.customer_id: (int(row.frequency), float(row.monetary)) for row in expected.itertuples()
        }
        stars = set(expected["customer_id"][expected["segment"] == "Stars"])
        assert {customer for customer, (segment, *_) in tab.customers.items() if segment == "Stars"} == stars
        assert (tab.result.k, tab.result.model.scaling, tab.result.data.choices.currency) == (4, "standard", "EUR")
        assert tab.result.model.segments[2].action == "Send a card"


def test_a_model_that_the_first_release_saved_gives_the_list_that_it_gave(read_csv):
    result = segmentation.score(FIXTURES / "choices_v1/model_b.json", FIXTURES / "small_orders.csv", as_of="2025-10-01")
    expected = read_csv(FIXTURES / "choices_v1/customers_b.csv")
    assert dict(result.customers[["customer_id", "segment"]].values) == dict(
        expected[["customer_id", "segment"]].values
    )
    assert (result.model.lookback, result.model.segments[2].action) == (180, "Send a card")
