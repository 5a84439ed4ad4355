import errno
import os
import stat
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

import segmentation
from segmentation.project import running
from segmentation.project.storage import cache, disk
from segmentation.project.storage.shops import DELETED
from segmentation.ui.server import sessions


@pytest.fixture
def kept(server, export):
    return server().tab().open(export("spring.csv", last="2025-06-30")).change(k=3).edit(0, "Stars").keep()


def contents(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_no_customer_is_stored_until_the_shop_is_kept_and_none_after_it_is_deleted(server, export, home):
    running_server = server()
    tab = running_server.tab().open(export("spring.csv", last="2025-06-30")).edit(0, "Stars")
    assert b"@example.com" not in contents(home)

    other = tab.keep().add_export(export("all.csv")) and running_server.last_shop()
    assert b"@example.com" in contents(home)
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in home.rglob("*")} == {0}

    elsewhere = server()
    elsewhere.delete(tab.shop, elsewhere.tab(owner="b" * 32).workspace)
    assert other.catch_up().shown is None
    assert other.message == DELETED
    assert tab.change(k=5).message == DELETED
    assert contents(home) == b""


def test_a_restart_opens_the_last_shop_as_it_was_left(server, kept, export):
    server().tab().open(export("autumn.csv", first="2025-07-01")).keep()
    kept.change(k=4, lookback=90).edit(1, action="Send a card")
    kept.shop.rename("Corner shop")

    again = server().last_shop(owner="b" * 32)
    assert (again.shop.name, again.result.model, again.customers) == ("Corner shop", kept.result.model, kept.customers)
    assert again.shop.scope.startswith(f"{len(kept.customers)} customers · ")
    assert [shop.name for shop in server().shops.all()] == ["Corner shop", "autumn"]


@pytest.mark.parametrize("first", ["2025-01-01", "2025-05-15", "2025-07-01"])
def test_an_added_export_counts_no_order_twice_and_can_be_undone(server, kept, export, first):
    before, model = kept.customers, kept.result.model
    expected = segmentation.score(model, export("all.csv")).customers.set_index("customer_id")

    kept.add_export(export("next.csv", first))
    assert kept.customers == {i: (row.segment, row.frequency, row.monetary) for i, row in expected.iterrows()}
    assert kept.project.since == model.baseline.as_of
    assert "already in this shop" in kept.add_export(export("again.csv", first)).message

    again = server().last_shop().edit(1, "Friends").undo_addition()
    assert again.names[:2] == ["Stars", "Friends"]
    assert again.edit(1, model.names[1]).customers == before
    assert [path.name for path in again.shop.folder.glob("files/*/*")] == ["spring.csv"]


def test_an_export_with_no_order_ids_is_added_without_a_question(server, orders, tmp_path):
    orders[:90].drop(columns="order_id").to_csv(tmp_path / "first.csv", index=False)
    orders[70:].drop(columns="order_id").to_csv(tmp_path / "next.csv", index=False)
    tab = server().tab().open(tmp_path / "first.csv").add_export(tmp_path / "next.csv")
    assert tab.result.customers["monetary"].sum() == orders["amount"].astype(float).sum()


def test_a_skipped_month_and_strangers_are_pointed_out(kept, export, orders, tmp_path):
    assert "If an export is missing" in kept.add_export(export("late.csv", "2025-08-10")).message
    assert "missing" not in kept.undo_addition().add_export(export("next.csv", "2025-07-01")).message
    strangers = "z" + orders["order_id"]
    others = orders.assign(customer_id=strangers, order_id=strangers, email=strangers + "@example.com")
    others.assign(order_date="2025-07-02")[:40].to_csv(tmp_path / "other.csv", index=False)
    assert "None of its customers" in kept.undo_addition().add_export(tmp_path / "other.csv").message


def test_an_export_that_raises_a_question_is_added_only_once_it_is_answered(server, kept, orders, tmp_path):
    before = kept.customers
    orders.rename(columns={"amount": "Total"}).to_csv(tmp_path / "renamed.csv", index=False)
    assert kept.add_export(tmp_path / "renamed.csv").stuck.question
    assert len(server().last_shop().customers) == len(kept.edit(1, "Friends").customers) == len(before)

    kept.reread(lambda choices: replace(choices, accept=True))
    again = server().last_shop()
    assert (again.result.customers["frequency"].sum(), again.names[:2]) == (len(orders), ["Stars", "Friends"])
    assert again.project.since


@pytest.mark.parametrize(
    "renamed", [{"amount": "Total"}, {"order_date": "When"}, {"customer_id": "Who", "amount": "F1"}], ids=str
)
def test_a_rolling_export_with_renamed_columns_brings_its_few_new_orders(server, orders, tmp_path, renamed):
    orders[:-5].to_csv(tmp_path / "first.csv", index=False)
    orders.iloc[30:, ::-1].rename(columns=renamed).to_csv(tmp_path / "second.csv", index=False)
    tab = server().tab().open(tmp_path / "first.csv").add_export(tmp_path / "second.csv")
    assert "in place of" in str(tab.stuck.question)
    tab.reread(lambda choices: replace(choices, accept=True))
    assert tab.result.customers["frequency"].sum() == len(orders)


