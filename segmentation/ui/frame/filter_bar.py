"""The filters, as chips above every tab."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from dash import html

from segmentation.common.database import Database
from segmentation.errors import SegmentationError
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.filters import filter_reading
from segmentation.shop import filters
from segmentation.shop.choices import Roles
from segmentation.shop.conditions import Condition, Kind, all_of, spelling
from segmentation.shop.conditions.wording import title
from segmentation.shop.order_dates import DATED_BY
from segmentation.ui import components as ui
from segmentation.ui.condition_builder import Builder
from segmentation.ui.page import Page
from segmentation.ui.state.workspace import Workspace

FILTER = Builder("filter", control="filters", say=filters.said)
_HINT = "A column of the file keeps rows. A customer's figure keeps whole customers. The segments are then found again."


@dataclass(frozen=True, eq=False)
class _Columns:
    """What a filter may be about: the columns of the file, and the customers' figures."""

    text: TextTable
    roles: Roles

    @cached_property
    def offered(self) -> dict[str, str]:
        figures = filter_reading.figures_of(self.text, self.roles)
        return {header: header for header in self.text.headers} | {
            column: f"Customer's {title(figure).lower()}" for column, figure in figures.items()
        }

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {column: self._kind(column) for column in self.offered}

    def values(self, title: str, words: str) -> dict[str, int]:
        """A column is counted once, so that each letter that is typed searches only its different values."""
        cell = self.text.cell(title)
        counted = f"SELECT {cell} AS value, count(*) AS size FROM text WHERE {cell} NOTNULL GROUP BY 1"
        self._database.run(f"CREATE TABLE IF NOT EXISTS {cell}_values AS {counted}")
        return dict(self._database.rows(spelling.search_sql(f"FROM {cell}_values", words, 50)))

    def check(self, condition: Condition) -> list[str]:
        return filter_reading.for_file(condition.terms, self.text, self.roles)[1]

    @cached_property
    def _database(self) -> Database:
        return self.text.connect()

    def _kind(self, column: str) -> Kind:
        if column in filters.FIGURES:
            return "date" if filters.FIGURES[column] in DATED_BY else "number"
        return filter_reading.kind_of(self.text, column, self.roles)


def layout() -> html.Div:
    return html.Div(FILTER.layout("Filter", _HINT), id="filters", role="group", **ui.labelled("Filters"))


def updates(workspace: Workspace) -> list[tuple[Any, dict[str, Any]]]:
    """The version makes the chips come back after an edit that was refused."""
    where = workspace.on_screen().result.data.choices.where
    return [(FILTER.id, {"data": FILTER.data(all_of(where), version=workspace.version)})]


def register(page: Page) -> None:
    FILTER.register(page, _columns)

    @page.on_change(FILTER.control)
    def change(workspace: Workspace, text: str) -> None:
        shown, columns = workspace.on_screen(), _columns(workspace)
        where = filter_reading.settled(filters.written(text), columns.text, columns.roles)
        saved = shown.project.model.choices.where if shown.project.model else ()
        dropped = set(all_of(shown.result.data.choices.where).columns) - set(all_of(where).columns)
        if dropped & set(all_of(saved).columns):
            raise SegmentationError("That filter is part of the saved model. Press Fit afresh first, then remove it.")
        workspace.change(choices=replace(workspace.project.choices, where=where))


def _columns(workspace: Workspace) -> _Columns:
    shown = workspace.on_screen()
    text, roles = shown.text, shown.result.data.choices.columns
    assert text
    return workspace.kept("filter columns", lambda: _Columns(text, roles))
