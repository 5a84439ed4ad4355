import numpy as np
import pytest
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


def test_a_slightly_sharper_bend_further_on_is_no_reason_for_more_segments():
    # The bends are 1.75 at K=3 and 1.9 at K=4.
    assert suggest(made_up([100, 50, 36, 28, 23.8, 21], [0.45, 0.37, 0.41, 0.36, 0.35])).k == 3


def test_a_sharper_bend_counts_where_the_groups_also_stand_further_apart():
    inertias = [100, 60, 46, 34, 29, 25]
    assert suggest(made_up(inertias, [0.34, 0.36, 0.40, 0.4, 0.4])).k == 4
    assert suggest(made_up(inertias, [0.34, 0.36, 0.37, 0.4, 0.4])).k == 3


@pytest.mark.parametrize("seed", range(3))
def test_the_suggestion_holds_as_one_crowd_gains_a_few_customers(seed):
    chance = np.random.default_rng(seed)
    orders = chance.geometric(0.35, 1500)
    crowd = np.log1p([chance.exponential(12 / orders), orders * 2, orders * chance.lognormal(0.5, 0.7, 1500)]).T
    crowd /= crowd.std(axis=0)
    assert {suggest(sweep(crowd[:size])).k for size in range(1200, 1501, 100)} == {3}


@pytest.mark.parametrize("groups", [4, 5, 7])
def test_overlapping_groups_are_still_counted(groups):
    corners = 4.5 * np.eye(groups)
    assert suggest(sweep(make_blobs(600, centers=corners, random_state=groups)[0])).k == groups


def test_sweeps_that_end_early():
    assert suggest(sweep([[1], [1]])) == Suggestion(1, None, None, False)
    assert suggest(sweep([[1], [2]])) == Suggestion(2, None, None, False)
    assert suggest(sweep([[1], [2], [5]] * 4)) == Suggestion(3, None, 3, True)
