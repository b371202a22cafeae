"""The ROC chart's marks, and the coverage of its band."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_curve

import cutwise
from cutwise.views.charts.roc_figure import confidence_band


@pytest.mark.parametrize(("positives", "negatives"), [(20, 20), (300, 30), (600, 600)])
def test_the_band_holds_the_true_sensitivity_and_is_not_far_wider_than_it_must_be(positives, negatives):
    rng, at = np.random.default_rng(0), np.array([0.05, 0.2, 0.5])
    truth, labels = norm.sf(norm.isf(at) - 1), np.arange(positives + negatives) < positives
    curves = [np.array(roc_curve(labels, rng.normal(labels))[1::-1]) for _ in range(200)]
    lower, upper = np.stack([confidence_band(each, at, positives, negatives, level=0.95) for each in curves], axis=1)
    assert ((lower <= truth) & (truth <= upper)).mean(axis=0).min() >= 0.92
    spread = np.std([np.interp(at, false, true) for true, false in curves], axis=0)
    assert ((upper - lower).mean(axis=0) < 1.6 * 2 * 1.96 * spread).all()


def test_the_chart_of_samples_names_its_marker_and_has_its_cutoff_and_a_band():
    fit = cutwise.fit([1, 2, 3, 6, 5, 7, 8, 9, 4.2], [*"aaaabbbbb"], features=["size"], model="empirical", positive="b")
    spec = cutwise.chart("roc", fit.problem, positive="b")
    assert spec["title"]["text"] == "ROC curve of size"
    assert [(dot["label"], dot["x"], dot["y"]) for dot in spec["datasets"]["rule"]] == [("3.6", 0.25, 1)]
    assert spec["datasets"]["band"]
    assert cutwise.chart("roc", fit.problem, format="pdf").startswith(b"%PDF")
