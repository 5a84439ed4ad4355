import numpy as np
from sklearn.datasets import make_blobs

from segmentation.clustering import Fit, sweep
from segmentation.clustering.suggested_k import Suggestion, suggest


def made_up(inertias, silhouettes):
    pairs = zip(inertias, [None, *silhouettes], strict=True)
    return {k: Fit(np.zeros((k, 1)), *pair) for k, pair in enumerate(pairs, start=1)}


def test_four_blobs():
    X = make_blobs(300, centers=4, cluster_std=0.8, random_state=42)[0]
    assert suggest(sweep(X)) == Suggestion(k=4, elbow=4, best_silhouette=4, separate=True)


def test_three_blobs():
    X = make_blobs(500, centers=3, random_state=23)[0]
    assert suggest(sweep((X - X.mean(axis=0)) / X.std(axis=0))).k == 3


def test_two_far_blobs_get_two():
    suggestion = suggest(sweep(make_blobs(300, centers=[[0, 0], [20, 20]], random_state=0)[0]))
    assert (suggestion.k, suggestion.separate) == (2, True)


def test_a_middling_silhouette_at_two_does_not_beat_the_elbow():
    fits = made_up([100, 40, 25, 20, 17], [0.6, 0.5, 0.47, 0.42])
    assert suggest(fits) == Suggestion(k=3, elbow=3, best_silhouette=2, separate=False)


def test_one_huge_account_is_not_a_separate_group():
    X = np.random.default_rng(0).lognormal(size=(500, 2))
    X[0] = 200
    suggestion = suggest(sweep(X))
    assert suggestion.best_silhouette == 2
    assert suggestion.k == suggestion.elbow
    assert not suggestion.separate


def test_noise_in_the_flat_tail_is_no_elbow():
    assert suggest(made_up([100, 50, 20, 15, 14, 13.99, 14.01, 13], [0.5] * 7)).elbow == 3


def test_sweeps_that_end_early():
    assert suggest(sweep([[1], [1]])) == Suggestion(1, None, None, False)
    assert suggest(sweep([[1], [2]])) == Suggestion(2, None, None, False)
    assert suggest(sweep([[1], [2], [5]] * 4)) == Suggestion(3, None, 3, True)
