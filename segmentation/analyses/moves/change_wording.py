"""The sentences about who moved, and about whether a saved model still holds."""

from dataclasses import asdict
from typing import Any

import numpy as np

from segmentation.analyses.drift.checks import Check, Drift, Shift, spans
from segmentation.analyses.moves.migration import CAUSES, Changes
from segmentation.analyses.overview import wording
from segmentation.common import formatting
from segmentation.common.formatting import count, listed, money, percent, quoted
from segmentation.segments.fitting import Segmentation
from segmentation.segments.labelling import VIP
from segmentation.segments.refitting import untrue_names
from segmentation.shop import features
from segmentation.shop.features import plain

REVENUE = "Money is what those customers have spent, as the Overview counts it; for the vanished, as last known."
SHIFT = "A shift is the share of customers that has crossed a level. One past its mark calls for a refit."
WOUND_BACK = "Today's segments, applied to the orders up to each date."


def headline(changes: Changes) -> str:
    if changes.refit_only:
        return f"The refit moved {count(changes.moved, 'customer')} to another segment."
    saved = changes.result.frozen or changes.result
    since = f"since {formatting.day(changes.earlier.day)}" if changes.earlier.day else "since the earlier list"
    top = next((i for i, segment in enumerate(saved.model.segments) if segment.kind == VIP), None)
    revenue = saved.points.everyone.revenue
    if top is not None and revenue and revenue > 0 and (left := changes.left(top)).any():
        name, spend = saved.model.names[top], saved.data.table[features.MONETARY][left].sum()
        who = (
            f"{count(left.sum(), VIP)} slipped"
            if name == VIP
            else f"{count(left.sum(), 'customer')} slipped out of {quoted(name)}"
        )
        aside = " by their own buying" if changes.result.refit else ""
        return f"{who} {since}{aside}, worth {percent(spend / revenue)} of revenue."
    return f"{count(changes.moved, 'customer') if changes.moved else 'Nobody'} changed segment {since}."


def balance(changes: Changes) -> str:
    """The counts on both sides, and what makes up the difference."""
    then, now, lost = len(changes.earlier.ids), len(changes.result.labels), len(changes.vanished)
    return (
        f"{count(then, 'customer')} then + {changes.arrived:,} new − {lost:,} vanished = {now:,} now. Of those there "
        f"both times, {changes.moved:,} ({percent(changes.moved / changes.remained)}) changed segment."
    )


def details(changes: Changes) -> list[str]:
    """Why customers moved, after a refit, and what makes the comparison doubtful."""
    found = []
    if changes.causes is not None and not changes.refit_only:
        themselves, model, both = (int(n) for n in changes.causes.value_counts())
        found.append(
            f"{themselves:,} moved because they changed, and {model:,} because the model did"
            + (f"; {both:,} for both reasons." if both else ".")
        )
    elif changes.causes is not None:
        found.append("These are the same customers on the same day, so every move is because the model changed.")
    if strange := [
        quoted(changes.sources[i]) for i in changes.rows if changes.same[i] < 0 and i < len(changes.same) - 1
    ]:
        found.append(f"No segment is called {listed(strange, 'or')} now, so everyone who was there counts as moved.")
    if changes.earlier.file and changes.result.swept and not changes.result.refit:
        found.append(
            "These segments were fitted afresh, so some customers moved only because the model did. "
            "Open the model that made the earlier list to see real moves alone."
        )
    return found


def state(result: Segmentation) -> str:
    """Where the segments come from."""
    if not (saved := result.frozen):
        return "These segments are fitted to this data. Save the model to use the same ones next month."
    baseline = saved.model.baseline
    origin = count(baseline.customers, "customer") + (
        f" as of {formatting.day(baseline.as_of)}" if baseline.as_of else ""
    )
    if not result.refit:
        return f"The model is frozen: it was fitted on {origin}, and only applied here."
    old, new, heirs = saved.model.names, result.model.names, result.refit.heirs
    fates = [
        f"{quoted(name)} is now {quoted(new[heirs[i]])}" if i in heirs else f"{quoted(name)} is gone"
        for i, name in enumerate(old)
        if i not in heirs or new[heirs[i]] != name
    ]
    if added := [quoted(name) for j, name in enumerate(new) if j not in heirs.values()]:
        fates.append(f"{listed(added, most=4)} {'is' if len(added) == 1 else 'are'} new")
    return f"Refitted, in place of the model of {origin}. " + (
        f"{'; '.join(fates)}." if fates else "Every name is kept."
    )


def cautions(result: Segmentation) -> list[str]:
    """All that the analyst should know before quoting the figures: about a saved model, then about the data."""
    found = list(result.mismatches)
    if not result.swept:
        found += filter(None, [_span(spans(result)), _untrue(result, untrue_names(result))])
    return found + wording.data_cautions(result)


