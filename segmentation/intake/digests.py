"""A filter may name people, such as staff. Whatever is kept on disk holds only digests of those values."""

import hashlib
import re
from dataclasses import replace

from segmentation.common.database import literals
from segmentation.intake.files.text_table import TextTable
from segmentation.intake.roles import headings
from segmentation.shop import vocabulary as words
from segmentation.shop.choices import Choices, Roles

_PREFIX = "md5:"  # the one digest that every SQL engine has
_PERSONAL_ROLES = ("customer", "order", "email", "phone", "first_name", "last_name", "name", "zip")


def is_digest(value: str) -> bool:
    return bool(re.fullmatch(f"{_PREFIX}[0-9a-f]{{32}}", value))


def digest(value: str) -> str:
    """As SQL's MD5 writes it. A value that is a digest already stays so."""
    if is_digest(value):
        return value.removeprefix(_PREFIX)
    return hashlib.md5(value.strip().lower().encode(), usedforsecurity=False).hexdigest()


def digests(choices: Choices) -> list[str]:
    """The filter's digests, as SQL's MD5 writes them."""
    return [value.removeprefix(_PREFIX) for value in choices.exclude_values if is_digest(value)]


def conceal(choices: Choices, roles: Roles) -> Choices:
    """The choices, with digests in place of filter values that identify people.

    >>> conceal(Choices(exclude_column="Note", exclude_values=("test", "A@example.com")), {}).exclude_values
    ('test', 'md5:b418773a2c51fb9777a1648346fa7394')
    """
    column = choices.exclude_column or ""
    personal = any(
        words.squash(column) in map(words.squash, roles.get(role, ())) or headings.rank(role, column) is not None
        for role in _PERSONAL_ROLES
    )
    values = [
        _PREFIX + digest(value) if value.strip() and not is_digest(value) and (personal or "@" in value) else value
        for value in choices.exclude_values
    ]
    customers = tuple(_PREFIX + digest(customer) for customer in choices.skip_customer)
    return replace(choices, exclude_values=tuple(values), skip_customer=customers)


def reveal(choices: Choices, text: TextTable) -> Choices:
    """The choices, with the real value in place of each digest that this file has a value for."""
    if not choices.exclude_column or not digests(choices):
        return choices
    value = f"lower({text.cell(text.header(choices.exclude_column))})"
    real = dict(
        text.connect().rows(
            f"""SELECT DISTINCT '{_PREFIX}' || md5({value}), {value} FROM text
            WHERE md5({value}) IN ({literals(digests(choices))})"""
        )
    )
    return replace(choices, exclude_values=tuple(real.get(given, given) for given in choices.exclude_values))
