"""`slides.pptx`: the story as a short 16:9 deck, with charts that can be edited."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from segmentation.analyses.backtest.wording import BACKTEST_HEAD, backtest_method, backtest_rows, backtest_verdict
from segmentation.analyses.moves import change_wording
from segmentation.analyses.overview import wording
from segmentation.analyses.profiles.wording import contrast
from segmentation.analyses.rules.wording import AGREEMENT
from segmentation.exports.slide_parts import (
    BODY,
    MUTED,
    Box,
    add_band,
    add_bars,
    add_curve,
    add_slide,
    add_table,
    add_text,
    new_deck,
    row_height,
)
from segmentation.exports.story import Story, largest_moves, short
from segmentation.shop import features

_SMALLEST_TYPE = 12
_NAMES_WIDTH = 2.2


def write_slides(story: Story, path: Path) -> None:
    deck = new_deck()
    for add in (_cover, _shares, _typical, _actions, _why_k, _backtest, _changes, _method):
        add(deck, story)
    deck.save(str(path))


def _cover(deck: Any, story: Story) -> None:
    slide = add_slide(deck, "Customer segments", story.headline, at=Box(0.9, 2.0, 11.5, 2.3), size=40)
    colours = [card.colour for card in story.cards]
    add_band(slide, Box(0.9, 4.5, 11.5, 0.22), colours, story.result.segments["share"].tolist())
    add_text(slide, Box(0.9, 4.95, 11.5, 0.7), story.scope, 18, MUTED)


def _shares(deck: Any, story: Story) -> None:
    table, cards = story.result.segments, story.cards
    charts = [("Share of customers", table["share"], [f"{card.share} · {card.customers}" for card in cards])]
    if "revenue" in table and table["revenue_share"].notna().all():
        labels = [f"{card.revenue_share} · {card.revenue}" for card in cards]
        charts.append(("Share of revenue", table["revenue_share"], labels))
    slide = add_slide(deck, "Size", story.headline, " ".join(story.cautions))
    _bars_by_segment(slide, story, charts, up_to=max(shares.max() for _, shares, _ in charts))


def _typical(deck: Any, story: Story) -> None:
    result, charts = story.result, []
    for feature in result.model.features[:3]:
        medians = result.segments[f"median_{feature}"]
        labels = [features.amount(feature, median, result.data.currency) for median in medians]
        charts.append((features.measure(feature), medians, labels))
    slide = add_slide(deck, "The typical customer", contrast(result), wording.MEDIANS)
    _bars_by_segment(slide, story, charts)


def _bars_by_segment(slide: Any, story: Story, charts: Sequence[tuple[str, Any, list[str]]], up_to: float = 0) -> None:
    names_width = min(_NAMES_WIDTH, 0.2 + 0.08 * max(len(card.name) for card in story.cards))
    left, width = BODY.left, (BODY.width - names_width) / len(charts)
    for i, (title, values, labels) in enumerate(charts):
        bars = [
            (card.name, card.colour, None if math.isnan(value) else float(value), label)
            for card, value, label in zip(story.cards, values, labels, strict=True)
        ]
        at = BODY._replace(left=left, width=width + (0 if i else names_width))
        add_bars(slide, at, title, bars, named=not i, up_to=up_to)
        left += at.width


def _actions(deck: Any, story: Story) -> None:
    head, widths = ("Segment", "Who they are", "Rule of thumb", "What to do"), (2.33, 3.1, 3.7, 3.0)
    rows = [
        (card.name, card.sentence, f"{rule} ({match} match)" if profile.customers else "–", card.action)
        for card, (rule, match), profile in zip(story.cards, story.rules.rules, story.result.profiles, strict=True)
    ]

    def fits(page: range) -> bool:
        return sum(row_height(row, widths, _SMALLEST_TYPE) for row in [head, *(rows[i] for i in page)]) <= BODY.height

    for size in range(len(rows), 0, -1):
        even = math.ceil(len(rows) / math.ceil(len(rows) / size))
        pages = [range(start, min(start + even, len(rows))) for start in range(0, len(rows), even)]
        if all(map(fits, pages)):
            break
    for number, page in enumerate(pages, 1):
        title = "What to do with each segment" + (f" ({number} of {len(pages)})" if len(pages) > 1 else "")
        slide = add_slide(deck, "Actions", title, f"{story.rules.overall} {AGREEMENT}")
        colours = [story.cards[i].colour for i in page]
        add_table(slide, BODY._replace(top=1.5), [head, *(rows[i] for i in page)], widths, colours, words=True)


def _why_k(deck: Any, story: Story) -> None:
    k, width = story.result.k, BODY.width / 2 - 0.2
    if not (swept := story.result.swept):
        add_text(add_slide(deck, f"Why {k} segments", "The segments come from a saved model."), BODY, story.why_k, 22)
        return
    slide = add_slide(deck, f"Why {k} segments", story.why_k, f"{wording.INERTIA} {wording.SILHOUETTE}")
    inertia = {each: fit.inertia for each, fit in swept.fits.items()}
    look = "#,##0" if inertia[1] >= 100 else "General"
    add_curve(slide, BODY._replace(width=width), "Inertia by number of segments", inertia, k, look)
    if scores := {each: fit.silhouette for each, fit in swept.fits.items() if fit.silhouette is not None}:
        add_curve(slide, BODY._replace(left=BODY.left + width + 0.4, width=width), "Silhouette", scores, k, "0.00")


def _backtest(deck: Any, story: Story) -> None:
    if not (tested := story.backtest):
        return
    verdict, method = backtest_verdict(tested), backtest_method(tested)
    slide, rows = add_slide(deck, "Back-test", verdict, method), backtest_rows(tested)
    bars = [
        (group.name, group.colour or MUTED, group.spent / group.customers, row[3])
        for group, row in zip(tested.segments, rows, strict=True)
    ]
    add_bars(slide, BODY._replace(width=5.0), "Later spend per customer", bars)
    widths, colours = (2.6, 1.15, 0.95, 1.1, 1.1), [colour for _, colour, _, _ in bars]
    table = [BACKTEST_HEAD, *((short(name), *figures) for name, *figures in rows)]
    add_table(slide, BODY._replace(left=5.83, width=6.9), table, widths, colours)


def _changes(deck: Any, story: Story) -> None:
    if not (changes := story.changes):
        return
    foot = " ".join([change_wording.balance(changes), *change_wording.details(changes)])
    slide, moves = add_slide(deck, "Changes", change_wording.headline(changes), foot), largest_moves(changes)
    gains = [int(changes.counts[:, j].sum() - changes.counts[changes.same == j].sum()) for j in range(story.result.k)]
    bars = [(card.name, card.colour, gain, f"{gain:+,}") for card, gain in zip(story.cards, gains, strict=True)]
    add_bars(slide, BODY._replace(width=5.0), "Customers gained or lost", bars)
    if moves[1:]:
        widths = (4.5, 1.2, 1.2) if len(moves[0]) == 3 else (5.7, 1.2)
        add_table(slide, BODY._replace(left=5.83, width=6.9), moves, widths)


def _method(deck: Any, story: Story) -> None:
    slide = add_slide(deck, "The data and the method", story.receipt_sentence, " ".join(story.cautions))
    widths = (3.0, 1.3, 2.1) if len(story.receipt[0]) == 3 else (4.9, 1.5)
    add_table(slide, BODY._replace(width=6.4), story.receipt, widths)
    add_text(slide, Box(7.5, BODY.top + 0.1, 5.23, BODY.height - 0.1), story.method, 17)
