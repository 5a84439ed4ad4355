import numpy as np
import pytest
from sklearn.cluster import KMeans

from segmentation.analyses.diagnostics.lloyd import lloyd_steps, random_start

SIX = np.array([[1.0], [2], [3], [10], [11], [12]])


def test_six_points_by_hand():
    steps = lloyd_steps(SIX, np.array([[2], [9]]))
    assert [(step.kind, step.centers.ravel().tolist(), step.inertia) for step in steps] == [
        ("start", [2, 9], None),
        ("assign", [2, 9], 16),
        ("update", [2, 11], 4),
        ("assign", [2, 11], 4),
    ]
    assert steps[-1].labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_it_falls_to_scikit_learns_result_from_the_same_start(seed):
    X = np.random.default_rng(seed).lognormal(size=(300, 3))
    start = random_start(X, 4, seed)
    steps = lloyd_steps(X, start)
    model = KMeans(4, init=start, n_init=1, tol=0).fit(X)
    np.testing.assert_allclose(steps[-1].centers, model.cluster_centers_)
    assert steps[-1].labels.tolist() == model.labels_.tolist()
    assert steps[-1].inertia == pytest.approx(model.inertia_)
    assert (np.diff([step.inertia for step in steps[1:]]) <= 0).all()


def test_a_centre_without_customers_stays_put():
    assert lloyd_steps(SIX, np.array([[0], [99]]))[-1].centers.ravel().tolist() == [6.5, 99]


def test_a_random_start_never_repeats_a_customer():
    assert sorted(random_start(np.array([[1.0]] * 50 + [[2.0]]), 3).ravel()) == [1, 2]
