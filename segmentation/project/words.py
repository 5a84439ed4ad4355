"""The names and actions that the analyst typed, kept apart from the segments so that they outlast a new fit."""

import hashlib
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator

from segmentation.segments.fitting import Segmentation
from segmentation.segments.model import Model
from segmentation.segments.naming import RESERVED


def _checked(typed: dict[str, str]) -> dict[str, str]:
    name = typed.get("name", "A name").strip()
    if not name or name.casefold() in map(str.casefold, RESERVED) or not "".join(typed.values()).isprintable():
        raise ValueError("A segment needs a name of its own, in ordinary characters")
    return typed


Typed = Annotated[dict[Literal["name", "action"], str], AfterValidator(_checked)]
Words = dict[str, dict[int, Typed]]
"""For each set of segments that was edited, what was typed for the segment in each position."""


def words_of(result: Segmentation) -> Words:
    typed = {
        position: {part: getattr(segment, part) for part in segment.edited}
        for position, segment in enumerate(result.model.segments)
        if segment.edited
    }
    return {identity(result): typed} if typed else {}


def edited(result: Segmentation, words: Words, position: int, name: str | None, action: str | None) -> Words:
    """The words, with one segment renamed or given another action."""
    result = with_words(result, words)
    return words | words_of(replace(result, model=result.model.edit(position, name, action)))


def with_typed(words: Words, segments: str, typed: dict[int, Typed]) -> Words:
    """The words, with more that was typed for the segments of this `identity`."""
    had = words.get(segments, {})
    return words | {segments: {i: had.get(i, {}) | typed.get(i, {}) for i in had | typed}}


def with_words(result: Segmentation, words: Words) -> Segmentation:
    """The result with the names and actions that these very segments were given."""
    segments, heirs, taken = result.model.segments, {}, set[str]()
    for position, typed in words.get(identity(result), {}).items():
        if position in range(len(segments)):
            old = segments[position]
            name = typed.get("name", old.name)
            edited = {*old.edited, *typed} - ({"name"} if name.casefold() in taken else set())
            heirs[position] = replace(old, name=name, action=typed.get("action", old.action), edited=(*sorted(edited),))
            taken |= {name.casefold()} if "name" in edited else set()
    return replace(result, model=result.model.inheriting(heirs)) if heirs else result


def identity(result: Segmentation) -> str:
    """Frozen segments are the same whoever is in them. Stored words are found by this, so it must not change."""
    return identity_of(result.model, [profile.customers for profile in result.profiles] if result.swept else None)


def identity_of(model: Model, sizes: list[int] | None = None) -> str:
    described = repr((model.features, sizes, model.centres.round(6).tolist()))
    return hashlib.sha256(described.encode()).hexdigest()[:32]
