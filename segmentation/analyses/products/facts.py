"""What each customer bought, and through which channel or country, for conditions and audiences."""

import numpy as np
import pandas as pd

from segmentation.segments.fitting import Segmentation
from segmentation.shop.lines import pairs


def column_of(result: Segmentation, title: str) -> str:
    """The name by which a condition asks about a detail of the lines, as the title may be the customer's own."""
    orders = result.data.orders
    if not orders:
        return title
    if title == next(iter(orders.products), None):
        return "product"
    return f"{title} of an order" if title in result.data.table or title.lower() == "product" else title


def bought(result: Segmentation, title: str) -> pd.DataFrame:
    """A row for each customer and each value that they bought with, over the period that their spend covers."""
    lines = result.data.lines
    coded = lines.coded(title)
    rows = lines.purchase & lines.within(result.data.lookback) & (coded.codes > 0)
    position, code = pairs(lines.customer[rows], coded.codes[rows])
    values = pd.Categorical.from_codes(code, np.array(coded.names, object))
    return pd.DataFrame({"position": position, column_of(result, title): values})
