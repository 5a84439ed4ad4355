"""The sentences about who moved."""

from segmentation.analyses.moves.migration import Changes
from segmentation.common import formatting
from segmentation.common.formatting import count, listed, percent, quoted
from segmentation.segments.naming import VIP
from segmentation.shop import features


def headline(changes: Changes) -> str:
    if changes.refit_only:
        return f"The refit moved {count(changes.moved, 'customer')} to another segment."
    saved = changes.result.frozen or changes.result
    since = f"since {formatting.day(changes.earlier.day)}" if changes.earlier.day else "since the earlier list"
    top = changes.top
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
    now, lost = len(changes.result.labels), len(changes.vanished)
    where = "not in this file" + ", or left out by your filter" * bool(changes.result.data.choices.where)
    gone = f" {lost:,} from then {'is' if lost == 1 else 'are'} {where}." if lost else ""
    return (
        f"Of {count(changes.remained, 'customer')} who were there both times, {changes.moved:,} "
        f"({percent(changes.moved / changes.remained)}) changed segment. "
        f"{count(changes.arrived, 'customer') if changes.arrived else 'Nobody'} joined, which makes {now:,} now.{gone}"
    )


def details(changes: Changes) -> list[str]:
    """Why customers moved, after a refit, and what makes the comparison doubtful."""
    found = [f"{quoted(now)} was called {quoted(then)} then." for then, now in changes.earlier.renamed.items()]
    found += filter(None, [_cut_short(changes)])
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
    if changes.earlier.file and changes.result.state == "fitted":
        found.append(
            "These segments were drawn anew, so some customers moved only because the borders did. "
            "Open the model that made the earlier list to see real moves alone."
        )
    return found


def _cut_short(changes: Changes) -> str | None:
    """Where today's file cannot give the earlier day back as the saved model saw it."""
    saved, day = changes.result.frozen, changes.earlier.day
    if not (saved and day and changes.history_is_cut):
        return None
    fix = "For the true moves, compare with that month's customers.csv."
    if not changes.missing:
        return f"This file starts later than the model's did, so it cannot show everyone as they were then. {fix}"
    return (
        f"The model had {count(saved.model.baseline.customers, 'customer')} on {formatting.day(day)}, but this file "
        f"has no orders up to then for {changes.missing:,} of them. They are left out here, or count as new. {fix}"
    )
