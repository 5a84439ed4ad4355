"""A customer table's recency, frequency, spend and profit, and which of its other numbers can be features."""

from collections.abc import Sequence

import pandas as pd

from segmentation.common.formatting import listed, quoted
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.roles import headings
from segmentation.intake.roles.arithmetic import HOLDS, plus, times
from segmentation.intake.roles.finder import Finder, Option, spare_columns
from segmentation.intake.values.dates import day_shaped
from segmentation.intake.values.numbers import is_number
from segmentation.shop.choices import ROLES, TABLE_ROLES, Roles
from segmentation.shop.features import RFM

MANY_FEATURES, A_HANDFUL = 8, 6
_RARE = 0.1


def find_figures(finder: Finder) -> None:
    profile, given = finder.profile, set(finder.roles)

    def is_whole(header: str) -> bool:
        return profile[header].is_whole and (profile[header].is_plain or not profile[header].is_money)

    days = finder.named("recency", "days", "letter", where=lambda h: finder.is_numeric(h) or profile[h].kind == "date")
    finder.take("recency", days or finder.named("recency", where=lambda header: profile[header].mostly(day_shaped)))
    finder.take("frequency", finder.named("frequency", "plain", where=finder.is_numeric))
    finder.take("frequency", finder.named("frequency", where=is_whole))
    finder.choose("monetary", finder.named("monetary", where=finder.is_numeric))
    if finder.found().keys() & TABLE_ROLES.keys():
        finder.take("profit", finder.named("profit", "plain", where=lambda header: profile[header].is_money))
    if "recency" not in given and finder.roles.get("recency") and finder.is_numeric(finder.roles["recency"][0]):
        _check_recency(finder, given)
    if len(finder.text.headers) > MANY_FEATURES or len(finder.found().keys() & TABLE_ROLES.keys()) == 2:
        counts = finder.all_named("frequency", headings.HINT, where=lambda h: is_whole(h) and not finder.is_flag(h))
        _add_up(finder, "frequency", counts)
        _add_up(finder, "monetary", finder.all_named("monetary", headings.HINT, where=finder.is_measure))


def _check_recency(finder: Finder, given: set[str]) -> None:
    """Two common tables have a `recency` that is high for good customers, the opposite of ours."""
    profile, recency = finder.profile, finder.roles["recency"][0]
    figures = {role: finder.roles[role] for role in TABLE_ROLES if finder.roles.get(role) and role not in given}
    as_it_is = Option({"recency": (recency,)}, "It is the days since the last order")
    columns = [profile[headers[0]] for headers in figures.values()]
    if len(columns) == 3 and all(c.filled >= 20 and c.is_whole and set(c.numbers) <= {1, 2, 3, 4, 5} for c in columns):
        shown = listed([quoted(headers[0]) for headers in figures.values()])
        question = f"{shown} run from 1 to 5, so they look like scores. Is the recency a number of days?"
        finder.ask("recency", question, [Option(dict.fromkeys(figures, ()), "They are scores"), as_it_is])
    for frequency in finder.roles.get("frequency", ())[:1]:
        zeros = profile[recency].zeros
        alike = zeros > 0.02 and abs(zeros - profile[frequency].zeros) < 0.005
        if finder.named("lifetimes_age") or (alike and profile.correlation(times(recency), times(frequency)) > 0.5):
            question = (
                f"This looks like a summary made by the package lifetimes, in which {quoted(recency)} is the time from "
                "the first order to the last, and the frequency leaves out the first order. Open the orders instead, "
                "if you have them. Is the recency the time since the last order?"
            )
            left = Option({"recency": (), "frequency": ()}, "It is not: use both as plain numbers", "no recency")
            finder.ask("recency", question, [left, as_it_is])


def _add_up(finder: Finder, role: str, parts: list[str]) -> None:
    """Spend by department, or orders by channel. One of the columns may already be the sum of the others."""
    if role in finder.roles or not parts or not (parts[1:] or finder.found().keys() & TABLE_ROLES.keys()):
        return
    if len(parts) > 2:
        largest = max(parts, key=lambda header: finder.profile.mean(times(header)))
        if finder.profile.equal([(largest, plus(*(part for part in parts if part != largest)))])[0] >= HOLDS:
            parts = [largest]
    what, shown = ROLES[role].lower(), listed([quoted(part) for part in parts], most=6)
    question = f"Do {shown} add up to" if parts[1:] else f"Is {shown}"
    apart = Option({role: ()}, f"No column gives the {what}", "they stay features of their own")
    finder.ask(role, f"{question} each customer's {what}?", [finder.option(role, *parts), apart])


def numeric_columns(text: TextTable, roles: Roles) -> list[str]:
    """The columns of a customer table, beside its figures, that can be features. The parts of a sum can."""
    whole = {role: headers for role, headers in roles.items() if not (role in TABLE_ROLES and headers[1:])}
    return [header for header in spare_columns(text, whole) if _measures_something(text, header)]


def starting_features(table: pd.DataFrame, features: Sequence[str]) -> list[str]:
    """What to segment on until the analyst chooses. A code or a rare flag would split off a segment by itself."""
    top = table.iloc[:: 1 + len(table) // 20_000]
    shares = {feature: top[feature].value_counts(normalize=True) for feature in features}

    def is_measure(feature: str) -> bool:
        values = shares[feature]
        is_code = headings.fits("coded", feature) and (values.index % 1 == 0).all() and len(values) <= 30
        return feature in RFM or not (is_code or (len(values) <= 2 and values.min() < _RARE))

    kept = [*filter(is_measure, features)] or list(features)
    if len(kept) <= MANY_FEATURES:
        return kept
    # A blank would leave its customer out, and a number that most share says little.
    ranked = sorted(
        kept,
        key=lambda f: (
            f not in RFM,
            top[f].isna().mean() > 0.05,
            not headings.fits("monetary", f),
            shares[f].max() > 0.5,
        ),
    )
    return [feature for feature in kept if feature in ranked[:A_HANDFUL]]


def _measures_something(text: TextTable, header: str) -> bool:
    column = text.profile[header]
    if headings.is_label(header) or column.kind == "date" or not (column.is_plain or column.mostly(is_number, 0.7)):
        return False
    is_index = headings.is_row_number(header, text.headers)
    return not (column.is_unique and column.is_whole and (is_index or (column.numbers_the_rows and column.filled > 50)))
