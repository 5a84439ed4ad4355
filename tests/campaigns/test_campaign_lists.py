import hashlib
import json
from dataclasses import replace

import pandas as pd
import phonenumbers
import pytest
from click.testing import CliRunner

import segmentation
from segmentation import SegmentationError
from segmentation.campaigns import places, tools
from segmentation.campaigns.addresses import addresses
from segmentation.cli import main
from segmentation.common.resources import SAMPLE_ORDERS

TOOLS = ["klaviyo", "mailchimp", "google", "meta"]


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def shop_of(*people):
    """These people in falling order of spend. The last is Dormant, and the others are VIPs."""
    rows = [
        {"customer_id": f"c{i}", "recency_days": 5, "frequency": 9, "monetary": 900 - i} | person
        for i, person in enumerate(people)
    ]
    rows[-1] |= {"recency_days": 300, "frequency": 1, "monetary": -5}
    return segmentation.segment(pd.DataFrame(rows), k=2)


@pytest.fixture
def export(tmp_path, read_csv):
    def lists(result, tool, **options):
        segmentation.save(result, tmp_path, [tool], **options)
        files = [tmp_path / tool / f"{name}.csv" for name in result.model.names]
        return pd.concat([read_csv(file) for file in files if file.exists()], ignore_index=True)

    return lists


@pytest.fixture
def campaign(tmp_path):
    return lambda: json.loads((tmp_path / "summary.json").read_bytes())["campaign"]


def test_every_list_holds_exactly_those_who_agreed_and_are_not_held_out(shop, tmp_path, read_csv):
    segmentation.save(shop, tmp_path, [*TOOLS, "segments"], holdout=10)
    groups = read_csv(tmp_path / "holdout.csv")
    held = shop.customers["customer_id"].isin(groups["customer_id"][groups["group"] == "holdout"])
    for name, size in zip(shop.model.names, shop.segments["customers"], strict=True):
        own = shop.customers["segment"] == name
        wanted = shop.customers[own & (shop.customers["consent"] == "yes") & ~held]
        klaviyo, mailchimp, google, meta = (read_csv(tmp_path / tool / f"{name}.csv") for tool in TOOLS)
        assert list(klaviyo["Email"]) == list(mailchimp["Email Address"]) == list(wanted["email"])
        assert list(google["Email"]) == list(meta["email"]) == list(map(sha, wanted["email"]))
        assert set(mailchimp["Tags"]) == set(klaviyo["Customer Segment"]) == {name}
        assert list(meta["value"].astype(float)) == pytest.approx(list(wanted["monetary"].clip(0)))
        days = pd.Timestamp(shop.data.as_of) - pd.to_datetime(klaviyo["Last Order Date"], format="%Y-%m-%d")
        assert list(days.dt.days) == list(wanted["recency_days"])
        assert list(klaviyo["Orders"]) == list(wanted["frequency"].astype(int).astype(str))
        plain = read_csv(tmp_path / "segments" / f"{name}.csv")
        assert (len(plain), list(plain["holdout"] == "yes")) == (size, list(held[own]))
        assert set(plain["consent"]) == {"yes", "no"}
    assert [(tmp_path / tool / "VIP.csv").read_bytes().split(b"\n")[0] for tool in TOOLS] == [
        b"Email,First Name,Last Name,Customer Segment,Last Order Date,Orders,Spend",
        b"Email Address,First Name,Last Name,Tags",
        b"Email,Phone,First Name,Last Name,Country,Zip",
        b"email,phone,fn,ln,zip,ct,st,country,value",
    ]


def test_hashes_match_googles_examples(export):
    """From Google's Data Manager formatting guide, and the tests of its Python library."""
    first = {"email": "  ALEXZ@example.com ", "phone": "(800)555-0100", "first_name": "GivenName"}
    first |= {"last_name": "FamilyName", "country": "United States", "zip": "2134"}
    others = [{"email": "cloudy.sanfrancisco+shopping@gmail.com"}, {"email": "user.name+NYC@Example.com"}]
    rows = export(shop_of(first, *others), "google")
    assert list(rows.iloc[0]) == [
        "509e933019bb285a134a9334b8bb679dff79d0ce023d529af4bd744d47b4fd8a",
        "fb4f73a6ec5fdb7077d564cdd22c3554b43ce49168550c3b12c547b78c517b30",
        "128a07bfe2df877c52076e60d7774cf5baaa046c5a6c48daf30ff43ecca2f814",
        "77762c287e61ce065bee5c15464012c6fbe088398b8057627d5577249430d574",
        "US",
        "02134",
    ]
    assert list(rows["Email"][1:]) == [sha("cloudysanfrancisco@gmail.com"), sha("user.name+nyc@example.com")]
    assert set(rows.iloc[1, 1:]) == {""}