def test_a_table_that_is_joined_to_the_orders_is_not_passed_off_as_newer_orders(kept, tmp_path):
    pd.DataFrame({"customer_id": list(kept.customers), "Region": "North"}).to_csv(tmp_path / "crm.csv", index=False)
    assert "If it holds newer orders" in kept.add_export(tmp_path / "crm.csv").message


def test_who_moved_is_told_from_what_was_on_screen_though_the_export_changes_the_past(kept, orders, tmp_path):
    before = kept.customers
    late = orders[orders["order_date"] > "2025-06-30"].copy()
    late.loc[late.index[:8], "order_date"] = "2025-06-20"
    late.to_csv(tmp_path / "late.csv", index=False)

    after = kept.add_export(tmp_path / "late.csv").customers
    moves = segmentation.compare(kept.result).moves
    then = {customer: before.get(customer, ["New customer"])[0] for customer in after}
    assert set(zip(moves["customer_id"], moves["from"], moves["to"], strict=True)) == {
        (customer, then[customer], now) for customer, (now, *_) in after.items() if now != then[customer]
    }


def test_a_newer_customer_table_takes_the_place_of_the_last(server, rfm_sample, tmp_path):
    table = rfm_sample.customers.drop(columns="segment")
    table.to_csv(tmp_path / "may.csv", index=False)
    table[1:].to_csv(tmp_path / "june.csv", index=False)
    server().tab().open(tmp_path / "may.csv").keep().add_export(tmp_path / "june.csv")

    again = server().last_shop()
    assert segmentation.compare(again.result).moves["to"].tolist() == ["Vanished"]
    assert len(again.undo_addition().customers) == 200


def test_another_shops_export_is_not_added(server, kept, tmp_path):
    before = kept.customers
    pd.DataFrame({"customer": list("abcd"), "age": [20, 22, 60, 62]}).to_csv(tmp_path / "ages.csv", index=False)
    kept.add_export(tmp_path / "ages.csv")
    assert kept.message or kept.stuck
    assert kept.customers == server().last_shop().customers == before


@pytest.mark.parametrize("servers", [1, 2])
def test_two_tabs_on_one_shop_lose_nothing(server, kept, export, servers):
    one = server()
    first, second = one.last_shop(), (one if servers == 1 else server()).last_shop()
    first.edit(1, "Friends")
    second.edit(2, action="Send a card")
    first.add_export(export("summer.csv", "2025-07-01", "2025-09-30"))
    second.add_export(export("autumn.csv", "2025-10-01")).edit(0, "Gold")

    for tab in (first.catch_up(), second, server().last_shop()):
        assert [file.path.name for file in tab.project.sources] == ["spring.csv", "summer.csv", "autumn.csv"]
        assert (tab.names[:2], tab.result.model.segments[2].action) == (["Gold", "Friends"], "Send a card")


def test_a_name_typed_in_a_tab_that_has_not_seen_an_addition_is_kept(server, kept, export):
    behind = server().last_shop()
    kept.add_export(export("all.csv"))
    assert behind.edit(1, "Friends").names[:2] == server().last_shop().names[:2] == ["Stars", "Friends"]


@pytest.mark.parametrize("writes", range(3))
def test_a_disk_that_fills_at_any_write_leaves_the_shop_as_on_screen(server, kept, export, monkeypatch, writes):
    before, left = kept.customers, iter(range(writes))

    def filling(_):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(disk.os, "fsync", filling)
        kept.add_export(export("all.csv"))
    assert ("Nothing was changed" in kept.message) == (kept.customers == before) == (writes < 2)
    assert server().last_shop().customers == kept.customers
    assert not list(kept.shop.folder.rglob(f"*{disk.DRAFT}"))


def test_a_large_shop_opens_without_parsing_its_rows_again(server, export, monkeypatch):
    monkeypatch.setattr(cache, "FEWEST_ROWS", 1)
    kept = server().tab().open(export("spring.csv", last="2025-06-30")).keep().add_export(export("all.csv"))
    with monkeypatch.context() as patch:
        patch.delattr(running, "_understand")
        again = server().last_shop()
        assert again.customers == kept.customers
        assert again.result.data.receipt == kept.result.data.receipt
        assert again.change(as_of=date(2025, 8, 1)).message is None
        assert segmentation.retention(again.result).headline

    [stored] = kept.shop.folder.glob("cache/*")
    stored.write_bytes(b"damaged")
    assert server().last_shop().customers == again.customers


def test_an_idle_tab_lets_go_of_its_data_and_the_shop_stays(server, kept, monkeypatch):
    idle = server()
    tab = idle.last_shop()
    monkeypatch.setattr(sessions, "IDLE_HOURS", 0)
    idle.evict()
    assert (tab.shown, len(idle.shops.all())) == (None, 1)
    assert "still kept" in tab.message


def test_a_damaged_shop_says_so_and_can_be_deleted(server, kept):
    (kept.shop.folder / "project.json").write_text("{")
    assert "damaged" in server().last_shop().message
    kept.shop.delete()
    assert server().shops.all() == []
