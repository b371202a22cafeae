import json
import re

import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.cli import main

COSTLY_MISSES = {"0": {"1": 1}, "1": {"0": 9}}
OFF = {"folds": 0}


def rows(*counts, gap=2.0, seed=0):
    labels = np.repeat(range(len(counts)), counts)
    return np.random.default_rng(seed).normal(gap * labels), labels


def errors_of(name, most):
    return {"type": "neyman_pearson", "class": name, "max_error": most}


def within(*limits):
    return {"type": "expected_utility", "limits": list(limits)}


def most_misses(count, limit, level=0.95):
    return np.count_nonzero(stats.binom.cdf(np.arange(count + 1), count, limit) <= 1 - level) - 1


def refusal(*given, **fields):
    with pytest.raises(cutwise.InputError) as caught:
        cutwise.fit(*given, **fields)
    return str(caught.value)


@pytest.mark.parametrize("model", ["auto", "empirical", "normal", "kde", "histogram", "uniform"])
@pytest.mark.parametrize(("count", "level"), [(40, 0.95), (333, 0.8), (5000, 0.99)])
def test_the_cutoff_is_the_order_statistic(model, count, level):
    values, labels = rows(count, count)
    fields = {"model": model, "guarantee": True, "level": level, "validation": OFF}
    misses = most_misses(count, 0.1, level)
    fit = cutwise.fit(values, labels, criterion=errors_of("1", 0.1), **fields)
    assert fit.solution.thresholds == [np.sort(values[labels == 1])[misses]]
    assert fit.guarantee.promises[0].observed == pytest.approx(misses / count)
    assert cutwise.solve(json.loads(fit.problem.model_dump_json())).thresholds == fit.solution.thresholds

    (cutoff,) = cutwise.fit(values, labels, criterion=errors_of("0", 0.1), **fields).solution.thresholds
    edge = np.sort(values[labels == 0])[-1 - misses]
    assert edge < cutoff <= edge + (values[values > edge].min() - edge) / 5


def test_ties_stay_on_the_safe_side_and_counts_equal_their_rows():
    values, labels = rows(400, 400)
    values = np.round(values)
    fit = cutwise.fit(values, labels, criterion=errors_of("1", 0.1))
    assert fit.solution.thresholds == [np.sort(values[labels == 1])[most_misses(400, 0.1)]]
    pairs, counts = np.unique(np.c_[values, labels], axis=0, return_counts=True)
    assert cutwise.fit(*pairs.T, weights=counts, criterion=errors_of("1", 0.1)).guarantee == fit.guarantee


def test_survey_weights_count_as_their_rows_and_heavy_tails_as_fewer():
    values, labels = rows(100, 41)
    assert "takes 59" in refusal(values, labels, weights=np.full(141, 100.5), criterion=errors_of("1", 0.05))
    values, labels = rows(100, 80)
    heavy = values < 1.5
    assert "effective rows" in refusal(values, labels, weights=0.5 + 2 * heavy, criterion=errors_of("1", 0.05))


def test_a_refusal_says_what_would_do_and_both_remedies_work():
    values, labels = rows(100, 58)
    said = refusal(values, labels, criterion=errors_of("1", 0.05))
    assert "takes 59 rows" in said
    assert "guarantee: false" in said
    promise = float(re.search(r"can promise ([\d.]+):", said)[1])
    assert 0 <= promise - (1 - 0.05 ** (1 / 58)) < 1e-4
    assert cutwise.fit(values, labels, criterion=errors_of("1", promise)).guarantee
    aimed = cutwise.fit(values, labels, criterion=errors_of("1", 0.05), guarantee=False)
    assert aimed.guarantee is None
    assert aimed.problem.criterion.type == "neyman_pearson"


def test_folds_and_resamples_repeat_the_guarantee_though_they_have_too_few_rows():
    values, labels = rows(100, 59)
    for model in "auto", "empirical":
        fit = cutwise.fit(values, labels, model=model, guarantee=True, criterion=errors_of("1", 0.05), bootstrap=40)
        assert fit.validation.error_areas["1"] < 0.03
        assert fit.intervals.thresholds[0].upper > stats.norm(2).ppf(0.05)


