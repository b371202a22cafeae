"""A report says what its operation answered, through every interface, and users' text stays text."""

import json
import sys
from html.parser import HTMLParser
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from scipy.stats import binomtest, norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import cutwise
from cutwise.cli import main
from cutwise.contract.models import Bounds
from cutwise.decision.criteria import Criterion
from cutwise.fitting.request import FitRequest
from cutwise.views.report.figures import of_readings, roc_of_rows
from cutwise.views.report.method import _AIMS
from cutwise.views.report.rounding import cell
from cutwise.views.text.blocks import Area, Interval, Percent, PValue
from tests.browsers import launch_chromium

EXAMPLES = Path(__file__).parents[3] / "examples"
RNG = np.random.default_rng(0)
IS_ILL = np.arange(160) >= 100
LABELS = np.where(IS_ILL, "ill", "well").tolist()
MARKERS = RNG.normal(IS_ILL[:, None] * [1.5, 0.7]).round(2)
ROWS = {"values": MARKERS[:, 0].tolist(), "labels": LABELS, "features": ["crp"]}
BOTH = {"values": MARKERS.tolist(), "labels": LABELS, "features": ["crp", "age"]}
CENSORED = ["<-0.5" if each < -0.5 else each for each in ROWS["values"]]
GRADES = {"crp": ["low", "mid", "high"]}
GRADED = [GRADES["crp"][at] for at in np.digitize(MARKERS[:, 0], [0, 0.9])]
BESIDE_GRADES = [list(row) for row in zip(GRADED, MARKERS[:, 1].tolist(), strict=True)]
GREY_ZONE = {"type": "rule_in_out", "positive": "ill", "min_sensitivity": 0.9, "min_specificity": 0.9}
MISSES = {"type": "neyman_pearson", "class": "ill", "max_error": 0.1}


def example(name):
    return json.loads((EXAMPLES / f"{name}.json").read_text())


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.rows, self.text = [], set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}
        self.rows += [[]] * (tag == "tr")

    def handle_data(self, data):
        self.text += data
        if self.tags[-1:] == ["td"] and data.strip():
            self.rows[-1].append(data)

    def row(self, name):
        return next(row[1:] for row in self.rows if row[:1] == [name])


def test_a_given_cutoff_has_its_counted_rates_and_exact_intervals():
    given = {"type": "fixed", "thresholds": [0.755], "actions": ["well", "ill"]}
    page = Page(cutwise.report(ROWS | {"criterion": given, "model": "normal", "validation": {"folds": 0}, "seed": 7}))
    hits = int((MARKERS[IS_ILL, 0] >= 0.755).sum())
    lower, upper = binomtest(hits, 60).proportion_ci()
    assert page.row("sensitivity") == [f"{hits / 60:.1%}", f"{lower:.1%} to {upper:.1%}"]
    assert page.row("AUC")[0] == f"{roc_auc_score(IS_ILL, MARKERS[:, 0]):.3f}"
    assert (page.row("ill"), page.row("well")) == (["60"], ["100"])
    assert f"sensitivity of {hits / 60:.1%} (95% CI {lower:.1%} to {upper:.1%})" in page.text
    assert f"cutwise {cutwise.__version__}, with the random seed 7" in page.text
    assert "not tested on unseen rows" in page.text
    assert "cross-validation" not in page.text


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_the_fitted_rows_are_cross_tabulated(positive):
    given = {"type": "fixed", "thresholds": [0.255, 0.955], "actions": ["well", "abstain", "ill"]}
    terms = {"criterion": given, "abstain_cost": 0.3, "positive": positive, "validation": {"folds": 0}}
    rows = Page(cutwise.report(ROWS | terms)).rows
    for name, own in ("ill", IS_ILL), ("well", ~IS_ILL):
        low, between, high = np.bincount(np.digitize(MARKERS[own, 0], given["thresholds"]))
        assert [name, *map(str, (high, low, between))] in rows


