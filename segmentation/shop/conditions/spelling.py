"""Names and values as they were typed, held against those that the data has."""

import difflib
from collections.abc import Callable, Container, Mapping

import pandas as pd

from segmentation.common.database import Database, literal
from segmentation.common.formatting import listed, quoted
from segmentation.errors import SegmentationError
from segmentation.shop.conditions.condition import Condition
from segmentation.shop.conditions.sql import is_digest
from segmentation.shop.vocabulary import squash

ValuesOf = Callable[[Condition], pd.Series | None]
"""For a comparison, the values that its column has, or None where they are not text."""

_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}


def find_column(typed: str, known: Mapping[str, str]) -> str | None:
    """`known` gives the column for each way to name it. Case, spaces and accents count only to break a tie."""
    loosely = (column for written, column in known.items() if squash(written) == squash(typed) != "")
    return known.get(typed) or next(loosely, None)


def no_such_column(typed: str, known: Mapping[str, str]) -> SegmentationError:
    plainest = {column: written for written, column in reversed(list(known.items()))}
    lowered = {written.lower(): written for written in reversed(list(known))}
    close = difflib.get_close_matches(typed.lower(), lowered, 1, 0.75)
    advice = f"Did you mean {quoted(lowered[close[0]])}?" if close else "Use one of these:"
    columns = (
        ""
        if close
        else f" {listed([quoted(plainest[column]) for column in dict.fromkeys(known.values())], 'or', most=40)}."
    )
    return SegmentationError(f"A condition asks for {quoted(typed)}, and there is no such column. {advice}{columns}")


def folded_sql(text: str) -> str:
    """For DuckDB: text without its case and accents, as people search for it."""
    plain = f"lower(strip_accents({text}))"
    for letter, spelt in _LETTERS.items():
        plain = f"replace({plain}, '{letter}', '{spelt}')"
    return f"CASE WHEN strlen({text}) = length({text}) THEN lower({text}) ELSE {plain} END"


def check_values(condition: Condition, values_of: ValuesOf, trusted: Container[object] = ()) -> list[str]:
    """A note for each value that no row has. One that is nearly a real value is a slip, and stops the work."""
    notes = []
    for comparison in condition.comparisons():
        typed = [str(value).strip() for value in comparison.values if value != "" and not is_digest(value)]
        if comparison.test != "in" or not typed or (values := values_of(comparison)) is None:
            continue
        database = Database(known=pd.DataFrame({"value": values.astype("str")}), typed=pd.DataFrame({"value": typed}))
        absent = database.column("SELECT value FROM typed ANTI JOIN known ON lower(typed.value) = lower(known.value)")
        for value in absent[:20]:
            if value not in trusted and (near := database.column(_near_sql(value))):
                raise SegmentationError(
                    f"No row has {quoted(value)} in {quoted(comparison.column)}. Did you mean {quoted(near[0])}?"
                )
        if absent:
            notes.append(
                f"No row has {listed(list(map(quoted, sorted(absent))), 'or')} in {quoted(comparison.column)}."
            )
    return notes


def _near_sql(typed: str) -> str:
    """Short codes, and ids with other digits, are other values and no slips."""
    slips = 0 if len(typed) < 4 else 1 if len(typed) < 10 else 2
    ours, theirs = (f"regexp_replace({folded_sql(text)}, '[^\\pL\\pN]', '', 'g')" for text in (literal(typed), "value"))
    return f"""SELECT value FROM (
            SELECT value, {ours} AS ours, {theirs} AS theirs FROM known WHERE abs(length(value) - {len(typed)}) <= 4
        ) WHERE regexp_replace(ours, '\\D', '', 'g') = regexp_replace(theirs, '\\D', '', 'g')
            AND damerau_levenshtein(ours, theirs) <= {slips}
        ORDER BY damerau_levenshtein(ours, theirs), value LIMIT 1"""


def search_sql(values: str, words: str, most: int) -> str:
    """The commonest that hold some words, from a query that gives each `value` and its `size`."""
    value, wanted = folded_sql("value"), folded_sql(literal(words.strip()))
    return f"""SELECT value, size FROM ({values}) WHERE contains({value}, {wanted})
        ORDER BY {value} = {wanted} DESC, size DESC, value LIMIT {int(most)}"""
