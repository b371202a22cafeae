import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import cutwise

MODEL = {"model": "logistic_regression", "validation": {"folds": 0}}
PEER = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)


def drawn(width):
    rng = np.random.default_rng(0)
    is_ill = rng.random(400) < 0.3
    return 50 + 8 * (rng.normal(size=(400, width)) + 1.5 * is_ill[:, None]), is_ill


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weights", [None, np.arange(400) % 3 + 0.5])
def test_one_reading_has_its_cutoff_in_its_own_units(sign, weights):
    values, is_ill = drawn(1)
    x, costs = sign * values[:, 0], {"ill": {"well": 3}, "well": {"ill": 1}}
    fit = cutwise.fit(x, np.where(is_ill, "ill", "well"), weights=weights, costs=costs, bootstrap=40, **MODEL)
    peer = PEER.fit(x[:, None], is_ill, weights)
    [[slope]], [offset], line = peer.coef_, peer.intercept_, fit.log_odds["ill"]
    assert [*line.weights, line.offset] == pytest.approx([slope, offset])
    assert fit.solution.score is None
    assert np.array_equal(x < fit.solution.thresholds[0], x < (-np.log(3) - offset) / slope)
    assert fit.intervals.weights[0].lower < slope < fit.intervals.weights[0].upper
    assert f"log odds of 'ill' against 'well' are {slope:.6g} times the reading" in " ".join(fit.summary())


def test_three_classes_on_one_reading_have_cutoffs():
    labels = np.arange(600) % 3
    x = np.random.default_rng(0).normal(2 * labels)
    fit, peer = cutwise.fit(x, labels, **MODEL), PEER.fit(x[:, None], labels)
    assert len(fit.solution.thresholds) == 2
    assert np.array_equal(fit.classifier.predict(x), peer.predict(x[:, None]))
    assert fit.log_odds["2"].weights == pytest.approx(peer.coef_[2] - peer.coef_[0])


@pytest.mark.parametrize(("positive", "sign"), [(None, 1), ("ill", 1), ("well", -1)])
def test_a_score_is_the_log_odds_of_the_positive_class(positive, sign):
    values, is_ill = drawn(2)
    fit = cutwise.fit(values, np.where(is_ill, "ill", "well"), positive=positive, **MODEL)
    assert fit.problem.score.weights == pytest.approx(sign * PEER.fit(values, is_ill).coef_[0])
    assert fit.solution.regions[-1].action == fit.positive
    assert fit.auc > 0.9


def test_log_odds_that_are_not_linear_get_a_warning():
    values, is_ill = drawn(1)
    straight, bent = (cutwise.fit(x, is_ill, **MODEL).warnings for x in (values[:, 0], np.exp(values[:, 0] / 4)))
    assert "poor_fit" in {each.code for each in bent} - {each.code for each in straight}


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize("codes", [[9999999], [-999, 9999, 9999, 1e30]])
def test_fault_codes_have_no_say_in_the_weights(width, codes):
    values, is_ill = drawn(width)
    peer = PEER.fit(values, is_ill)
    faulty, labels = np.r_[values, np.c_[codes, values[: len(codes), 1:]]], np.r_[is_ill, np.less(codes, 0)]
    fit = cutwise.fit(faulty.squeeze(), labels, model="logistic_regression")
    assert (fit.problem.score or fit.log_odds["true"]).weights == pytest.approx(peer.coef_[0])
    assert fit.validation.expected_cost == pytest.approx(1 - peer.score(values, is_ill), abs=0.03)
    assert "stray_readings" in [each.code for each in fit.warnings]


def test_a_class_that_lies_far_away_is_no_fault_code():
    x, is_ill = np.r_[np.arange(50.0), 20, 9000, 9500], np.arange(53) >= 50
    assert "stray_readings" not in [each.code for each in cutwise.fit(x, is_ill, **MODEL).warnings]
