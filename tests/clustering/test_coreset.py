import numpy as np
import pytest

from segmentation.clustering.coreset import condense, distinct, spread_rows, weighted_rows


def test_distinct_counts_each_row():
    found = distinct(np.array([[1.0, 2], [2, 1], [1, 2], [1, 1]]))
    assert found.points.tolist() == [[1, 2], [2, 1], [1, 1]]
    assert found.weights.tolist() == [2, 1, 1]


def test_spread_rows_takes_one_from_each_run():
    assert (spread_rows(1_000, 10) // 100).tolist() == list(range(10))
    assert spread_rows(3, 10).tolist() == [0, 1, 2]


@pytest.mark.parametrize("n", [10_000, 50_000])
def test_every_level_keeps_the_count_and_the_mean(n):
    X = np.random.default_rng(0).lognormal(size=(n, 3))
    levels = condense(X, at_least=10).levels
    assert len(levels) > 1
    for level in levels:
        assert level.weights.sum() == n
        np.testing.assert_allclose(level.weights @ level.points / n, X.mean(axis=0))


def test_a_weighted_sample_keeps_far_rows_at_their_own_weight():
    X = np.random.default_rng(0).normal(size=(50_000, 5))
    X[123] = 1_000
    rows, weights = weighted_rows(X, 2_000)
    assert weights[rows == 123].tolist() == [1]
    assert weights.sum() == pytest.approx(len(X), rel=0.03)
