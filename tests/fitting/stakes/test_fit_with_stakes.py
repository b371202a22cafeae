"""Fitting and validating in money, against the best possible rule and sums by hand."""

import pickle

import numpy as np
import pytest

import cutwise
from cutwise import InputError
from cutwise.tables.labelled import fit_file
from tests.fraud import CAP, CAPPED, REVIEW_COST, TERMS, payments, population

UNTESTED = {"validation": {"folds": 0}}


def fitted_to(rows, form="score", terms=CAPPED, **fields):
    return cutwise.fit(rows.values(form), rows.labels, **{"stakes": rows.amounts, **terms, **fields})


def reviews(fitted, rows, form="score"):
    return fitted.classifier.predict(rows.values(form), stakes=rows.amounts) == "review"


def money_lost(rows, reviewed):
    return np.where(reviewed, REVIEW_COST, rows.amounts * (rows.labels == "fraud"))


@pytest.fixture(scope="module")
def small():
    rows = payments(6000, 1, shift=1)
    return rows, fitted_to(rows, bootstrap=40)


@pytest.mark.parametrize(
    ("form", "shift"), [("score", 0), ("features", -1), ("probabilities", 1), ("probabilities that know the amount", 1)]
)
def test_it_keeps_the_cap_and_comes_near_the_best_rule(form, shift):
    new = population(shift)
    reviewed = reviews(fitted_to(payments(30_000, 0, shift), form, **UNTESTED), new, form)
    assert reviewed.mean() <= CAP
    assert new.cost(reviewed) <= 1.05 * new.least_cost(CAP)


def test_the_solution_counts_the_money_on_the_rows(small):
    rows, fitted = small
    reviewed, solution = reviews(fitted, rows), fitted.solution
    assert solution.expected_cost == pytest.approx(money_lost(rows, reviewed).mean())
    assert solution.action_rates["review"] == pytest.approx(reviewed.mean())
    assert fitted.guarantee.promises[0].observed == pytest.approx(reviewed.mean())
    if_known = np.minimum(REVIEW_COST, money_lost(rows, False)).mean()
    assert solution.value_of_perfect_information == pytest.approx(solution.expected_cost - if_known)
    assert solution.error_areas["fraud"] == pytest.approx(1 - reviewed[rows.labels == "fraud"].mean())
    assert cutwise.solve(fitted.problem.model_dump()) == solution


def test_the_intervals_hold_the_cost_on_new_cases(small):
    _, fitted = small
    new = population(shift=1)
    cost, unseen, resampled = new.cost(reviews(fitted, new)), fitted.validation, fitted.intervals.expected_utility
    assert unseen.intervals.expected_cost.lower < cost < unseen.intervals.expected_cost.upper
    assert resampled.lower < -cost < resampled.upper < -0.1
    assert unseen.p_value < 0.01


def test_the_rules_by_stake_are_where_the_action_changes(small):
    _, fitted = small
    shown = [each for each in fitted.solution.rules_by_stake if each.thresholds]
    assert len(shown) > 2
    for each in shown:
        readings = [each.thresholds[0] - 1e-9, each.thresholds[0] + 1e-9]
        assert list(fitted.classifier.predict(readings, stakes=[each.stake] * 2)) == each.actions[:2]
    assert "'review' starts where" in fitted.summary()[0]


def test_validating_counts_what_classifying_does(small):
    fitted, new = small[1], payments(3000, 5, shift=1)
    weights = np.arange(3000) % 3 + 1
    answer = cutwise.validate(fitted.problem, new.score, new.labels, stakes=new.amounts, weights=weights)
    lost, priors = money_lost(new, reviews(fitted, new)), fitted.solution.priors
    assert answer.observed.expected_cost == pytest.approx(np.average(lost, weights=weights))
    by_class = [prior * np.average(lost, weights=weights * (new.labels == name)) for name, prior in priors.items()]
    assert answer.expected_cost == pytest.approx(sum(by_class))


def test_fixed_cutoffs_are_counted_in_money():
    problem = cutwise.fit([0, 1, 2, 3], ["honest"] * 2 + ["fraud"] * 2, classes=TERMS["classes"]).problem.model_dump()
    problem |= {key: TERMS[key] for key in ("actions", "costs")} | {"order": None}
    problem["criterion"] = {"type": "fixed", "thresholds": [1], "actions": ["approve", "review"]}
    labels, table = ["honest", "honest", "fraud", "fraud"], TERMS["costs_per_stake"]
    answer = cutwise.validate(problem, [0, 2, 0, 2], labels, stakes=[5, 9, 3, 1], costs_per_stake=table)
    assert answer.expected_cost == pytest.approx((0 + 2 + 3 + 2) / 4)
    assert answer.baseline_cost == pytest.approx((3 + 1) / 4)


def test_counts_are_repeated_rows():
    rows, counts = payments(1500, 2), np.arange(1500) % 3 + 1
    repeated = type(rows)(*(column.repeat(counts) for column in rows))
    weighted, whole = fitted_to(rows, weights=counts, **UNTESTED), fitted_to(repeated, **UNTESTED)
    assert weighted.solution.expected_cost == pytest.approx(whole.solution.expected_cost)


