import math

import numpy as np
import pytest

from segmentation.segments.scaling import SCALINGS, fit_scale


def test_log_uses_a_quarter_of_the_positive_median_as_its_unit():
    values = np.array([0.0, 4, 8, 12])
    scale = fit_scale("monetary", values, "log")
    logs = np.log([1, 3, 5, 7])
    assert scale.log_unit == 2
    assert scale.apply(values) == pytest.approx((logs - logs.mean()) / logs.std())


def test_a_negative_spend_is_placed_with_no_spend():
    scale = fit_scale("monetary", np.array([-50.0, 4, 8, 12]), "log")
    assert scale.apply(np.array([-50.0])) == scale.apply(np.array([0.0]))


def test_another_feature_is_logged_only_when_it_is_skewed_and_never_negative():
    tail = np.array([1.0, 1, 2, 2, 3, 3, 500])
    assert fit_scale("visits", tail, "log").log_unit == 0.5
    assert fit_scale("visits", tail - 2, "log").log_unit is None
    assert fit_scale("age", np.arange(20.0, 60), "log").log_unit is None


@pytest.mark.parametrize(
    ("scaling", "expected"),
    [("standard", [-math.sqrt(1.5), 0, math.sqrt(1.5)]), ("minmax", [0, 0.5, 1]), ("none", [10, 20, 30])],
)
def test_the_other_scalings(scaling, expected):
    values = np.array([10.0, 20, 30])
    assert fit_scale("monetary", values, scaling).apply(values) == pytest.approx(expected)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_undo_gives_back_real_units(scaling):
    values = np.array([0.0, 3, 70, 1500])
    scale = fit_scale("monetary", values, scaling)
    assert scale.undo(scale.apply(values)) == pytest.approx(values, abs=1e-9)
