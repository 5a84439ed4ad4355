"""Where the figures come from: the receipt, and the method."""

from segmentation.analyses.overview import wording
from segmentation.common import formatting
from segmentation.common.formatting import count, listed, money, percent
from segmentation.common.sections import Section, Table
from segmentation.segments.fitting import Segmentation
from segmentation.shop import features
from segmentation.shop.features import plain

_SCALED = {
    "log": "Figures with a long tail go on a log scale, so that a few huge accounts do not decide the result. "
    "Then each figure gets the same weight.",
    "standard": "Each figure gets the same spread (z-scores), and so the same weight.",
    "minmax": "Each figure is stretched to run from 0 to 1.",
    "none": "The figures are taken as they are, so the one with the largest numbers counts most.",
}


def receipt(result: Segmentation) -> Section:
    data = wording.anonymous(result.data)
    counted, has_money = data.receipt, features.MONETARY in data.features
    worth = f", worth {money(float(counted.amount_used), data.currency, short=True)}" if has_money else ""
    rows = f"{percent(counted.rows_used / counted.rows)} of the" if counted.left_out else "all"
    head, *lines = (row[: 2 + has_money] for row in [("Receipt", "Rows", "Money"), *wording.receipt_rows(data)])
    lines[1:-1] = [(f"Left out: {reason[0].lower()}{reason[1:]}", *figures) for reason, *figures in lines[1:-1]]
    return Section(
        f"The figures rest on {rows} {count(counted.rows, 'row')} in the data{worth}.",
        exhibits=[Table("Every row accounted for", head, lines)],
    )


def method(result: Segmentation) -> Section:
    model = result.model
    measures = listed([plain(feature, features.measure) for feature in model.features])
    logged = any(scale.log_unit for scale in model.scales)
    found = f"K-means, a standard method, finds {result.k} typical customers."
    if result.state == "frozen":
        when = f" as of {formatting.day(model.baseline.as_of)}" if model.baseline.as_of else ""
        found = f"A saved model holds {result.k} typical customers, found by k-means in earlier data{when}."
    steps = [
        ("1. Describe", f"Each customer gets their {measures}.{' Spend is net of refunds.' * result.data.from_orders}"),
        ("2. Weigh", _SCALED["standard" if model.scaling == "log" and not logged else model.scaling]),
        ("3. Group", f"{found} Everyone joins the one that they are most like. Nobody is dropped for being extreme."),
        ("4. Name", "A segment's name and advice come from its figures, unless the analyst gave their own."),
    ]
    compared = listed([plain(feature, features.label) for feature in model.features], most=4)
    return Section(
        f"Customers are grouped by how alike they are in {compared}.",
        exhibits=[Table("From the data to the segments", ["Step", "What is done"], steps, words=True)],
    )