def drift_verdict(drift: Drift) -> str:
    """Keep or refit, and why."""
    if drift.replaced:
        return f"The refit was {'due' if drift.refit else 'not needed'}: {_reason(drift)}"
    notes = filter(None, [_span(drift.spans), _untrue(drift.frozen, list(drift.untrue))])
    return " ".join([f"{'Refit' if drift.refit else 'Keep the model'}: {_reason(drift)}", *notes])


def _reason(drift: Drift) -> str:
    if drift.too_few:
        return f"with only {count(len(drift.frozen.assigned), 'customer')} there is too little to judge it by."
    gain = f"a fresh fit would be {percent(drift.gain.value)} tighter"
    if not drift.refit:
        gain = gain if drift.gain.value else "a fresh fit would be no tighter"
        return f"no feature or segment has shifted past its limit, and {gain}."
    shifts = sorted((shift for shift in drift.shifts if shift.fires), key=lambda shift: -shift.value)
    reasons = [_shifted(shift, drift.frozen.data.currency) for shift in shifts[:2]]
    if drift.shares.fires:
        name, then, now = max(shares(drift), key=lambda share: abs(share[2] - share[1]))
        reasons.append(f"{quoted(name)} went from {percent(then)} to {percent(now)} of customers")
    return listed([*reasons, *([gain] if drift.gain.fires else [])]) + "."


def shares(drift: Drift) -> list[tuple[str, float, float]]:
    """Each segment's name, and its share of customers when fitted and now."""
    frozen = drift.frozen
    now = [profile.customers / len(frozen.assigned) for profile in frozen.profiles]
    return list(zip(frozen.model.names, frozen.model.baseline.shares, now, strict=True))


def drift_rows(drift: Drift) -> list[tuple[str, str, Check]]:
    """Each check's title, what it found, and its figure."""
    name, then, now = max(shares(drift), key=lambda share: abs(share[2] - share[1]))
    currency = drift.frozen.data.currency
    return [
        *((features.measure(s.feature), "typically " + " → ".join(_typical(s, currency)), s) for s in drift.shifts),
        ("Segment shares", f"{name} {percent(then)} → {percent(now)}", drift.shares),
        ("A fresh fit", "how much tighter it would be", drift.gain),
    ]


def changes_summary(changes: Changes) -> dict[str, Any]:
    """The `changes` of `summary.json`."""
    content: dict[str, Any] = {
        "headline": headline(changes),
        "since": changes.earlier.day and changes.earlier.day.isoformat(),
        "moved": changes.moved,
        "new": changes.arrived,
        "vanished": len(changes.vanished),
        "notes": details(changes),
        "moves": [
            {"from": changes.sources[i], "to": changes.targets[j], "customers": int(changes.counts[i, j])}
            | ({} if changes.money is None else {"revenue": round(float(changes.money[i, j]), 2)})
            for i, j in np.argwhere(changes.counts)
        ],
    }
    if changes.causes is not None:
        content["moved_because"] = dict(zip(CAUSES, changes.causes.value_counts().tolist(), strict=True))
    return content


def drift_summary(drift: Drift) -> dict[str, Any]:
    """The `drift` of `summary.json`."""
    return {
        "refit": drift.refit,
        "reason": drift_verdict(drift),
        "features": [asdict(shift) for shift in drift.shifts],
        "shares": asdict(drift.shares),
        "fresh_fit": asdict(drift.gain),
        "untrue_names": [drift.frozen.model.names[i] for i in drift.untrue],
        "history_days": drift.spans and dict(zip(("then", "now"), drift.spans, strict=True)),
    }


def revenue(changes: Changes, source: int, target: int) -> str | None:
    if changes.money is None:
        return None
    return money(float(changes.money[source, target]), changes.result.data.currency, short=True)


def _typical(shift: Shift, currency: str | None) -> list[str]:
    values = [value for value in (shift.typical_then, shift.typical_now) if value is not None]
    return [features.amount(shift.feature, value, currency) for value in values]


def _shifted(shift: Shift, currency: str | None) -> str:
    text = f"{plain(shift.feature, features.measure)} went {'up' if shift.upward else 'down'}"
    typical = _typical(shift, currency)
    if len(set(typical)) == 2 and (shift.typical_now > (shift.typical_then or 0)) == shift.upward:
        return f"{text} (typically from about {typical[0]} to {typical[1]})"
    return f"{text} for {percent(shift.value)} of customers or more"


def _span(days: tuple[int, int] | None) -> str | None:
    if not days:
        return None
    then, now = days
    fix = "Refit, or fit with a look-back" if now > then else "Export as long a span as the model's"
    return (
        f"This file covers {count(now, 'day')} of history and the model's covered {then:,}. Orders and spend grow "
        f"with the span, so customers look {'better' if now > then else 'worse'} than they did. {fix}."
    )


def _untrue(frozen: Segmentation, positions: list[int]) -> str | None:
    if not positions:
        return None
    names = listed([quoted(frozen.model.names[i]) for i in positions])
    subject = (
        f"The name {names} no longer fits its" if len(positions) == 1 else f"The names {names} no longer fit their"
    )
    return f"{subject} customers. Give a name that does."