def test_hashes_match_metas_examples(export):
    """From Meta's customer information parameters."""
    first = {"email": "John_Smith@gmail.com", "phone": "(650)555-1212", "first_name": "Mary", "last_name": "Valéry"}
    first |= {"zip": "94025-1234", "city": "Menlo Park", "state": "California", "country": "United States"}
    rows = export(shop_of(first, {"email": "a.b+c@gmail.com", "last_name": "O'Neil"}), "meta")
    assert list(rows.iloc[0]) == [
        "62a14e44f765419d10fea99367361a727c12365e2520f32218d505ed9aa0f62f",
        "e323ec626319ca94ee8bff2e4c87cf613be6ea19919ed1364124e16807ab3176",
        "6915771be1c5aa0c886870b6951b03d7eafc121fea0e80a5ea83beb7c449f4ec",
        "08e1996b5dd49e62a4b4c010d44e4345592a863bb9f8e3976219bac29417149c",
        *map(sha, ("94025", "menlopark", "ca")),
        "79adb2a2fce5c6ba215fe5f27f532d4e7edbac4b6a5e09e1ef3a08084a904621",
        "900.00",
    ]
    assert list(rows.iloc[1]) == [sha("a.b+c@gmail.com"), "", "", sha("oneil"), "", "", "", "", "0.00"]


def test_a_refusal_covers_everyone_at_that_address(export, campaign):
    people = [
        ("ann.lee@gmail.com", None, "yes"),
        ("AnnLee+shop@gmail.com", None, "no"),
        ("bo@example.com", "+1 650 555 0101", "yes"),
        ("cy@example.com", "+1 (650) 555-0101", "no"),
        (None, "+16505550101", "yes"),
        ("di@example.com", None, None),
        ("not an address", None, "yes"),
        ("ed@example.com", "+1 650 555 0102", "yes"),
        (None, "+1 650 555 0102", "yes"),
        (None, "+1 650 555 0103", "yes"),
        ("ED@example.com", None, "yes"),
    ]
    result = shop_of(*(dict(zip(("email", "phone", "accepts_marketing"), each, strict=True)) for each in people))
    rows = export(result, "mailchimp")
    assert rows[["Email Address", "Tags"]].to_numpy().tolist() == [["bo@example.com", "VIP"], ["ed@example.com", "VIP"]]
    assert list(campaign()["lists"]["mailchimp"].values()) == [2, 4, 0, 4, 1]
    assert export(result, "google")[["Email", "Phone"]].to_numpy().tolist() == [
        [sha("bo@example.com"), ""],
        [sha("ed@example.com"), sha("+16505550102")],
        ["", sha("+16505550103")],
    ]
    assert campaign()["lists"]["google"] == {
        "listed": 3,
        "no_consent": 5,
        "holdout": 0,
        "no_address": 1,
        "duplicate": 2,
    }


def test_an_address_shared_with_someone_held_out_is_not_listed(export, campaign, tmp_path, read_csv):
    result = shop_of(*({"email": f"home{i // 2}@example.com"} for i in range(60)))
    listed = set(export(result, "klaviyo", holdout=20)["Email"])
    customers = read_csv(tmp_path / "customers.csv")
    assert listed == set(customers["email"]) - set(customers["email"][customers["holdout"] == "yes"])
    assert "no consent column" in campaign()["notes"][1]


def test_the_holdout_is_a_share_of_each_segment_in_any_row_order(shop, tmp_path, read_csv):
    shuffled = segmentation.segment(read_csv(SAMPLE_ORDERS).sample(frac=1, random_state=1), k=3)
    for name, result in (("a", shop), ("b", shuffled)):
        segmentation.save(result, tmp_path / name, holdout=10)
    assert (tmp_path / "a/holdout.csv").read_bytes() == (tmp_path / "b/holdout.csv").read_bytes()
    for _, own in read_csv(tmp_path / "a/holdout.csv").groupby("segment"):
        for part in (own, own[own["reachable"] == "yes"]):
            assert abs((part["group"] == "holdout").sum() - len(part) / 10) <= 0.5


def test_the_holdout_is_those_with_the_lowest_hashes(rfm_sample, tmp_path, read_csv):
    segmentation.save(rfm_sample, tmp_path, holdout=10, campaign="Spring")
    vips = read_csv(tmp_path / "holdout.csv").query("segment == 'VIP'")
    lowest = sorted(vips["customer_id"], key=lambda customer: sha(f"Spring {customer}"))[:6]
    assert set(vips["customer_id"][vips["group"] == "holdout"]) == set(lowest)


