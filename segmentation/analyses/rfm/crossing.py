"""The segments against other groups: a column's values, or any named conditions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.analyses.customers.facts import Facts
from segmentation.analyses.rfm import scores
from segmentation.common.formatting import count, percent, quoted
from segmentation.common.sections import Heatmap
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import NOT_SEGMENTED
from segmentation.shop.conditions import Condition, Group, any_of, compare
from segmentation.shop.conditions.wording import title

Against = str | Mapping[str, Condition | str]
NONE = "None of these"
MOST_VALUES = 30


@dataclass(frozen=True, eq=False)
class Crossed:
    table: pd.DataFrame
    """Customers, with a row for each group and a column for each segment."""
    groups: list[Group]
    overlap: bool
    """Whether some customer is in several of the groups."""

    def heatmap(self) -> Heatmap:
        opened = [
            [
                Group(f"{group.title} in {name}", compare("segment", "in", name) & group.condition) if size else None
                for name, size in sizes.items()
            ]
            for group, sizes in zip(self.groups, self.table.to_dict("records"), strict=True)
        ]
        return Heatmap(
            "Customers in each group, by segment",
            list(self.table.index),
            list(self.table.columns),
            self.table.to_numpy().tolist(),
            corner=str(self.table.index.name),
            groups=opened,
            hint="A customer can be in several of these groups." * self.overlap,
        )

    def finding(self) -> str:
        """Where the first group that has anyone falls."""
        group, sizes = next((group, sizes) for group, sizes in self.table.iterrows() if sizes.any())
        return (
            f"Of the {count(sizes.sum(), 'customer')} in {quoted(str(group))}, "
            f"{percent(sizes.max() / sizes.sum())} are in the segment {quoted(sizes.idxmax())}."
        )

    def download(self) -> pd.DataFrame:
        """A long table, in which no segment's name can clash with a heading."""
        sizes = self.table.rename_axis(index="group", columns="segment").stack()
        return sizes.rename("customers").reset_index()


def cross_table(result: Segmentation, against: Against = scores.GROUP) -> pd.DataFrame:
    """Customers in each segment against each value of a column, or against conditions by their names.

    >>> from segmentation import segment
    >>> from segmentation.common.resources import SAMPLE_RFM
    >>> cross_table(segment(SAMPLE_RFM), {"Bought": "frequency > 0"}).loc["Bought"].to_dict()
    {'VIP': 60, 'Regular': 80, 'Dormant': 60}
    """
    facts = Facts(result)
    for condition in () if isinstance(against, str) else against.values():
        facts.check(condition)
    return cross(facts, against).table


def columns(facts: Facts) -> list[str]:
    """Those worth comparing with."""
    result = facts.result
    return [*[scores.column_of(result, scores.GROUP)] * scores.can_score(result), *result.data.categories]


def cross(facts: Facts, against: Against) -> Crossed:
    if isinstance(against, str):
        column = facts.name(against)
        heading, groups = title(column), _groups_of(facts, column)
    else:
        heading, groups = "Group", [Group(name, facts.named(condition)) for name, condition in against.items()]
    result = facts.result
    labels, names = result.labels, [*result.model.names, *[NOT_SEGMENTED] * bool(result.not_segmented)]
    sizes, times = [], np.zeros(len(labels), np.int32)
    for group in groups:
        rows = facts.rows(group.condition)
        sizes.append(np.bincount(labels[rows], minlength=len(names)))
        times[rows] += 1
    if not times.all():
        sizes.append(np.bincount(labels[times == 0], minlength=len(names)))
        groups.append(Group(NONE, ~any_of(group.condition for group in groups)))
    table = pd.DataFrame(sizes, pd.Index([group.title for group in groups], name=heading), names)
    return Crossed(table, groups, bool(times.max() > 1))


def _groups_of(facts: Facts, column: str) -> list[Group]:
    if facts.kinds[column] == "flag":
        values = ["yes", "no"]
    elif column == scores.column_of(facts.result, scores.GROUP):
        values = list(scores.GROUPS)
    elif facts.kinds[column] == "text":  # a condition takes "VIP" and "vip" for the same
        found = list(facts.values(column, most=MOST_VALUES))
        values = [value for i, value in enumerate(found) if value.lower() not in map(str.lower, found[:i])]
    else:
        raise SegmentationError(
            f"{quoted(column)} holds numbers or dates, and not the names of groups. Give conditions on it instead."
        )
    return [Group(value, compare(column, "in", value)) for value in values]
