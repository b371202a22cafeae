from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.cli.terminal import print_blocks
from cutwise.views.text.evidence import describe_fit


def criterion(sensitivity=0.95, specificity=0.9):
    return {"type": "rule_in_out", "positive": "ill", "min_sensitivity": sensitivity, "min_specificity": specificity}


def solved(well, ill, *rates, prior=0.5, **terms):
    classes = [
        {"name": "well", "prior": 1 - prior, "distribution": well},
        {"name": "ill", "prior": prior, "distribution": ill},
    ]
    return cutwise.solve({"classes": classes, "criterion": criterion(*rates), **terms})


def normal(mean, sd=1):
    return {"family": "normal", "mean": mean, "sd": sd}


def drawn(seed, well=200, ill=150, shift=1.5):
    values = np.random.default_rng(seed).normal(size=well + ill) + np.repeat([0, shift], [well, ill])
    return values, ["well"] * well + ["ill"] * ill


@pytest.mark.parametrize("prior", [0.5, 0.01, 1e-7, 0])
@pytest.mark.parametrize("shift", [0.1, 2, 2.9, -2])
def test_the_cutoffs_are_the_classes_quantiles(shift, prior):
    solution = solved(normal(0), normal(shift), prior=prior)
    quantiles = np.sign(shift) * np.array([abs(shift) + stats.norm.ppf(0.05), stats.norm.ppf(0.9)])
    assert solution.thresholds == pytest.approx(sorted(quantiles), abs=1e-7)
    assert [each.action for each in solution.regions] == ["well", "abstain", "ill"][:: int(np.sign(shift))]


@pytest.mark.parametrize(("shift", "cutoff"), [(5, 2.5), (30, 15), (3, 3 + stats.norm.ppf(0.05))])
def test_a_lone_cutoff_is_the_permitted_one_nearest_youdens(shift, cutoff):
    assert solved(normal(0), normal(shift)).thresholds == pytest.approx([cutoff], abs=1e-6)


def test_a_class_on_both_sides_gets_two_zones():
    solution = solved(normal(0), normal(0, 4), 0.9, 0.9)
    out, into = 4 * stats.norm.ppf(0.55), stats.norm.ppf(0.95)
    assert solution.thresholds == pytest.approx([-into, -out, out, into], abs=1e-5)


@pytest.mark.parametrize("seed", range(40))
def test_on_samples_and_counts_no_pair_of_cutoffs_leaves_fewer_between(seed):
    rng = np.random.default_rng(seed)
    rates, points = rng.choice([0.5, 0.8, 0.9, 0.95], 2).tolist(), np.arange(60)
    if seed % 2:
        means = 3, 3 + rng.uniform(1, 9)
        laws = [{"family": "poisson", "mean": mean} for mean in means]
        masses = [stats.poisson.pmf(points, mean) for mean in means]
    else:
        samples = [rng.poisson(mean, 20) for mean in (5, 5 + rng.uniform(1, 9))]
        laws = [{"family": "empirical", "values": each.tolist()} for each in samples]
        masses = [np.bincount(each, minlength=60) / 20 for each in samples]
    well, ill = (np.append(0, each.cumsum()) for each in masses)
    least = min(
        0.7 * (well[upper] - well[lower]) + 0.3 * (ill[upper] - ill[lower])
        for lower, upper in combinations_with_replacement(range(61), 2)
        if 1 - ill[lower] >= rates[0] - 1e-12 and well[upper] >= rates[1] - 1e-12
    )
    solution = solved(*laws, *rates, prior=0.3, order=["well", "abstain", "ill"])
    assert solution.action_rates["abstain"] == pytest.approx(least, abs=1e-12)
    assert ("abstain" in [each.action for each in solution.regions]) == (least > 0)
    assert solution.error_areas["ill"] <= 1 - rates[0] + 1e-9
    assert solution.error_areas["well"] <= 1 - rates[1] + 1e-9


def test_an_order_without_a_place_for_the_zone_is_refused():
    with pytest.raises(cutwise.InputError, match="Put 'abstain' between"):
        solved(normal(0), normal(1), order=["well", "ill"])


def test_a_fit_keeps_both_rates_on_new_cases():
    fits = (cutwise.fit(*drawn(seed), criterion=criterion(), validation={"folds": 0}) for seed in range(60))
    lower, upper = np.array([each.solution.thresholds for each in fits]).T
    sensitivities, specificities = stats.norm.sf(lower - 1.5), stats.norm.cdf(upper)
    assert min((sensitivities >= 0.95).sum(), (specificities >= 0.9).sum()) >= 53
    assert sensitivities.mean() < 0.985
    assert specificities.mean() < 0.945


@pytest.mark.parametrize("model", ["auto", "empirical", "normal", "logistic_regression", "lda"])
def test_a_fit_reports_the_rates_that_its_rows_show(model, capsys):
    values, labels = drawn(0)
    fitted = cutwise.fit(values, labels, criterion=criterion(), model=model)
    actions = cutwise.Classifier(fitted.problem, cutwise.solve(fitted.problem)).predict(values[:, None])
    counts = {
        "rule_out_sensitivity": (int((actions[200:] != "well").sum()), 150),
        "rule_in_specificity": (int((actions[:200] != "ill").sum()), 200),
        "share_between": (int((actions == "abstain").sum()), 350),
    }
    for name, (hits, rows) in counts.items():
        assert getattr(fitted.diagnostics, name) == pytest.approx(hits / rows)
        bounds, exact = getattr(fitted.intervals.diagnostics, name), stats.binomtest(hits, rows).proportion_ci()
        assert (bounds.lower, bounds.upper) == pytest.approx(exact, abs=0.03)
    print_blocks(describe_fit(fitted))
    printed = capsys.readouterr().out
    assert "On unseen rows ruling out has a sensitivity of 9" in printed
    assert "\nrule out sensitivity" in printed
    assert "\nsensitivity" not in printed


@pytest.mark.parametrize("shift", [5, 40])
def test_a_fit_has_no_zone_where_one_cutoff_does_both(shift):
    fitted = cutwise.fit(*drawn(0, shift=shift), criterion=criterion())
    assert [each.action for each in fitted.solution.regions] == ["well", "ill"]


def test_too_few_rows_name_the_rate_and_the_rows_that_it_takes():
    # 0.95 ** 59 is the first power below 0.05.
    with pytest.raises(cutwise.InputError, match=r"sensitivity of 0.95 .* takes 59 rows.* set min_sensitivity"):
        cutwise.fit(*drawn(0, ill=30), criterion=criterion())


def test_each_number_that_is_swept_by_default_can_be_asked_for():
    classes = [{"name": "well", "distribution": normal(0)}, {"name": "ill", "distribution": normal(2)}]
    problem = {"classes": classes, "criterion": criterion()}
    vary = [{"pointer": each.pointer, "values": [0.5]} for each in cutwise.sensitivity(problem).sweeps]
    assert len(cutwise.sensitivity(problem, vary=vary).sweeps) == 2 + 4
