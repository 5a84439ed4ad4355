"""From text to a condition. The text is only taken apart, and never run."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError
from segmentation.shop.conditions.condition import EVERYONE, Condition, Value, all_of, any_of, compare

if TYPE_CHECKING:
    from sqlglot import exp

MAX_LENGTH = 100_000
_EXAMPLES = """Country in ('France', 'Germany'), "Unit Price" < 100, or Title contains 'mug'"""
_TESTS: dict[str, Any] = {"eq": "in", "neq": "in", "lt": "<", "lte": "<=", "gt": ">", "gte": ">="}
_MIRRORED = {"lt": "gt", "lte": "gte", "gt": "lt", "gte": "lte"}
_MATCHES: dict[str, Any] = {"contains": "contains", "startswith": "starts_with", "endswith": "ends_with"}


class _Refused(Exception):
    pass


def parse(text: str | Condition) -> Condition:
    """Read a condition's text form.

    >>> str(parse("Country <> 'France' AND 100 <= monetary"))
    'not "Country" = \\'France\\' and monetary >= 100'
    """
    if isinstance(text, Condition):
        return text
    from sqlglot.errors import SqlglotError

    try:
        return _condition(_tree(text))
    except (SqlglotError, RecursionError, ValueError):
        fault = "Put text in single quotes, and a column's name in double quotes if it has spaces."
    except _Refused as refused:
        fault = str(refused)
    raise SegmentationError(f"The condition {quoted(text)} cannot be read. {fault} Write it like {_EXAMPLES}.")


def _tree(text: str) -> "exp.Expr":
    from sqlglot import Dialect, TokenType, exp

    if not text.strip() or len(text) > MAX_LENGTH:
        raise _Refused(f"It must have from 1 to {MAX_LENGTH:,} characters.")
    dialect = Dialect.get_or_raise("duckdb")
    tokens = dialect.tokenize(text)
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.token_type in (TokenType.SEMICOLON, TokenType.GLOB) or token.comments:
            raise _Refused("It must be one condition, with nothing else in it.")
        is_word = token.token_type == TokenType.VAR and token.text.lower() == "contains"
        if is_word and following and following.token_type == TokenType.STRING:
            token.token_type = TokenType.GLOB  # SQL has no such operator, so it borrows the grammar of another
    if not tokens or not (tree := dialect.parser().parse_into(exp.Condition, tokens, text)[0]):
        raise _Refused("It compares nothing.")
    return tree


def _condition(node: Any) -> Condition:
    found = _positive(node.unnest() if node.key == "paren" else node)
    return ~found if node.args.get("negate") else found


def _positive(node: Any) -> Condition:
    kind, left, right = node.key, node.this, node.expression
    if kind in ("and", "or"):
        return (all_of if kind == "and" else any_of)(map(_condition, node.flatten(unnest=False)))
    if kind == "not":
        return ~_condition(left)
    if kind == "boolean":
        return EVERYONE if left else any_of([])
    if kind == "column":
        return compare(_column(node), "in", "true")
    if kind in _TESTS:
        if left.key != "column":
            kind, left, right = _MIRRORED.get(kind, kind), right, left
        found = compare(_column(left), _TESTS[kind], _value(right))
        return ~found if kind == "neq" else found
    if kind == "in" and node.expressions:
        return compare(_column(left), "in", *map(_value, node.expressions))
    if kind == "between" and not node.args.get("symmetric"):
        return compare(_column(left), "between", _value(node.args["low"]), _value(node.args["high"]))
    if kind == "is":
        return compare(_column(left), "blank") if right.key == "null" else compare(_column(left), "in", _value(right))
    if kind in (*_MATCHES, "glob"):
        return compare(_column(left), _MATCHES.get(kind, "contains"), str(_value(right)))
    if kind in ("like", "ilike"):
        return _like(_column(left), str(_value(right)))
    raise _Refused("It may only compare columns with values, and join those comparisons by and, or and not.")


def _like(column: str, pattern: str) -> Condition:
    if "%" in pattern.strip("%"):
        raise _Refused("After like, a % may only stand at the start or the end.")
    found = compare(column, "in", pattern.strip("%"))
    if pattern.startswith("%"):
        return replace(found, test="contains" if pattern.endswith("%") else "ends_with")
    return replace(found, test="starts_with") if pattern.endswith("%") else found


def _column(node: Any) -> str:
    if node.key != "column" or node.is_star or not node.name:
        raise _Refused("One side of each comparison must be a column, with no sum or function around it.")
    return ".".join(part.name for part in node.parts)


def _value(node: Any) -> Value:
    if node.key == "cast" and node.is_type("date") and node.this.is_string:
        return str(node.this.name)
    if node.key == "boolean":
        return "true" if node.this else "false"
    if node.key == "literal" and node.is_string:
        return str(node.name)
    sign, number = (-1, node.this) if node.key == "neg" else (1, node)
    if number.key == "literal" and not number.is_string:
        digits = str(number.name)
        if digits.isdigit():  # a postal code or an id keeps its leading zeros
            return digits if digits[0] == "0" and digits[1:] and sign > 0 else sign * int(digits)
        return sign * float(digits)
    if node.key == "null":
        raise _Refused("To find blanks, write “is null”.")
    raise _Refused(f"{quoted(node.sql('duckdb'))} is not a value: put text and dates in single quotes.")
