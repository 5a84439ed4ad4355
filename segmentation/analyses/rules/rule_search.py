"""The search behind the rules: round thresholds, and one condition improved at a time."""

from itertools import product

import numpy as np

Cut = tuple[int, bool, int]  # a feature, whether below (or else at or above), and a threshold's number
Terms = list[list[Cut]]  # alternatives, each a list of cuts that must all hold

# The number of conditions in each alternative, simplest first.
SHAPES = [(1,), (2,), (3,), (1, 1), (4,), (2, 1), (2, 2)]
WORD_COST = 0.008  # the overlap that one more condition, or an "or", must add
MOST_FEATURES = 5  # tried for one segment
# In each later round, a customer whom another rule already gets wrong counts this much. Mistakes then
# fall on the same few customers, and the rules come to fit together.
ALREADY_WRONG = (0.3, 0.1, 0.05)
MOST_GIVEN_UP = 0.08  # of its own overlap, by a rule, to fit with the others


def round_thresholds(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Round numbers that divide the values; whole numbers where the values are whole.

    >>> round_thresholds(np.array([3.0, 12, 1234]), np.array([0, 0, 1]))
    array([  12., 1200.])
    """
    segments = [values[labels == segment] for segment in np.unique(labels)]
    shares = np.linspace(0, 1, 200 // len(segments) + 2)
    marks = np.unique([np.quantile(segment, shares, method="nearest") for segment in segments])
    low, high = np.quantile(marks, [0.02, 0.98])
    # Steps of 1 or 5 times a power of ten: fine beside the value, and beside the range (as years need).
    room = np.minimum(np.abs(marks), high - low or np.inf) / 6
    room[room == 0] = 1
    power = 10 ** np.floor(np.log10(room))
    steps = np.where(room >= 5 * power, 5 * power, power)
    if (values == values.round()).all():
        steps = np.maximum(steps, 1)
    rounded = np.concatenate([np.floor(marks / steps) * steps, np.ceil(marks / steps) * steps])
    found = np.unique([float(f"{value:.15g}") for value in rounded])
    return found[(found > values.min()) & (found <= values.max())]


class Search:
    """Finds rules on a weighted sample, given as one row of values for each feature."""

    def __init__(
        self, sample: np.ndarray, thresholds: list[np.ndarray], labels: np.ndarray, weights: np.ndarray
    ) -> None:
        self.labels, self.weights = labels, weights
        self.counts = [len(cuts) for cuts in thresholds]
        # A value's bin is the number of thresholds that it reaches.
        self.bins = np.array(
            [np.searchsorted(cuts, values, "right") for cuts, values in zip(thresholds, sample, strict=True)]
        )

    def rules(self) -> dict[int, Terms]:
        """Each segment's best rule on its own, then again in the light of the others."""
        own = {int(segment): self.labels == segment for segment in np.unique(self.labels)}
        if len(own) == 1 or not any(self.counts):
            return {segment: [[]] for segment in own}
        features = {segment: self._telling_features(members) for segment, members in own.items()}
        rules = {s: self._best_rule(own[s], self.weights, features[s]) for s in own}
        wrong = {s: self._caught(rules[s]) != own[s] for s in own}
        alone = {s: self._overlap(rules[s], own[s]) for s in own}
        for share, s in product(ALREADY_WRONG, own):
            lost = np.any([wrong[other] for other in own if other != s], axis=0)
            rule = self._best_rule(own[s], self.weights * np.where(lost, share, 1), features[s])
            if self._overlap(rule, own[s]) >= alone[s] - MOST_GIVEN_UP:
                rules[s], wrong[s] = rule, self._caught(rule) != own[s]
        return {segment: self._trimmed(rule) for segment, rule in rules.items()}

    def _overlap(self, terms: Terms, own: np.ndarray) -> float:
        caught = self._caught(terms)
        return float(self.weights @ (caught & own) / (self.weights @ (caught | own)))

    def _trimmed(self, terms: Terms) -> Terms:
        """The rule without any condition or alternative that makes no difference."""
        for number, term in enumerate(terms):
            others = terms[:number] + terms[number + 1 :]
            shorter = [[*others, term[:place] + term[place + 1 :]] for place in range(len(term))]
            for rule in [others, *shorter]:
                if rule and np.array_equal(self._caught(rule), self._caught(terms)):
                    return self._trimmed(rule)
        return terms

    def _telling_features(self, own: np.ndarray) -> list[int]:
        usable = [feature for feature, count in enumerate(self.counts) if count]
        alone = {f: self._best_cut([[]], 0, own, self.weights, [f])[0] for f in usable}
        return sorted(usable, key=lambda feature: -alone[feature])[:MOST_FEATURES]

    def _best_rule(self, own: np.ndarray, weights: np.ndarray, features: list[int]) -> Terms:
        """Grow a rule of each shape from the simpler ones, and take the best for its length."""
        grown: dict[tuple[int, ...], Terms] = {(0,): [[]]}
        scored = []
        for first, *second in SHAPES:
            if second:
                # The alternative starts as a rule for the members that the first one misses.
                missed = weights * ~self._caught(grown[first,])
                if not missed[own].any():
                    continue
                terms = [*grown[first,], []]
                for _ in range(second[0]):
                    terms[1].append(self._best_cut(terms[1:], 0, own, missed, features)[1])
            else:
                (shorter,) = grown[first - 1,]
                terms = [[*shorter, self._best_cut([shorter], 0, own, weights, features)[1]]]
            overlap, grown[first, *second] = self._improved(terms, own, weights, features)
            scored.append((overlap - WORD_COST * (first + sum(second) + len(second)), grown[first, *second]))
        return max(scored, key=lambda pair: pair[0])[1]

    def _improved(self, terms: Terms, own: np.ndarray, weights: np.ndarray, features: list[int]) -> tuple[float, Terms]:
        """Swap each condition in turn for the best one, until a whole round brings nothing."""
        terms = [list(term) for term in terms]
        places = [number for number, term in enumerate(terms) for _ in term]
        best, idle, turn = -1.0, 0, 0
        while idle < len(places):
            number = places[turn % len(places)]
            terms[number].pop(0)
            overlap, cut = self._best_cut(terms, number, own, weights, features)
            terms[number].append(cut)
            best, idle, turn = overlap, 1 if overlap > best + 1e-9 else idle + 1, turn + 1
        return best, terms

    def _best_cut(
        self, terms: Terms, number: int, own: np.ndarray, weights: np.ndarray, features: list[int]
    ) -> tuple[float, Cut]:
        """The condition to add to one alternative, and the rule's overlap (Jaccard) with the segment then."""
        sure = self._caught(terms[:number] + terms[number + 1 :])
        rows = np.flatnonzero(self._caught([terms[number]]) & ~sure)
        hits, either = weights @ (sure & own), weights @ (sure | own)
        width = max(self.counts) + 1
        places, stakes = own[rows] * width, weights[rows]
        # For each feature, the weight of outsiders and of members up to each bin.
        below = np.array([np.bincount(self.bins[f][rows] + places, stakes, 2 * width) for f in features])
        below = below.reshape(-1, 2, width).cumsum(axis=2)
        sides = np.stack([below[..., -1:] - below, below], axis=1)
        overlaps = (hits + sides[:, :, 1]) / (either + sides[:, :, 0])
        real = np.arange(width) < np.array([self.counts[f] for f in features])[:, None, None]
        overlaps = np.where(real, overlaps, -1)
        feature, side, cut = np.unravel_index(overlaps.argmax(), overlaps.shape)
        # Of equally good thresholds, the middle one leaves the most room on both sides.
        ties = np.flatnonzero(overlaps[feature, side] == overlaps[feature, side, cut])
        return float(overlaps.max()), (features[feature], bool(side), int(ties[len(ties) // 2]))

    def _caught(self, terms: Terms) -> np.ndarray:
        caught = np.zeros(len(self.labels), dtype=bool)
        for term in terms:
            meets = np.ones(len(self.labels), dtype=bool)
            for feature, below, cut in term:
                meets &= self.bins[feature] <= cut if below else self.bins[feature] > cut
            caught |= meets
        return caught
