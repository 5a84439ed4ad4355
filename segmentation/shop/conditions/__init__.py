"""One language for filters, the grid, rules and audiences: comparisons joined by and, or and not."""

from segmentation.shop.conditions.condition import EVERYONE, Condition, Group, Test, Value, all_of, any_of, compare
from segmentation.shop.conditions.parsing import parse
from segmentation.shop.conditions.sql import Column, Kind, to_sql
from segmentation.shop.conditions.wording import sentence

__all__ = [
    "EVERYONE",
    "Column",
    "Condition",
    "Group",
    "Kind",
    "Test",
    "Value",
    "all_of",
    "any_of",
    "compare",
    "parse",
    "sentence",
    "to_sql",
]
