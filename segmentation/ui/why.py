"""The explanation of one customer, shown beside the grid and over the scatter."""

from collections.abc import Mapping
from typing import Any

from dash import html

from segmentation.analyses.customers import wording
from segmentation.analyses.customers.membership import place
from segmentation.segments.fitting import Segmentation
from segmentation.segments.labelling import NOT_SEGMENTED
from segmentation.shop import features
from segmentation.ui import components as ui


def of_row(result: Segmentation, row: int) -> list[Any]:
    customer = result.customers.iloc[row]
    title = html.B(f"Customer {customer['customer_id']}", className="private")
    if result.labels[row] == result.k:
        return [title, html.P(f"{NOT_SEGMENTED}: {customer['not_segmented_because']}.")]
    return [title, *verdict(result, customer), _comparison(result, customer)]


def verdict(result: Segmentation, values: Mapping[str, Any]) -> list[Any]:
    placed = place(result.model, values)
    name = ui.segment_names(result)[placed.segment]
    return [html.P(name, className="verdict"), html.P(wording.reason(result, values, placed))]


def _comparison(result: Segmentation, values: Mapping[str, Any]) -> html.Div:
    placed = place(result.model, values)
    both = (placed.segment, placed.runner_up)
    rows = [
        [
            features.measure(f),
            *(
                features.amount(f, value, result.data.currency)
                for value in (values[f], *(result.profiles[i].median[f] for i in both))
            ),
        ]
        for f in result.model.features
    ]
    return ui.table(["Figure", "This one", *(f"Typical {result.model.names[i]}" for i in both)], rows)
