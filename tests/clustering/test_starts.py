import numpy as np

from segmentation.clustering.coreset import distinct
from segmentation.clustering.starts import draw_starts, search


def test_a_smaller_k_gets_the_first_centres_of_the_same_starts():
    data = distinct(np.random.default_rng(0).normal(size=(100, 2)))
    np.testing.assert_array_equal(draw_starts(data, 3, 5), draw_starts(data, 8, 5)[:, :3])


def test_variations_lead_out_of_a_local_minimum():
    data = distinct(np.array([[0.0], [1], [100], [101], [200], [201]]))
    stuck = np.array([[[0.0], [1], [150]]])
    assert search([data], stuck, keep=1, generations=0).ravel().tolist() == [0, 1, 150.5]
    assert sorted(search([data], stuck, keep=1, generations=1).ravel()) == [0.5, 100.5, 200.5]