@pytest.mark.parametrize(
    ("model", "form"),
    [(model, "score") for model in ("empirical", "normal", "kde", "histogram")]
    + [(model, "features") for model in ("lda", "logistic_regression", "naive_histogram")],
)
def test_each_model_takes_stakes_and_survey_weights(model, form):
    rows, new = payments(4000, 3), payments(50_000, 4)
    fitted = fitted_to(rows, form, TERMS, model=model, weights=np.linspace(0.9, 1.1, 4000), validation={"holdout": 0.3})
    assert new.cost(reviews(fitted, new, form)) < 1.5 * new.least_cost(1)


def test_a_rule_pickles_and_falls_back(small):
    rule = pickle.loads(pickle.dumps(fitted_to(small[0], fallback_action="review", **UNTESTED).classifier))
    answer = rule.classify([None, -3], stakes=[1, 1])
    assert answer.actions == ["review", "approve"]
    assert np.isnan(answer.posteriors["fraud"][0])


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"stakes": [1, -1, *[1] * 298]}, "/stakes/1"),
        ({"stakes": [1, 1, None, *[1] * 297]}, "/stakes/2"),
        ({"stakes": [1, 2]}, "/stakes"),
        ({"stakes": None}, "/stakes"),
        ({"costs_per_stake": None}, "/costs_per_stake"),
        ({"costs_per_stake": [[0, 0]]}, "/costs_per_stake"),
        ({"criterion": {"type": "minimax"}}, "/criterion"),
        ({"order": "auto"}, "/order"),
        (
            {"criterion": {"type": "expected_utility", "limits": [{"action": "review", "max": 1e-3}]}},
            "/criterion/limits/0/max",
        ),
    ],
)
def test_refusals_name_the_place(fields, pointer):
    with pytest.raises(InputError) as caught:
        fitted_to(payments(300, 0), **fields)
    assert caught.value.faults[0].pointer == pointer


@pytest.mark.parametrize(
    "operation",
    [
        cutwise.query,
        cutwise.sensitivity,
        lambda problem: cutwise.drift(problem.model_copy(update={"stakes": None}), [0, 1]),
        lambda problem: cutwise.chart("utility", problem),
        lambda problem: cutwise.classify(problem, [0]),
        lambda problem: cutwise.classify(problem, [0], stakes=[1], costs_per_stake=[[0, 0], [2, 0]]),
        lambda problem: cutwise.validate(problem, [0], ["fraud"]),
    ],
)
def test_nothing_ignores_the_money(small, operation):
    with pytest.raises(InputError, match="stake"):
        operation(small[1].problem)


def test_a_stored_rule_needs_only_stakes(small, client):
    rows, fitted = small
    assert client.put("/v1/classifiers/payments", content=fitted.problem.model_dump_json()).status_code in (200, 201)
    body = {"observations": rows.score[:200].tolist(), "stakes": rows.amounts[:200].tolist()}
    actions = client.post("/v1/classifiers/payments/classify", json=body).json()["actions"]
    assert [action == "review" for action in actions] == reviews(fitted, rows)[:200].tolist()
    assert client.post("/v1/classifiers/payments/classify", json={"observations": [1]}).status_code == 422


def test_the_chart_draws_the_cutoff(small):
    fitted = small[1]
    [line] = cutwise.chart("stakes", fitted.problem)["datasets"]["cutoffs"]
    stakes, cutoffs = np.array([pair for pair in zip(line["stake"], line["cutoff"], strict=True) if pair[1]]).T
    assert set(fitted.classifier.predict(cutoffs - 1e-9, stakes=stakes)) == {"approve"}
    assert set(fitted.classifier.predict(cutoffs + 1e-9, stakes=stakes)) == {"review"}


@pytest.mark.parametrize("unit", [1, 1e40])
def test_a_useless_score_spends_the_cap_on_the_largest_stakes(unit):
    rows = payments(600, 0)
    rows = rows._replace(score=np.zeros(600), amounts=rows.amounts * unit)
    reviewed = reviews(fitted_to(rows, guarantee=False, **UNTESTED), rows)
    assert set(np.flatnonzero(reviewed)) == set(rows.amounts.argsort()[-12:])


def test_a_file_names_its_column_of_stakes(tmp_path):
    rows, path = payments(2000, 0), tmp_path / "payments.csv"
    lines = [f"{score},{amount},{label}" for label, score, amount, _ in zip(*rows, strict=True)]
    path.write_text("\n".join(["score,amount,outcome", *lines]))
    form = {"label": "outcome", "stake": "amount", **CAPPED, **UNTESTED}
    assert fit_file(path, form).solution == fitted_to(rows, **UNTESTED).solution
    for cell in ("", "-5"):
        path.write_text("\n".join(["score,amount,outcome", *lines[:6], f"1,{cell},fraud", *lines[6:]]))
        with pytest.raises(InputError, match=r"'amount', row 8: .*stake"):
            fit_file(path, form)


def test_a_guarantee_counts_the_few_heavy_rows_that_its_limit_rests_on():
    """Only one in ten of the high scores was sampled, and nearly all that are reviewed are among those."""
    rows = payments(40_000, 5)
    rows = type(rows)(*(column[(rows.score < 1) | (np.arange(40_000) % 10 == 0)] for column in rows))
    weights = np.where(rows.score < 1, 1, 10.0001)
    fitted = fitted_to(rows, weights=weights, validation={"folds": 0})
    reviewed = weights * reviews(fitted, rows)
    standard_error = np.linalg.norm(reviewed) / weights.sum()
    assert reviewed.sum() / weights.sum() + 1.64 * standard_error < CAP