@pytest.mark.parametrize(("positive", "limit"), [("ill", -9), ("ill", -0.5), ("well", -0.5)])
def test_a_logistic_regression_has_its_odds_ratios(positive, limit):
    values = [[f"<{limit}" if first < limit else first, second] for first, second in BOTH["values"]]
    request = BOTH | {"values": values, "model": "logistic_regression", "positive": positive}
    rows = Page(cutwise.report(request, kind="fit")).rows
    peer = LogisticRegression(C=1e12, tol=1e-8).fit(MARKERS.clip([limit, -9]), np.equal(LABELS, positive))
    for name, weight in zip(BOTH["features"], peer.coef_[0], strict=True):
        assert [name, f"{np.exp(weight):#.3g}"] in rows


def test_censored_readings_without_labels_lie_beyond_their_figure():
    values = np.random.default_rng(0).normal(np.repeat([0, 5], 100))
    request = {"values": ["<-1" if each < -1 else each for each in values], "classes": ["a", "b"], "model": "normal"}
    assert f"Beyond the chart: {(values < -1).sum()} of them" in cutwise.report(request)


def test_a_coarse_gauges_readings_are_drawn_beside_the_model_without_gaps():
    values = np.append(norm.ppf(np.linspace(0.001, 0.999, 3000)), 6 + norm.ppf(np.linspace(0.01, 0.99, 300))).round()
    fit = cutwise.fit(values, classes=["good", "worn"], model="normal")
    (bars,), (model,) = map(of_readings(values, None, fit.classifier)["datasets"].get, ("readings", "model"))
    middles = np.round(model["x"])
    assert bars["count"][2:-2:2] == pytest.approx([(values == each).sum() for each in middles[1:-1]])
    assert max(model["count"]) == pytest.approx((values == 0).sum(), rel=0.05)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("positive", ["ill", "well"])
def test_the_roc_figure_is_that_of_the_rows_with_the_cutoff_on_it(direction, positive):
    request = FitRequest(**ROWS | {"values": direction * MARKERS[:, 0], "positive": positive})
    fit = cutwise.fit(request)
    (spec,) = roc_of_rows(request, fit)
    (curve,), (dot,) = spec["datasets"]["roc"], spec["datasets"]["rule"]
    assert np.trapezoid(curve["tpr"], curve["fpr"]) == pytest.approx(roc_auc_score(IS_ILL, MARKERS[:, 0]), abs=1e-3)
    is_called, is_positive = np.equal(fit.classifier.predict(request.values), positive), np.equal(LABELS, positive)
    assert (dot["y"], dot["x"]) == pytest.approx((is_called[is_positive].mean(), is_called[~is_positive].mean()))
    assert (spec["title"]["text"], float(dot["label"])) == ("ROC curve of crp", fit.short_thresholds[0])