def test_there_is_no_holdout_unless_asked_for(shop, tmp_path, read_csv):
    assert "holdout.csv" not in [file.name for file in segmentation.save(shop, tmp_path, ["klaviyo"])]
    assert "holdout" not in read_csv(tmp_path / "customers.csv")


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Maria de la Cruz", ["Maria", "de la Cruz"]),
        ("Mr. John A. Smith, Jr.", ["John", "Smith"]),
        ("Smith, John", ["John", "Smith"]),
        ("Cher", ["Cher", ""]),
        ("=\xa0=Ann\r\nLee", ["Ann", "Lee"]),
    ],
)
def test_a_full_name_is_split(name, parts):
    assert list(addresses(pd.DataFrame({"name": [name]}))[["first_name", "last_name"]].fillna("").iloc[0]) == parts


def test_lists_hold_neither_formulas_nor_guards(export):
    people = [{"email": "-ann@example.com", "first_name": "=1+1"}, {"email": "=x()@example.com"}, {"email": "o'b@x.ie"}]
    result = shop_of(*people).edit("VIP", name="Big, loyal")
    assert export(result, "mailchimp").to_numpy().tolist() == [
        ["-ann@example.com", "1+1", "", "Big - loyal"],
        ["o'b@x.ie", "", "", "Dormant"],
    ]


def test_phones_come_out_as_if_each_had_been_parsed():
    rows = [("011 15 2345-6789", "AR"), ("02966 15 423456", "AR"), ("02966 15 423457", "AR"), ("n/a", "US")]
    rows += [
        ("+44 (0)20 7946 0018", "US"),
        ("650 555 0100 ext. 12", "US"),
        ("555-0100", "US"),
        ("0049 30 901820", "GB"),
    ]
    for region in sorted(phonenumbers.SUPPORTED_REGIONS & set(places.countries())):
        for kind in (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE):
            if number := phonenumbers.example_number_for_type(region, kind):
                written = [phonenumbers.format_number(number, style) for style in range(3)]
                rows += [(text[:-1] + digit, region) for text in written for digit in "07"]
    found = addresses(pd.DataFrame(rows, columns=["phone", "country"]))["phone"]
    assert list(found.fillna("")) == [places.e164(*row) or "" for row in rows]


def test_a_phone_without_a_country_is_never_guessed(export, campaign):
    result = shop_of({"phone": "020 7946 0018"}, {"phone": "0044 20 7946 0019"})
    assert list(export(result, "meta")["phone"]) == [sha("442079460019")]
    assert campaign()["notes"][1].startswith("1 phone number could not be read")
    assert list(export(result, "meta", phone_country="uk")["phone"]) == [sha("442079460018"), sha("442079460019")]


def test_a_large_list_is_split_and_loses_nobody(shop, tmp_path, monkeypatch, read_csv):
    segmentation.save(shop, tmp_path, ["klaviyo"], segments=["vip"])
    whole = read_csv(tmp_path / "klaviyo/VIP.csv")
    monkeypatch.setitem(tools.TOOLS, "klaviyo", replace(tools.TOOLS["klaviyo"], most_bytes=10_000))
    segmentation.save(shop, tmp_path, ["klaviyo"], segments=["vip"])
    parts = sorted((tmp_path / "klaviyo").iterdir())
    assert [part.name for part in parts[:2]] == ["VIP.part1.csv", "VIP.part2.csv"]
    assert max(part.stat().st_size for part in parts) <= 10_000
    assert pd.concat(map(read_csv, parts), ignore_index=True).equals(whole)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"export": ["klaviyo"]}, "Klaviyo needs e-mail addresses"),
        ({"holdout": 0.1}, "For a tenth, give 10"),
        ({"holdout": float("nan")}, "from 1 to 50"),
        ({"segments": ["Whales"]}, "no segment “Whales”"),
        ({"phone_country": "Atlantis"}, "no country “Atlantis”"),
    ],
)
def test_a_refusal_writes_nothing(rfm_sample, tmp_path, options, said):
    with pytest.raises(SegmentationError, match=said):
        segmentation.save(rfm_sample, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_command_line_says_who_was_left_out(tmp_path):
    options = ["--export", "meta", "--holdout", "10", "--segment", "VIP", "--phone-country", "US"]
    run = CliRunner().invoke(main, ["fit", str(SAMPLE_ORDERS), "--out", str(tmp_path), *options])
    [file] = (tmp_path / "meta").iterdir()
    assert f"{len(file.read_bytes().splitlines()) - 1:,} of " in run.output
    assert all(words in run.output for words in ("without consent", "in the holdout", "This holdout would show a"))
