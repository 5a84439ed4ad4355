from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_info

from segmentation.clustering import distances, nearest, sweep
from segmentation.common.threads import one_sklearn_thread
from segmentation.errors import SegmentationError


def true_inertia(X, centers):
    return ((X[:, None] - centers) ** 2).sum(axis=2).min(axis=1).sum()


def skewed(n, features):
    return np.random.default_rng(features).lognormal(size=(n, features))


def test_four_blobs_give_the_reference_figures():
    fits = sweep(make_blobs(300, centers=4, cluster_std=0.8, random_state=42)[0])
    assert [round(fits[k].inertia, 1) for k in range(1, 5)] == [19780.3, 9211.2, 1919.4, 362.5]
    for k, reference in enumerate([329.3, 294.6, 261.6, 232.0, 209.1, 188.7], start=5):
        assert fits[k].inertia <= 1.01 * reference
    assert fits[1].silhouette is None
    assert [round(fits[k].silhouette, 4) for k in (2, 3, 4)] == [0.6030, 0.7783, 0.8335]


def test_three_blobs_give_the_reference_sizes():
    X = make_blobs(500, centers=3, random_state=23)[0]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    assert sorted(np.bincount(nearest(X, sweep(X, [3])[3].centers))) == [166, 167, 167]


@pytest.mark.parametrize(("n", "features"), [(3_000, 3), (40_000, 1), (40_000, 3), (70_000, 5)])
def test_the_inertia_is_true_and_as_low_as_scikit_learns(n, features):
    X = skewed(n, features)
    fit = sweep(X, [4])[4]
    with one_sklearn_thread():
        reference = KMeans(4, n_init=3, random_state=0).fit(X)
    assert fit.inertia == pytest.approx(true_inertia(X, fit.centers), rel=1e-9)
    assert fit.inertia <= 1.003 * reference.inertia_


@pytest.mark.parametrize(("n", "features"), [(500, 1), (40_000, 1), (40_000, 3), (70_000, 4)])
def test_a_barcode_typed_as_an_amount_gets_a_segment_and_spoils_nothing(n, features):
    X = skewed(n, features) * 100
    X[n // 3, 0] = 5e12
    fits = sweep(X)
    assert list(fits) == list(range(1, 11))
    for k in (2, 5, 10):
        assert np.bincount(nearest(X, fits[k].centers), minlength=k).min() == 1
        assert fits[k].inertia == pytest.approx(true_inertia(X, fits[k].centers), rel=1e-6)
    assert fits[2].silhouette > 0.99
    assert fits[2].weakest_silhouette == 0


@pytest.mark.parametrize(("copies", "features"), [(1, 2), (50, 2), (15_000, 2), (25_000, 5)])
def test_ks_above_the_number_of_distinct_rows_are_left_out(copies, features):
    X = np.repeat(np.array([[0.1], [0.2], [0.7]]) * np.ones(features), copies, axis=0)
    fits = sweep(X)
    assert list(fits) == [1, 2, 3]
    assert fits[3].inertia == 0
    assert fits[3].silhouette == (None if copies == 1 else pytest.approx(1))
    assert sweep(X, [4]) == {}


def test_a_few_different_customers_among_many_identical_ones_are_found():
    X = np.zeros((50_000, 2))
    X[:4, 0] = [1, 2, 3, 4]
    assert list(sweep(X)) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("seed", range(20))
def test_tied_and_nearly_tied_rows_leave_no_segment_empty(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 3, (rng.integers(1, 40), rng.integers(1, 4))).astype(float)
    X += rng.integers(0, 2, X.shape) * rng.choice([0, 1e-15, 1e-9])
    for k, fit in sweep(X).items():
        assert len(np.unique(nearest(X, fit.centers))) == k
        assert fit.inertia == pytest.approx(true_inertia(X, fit.centers))


def test_a_fit_depends_neither_on_the_other_ks_nor_on_other_threads():
    X = skewed(35_000, 3)
    alone = sweep(X, [5])[5]
    before = threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        for fits in pool.map(lambda ks: sweep(X, ks), [range(1, 11), [5, 2], [5, 7]]):
            np.testing.assert_allclose(fits[5].centers, alone.centers, rtol=1e-12)
            assert fits[5].silhouette == pytest.approx(alone.silhouette, abs=1e-5)
    assert threadpool_info() == before


def test_the_sampled_silhouette_is_near_the_exact_one():
    X = skewed(7_000, 2)
    fit = sweep(X, [3])[3]
    assert fit.silhouette == pytest.approx(silhouette_score(X, nearest(X, fit.centers)), abs=0.01)


@pytest.mark.parametrize("X", [[], [1, 2], [["a"]], [[1], [1, 2]], [[np.nan]], [[1], [np.inf]], [[1e200]]])
def test_bad_features_are_refused(X):
    with pytest.raises(SegmentationError, match="features"):
        sweep(X)


@pytest.mark.parametrize("ks", [[], [0], [2.5], [101], 3])
def test_bad_ks_are_refused(ks):
    with pytest.raises(SegmentationError, match="whole numbers"):
        sweep([[1], [2]], ks)


def test_distances_and_nearest_by_hand():
    centers = np.array([[0.0, 0.0], [6.0, 8.0]])
    X = np.array([[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]])
    assert distances(X, centers).tolist() == [[0, 10], [5, 5], [10, 0]]
    assert nearest(np.tile(X, (5_000, 1)), centers).tolist() == [0, 0, 1] * 5_000
