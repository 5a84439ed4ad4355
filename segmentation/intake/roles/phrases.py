"""Matches a header against the phrases in `words/`.

A phrase is a row of words, which a header may write apart or together, in any case and with or without accents:

    order id        these words, in this order
    ORDER           any word of that list in `lists.toml`
    paid|sold at?   one of several; a question mark makes the item optional
    ORDER ~ DAY     either way round: "order date", "Auftragsdatum" and "date de commande"
    ... TAX ...     among any other words. A known word of five letters or more is also found inside a compound.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from segmentation.shop.vocabulary import squash

ANY = "..."
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)")


@dataclass(frozen=True, eq=False)
class Phrase:
    meaning: tuple[str, str]
    """Its topic and tier."""
    items: tuple[tuple[frozenset[str], bool], ...]
    """The words that may stand in each place, and whether the place is optional. No words stand for `ANY`."""

    @property
    def is_loose(self) -> bool:
        return not all(words for words, _ in self.items)


class Phrases:
    """
    >>> known = Phrases({"ID": "id number", "OF": "of"}, {"order": {"id": ["order ~ ID"], "hint": ["... order ..."]}})
    >>> [sorted(phrase.meaning[1] for phrase in known.matching(header)) for header in ("OrderID", "myorders", "id")]
    [['hint', 'id'], ['hint'], []]
    """

    def __init__(self, lists: Mapping[str, str], topics: Mapping[str, Mapping[str, list[str]]]) -> None:
        self._lists: dict[str, frozenset[str]] = {}
        for title, words in lists.items():
            self._lists[title] = self._words(words.split())
        self._by_word: dict[str, list[Phrase]] = defaultdict(list)
        self._known: set[str] = set()
        for topic, tiers in topics.items():
            for tier, written in tiers.items():
                for phrase in written:
                    self._add((topic, tier), phrase)
        self._starts = {word[:end] for word in self._known for end in range(1, len(word) + 1)}

    def _words(self, written: list[str]) -> frozenset[str]:
        return frozenset().union(*(self._lists[word] if word.isupper() else [squash(word)] for word in written))

    def _add(self, meaning: tuple[str, str], written: str) -> None:
        thing, _, head = written.partition(" ~ ")
        for spelt in (f"{thing} s? {head}", f"{head} OF? {thing}") if head else (written,):
            items = tuple(
                (frozenset() if item == ANY else self._words(item.rstrip("?").split("|")), item.endswith("?"))
                for item in spelt.split()
            )
            self._known.update(*(words for words, _ in items))
            # A phrase is tried only on headers that hold a word of its most telling place.
            needed = [words for words, optional in items if words and not optional]
            phrase = Phrase(meaning, items)
            for word in max(needed, key=lambda words: min(map(len, words))):
                self._by_word[word].append(phrase)

    def matching(self, header: str) -> list[Phrase]:
        parts = [squash(part) for part in _WORD_BREAK.split(header)]
        text = "".join(parts)
        found = [list(self._words_at(text, start)) for start in range(len(text) + 1)]
        breaks = {0, *accumulate(map(len, parts))}
        reached = 0
        for start, words in enumerate(found):
            if words and start + len(words[-1]) > reached and _stands_out(words[-1]):
                reached = start + len(words[-1])
                breaks |= {start, reached}
        tried = {phrase for words in found for word in words for phrase in self._by_word.get(word, ())}
        return [phrase for phrase in tried if _covers(phrase, found, breaks)]

    def _words_at(self, text: str, start: int) -> Iterator[str]:
        for end in range(start + 1, len(text) + 1):
            if text[start:end] not in self._starts:
                return
            if text[start:end] in self._known:
                yield text[start:end]


def _stands_out(word: str) -> bool:
    """Whether a word is long enough to be meant where it is part of another. Chinese and Japanese have no spaces."""
    return len(word) >= (2 if word >= "\u2e80" else 5)


def _covers(phrase: Phrase, found: list[list[str]], breaks: set[int]) -> bool:
    places = {0}
    for words, optional in phrase.items:
        if words:
            after = {place + len(word) for place in places for word in found[place] if word in words}
        else:
            after = {later for place in places & breaks for later in breaks if later >= place}
        if not (places := after | places if optional else after):
            return False
    return len(found) - 1 in places
