"""A filter may name people, such as staff, under any header. What is kept on disk holds digests of its text."""

import hashlib
from dataclasses import asdict, replace
from typing import Any

from pydantic import BaseModel

from segmentation.common.quoting import literal, lowered
from segmentation.intake.files.text_table import TextTable
from segmentation.shop import filters
from segmentation.shop.choices import Choices, Roles
from segmentation.shop.conditions import Condition, Value, spelling
from segmentation.shop.conditions.condition import MATCHES
from segmentation.shop.conditions.sql import DIGEST, is_digest, part_digest

_NAMING_NOBODY = ("country", "currency", "status", "type")


def conceal(choices: Choices, roles: Roles) -> Choices:
    """The choices, with digests in place of all text in filters but a country, a currency or a status.

    >>> print(*conceal(Choices(where=filters.written("Note = 'A@example.com'")), {}).where)
    "Note" = 'md5:b418773a2c51fb9777a1648346fa7394'
    """
    plain = {header: header for role in _NAMING_NOBODY for header in roles.get(role, ())}

    def concealed(comparison: Condition) -> Condition:
        if comparison.test not in ("in", *MATCHES) or comparison.column in filters.FIGURES:
            return comparison
        if spelling.find_column(comparison.column, plain):
            return comparison
        return replace(
            comparison, values=tuple(_digest(each, comparison.test in MATCHES) for each in comparison.values)
        )

    customers = tuple(DIGEST + digest(customer) for customer in choices.skip_customer)
    return replace(choices, where=tuple(term.map(concealed) for term in choices.where), skip_customer=customers)


def digest(text: str) -> str:
    """As SQL's MD5 writes it. A value that is a digest already stays so."""
    if is_digest(text):
        return text.removeprefix(DIGEST)
    return hashlib.md5(lowered(text).encode(), usedforsecurity=False).hexdigest()


def _digest(value: Value, is_part: bool) -> Value:
    if not isinstance(value, str) or not value.strip() or is_digest(value):
        return value
    return f"{DIGEST}{digest(value)}:{len(value)}" if is_part else DIGEST + digest(value.strip())


def reveal(comparison: Condition, text: TextTable) -> Condition:
    """A comparison on a header, with the real value in place of each digest that this file has a value for."""
    if not any(map(is_digest, comparison.values)):
        return comparison
    database = text.connect([comparison.column])
    database.run(f"CREATE TABLE cells AS SELECT DISTINCT {text.cell(comparison.column)} AS cell FROM text")

    def real(value: Value) -> Value:
        wanted, length = part_digest(value) or (digest(str(value)), 0)
        part = f"substring(cell, unnest(range(1, length(cell) - {length} + 2)), {length})" if length else "cell"
        found = f"SELECT part FROM (SELECT {part} AS part FROM cells) WHERE md5(lower(part)) = {literal(wanted)}"
        return next(iter(database.column(f"{found} ORDER BY part LIMIT 1")), value)

    return replace(comparison, values=tuple(real(each) if is_digest(each) else each for each in comparison.values))


class _FirstFilter(BaseModel):
    """Version 1 left out some values of one column."""

    columns: Roles = {}
    exclude_column: str | None = None
    exclude_values: tuple[str, ...] = ()


def from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Stored choices, with their filter as a condition."""
    old = _FirstFilter.model_validate(stored)
    where = filters.written(exclude={old.exclude_column or "": old.exclude_values})
    kept = {option: value for option, value in stored.items() if not option.startswith("exclude_")}
    return kept | {"where": list(map(asdict, conceal(Choices(where=where), old.columns).where))}
