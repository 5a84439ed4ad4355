"""Who moved between segments, since an earlier customer list or an earlier day of the order history."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from segmentation.analyses.moves.past_segments import Earlier, from_list, on_day, usual_day
from segmentation.common import formatting, progress
from segmentation.errors import SegmentationError
from segmentation.intake.files.opening import Data
from segmentation.segments.fitting import Segmentation
from segmentation.segments.naming import ARRIVED, NOT_SEGMENTED, VANISHED, VIP
from segmentation.shop.features import MONETARY
from segmentation.shop.ids import positions

PREVIOUS = "previous_segment"
CAUSES = ("the customer changed", "the model changed", "both changed")


@dataclass(frozen=True, eq=False, repr=False)
class Changes:
    """The arrays have a place for each of today's customers, and then for each one who has vanished."""

    result: Segmentation
    earlier: Earlier
    before: NDArray[np.int16]
    """Positions in `sources`."""
    after: NDArray[np.int16]
    """Positions in `targets`."""
    vanished: NDArray[np.intp]
    """Rows of `earlier`."""

    def __repr__(self) -> str:
        return f"<Changes: {self.moved:,} moved, {self.arrived:,} new, {len(self.vanished):,} vanished>"

    @property
    def sources(self) -> list[str]:
        return [*self.earlier.names, ARRIVED]

    @property
    def targets(self) -> list[str]:
        return [*self.result.model.names, NOT_SEGMENTED, VANISHED]

    @property
    def refit_only(self) -> bool:
        """Whether both sides are today's customers, under the old model and the new."""
        return not (self.earlier.day or self.earlier.file)

    @cached_property
    def same(self) -> NDArray[np.int16]:
        """For each source, the target in which its customers have not moved, or -1."""
        heirs = self._heirs()
        old = {
            name: heirs[i] for i, name in enumerate([*(self.result.frozen or self.result).model.names, NOT_SEGMENTED])
        }
        now = {name: j for j, name in enumerate(self.targets[:-1])}
        return np.array([*(old.get(name, now.get(name, -1)) for name in self.earlier.names), -1], np.int16)

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """Customers, for every source by every target."""
        return self._summed(None)

    @cached_property
    def money(self) -> NDArray[np.float64] | None:
        """Their spend as it is counted today; for those who vanished, as it was last known."""
        if MONETARY not in self.result.data.features:
            return None
        return self._summed(np.nan_to_num(np.concatenate([self.result.data.table[MONETARY], self._lost_spend()])))

    @property
    def rows(self) -> list[int]:
        """The sources worth showing."""
        return [i for i, customers in enumerate(self.counts.sum(axis=1)) if customers]

    @property
    def columns(self) -> list[int]:
        return [j for j, customers in enumerate(self.counts.sum(axis=0)) if customers or j < self.result.k]

    @property
    def table(self) -> pd.DataFrame:
        """Customers by where they came from, in rows, and where they are now, in columns."""
        table = pd.DataFrame(self.counts, pd.Index(self.sources, name="from"), pd.Index(self.targets, name="to"))
        return table.iloc[self.rows, self.columns]

    @property
    def arrived(self) -> int:
        return int(self.counts[-1].sum())

    @property
    def remained(self) -> int:
        """The customers who are there both times."""
        return int(self.counts[:-1, :-1].sum())

    @property
    def moved(self) -> int:
        return self.remained - sum(int(self.counts[i, j]) for i, j in enumerate(self.same) if j >= 0)

    @property
    def top(self) -> int | None:
        """The position of the VIPs among the earlier segments."""
        segments = (self.result.frozen or self.result).model.segments
        return next((i for i, segment in enumerate(segments) if segment.kind == VIP), None)

    @property
    def missing(self) -> int:
        """The customers whom a saved model had on the earlier day, and whom today's file cannot give back."""
        saved = self.result.frozen
        if not (saved and self.earlier.day and self.earlier.day == saved.model.baseline.as_of):
            return 0
        return max(0, saved.model.baseline.customers - int((self.earlier.labels < saved.k).sum()))

    @property
    def history_is_cut(self) -> bool:
        """Whether the orders that were wound back are fewer than the saved model saw, as in a rolling export."""
        saved, first_day = self.result.frozen, self.result.data.first_day
        then = saved.model.baseline if saved else None
        if not (self.earlier.day and first_day and then and then.as_of and then.history_days):
            return False
        return bool(self.missing) or first_day > then.as_of - timedelta(then.history_days - 1)

    @property
    def previous_segments(self) -> pd.Categorical:
        """For each of today's customers."""
        return pd.Categorical.from_codes(self.before[: len(self.result.labels)], self.sources)

    def left(self, position: int) -> NDArray[np.bool_]:
        """Which of today's customers have left a segment through their own doing, and not through a refit."""
        saved = self.result.frozen or self.result
        was_there = self.before[: len(saved.labels)] == self.sources.index(saved.model.names[position])
        return was_there & (saved.labels != position)

    @cached_property
    def causes(self) -> pd.Categorical | None:
        """After a refit, why each customer moved. The old model's view of today's customers tells the two apart."""
        if not self.result.refit:
            return None
        frozen, today = self.result.refit.frozen, len(self.result.labels)
        before, after = self.before[:today], self.after[:today]
        old_names = [*frozen.model.names, NOT_SEGMENTED]
        was = np.array([old_names.index(name) if name in old_names else -1 for name in self.sources])[before]
        by_customer, by_model = frozen.labels != was, self._heirs()[frozen.labels] != after
        codes = np.full(len(self.before), -1, np.int8)
        movers = (self.same[before] != after) & (before != len(self.sources) - 1)
        codes[:today] = np.where(movers, np.where(by_customer, 2 * by_model, 1), -1)
        return pd.Categorical.from_codes(codes, CAUSES)

    @property
    def moves(self) -> pd.DataFrame:
        """`customer_id`, `from` and `to` for everyone who moved, arrived or vanished."""
        return self._customers(self.same[self.before] != self.after)

    def _customers(self, wanted: NDArray[np.bool_]) -> pd.DataFrame:
        today = len(self.result.labels)
        ids = self.result.data.table["customer_id"][wanted[:today]], self.earlier.ids[self.vanished][wanted[today:]]
        table = pd.concat([pd.Series(each, name="customer_id") for each in ids], ignore_index=True).to_frame()
        table.insert(1, "from", pd.Index(self.sources).take(self.before[wanted]))
        table.insert(2, "to", pd.Index(self.targets).take(self.after[wanted]))
        if self.causes is not None:
            table.insert(3, "because", self.causes[wanted])
        return table

    def _heirs(self) -> NDArray[np.int64]:
        """The target for each of the saved model's labels, the last of which is Not segmented."""
        refit, k = self.result.refit, self.result.k
        return np.array([*(refit.heirs.get(i, -1) for i in range(refit.frozen.k)), k] if refit else range(k + 1))

    def _lost_spend(self) -> NDArray[np.float64]:
        return self.earlier.spend[self.vanished]

    def _summed(self, weights: NDArray[np.float64] | None) -> NDArray:
        shape = len(self.sources), len(self.targets)
        cells = self.before.astype(np.intp) * shape[1] + self.after
        return np.bincount(cells, weights, minlength=shape[0] * shape[1]).reshape(shape)


