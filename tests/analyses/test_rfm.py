import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.rfm.crossing import cross
from segmentation.analyses.rfm.scores import GRID, fifths
from segmentation.common.resources import SAMPLE_RFM


@pytest.fixture(scope="module")
def ten():
    table = pd.DataFrame(
        {
            "customer_id": list("abcdefghijk"),
            "recency": [1, 2, 30, 40, 50, 60, 70, 80, 90, 99, None],
            "frequency": [9, 1, 1, 1, 1, 1, 2, 2, 3, 1, 1],
            "monetary": [900, 10, 20, 30, 40, 50, 60, 70, 800, 5, 7],
            "Segment": ["Gold", "new", "New", "New", "New", "Old", "Old", "Gold", "Gold", None, "Old"],
        }
    )
    return segmentation.segment(table, 2, accept=True)


def test_scores_and_groups_by_hand(ten):
    found = segmentation.rfm(ten).table("rfm_scores").set_index("customer_id")
    assert found.loc[list("abgij"), ["rfm_score", "rfm_group"]].to_numpy().tolist() == [
        ["555", "Champions"],
        ["511", "Recent"],
        ["244", "At risk"],
        ["155", "Cannot lose them"],
        ["111", "Lost"],
    ]
    assert found.loc["k"].drop("segment").isna().all()
    assert len(GRID) == 25


@pytest.mark.parametrize("size", [1, 2, 7, 10, 503])
def test_a_score_counts_the_fifths_that_do_worse(size):
    values = np.random.default_rng(size).geometric(0.2, size).astype(float)
    worse = pd.Series(values).rank(method="min") - 1
    assert fifths(values).tolist() == (5 * worse // size + 1).tolist()


def test_the_cross_table_by_hand(ten):
    old = segmentation.cross_table(ten, "Segment (in file)")
    assert old.sum(axis=1).to_dict() == {"Gold": 3, "New": 4, "Old": 3, "None of these": 1}
    assert old.sum().to_dict() == ten.customers["segment"].value_counts().to_dict()
    own = cross(Facts(ten), {"VIP": "frequency >= 3 and Spend >= 500", "Repeat": "frequency > 1"})
    assert (own.table.sum(axis=1).to_dict(), own.overlap) == ({"VIP": 2, "Repeat": 4, "None of these": 7}, True)
    with pytest.raises(segmentation.SegmentationError, match="Give conditions"):
        segmentation.cross_table(ten, "monetary")


def test_the_cross_table_equals_one_made_by_pandas():
    shop = segmentation.segment(SAMPLE_RFM, 4)
    everyone = segmentation.select(shop)
    expected = pd.crosstab(everyone["rfm_group"].astype(str), everyone["segment"].astype(str))
    found = segmentation.cross_table(shop)
    assert list(found) == shop.model.names
    assert found.loc[expected.index, expected.columns].to_numpy().tolist() == expected.to_numpy().tolist()


def test_every_cell_opens_the_customers_that_it_counts(ten):
    facts = Facts(ten)
    for heatmap in (segmentation.rfm(ten).exhibits[0], cross(facts, "rfm_group").heatmap()):
        assert [
            [facts.count(each.condition) if each else 0 for each in row] for row in heatmap.groups
        ] == heatmap.values


def test_scores_in_the_file_are_not_taken_for_ours(ten, tmp_path, read_csv):
    table = ten.data.table.drop(columns="Segment (in file)").assign(r_score=np.arange(11) % 5 + 1)
    result = segmentation.segment(table, 2, accept=True)
    grid = segmentation.rfm(result).exhibits[0]
    assert Facts(result).count(grid.groups[0][4].condition) == grid.values[0][4] == 1
    segmentation.save(result, tmp_path, ["rfm"])
    assert read_csv(tmp_path / "rfm_scores.csv")["r_score (standard)"][0] == "5"
    assert read_csv(tmp_path / "rfm_by_segment.csv")["customers"].astype(int).sum() == 11
