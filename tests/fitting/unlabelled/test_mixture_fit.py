import numpy as np
import polars as pl
import pytest
from scipy import optimize, special, stats

import cutwise

CLASSES = ["low", "high"]


def two_normals(count=2000, share=0.1, seed=0):
    rng = np.random.default_rng(seed)
    is_high = rng.random(count) < share
    return np.where(is_high, rng.normal(59, 3, count), rng.normal(50, 2, count)), np.where(is_high, "high", "low")


def fit(values, labels=None, **fields):
    return cutwise.fit(values, labels, **{"classes": CLASSES, "model": "normal"} | fields)


def refusal(*arguments, **fields):
    with pytest.raises(cutwise.InputError) as raised:
        fit(*arguments, **fields)
    return raised.value.faults[0]


def parameters(fitted):
    low, high = (each.distribution for each in fitted.problem.classes)
    return [fitted.solution.priors["high"], low.mean, low.sd, high.mean, high.sd]


def likeliest(values, labels):
    def loss(at):
        low = np.log1p(-at[0]) + stats.norm.logpdf(values, at[1], at[2])
        high = np.log(at[0]) + stats.norm.logpdf(values, at[3], at[4])
        return -np.select([labels == "low", labels == "high"], [low, high], np.logaddexp(low, high)).sum()

    return optimize.minimize(loss, [0.1, 50, 2, 59, 3], bounds=[(0.01, 0.99), *[(1, 99)] * 4]).x


def test_without_labels_the_likelihood_is_at_its_peak_and_nothing_is_counted():
    values, _ = two_normals()
    fitted = fit(values)
    assert parameters(fitted) == pytest.approx(likeliest(values, np.full(len(values), "")), rel=0.004)
    assert (fitted.auc, fitted.diagnostics, fitted.validation) == (None, None, None)
    assert (fitted.counts, fitted.unlabelled) == ({"low": 0, "high": 0}, 2000)
    assert fitted.classifier.predict([30, 50, 60]).tolist() == ["low", "low", "high"]
    assert cutwise.solve(fitted.problem).thresholds == fitted.solution.thresholds


@pytest.mark.parametrize("classes", [CLASSES, CLASSES[::-1], None])
def test_verdicts_picked_by_their_reading_do_not_bias_the_priors(classes):
    values, truth = two_normals()
    labels = np.where(values > 55, truth, "")
    fitted = fit(values, labels, use_unlabelled=True, classes=classes)
    assert fitted.solution.priors["high"] == pytest.approx(likeliest(values, labels)[0], abs=0.001)
    assert fitted.solution.priors["high"] == pytest.approx(0.1, abs=0.015)
    assert fitted.counts["high"] == (labels == "high").sum()


@pytest.mark.parametrize("classes", [CLASSES, CLASSES[::-1]])
def test_a_class_may_have_no_labelled_row(classes):
    values, truth = two_normals()
    fitted = fit(values, np.where(values > 64, truth, ""), use_unlabelled=True, classes=classes)
    assert fitted.counts["low"] == 0
    assert fitted.classifier.predict([50, 60]).tolist() == CLASSES


def test_labels_that_contradict_the_groups_are_refused():
    values, _ = two_normals(share=0.5)
    labels = [*CLASSES * 20, *[None] * 1960]
    assert "contradict" in refusal(values, labels, use_unlabelled=True).detail


def test_many_rows_without_a_label_point_to_the_option():
    values, truth = two_normals()
    labels = np.where(np.arange(2000) < 100, truth, "")
    assert "use_unlabelled" in fit(values, labels).warnings[0].detail
    assert "use_unlabelled" not in fit(values, labels, clusters=np.arange(2000)).warnings[0].detail
    assert "use_unlabelled" in refusal(values, np.where(values > 64, truth, "")).detail
    assert "use_unlabelled" not in fit(values, np.where(np.arange(2000) > 50, truth, "")).warnings[0].detail


