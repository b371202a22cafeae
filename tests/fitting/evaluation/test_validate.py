import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise import InputError

PROBLEM = {
    "classes": [
        {"name": "low", "prior": 0.8, "distribution": {"family": "normal", "mean": 0, "sd": 1}},
        {"name": "high", "prior": 0.2, "distribution": {"family": "normal", "mean": 10, "sd": 1}},
    ],
    "costs": {"low": {"high": 1}, "high": {"low": 4}},
}
CELLS = {"values": [0, 10, 0, 10], "labels": ["low", "LOW", "high", "high"]}


def ends(bounds):
    return pytest.approx((bounds.lower, bounds.upper))


@pytest.mark.parametrize("counts", [(50, 10, 5, 35), (6, 0, 0, 4), (3, 2, 2, 1), (0, 5, 4, 0)])
def test_intervals_and_significance_are_the_exact_binomial_ones(counts):
    passed, alarms, missed, hits = counts
    answer = cutwise.validate(PROBLEM, **CELLS, weights=counts, positive="high")
    n, errors = sum(counts), alarms + missed
    blind = min(passed + alarms, missed + hits) / n
    exact = stats.binomtest(errors, n).proportion_ci()
    assert (answer.n, answer.n_errors) == (n, errors)
    assert answer.confusion_counts == {"low": {"low": passed, "high": alarms}, "high": {"low": missed, "high": hits}}
    assert tuple(exact) == ends(answer.intervals.error_rate)
    assert tuple(stats.binomtest(missed, missed + hits).proportion_ci()) == ends(answer.intervals.error_areas["high"])
    assert tuple(stats.binomtest(hits, missed + hits).proportion_ci()) == ends(answer.intervals.diagnostics.sensitivity)
    plain = cutwise.validate(PROBLEM | {"costs": None}, **CELLS, weights=counts)
    assert plain.p_value == pytest.approx(stats.binomtest(errors, n, blind, "less").pvalue)
    assert answer.expected_utility == pytest.approx(-0.8 * alarms / (passed + alarms) - 0.8 * missed / (missed + hits))
    assert ("test_set_too_small" in [each.code for each in plain.warnings]) == (exact.low <= blind <= exact.high)


def test_the_likelihood_ratios_interval_nears_the_normal_one_on_the_log_scale():
    bounds = cutwise.validate(PROBLEM, **CELLS, weights=[5000, 1000, 500, 3500]).intervals.diagnostics
    reach = stats.norm.isf(0.025) * np.sqrt(1 / 3500 - 1 / 4000 + 1 / 1000 - 1 / 6000)
    ratio = bounds.positive_likelihood_ratio
    assert (ratio.lower, ratio.upper) == pytest.approx(5.25 * np.exp([-reach, reach]), rel=2e-3)


def codes(answer):
    return [each.code for each in answer.warnings]


def test_the_cost_is_given_under_the_priors_and_as_it_was_paid():
    answer = cutwise.validate(PROBLEM, **CELLS, weights=[90, 10, 20, 80])
    assert (answer.expected_cost, answer.baseline_cost) == pytest.approx((0.8 * 0.1 + 0.2 * 0.2 * 4, 0.8))
    assert answer.observed.priors == {"low": 0.5, "high": 0.5}
    assert (answer.observed.expected_cost, answer.observed.diagnostics.ppv) == pytest.approx((90 / 200, 80 / 90))
    assert codes(answer) == ["priors_differ", "worse_than_expected"]


def test_rows_like_the_problems_get_no_warning():
    assert codes(cutwise.validate(PROBLEM, **CELLS, weights=[83, 0, 0, 17])) == []


def test_a_rule_that_points_the_wrong_way_is_said_to():
    assert "worse_than_not_measuring" in codes(cutwise.validate(PROBLEM, **CELLS, weights=[8, 72, 18, 2]))


