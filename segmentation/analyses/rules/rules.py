"""Each segment as a short rule on real values, with its measured agreement."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from segmentation.analyses.rules.rule_search import Search, Terms, round_thresholds
from segmentation.clustering.coreset import spread_rows

SAMPLE = 6_000


@dataclass(frozen=True)
class Condition:
    feature: str
    operator: Literal[">=", "<"]
    threshold: float


@dataclass(frozen=True)
class Rule:
    """Catches a customer who meets every condition of either alternative in `any_of`.

    `agreement` is the customers who are both caught and in the segment, out of those who are either.
    """

    any_of: tuple[tuple[Condition, ...], ...]
    agreement: float


@dataclass(frozen=True)
class Rules:
    """`agreement` is the share of customers caught by their own segment's rule and by no other."""

    by_segment: dict[int, Rule]
    agreement: float


def find_rules(features: pd.DataFrame, labels: np.ndarray) -> Rules:
    """A rule for each segment number in `labels`, found on a sample and measured on every customer.

    >>> rules = find_rules(pd.DataFrame({"orders": [1, 1, 2, 3, 3, 4]}), np.array([0, 0, 0, 1, 1, 1]))
    >>> rules.by_segment[1].any_of, rules.agreement
    (((Condition(feature='orders', operator='>=', threshold=3.0),),), 1.0)
    """
    columns = [features[name].to_numpy() for name in features]
    sizes = np.bincount(labels)
    members = {int(segment): labels == segment for segment in np.flatnonzero(sizes)}

    # Every segment gets the same room in the sample, so that the smallest has a rule too.
    picks = [np.flatnonzero(own)[spread_rows(sizes[s], SAMPLE // len(members))] for s, own in members.items()]
    rows = np.concatenate(picks)
    weights = np.concatenate([np.full(len(pick), sizes[labels[pick[0]]] / len(pick)) for pick in picks])
    sample = np.array([column[rows] for column in columns], dtype=float)
    thresholds = [round_thresholds(values, labels[rows]) for values in sample]
    found = Search(sample, thresholds, labels[rows], weights).rules()

    def conditions(terms: Terms) -> tuple[tuple[Condition, ...], ...]:
        return tuple(
            tuple(
                Condition(features.columns[feature], "<" if below else ">=", float(thresholds[feature][cut]))
                for feature, below, cut in sorted(term)
            )
            for term in terms
        )

    by_segment, right = {}, np.ones(len(labels), dtype=bool)
    for segment, own in members.items():
        any_of = conditions(found[segment])
        caught = catches(any_of, features)
        right &= caught == own
        by_segment[segment] = Rule(any_of, float(np.count_nonzero(caught & own) / np.count_nonzero(caught | own)))
    return Rules(by_segment, float(right.mean()))


def catches(any_of: tuple[tuple[Condition, ...], ...], features: pd.DataFrame) -> np.ndarray:
    """Which customers a rule catches."""
    caught = np.zeros(len(features), dtype=bool)
    for conditions in any_of:
        meets = np.ones(len(features), dtype=bool)
        for condition in conditions:
            values = features[condition.feature].to_numpy()
            meets &= values < condition.threshold if condition.operator == "<" else values >= condition.threshold
        caught |= meets
    return caught
