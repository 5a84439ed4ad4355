"""How the segments differ: the spread of each feature."""

import numpy as np
import pandas as pd

from segmentation.common import progress
from segmentation.segments.fitting import Segmentation

QUANTILES = {"p05": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95}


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