@pytest.mark.parametrize(
    ("model", "low", "high"),
    [
        ("lognormal", stats.lognorm(0.3), stats.lognorm(0.2, scale=3)),
        ("gamma", stats.gamma(5), stats.gamma(40, scale=0.4)),
        ("weibull", stats.weibull_min(2), stats.weibull_min(8, scale=3)),
        ("beta", stats.beta(2, 8), stats.beta(12, 3)),
        ("logistic", stats.logistic(), stats.logistic(9)),
        ("gumbel", stats.gumbel_r(), stats.gumbel_r(7)),
        ("laplace", stats.laplace(), stats.laplace(7)),
        ("poisson", stats.poisson(90_000), stats.poisson(91_500)),
        ("poisson", stats.poisson(2), stats.poisson(11)),
    ],
)
def test_other_families(model, low, high):
    rng = np.random.default_rng(1)
    fitted = fit(np.append(low.rvs(2400, random_state=rng), high.rvs(600, random_state=rng)), model=model)
    cuts = np.linspace(low.median(), high.median(), 500)
    least = (0.8 * low.sf(cuts) + 0.2 * high.cdf(cuts)).min()
    cut = fitted.solution.thresholds[-1] - 1e-9
    assert 0.8 * low.sf(cut) + 0.2 * high.cdf(cut) < least + 0.002
    assert fitted.solution.priors["high"] == pytest.approx(0.2, abs=0.015)


def test_three_classes_come_in_ascending_order_and_a_fourth_is_refused():
    rng = np.random.default_rng(2)
    values = rng.normal(rng.choice([0, 6, 12], 3000, p=[0.05, 0.85, 0.1]))
    fitted = fit(values, classes=["z", "y", "x"])
    assert list(fitted.solution.priors.values()) == pytest.approx([0.05, 0.85, 0.1], abs=0.015)
    assert "do not show 4 classes" in refusal(values, classes=list("abcd")).detail


def test_a_table_of_counts_gives_the_same_rule_as_its_rounded_rows():
    values = two_normals(20_000)[0].round()
    distinct, counts = np.unique(values, return_counts=True)
    assert fit(distinct, weights=counts).solution.thresholds == fit(values).solution.thresholds
    assert fit(values).solution.priors["high"] == pytest.approx(0.1, abs=0.01)


def test_a_data_frame_names_the_feature():
    fitted = fit(pl.DataFrame({"width": two_normals()[0]}))
    assert (fitted.problem.features, fitted.unlabelled) == (["width"], 2000)


def test_a_very_rare_class_far_away_is_found():
    rng = np.random.default_rng(3)
    fitted = fit(np.append(rng.normal(0, 1, 100_000), rng.normal(30, 1, 50)))
    assert fitted.solution.priors["high"] == pytest.approx(50 / 100_050)


@pytest.mark.parametrize("count", [200, 20_000])
@pytest.mark.parametrize("digits", [0, 9])
@pytest.mark.parametrize(
    "law", [stats.norm(0, 2), stats.lognorm(0.5, scale=5), stats.gamma(3), stats.t(4), stats.uniform(0, 20)]
)
def test_one_class_is_not_split(law, digits, count):
    values = law.rvs(count, random_state=4).round(digits)
    assert "show no second class" in refusal(values).detail


def test_overdispersed_counts_are_one_class():
    assert "no second class" in refusal(stats.nbinom(3, 0.3).rvs(3000, random_state=5), model="poisson").detail


def test_a_family_that_fits_badly_is_refused():
    rng = np.random.default_rng(6)
    assert "badly" in refusal(np.append(rng.exponential(1, 3000), rng.normal(20, 1, 1000))).detail


def test_a_stray_reading_is_named_and_can_be_left_out():
    values = np.append(two_normals()[0], 9999)
    assert "9999" in refusal(values).detail
    assert fit(values, valid_range={"upper": 100}).dropped == 1


def test_a_limit_is_never_guaranteed():
    values, _ = two_normals()
    criterion = {"type": "expected_utility", "limits": [{"action": "low", "given_class": "high", "max": 0.01}]}
    assert refusal(values, criterion=criterion).path == ("guarantee",)
    aimed = fit(values, criterion=criterion, guarantee=False)
    assert aimed.guarantee is None
    assert aimed.solution.error_areas["high"] == pytest.approx(0.01)


