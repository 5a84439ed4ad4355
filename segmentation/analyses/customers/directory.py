"""Every customer, to be searched, filtered and sorted without leaving the server."""

from typing import Any

import numpy as np
import pandas as pd

from segmentation.analyses.customers.membership import unusual
from segmentation.common.database import Database, literal
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation

SEARCH, SEGMENT, UNUSUAL = "search", "segment", "unusual"
Query = dict[str, Any]
"""AG Grid's `filterModel` and `sortModel`, on the fields c0, c1, ..., `SEARCH`, `SEGMENT` and `UNUSUAL`."""

_COMPARISONS = {
    "equals": "=",
    "notEqual": "<>",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}
_MATCHES = {"contains": "contains", "notContains": "NOT contains", "startsWith": "starts_with", "endsWith": "ends_with"}


class Directory:
    def __init__(self, result: Segmentation) -> None:
        self.customers = result.customers
        self.fields = {f"c{i}": str(title) for i, title in enumerate(self.customers.columns)}
        self.numeric = [field for field, title in self.fields.items() if title in result.data.features]
        flags = pd.Categorical.from_codes(unusual(result).astype(np.int8), ["", "yes"])
        self._table = self.customers.set_axis(list(self.fields), axis=1).assign(
            **{UNUSUAL: flags, "position": np.arange(len(flags))}
        )
        self._database = Database(customers=self._table)
        self._counted: tuple[str, int] = ("TRUE", len(flags))

    def count(self, query: Query) -> int:
        where, counted = self._where(query), self._counted
        if counted[0] != where:
            counted = self._counted = where, self._database.row(f"SELECT count(*) FROM customers WHERE {where}")[0]
        return counted[1]

    def page(self, query: Query, start: int, end: int) -> list[dict[str, Any]]:
        rows = self._table.iloc[self._positions(query, f"LIMIT {int(end - start)} OFFSET {int(start)}")].astype(object)
        return list(rows.where(rows.notna(), None).to_dict("records"))

    def matching(self, query: Query) -> pd.DataFrame:
        return self.customers.iloc[self._positions(query)]

    def _positions(self, query: Query, limit: str = "") -> Any:
        keys = [
            f"{self._value(key['colId'])} {'DESC' if key['sort'] == 'desc' else 'ASC'} NULLS LAST"
            for key in query.get("sortModel", ())
        ]
        order = f"ORDER BY {', '.join(keys)}, position" if keys else ""
        return self._database.frame(f"SELECT position FROM customers WHERE {self._where(query)} {order} {limit}")[
            "position"
        ].to_numpy()

    def _value(self, field: str) -> str:
        if field not in (*self.fields, UNUSUAL):
            raise SegmentationError("The columns have changed. Open the tab again.")
        return field if field in self.numeric else f"lower(CAST({field} AS VARCHAR))"

    def _where(self, query: Query) -> str:
        return " AND ".join(self._condition(*each) for each in query.get("filterModel", {}).items()) or "TRUE"

    def _condition(self, field: str, test: dict[str, Any]) -> str:
        if field == SEARCH:
            return f"({' OR '.join(self._condition(each, test) for each in self.fields if each not in self.numeric)})"
        value, kind = self._value("c1" if field == SEGMENT else field), test["type"]
        if kind in ("blank", "notBlank"):
            return f"NULLIF(CAST({value} AS VARCHAR), '') IS {'' if kind == 'blank' else 'NOT '}NULL"
        if field not in self.numeric:
            value, wanted = f"COALESCE({value}, '')", f"lower({literal(str(test['filter']).strip())})"
            return (
                f"{_MATCHES[kind]}({value}, {wanted})" if kind in _MATCHES else f"{value} {_COMPARISONS[kind]} {wanted}"
            )
        if kind == "inRange":
            return f"{value} BETWEEN {float(test['filter'])} AND {float(test['filterTo'])}"
        return f"{value} {_COMPARISONS[kind]} {float(test['filter'])}"
