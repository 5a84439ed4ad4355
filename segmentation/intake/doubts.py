"""Gathers the doubts about a file, so that the analyst is stopped once and not for each."""

from segmentation.errors import Answer, Doubt, Settings
from segmentation.shop.choices import Choices


class Doubts:
    """Reading goes on under each proposal, so that the later checks run and their doubts join the same stop.

    Code that cannot go on without an answer raises `Question(doubt)` instead, which is gathered too.
    """

    def __init__(self, given: Choices, earlier: Choices | None = None) -> None:
        """`earlier` are a saved model's choices, which answer what was answered when it was fitted."""
        self._accept, self._earlier = given.accept, earlier
        self._confirmed = {*given.confirm, *(earlier.confirm if earlier else ())}
        self.open: dict[str, Doubt] = {}
        self.accepted: dict[str, Doubt] = {}

    def ask(self, doubt: Doubt | None) -> Settings:
        """Note a doubt, and return the settings to go on under."""
        if not doubt:
            return {}
        if doubt.key in self._confirmed:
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
