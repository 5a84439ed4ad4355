"""What to expect of each segment, and whom to contact."""

import numpy as np

from segmentation.analyses.forecast import wording
from segmentation.analyses.forecast.trial import Trial, trial
from segmentation.analyses.forecast.wording import Expected
from segmentation.common.formatting import about, count, day, money, percent
from segmentation.common.sections import NUMBER, Action, Bars, Cell, KeyFigure, Section, Series, Table, Unit
from segmentation.forecast.formulas import SPENT_LAST_YEAR, USUAL_GAP
from segmentation.forecast.outlook import outlook_of
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.shop.conditions import Group, compare
from segmentation.shop.features import CHANCE, EXPECTED_SPEND, OVERDUE, RECENCY
from segmentation.shop.filters import is_on_customers

LATE = Group("Overdue repeat customers", compare(OVERDUE, "in", "yes"))
_LISTED = 10
_METHOD = (
    "Each customer's pace of buying, their chance of having left and their usual order are estimated from their own "
    "orders, and from the whole shop's where they have few (the MBG/NBD and Gamma-Gamma models). Orders of one day "
    "count as one. A repeat customer is overdue when they have been silent for over three times their usual gap and "
    "over 14 days, and were last seen within a year."
)


def section(result: Segmentation) -> Section:
    outlook, tested, currency = result.outlook, tested_for(result), result.currency
    *each, total = expected(result)
    trusted = isinstance(tested, Trial) and tested.has_signal
    best = _most_promising(result) if trusted else None
    return Section(
        wording.headline(total, outlook.model.horizon, currency),
        lead=wording.lead(tested),
        caveat=f"The total was {wording.how_far_off(tested)}.",
        key_figures=[*_key_figures(total, tested, currency), *([best[0]] if best else [])],
        exhibits=[_bars(result, each), _table(result, each), *([_overdue(result)] if total.overdue else [])],
        notes=_notes(result, total),
        method=_METHOD,
        summary=wording.summary([*each, total], result.model.names, outlook.model, tested),
        actions=[*_win_back(total), *([best[1]] if best else [])] if trusted else [],
    )


def tested_for(result: Segmentation) -> Trial | str:
    return trial(result.outlook.panel, result.outlook.model.horizon)


def failed_its_test(result: Segmentation) -> bool:
    return isinstance(tested := tested_for(result), Trial) and not tested.has_signal


def expected(result: Segmentation) -> list[Expected]:
    """For each segment, and last for all customers."""
    table = result.outlook.table
    late = (table[OVERDUE] == "yes").to_numpy()
    values = [None, table[CHANCE], late]
    values += [table[EXPECTED_SPEND], table[SPENT_LAST_YEAR] * late] if EXPECTED_SPEND in table else []
    return wording.expected_from(
        np.array([np.bincount(result.labels, each, minlength=result.k + 1) for each in values], float).T
    )


def on_cards(result: Segmentation) -> tuple[list[float], str]:
    """Each segment's expected spend, unless the test found that it says nothing, and how far to trust it."""
    if failed_its_test(result):
        return [], wording.NO_SIGNAL
    spends = [one.spend or 0 for one in expected(result)[:-1]]
    return spends, f"Expected spend in the next {result.days_ahead} days. {wording.lead(tested_for(result))}"


def _key_figures(total: Expected, tested: Trial | str, currency: str | None) -> list[KeyFigure]:
    missed = "" if isinstance(tested, str) else wording.missed_by(tested.forecast_buyers / tested.actual_buyers - 1)
    buyers = f"of {total.customers:,}; " + (f"{missed} in the test" if missed else "not tested")
    found = [KeyFigure("Expected buyers", _buyers(total), buyers)]
    if total.spend is not None:
        found.insert(
            0, KeyFigure("Expected spend", money(total.spend, currency, short=True), wording.how_far_off(tested))
        )
    why = "silent for over three times their usual gap"
    return [*found, KeyFigure("Overdue", f"{total.overdue:,}", why, LATE if total.overdue else None)]


def _buyers(each: Expected) -> str:
    return f"{each.buyers:,.0f}"


