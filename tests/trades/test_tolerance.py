import json

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import cutwise
from cutwise.cli import main

NORMAL = {"family": "normal", "mean": 50, "sd": 2}
REQUEST = {
    "process": NORMAL,
    "specification": {"lower": 45, "upper": 53.5},
    "noise_sd": 0.6,
    "costs": {"conforming": {"reject": 1}, "nonconforming": {"accept": 12}},
}
PROCESSES = [
    (NORMAL, stats.norm(50, 2)),
    (NORMAL | {"truncate": {"lower": 44, "upper": 57}}, stats.truncnorm(-3, 3.5, 50, 2)),
    ({"family": "gamma", "shape": 400, "rate": 8}, stats.gamma(400, scale=1 / 8)),
    ({"family": "student_t", "df": 4, "location": 49, "scale": 1.5}, stats.t(4, 49, 1.5)),
    ({"family": "uniform", "lower": 44, "upper": 56}, stats.uniform(44, 12)),
]


def integral(function, lower, upper):
    points = [point for point in (44, 56, 57) if lower < point < upper]
    return integrate.quad(function, lower, upper, points=points or None, epsabs=1e-14, epsrel=1e-11)[0]


def inside_and_outside(function):
    return integral(function, 45, 53.5), integral(function, 30, 45) + integral(function, 53.5, 70)


def actions(answer, readings):
    return cutwise.classify(problem=answer.problem, observations=readings).actions


def codes(answer):
    return [warning.code for warning in (*answer.warnings, *answer.solution.warnings)]


@pytest.mark.parametrize(("process", "peer"), PROCESSES)
def test_limits_and_risks_agree_with_integration(process, peer):
    answer = cutwise.tolerance(REQUEST | {"process": process})
    lower, upper = answer.acceptance.lower, answer.acceptance.upper
    for limit in (lower, upper):
        good, bad = inside_and_outside(lambda t, limit=limit: peer.pdf(t) * np.exp(-0.5 * ((limit - t) / 0.6) ** 2))
        assert good / bad == pytest.approx(12, rel=1e-9)
    passed, escaped = inside_and_outside(lambda t: peer.pdf(t) * np.diff(stats.norm.cdf([lower, upper], t, 0.6))[0])
    assert answer.consumer_risk == pytest.approx(escaped, abs=1e-12)
    assert answer.producer_risk == pytest.approx(peer.cdf(53.5) - peer.cdf(45) - passed, abs=1e-12)
    assert (answer.guard_bands.lower, answer.guard_bands.upper) == (lower - 45, 53.5 - upper)
    assert codes(answer) == []


@pytest.mark.parametrize(
    ("process", "draw"),
    [
        (NORMAL, lambda rng, n: rng.normal(50, 2, n)),
        ({"family": "poisson", "mean": 49}, lambda rng, n: rng.poisson(49, n)),
        ({"family": "empirical", "values": [44, 45, 50, 50, 54]}, lambda rng, n: rng.choice([44, 45, 50, 50, 54], n)),
        ({"family": "kde", "values": [46, 52], "bandwidth": 1}, lambda rng, n: rng.normal(rng.choice([46, 52], n))),
    ],
)
def test_a_simulated_station_meets_the_stated_risks(process, draw):
    rng, parts = np.random.default_rng(0), 200_000
    answer, true_values = cutwise.tolerance(REQUEST | {"process": process}), draw(rng, parts)
    accepted = np.array(actions(answer, rng.normal(true_values, 0.6))) == "accept"
    conforms = (true_values >= 45) & (true_values <= 53.5)
    for risk, cases in ((answer.consumer_risk, accepted & ~conforms), (answer.producer_risk, ~accepted & conforms)):
        assert cases.sum() == pytest.approx(risk * parts, abs=4 * (risk * parts) ** 0.5)


@pytest.mark.parametrize("noise_sd", [1e-6, 0.01, 2, 6])
@pytest.mark.parametrize(("side", "other", "limit"), [("lower", "upper", 47), ("upper", "lower", 52)])
def test_one_limit_and_equal_costs_cut_where_the_best_estimate_meets_it(side, other, limit, noise_sd):
    acceptance = cutwise.tolerance(process=NORMAL, specification={side: limit}, noise_sd=noise_sd).acceptance
    assert getattr(acceptance, side) == pytest.approx(50 + (limit - 50) * (1 + noise_sd**2 / 4), rel=1e-11)
    assert getattr(acceptance, other) is None


@pytest.mark.parametrize("upper", [52, 54, 57, 62])
def test_a_kde_gives_the_limits_of_its_normals_however_rare_the_failures(upper):
    values = [46.5, 49, 50, 50.2, 52]
    normals = [{"weight": 1, "distribution": NORMAL | {"mean": value, "sd": 1}} for value in values]
    smoothed, mixed = (
        cutwise.tolerance(REQUEST | {"process": process, "specification": {"lower": 45, "upper": upper}})
        for process in (
            {"family": "kde", "values": values, "bandwidth": 1},
            {"family": "mixture", "components": normals},
        )
    )
    assert smoothed.solution.thresholds == pytest.approx(mixed.solution.thresholds, rel=1e-11)
    assert smoothed.consumer_risk == pytest.approx(mixed.consumer_risk, rel=1e-9)


