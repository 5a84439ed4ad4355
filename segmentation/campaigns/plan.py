"""The campaign that the analyst is preparing."""

from dataclasses import dataclass
from datetime import date, timedelta

from segmentation.campaigns import holdout, places
from segmentation.campaigns.audiences import tidy_name
from segmentation.campaigns.holdout_size import USUAL_DAYS
from segmentation.campaigns.records import check_terms
from segmentation.campaigns.tools import TOOLS, lacking
from segmentation.errors import SegmentationError
from segmentation.shop.customers import Customers

_FRESH_DAYS = 60


@dataclass(frozen=True)
class Plan:
    """None leaves a field at what suits the data."""

    audiences: tuple[str, ...] = ()
    """The names of those that are ticked."""
    editing: str | None = None
    """The audience that is being built."""
    name: str | None = None
    holdout: float | None = None
    """A percentage. With None the page suggests one, and a script holds out nobody."""
    phone_country: str | None = None
    tool: str | None = None
    sent: date | None = None
    days: int = USUAL_DAYS
    cost: float | None = None

    def __post_init__(self) -> None:
        holdout.check_percent(self.holdout)
        check_terms(self.sent, self.days, self.cost)
        if self.name is not None:
            object.__setattr__(self, "name", tidy_name(self.name, "A campaign"))
        if self.phone_country:
            object.__setattr__(self, "phone_country", places.known_country(self.phone_country))
        if self.tool not in (None, *TOOLS):
            raise SegmentationError(f"A list is for one of {', '.join(TOOLS)}.")

    def tool_for(self, data: Customers) -> str:
        """The chosen one, or else the first that the file has addresses for."""
        return self.tool or next((key for key, tool in TOOLS.items() if not lacking(data, tool)), next(iter(TOOLS)))

    def send_date(self, data: Customers) -> date:
        """Today, unless the export is an old one, whose campaign would have followed its last day."""
        today, last = date.today(), data.as_of or date.today()
        if self.sent and self.sent >= (data.newest_order or self.sent):
            return self.sent
        return today if 0 <= (today - last).days <= _FRESH_DAYS else last + timedelta(1)