@pytest.mark.parametrize("priors", [None, {"0": 9, "1": 1}])
def test_the_precision_that_a_refusal_offers_can_be_had(priors):
    values, labels = rows(200, 100)
    criterion = {"type": "precision", "positive": "1", "min_precision": 0.99}
    promise = float(re.search(r"can promise ([\d.]+):", refusal(values, labels, priors=priors, criterion=criterion))[1])
    fit = cutwise.fit(values, labels, priors=priors, criterion=criterion | {"min_precision": promise})
    assert fit.guarantee.promises[0].observed < 1 - promise


def test_limits_that_conflict_or_allow_nothing_are_refused():
    values, labels = rows(200, 200, gap=1)
    both = within({"action": "0", "given_class": "1", "max": 0.1}, {"action": "1", "given_class": "0", "max": 0.1})
    assert re.search("limits/1/max.*listed before it", refusal(values, labels, criterion=both))
    assert "No number of rows" in refusal(values, labels, criterion=errors_of("1", 0))


def test_classes_far_apart_are_cut_in_their_gap():
    values, labels = rows(100, 100, gap=50)
    for criterion in errors_of("1", 0.1), {"type": "precision", "positive": "1", "min_precision": 0.8}:
        assert cutwise.fit(values, labels, criterion=criterion).solution.thresholds == [pytest.approx(25, abs=2)]


def test_an_action_that_is_never_worth_taking_needs_no_rows():
    fit = cutwise.fit(*rows(20, 20), abstain_cost=0.9, criterion=within({"action": "abstain", "max": 0}))
    assert fit.solution.action_rates["abstain"] == 0


def test_counts_may_be_huge():
    fit = cutwise.fit(*rows(95, 95), weights=np.full(190, 1e13), criterion=errors_of("1", 0.1), validation=OFF)
    assert fit.guarantee.promises[0].observed == pytest.approx(9 / 95)


def test_a_limit_with_room_leaves_the_best_rule():
    values, labels = rows(200, 200)
    fit = cutwise.fit(values, labels, model="normal", criterion=within({"action": "1", "max": 0.9}))
    assert fit.solution.thresholds == pytest.approx(cutwise.fit(values, labels, model="normal").solution.thresholds)


@pytest.mark.parametrize(
    ("limit", "terms"),
    [
        ({"class": "0", "given_action": "1", "max": 0.15}, {"costs": COSTLY_MISSES}),
        ({"class": "1", "given_action": "0", "max": 0.02}, {"priors": {"0": 0.9, "1": 0.1}}),
        ({"class": "1", "action": "0", "max": 0.04}, {}),
        ({"action": "1", "max": 0.05}, {"priors": {"0": 0.9, "1": 0.1}, "costs": COSTLY_MISSES}),
        ({"action": "abstain", "max": 0.2}, {"abstain_cost": 0.05}),
    ],
    ids=str,
)
def test_each_form_of_limit_seldom_fails_and_is_not_idle(limit, terms):
    classes = [
        {"name": name, "prior": prior, "distribution": {"family": "normal", "mean": 2 * int(name), "sd": 1}}
        for name, prior in terms.get("priors", {"0": 0.5, "1": 0.5}).items()
    ]
    rates = []
    for seed in range(40):
        count = np.random.default_rng(seed).binomial(600, 0.5)
        sample = rows(count, 600 - count, seed=seed + 100)
        fit = cutwise.fit(*sample, model="normal", criterion=within(limit), validation=OFF, **terms)
        true = cutwise.solve(fit.problem.model_dump() | {"classes": classes})
        if "given_action" in limit:
            rates.append(true.confidence[limit["given_action"]][limit["class"]])
        else:
            rates.append(true.confusion["1"]["0"] / 2 if "class" in limit else true.action_rates[limit["action"]])
    # Aiming at the limit would break it in about 20.
    assert np.count_nonzero(np.greater(rates, limit["max"])) <= 5
    assert np.mean(rates) > 0.5 * limit["max"]


