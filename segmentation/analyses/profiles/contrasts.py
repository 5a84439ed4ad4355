"""How the segments differ: the spread of each feature, and their mix of countries, channels and the like."""

import numpy as np
import pandas as pd

from segmentation.common import progress
from segmentation.segments.fitting import Segmentation

QUANTILES = {"p05": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95}
MOST_VALUES = 6
OTHER, UNKNOWN = "All others", "Not given"


def spreads(result: Segmentation) -> dict[str, pd.DataFrame]:
    """For each feature, a row a segment with its quantiles and mean. NaN where it has no values."""
    members = [result.points.rows[result.assigned == position] for position in range(result.k)]
    found = {}
    for done, feature in enumerate(result.points.profiled):
        progress.step("Measuring each feature", done / len(result.points.profiled))
        column = result.data.table[feature].to_numpy(float)
        rows = []
        for values in (np.sort(column[own]) for own in members):
            known = values[: np.searchsorted(values, np.nan)]
            places = np.multiply(list(QUANTILES.values()), len(known) - 1)
            rows.append(np.interp(places, np.arange(len(known)), known) if len(known) else places * np.nan)
        found[feature] = pd.DataFrame(rows, columns=list(QUANTILES))
        found[feature]["mean"] = [profile.mean[feature] for profile in result.profiles]
    return found


def mixes(result: Segmentation) -> dict[str, pd.DataFrame]:
    """For each category that varies, the share of each segment (a row) that has each of its commonest values."""
    found = {}
    for category in result.data.categories:
        codes, values = result.data.table[category].factorize(use_na_sentinel=False)
        cells = result.assigned.astype(np.intp) * len(values) + codes[result.points.rows]
        counts = pd.DataFrame(
            np.bincount(cells, minlength=result.k * len(values)).reshape(result.k, -1), columns=values.fillna(UNKNOWN)
        )
        counts = counts.iloc[:, np.argsort(-counts.sum().to_numpy(), kind="stable")]
        if len(values) > MOST_VALUES:
            counts = counts.iloc[:, : MOST_VALUES - 1].assign(**{OTHER: counts.iloc[:, MOST_VALUES - 1 :].sum(axis=1)})
        if len(values) > 1:
            found[category] = counts.div(counts.sum(axis=1), axis=0)
    return found