def test_the_bootstrap_varies_the_shares_as_a_binomial_where_classes_lie_apart():
    rng = np.random.default_rng(7)
    intervals = fit(np.append(rng.normal(0, 1, 800), rng.normal(9, 1, 200)), bootstrap=400).intervals
    half = special.ndtri(0.975) * np.sqrt(0.2 * 0.8 / 1000)
    share = intervals.priors["high"]
    assert [share.lower, share.upper] == pytest.approx([0.2 - half, 0.2 + half], abs=0.006)
    assert intervals.thresholds[0].lower < 4.5 + np.log(4) / 9 < intervals.thresholds[0].upper


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"model": None}, "model"),
        ({"model": "kde"}, "model"),
        ({"model": "lognormal", "values": [-1.0, *range(1, 99)]}, "model"),
        ({"classes": None}, "labels"),
        ({"classes": list("abcdefghi")}, "classes"),
        ({"clusters": ["a", "b"] * 1000}, "clusters"),
        ({"features": ["wear"], "grades": {"wear": ["low", "high"]}}, "grades"),
        ({"segments": ["a"] * 2000}, "segments"),
        ({"stakes": [1] * 2000}, "stakes"),
        ({"validation": {"folds": 5}}, "validation"),
        ({"values": [[1, 2]] * 50}, "features"),
        ({"values": [1, 2, 8, 9]}, "values"),
        ({"values": [1] * 50}, "values"),
        ({"values": [None] * 50}, "values"),
        ({"values": []}, "values"),
        ({"labels": ["odd", *[None] * 1999], "use_unlabelled": True}, "labels"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(fields, place):
    assert refusal(**{"values": two_normals()[0]} | fields).path[0] == place


def test_a_file_needs_no_column_of_labels(client):
    values = two_normals()[0].round(2)
    files = {"file": ("line.csv", "reading\n" + "\n".join(map(str, values)))}
    answer = client.post("/v1/fit/file", data={"classes": '["low", "high"]', "model": "normal"}, files=files)
    assert answer.json()["solution"]["thresholds"] == fit(values).solution.thresholds
    assert "in label" in client.post("/v1/fit/file", files=files).text


@pytest.mark.parametrize("seed", range(4))
def test_long_tails_are_not_silently_taken_for_the_rare_class(seed):
    rng = np.random.default_rng(seed)
    values = np.append(rng.standard_t(5, 4750), rng.normal(4, 1, 250))
    try:
        said = " ".join(each.detail for each in fit(values).warnings)
    except cutwise.InputError as error:
        said = str(error)
    assert "badly" in said or "long tails" in said


def test_a_mistyped_label_does_not_split_a_class():
    values, truth = two_normals()
    labels = ["lwo", *truth[1:60], *[None] * 1940]
    assert "'lwo'" in refusal(values, labels, use_unlabelled=True, classes=None).detail


def reported(values, lower, upper=np.inf):
    return [f"<{lower}" if each < lower else f">{upper}" if each > upper else each for each in values.tolist()]


@pytest.mark.parametrize("labelled", [0, 30])
def test_censored_readings_enter_the_likelihood_by_their_stretch(labelled):
    values, labels = two_normals(600, share=0.25)
    labels[labelled:] = ""

    def loss(at):
        def log_joint(share, law):
            stretches = [law.logcdf(50), law.logsf(61)]
            return np.log(share) + np.select([values < 50, values > 61], stretches, law.logpdf(values))

        low, high = log_joint(1 - at[0], stats.norm(*at[1:3])), log_joint(at[0], stats.norm(*at[3:]))
        return -np.select([labels == "low", labels == "high"], [low, high], np.logaddexp(low, high)).sum()

    best = optimize.minimize(loss, [0.25, 50, 2, 59, 3], bounds=[(0.01, 0.99), *[(1, 99)] * 4]).x
    fitted = fit(reported(values, 50, 61), labels, use_unlabelled=True)
    assert loss(parameters(fitted)) == pytest.approx(loss(best), abs=0.01)
    assert fitted.classifier.classify(["<50", ">61"]).actions == CLASSES


@pytest.mark.parametrize("law", [stats.norm(1), stats.lognorm(0.5)], ids=["normal", "skewed"])
def test_a_heap_of_censored_readings_is_no_second_class(law):
    values = law.rvs(1000, random_state=0)
    assert "no second class" in refusal(reported(values, 0.9)).detail
