"""Amounts in different currencies are never added, nor are amounts with a currency and without one."""

from segmentation.common.formatting import count, listed, money
from segmentation.errors import Answer, Doubt, Question, SegmentationError
from segmentation.intake.cell_sql import Queries
from segmentation.shop.choices import Choices

Totals = dict[str | None, tuple[int, float]]
"""The rows and money in each currency. None stands for amounts that name none."""
_ALIKE = 3


def currency_totals(database: Queries, amount: str = "amount") -> Totals:
    """Of the rows that would count."""
    found = database.rows(
        f"""SELECT currency, COUNT(*), COALESCE(SUM({amount}), 0) FROM marked
        WHERE reason IS NULL AND (currency IS NOT NULL OR {amount} <> 0) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 500"""
    )
    return {currency: (rows, float(total)) for currency, rows, total in found}


def settle_currency(totals: Totals, choices: Choices, signs_only: bool = False) -> str | None:
    """The one currency to use. `signs_only` says that it is written beside amounts, where people often leave it off."""
    chosen = choices.currency
    found = sorted(filter(None, totals), key=lambda currency: (-totals[currency][0], currency))
    if choices.no_currency == "only" and None in totals:
        return chosen and chosen.upper()
    doubts = []
    if chosen:
        chosen = next((currency for currency in found if currency.lower() == chosen.lower()), chosen.upper())
        # A sign such as $ may stand for whichever currency the analyst says it does.
        if found and chosen not in found and (len(found) > 1 or found[0].isupper()) and None not in totals:
            raise SegmentationError(
                f"No amount is in {chosen}. The file has {listed(found)}: pick one as the currency."
            )
    elif len(found) > 1:
        usual = found[0] if totals[found[0]][0] > totals[found[1]][0] else None
        doubts.append(
            Doubt(
                "currency",
                f"The amounts are in {listed(found)}, which cannot be added together. Export them converted to one "
                "currency, or pick the one to keep.",
                tuple(Answer(f"Keep only {c}", {"currency": c}, _effect(totals, c), c == usual) for c in found[:12]),
            )
        )
    if found and None in totals and not choices.no_currency and (not chosen or chosen in found):
        main = chosen or found[0]
        sizes = sorted(abs(totals[each][1]) / totals[each][0] for each in (main, None))
        alike = len(found) == 1 and sizes[1] <= _ALIKE * sizes[0]
        if not (signs_only and len(found) == 1 and (alike or totals[main][0] + totals[None][0] < 20)):
            larger = {totals[None][0]: "only", totals[main][0]: "skip"}
            likely = "same" if alike else larger[max(larger)] if len(larger) > 1 else None
            doubts.append(_unnamed(totals, found, main, likely))
    if doubts:
        raise Question(*doubts)
    return chosen or (found[0] if found else None)


def _unnamed(totals: Totals, found: list[str], main: str, likely: str | None) -> Doubt:
    """Amounts of a like size are likely the same money. Otherwise the side with more rows is the one to keep."""
    unnamed, kept = _effect(totals, None), main if len(found) == 1 else "the currency that is kept"
    return Doubt(
        "no_currency",
        f"Some amounts are in {listed(found)}, and {count(totals[None][0], 'row')} name no currency. "
        "They can be added together only if that is the same one.",
        (
            Answer(f"They are in {kept} too", {"no_currency": "same"}, f"{unnamed} added", likely == "same"),
            Answer(
                "Leave out the rows that name none", {"no_currency": "skip"}, f"{unnamed} left out", likely == "skip"
            ),
            Answer("Keep only the rows that name none", {"no_currency": "only"}, f"{unnamed} kept", likely == "only"),
        ),
    )


def _effect(totals: Totals, currency: str | None) -> str:
    rows, amount = totals[currency]
    return f"{count(rows, 'row')}, {money(amount, currency, cents=True)}"