@pytest.mark.parametrize(
    "terms",
    [
        {},
        {"abstain_cost": 0.3},
        {"criterion": {"type": "youden"}},
        {"criterion": {"type": "minimax"}},
        {"criterion": {"type": "f_beta", "positive": "high"}},
        {"criterion": {"type": "neyman_pearson", "class": "high", "max_error": 0.1}},
        {"criterion": {"type": "expected_utility", "limits": [{"action": "high", "max": 0.3}]}},
        {"criterion": {"type": "expected_utility", "limits": [{"class": "low", "given_action": "high", "max": 0.1}]}},
    ],
    ids=str,
)
def test_only_a_rule_that_tells_the_classes_apart_is_significant(terms):
    def p_value(*counts):
        return cutwise.validate(PROBLEM | terms, **CELLS, weights=counts).p_value

    assert p_value(900, 100, 10, 90) < 1e-4
    for flagged in 0, 1, 5, 9, 10:
        assert p_value(100 * (10 - flagged), 100 * flagged, 10 * (10 - flagged), 10 * flagged) > 0.4


def test_a_rule_within_a_limit_is_compared_with_blind_rules_within_it():
    """Never flagging would be cheaper, but it breaks the limit."""
    limit = {"type": "expected_utility", "limits": [{"action": "low", "given_class": "high", "max": 0.05}]}
    problem = PROBLEM | {"costs": None, "criterion": limit}
    answer = cutwise.validate(problem, **CELLS, weights=[480, 320, 8, 192])
    assert answer.expected_cost > answer.baseline_cost
    assert answer.p_value < 1e-6


def test_survey_weights_count_as_their_effective_size():
    weights = np.random.default_rng(0).uniform(20, 300, 80)
    values, labels = np.where(np.arange(80) % 8 == 0, 10, 0), ["low"] * 80
    answer = cutwise.validate(PROBLEM, values, labels, weights=weights)
    size, share = weights.sum() ** 2 / (weights @ weights), weights[::8].sum() / weights.sum()
    errors = share * size
    exact = stats.beta.ppf(0.025, errors, size - errors + 1), stats.beta.ppf(0.975, errors + 1, size - errors)
    assert (answer.n, answer.error_rate) == pytest.approx((weights.sum(), share))
    assert exact == ends(answer.intervals.error_rate)
    assert exact == ends(answer.intervals.error_areas["low"])


def test_abstaining_is_no_error():
    answer = cutwise.validate(PROBLEM | {"abstain_cost": 0.01}, [0, 5, 10], ["low", "low", "high"])
    assert (answer.n_errors, answer.confusion_counts["low"]["abstain"]) == (0, 1)


def test_a_class_without_rows_has_no_figures():
    answer = cutwise.validate(PROBLEM, [0, 10, None], ["low", "low", "high"], positive="high")
    assert (answer.error_areas, answer.dropped) == ({"low": 0.5, "high": None}, 1)
    assert answer.expected_utility is answer.diagnostics.sensitivity is answer.intervals.error_areas["high"] is None


def test_rows_of_one_class_do_not_condemn_a_rule():
    answer = cutwise.validate(PROBLEM, [10] * 95 + [0] * 5, ["high"] * 100)
    assert "worse_than_not_measuring" not in {each.code for each in answer.warnings}


def test_a_reading_out_of_range_gets_the_fallback_action_or_is_left_out():
    ranged, rows = PROBLEM | {"valid_range": {"lower": -5}}, ([-99, 0, 10], ["low", "low", "high"])
    assert cutwise.validate(ranged, *rows).dropped == 1
    assert cutwise.validate(ranged | {"fallback_action": "high"}, *rows).n_errors == 1


def test_a_label_that_is_no_class_is_refused():
    with pytest.raises(InputError, match=r"^/labels/1: Unknown class 'hihg'. Did you mean 'high'"):
        cutwise.validate(PROBLEM, [0, 1], ["low", "hihg"])
