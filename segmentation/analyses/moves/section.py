"""Who moved between segments."""

from typing import Any

import numpy as np

from segmentation.analyses.moves import figures, wording
from segmentation.analyses.moves.migration import CAUSES, PREVIOUS, Changes, changes_of
from segmentation.common.charts import INK
from segmentation.common.formatting import money
from segmentation.common.sections import Action, Bars, Cell, Plot, Section, Series, Table
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Group, compare

_LARGEST, _SLIPPED = 6, "#D55E00"


def section(result: Segmentation, changes: Changes | None = None) -> Section:
    changes = changes or changes_of(result)
    largest = _moves(changes)[:_LARGEST]
    bars = _bars(changes)
    height = 80 + 46 * max(4, len(changes.rows), len(changes.columns))
    flow = Plot("From segment to segment", figures.flow(changes), bars, height, hint="Faint bands stayed put.")
    return Section(
        wording.headline(changes),
        lead=wording.balance(changes),
        exhibits=[*([flow, _largest_table(changes, largest)] if largest else []), _every_move(changes)],
        notes=wording.details(changes),
        method="An earlier date puts the orders up to that day in today's segments. Spend is what those customers "
        "have spent, as the Overview counts it. Someone who stops buying stays in the file, and drifts to a quieter "
        "segment. Vanished are only those who are in the earlier list and not in today's file.",
        summary=_summary(changes),
        actions=_actions(changes),
    )


def _moves(changes: Changes) -> list[tuple[int, int]]:
    """Among those who were there both times, the largest first."""
    moves = [(int(i), int(j)) for i, j in np.argwhere(changes.counts[:-1, :-1]) if changes.same[i] != j]
    return sorted(moves, key=lambda move: -changes.counts[move])


def _bars(changes: Changes) -> Bars:
    """For the slides: the moves out of the top segment, which the headline counts, beside those into it."""
    moves, top, title = _moves(changes), changes.top, "Customers who moved"
    if top is not None and (out := [move for move in moves if move[0] == top]):
        moves = out + [move for move in moves if move[1] == changes.same[top]]
        title = f"Out of {changes.sources[top]}, and into it"
    moves = moves[: 2 * _LARGEST]
    counts = [Series("Customers", [int(changes.counts[move]) for move in moves])]
    colours = [_SLIPPED if source == top else INK for source, _ in moves]
    return Bars(title, [_title(changes, *move) for move in moves], counts, colours=colours)


def _title(changes: Changes, source: int, target: int) -> str:
    then, now = changes.sources[source], changes.targets[target]
    return f"Still {now}" if changes.same[source] == target else f"{then} to {now}"


def _group(changes: Changes, source: int, target: int) -> Group | None:
    """Those who vanished are in no list of today's customers."""
    moved = compare(PREVIOUS, "in", changes.sources[source]) & compare("segment", "in", changes.targets[target])
    return Group(_title(changes, source, target), moved) if target < len(changes.targets) - 1 else None


def _largest_table(changes: Changes, moves: list[tuple[int, int]]) -> Table:
    spend, currency = changes.money, changes.result.currency
    rows: list[list[str | Cell]] = [
        [
            Cell(_title(changes, *move), group=_group(changes, *move)),
            f"{changes.counts[move]:,}",
            *([] if spend is None else [money(float(spend[move]), currency, short=True)]),
        ]
        for move in moves
    ]
    return Table("The largest moves", ["Move", "Customers", "Their spend"][: 2 if spend is None else 3], rows)


def _every_move(changes: Changes) -> Table:
    counts, colours = changes.counts, figures.colours(changes)[0]
    rows: list[list[str | Cell]] = [
        [
            Cell(changes.sources[i], colours[i]),
            *(Cell(f"{counts[i, j]:,}", group=_group(changes, i, j)) if counts[i, j] else "–" for j in changes.columns),
            f"{counts[i].sum():,}",
        ]
        for i in changes.rows
    ]
    rows.append(["Total", *(f"{counts[:, j].sum():,}" for j in changes.columns), f"{counts.sum():,}"])
    head = ["From ↓ to →", *(changes.targets[j] for j in changes.columns), "Total"]
    return Table("Every move", head, rows, hint="Click a number to list those customers.", detail=True)


def _actions(changes: Changes) -> list[Action]:
    """After a refit, many have left the top segment through no doing of their own."""
    top = changes.top
    if top is None or changes.money is None or changes.result.refit or not (left := int(changes.left(top).sum())):
        return []
    name = changes.sources[top]
    group = Group(f"No longer {name}", compare(PREVIOUS, "in", name) & ~compare("segment", "in", name))
    spent = float(changes.money[top, :-1].sum() - changes.money[top, top])
    text = f"Get in touch with those who slipped out of {name}"
    why = "They were among the best customers, and no longer buy like them."
    return [Action(text, group.title, left, spent, "spent so far", group, urgency=2, why=why)]


def _summary(changes: Changes) -> dict[str, Any]:
    content: dict[str, Any] = {
        "since": changes.earlier.day and changes.earlier.day.isoformat(),
        "moved": changes.moved,
        "new": changes.arrived,
        "vanished": None if changes.history_is_cut else len(changes.vanished),
        "missing": changes.missing,
        "notes": wording.details(changes),
        "moves": [
            {"from": changes.sources[i], "to": changes.targets[j], "customers": int(changes.counts[i, j])}
            | ({} if changes.money is None else {"revenue": round(float(changes.money[i, j]), 2)})
            for i, j in np.argwhere(changes.counts)
        ],
    }
    if changes.causes is not None:
        content["moved_because"] = dict(zip(CAUSES, changes.causes.value_counts().tolist(), strict=True))
    return content
