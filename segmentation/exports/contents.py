"""Every analysis, in the order of the story. One line here puts it on the page and in every output."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass

from segmentation.analyses.backtest import section as backtest
from segmentation.analyses.diagnostics import section as diagnostics
from segmentation.analyses.drift import section as drift
from segmentation.analyses.forecast import section as forecast
from segmentation.analyses.forecast import trust
from segmentation.analyses.moves import section as moves
from segmentation.analyses.overview import sources
from segmentation.analyses.products import profit
from segmentation.analyses.products import section as products
from segmentation.analyses.profiles import sections as profiles
from segmentation.analyses.retention import business
from segmentation.analyses.retention import section as retention
from segmentation.analyses.rfm import section as rfm
from segmentation.campaigns.results import section as campaigns
from segmentation.common.sections import Section
from segmentation.errors import SegmentationError
from segmentation.exports.findings import Findings


@dataclass(frozen=True)
class Analysis:
    name: str
    """In `summary.json`, `--export` and `--leave-out`."""
    title: str
    """The question that it answers, shown above its headline."""
    tell: Callable[[Findings], Section]
    _: KW_ONLY
    tab: str | None = None
    """The view whose `sections.areas` draws it. A view with controls of its own calls `sections.render`."""
    appendix: bool = False
    has_files: bool = False
    """Whether `--export NAME` and the workbook write its files."""
    in_workbook: bool = True
    """False where its files would list every customer a second time."""
    in_summary: Callable[[Findings], object] = lambda _: False
    """When `summary.json` has it without `--export NAME`. Only what is quick should always be there."""

    def of(self, findings: Findings) -> Section:
        if self.name not in findings.told:
            findings.told[self.name] = self.tell(findings)
        return findings.told[self.name]


ANALYSES = [
    # How the business is doing
    Analysis("business", "How is the business doing?", lambda found: business.section(found.result), tab="retention"),
    # Who the customers are
    Analysis("shares", "Who are the customers?", lambda found: profiles.shares(found.result)),
    Analysis("picture", "How do the segments differ?", lambda found: profiles.picture(found.result)),
    Analysis("advice", "What does each segment need?", lambda found: profiles.advice(found.result)),
    # What they buy
    Analysis("products", "What do they buy?", lambda found: products.section(found.result), has_files=True),
    Analysis(
        "profit", "What is left as profit?", lambda found: profit.section(found.result), tab="segments", has_files=True
    ),
    # Whether they come back, and who moved
    Analysis(
        "retention",
        "Do they come back?",
        lambda found: retention.section(found.result),
        tab="retention",
        has_files=True,
    ),
    Analysis(
        "changes",
        "Who moved?",
        lambda found: moves.section(found.result, found.changes),
        tab="changes",
        in_summary=lambda found: found.changes,
    ),
    # What to expect
    Analysis(
        "forecast",
        "What comes next?",
        lambda found: forecast.section(found.result),
        tab="forecast",
        in_summary=lambda found: found.result.lists_forecast,
    ),
    # What the last campaign earned
    Analysis(
        "campaigns",
        "What did the last campaign earn?",
        lambda found: campaigns.latest(found.campaigns, found.result.data),
        in_summary=lambda found: found.campaigns,
    ),
    # The appendix
    Analysis(
        "trust",
        "Can the forecast be trusted?",
        lambda found: trust.section(found.result),
        tab="forecast",
        appendix=True,
    ),
    Analysis("choice", "Why this many segments?", lambda found: diagnostics.section(found.result), appendix=True),
    Analysis(
        "backtest",
        "Do the segments predict who buys?",
        lambda found: backtest.section(found.result, found.backtest),
        tab="segments",
        appendix=True,
        in_summary=lambda found: found.backtest,
    ),
    Analysis(
        "drift",
        "Does the saved model still hold?",
        lambda found: drift.section(found.result, found.drift),
        appendix=True,
        in_summary=lambda found: found.drift,
    ),
    Analysis(
        "rfm",
        "The standard RFM groups",
        lambda found: rfm.section(found.result),
        tab="segments",
        appendix=True,
        has_files=True,
        in_workbook=False,
    ),
    Analysis("data", "What data was used?", lambda found: sources.receipt(found.result), appendix=True),
    Analysis("method", "How were the segments found?", lambda found: sources.method(found.result), appendix=True),
]


def supported(analyses: Iterable[Analysis], findings: Findings) -> list[tuple[Analysis, Section]]:
    """The sections that the data allows."""
    found = []
    for analysis in analyses:
        with suppress(SegmentationError):
            found.append((analysis, analysis.of(findings)))
    return found
