"""What drift says of a rule with limits or stakes, against formulas and a large simulated population."""

import numpy as np
import pytest
from scipy import optimize, stats

import cutwise
from tests.fitting.drift.test_drift import mixed, normals
from tests.fraud import CAPPED, REVIEW_COST, TERMS, payments, population

COSTS = [[0, 1], [3, 0]]


def capped(**limit):
    return {"type": "expected_utility", "limits": [{"action": "c1", **limit}]}


def readings(share, seed=0, count=3000):
    return mixed([0, 2], [1 - share, share], count, np.random.default_rng(seed))


def flagged(cutoff, share):
    return (1 - share) * stats.norm.sf(cutoff) + share * stats.norm.sf(cutoff, 2)


def broken(answer):
    return [warning.detail for warning in answer.warnings if warning.code == "limit_broken"]


def test_a_cap_that_the_new_priors_break_is_named_and_chance_seldom_breaks_it():
    problem = normals([0, 2], [0.9, 0.1]) | {"costs": COSTS, "criterion": capped(max=0.08)}
    answer = cutwise.drift(problem, readings(0.3))
    (cutoff,), (detail,) = cutwise.solve(problem).thresholds, broken(answer)
    assert f"is {flagged(cutoff, answer.priors['c1']):.3g}," in detail
    assert sum(bool(broken(cutwise.drift(problem, readings(0.1, seed)))) for seed in range(60)) <= 4


@pytest.mark.parametrize(
    ("limit", "home", "abroad", "is_broken"),
    [
        ({"max": 0.08}, (0.05, 3000), (0.2, 1000), False),
        ({"max": 0.08}, (0.05, 1000), (0.2, 3000), True),
        ({"max": 0.08, "segment": "abroad"}, (0.3, 1000), (0.2, 3000), False),
        ({"max": 0.08, "segment": "abroad"}, (0.05, 3000), (0.4, 1000), True),
        ({"max_gap": 0.02}, (0.05, 3000), (0.5, 1000), True),
        ({"max": 0.08}, (0.3, 3000), (0.2, 0), True),
    ],
)
def test_limits_across_segments(limit, home, abroad, is_broken):
    segments = [
        {"name": "home", "share": 0.75, **normals([0, 2], [0.95, 0.05])},
        {"name": "abroad", "share": 0.25, **normals([0, 2], [0.8, 0.2])},
    ]
    x = np.concatenate([readings(share, seed, count) for seed, (share, count) in enumerate([home, abroad])])
    problem = {"segments": segments, "costs": COSTS, "criterion": capped(**limit)}
    answer = cutwise.drift(problem, x, segments=["home"] * home[1] + ["abroad"] * abroad[1])
    assert bool(broken(answer)) == is_broken


@pytest.mark.parametrize("limit", [{"max": 0.08}, {"max_gap": 0.01}])
def test_many_segments_do_not_break_a_limit_by_chance(limit):
    shares, rng = np.linspace(0.05, 0.2, 12), np.random.default_rng(0)
    segments = [{"name": str(at), **normals([0, 2], [1 - share, share])} for at, share in enumerate(shares)]
    problem, alarms = {"segments": segments, "costs": COSTS, "criterion": capped(**limit)}, 0
    for _ in range(10):
        owners = rng.integers(len(shares), size=3000)
        x = rng.normal(2.0 * (rng.random(3000) < shares[owners]))
        alarms += bool(broken(cutwise.drift(problem, x, segments=owners)))
    assert alarms <= 1


def guaranteed(cutoff, purpose):
    fixed = {"type": "fixed", "thresholds": [cutoff], "actions": ["c0", "c1"], "chosen_for": purpose}
    return normals([0, 2], [0.9, 0.1]) | {"costs": COSTS, "criterion": fixed, "order": ["c0", "c1"]}


def test_a_guaranteed_cap_keeps_its_margin_and_lets_the_cutoff_move():
    problem = guaranteed(1.9, capped(max=0.09))
    rarer, commoner = (cutwise.drift(problem, readings(share)) for share in (0.02, 0.3))
    assert rarer.solution.thresholds == pytest.approx([1 + np.log((1 / rarer.priors["c1"] - 1) / 3) / 2])
    assert rarer.regret > 0
    assert flagged(commoner.solution.thresholds[0], commoner.priors["c1"]) == pytest.approx(flagged(1.9, 0.1))


