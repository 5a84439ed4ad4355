"""The sentences about where the segments come from, and whether a saved model still holds."""

from segmentation.analyses.drift.checks import Drift, Shift, spans
from segmentation.analyses.forecast.section import failed_its_test
from segmentation.analyses.forecast.wording import NO_SIGNAL
from segmentation.analyses.overview import wording
from segmentation.common import formatting
from segmentation.common.formatting import count, listed, percent, quoted
from segmentation.segments.fitting import Segmentation
from segmentation.segments.refitting import untrue_names
from segmentation.shop import features
from segmentation.shop.features import plain


def state(result: Segmentation) -> str:
    """Where the segments come from."""
    if not (saved := result.frozen):
        return "These segments were found in this file. Save the model to sort next month's customers the same way."
    baseline = saved.model.baseline
    origin = count(baseline.customers, "customer") + (
        f" as of {formatting.day(baseline.as_of)}" if baseline.as_of else ""
    )
    if not result.refit:
        return f"The model is frozen: its segments were drawn from {origin}, and have not changed since."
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
    if result.state == "frozen":
        found += filter(None, [_span(spans(result)), _untrue(result, untrue_names(result))])
    if result.model.uses_forecast and result.can_forecast and failed_its_test(result):
        found.append(NO_SIGNAL)
    return found + wording.data_cautions(result)


def verdict(drift: Drift) -> str:
    """Keep or refit, and why."""
    return " ".join([decision(drift), *reasons(drift)])


def decision(drift: Drift) -> str:
    moved, customers = drift.would_move.value, len(drift.frozen.assigned)
    who = f"about {count(round(moved * customers), 'customer')} ({percent(moved)})" if moved else "nobody"
    if drift.replaced:
        return f"The refit was {'due' if drift.refit else 'not needed'}: it moved {who} to another segment."
    if drift.too_few:
        return f"Keep the model: with only {count(customers, 'customer')} there is too little to judge it by."
    if drift.refit:
        return f"Refit: your customers have changed, and new segments would move {who}."
    if drift.changed:
        return f"Keep the model: a refit would move {'only ' * bool(moved)}{who} to another segment."
    return "Keep the model: your customers are much as they were when it was saved."


def reasons(drift: Drift) -> list[str]:
    """What has changed, and what makes the saved segments doubtful."""
    shifts = sorted((shift for shift in drift.shifts if shift.fires), key=lambda shift: -shift.value)
    changes = [_shifted(shift, drift.frozen.data.currency) for shift in shifts[:2]]
    if drift.shares.fires:
        name, then, now = most_changed_share(drift)
        changes.append(f"{quoted(name)} went from {percent(then)} to {percent(now)} of customers")
    if drift.gain.fires:
        changes.append("customers no longer sit close to their segments")
    found = [f"Since the model was saved, {listed(changes)}."] if drift.changed else []
    if not drift.replaced:
        found += filter(None, [_span(drift.spans), _untrue(drift.frozen, list(drift.untrue))])
    return found


def most_changed_share(drift: Drift) -> tuple[str, float, float]:
    """A segment's name, and its share of customers when fitted and now."""
    frozen = drift.frozen
    now = [profile.customers / len(frozen.assigned) for profile in frozen.profiles]
    shares = zip(frozen.model.names, frozen.model.baseline.shares, now, strict=True)
    return max(shares, key=lambda share: abs(share[2] - share[1]))


def typical(shift: Shift, currency: str | None) -> list[str]:
    values = [value for value in (shift.typical_then, shift.typical_now) if value is not None]
    return [features.amount(shift.feature, value, currency) for value in values]


def _shifted(shift: Shift, currency: str | None) -> str:
    text = f"{plain(shift.feature, features.measure)} went {'up' if shift.upward else 'down'}"
    values = typical(shift, currency)
    if len(set(values)) == 2 and (shift.typical_now > (shift.typical_then or 0)) == shift.upward:
        return f"{text} (typically from about {values[0]} to {values[1]})"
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
