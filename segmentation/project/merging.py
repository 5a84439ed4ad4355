"""Joins two sets of changes to one project, so that two tabs or two servers lose nothing of each other's."""

from typing import Any

_ABSENT = object()


def merged(base: Any, mine: Any, theirs: Any) -> Any:
    """Three versions of a JSON value as one. Where both changed the very same thing, mine is the later.

    >>> merged({"k": 3, "words": {}}, {"k": 4, "words": {"b": 2}}, {"k": 3, "words": {"a": 1}})
    {'k': 4, 'words': {'a': 1, 'b': 2}}
    >>> merged(["jan"], ["jan", "mar"], ["jan", "feb"])
    ['jan', 'feb', 'mar']
    """
    if mine == base:
        return theirs
    if theirs in (base, mine):
        return mine
    if isinstance(mine, dict) and isinstance(theirs, dict) and not _is_whole(mine):
        base = base if isinstance(base, dict) else {}
        parts = {key: merged(*(each.get(key, _ABSENT) for each in (base, mine, theirs))) for key in theirs | mine}
        return {key: value for key, value in parts.items() if value is not _ABSENT}
    if all(isinstance(each, list) for each in (base, mine, theirs)):
        kept = [item for item in theirs if item in mine or item not in base]
        return kept + [item for item in mine if item not in base and item not in theirs]
    return mine


def _is_whole(value: dict[str, Any]) -> bool:
    """Half of one model and half of another would be neither."""
    return "format_version" in value or "sha256" in value