def changes_of(result: Segmentation) -> Changes:
    """The comparison that the analyst chose, or else the usual one."""
    if isinstance(result.against, date):
        return compare(result, since=result.against)
    if result.against is not None or (result.state == "refitted" and not result.data.orders):
        return compare(result, result.against)
    if not result.data.orders:
        raise SegmentationError(
            "A customer table shows one moment, so there is nothing to compare it with yet. Open the customers.csv "
            "that you saved last time, or open the shop's order export, which can be wound back to any date."
        )
    return compare(result, since=usual_day(result))


def compare(result: Segmentation, previous: Data | None = None, *, since: date | None = None) -> Changes:
    """Compare with an earlier `customers.csv`, or with the day `since` of the same order history.

    With neither, a refit is compared with the old model's segments of the same customers.
    """
    saved = result.frozen or result  # after a refit, the earlier customers are in the old segments
    if previous is not None and since:
        raise SegmentationError("Compare with an earlier customer list or with an earlier date, not with both.")
    if previous is not None:
        earlier = from_list(previous, saved)
    elif since:
        earlier = on_day(saved, since)
    elif result.refit:
        ids = pd.Index(saved.data.table["customer_id"])
        earlier = Earlier(ids, saved.labels, [*saved.model.names, NOT_SEGMENTED], np.full(len(ids), np.nan))
    else:
        raise SegmentationError("There is nothing to compare with. Give an earlier customers.csv, or an earlier date.")
    progress.step("Matching customers", 0.7)
    rows = earlier.rows
    if rows is None or saved.data is not result.data:
        rows = positions(result.data.table["customer_id"], earlier.ids)
    known = rows >= 0
    if not known.any():
        raise SegmentationError(
            f"None of the {formatting.count(len(earlier.ids), 'earlier customer')} is in this data. Check that both "
            "come from the same shop, know customers by the same column, and kept any zeros in front of the ids."
        )
    gone = np.ones(len(earlier.ids), bool)
    gone[rows[known]] = False
    vanished = np.flatnonzero(gone)
    before = np.concatenate([np.where(known, earlier.labels[rows], len(earlier.names)), earlier.labels[vanished]])
    after = np.concatenate([result.labels, np.full(len(vanished), result.k + 1)])
    compared = replace(result, against=since or previous)
    return Changes(compared, earlier, before.astype(np.int16), after.astype(np.int16), vanished)
