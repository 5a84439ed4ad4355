import numpy as np
import pandas as pd
import pytest

from segmentation import SegmentationError, segment
from segmentation.analyses.customers.membership import place, typed_figures, unusual
from segmentation.analyses.customers.wording import reason
from segmentation.analyses.diagnostics import choices_of_k, lloyd_figures
from segmentation.analyses.diagnostics.wording import holds
from segmentation.analyses.profiles import contrasts
from segmentation.analyses.rules.wording import rule_table


@pytest.fixture(scope="module")
def six():
    """Centres at 11 and 2."""
    table = {"id": list("abcdef"), "monetary": [1, 2, 3, 10, 11, 12], "country": ["DE", "DE", "FR", "FR", "FR", None]}
    return segment(pd.DataFrame(table), 2, scaling="none")


def test_spreads(six):
    spread = contrasts.spreads(six)["monetary"]
    assert spread[["q1", "median", "q3", "mean"]].to_numpy().tolist() == [[10.5, 11, 11.5, 11], [1.5, 2, 2.5, 2]]


def test_the_table_of_k(six):
    two = choices_of_k.options(six)[1]
    assert (two.k, two.inertia, two.drop, two.smallest) == (2, 4, 121.5, 3)
    assert holds(two.least_stable) == "Too small to test"


@pytest.mark.parametrize(("spend", "lands", "depth"), [(11, 0, 1), (6.5, 0, 0), (4.25, 1, 0.5), (-2.5, 1, 2)])
def test_where_a_customer_lands_and_how_deep(six, spend, lands, depth):
    placed = place(six.model, {"monetary": spend})
    assert (placed.segment, placed.runner_up, placed.depth) == (lands, 1 - lands, pytest.approx(depth))


def test_a_missing_value_is_asked_for(six):
    with pytest.raises(SegmentationError, match="Give a number for Spend"):
        place(six.model, {"monetary": None})


def test_only_the_far_customer_is_unusual():
    spends = [*np.linspace(0, 10, 50), *np.linspace(1000, 1010, 50), 1100]
    result = segment(pd.DataFrame({"monetary": spends}), 2, scaling="none")
    assert result.customers["monetary"][unusual(result)].tolist() == [1100]
    said = reason(result, {"monetary": 1100}, place(result.model, {"monetary": 1100}))
    assert said.startswith("Unusual")
    assert "1,100 spent, against 1,005" in said


def test_typed_figures_must_be_possible():
    assert typed_figures({"monetary": "-2500.00", "frequency": 2, "age": "-"}) == {"monetary": -2500, "frequency": 2}
    with pytest.raises(SegmentationError, match="Recency cannot be below 0"):
        typed_figures({"recency_days": -50})


def test_rules_are_written_as_they_were_measured():
    table = pd.DataFrame({"frequency": [1, 1, 2, 9, 10, 11], "age": [20, 21, 22, 60, 61, 62]})
    rows = rule_table(segment(table, 2, features=["frequency"])).cells
    said = [(rule.text, finds.text) for _, rule, finds, _ in rows]
    many, few = (int("".join(filter(str.isdigit, rule))) for rule, _ in said)
    assert said == [(f"{many} or more orders", "100% of them"), (f"At most {few} orders", "100% of them")]
    assert 2 <= few < many <= 9


def test_the_film_runs_from_the_start_to_rest_with_falling_inertia(shop):
    frames = lloyd_figures.film(shop)["frames"]
    assert [frame["caption"].split(":")[0] for frame in (*frames[:3], frames[-1])] == [
        "Start",
        "Assign",
        "Update",
        "Done",
    ]
    inertias = frames[-1]["inertia"][0]["y"][1:]
    assert inertias == sorted(inertias, reverse=True)