def test_a_limit_on_the_bad_parts_shipped():
    limit = {"class": "nonconforming", "given_action": "accept", "max": 1e-4}
    criterion = {"type": "expected_utility", "limits": [limit]}
    answer = cutwise.tolerance(process=NORMAL, specification={"upper": 53.5}, noise_sd=0.6, criterion=criterion)

    def bad_share(cut):
        escaped = integral(lambda t: stats.norm.pdf(t, 50, 2) * stats.norm.cdf(cut, t, 0.6), 53.5, 70)
        return escaped / stats.norm.cdf(cut, 50, np.hypot(2, 0.6))

    assert answer.acceptance.upper == pytest.approx(optimize.brentq(lambda cut: bad_share(cut) - 1e-4, 50, 54))


def test_a_measured_process_agrees_with_its_formula():
    process = {"family": "measured", "true_value": {"family": "exponential", "rate": 1}, "noise_sd": 0.5}
    answer = cutwise.tolerance(process=process, specification={"upper": 9}, noise_sd=0.3)
    cut, density = answer.acceptance.upper, stats.exponnorm(2, scale=0.5).pdf
    escaped = integral(lambda t: density(t) * stats.norm.cdf(cut, t, 0.3), 9, 20)
    assert answer.consumer_risk == pytest.approx(escaped, rel=1e-9)
    # So far out the density falls as exp(-t), which moves the even-odds reading by the noise's variance.
    assert cut == pytest.approx(9 + 0.3**2, rel=1e-11)


def test_the_side_that_seldom_fails_keeps_its_limit():
    answer = cutwise.tolerance(REQUEST | {"process": NORMAL | {"mean": 52}, "criterion": {"type": "youden"}})
    assert actions(answer, [40, 49, 58]) == ["reject", "accept", "reject"]


def test_a_further_action_lies_between_accepting_and_rejecting():
    costs = {"conforming": {"reject": 5, "rework": 1}, "nonconforming": {"accept": 60, "rework": 1}}
    request = REQUEST | {"actions": ["accept", "reject", "rework"], "costs": costs}
    ordered, free = cutwise.tolerance(request).solution, cutwise.tolerance(request | {"order": "free"}).solution
    assert [region.action for region in ordered.regions] == ["reject", "rework", "accept", "rework", "reject"]
    assert ordered.thresholds == pytest.approx(free.thresholds)


@pytest.mark.parametrize("process", [{"family": "uniform", "lower": 48, "upper": 51}, NORMAL | {"sd": 0.01}])
def test_a_process_within_its_specification_is_accepted_but_a_wild_reading_is_not(process):
    answer = cutwise.tolerance(REQUEST | {"process": process})
    assert (answer.acceptance.lower, answer.acceptance.upper) == (None, None)
    assert (answer.consumer_risk, answer.producer_risk) == (0, 0)
    assert "no_acceptance_limit" in codes(answer)
    assert actions(answer, [30, 45, 50, 53.5, 70]) == ["reject", "accept", "accept", "accept", "reject"]


@pytest.mark.parametrize("fallback", [None, "reject", "accept", "rework"])
@pytest.mark.parametrize("valid_range", [{"lower": 47}, {"lower": 44, "upper": 52}, {"lower": 54, "upper": 55}])
def test_the_figures_are_those_of_the_stored_rule_with_its_valid_range(valid_range, fallback):
    costs = np.array([[0, 1, 2], [12, 0, 2]])
    terms = {"actions": ["accept", "reject", "rework"], "costs": costs.tolist()}
    answer = cutwise.tolerance(REQUEST | terms, valid_range=valid_range, fallback_action=fallback)
    rng = np.random.default_rng(0)
    parts = rng.normal(50, 2, count := 100_000)
    is_bad, readings = (parts < 45) | (parts > 53.5), rng.normal(parts, 0.6)
    taken = np.array([action or "reject" for action in actions(answer, readings)])
    shares = np.array([[np.mean(own & (taken == each)) for each in terms["actions"]] for own in (~is_bad, is_bad)])
    stated = answer.consumer_risk, answer.producer_risk, answer.other_actions["rework"]["conforming"]
    for figure, share in zip(stated, (shares[1, 0], shares[0, 1], shares[0, 2]), strict=True):
        assert share == pytest.approx(figure, abs=4 * np.sqrt(figure / count) + 1e-12)
    assert answer.expected_cost == pytest.approx((shares * costs).sum(), rel=0.05)
    if limits := answer.acceptance:
        within = (readings >= (limits.lower or -np.inf)) & (readings < (limits.upper or np.inf))
        assert (within == (taken == "accept")).all()
    assert "valid_range_overrules" in codes(answer)


@pytest.mark.parametrize("fallback", [None, "accept"])
def test_a_valid_range_that_no_part_leaves_changes_no_figure(fallback):
    answer = cutwise.tolerance(REQUEST, valid_range={"lower": 0, "upper": 100}, fallback_action=fallback)
    assert (answer.solution, answer.warnings) == (cutwise.tolerance(REQUEST).solution, [])


