"""The customers that the grid is asked for: a block at a time, or all of them for a download."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.analyses.customers.facts import Facts, Order
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import EVERYONE, Condition, Group, compare, parse, sentence

POSITION = " position"  # a header never starts with a space


def select(result: Segmentation, condition: Condition | str = EVERYONE) -> pd.DataFrame:
    """The customers who meet a condition, as the Customers tab lists them, whether or not they agreed to marketing.

    >>> from segmentation import segment
    >>> from segmentation.common.resources import SAMPLE_RFM
    >>> len(select(segment(SAMPLE_RFM), "segment <> 'VIP'"))
    140
    """
    facts = Facts(result)
    for note in facts.check(condition):
        logging.getLogger("segmentation").warning(note)
    return facts.frame(facts.listed, facts.rows(condition)).reset_index(drop=True)


@dataclass(frozen=True)
class Listing:
    facts: Facts
    group: Group
    order: Order = ()

    @classmethod
    def asked(cls, facts: Facts, query: dict[str, Any]) -> "Listing":
        """From the page's `condition`, `title`, `segment`, `unusual`, `words` and AG Grid's `sort`."""
        opened = condition = parse(query.get("condition", "true"))
        if query.get("segment"):
            condition = compare("segment", "in", query["segment"]) & condition
        if query.get("unusual"):
            condition &= compare("unusual", "in", "yes")
        condition &= facts.search(query.get("words", ""))
        title = (condition == opened and query.get("title")) or sentence(condition, facts.result.data.currency)
        order = [(key["colId"], key["sort"] == "desc") for key in query.get("sort", ()) if key["colId"] in facts.kinds]
        return cls(facts, Group(title, condition), order)

    @property
    def condition(self) -> Condition:
        return self.group.condition

    def block(self, start: int, end: int) -> list[dict[str, Any]]:
        rows = self.facts.rows(self.condition, self.order, slice(start, end))
        cells = self._table(rows).assign(**{POSITION: rows}).astype(object)
        return list(cells.where(cells.notna(), None).to_dict("records"))

    def table(self) -> pd.DataFrame:
        """Its index is each customer's position in the customer list."""
        return self._table(self.facts.rows(self.condition, self.order))

    def _table(self, rows: NDArray[np.intp]) -> pd.DataFrame:
        table = self.facts.frame(self.facts.listed, rows)
        for title, values in table.items():
            if values.dtype.kind == "b":
                table[title] = values.map({True: "yes", False: "no"})
            elif values.dtype.kind == "M":
                table[title] = values.astype("date32[pyarrow]").astype("string[pyarrow]")
        return table
