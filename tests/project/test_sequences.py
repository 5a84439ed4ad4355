"""Whatever analysts do in whatever order, a kept shop holds what was last on screen."""

import random
from dataclasses import replace
from datetime import date

import pytest

from segmentation.errors import SegmentationError
from segmentation.shop import filters


@pytest.mark.parametrize("seed", range(2))
def test_random_actions_in_two_tabs(server, export, orders, seed):
    chance = random.Random(seed)
    spans = {f"{month}.csv": (f"2025-{month - 1:02}-10", f"2025-{month:02}-28") for month in range(7, 13)}
    files = [export(name, *span) for name, span in spans.items()]
    spans["first.csv"] = ("2025-01-01", "2025-06-30")
    tabs = [server().tab().open(export("first.csv", *spans["first.csv"])).keep(), server().last_shop()]
    no_tests = filters.written("Channel != 'Test'")
    actions = {
        "k": lambda tab: tab.change(k=chance.randint(2, 5)),
        "scaling": lambda tab: tab.change(scaling=chance.choice(["log", "standard"])),
        "as of": lambda tab: tab.change(as_of=chance.choice([None, date(2025, 5, 31), date(2020, 1, 1)])),
        "filter": lambda tab: tab.reread(lambda choices: replace(choices, where=chance.choice([(), no_tests]))),
        "name": lambda tab: tab.edit(0, f"Name {step}"),
        "add": lambda tab: tab.add_export(chance.choice(files)),
        "undo": lambda tab: tab.undo_addition(),
        "refit": lambda tab: tab.refit(),
        "afresh": lambda tab: tab.fit_afresh(),
    }
    done = []
    for step in range(12):
        which, action = chance.randrange(2), chance.choice([*actions, "add", "name"])
        done.append((which, action))
        tab = tabs[which] = server().last_shop() if chance.random() < 0.15 else tabs[which]
        behind = tab.home.behind
        try:
            actions[action](tab)
        except SegmentationError:
            continue
        if action == "name":
            # Another tab may have made other segments meanwhile, and the name then waits with the earlier ones.
            assert f"Name {step}" in repr(tab.project.words if behind else tab.names), done
        tab.catch_up()
        assert not tab.stuck, done

        stored = server().last_shop()
        assert (stored.result.model, stored.customers) == (tab.result.model, tab.customers), done
        inside = sum(orders["order_date"].between(*spans[file.path.name]) for file in tab.project.sources) > 0
        inside &= orders["order_date"] <= str(tab.result.data.as_of)
        inside &= (orders["Channel"] != "Test") | (not tab.result.data.choices.where)
        spent = sum(monetary for *_, monetary in tab.customers.values())
        assert spent == pytest.approx(orders["amount"][inside].astype(float).sum()), done