def test_a_valid_range_may_not_break_a_limit():
    criterion = {"type": "expected_utility", "limits": [{"class": "nonconforming", "action": "accept", "max": 1e-4}]}
    request = REQUEST | {"criterion": criterion, "valid_range": {"lower": 47}}
    assert cutwise.tolerance(request).consumer_risk < 1e-4
    with pytest.raises(cutwise.InputError, match=r"above its limit of 0\.0001"):
        cutwise.tolerance(request, fallback_action="accept")


def test_a_stated_order_is_taken_as_it_stands():
    answer = cutwise.tolerance(REQUEST | {"order": ["accept", "reject"]})
    assert (answer.acceptance.lower, answer.problem.valid_range) == (None, None)
    assert actions(answer, [30, 70]) == ["accept", "reject"]


def test_a_gauge_too_coarse_to_accept_anything():
    answer = cutwise.tolerance(REQUEST | {"noise_sd": 20, "costs": [[0, 1], [500, 0]]})
    assert answer.acceptance is None
    assert "nothing_accepted" in codes(answer)
    assert answer.producer_risk == pytest.approx(np.diff(stats.norm.cdf([45, 53.5], 50, 2))[0])


def test_a_fixed_rule_that_accepts_twice_has_no_single_acceptance():
    criterion = {"type": "fixed", "thresholds": [46, 52], "actions": ["accept", "reject", "accept"]}
    answer = cutwise.tolerance(REQUEST | {"criterion": criterion})
    assert answer.acceptance is None
    assert "acceptance_not_an_interval" in codes(answer)


@pytest.mark.parametrize(
    ("change", "pointer", "words"),
    [
        ({"specification": {"lower": -0.1, "upper": 0.1}}, "/specification", "excludes the whole process"),
        ({"specification": {}}, "/specification", "no limit"),
        ({"specification": {"lower": 53, "upper": 45}}, "/specification", "below upper"),
        ({"noise_sd": 0}, "/noise_sd", "above 0"),
        ({"noise_sd": 1e-30}, "/noise_sd", "rounding"),
        ({"process": NORMAL | {"sd": -1}}, "/process/sd", "above 0"),
        ({"process": {"family": "poisson", "mean": 1e12}}, "/process", "Use a normal"),
        ({"actions": ["ship", "scrap"]}, "/actions", "'accept' and 'reject'"),
        ({"costs": {"conforming": {"reject": 1}}}, "/costs/nonconforming", "'accept'"),
        ({"costs": {"good": {"reject": 1}}}, "/costs/good", "conforming"),
    ],
)
def test_bad_input_is_named(client, change, pointer, words):
    response = client.post("/v1/tolerance", json=REQUEST | change)
    assert response.status_code == 422
    (error,) = response.json()["errors"]
    assert error["pointer"] == pointer
    assert words in error["detail"]


def test_the_problem_can_be_stored_for_a_station(client):
    answer = client.post("/v1/tolerance", json=REQUEST).json()
    assert client.put("/v1/classifiers/guard-bands", json=answer["problem"]).json()["solution"] == answer["solution"]
    limit = answer["acceptance"]["upper"]
    stored = client.post("/v1/classifiers/guard-bands/classify", json={"observations": [50, limit]}).json()
    assert stored["actions"] == ["accept", "reject"]
    assert stored["posteriors"]["nonconforming"][1] == pytest.approx(1 / 13)


def test_the_command_prints_the_limits(tmp_path, capsys):
    (path := tmp_path / "gauge.json").write_text(json.dumps(REQUEST))
    assert main(["tolerance", str(path)]) == 0
    assert f"below {cutwise.tolerance(REQUEST).acceptance.lower:.5f}," in capsys.readouterr().out.split("Risks")[0]


@pytest.mark.parametrize(
    ("risk", "limit", "costs"),
    [
        ("consumer_risk", {"class": "nonconforming", "action": "accept", "max": 0.01}, [[0, 1], [1, 0]]),
        ("producer_risk", {"class": "conforming", "action": "reject", "max": 0.03}, [[0, 1], [20, 0]]),
    ],
)
def test_either_risk_can_be_limited(risk, limit, costs):
    answer = cutwise.tolerance(
        process={"family": "normal", "mean": 0, "sd": 0.7},
        specification={"lower": -1, "upper": 1},
        noise_sd=0.25,
        costs=costs,
        criterion={"type": "expected_utility", "limits": [limit]},
    )
    lower, upper = answer.acceptance.lower, answer.acceptance.upper
    true, gauge = stats.norm(0, 0.7), stats.norm(0, 0.25)

    def accepted(*ends):
        return integrate.quad(lambda t: true.pdf(t) * (gauge.cdf(upper - t) - gauge.cdf(lower - t)), *ends)[0]

    risks = {"consumer_risk": 2 * accepted(1, 8), "producer_risk": true.cdf(1) - true.cdf(-1) - accepted(-1, 1)}
    assert lower == pytest.approx(-upper)
    assert getattr(answer, risk) == pytest.approx(limit["max"]) == risks[risk]