@pytest.mark.parametrize(
    ("request_", "said", "unsaid"),
    [
        (ROWS, ["5-fold cross-validation, repeated 3 times", "unseen rows", "DeLong"], ["bootstrap", "margin for"]),
        (ROWS | {"validation": {"holdout": 0.3}, "bootstrap": 100}, ["holdout of 30%", "100 bootstrap"], ["5-fold"]),
        (ROWS | {"bootstrap": 5, "level": 0.9}, ["90% CI", "90% confidence band"], ["bootstrap resamples", "95%"]),
        (ROWS | {"criterion": MISSES}, ["Neyman-Pearson", "with a margin"], ["no margin"]),
        (ROWS | {"criterion": MISSES, "model": "empirical"}, ["no margin", "its own sample"], ["a margin"]),
        (ROWS | {"criterion": GREY_ZONE}, ["rule out sensitivity", "grey zone"], []),
        (ROWS | {"segments": ["north", "south"] * 80}, ["In 'north'", "south: The classes"], []),
        (
            ROWS | {"stakes": list(range(1, 161)), "costs_per_stake": {"ill": {"well": 0.1}, "well": {"ill": 0}}},
            ["The cutoff at each stake", "costs per stake"],
            [],
        ),
        (ROWS | {"labels": [*LABELS[:130], *["grave"] * 30]}, ["grave", "on unseen rows"], ["DeLong"]),
        (
            {"values": RNG.normal(np.repeat([0, 5], 100)).tolist(), "classes": ["a", "b"], "model": "normal"},
            ["as a mixture", "(no label)", "Grey: 200 readings", "normal (mean "],
            ["cross-validation", "Clopper"],
        ),
        (
            ROWS | {"clusters": list(range(80)) * 2},
            ["80 clusters", "Obuchowski"],
            ["rows are independent", "stratified"],
        ),
        (ROWS | {"values": CENSORED}, ["taken as censored"], ["likelihood counted"]),
        (ROWS | {"values": CENSORED, "model": "normal"}, ["likelihood counted"], []),
        (ROWS | {"values": GRADED, "grades": GRADES}, ["scored 1 to 3", "crp is below high"], []),
        (BOTH | {"values": BESIDE_GRADES, "model": "logistic_regression"}, ["by indicators", "crp = mid"], []),
        (BOTH | {"values": BESIDE_GRADES, "grades": GRADES, "kind": "compare"}, ["crp is below high"], []),
        (BOTH | {"model": "lda", "kind": "fit"}, ["linear discriminant", "ROC curve of the score"], ["paired"]),
        (BOTH | {"model": "lda"}, ["ROC curve of the score", "'crp' does best", "paired test", "ROC curves"], []),
        (BOTH | {"kind": "compare"}, ["DeLong's two-sided paired test", "if crp is below", "ROC curves"], []),
        (example("inspection"), ["gamma (", "not tested on data"], ["seed"]),
        (example("tolerance-shafts"), ["consumer's risk", "normal (mean 25.002, sd 0.008)"], ["retested"]),
        (example("tolerance-shafts") | {"retest_cost": 0.5}, ["first reading is at least 24.98", "retested"], []),
        (example("network-measurement-fee"), ["influence diagram", "Policy for scan"], []),
        (
            {"edges": [0, 1, 2, 4], "fines": [6, 3, 1], "coarse": [1, 3, 6], "overall_efficiency": 0.5},
            ["was given"],
            [],
        ),
    ],
)
def test_a_report_is_true_of_what_was_run(request_, said, unsaid):
    text = Page(cutwise.report(request_)).text
    assert [words for words in said if words not in text] == []
    assert [words for words in [*unsaid, "None", "nan"] if f" {words}" in text] == []


def test_every_criterion_has_its_words():
    members = get_args(get_args(getattr(Criterion, "__value__", Criterion))[0])
    assert {each.model_fields["type"].default for each in members} == {*_AIMS, "fixed"}


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (0.20500000000000002, "0.205"),
        (0.99996, "1.00"),
        (12345.6, "12,346"),
        (Percent(0.63414), "63.4%"),
        (Percent(0.000123), "0.012%"),
        (Percent(0.99996), "99.9960%"),
        (Percent(1e-30), "< 0.0001%"),
        (Percent(1.0), "100%"),
        (PValue(0.0004), "< 0.001"),
        (PValue(0.0496), "0.050"),
        (Interval(Bounds(lower=25.0012, upper=25.0047)), "25.0012 to 25.0047"),
        (Interval(Bounds(lower=0.871, upper=0.99938), Percent), "87.1% to 99.94%"),
        (Interval(Bounds(lower=0.00131, upper=0.00152), Percent), "0.13% to 0.15%"),
        (Interval(Bounds(lower=-0.0004, upper=0.0462), Area), "0.000 to 0.046"),
        (Interval(Bounds(lower=0.63012, upper=None)), "0.630 to no bound"),
    ],
)
def test_rounding(value, written):
    assert cell(value) == written


