"""One budget across countries, counted in money."""

import sqlite3

import numpy as np
import pytest
from scipy.special import expit, logit

import cutwise
from cutwise import InputError
from tests.fraud import CAP, CAPPED, REVIEW_COST, payments

NAMES, SHIFTS, SHARES = np.array(["abroad", "home", "online"]), np.array([1.5, -1, 0]), [0.2, 0.5, 0.3]


def by_country(count, seed):
    """The same score means more fraud in one country than in another."""
    rng, rows = np.random.default_rng(seed + 1000), payments(count, seed)
    countries = rng.choice(3, count, p=SHARES)
    chance = expit(logit(rows.chance) + SHIFTS[countries])
    labels = np.where(rng.random(count) < chance, "fraud", "honest")
    return rows._replace(labels=labels, chance=chance), NAMES[countries]


@pytest.fixture(scope="module")
def fitted():
    rows, countries = by_country(30_000, 1)
    countries[:3] = "tiny"
    return rows, countries, cutwise.fit(rows.score, rows.labels, stakes=rows.amounts, segments=countries, **CAPPED)


def reviews(fit, rows, countries):
    return fit.classifier.predict(rows.score, stakes=rows.amounts, segments=countries) == "review"


def test_it_keeps_the_cap_and_comes_near_the_best_rule(fitted):
    new, countries = by_country(300_000, 2)
    reviewed = reviews(fitted[2], new, countries)
    assert reviewed.mean() <= CAP
    assert new.cost(reviewed) < 1.02 * new.least_cost(reviewed.mean())


def test_the_figures_are_the_money_on_the_rows(fitted):
    rows, countries, fit = fitted
    lost = np.where(reviews(fit, rows, countries), REVIEW_COST, rows.amounts * (rows.labels == "fraud"))
    assert fit.solution.expected_cost == pytest.approx(lost.mean())
    assert fit.validation.expected_cost == pytest.approx(lost.mean(), rel=0.05)
    for name in NAMES:
        assert fit.solution.segments[name].expected_cost == pytest.approx(lost[countries == name].mean(), rel=0.01)
    problem = fit.problem.model_dump(mode="json")
    again = cutwise.validate(problem, rows.score, rows.labels, stakes=rows.amounts, segments=countries)
    assert again.expected_cost == pytest.approx(lost.mean())
    assert again.segments["home"].observed.expected_cost == pytest.approx(lost[countries == "home"].mean())
    assert fit.validation.segments["home"].n == (countries == "home").sum()


def test_its_sql_names_the_same_actions(fitted):
    rows, countries, fit = fitted
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (x, stake, segment)")
    database.executemany(
        "INSERT INTO t VALUES (?, ?, ?)", zip(rows.score, rows.amounts, countries.tolist(), strict=True)
    )
    found = database.execute(f"SELECT {cutwise.export(fit.problem, dialect='sqlite').expression} FROM t").fetchall()
    database.close()
    assert [action == "review" for (action,) in found] == reviews(fit, rows, countries).tolist()


def test_a_limit_on_one_segment_is_refused_by_name():
    rows, countries = by_country(500, 0)
    terms = CAPPED | {"criterion": {"type": "expected_utility", "limits": [{"action": "review", "max_gap": 0.1}]}}
    with pytest.raises(InputError, match="With stakes, a limit is on the whole population"):
        cutwise.fit(rows.score, rows.labels, stakes=rows.amounts, segments=countries, **terms)


def test_the_value_of_segments_is_what_ignoring_them_costs(fitted):
    solution, (new, _) = fitted[2].solution, by_country(300_000, 2)
    blind = new._replace(chance=expit(logit(payments(300_000, 2).chance)[:, None] + SHIFTS) @ SHARES)
    losses, used = blind.chance * blind.amounts, solution.action_rates["review"]
    saved = new.cost(losses > np.quantile(losses, 1 - used)) - new.least_cost(used)
    assert solution.value_of_segments == pytest.approx(saved, rel=0.2)


def test_a_case_in_no_segment_is_refused(fitted):
    problem = fitted[2].problem.model_dump(mode="json")
    problem["stakes"]["cases"][1]["segments"][0] = 4
    with pytest.raises(InputError, match="/stakes/cases/1/segments"):
        cutwise.solve(problem)


@pytest.mark.parametrize("bad", range(1, 10))
def test_sql_breaks_a_tie_between_actions_as_classify_does(bad):
    """At the reading 1, `bad` of 10 are bad, so calling them bad costs just what abstaining does."""
    readings, labels = [0] * 10 + [1] * 10, ["good"] * (20 - bad) + ["bad"] * bad
    terms = {"costs": {"good": {"bad": 1}, "bad": {"good": 30}}, "costs_per_stake": [[0, 1], [0, 0]]}
    terms |= {"classes": ["bad", "good"], "abstain_cost": (10 - bad) / 10, "validation": {"folds": 0}}
    fit = cutwise.fit(readings, labels, stakes=[1] * 20, model="empirical", **terms)
    sql = cutwise.export(fit.problem, dialect="sqlite", features=["x"]).expression
    database = sqlite3.connect(":memory:")
    [found] = database.execute(f"SELECT {sql} FROM (SELECT 1 AS x, 1 AS stake)").fetchone()
    database.close()
    assert [found] == fit.classifier.classify([1], stakes=[1]).actions
