import numpy as np
from sklearn.metrics import silhouette_samples

from segmentation.clustering.silhouette import SAMPLE, silhouettes


def test_small_inputs_match_scikit_learn_point_by_point():
    X = np.random.default_rng(0).lognormal(size=(400, 3)).round()
    labels = np.digitize(X[:, 0], [1, 3])
    rows, values = silhouettes(X, labels)
    assert rows.tolist() == list(range(400))
    np.testing.assert_allclose(values, silhouette_samples(X, labels), atol=1e-7)


def test_a_large_input_is_sampled_and_its_smallest_segment_is_shown():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    X[:3] += 1e6
    labels = (X[:, 0] > 0).astype(np.int8)
    labels[:3] = 2
    rows, values = silhouettes(X, labels)
    assert SAMPLE < len(rows) <= SAMPLE + 3
    assert rows[:3].tolist() == [0, 1, 2]
    np.testing.assert_allclose(values, silhouette_samples(X[rows], labels[rows]), atol=1e-3)


def test_one_segment_scores_zero():
    assert silhouettes(np.array([[1.0], [2.0]]), np.array([0, 0]))[1].tolist() == [0, 0]
