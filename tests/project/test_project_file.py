import inspect
import io
import json
import random
import zipfile
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import pytest
from click.testing import CliRunner

import segmentation
from segmentation import SegmentationError
from segmentation.cli import main
from segmentation.project.storage import archive
from segmentation.shop.choices import Choices

FIXTURE = Path(__file__).parents[1] / "fixtures" / "project_v1.shop"


def command(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def repacked(tmp_path):
    """The fixture, after `change(document, members)`."""

    def pack(change):
        with zipfile.ZipFile(FIXTURE) as original:
            members = {name: original.read(name) for name in original.namelist()}
        change(document := json.loads(members.pop("project.json")), members)
        with zipfile.ZipFile(tmp_path / "changed.shop", "w", zipfile.ZIP_DEFLATED) as changed:
            for name, content in ({"project.json": json.dumps(document)} | members).items():
                changed.writestr(name, content)
        return tmp_path / "changed.shop"

    return pack


def test_version_1_opens_for_a_colleague_who_is_told_what_it_holds(server):
    tab = server().tab().open(FIXTURE)
    assert "holds customers' data" in tab.message
    assert (tab.names[0], tab.result.k, len(tab.result.data.choices.where)) == ("Stars", 3, 1)
    assert tab.customers["c35"][1:] == (6, 542)
    project = tab.project
    assert (project.audiences[0].name, project.campaigns[0].name, project.story.title) == ("Away", "Summer", "Our year")
    assert tab.undo_addition().names[0] == "Stars"


def test_a_month_on_the_command_line(export, tmp_path, read_csv):
    shop, june, later = tmp_path / "my.shop", tmp_path / "june", tmp_path / "later"
    spring, rest = export("spring.csv", last="2025-06-30"), export("rest.csv", "2025-06-01")
    assert "holds customers' data" in command("fit", spring, "--k", 3, "--out", june, "--save-project", shop).output
    saved = shop.read_bytes()
    spring.unlink()

    command("run", shop, "--out", later)
    assert (later / "customers.csv").read_bytes() == (june / "customers.csv").read_bytes()
    assert not (later / "moves.csv").exists()

    command("run", shop, rest, "--out", later)
    scored = tmp_path / "scored"
    command("score", june / "model.json", export("all.csv"), "--previous", june / "customers.csv", "--out", scored)
    for name in ("customers.csv", "moves.csv"):
        assert read_csv(later / name).equals(read_csv(scored / name))
    assert shop.read_bytes() == saved

    command("run", shop, rest, "--out", later, "--save-project", shop)
    assert command("run", shop, rest, "--out", later).exit_code == 0
    assert read_csv(later / "customers.csv").equals(read_csv(scored / "customers.csv"))


def test_a_project_takes_the_place_of_no_other_file(export, tmp_path):
    done = command("run", FIXTURE, "--save-project", file := export("july.csv"), "--out", tmp_path / "out")
    assert (done.exit_code, file.read_text()[:11]) == (1, "customer_id")
    assert not (tmp_path / "out").exists()


def test_python_saves_a_dataframe_with_its_names_and_a_refit(orders, tmp_path):
    result = segmentation.segment(orders[:90], 3).edit("VIP", name="Stars")
    segmentation.save_project(result, tmp_path / "my.shop")
    refitted = segmentation.refit(segmentation.run(tmp_path / "my.shop", orders[80:]))
    assert refitted.customers["frequency"].sum() == len(orders)
    segmentation.save_project(refitted, tmp_path / "my.shop")
    again = segmentation.run(segmentation.load_project(tmp_path / "my.shop"))
    assert "Stars" in again.model.names
    assert again.customers.equals(refitted.customers)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda document, _: document.update(format_version=2), "newer release"),
        (lambda document, _: document["project"].update(k="many"), "damaged"),
        (lambda document, _: document["project"]["sources"][0].update(name="../x.csv"), "damaged"),
        (lambda document, _: document["project"].update(sources=[str(FIXTURE)]), "damaged"),
        (lambda _, members: members.update({"../x": b""}), "leads outside"),
        (lambda _, members: members.popitem(), "lacks its file"),
        (lambda _, members: members.update(dict.fromkeys(members, b"a,b")), "was changed"),
        (lambda _, members: members.update(large=bytes(10**6 + 1)), "larger than the limit"),
    ],
)
def test_a_bad_file_is_refused_clearly(repacked, monkeypatch, tmp_path, change, said):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 10**6)
    done = command("run", repacked(change), "--out", tmp_path / "out")
    assert done.exit_code == 1
    assert said in done.stderr


def test_damaged_bytes_give_only_our_own_errors(tmp_path):
    chance, original, refused = random.Random(1), FIXTURE.read_bytes(), 0
    for _ in range(400):
        content = io.BytesIO(original)
        content.seek(chance.choice([chance.randrange(len(original)), len(original) - chance.randrange(400)]))
        content.truncate() if chance.random() < 0.2 else content.write(chance.randbytes(chance.randint(1, 4)))
        (tmp_path / "my.shop").write_bytes(content.getvalue())
        try:
            segmentation.load_project(tmp_path / "my.shop")
        except SegmentationError:
            refused += 1
    assert refused > 200


def test_odd_values_give_only_our_own_errors(repacked):
    chance, opened = random.Random(2), 0
    odd = [
        None,
        True,
        -1,
        0,
        10**30,
        1e308,
        float("nan"),
        "",
        "x",
        "'",
        "\ud800",
        "0001-01-01",
        "9999-12-31",
        [],
        [[]],
        {},
    ]

    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            if key not in ("distributions", "forecast"):
                yield from places(value[key])

    def spoil(document, _):
        holder, key = chance.choice(list(places(document)))
        holder[key] = chance.choice(odd)

    for _ in range(150):
        with suppress(SegmentationError):
            opened += len(segmentation.run(repacked(spoil)).customers) > 0
    assert 0 < opened < 150


@pytest.mark.parametrize("name", ["segment", "score", "run", "measure", "segment_warehouse"])
def test_every_keyword_is_named_and_a_misspelt_one_is_refused(name):
    function = getattr(segmentation, name)
    assert name in dir(segmentation)
    options = {option.name for option in main.commands["fit"].params} & {field.name for field in fields(Choices)}
    assert {"sheet", "where"} < options <= inspect.signature(function).parameters.keys()
    with pytest.raises(TypeError, match="Did you mean 'date_order'"):
        function("orders.csv", dateorder="dmy")
