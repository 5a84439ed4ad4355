"""Ways in which someone could reach a list who must not, or be counted who is on none."""

import pandas as pd
import pytest

from segmentation import SegmentationError, save, score, segment


@pytest.fixture
def orders():
    rows = [(f"c{i}", f"2025-03-{i % 28 + 1:02}", 10 + i, "paid", f"c{i}@example.com", "yes") for i in range(100)]
    return pd.DataFrame(rows, columns=["customer", "date", "amount", "status", "email", "accepts_marketing"])


def listed(folder, read_csv):
    return {email for path in (folder / "klaviyo").iterdir() for email in read_csv(path)["Email"]}


@pytest.mark.parametrize(("day", "status"), [("2025-03-28", "cancelled"), ("2025-04-15", "paid")])
def test_a_refusal_under_an_id_that_is_no_customer_still_bars_the_address(orders, day, status, tmp_path, read_csv):
    orders.loc[100] = ["other", day, 5, status, "C5@example.com", "no"]
    save(segment(orders, 2, as_of="2025-03-31"), tmp_path, ["klaviyo"])
    assert listed(tmp_path, read_csv) == set(orders["email"][:100]) - {"c5@example.com"}


def test_the_holdout_is_compared_with_exactly_those_who_are_listed(orders, tmp_path, read_csv):
    orders.loc[:19, "email"] = "not an address"
    orders.loc[20:59, "email"] = [f"pair{i // 2}@example.com" for i in range(40)]
    save(segment(orders, 2, shared_email="several"), tmp_path, ["klaviyo"], holdout=20)
    groups = read_csv(tmp_path / "holdout.csv").merge(orders, left_on="customer_id", right_on="customer")
    assert (groups["reachable"] == "yes").sum() == 60
    assert sorted(groups.query("reachable == 'yes' and group == 'campaign'")["email"]) == sorted(
        listed(tmp_path, read_csv)
    )
    assert not set(groups.query("group == 'holdout'")["email"]) & listed(tmp_path, read_csv)


def test_a_file_that_has_lost_the_models_consent_column_gives_no_list(orders, tmp_path, read_csv):
    model, without = segment(orders, 2).model, orders.drop(columns="accepts_marketing")
    with pytest.raises(SegmentationError, match="lacks a consent column"):
        save(score(model, without), tmp_path, ["klaviyo"])
    save(score(model, without, columns={"consent": None}), tmp_path, ["klaviyo"])
    assert len(listed(tmp_path, read_csv)) == 100


def test_lists_never_lie_beside_another_runs_holdout(orders, tmp_path):
    result = segment(orders, 2)
    save(result, tmp_path, ["klaviyo"])
    with pytest.raises(SegmentationError, match="klaviyo from an earlier campaign"):
        save(result, tmp_path, ["google"], holdout=20)
    save(result, tmp_path, ["klaviyo"], holdout=20)
    with pytest.raises(SegmentationError, match=r"holdout\.csv from an earlier campaign"):
        save(result, tmp_path, ["klaviyo"])


def test_each_address_stays_with_its_customer_when_several_threads_share_the_work(tmp_path, read_csv):
    ids = pd.Series(range(200_000))
    table = pd.DataFrame({"customer": ids, "frequency": ids % 9 + 1, "monetary": ids + 1})
    table = table.assign(
        email=ids.map("c{}@example.com".format), consent=(ids % 3).map(["yes", "no", "no"].__getitem__)
    )
    save(segment(table, 2), tmp_path, ["klaviyo"])
    rows = pd.concat(map(read_csv, (tmp_path / "klaviyo").iterdir()))
    assert dict(zip(rows["Email"], rows["Spend"].astype(float), strict=True)) == {
        f"c{i}@example.com": i + 1 for i in ids[::3]
    }


@pytest.mark.parametrize(
    ("answers", "consent"),
    [
        ({"Unsubscribed": ["yes", ""]}, "no"),
        ({"Unsubscribed": ["yes", "n/a"]}, "no"),
        ({"Unsubscribed": ["yes", "no"]}, "yes"),
        ({"Unsubscribed": ["", ""]}, "yes"),
        ({"Unsubscribed": ["yes", ""], "accepts_marketing": ["yes", "yes"]}, "no"),
        ({"Unsubscribed": ["", "no"], "accepts_marketing": ["no", ""]}, "no"),
        ({"Unsubscribed": ["", "no"], "accepts_marketing": ["", ""]}, ""),
        ({"accepts_marketing": ["no", "yes"]}, "yes"),
        ({"accepts_marketing": ["yes", ""]}, "yes"),
    ],
)
def test_a_blank_is_no_answer_in_any_consent_column(orders, answers, consent, tmp_path, read_csv):
    orders = orders.drop(columns="accepts_marketing")
    orders.loc[100] = ["c0", "2025-03-28", 5, "paid", "c0@example.com"]
    for column, (first, later) in answers.items():
        orders[column] = [first, *["no" if column == "Unsubscribed" else "yes"] * 99, later]
    save(segment(orders, 2), tmp_path, ["klaviyo"])
    assert read_csv(tmp_path / "customers.csv").set_index("customer_id")["consent"]["c0"] == consent
    assert len(listed(tmp_path, read_csv)) == 99 + (consent == "yes")


def test_a_refusal_that_a_filter_leaves_out_of_a_customer_table_still_bars_the_address(tmp_path, read_csv):
    rows = [(f"c{i}", i + 1, 10 * i + 5, f"c{i % 20}@example.com", "no" if i == 20 else "yes") for i in range(21)]
    table = pd.DataFrame(rows, columns=["customer", "frequency", "monetary", "email", "accepts_marketing"])
    save(segment(table, 2, exclude={"customer": "c20"}), tmp_path, ["klaviyo"])
    assert listed(tmp_path, read_csv) == {f"c{i}@example.com" for i in range(1, 20)}


@pytest.mark.parametrize(("later_says", "is_listed"), [(None, False), ("", False), ("no", True)])
def test_a_refusal_outlasts_a_later_export_that_does_not_answer(orders, later_says, is_listed, tmp_path, read_csv):
    orders = orders.drop(columns="accepts_marketing").rename_axis("order_id").reset_index()
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    orders[orders["date"] < "2025-03-20"].assign(unsubscribed="yes").to_csv(first, index=False)
    later = orders[orders["date"] > "2025-03-10"]
    (later if later_says is None else later.assign(unsubscribed=later_says)).to_csv(second, index=False)
    save(result := segment([first, second], 2), tmp_path, ["klaviyo"])
    assert ("c15@example.com" in listed(tmp_path, read_csv)) == is_listed
    assert ("is missing from “second.csv”" in " ".join(result.data.source.notes)) == (later_says is None)