def _most_promising(result: Segmentation) -> tuple[KeyFigure, Action] | None:
    """About a tenth of the customers, from a round figure up."""
    table = result.outlook.table
    by = EXPECTED_SPEND if EXPECTED_SPEND in table else CHANCE
    least = about(float(table[by].quantile(0.9)))
    chosen = table[by] >= least
    if not 0 < (size := int(chosen.sum())) <= len(table) / 2:
        return None
    group = Group("Most promising customers", compare(by, ">=", least))
    share = percent(table[by][chosen].sum() / table[by].sum())
    what = "spend" if by == EXPECTED_SPEND else "buyers"
    worth = about(float(table[by][chosen].sum())) if by == EXPECTED_SPEND else None
    ahead = f"expected in the next {result.outlook.model.horizon} days"
    why = f"They are {percent(size / len(table))} of the customers, and hold {share} of the expected {what}."
    text = "Give the most promising customers early access"
    action = Action(text, group.title, size, worth, ahead, group, urgency=1, why=why)
    return KeyFigure("Most promising", f"{size:,}", f"hold {share} of the expected {what}", group), action


def _win_back(total: Expected) -> list[Action]:
    text, spent = "Write to the repeat customers who are overdue", total.overdue_spent_last_year
    why = "They have ordered more than once, and have now been silent for over three times their usual gap."
    action = Action(text, LATE.title, total.overdue, spent, "spent in the last year", LATE, urgency=2, why=why)
    return [action] if total.overdue else []


def _bars(result: Segmentation, each: list[Expected]) -> Bars:
    spends = [one.spend for one in each if one.spend is not None]
    title, values = ("Expected spend", spends) if spends else ("Expected buyers", [round(one.buyers) for one in each])
    return Bars(
        f"{title} by segment",
        result.model.names,
        [Series(title, values)],
        Unit("money", result.currency) if spends else NUMBER,
        colours=[segment.colour for segment in result.model.segments],
    )


def _table(result: Segmentation, each: list[Expected]) -> Table:
    rows = []
    for segment, one in zip(result.model.segments, each, strict=True):
        members = compare("segment", "in", segment.name)
        late = Group(f"Overdue in {segment.name}", members & LATE.condition) if one.overdue else None
        row: list[str | Cell] = [Cell(segment.name, segment.colour, Group(segment.name, members)), _buyers(one)]
        row += [] if one.spend is None else [money(one.spend, result.currency, short=True)]
        rows.append([*row, Cell(f"{one.overdue:,}", group=late)])
    spend = [] if each[0].spend is None else ["Expected spend"]
    return Table("By segment", ["Segment", "Expected buyers", *spend, "Overdue"], rows)


def _overdue(result: Segmentation) -> Table:
    """In the order of what they did spend, which needs no forecast."""
    table, customers = result.outlook.table, result.data.table
    has_money = SPENT_LAST_YEAR in table
    worth = (table[SPENT_LAST_YEAR] if has_money else -table[USUAL_GAP])[table[OVERDUE] == "yes"]
    segments = [Cell(each.name, each.colour) for each in result.model.segments] + [Cell(NOT_SEGMENTED)]
    rows: list[list[str | Cell]] = []
    for row in worth.nlargest(_LISTED).index:
        who = str(customers["customer_id"].iloc[row])
        rows.append(
            [
                Cell(who, group=Group(f"Customer {who}", compare("customer_id", "in", who))),
                segments[result.labels[row]],
                *([money(table[SPENT_LAST_YEAR][row], result.currency)] if has_money else []),
                count(round(table[USUAL_GAP][row]), "day"),
                count(customers[RECENCY].iloc[row], "day"),
            ]
        )
    if len(worth) > len(rows):
        rows.append([Cell(f"List all {len(worth):,}", group=LATE), *[""] * (len(rows[0]) - 1)])
    head = ["Customer", "Segment", *["Spent in the last year"] * has_money, "Usual gap", "Silent for"]
    return Table("The overdue, best first", head, rows, words=True, detail=True, private=True)


def _notes(result: Segmentation, total: Expected) -> list[str]:
    model, panel, as_of = result.outlook.model, result.outlook.panel, result.data.as_of
    notes = [wording.season(model)]
    if result.state == "frozen" and result.model.uses_forecast and model.fitted_on != panel.last_day:
        notes = [f"The figures use the saved model's forecast, with the habits and season of {day(model.fitted_on)}."]
        if isinstance(tested_for(result), Trial) and total.spend is not None:
            fresh = outlook_of(result.data, model.horizon).table[EXPECTED_SPEND].sum()
            notes[0] += f" The test is of a fresh one, which expects {wording.spend(fresh, result.currency)}."
    if any(map(is_on_customers, result.data.choices.where)):
        notes.append("The forecast learns from, and is tested on, the customers whom your filter leaves out as well.")
    if as_of and (gap := (as_of - panel.last_day).days) > 14:
        notes.append(f"The orders end {gap:,} days before the as-of date. Those days count as everyone's silence.")
    return notes
