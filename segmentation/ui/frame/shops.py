"""The list of kept shops, and the buttons that keep a shop, add to it and pass it on."""

from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import html

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.project.files import File, title_of
from segmentation.project.project import SAMPLES
from segmentation.project.storage import archive
from segmentation.project.storage.shops import MAX_NAME, Shop
from segmentation.shop.csv_files import file_names
from segmentation.ui import components as ui
from segmentation.ui.frame.rail import Updates
from segmentation.ui.page import Page
from segmentation.ui.state.attempts import Notice
from segmentation.ui.state.workspace import NOT_YOURS, Workspace

DIALOG, THIS, KEPT, NEXT = "shops", "this-shop", "kept-shops", "next-step"
_SAMPLES = {"orders": "Two years of orders", "rfm": "An RFM table of 200 customers"}
_CLOSES: dict[str, Any] = {"data-closes": ""}


def buttons() -> list[Any]:
    """For the header."""
    opens: dict[str, Any] = {"data-dialog": DIALOG, "aria-haspopup": "dialog"}
    return [html.Button("Shops", className="button quiet", **opens), html.Span(id=NEXT)]


def layout() -> html.Dialog:
    samples = [ui.button(title, "sample", sample, **_CLOSES) for sample, title in _SAMPLES.items()]
    return html.Dialog(
        [
            html.Header([html.H2("Shops"), html.Button("Close", className="button link", **_CLOSES)]),
            html.Section(id=THIS),
            html.Section([html.H3("Kept on this computer"), html.Div(id=KEPT)]),
            html.Section([html.H3("Samples, with invented data"), html.Div(samples, className="buttons")]),
        ],
        id=DIALOG,
        **ui.labelled("Shops"),
    )


def updates(workspace: Workspace) -> Updates:
    own = workspace.shown and not workspace.shown.project.is_sample
    keeps = workspace.shops and not workspace.shop
    step = ui.button("Keep this shop", "keep") if keeps else ui.upload("Add an export", "add")
    return [
        (NEXT, {"children": step if own else None}),
        (THIS, {"children": _this_shop(workspace) if own else None}),
        (KEPT, {"children": _kept(workspace)}),
    ]


def _this_shop(workspace: Workspace) -> list[Any]:
    project, offers = workspace.on_screen().project, []
    if not workspace.shop:
        stored = "Store it with its data in your own folder, so that it is here next time."
        offers.append((stored, ui.button("Keep this shop", "keep")))
    added = "Bring in a newer export. No order counts twice, and the segments stay."
    offers.append((added, ui.upload("Add an export", "add", **_CLOSES)))
    if project.additions:
        last = f"Take {quoted(title_of(project.additions[-1].files))} out again."
        offers.append((last, ui.button("Undo the last addition", "undo-addition", **_CLOSES)))
    passed_on = "One file for a colleague, with all your choices. It holds customers' data."
    offers.append((passed_on, ui.download("Save project file", "project")))
    return [
        html.H3("The shop on screen"),
        html.P(f"Made from {title_of(project.sources)}.", className="hint private"),
        *(html.Div([html.P(text), button], className="shop-row") for text, button in offers),
    ]


def _kept(workspace: Workspace) -> Any:
    if not workspace.shops:
        return ui.note(NOT_YOURS)
    rows = [_row(shop, shop == workspace.shop) for shop in sorted(workspace.shops.all(), key=lambda s: s.name.lower())]
    return rows or ui.note("None yet. Open your own export, and press Keep this shop.")


def _row(shop: Shop, is_open: bool) -> html.Div:
    label = ui.labelled(f"Name of the shop {shop.name}")
    props = {"debounce": True, "variant": "unstyled", "inputProps": {"maxLength": MAX_NAME}} | label
    name = ui.control(dmc.TextInput, f"shop-name:{shop.id}", shop.name, **props)
    opener = ui.button("Open", "open-shop", shop.id, **_CLOSES, **ui.labelled(f"Open {shop.name}"))
    confirmation = [
        html.Summary([html.Span("Delete"), html.Span("Keep it")], className="button", title=shop.name),
        html.P("Its data, names and campaigns go for good."),
        ui.button("Delete for good", "delete-shop", shop.id, "danger"),
    ]
    return html.Div(
        [
            html.Div([name, html.P(shop.scope, className="hint")]),
            html.Span("On screen", className="badge") if is_open else opener,
            html.Details(confirmation),
        ],
        className="shop-row kept",
        key=shop.id,
    )


def register(page: Page) -> None:
    page.on_change("sample")(lambda workspace, sample: workspace.open((File(SAMPLES[sample]),)))
    page.on_change("keep")(lambda workspace, _: workspace.keep())
    page.on_upload("add", Workspace.add_export)
    page.on_change("undo-addition")(lambda workspace, _: workspace.undo_addition())
    page.on_change("open-shop")(lambda workspace, shop: workspace.open_shop(_shop(workspace, shop)))

    @page.on_change("shop-name")
    def rename(workspace: Workspace, name: str, shop: str) -> None:
        _shop(workspace, shop).rename(name)
        workspace.tell(None)

    @page.on_change("delete-shop")
    def delete(workspace: Workspace, shop_id: str) -> None:
        shop = _shop(workspace, shop_id)
        said = Notice(f"{quoted(shop.name)} is deleted, with all its data.")
        page.sessions.delete(shop, workspace)
        workspace.tell(said)

    @page.download("project")
    def write_project(workspace: Workspace, _options: dict[str, Any], folder: Path) -> None:
        shown, shop = workspace.on_screen(), workspace.shop
        [name] = file_names([shop.name if shop else shown.project.sources[0].path.name.partition(".")[0]])
        archive.write(shown.project.changed(seen=shown.result.model), folder / f"{name}{archive.SUFFIX}")


def _shop(workspace: Workspace, shop_id: str) -> Shop:
    if not workspace.shops:
        raise SegmentationError(NOT_YOURS)
    return workspace.shops.get(shop_id)
