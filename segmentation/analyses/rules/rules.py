"""Each segment as a short rule on real values, with its measured agreement."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.analyses.rules.rule_search import Search, Terms, round_thresholds
from segmentation.clustering.coreset import spread_rows
from segmentation.common.database import Database
from segmentation.shop.conditions import Column, Condition, all_of, any_of, compare, to_sql

SAMPLE = 6_000


@dataclass(frozen=True)
class Rule:
    condition: Condition
    finds: float
    """The share of the segment that it picks."""
    right: float
    """The share of those it picks who are in the segment."""


@dataclass(frozen=True)
class Rules:
    """`agreement` is the share of customers caught by their own segment's rule and by no other."""

    by_segment: dict[int, Rule]
    agreement: float


def find_rules(features: pd.DataFrame, labels: np.ndarray) -> Rules:
    """A rule for each segment number in `labels`, found on a sample and measured on every customer.

    >>> rules = find_rules(pd.DataFrame({"orders": [1, 1, 2, 3, 3, 4]}), np.array([0, 0, 0, 1, 1, 1]))
    >>> print(rules.by_segment[1].condition, rules.agreement)
    "orders" >= 3 1.0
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

    def condition(terms: Terms) -> Condition:
        return any_of(
            all_of(
                compare(features.columns[feature], "<" if below else ">=", thresholds[feature][cut])
                for feature, below, cut in sorted(term)
            )
            for term in terms
        )

    # Measured by the SQL that also lists a rule's customers.
    stored = {title: f"c{i}" for i, title in enumerate(features)}
    database = Database(customers=features.rename(columns=stored))
    by_segment, right = {}, np.ones(len(labels), dtype=bool)
    for segment, own in members.items():
        rule = condition(found[segment])
        meets = to_sql(rule, lambda each: Column(stored[each.column], "number"))
        picked = database.arrow(f"SELECT {meets} FROM customers").column(0).to_numpy()
        right &= picked == own
        both = np.count_nonzero(picked & own)
        by_segment[segment] = Rule(rule, float(both / own.sum()), float(both / max(picked.sum(), 1)))
    return Rules(by_segment, float(right.mean()))
