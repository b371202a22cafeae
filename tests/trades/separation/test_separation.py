import json
import math

import numpy as np
import pytest

import cutwise
from cutwise.contract.writing import to_json

EDGES = [0, 2, 8, 32, 128]
SIZES = [1, 4, 16, 64]
# E = 0.5 and G = 0.1, 0.3, 0.7, 0.9.
TRIAL = {"edges": EDGES, "feed": [25] * 4, "fines": [45, 35, 15, 5], "coarse": [5, 15, 35, 45]}
MODELS = {
    "plitt": lambda x, m: 1 - np.exp(-math.log(2) * x**m),
    "whiten": lambda x, alpha: (np.exp(alpha * x) - 1) / (np.exp(alpha * x) + np.exp(alpha) - 2),
}


def trial_with(grade, feed=None, edges=EDGES):
    feed, grade = np.ones(len(grade)) if feed is None else feed, np.array(grade)
    return {"edges": edges, "feed": list(feed), "fines": list(feed * (1 - grade)), "coarse": list(feed * grade)}


def codes(answer):
    return {warning.code for warning in answer.warnings}


def without(name, **rest):
    return {key: value for key, value in TRIAL.items() if key != name} | rest


def test_every_figure_of_a_trial_worked_by_formula():
    answer = cutwise.separation(TRIAL)
    d25, d75 = 4**0.75, 16 * 4**0.25
    expected = {
        "overall_efficiency": 0.5,
        "sizes": SIZES,
        "grade_efficiency": [0.1, 0.3, 0.7, 0.9],
        "cut_size": 8,
        "d25": d25,
        "d75": d75,
        "size_at_overall_efficiency": 8,
        "analytical_cut_size": 8,
        "sharpness": d25 / d75,
        "probable_error": (d75 - d25) / 2,
        "imperfection": (d75 - d25) / 16,
        "bypass": 0.1,
        "fines_recovery": [None, 0.9, 0.8, 1.9 / 3, 0.5],
        "circulating_load": 1,
        "circulation_factor": 2,
    }
    assert {name: getattr(answer, name) for name in expected} == {k: pytest.approx(v) for k, v in expected.items()}
    assert answer.corrected.grade_efficiency == pytest.approx([0, 2 / 9, 6 / 9, 8 / 9])
    assert answer.corrected.cut_size == pytest.approx(4 * 4 ** (2.5 / 4))
    assert list(dict(answer.misplaced).values()) == pytest.approx([0.1, 0.1, 0.2, 0.2])
    assert (answer.balance.largest, answer.warnings) == (pytest.approx(0), [])


def test_misplaced_material_inside_a_class():
    answer = cutwise.separation(trial_with([0.1, 0.5, 0.7, 0.9]))
    # The cut is at 4, halfway through its class in log size.
    assert answer.misplaced.fines_in_coarse == pytest.approx((0.1 + 0.25) / 4)
    assert answer.misplaced.coarse_in_fines == pytest.approx((0.25 + 0.3 + 0.1) / 4)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(20))
def test_a_trial_made_from_a_known_curve_gives_it_back(model, seed):
    rng = np.random.default_rng(seed)
    edges = 10.0 ** rng.integers(-6, 4) * 2 ** np.arange(0, 7, 0.5)
    sizes = np.sqrt(edges[1:] * edges[:-1])
    cut, steepness, bypass = edges[0] * rng.uniform(6, 25), rng.uniform(1, 6), rng.choice([0, rng.uniform(0, 0.4)])
    grade, feed = bypass + (1 - bypass) * MODELS[model](sizes / cut, steepness), rng.dirichlet(np.full(len(sizes), 3))
    answer = cutwise.separation(trial_with(grade, feed, list(edges)))
    fit = getattr(answer.curves, model)
    assert answer.overall_efficiency == pytest.approx(feed @ grade)
    assert answer.grade_efficiency == pytest.approx(grade)
    assert (fit.cut_size / cut, fit.steepness, fit.bypass) == pytest.approx((1, steepness, bypass), abs=1e-5)
    assert fit.grade_efficiency == pytest.approx(grade, abs=1e-6)


@pytest.mark.parametrize(
    "trial",
    [
        {name: values[::-1] for name, values in TRIAL.items()},
        TRIAL | {"fines": [9, 7, 3, 1], "sizes": SIZES},
        without("feed", overall_efficiency=0.5),
        without("fines", flows={"feed": 8, "coarse": 4}),
        without("coarse", flows={"fines": 4, "coarse": 4}),
        without("feed", specific_surface={"feed": 300, "fines": 400, "coarse": 200}),
        {name: [*values, 512 if name == "edges" else 0] for name, values in TRIAL.items()},
        {
            "edges": EDGES[1:],
            "basis": "passing",
            "feed": [25, 50, 75, 100],
            "fines": [45, 80, 95, 100],
            "coarse": [5, 20, 55, 100],
        },
        {
            "edges": EDGES[::-1],
            "basis": "retained",
            "feed": [0, 25, 50, 75, 100],
            "fines": [0, 5, 20, 55, 100],
            "coarse": [0, 45, 80, 95, 100],
        },
    ],
)
def test_other_ways_to_state_the_same_trial(trial):
    answer = cutwise.separation(trial)
    assert (answer.sizes, answer.grade_efficiency) == (pytest.approx(SIZES), pytest.approx([0.1, 0.3, 0.7, 0.9]))


