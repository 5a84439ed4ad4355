"""Gathers the doubts about a file, so that the analyst is stopped once and not for each."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from segmentation.errors import Answer, Doubt, Question, Settings
from segmentation.shop.choices import Choices

T = TypeVar("T")
Checks = Iterable[Iterable[Doubt]]
"""Each check's doubts about a reading. They are generators, so that a check runs only when its turn comes."""

_CHANGE_NO_ROW = {"confirm", "count_status"}
_FOLLOWS_FROM = {
    "date_order": ("late-date", "early-date", "dates-out-of-order"),
    "other-units": ("large-",),
    "decimal": ("large-",),
    "currency": ("large-",),
    "sales_are": ("large-",),
}


class Doubts:
    """Reading goes on under each proposal, so that the later checks run and their doubts join the same stop.

    Code that cannot go on without an answer raises `Question(doubt)` instead, which is gathered too.
    """

    def __init__(self, given: Choices, earlier: Choices | None = None) -> None:
        """`earlier` are a saved model's choices, which answer what was answered when it was fitted."""
        self._accept, self._earlier = given.accept, earlier
        self._confirmed = set(given.confirm)
        self.open: dict[str, Doubt] = {}
        self.accepted: dict[str, Doubt] = {}
        self.ignored: set[str] = set()
        self.guessed = False
        """Whether the reading rests on an answer that nobody gave or proposed."""

    def settle(self, choices: Choices, read: Callable[[Choices], tuple[T, Checks]]) -> tuple[T | None, Settings]:
        """Read and check, and again whenever an answer changes the rows. Also gives the answers that changed none."""
        while True:
            before = choices
            try:
                reading, checks = read(choices)
            except Question as asked:
                for doubt in asked.doubts:
                    settings = self.ask(doubt)
                    self.guessed |= not settings
                    choices = choices.given(settings or (doubt.answers[0].settings if doubt.answers else {}))
                if choices == before:
                    self.open |= {doubt.key: doubt for doubt in asked.doubts}
                    return None, {}
                continue
            for check in checks:
                answers = [self.ask(doubt) for doubt in check if not self._follows_from_a_guess(doubt)]
                for settings in answers:
                    choices = choices.given(settings)
                if choices != before and any(settings.keys() - _CHANGE_NO_ROW for settings in answers):
                    break
                before = choices
            else:
                return reading, {option: getattr(choices, option) for option in _CHANGE_NO_ROW}

    def _follows_from_a_guess(self, doubt: Doubt) -> bool:
        return any(doubt.key.startswith(starts) for key, starts in _FOLLOWS_FROM.items() if key in self.open)

    def ask(self, doubt: Doubt) -> Settings:
        """Note a doubt, and return the settings to go on under."""
        if doubt.key in self.ignored:
            return {}
        if doubt.key in self._confirmed and not all(answer.settings for answer in doubt.answers):
            return {"confirm": (doubt.key,)}
        if known := self._answered_earlier(doubt):
            return known.settings
        (self.accepted if self._accept and doubt.proposal else self.open)[doubt.key] = doubt
        return doubt.settings(doubt.proposal) if doubt.proposal else {}

    def _answered_earlier(self, doubt: Doubt) -> Answer | None:
        earlier = self._earlier
        return next((a for a in doubt.answers if earlier and a.settings and earlier.given(a.settings) == earlier), None)


def accepting(choices: Choices, doubts: tuple[Doubt, ...]) -> Choices:
    """The choices with these doubts' proposals written in. Unlike `accept`, that does not answer later doubts."""
    for doubt in doubts:
        choices = choices.given(doubt.settings(doubt.proposal)) if doubt.proposal else choices
    return choices
