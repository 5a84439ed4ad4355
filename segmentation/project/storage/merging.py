"""Joins two sets of changes to one project, so that two tabs or two servers lose nothing of each other's."""

import dataclasses
from typing import Any

from pydantic import BaseModel

from segmentation.project.project import Project

_ABSENT = object()
_WHOLE = ("model", "seen", "previous")
"""Half of one of these and half of another would be neither."""


def merged(base: Project, mine: Project, theirs: Project) -> Project:
    """Both sides' changes to `base`. Where both changed the very same thing, mine is the later."""
    if theirs is base:
        return mine
    fields = {}
    for name in Project.model_fields:
        versions = getattr(base, name), getattr(mine, name), getattr(theirs, name)
        fields[name] = _field(*versions) if name not in _WHOLE else _value(*versions, deep=False)
    return mine.changed(**fields)


def _field(base: Any, mine: Any, theirs: Any) -> Any:
    """
    >>> _field((1,), (1, 3), (1, 2)), _field((1, 2), (1,), (1, 2, 3)), _field(("a",), ("b",), ("c",))
    ((1, 2, 3), (1, 3), ('b',))
    """
    if base in (mine, theirs) or not type(base) is type(mine) is type(theirs):
        return _value(base, mine, theirs)
    if isinstance(mine, tuple) and not any(isinstance(item, str) for item in (*mine, *theirs)):
        return _items(base, mine, theirs)
    if isinstance(mine, BaseModel):
        return type(mine)(**_value(dict(base), dict(mine), dict(theirs)))
    if dataclasses.is_dataclass(mine) and not isinstance(mine, type):
        names = [field.name for field in dataclasses.fields(mine) if field.init]
        old, my, their = ({name: getattr(each, name) for name in names} for each in (base, mine, theirs))
        return dataclasses.replace(mine, **_value(old, my, their))
    return _value(base, mine, theirs)


def _items(base: tuple[Any, ...], mine: tuple[Any, ...], theirs: tuple[Any, ...]) -> tuple[Any, ...]:
    """Files, conditions, audiences or campaigns. Those with names must each keep a name of their own."""
    new = [item for item in mine if item not in base and item not in theirs]
    edited = {*map(_name, base)} & {*map(_name, new)} - {None}
    joined = [item for item in theirs if (item in mine or item not in base) and _name(item) not in edited]
    for item in new:
        while _name(item) and _name(item) in map(_name, joined):
            item = dataclasses.replace(item, name=f"{item.name[:40]} {len(joined) + 1}")
        joined.append(item)
    return tuple(joined)


def _name(item: Any) -> str | None:
    return item.name.casefold() if hasattr(item, "name") else None


def _value(base: Any, mine: Any, theirs: Any, deep: bool = True) -> Any:
    """
    >>> _value({"k": 3, "words": {}}, {"k": 4, "words": {"b": 2}}, {"k": 3, "words": {"a": 1}})
    {'k': 4, 'words': {'a': 1, 'b': 2}}
    """
    if mine == base:
        return theirs
    if not (deep and isinstance(mine, dict) and isinstance(theirs, dict)):
        return mine
    base = base if isinstance(base, dict) else {}
    parts = {key: _value(*(each.get(key, _ABSENT) for each in (base, mine, theirs))) for key in theirs | mine}
    return {key: value for key, value in parts.items() if value is not _ABSENT}
