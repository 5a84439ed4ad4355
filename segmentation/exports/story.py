"""The one story that the deck, the report and Present tell. Nothing in it names a customer, or the file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike

from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.overview import wording
from segmentation.common import progress
from segmentation.common.formatting import count, listed, money, percent, quoted
from segmentation.common.sections import Action, KeyFigure, Section
from segmentation.common.story_choices import THINGS_TO_DO, TITLE, StoryChoices, read_logo
from segmentation.errors import SegmentationError
from segmentation.exports import contents
from segmentation.exports.findings import Findings
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import any_of

TO_DO, TO_DO_TITLE = "actions", "What should we do next?"
IN_SHORT = "In short"
_FEW = 5
"""A thing to do for fewer customers is no matter for a meeting, so it comes last."""
_HOW_MANY = ("", "One thing", "Two things", "Three things")


@dataclass(frozen=True)
class Chapter:
    name: str
    title: str
    section: Section


@dataclass(frozen=True)
class Band:
    """A segment's share of the customers, on the cover."""

    name: str
    colour: str
    share: float

    @property
    def label(self) -> str:
        return f"{self.name} {percent(self.share)}"


@dataclass(frozen=True)
class Story:
    choices: StoryChoices
    headline: str
    scope: str
    bands: list[Band]
    chapters: list[Chapter]
    """In the chapter `TO_DO` alone, the section's actions are to be shown."""
    appendix: list[Chapter]
    suggestions: list[Action]
    """Everything that could be done, most urgent first."""
    currency: str | None

    @property
    def title(self) -> str:
        return self.choices.title.strip() or TITLE

    @property
    def in_short(self) -> list[str]:
        return [f"{chapter.section.headline} {chapter.section.caveat}".strip() for chapter in self.chapters]

    def stakes(self, action: Action) -> list[KeyFigure]:
        """An action's size and the money involved."""
        size = KeyFigure("customer" if action.customers == 1 else "customers", f"{action.customers:,}")
        if action.money is None:
            return [size]
        return [size, KeyFigure(action.money_is, money(action.money, self.currency, short=True))]


def titles() -> dict[str, str]:
    """The sections that can be left out, by name, in order."""
    main, appendix = ({a.name: a.title for a in contents.ANALYSES if a.appendix == last} for last in (False, True))
    return main | {TO_DO: TO_DO_TITLE} | appendix


def with_keywords(
    choices: StoryChoices,
    title: str | None = None,
    logo: str | PathLike[str] | None = None,
    accent: str | None = None,
    leave_out: str | Sequence[str] | None = None,
) -> StoryChoices:
    """With what the command line or Python gave in place of the project's own."""
    leave_out = [leave_out] if isinstance(leave_out, str) else leave_out
    if unknown := [quoted(name) for name in leave_out or () if name not in titles()]:
        raise SegmentationError(f"There is no section {listed(unknown, 'or')}. Pick from {', '.join(titles())}.")
    given = {"title": title, "logo": logo and read_logo(logo), "accent": accent, "leave_out": leave_out}
    return choices.changed(**{name: value for name, value in given.items() if value is not None})


def tell(findings: Findings) -> Story:
    result, choices = findings.result, findings.story
    chapters, appendix, suggestions = list[Chapter](), list[Chapter](), list[Action]()
    wanted = [each for each in contents.ANALYSES if each.name not in choices.leave_out]
    for analysis, section in contents.supported(wanted, findings):
        shown = [each for each in section.exhibits if not each.detail and not each.private]
        chapter = Chapter(analysis.name, analysis.title, replace(section, exhibits=shown, actions=()))
        (appendix if analysis.appendix else chapters).append(chapter)
        suggestions += [action for action in section.actions if action.customers]
    progress.step("Writing the story", 0.9)
    suggestions.sort(
        key=lambda action: (action.customers < _FEW, -action.urgency, -(action.money or 0), -action.customers)
    )
    if suggestions and TO_DO not in choices.leave_out:
        chapters.append(Chapter(TO_DO, TO_DO_TITLE, _to_do(things_to_do(suggestions, choices), result)))
    shares = zip(result.model.segments, result.segments["share"], strict=True)
    bands = [Band(segment.name, segment.colour, share) for segment, share in shares]
    filtered = " · filtered to a part of the data" * bool(result.data.choices.where)  # its values could name someone
    scope = wording.scope(result.data) + filtered
    return Story(choices, wording.headline(result), scope, bands, chapters, appendix, suggestions, result.currency)


def things_to_do(suggestions: list[Action], choices: StoryChoices) -> list[Action]:
    """The analyst's picks, in their words. The most urgent of the rest stand in for those whose audience is gone."""
    offered = {action.audience: action for action in reversed(suggestions)}
    picked = {
        each.audience: replace(offered[each.audience], text=each.text.strip() or offered[each.audience].text)
        for each in choices.to_do
        if each.audience in offered
    }
    for action in suggestions:
        picked.setdefault(action.audience, action)
    return list(picked.values())[:THINGS_TO_DO]


def _to_do(actions: list[Action], result: Segmentation) -> Section:
    reach = ""
    if all(action.group for action in actions):
        with suppress(SegmentationError):  # a group that rests on more than the customers' own facts
            anyone = Facts(result).count(any_of(action.group.condition for action in actions))
            everyone = len(result.data.table)
            reach = f", for {f'{anyone:,} of the' if anyone < everyone else 'all'} {count(everyone, 'customer')}"
    return Section(
        f"{_HOW_MANY[len(actions)]} to do now{reach}.",
        actions=actions,
        method="Unless the analyst picked others, money that is slipping away comes first, then the chances that the "
        "figures show, then each segment's standing advice. The money is what is at stake, not a promised gain. "
        "A customer can be in more than one of the groups.",
    )
