import json
import random
from contextlib import suppress
from dataclasses import asdict
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from segmentation.analyses.customers.facts import Facts
from segmentation.common.database import Database, name
from segmentation.errors import SegmentationError
from segmentation.shop.conditions import Column, Condition, all_of, any_of, compare, parse, sentence, to_sql

KINDS = {"Country": "text", "Unit Price": "number", "Date": "date", "overdue": "flag", "zip": "text"}
ROWS = pd.DataFrame(
    {
        "row": [0, 1, 2, 3],
        "Country": ["France", "Côte d'Ivoire", None, "50% FRANCE"],
        "Unit Price": [0.1, 100, -3, None],
        "Date": [date(2025, 1, 31), date(2025, 2, 1), date(2025, 3, 1), None],
        "overdue": [True, False, None, True],
        "zip": ["01234", "1234", "AB1", None],
    }
)


def kept(text):
    sql = to_sql(parse(text), lambda each: Column(name(each.column), KINDS[each.column]))
    return Database(t=ROWS).column(f"SELECT row FROM t WHERE {sql} ORDER BY 1")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Country = 'france'", [0]),
        ("Country <> 'France'", [1, 2, 3]),
        ("Country not in ('France', 'CÔTE D''IVOIRE')", [2, 3]),
        ("Country is null", [2]),
        ("Country is not null and not overdue", [1]),
        ("Country contains 'fran'", [0, 3]),
        ("Country not contains '%'", [0, 1, 2]),
        ("Country like 'fr%' or Country like '%ivoire'", [0, 1]),
        ("Country not like '%an%'", [1, 2]),
        ('"Unit Price" = 0.1', [0]),
        ('100 > "Unit Price"', [0, 2]),
        ('"Unit Price" not between -3 and 0.1', [1, 3]),
        ("Date between '2025-02-01' and date '2025-03-01'", [1, 2]),
        ("overdue = 'yes' and (zip = 01234 or zip = 1234)", [0]),
        ("zip > 1000", [0, 1]),
    ],
)
def test_a_condition_keeps_the_rows_that_it_says(text, rows):
    assert kept(text) == rows


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Country = France",
        "Unit Price < 100",
        "Country = 'France",
        "Country = 'a'; select 1",
        "Country = 'a' -- and more",
        "Country in (select 1)",
        "Country in ()",
        "lower(Country) = 'a'",
        "1 = 1",
        "zip = 1 + 1",
        "zip = 1e999",
        "zip = null",
        "Country like 'a%b'",
        "(" * 3000 + "zip = 1" + ")" * 3000,
        "Date > '31/01/2025'",
        "\"Unit Price\" > 'many'",
    ],
)
def test_anything_else_is_refused_with_a_message(text):
    with pytest.raises(SegmentationError, match=r"Write it like|Compare"):
        kept(text)


def test_a_sentence_is_in_the_analysts_units():
    said = sentence(parse("average_order >= 1250.5 and (Date < '2025-03-01' or not product = 'Mug')"), "GBP")
    assert said == "Average order is at least £1,250.50 and (Date is before 1 Mar 2025 or Never bought Mug)"


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1, max_size=6)
COLUMNS = TEXT | st.sampled_from(["order", "current_date", "segment", "first_order", "a.b"])
VALUES = TEXT | st.integers(-(10**20), 10**20) | st.floats(allow_nan=False, allow_infinity=False)
CONDITIONS = st.recursive(
    st.builds(compare, COLUMNS, st.sampled_from(["in", "<", ">="]), VALUES)
    | st.builds(compare, COLUMNS, st.sampled_from(["in", "between"]), VALUES, VALUES)
    | st.builds(compare, COLUMNS, st.sampled_from(["contains", "starts_with", "ends_with"]), TEXT)
    | st.builds(compare, COLUMNS, st.just("blank")),
    lambda inner: (
        st.lists(inner, max_size=3).map(all_of) | st.lists(inner, max_size=3).map(any_of) | inner.map(lambda c: ~c)
    ),
    max_leaves=6,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(CONDITIONS)
def test_the_text_form_and_the_stored_form_give_the_condition_back(condition):
    assert parse(str(condition)) == condition
    assert TypeAdapter(Condition).validate_json(json.dumps(asdict(condition)), strict=True) == condition


def test_scrambled_conditions_give_a_result_or_an_error_of_ours(rfm_sample):
    rng, facts = random.Random(0), Facts(rfm_sample)
    pieces = """segment monetary unusual "a""b" 'VIP' '' '%' '2025-13-01' 1 -0.5 1e999 007 0x1 null true
        ( ) , = <> < >= in is not and or between like
        ilike contains starts_with( select from * ; -- /* ' " \\ :: date [ ] . $1 ? \0 é""".split()
    seeds = ["segment in ( 'VIP' , 'x' ) or not monetary between 1 and 50", "frequency >= 2 and segment contains 'i'"]
    understood = 0
    for _ in range(3000):
        words = rng.choice(seeds).split()
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(words) + 1)
            words[at : at + rng.randint(0, 2)] = rng.choices(pieces, k=rng.randint(0, 2))
        with suppress(SegmentationError):
            assert 0 <= facts.count(" ".join(words)) <= 200
            understood += 1
    assert understood > 100


def test_a_stored_condition_is_checked():
    with pytest.raises(ValidationError):
        TypeAdapter(Condition).validate_python({"test": "between", "column": "a", "values": [1]})
