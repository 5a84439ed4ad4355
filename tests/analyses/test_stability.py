import numpy as np
from sklearn.datasets import make_blobs

from segmentation.analyses.diagnostics.stability import best_overlaps, stability
from segmentation.clustering import sweep


def test_overlaps_by_hand():
    before, after = np.array([0, 0, 0, 1, 1]), np.array([1, 1, 0, 0, 0])
    assert best_overlaps(before, after, np.array([1, 1, 2, 1, 5]), 2).tolist() == [2 / 4, 6 / 8]


def test_real_groups_hold_and_the_halves_of_a_split_one_do_not():
    X = make_blobs([4_000, 2_000], centers=[[0, 0], [30, 0]], random_state=0)[0]
    fits = sweep(X, [1, 2, 3])
    seen = []
    scores = stability(X, fits, seen.append)
    assert scores[1].tolist() == [1]
    assert scores[2].tolist() == [1, 1]
    whole = fits[3].centers[:, 0] > 15
    assert scores[3][whole].tolist() == [1]
    assert scores[3][~whole].max() < 0.85
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_a_segment_of_one_customer_is_fragile():
    X = np.array([[0.0]] * 10 + [[1.0]] * 10 + [[50.0]])
    fits = sweep(X)
    assert stability(X, fits)[3][fits[3].centers.argmax()] < 0.85