def test_users_text_stays_text_in_the_page_and_its_figures():
    name = '</text></svg><b onclick="x">{{ 7 * 7 }}&amp;é'
    labels = [name if is_ill else "well" for is_ill in IS_ILL]
    html = cutwise.report(ROWS | {"labels": labels, "features": [name], "segments": [name, "b"] * 80}, title=name)
    page = Page(html)
    assert html.isascii()
    assert page.row(name) == ["60"]
    assert not {"b", "script", "a", "image", "link"} & {*page.tags}
    assert not {"onclick", "href", "src", "style"} & page.attributes


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("fit", ROWS | {"costs": {"ill": {"wel": 1}}}),
        ("fit", {"values": [1, 2], "lables": ["a", "b"]}),
        ("solve", example("inspection") | {"costs": [[0]]}),
        ("tolerance", example("tolerance-shafts") | {"noise_sd": -1}),
        ("separation", {"edges": [1], "fines": [1]}),
        ("networks/solve", {"nodes": [{"name": "a", "type": "chance"}]}),
    ],
)
def test_errors_are_those_of_the_plain_endpoint(client, path, body):
    assert (
        client.post("/v1/report", json=body).json()["errors"] == client.post(f"/v1/{path}", json=body).json()["errors"]
    )


@pytest.mark.parametrize(
    ("name", "form", "words"),
    [
        ("welds.csv", {"label": "outcome", "features": ["echo"]}, "ROC curve of echo"),
        ("welds.csv", {"features": ["echo"], "specification": '{"upper": 7}', "noise_sd": "0.1"}, "process, as fitted"),
        ("cyclone-sieves.csv", {}, "Grade efficiency"),
        ("network-seal.dne", {}, "Policy for Verdict"),
    ],
)
def test_a_file_over_http(client, name, form, words):
    answer = client.post("/v1/report/file", data=form, files={"file": (name, (EXAMPLES / name).read_bytes())})
    assert answer.headers["content-type"] == "text/html; charset=utf-8"
    assert answer.headers["content-security-policy"].startswith("default-src 'none'")
    assert words in Page(answer.text).text


def test_rows_without_a_label_are_told_to_name_it(client):
    answer = client.post("/v1/report/file", files={"file": (EXAMPLES / "welds.csv").read_bytes()})
    assert answer.json()["errors"][-1]["pointer"] == "/label"


def test_the_command_writes_the_same_page_and_only_as_html(tmp_path, capsys):
    request, output = str(EXAMPLES / "inspection.json"), tmp_path / "page.html"
    assert main(["report", request, "-o", str(output), "--title", "Welds"]) == 0
    assert output.read_text() == cutwise.report(cutwise.Problem(**example("inspection")), title="Welds")
    assert main(["report", request, "-o", str(tmp_path / "page.pdf")]) == 2
    assert "prints that to PDF" in capsys.readouterr().err


def test_a_report_names_its_extra_when_it_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    with pytest.raises(cutwise.InputError, match=r"pip install '\.\[pictures\]'"):
        cutwise.report(ROWS)


def test_a_browser_applies_the_style_under_the_policy_and_the_page_fits_a4(tmp_path):
    (tmp_path / "page.html").write_text(cutwise.report(BOTH, kind="compare"))
    messages = []
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 658, "height": 900})
        page.on("console", lambda message: messages.append(message.text))
        page.emulate_media(media="print")
        page.goto((tmp_path / "page.html").as_uri())
        measures = page.evaluate("[document.documentElement.scrollWidth, getComputedStyle(document.body).margin]")
    assert (measures, messages) == ([658, "0px"], [])


def test_several_features_with_a_model_of_one_are_a_comparison(client):
    assert cutwise.report(BOTH | {"model": "empirical"}) == cutwise.report(
        BOTH | {"model": "empirical"}, kind="compare"
    )
    rows = "".join(f"{x},{y},{label}\n" for (x, y), label in zip(BOTH["values"], LABELS, strict=True))
    form = {"label": "state", "features": BOTH["features"], "model": "empirical"}
    answer = client.post("/v1/report/file", files={"file": ("lab.csv", "crp,age,state\n" + rows)}, data=form)
    assert "Comparison of crp, age" in answer.text


def test_a_network_in_a_format_that_is_not_read_is_not_taken_for_a_sieve_table(client):
    answer = client.post("/v1/report/file", files={"file": ("asia.bif", b"network unknown {\n}\n")})
    assert answer.status_code == 422
    assert "XMLBIF" in answer.text
    assert "sieve" not in answer.text
