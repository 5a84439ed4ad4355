"""A chart's axis for one feature, in real units."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from segmentation.common import charts, formatting
from segmentation.segments.fitting import Segmentation
from segmentation.segments.scaling import Scale, Values, fit_scale
from segmentation.shop import features


@dataclass(frozen=True)
class Ruler:
    """Where a feature's values go along an axis. A long tail is drawn on a log scale that still shows zero."""

    feature: str
    scale: Scale
    currency: str | None

    @classmethod
    def of(cls, result: Segmentation, feature: str, values: Values) -> "Ruler":
        known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        unit = fit_scale(feature, known, "log").log_unit
        return cls(feature, Scale(feature, unit, 0.0, 1.0), result.data.currency)

    def axis(self, values: Values, most: int = 7) -> dict[str, Any]:
        """The title, and ticks at round real values."""
        title = features.measure(self.feature)
        if not self.scale.log_unit:
            return charts.axis(title, nticks=most)
        low, high = self.scale.apply(np.array([np.nanmin(values), np.nanmax(values)]))
        whole = bool(np.all(np.nan_to_num(values) % 1 == 0))
        ticks: list[float] = []
        for multiples in ((1,), (3,), (0,), (2, 5)):  # the roundest first, then whatever has room between them
            for tick in (
                multiple * 10.0**power for power in range(14, -1 if whole else -5, -1) for multiple in multiples
            ):
                at, *others = self.scale.apply(np.array([tick, *ticks]))
                if low - 1e-9 <= at <= high + 0.05 and all(
                    abs(at - other) > (high - low) / (most + 1) for other in others
                ):
                    ticks.append(tick)
        ticks.sort()
        currency = self.currency if self.feature in features.MONEY else None
        labels = [charts.text(formatting.money(tick, currency, short=True)) for tick in ticks]
        return charts.axis(title, tickvals=self.scale.apply(np.array(ticks)).tolist(), ticktext=labels)
