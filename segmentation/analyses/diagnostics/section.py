"""Why this many segments, for a reader who has not met the method."""

from segmentation.analyses.overview import wording
from segmentation.common.formatting import percent
from segmentation.common.sections import NUMBER, SHARE, Lines, Section, Series, Unit
from segmentation.errors import SegmentationError
from segmentation.segments.fitting import Segmentation


def section(result: Segmentation) -> Section:
    if not (swept := result.swept):
        raise SegmentationError("The segments come from a saved model, so no other number of them was tried.")
    k, fits, suggested = result.k, swept.fits, swept.suggestion.k
    captured = {each: 1 - fit.inertia / fits[1].inertia for each, fit in fits.items()}
    scores = {each: fit.silhouette for each, fit in fits.items() if fit.silhouette is not None}

    def curve(title: str, values: dict[int, float], unit: Unit, hint: str) -> Lines:
        marked = list(values).index(k) if k in values else None
        labels = None if unit is SHARE else [f"{value:.2f}" for value in values.values()]
        series = [Series(title, list(values.values()), labels=labels)]
        return Lines(title, list(map(str, values)), series, unit, axis="Number of segments", marked=marked, hint=hint)

    curves = [curve("Differences captured", captured, SHARE, "The elbow: look for where the curve flattens.")]
    if scores:
        curves.append(
            curve("How clearly they stand apart", scores, NUMBER, "The silhouette: 0 when they touch, 1 at best.")
        )
    more = f"; one more would make it {percent(captured[k + 1])}" if k + 1 in fits else ""
    return Section(
        f"{k} segments capture {percent(captured[k])} of the differences between customers{more}.",
        lead=("" if k == suggested else f"{k} segments were chosen. ") + wording.verdict(swept),
        exhibits=curves,
        method="The differences captured are how far the inertia, or the squared distance of customers from their "
        f"segment's centre, falls against one segment for everyone. {wording.SILHOUETTE} {wording.evidence(swept)}",
    )