def test_a_limit_that_only_the_family_breaks_is_not_put_down_to_drift():
    assert not broken(cutwise.drift(guaranteed(1.0, capped(given_class="c0", max=0.1)), readings(0.3)))


def test_a_guaranteed_precision_does_too():
    def precision(cutoff, share):
        return share * stats.norm.sf(cutoff, 2) / flagged(cutoff, share)

    problem = guaranteed(1.9, {"type": "precision", "positive": "c1", "min_precision": 0.6})
    answer = cutwise.drift(problem, readings(0.04))
    cutoff = optimize.brentq(lambda at: precision(at, answer.priors["c1"]) - precision(1.9, 0.1), 0, 5)
    assert answer.solution.thresholds == pytest.approx([cutoff])
    assert broken(answer)


def test_with_stakes_the_regret_is_in_money():
    rows, new, everyone = payments(20_000, 1), payments(50_000, 2), population()
    free, limited = (
        cutwise.fit(rows.score, rows.labels, stakes=rows.amounts, validation={"folds": 0}, **terms).problem
        for terms in (TERMS, CAPPED)
    )
    kept = (new.labels == "fraud") | (np.arange(50_000) % 5 == 0)
    share, answer = (new.labels[kept] == "fraud").mean(), cutwise.drift(free, new.score[kept])
    assert answer.priors["fraud"] == pytest.approx(share, abs=0.01)

    # By Bayes' rule, each payment's weight and chance of fraud under the new share.
    fraud, honest = everyone.chance * share / 0.02, (1 - everyone.chance) * (1 - share) / 0.98
    review, approve = REVIEW_COST * (fraud + honest), fraud * everyone.amounts
    old = np.where(
        cutwise.Classifier(free).predict(everyone.score, stakes=everyone.amounts) == "review", review, approve
    )
    assert answer.regret == pytest.approx((old - np.minimum(review, approve)).mean(), rel=0.25)
    assert broken(cutwise.drift(limited, new.score[kept]))


def _normals(count, prior, seed=0):
    rng = np.random.default_rng(seed)
    is_bad = rng.random(count) < prior
    return rng.normal(2 * is_bad), is_bad.astype(int)


def _error_rate(cut, prior):
    return (1 - prior) * stats.norm.sf(cut) + prior * stats.norm.cdf(cut, 2)


@pytest.mark.parametrize("purpose", [None, {"type": "expected_utility"}])
@pytest.mark.parametrize("segments", [None, ["a", "b"] * 2000])
def test_fixed_cutoffs_are_priced_against_the_cheapest(purpose, segments):
    classes = [{"name": str(at), "distribution": cutwise.Normal(mean=2 * at, sd=1)} for at in range(2)]
    posed = {"segments": [{"name": name, "classes": classes} for name in "ab"]} if segments else {"classes": classes}
    posed["criterion"] = {"type": "fixed", "thresholds": [1], "actions": ["0", "1"], "chosen_for": purpose}
    answer = cutwise.drift(posed, _normals(4000, 0.1)[0], segments=segments)
    assert answer.regret == pytest.approx(_error_rate(1, 0.1) - _error_rate(1 + np.log(9) / 2, 0.1), rel=0.1)


@pytest.mark.parametrize(("prior", "cut"), [(0.05, 1 + np.log(19) / 2), (0.5, 1.4)])
def test_a_cutoff_at_a_detection_limit_moves_only_away_from_it(prior, cut):
    def reported(x):
        return ["<1.4" if each < 1.4 else each for each in x.tolist()]

    x, labels = _normals(6000, 0.5)
    problem = cutwise.fit(reported(x), labels, model="normal", validation={"folds": 0}).problem
    assert problem.criterion.thresholds == [1.4]
    answer = cutwise.drift(problem, reported(_normals(6000, prior, 1)[0]))
    (point,) = cutwise.sensitivity(problem, [{"pointer": "/classes/1/prior", "values": [prior]}]).sweeps[0].points
    for thresholds, regret in (answer.solution.thresholds, answer.regret), (point.thresholds, point.regret):
        assert thresholds == pytest.approx([cut], rel=0.06)
        assert regret == pytest.approx(_error_rate(1.4, prior) - _error_rate(cut, prior), rel=0.2, abs=1e-9)