@pytest.mark.parametrize("model", ["lda", "qda"])
def test_a_score_that_has_learnt_the_noise_is_judged_out_of_fold(model):
    rng, labels = np.random.default_rng(0), np.arange(300) % 2
    fit = cutwise.fit(rng.normal(size=(300, 60)), labels, model=model, criterion=errors_of("1", 0.1), validation=OFF)
    assert np.mean(fit.classifier.predict(rng.normal(size=(5000, 60))) == 0) < 0.1


def test_three_classes_in_several_features_are_refused_by_name():
    values, labels = np.random.default_rng(0).normal(size=(90, 2)), np.arange(90) % 3
    said = refusal(values, labels, model="lda", criterion=within({"action": "1", "max": 0.2}))
    assert "no single score" in said


def test_a_file_takes_the_switch_over_http_and_on_the_command_line(client, tmp_path, capsys):
    table = tmp_path / "rows.csv"
    table.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(*rows(60, 40), strict=True)))
    strict, loose = (json.dumps(errors_of("1", most)) for most in (0.05, 0.1))
    for switch, status in ({}, 422), ({"guarantee": "false"}, 200):
        form = {"label": "y", "criterion": strict, **switch}
        assert client.post("/v1/fit/file", files={"file": table.read_bytes()}, data=form).status_code == status
    words = ["fit", str(table), "--label", "y", "--criterion"]
    assert (main([*words, strict]), main([*words, strict, "--no-guarantee"])) == (2, 0)
    assert "On new cases" not in capsys.readouterr().out
    assert main([*words, loose]) == 0
    assert "On new cases, with 95% confidence: P(action '0' given class '1') is at most 0.1" in " ".join(
        capsys.readouterr().out.split()
    )


def test_a_guaranteed_rule_is_validated_by_what_it_was_chosen_for():
    problem = cutwise.fit(*rows(900, 100, gap=1.5), criterion=errors_of("1", 0.05)).model_dump()["problem"]
    tested = cutwise.validate(problem, *rows(900, 100, gap=1.5, seed=1))
    assert tested.expected_cost > 2 * tested.baseline_cost
    assert tested.p_value < 1e-4
    assert not tested.warnings
    assert tested.in_words("Here").endswith("Within the limits, this rule beats not measuring.")

    problem["criterion"]["chosen_for"]["class"] = "2"
    with pytest.raises(cutwise.InputError, match="/criterion/chosen_for"):
        cutwise.solve(problem)


@pytest.mark.parametrize(("model", "is_above"), [("normal", True), ("lognormal", False)])
def test_the_guarantee_says_when_the_model_disagrees(model, is_above):
    logs, labels = rows(300, 300)
    fit = cutwise.fit(np.exp(logs), labels, model=model, criterion=errors_of("1", 0.1), validation=OFF)
    assert (fit.solution.error_areas["1"] > 0.1) == ("not on the model" in fit.guarantee.detail) == is_above


@pytest.mark.parametrize("context", ["none", "segments", "stakes"])
@pytest.mark.parametrize("seed", range(4))
def test_a_cap_counts_a_category_whole(context, seed):
    """Each of 8 is an eighth of the cases, so two break the cap. Out of fold, a part of the second seems to fit."""
    rng = np.random.default_rng(seed)
    kinds = rng.integers(8, size=1000)
    values, labels = [[f"kind {kind}"] for kind in kinds], rng.random(1000) < np.linspace(0.03, 0.5, 8)[kinds]
    known = {"none": {}, "segments": {"segments": rng.choice(["a", "b"], 1000)}, "stakes": {"stakes": np.ones(1000)}}
    terms = {"classes": ["0", "1"], "actions": ["pass", "review"], "costs": [[0, 1], [40, 1]]}
    terms |= {"criterion": {"type": "expected_utility", "limits": [{"action": "review", "max": 0.245}]}}
    terms |= {"costs_per_stake": [[0, 0], [1, 0]]} if context == "stakes" else {}
    fit = cutwise.fit(values, labels.astype(int), **known[context], **terms, validation={"folds": 0})
    reviewed = np.count_nonzero(fit.classifier.predict(values, **known[context]) == "review")
    assert reviewed > 0
    assert stats.binom.cdf(reviewed, 1000, 0.245) <= 0.05
