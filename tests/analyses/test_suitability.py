import numpy as np
import pytest
from sklearn.datasets import make_blobs

from segmentation.analyses.diagnostics.suitability import concerns
from segmentation.clustering import sweep

CORNERS = [[0, 0], [10, 1], [4, 9]]
seeds = pytest.mark.parametrize("seed", range(3))


def found(X, k=3):
    return concerns(X, sweep(X), k)


@seeds
def test_stretched_blobs(seed):
    X = make_blobs(600, centers=CORNERS, random_state=seed)[0] @ [[0.6, -0.6], [-0.4, 0.8]]
    assert found(X) == ["long thin groups"]


@seeds
def test_long_groups_side_by_side_that_k_means_cuts_across(seed):
    X = make_blobs(600, centers=[[0, 0], [0, 7]], random_state=seed)[0] * [10, 1]
    assert found(X, 2) == ["long thin groups"]


@pytest.mark.parametrize("features", [1, 2, 3, 12])
def test_uniform_noise(features):
    assert found(np.random.default_rng(features).random((800, features))) == ["no structure"]


@pytest.mark.parametrize(("groups", "features"), [(3, 2), (4, 3), (5, 3), (8, 15)])
def test_round_blobs_raise_nothing(groups, features):
    assert found(make_blobs(600, features, centers=groups, random_state=42)[0], groups) == []


def test_uneven_sizes_and_uneven_spreads():
    assert found(make_blobs([900, 30, 30], centers=CORNERS, random_state=0)[0]) == ["very uneven groups"]
    X = make_blobs(600, centers=CORNERS, cluster_std=[0.3, 2, 0.3], random_state=0)[0]
    assert found(X) == ["very uneven groups"]


def test_one_time_buyers_are_not_a_thin_group():
    rng = np.random.default_rng(0)
    orders = rng.geometric(0.6, 1_000)
    X = np.log(np.column_stack([orders, orders * rng.lognormal(0, 0.6, 1_000)]))
    assert found(X / X.std(axis=0)) == []


def test_too_little_data_raises_nothing():
    assert found(np.arange(10.0)[:, None]) == []
    assert found(np.ones((100, 2)), 1) == []
    assert found(np.array([[0.0, 5], [1, 5]] * 50), 2) == []
