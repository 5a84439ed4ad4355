"""One customer's story, in the narrow panel beside the grid and over the scatter."""

from collections.abc import Mapping
from typing import Any

from dash import html

from segmentation.analyses.customers import wording
from segmentation.analyses.customers.membership import place
from segmentation.analyses.customers.section import section
from segmentation.segments.fitting import Segmentation
from segmentation.ui import components as ui
from segmentation.ui import sections


def of_row(result: Segmentation, row: int) -> list[Any]:
    story, label = section(result, row), result.labels[row]
    name = result.customers.iloc[row].filter(["first_name", "last_name", "name"]).dropna()
    parts = [
        html.H2(" · ".join(filter(None, [story.headline, " ".join(name)])), className="private"),
        label < result.k and html.P(ui.segment_names(result)[label], className="verdict"),
        html.P(story.lead),
        sections.key_figures(story),
        *map(html.P, story.notes),
        *map(sections.exhibit, story.exhibits),
    ]
    return [part for part in parts if part]


def verdict(result: Segmentation, values: Mapping[str, Any]) -> list[Any]:
    placed = place(result.model, values)
    name = ui.segment_names(result)[placed.segment]
    return [html.P(name, className="verdict"), html.P(wording.reason(result, values, placed))]