def test_an_open_top_class():
    answer = cutwise.separation(TRIAL | {"edges": [0, 2, 8, 32, None]})
    assert (answer.sizes[-1], answer.size_classes[-1].upper) == (pytest.approx(32 * math.sqrt(2)), None)


def test_a_fish_hook_is_read_at_its_coarsest_crossing():
    answer = cutwise.separation(trial_with([0.6, 0.3, 0.7, 0.9]))
    assert (answer.cut_size, answer.bypass, answer.d25) == (pytest.approx(8), pytest.approx(0.3), None)
    assert codes(answer) == {"fish_hook"}


def test_a_size_that_is_never_reached_is_null():
    answer = cutwise.separation(trial_with([0.55, 0.6, 0.7, 0.72]))
    assert [answer.cut_size, answer.d75, answer.sharpness, answer.imperfection, answer.misplaced] == [None] * 5
    assert codes(answer) == {"no_cut_size"}


def test_a_trial_that_does_not_balance():
    answer = cutwise.separation(TRIAL | {"feed": [30, 20, 20, 30], "flows": {"feed": 10, "fines": 3, "coarse": 6}})
    assert answer.split_estimates == pytest.approx({"flows": 2 / 3, "least_squares": 0.5})
    assert answer.balance.residuals[0] == pytest.approx(0.3 - 0.45 / 3 - 0.05 * 2 / 3)
    assert codes(answer) == {"splits_disagree", "flows_do_not_balance", "does_not_balance"}


def test_a_product_that_holds_more_than_the_feed_brought():
    answer = cutwise.separation(without("fines", overall_efficiency=0.6))
    assert answer.grade_efficiency == pytest.approx([0.12, 0.36, 0.84, 1])
    assert codes(answer) == {"does_not_balance"}


def test_odd_curves_are_named():
    assert "streams_look_swapped" in codes(cutwise.separation(trial_with([0.9, 0.7, 0.3, 0.1])))
    assert codes(cutwise.separation(trial_with([0.1, 0.6, 0.9, 0.8]))) == {"curve_falls"}
    answer = cutwise.separation(TRIAL | {"fines": [45, 35, 15, 0], "coarse": [5, 15, 35, 0]})
    assert (answer.grade_efficiency[-1], "class_only_in_feed" in codes(answer)) == (None, True)


@pytest.mark.parametrize(
    ("trial", "pointer"),
    [
        (TRIAL | {"fines": [1, 2, 3]}, "/fines"),
        (TRIAL | {"fines": [1, -2, 3, 4]}, "/fines/1"),
        (TRIAL | {"coarse": [0] * 4}, "/coarse"),
        (TRIAL | {"edges": [0, 8, 2, 32, 128]}, "/edges/2"),
        (TRIAL | {"edges": [None, 2, 8, 32, 128]}, "/edges/2"),
        (TRIAL | {"sizes": [1, 4, 40, 64]}, "/sizes/2"),
        (TRIAL | {"sizes": []}, "/sizes"),
        (TRIAL | {"overall_efficiency": 65}, "/overall_efficiency"),
        (TRIAL | {"flows": {"feed": 1}}, "/flows"),
        (TRIAL | {"flows": {"feed": 1, "fines": 2}}, "/flows"),
        (TRIAL | {"feed": [60, 35, 5, 0]}, "/feed"),
        (without("feed"), "/overall_efficiency"),
        (without("feed", specific_surface={"feed": 5, "fines": 4, "coarse": 2}), "/specific_surface"),
        ({"edges": EDGES, "feed": [1] * 4}, "/coarse"),
        ({"edges": [8, 4, 2], "basis": "passing", "fines": [90, 95, 50], "coarse": [50, 20, 5]}, "/fines/0"),
        ({"edges": [2, 4, 8], "basis": "passing", "fines": [50, 95, 120], "coarse": [5, 20, 50]}, "/fines/2"),
        ({"edges": [2, 4, 8], "basis": "passing", "fines": [0.5, 0.9, 1], "coarse": [0.1, 0.2, 0.5]}, "/fines"),
    ],
)
def test_bad_trials_are_refused_by_their_pointer(client, trial, pointer):
    reply = client.post("/v1/separation", json=trial)
    assert (reply.status_code, reply.json()["errors"][0]["pointer"]) == (422, pointer)


def test_no_trial_gives_anything_but_an_answer_or_a_refusal():
    rng, answered = np.random.default_rng(0), 0
    for _ in range(600):
        count = rng.integers(2, 7)
        edges = sorted(rng.choice([0, 1e-100, 1e-9, 1, 1 + 1e-15, 2, 5, 70, 1e100], count + 1, replace=False))
        masses = rng.choice([0, 0, 5e-324, 1e-200, 1, 2, 50, 1e100], (3, count)).tolist()
        trial = dict(zip(rng.permutation(["feed", "fines", "coarse"])[: rng.integers(2, 4)], masses, strict=False))
        trial |= {
            "edges": [*edges[:-1], rng.choice([edges[-1], None])],
            "overall_efficiency": rng.choice([None, 1e-9, 0.5]),
        }
        try:
            answer = cutwise.separation(trial)
        except cutwise.InputError:
            continue
        answered += 1
        assert json.loads(to_json(answer)) == answer.model_dump()
        assert all(share is None or 0 <= share <= 1 for share in answer.grade_efficiency)
    assert answered > 200
