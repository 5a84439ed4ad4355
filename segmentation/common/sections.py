"""What an analysis has to say. The page, Present, the report, the deck and `summary.json` all render a `Section`.

All text is plain: a renderer escapes it. A `group` is a set of customers that the page can open as a list.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import pandas as pd

from segmentation.common import formatting
from segmentation.common.charts import Figure
from segmentation.errors import SegmentationError

Values = Sequence[float | None]
"""None and NaN are gaps."""


@dataclass(frozen=True)
class Unit:
    """How a chart writes its values. A share is a fraction.

    >>> Unit("money", "GBP").write(12_345), SHARE.write(0.244)
    ('£12.3k', '24%')
    """

    kind: Literal["number", "share", "money"]
    currency: str | None = None

    def write(self, value: float | None) -> str:
        if value is None or math.isnan(value):
            return "–"
        if self.kind == "money":
            return formatting.money(value, self.currency, short=abs(value) >= 10_000)
        return formatting.percent(value) if self.kind == "share" else formatting.number(value)


NUMBER, SHARE = Unit("number"), Unit("share")


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    comparison: str = ""
    """Such as "up 12% on the 90 days before"."""
    group: Any = None


@dataclass(frozen=True)
class Exhibit:
    """A chart or a table."""

    title: str
    _: KW_ONLY
    hint: str = ""
    detail: bool = False
    """Shown on the page, and left out of the story."""
    private: bool = False
    """It names a customer, so it is also hidden while presenting."""


@dataclass(frozen=True)
class Series:
    name: str
    values: Values
    colour: str | None = None
    """Without one, the first series takes the accent colour, and the others take their turn."""
    labels: Sequence[str] | None = None
    """What to write on each bar, in place of its value."""
    dashed: bool = False


@dataclass(frozen=True)
class Bars(Exhibit):
    categories: Sequence[str]
    series: Sequence[Series]
    unit: Unit = NUMBER
    _: KW_ONLY
    stacked: bool = False
    upright: bool = False
    """Columns, which suit time. Otherwise the bars lie down, which suits names."""
    colours: Sequence[str] | None = None
    """One for each category, where there is one series."""
    axis: str = ""
    """What the categories are."""
    up_to: float = 0
    """The scale reaches at least this far, so that two charts can share one."""


@dataclass(frozen=True)
class Lines(Exhibit):
    x: Sequence[str] | Sequence[float]
    """Labels are spaced evenly, and numbers to scale."""
    series: Sequence[Series]
    unit: Unit = NUMBER
    _: KW_ONLY
    axis: str = ""
    x_unit: Unit = NUMBER
    marked: int | None = None
    """The position in `x` of a point to stress, on the first series."""


@dataclass(frozen=True)
class Heatmap(Exhibit):
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Values]
    """A row of values for each of `rows`."""
    unit: Unit = NUMBER
    _: KW_ONLY
    corner: str = ""
    """The heading over `rows`."""
    groups: Sequence[Sequence[Any]] | None = None
    """In the shape of `values`."""
    captions: Sequence[Sequence[str]] | None = None
    """The same, for a few words that the page puts in each cell."""


@dataclass(frozen=True)
class Axis:
    title: str
    unit: Unit = NUMBER
    log: bool = False


@dataclass(frozen=True)
class Dots(Exhibit):
    x: Sequence[Sequence[float]]
    """For each series."""
    series: Sequence[Series]
    axes: tuple[Axis, Axis]


@dataclass(frozen=True)
class Plot(Exhibit):
    """Any other Plotly figure. The deck shows `stand_in` or nothing, and so does paper for a figure in 3D."""

    figure: Figure
    stand_in: Exhibit | None = None
    height: int = 320


@dataclass(frozen=True)
class Cell:
    text: str
    colour: str | None = None
    """A segment's, shown as a dot."""
    group: Any = None


@dataclass(frozen=True)
class Table(Exhibit):
    """The first cell of a row is its label. Give that cell the group that the row stands for."""

    head: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    _: KW_ONLY
    words: bool = False
    """The other cells are words, set left, and not figures."""

    @property
    def cells(self) -> list[list[Cell]]:
        return [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Action:
    """A thing to do. The story ends on the three most urgent, and among equals on those with the most money."""

    text: str
    """An order: "Write to the regular buyers who are overdue"."""
    audience: str
    """A short name for the people: "Overdue repeat customers"."""
    customers: int
    money: float | None = None
    money_is: str = ""
    """What follows the amount: "spent in the last year"."""
    group: Any = None
    urgency: int = 0
    """0 for a segment's standing advice, 1 for a chance that the figures show, 2 for money that is slipping away."""
    why: str = ""
    """The evidence, in a sentence."""


@dataclass(frozen=True)
class Offer:
    """Other features to segment on, which the page takes in one click."""

    reason: str
    label: str
    features: tuple[str, ...]


@dataclass(frozen=True)
class Section:
    """An analysis that the data cannot support raises a `SegmentationError` of one line in place of returning this."""

    headline: str
    """The finding, as one sentence that fits a slide's title: up to about 120 letters."""
    _: KW_ONLY
    lead: str = ""
    """A sentence or two more, under the headline."""
    caveat: str = ""
    """Follows the headline wherever that stands without the rest."""
    key_figures: Sequence[KeyFigure] = ()
    """Up to four."""
    exhibits: Sequence[Exhibit] = ()
    """Charts and tables. The first shows the headline's finding. A slide takes the first two that are no detail."""
    notes: Sequence[str] = ()
    """What a reader must know in order not to be misled. Always shown."""
    method: str = ""
    """Behind "How this is worked out", and in the speaker's notes."""
    summary: Mapping[str, Any] = field(default_factory=dict)
    """Plain values for `summary.json`, which puts them under the analysis's name."""
    files: Mapping[str, Callable[[], pd.DataFrame]] = field(default_factory=dict)
    """`{"cohorts": make}` is `cohorts.csv` in the analysis's export, and a sheet of the workbook."""
    actions: Sequence[Action] = ()
    offer: Offer | None = None

    def table(self, name: str) -> pd.DataFrame:
        """One of its `files`."""
        if name not in self.files:
            raise SegmentationError(f"There is no table {name!r} here. Pick from {', '.join(self.files)}.")
        return self.files[name]()
