"""Fits to all the training parts at once equal a peer's fits to each part, so no held-out row has a say."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.linear_model import LogisticRegression

from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.multivariate.folds import Folds
from cutwise.fitting.estimators.multivariate.logistic import ridge_logistic
from cutwise.fitting.estimators.multivariate.logistic_model import EXACT, Cases, LogisticModel
from cutwise.fitting.estimators.multivariate.out_of_fold import inner_parts
from cutwise.fitting.estimators.multivariate.regularised import regularised_discriminants


@pytest.fixture(params=[(2, False), (3, False), (3, True)], ids=["two", "three", "counted"])
def folds(request):
    (count, has_weights), rng = request.param, np.random.default_rng(0)
    samples = [
        Sample(rng.normal(0.5 * at, 1 + at / 3, (size, 3)), rng.integers(1, 4, size) * 1.0 if has_weights else None)
        for at, size in enumerate([41, 23, 30][:count])
    ]
    rows = Rows(list("abc"[:count]), samples, list("xyz"))
    return Folds.of(rows, inner_parts(rows, 5))


def parts(folds):
    """Each training part's rows, written out, with their classes; and the fold's own rows."""
    points, classes, counts, _ = folds.cases
    for kept in folds.is_training:
        rows = np.flatnonzero(kept).repeat(counts[kept].astype(int))
        yield points.T[rows], classes[rows], points.T[~kept]


def test_every_row_is_held_out_once(folds):
    assert ((~folds.is_training).sum(axis=0) == 1).all()
    for own, given in zip(folds.as_rows(folds.cases.points).samples, folds.rows.samples, strict=True):
        merged, expected = (each.with_values(each.values[:, 0]) for each in (own, given))
        assert (merged.values == expected.values).all()
        assert (merged.counts == expected.counts).all()


@pytest.mark.parametrize("quadratic", [False, True])
def test_discriminants_are_normal_log_likelihood_ratios(folds, quadratic):
    expected = []
    for rows, classes, held_out in parts(folds):
        groups = [rows[classes == each] for each in np.unique(classes)]
        scatters = [np.cov(own.T) * (len(own) - 1) for own in groups]
        pooled = sum(scatters) / (len(rows) - len(groups))
        logs = np.array(
            [
                multivariate_normal.logpdf(
                    held_out, own.mean(axis=0), (scatter + 2 * pooled) / (len(own) + 1) if quadratic else pooled
                )
                for own, scatter in zip(groups, scatters, strict=True)
            ]
        )
        expected.append(logs[1:] - logs[0])
    fits = regularised_discriminants(folds, shrinks=False, quadratic=quadratic)
    assert folds.scores(fits) == pytest.approx(np.hstack(expected), abs=1e-4)


def test_ridge_logistic_is_scikit_learns(folds):
    sds = np.sqrt(np.cov(folds.cases.points, aweights=folds.cases.counts, ddof=0).diagonal())
    expected = []
    for rows, classes, held_out in parts(folds):
        # With two classes the peer has one row of weights, which is the difference of ours.
        peer = LogisticRegression(C=1 if classes.max() == 1 else 0.5, tol=1e-8).fit(rows / sds, classes)
        logs = peer.predict_log_proba(held_out / sds).T - np.log(np.bincount(classes))[:, None]
        expected.append(logs[1:] - logs[0])
    assert folds.scores(ridge_logistic(folds)) == pytest.approx(np.hstack(expected), abs=2e-3)


def test_a_part_in_which_a_feature_is_constant_or_separates_still_gets_its_own_fit():
    rng = np.random.default_rng(0)
    classes, points = np.arange(90) % 2, np.zeros((3, 90))
    points[0], points[1, :4], points[2, [30, 61, 63]] = rng.normal(classes), 1, 1
    cases = Cases(points, classes, np.ones(90), np.zeros(1))
    is_training = np.arange(90) // 30 != np.arange(3)[:, None]
    model = LogisticModel(cases, is_training)
    lacking, separated, _ = model.near(LogisticModel(cases).most_likely(EXACT))
    peer = LogisticRegression(C=np.inf, tol=1e-8).fit(points[::2, 30:].T, classes[30:])
    assert lacking.weights[0] == pytest.approx([peer.coef_[0, 0], 0, peer.coef_[0, 1]], abs=0.01)
    assert separated.weights == pytest.approx(model.penalised(EXACT)[1].weights, abs=0.01)
