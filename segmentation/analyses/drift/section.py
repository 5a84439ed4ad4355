"""Whether to keep a saved model."""

from dataclasses import asdict

from segmentation.analyses.drift import wording
from segmentation.analyses.drift.checks import Check, Drift, drift
from segmentation.common.formatting import percent
from segmentation.common.sections import Section, Table
from segmentation.segments.fitting import Segmentation
from segmentation.shop import features


def section(result: Segmentation, found: Drift | None = None) -> Section:
    found = found or drift(result)
    return Section(
        wording.decision(found),
        lead=" ".join(wording.reasons(found)),
        exhibits=[_checks(found)],
        method="A figure's change is the share of customers that has crossed one of its saved levels. A refit is "
        "advised only when something has changed past its limit, and new segments would also move enough customers, "
        "or enough of the revenue, to matter.",
        summary={
            "refit": found.refit,
            "reason": wording.verdict(found),
            "features": [asdict(shift) for shift in found.shifts],
            "shares": asdict(found.shares),
            "fresh_fit": asdict(found.gain),
            "would_move": asdict(found.would_move),
            "revenue_would_move": asdict(found.revenue_would_move),
            "untrue_names": [found.frozen.model.names[i] for i in found.untrue],
            "history_days": found.spans and dict(zip(("then", "now"), found.spans, strict=True)),
        },
    )


def _checks(found: Drift) -> Table:
    def row(title: str, what: str, check: Check) -> list[str]:
        limit = percent(min(check.limit, 1))
        return [title, what, f"{percent(check.value)}, {'over' if check.fires else 'within'} the limit of {limit}"]

    name, then, now = wording.most_changed_share(found)
    currency = found.frozen.currency
    rows = [
        *(
            row(features.measure(shift.feature), "Typically " + " → ".join(wording.typical(shift, currency)), shift)
            for shift in found.shifts
        ),
        row("Segment sizes", f"{name} {percent(then)} → {percent(now)}", found.shares),
        row("Fit", "How much closer new segments would sit", found.gain),
        row("Customers moved", "By a refit", found.would_move),
    ]
    if found.frozen.everyone.revenue:
        rows.append(row("Revenue moved", "By a refit", found.revenue_would_move))
    return Table("Since the model was saved", ["Check", "Then and now", "Change"], rows, words=True)
