"""How the segments differ, as a sentence."""

from segmentation.segments.fitting import Segmentation
from segmentation.segments.labelling import plain
from segmentation.shop import features
from segmentation.shop.features import MONETARY


def contrast(result: Segmentation) -> str:
    """The widest difference between two segments, as a sentence."""
    feature = MONETARY if MONETARY in result.model.features else result.model.features[0]
    medians = result.segments[f"median_{feature}"]
    ends = [
        f"{features.amount(feature, medians[i], result.data.currency)} in “{result.model.names[i]}”"
        for i in (medians.idxmin(), medians.idxmax())
    ]
    return f"Typical {plain(feature, features.measure)} runs from {ends[0]} to {ends[1]}."
