"""The Data tab's list of a file's columns, each with its role."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from segmentation.common.formatting import count
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.roles import assigning
from segmentation.shop.choices import ROLES, SUMMED_ROLES, Roles
from segmentation.shop.vocabulary import squash
from segmentation.ui import components as ui

PANEL, SEARCH, TABLE = "data-columns", "data-search", "data-roles"
BESIDE = "+"
MOST_LISTED = 60
"""Each has a menu, and a thousand of those would hold up the page."""
_HINT = "A role moves to the column that you give it. To add up two, such as online and store spend, pick “Add to”."


def layout() -> html.Div:
    search = dmc.TextInput(id=SEARCH, placeholder="Find a column", size="xs", debounce=200, **ui.labelled("Column"))
    return html.Div(ui.panel("Columns", html.Div(id=TABLE), hint=_HINT, aside=search), id=PANEL, hidden=True)


def listing(text: TextTable, roles: Roles, search: str) -> list[Any]:
    role_of = {header: role for role, headers in reversed(roles.items()) for header in headers}
    numeric = [] if assigning.is_order_file(roles) else assigning.numeric_columns(text, roles)
    found = [(position, header) for position, header in enumerate(text.headers) if squash(search) in squash(header)]
    if len(found) > MOST_LISTED:
        found.sort(key=lambda each: each[1] not in role_of)
    rows = [
        [
            header,
            ui.select(
                f"role:{position}",
                _role_shown(header, role_of.get(header, ""), roles),
                {"": "Number to segment by" if header in numeric else "Not used"} | _roles_offered(header, roles),
                size="xs",
                className="given" if header in role_of else "",
                **ui.labelled(f"Role of {header}"),
            ),
            html.Span(" · ".join(list(dict.fromkeys(text.sample[header]))[:3])[:120], className="values private"),
        ]
        for position, header in found[:MOST_LISTED]
    ]
    others = len(text.headers) - len(rows)
    more = html.P(f"The file has {count(others, 'other column')}. Find one by its name.", className="hint")
    return [ui.table(["Column", "Role", "Values in the file"], rows, "words"), more if others else None]


def _role_shown(header: str, role: str, roles: Roles) -> str:
    return f"{role}{BESIDE}" if role in (*SUMMED_ROLES, "customer") and roles[role][0] != header else role


def _roles_offered(header: str, roles: Roles) -> dict[str, str]:
    """Each role, and under one that another column has, the choice to stand beside that column."""
    offered = {}
    for role, label in ROLES.items():
        offered[role] = label
        if role in (*SUMMED_ROLES, "customer") and roles.get(role, (header,))[0] != header:
            offered[f"{role}{BESIDE}"] = "Second part of Customer" if role == "customer" else f"Add to {label}"
    return offered
