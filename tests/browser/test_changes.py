import os
from pathlib import Path

import pandas as pd

import segmentation
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM


def test_from_saving_a_model_to_a_list_of_movers(page, rfm_sample, tmp_path, read_csv):
    page.type(page.control("name:0"), "Gold")
    model = page.download("Save model")
    segmentation.save(rfm_sample.edit("VIP", name="Gold"), tmp_path)
    later = pd.read_csv(SAMPLE_RFM)
    later.loc[:2, ["recency_days", "frequency", "monetary"]] = [300, 1, 50]
    later[:-1].to_csv(tmp_path / "later.csv", index=False)

    page.upload(tmp_path / "later.csv", model)
    assert "Frozen model" in page.text("#badges")
    assert page.names == ["Gold", "Regular", "Dormant"]
    page.tab("Changes")
    assert page.text("#decision").startswith("Keep the model")
    assert "Open the customers.csv" in page.text("#changes-section")
    assert "order export" in page.text("#months")

    page.upload(tmp_path / "customers.csv", to="previous")
    assert page.text("#changes-section .finding").startswith("3 customers slipped out of “Gold”")
    assert "199 now. 1 from then is not in this file." in page.text("#changes-section")
    movers = read_csv(page.download("Download moves"))
    assert sorted(movers["customer_id"][movers["to"] == "Dormant"]) == ["C0000", "C0001", "C0002"]

    page.press("Refit and keep names")
    assert "Refitted" in page.text("#badges")
    assert "3 moved because they changed" in page.text("#changes-section")
    assert page.press("Fit afresh").tab("Overview").names == ["VIP", "Regular", "Dormant"]


def test_an_order_file_alone_is_wound_back(blank_page, shop, read_csv):
    page = blank_page.start().tab("Changes").press("3 months earlier")
    assert "since 30 Sep 2025" in page.text("#changes-section .finding")
    assert [line["y"][-1] for line in page.figure("#months")] == shop.segments["customers"].tolist()
    moves = read_csv(page.download("Download moves"))
    assert len(moves) == len(segmentation.compare(shop, since="2025-09-30").moves)
    slipped = segmentation.compare(shop, since="2025-09-30").table.loc["VIP", "Regular"]
    page.click(page.find('[title="List these customers: VIP to Regular"]'))
    assert f"{slipped:,} " in page.text(".view.customers")


def test_a_model_waits_for_its_data_and_a_damaged_one_changes_nothing(page, tmp_path):
    ages = pd.DataFrame({"customer": list("abcd"), "age": [20, 22, 60, 62]})
    ages.to_csv(tmp_path / "ages.csv", index=False)
    segmentation.save_model(segmentation.segment(ages, 2).model, tmp_path / "model.json")
    (tmp_path / "cut.json").write_text('{"format_version": 1')

    assert "damaged" in page.upload(tmp_path / "cut.json").text("#message")
    assert "Model open" in page.upload(tmp_path / "model.json").text("#badges")
    assert "Frozen model" in page.upload(tmp_path / "ages.csv").text("#badges")
    (tmp_path / "other.csv").write_bytes(SAMPLE_RFM.read_bytes())
    assert "does not suit this file" in page.upload(tmp_path / "other.csv").text("#message")
    assert page.names == ["VIP", "Regular", "Dormant"]


def test_people_who_are_left_out_show_by_name_and_are_kept_as_digests(page, tmp_path):
    (orders := tmp_path / "orders.csv").write_bytes(SAMPLE_ORDERS.read_bytes())
    fitted = segmentation.segment(orders, 3, exclude={"email": "c0001@example.com"})
    segmentation.save_model(fitted.model, tmp_path / "model.json")
    page.upload(orders, tmp_path / "model.json").press("Fit afresh")
    assert "c0001@example.com" in page.text("#filter-chips")
    [remembered] = Path(os.environ["SEGMENTATION_HOME"]).rglob("*.json")
    assert "md5:" in remembered.read_text()
    assert "c0001" not in remembered.read_text()
    assert "c0001@example.com" in page.upload(orders).text("#filter-chips")
