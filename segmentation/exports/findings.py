"""What an export draws on: the segmentation, and whatever else has been asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from segmentation.analyses.backtest.arithmetic import Backtest
from segmentation.analyses.drift.checks import Drift
from segmentation.analyses.moves.migration import Changes
from segmentation.campaigns.campaign import Campaign
from segmentation.campaigns.records import Record
from segmentation.common.sections import Section
from segmentation.common.story_choices import StoryChoices
from segmentation.segments.fitting import Segmentation


@dataclass(frozen=True, eq=False)
class Findings:
    result: Segmentation
    backtest: Backtest | None = None
    changes: Changes | None = None
    drift: Drift | None = None
    campaign: Campaign | None = field(default=None, kw_only=True)
    campaigns: Sequence[Record] = field(default=(), kw_only=True)
    """Those that were sent, whose results the story tells."""
    story: StoryChoices = field(default_factory=StoryChoices, kw_only=True)
    told: dict[str, Section] = field(default_factory=dict, kw_only=True)
    """Each section is worked out once, however many outputs show it."""

    @cached_property
    def lists(self) -> Campaign:
        """The campaign that was asked for, or else one for every segment with no holdout."""
        return self.campaign or Campaign.of(self.result)
