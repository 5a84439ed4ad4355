import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import segmentation
from segmentation import SegmentationError, load_model
from segmentation.analyses.drift import wording
from segmentation.common.resources import SAMPLE_ORDERS, SAMPLE_RFM
from segmentation.segments.model import distribution

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "model_v1.json"


def test_a_saved_model_opens_as_it_was(shop, tmp_path):
    model = shop.edit("VIP", name="Größte Kunden").model
    segmentation.save_model(model, tmp_path / "model.json")
    assert load_model(tmp_path / "model.json") == model


def test_version_1_still_opens_and_gives_the_same_segments():
    """Never write this fixture again: it stands for the files that people have kept."""
    scored = segmentation.score(VERSION_1, SAMPLE_RFM)
    assert scored.customers["segment"].tolist().count("Asleep") == 60
    assert repr(scored) == "<Segmentation: VIP 60, Regular 80, Asleep 60>"
    assert not segmentation.drift(scored).refit


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 3', "newer release"),
        ('"format_version": 1', '"format_version": true', "not a model file"),
        ('"scaling": "log"', '"scaling": "log"}', "not JSON"),
        ('"scales"', '"scale"', "“scales” is missing"),
        ('"#E69F00"', '"red; background: url(x)"', "“segments.0.colour” is not valid"),
        ('"Asleep"', '"vip"', "its own name"),
        ('"lookback": null', '"lookback": -1', "“lookback” is not valid"),
        ('"shift": ', '"shift": NaN, "was": ', "“scales.0.shift” is not valid"),
        ('"Asleep"', '" "', "“segments.2.name” is not valid"),
        ('"Asleep"', r'"A\u001b[2J"', "“segments.2.name” is not valid"),
    ],
)
def test_a_bad_file_says_what_is_wrong(tmp_path, old, new, message):
    (tmp_path / "model.json").write_text(VERSION_1.read_text().replace(old, new, 1))
    with pytest.raises(SegmentationError, match=message):
        load_model(tmp_path / "model.json")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SegmentationError, match=r"Cannot open the model .*absent"):
        load_model(tmp_path / "absent.json")


def places(node):
    for key in list(node) if isinstance(node, dict) else range(min(3, len(node))) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def test_any_damage_gives_a_working_model_or_our_message(rfm_sample, tmp_path):
    from segmentation.segments.scoring import place

    chance, path, opened = random.Random(1), tmp_path / "model.json", 0
    junk = [None, True, -1, 0, 1e308, 1e-320, 10**400, float("nan"), "", "x", "\ud800", "\0", [], [[]], {}, {"a": 1}]
    for _ in range(800):
        content = json.loads(VERSION_1.read_text())
        node, key = chance.choice(list(places(content)))
        if chance.random() < 0.2:
            del node[key]
        else:
            node[key] = chance.choice(junk)
        written = bytearray(json.dumps(content).encode())
        if chance.random() < 0.2:
            written[chance.randrange(len(written))] = chance.randrange(256)
        path.write_bytes(written[: chance.randrange(len(written))] if chance.random() < 0.05 else written)
        try:
            model = load_model(path)
        except SegmentationError:
            continue
        opened += 1
        assert model.to_json().encode()
        scored = place(model, rfm_sample.data)
        assert scored.segments["customers"].sum() == 200
        assert wording.state(scored)
    assert 20 < opened < 400


def test_the_baseline_holds_no_customers_value():
    spend = np.random.default_rng(0).lognormal(5, 1, 500).round(2)
    edges = distribution("monetary", spend).edges
    assert not set(edges) & set(spend)
    assert min((spend < edges[0]).sum(), (spend > edges[-1]).sum()) >= 10
    assert distribution("monetary", spend[:19]).edges == ()


@pytest.mark.parametrize(("column", "value"), [("email", "C0001@example.com"), ("customer_id", "C0001")])
def test_people_who_are_left_out_are_saved_as_digests_and_still_left_out(column, value):
    fitted = segmentation.segment(SAMPLE_ORDERS, 3, exclude={column: value})
    assert "c0001" not in fitted.model.to_json().lower()
    scored = segmentation.score(fitted.model, SAMPLE_ORDERS)
    assert "C0001" not in set(scored.customers["customer_id"])
    pd.testing.assert_frame_equal(scored.customers, fitted.customers)
