"""How AG Grid heads, sizes and writes each column of the customer list."""

from typing import Any

from segmentation.analyses.customers.facts import Facts
from segmentation.shop import features
from segmentation.shop.conditions.wording import title

_LETTER, _MARGINS, _WIDEST, _WIDEST_PINNED, _LOOKED_AT = 7.6, 26, 50, 16, 5_000


def columns(facts: Facts) -> list[dict[str, Any]]:
    """A column is known by its name, so that a sort stays with it when others come and go."""
    return [_column(facts, name) for name in sorted(facts.listed, key="not_segmented_because".__eq__)]


def _column(facts: Facts, name: str) -> dict[str, Any]:
    heading, kind, values = title(name), facts.kinds[name], facts.column(name)
    look: dict[str, Any] = {"field": name, "headerName": heading, "cellDataType": False}
    letters = {"date": 11, "flag": 3}.get(kind, 0)
    if kind == "number":
        is_year = values.dropna().between(1900, 2100).all() and not (values % 1).any()
        spec = ",.2f" if name in features.MONEY else "d" if is_year and name not in features.RFM else ",.4~f"
        spec = ".0%" if name == features.CHANCE else spec
        look |= {"type": "rightAligned", "valueFormatter": {"function": f"writeNumber(params.value, '{spec}', d3)"}}
        letters = len(f"{values.abs().max():,.2f}") + 1
    elif kind == "date":
        look["valueFormatter"] = {"function": "writeDay(params.value)"}
    elif kind == "text":
        seen = (
            values.cat.categories.to_series()
            if values.dtype == "category"
            else values[:: 1 + len(values) // _LOOKED_AT]
        )
        longest = max(map(len, seen.dropna().astype(str)), default=0)
        letters = longest if name == "segment" else min(longest, _WIDEST)
        look["tooltipField"] = name
    if name == "customer_id" and letters <= _WIDEST_PINNED:
        look["pinned"] = "left"
    # The heading leaves room for the arrow of a sort.
    width = round(_LETTER * max(letters, len(heading) + 2)) + _MARGINS
    return look | {"minWidth": width} | ({"width": width} if "pinned" in look else {"flex": 1})
