"""Any group on screen opens as a list on the Customers tab. `assets/customers.js` does the opening."""

import json
from typing import Any

from dash import html

from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.customers.listing import Listing
from segmentation.shop.conditions import Group
from segmentation.ui.state.workspace import Workspace

LISTED: dict[str, Any] = {"data-listed": ""}
"""Props for a `components.button` on the Customers tab. Its value is then what the grid lists: see `listed`."""


def opens(group: Group) -> dict[str, Any]:
    """Props that make a button open a group."""
    return {"data-group": json.dumps({"title": group.title, "condition": str(group.condition)})}


def link(text: Any, group: Group, look: str = "link", **props: Any) -> html.Button:
    props = {"title": f"List these customers: {group.title}"} | opens(group) | props
    return html.Button(text, className=f"button {look}", **props)


def listed(workspace: Workspace, value: str) -> Group:
    return Listing.asked(facts(workspace), json.loads(value)).group


def facts(workspace: Workspace) -> Facts:
    """What is known of the customers on screen. Whoever asks shares what has been worked out."""
    with workspace.lock:
        result = workspace.on_screen().result
        return workspace.kept(
            ("facts", *result.model.names, result.horizon, repr(result.against)), lambda: Facts(result)
        )
