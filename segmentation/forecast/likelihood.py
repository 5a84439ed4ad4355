"""The parameters under which the customers' purchases are most likely. Plain functions on arrays."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from segmentation.common.threads import one_thread
from segmentation.forecast.model import Buying, Spending

Values = NDArray[np.float64]
Likelihood = Callable[[Values], tuple[float, Sequence[float]]]
"""The log-likelihood of all customers, and its slope along each parameter."""

_PULL = 0.02
"""Towards the start, so that parameters which the data leave open end up in the same place every time."""


def fit_buying(repeats: Values, span: Values, known: Values) -> Buying:
    """From the purchases after the first, the days from the first to the last, and from the first to today."""
    from scipy.special import digamma, expit, gammaln

    customers, start = len(repeats), (1, known.sum() / repeats.sum(), 1, 3)
    # Most customers are like many others, so each kind is worked out once, and weighed.
    kinds, alike = np.unique([repeats, span, known], axis=1, return_counts=True)
    repeats, span, known = kinds.copy()
    counts, which = np.unique(repeats, return_inverse=True)
    having = np.bincount(which, alike)

    def likelihood(parameters: Values) -> tuple[float, Sequence[float]]:
        r, alpha, a, b = parameters
        shape, to_now, to_last = r + repeats, np.log(alpha + known), np.log(alpha + span)
        odds_gone = np.log(a / (b + counts))[which] + shape * (to_now - to_last)
        gone, whole = expit(odds_gone), a + b + counts + 1
        shared = gammaln(r + counts) - gammaln(r) + r * np.log(alpha)
        shared += gammaln(b + counts + 1) - gammaln(b) + gammaln(a + b) - gammaln(whole)
        both = digamma(a + b) - digamma(whole)
        return having @ shared + alike @ (np.logaddexp(0, odds_gone) - shape * to_now), (
            having @ (digamma(r + counts) - digamma(r) + np.log(alpha)) + alike @ (gone * (to_now - to_last) - to_now),
            customers * r / alpha - alike @ (shape * ((1 - gone) / (alpha + known) + gone / (alpha + span))),
            having @ both + alike @ gone / a,
            having @ (both + digamma(b + counts + 1) - digamma(b)) - alike @ (gone / (b + repeats)),
        )

    return Buying(*_most_likely(likelihood, start, [(1e-3, 1e3), (1e-2, 1e6), (1e-3, 1e3), (1e-3, 1e4)], customers))


def fit_spending(purchases: Values, spent: Values) -> Spending:
    """Every purchase counts, the first included, so that a one-time buyer's own order says something of them."""
    from scipy.special import digamma, gammaln

    purchases, spent = purchases[spent > 0], spent[spent > 0]
    if not len(spent):
        return Spending(1.0, 2.0, 0.0)
    unit = float(np.median(spent / purchases))
    # Rounded, so that the search takes the very same steps in any currency.
    logs = np.log(spent / unit).round(7)
    counts, having = np.unique(purchases, return_counts=True)
    totals = np.exp(logs)

    def likelihood(parameters: Values) -> tuple[float, Sequence[float]]:
        p, q, gamma = parameters
        shape, widened = p * purchases + q, np.log(gamma + totals)
        shared = gammaln(p * counts + q) - gammaln(p * counts) - gammaln(q) + q * np.log(gamma)
        return having @ shared + (p * purchases * logs - shape * widened).sum(), (
            having @ (counts * (digamma(p * counts + q) - digamma(p * counts))) + (purchases * (logs - widened)).sum(),
            having @ (digamma(p * counts + q) - digamma(q) + np.log(gamma)) - widened.sum(),
            len(totals) * q / gamma - (shape / (gamma + totals)).sum(),
        )

    p, q, gamma = _most_likely(likelihood, (3, 4, 1), [(0.3, 1e3), (1.05, 1e3), (1e-4, 1e4)], len(totals))
    return Spending(p, q, gamma * unit)


def _most_likely(
    likelihood: Likelihood, start: Sequence[float], bounds: Sequence[tuple[float, float]], customers: int
) -> list[float]:
    """Searches on the parameters' logs."""
    from scipy.optimize import minimize

    limits = np.log(bounds)
    first = np.log(start).clip(*limits.T)

    def cost(logs: Values) -> tuple[float, Values]:
        value, slopes = likelihood(np.exp(logs))
        away = logs - first
        return (_PULL * away @ away - value) / customers, (2 * _PULL * away - np.exp(logs) * slopes) / customers

    with one_thread():
        found = minimize(cost, first, jac=True, method="L-BFGS-B", bounds=limits, options={"ftol": 1e-13, "gtol": 1e-7})
    return np.exp(found.x).tolist()
