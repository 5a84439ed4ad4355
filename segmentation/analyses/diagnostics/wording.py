"""The sentences on how well the segments hold."""

import math

STABILITY = "Stability is how much of a segment stays together when we start again on a random draw of the customers."
ADVICE = {
    "long thin groups": "The data's natural groups are long and thin, and k-means cuts across such groups. "
    "Try other features or another scaling.",
    "very uneven groups": "The groups are very uneven in size or spread, and k-means tends to split large ones and "
    "swallow small ones. The log scaling often helps.",
    "no structure": "These features show no natural gaps. The segments are slices of one range of customers: "
    "fine for planning a campaign, but their borders are arbitrary.",
}
_FIRM, _LOOSE = 0.85, 0.6


def holds(stability: float) -> str:
    if math.isnan(stability):
        return "Too small to test"
    return "Holds together" if stability >= _FIRM else "Its borders shift" if stability >= _LOOSE else "Does not hold"
