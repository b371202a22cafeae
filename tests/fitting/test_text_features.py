"""Features that are categories or grades, from the fit to every use of its rule."""

import json
import re
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import cutwise
from cutwise import InputError
from cutwise.tables.classified import classify_file
from cutwise.tables.labelled import drift_file, fit_file, validate_file

SITES = {"north": 0.0, "o'clock; --": 1.5, "=south": -1.0}
GRADES = ["low", "mid", "high"]
QUICK = {"model": "logistic_regression", "positive": "ill", "validation": {"folds": 0}}


def study(count=400, seed=0):
    rng = np.random.default_rng(seed)
    site, stain = rng.choice(list(SITES), count, p=[0.5, 0.3, 0.2]), rng.integers(3, size=count)
    frame = pd.DataFrame({"size": rng.normal(size=count), "site": site, "stain": np.array(GRADES)[stain]})
    log_odds = frame["size"] + frame["site"].map(SITES) + 1.5 * (stain - 1)
    return frame, np.where(rng.random(count) < expit(log_odds), "ill", "fine")


def one_hot(frame):
    ranks = frame["stain"].map({"low": 1, "mid": 2, "high": 3})
    return np.c_[frame["size"], frame["site"] == "=south", frame["site"] == "o'clock; --", ranks].astype(float)


@pytest.fixture(scope="module")
def fitted():
    return cutwise.fit(*study(), grades={"stain": GRADES}, fallback_action="ill", **QUICK)


def refusal(call, *given, **fields):
    with pytest.raises(InputError) as raised:
        call(*given, **fields)
    return raised.value.faults[0]


def test_the_weights_are_those_of_scikit_learn_on_indicators(fitted):
    frame, labels = study()
    peer = LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000).fit(one_hot(frame), labels)
    assert fitted.problem.categories == {"site": ["north", "=south", "o'clock; --"]}
    assert fitted.solution.score.weights == pytest.approx(peer.coef_[0], abs=1e-5)
    assert fitted.auc == pytest.approx(roc_auc_score(labels, peer.decision_function(one_hot(frame))))


FORMS = {
    "categorical": lambda frame: frame.astype({"site": "category", "stain": "category"}),
    "polars": lambda frame: pl.from_pandas(frame),
    "enum": lambda frame: pl.from_pandas(frame).cast({"site": pl.Categorical, "stain": pl.Enum(GRADES)}),
    "arrow": lambda frame: pa.Table.from_pandas(frame),
    "dictionary": lambda frame: pa.Table.from_pandas(frame.astype({"site": "category"})),
    "objects": lambda frame: frame.to_dict("records"),
    "rows": lambda frame: frame.to_numpy().tolist(),
    "array": lambda frame: frame.to_numpy(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_rows_gives_the_same_rule_and_actions(fitted, form):
    frame, labels = study()
    frame.loc[len(frame)], labels = [0.0, None, "low"], [*labels, "ill"]
    values = FORMS[form](frame)
    again = cutwise.fit(values, labels, features=list(frame), grades={"stain": GRADES}, fallback_action="ill", **QUICK)
    assert (again.problem, again.dropped) == (fitted.problem, 1)
    score, [threshold] = fitted.solution.score, fitted.solution.thresholds
    expected = np.where(one_hot(frame[:-1]) @ score.weights + score.offset < threshold, "fine", "ill")
    assert cutwise.classify(fitted.problem, values).actions == [*expected, "ill"]


def test_an_unseen_category_is_an_outlier_and_a_missing_one_is_not(fitted):
    rows = [[-2, site, "low"] for site in ("north", " NORTH ", "west", None, "")]
    answer = cutwise.classify(fitted.problem, rows)
    assert (answer.actions, answer.outliers) == (["fine", "fine", "ill", "ill", "ill"], [2])
    for answer in cutwise.validate(fitted.problem, rows, ["fine"] * 5), cutwise.drift(fitted.problem, rows):
        assert answer.dropped == 3
        assert ["'west'" in each.detail for each in answer.warnings if each.code == "unknown_categories"] == [True]


def test_a_number_in_place_of_a_word_is_refused_by_its_place(fitted):
    assert refusal(cutwise.classify, fitted.problem, [[0, "north", "low"], [0, "north", 2]]).path == (
        "observations",
        1,
        2,
    )
    assert refusal(cutwise.classify, fitted.problem, [["north", 0, "low"]]).path == ("observations", 0, 0)


def test_a_category_only_in_rows_that_were_left_out_is_unseen():
    frame, labels = study()
    frame.loc[0, ["site", "size"]] = "west", np.nan
    assert "west" not in cutwise.fit(frame, labels, **QUICK).problem.categories["site"]


@pytest.mark.parametrize("model", ["auto", "logistic_regression"])
@pytest.mark.parametrize("columns", [["site"], ["size", "site"]])
def test_a_category_in_one_row_or_one_class_is_validated(model, columns):
    frame, labels = study(120)
    frame.loc[0, "site"] = "once"
    frame.loc[np.flatnonzero(labels == "ill")[1:9], "site"] = "only ill"
    fit = cutwise.fit(frame[columns], labels, model=model)
    assert sum(sum(row.values()) for row in fit.validation.confusion_counts.values()) == 120
    answer = fit.classifier.classify(frame[columns])
    assert {*np.array(answer.actions)[frame["site"] == "only ill"]} == {"ill"}


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", "2", "3..1"],
        [1.5, 2.0, "high"],
        ["ND", "ND", "neg", "<0.05"],
        ["12 mg", "14 mg"],
        ["5%", "7%"],
        ["$4.20", "$5"],
        ["2024-01-03", "2024-01-04"],
        ["3 Jan 2024", "4 Jan 2024"],
    ],
)
def test_numbers_with_slips_amounts_and_dates_are_no_categories(cells, tmp_path):
    frame, labels = study(60)
    frame["site"] = (cells * 30)[:60]
    assert refusal(cutwise.fit, frame, labels).path[::2] == ("values", "site")
    frame.assign(outcome=labels).to_csv(tmp_path / "rows.csv", index=False)
    form = {"label": "outcome", "features": list(frame)}
    assert "Column 'site', row" in refusal(fit_file, tmp_path / "rows.csv", form).detail


def test_what_cannot_be_a_category_is_refused_with_a_remedy():
    frame, labels = study()
    ids = frame.assign(site=[f"P{row}" for row in range(400)])
    assert "If it is an id" in refusal(cutwise.fit, ids, labels).detail
    assert "'site', 'stain' is text" in refusal(cutwise.fit, frame, labels, model="lda").detail
    assert refusal(cutwise.fit, frame, labels, grades={"stain": GRADES[:2]}).path[::2] == ("values", "stain")
    assert refusal(cutwise.fit, frame, labels, grades={"stian": GRADES}).path == ("grades", "stian")
    assert refusal(cutwise.fit, frame, labels, valid_range={"lower": 0.5}).path == ("valid_range",)
    assert refusal(cutwise.compare, frame, labels).path == ("grades",)


def test_names_that_differ_in_letter_case_are_merged_or_kept_apart_as_stated():
    genes, labels = ["AA", "Aa", "aa"] * 20, [0, 0, 1] * 20
    assert "letter case" in refusal(cutwise.fit, genes, labels).detail
    assert "'low', 'low.' look like one" in refusal(cutwise.fit, ["low", "low.", "high"] * 20, labels).detail
    fit = cutwise.fit(genes, labels, categories={"gene": ["AA", "Aa", "aa"]})
    assert fit.classifier.predict(["aa", "Aa", "aA"]).tolist() == [1, 0, None]
    fit = cutwise.fit(["M", "m", "f"] * 20, labels, categories={"sex": ["F", "M"]})
    assert fit.classifier.predict(["F", "m"]).tolist() == [1, 0]


def test_numbers_and_truth_values_may_be_categories():
    frame = pd.DataFrame({"line": [1, 2, 3] * 20, "night": [True, False] * 30})
    fit = cutwise.fit(frame, [0, 1, 0] * 20, categories={"line": [1, 2, 3]})
    assert fit.classifier.predict([[1, True], [2.0, False], ["3", "TRUE"], [4, True]]).tolist() == [0, 1, 0, None]
    database = sqlite3.connect(":memory:")
    rule = cutwise.export(fit.problem, dialect="sqlite").expression
    assert database.execute(f"SELECT {rule} FROM (SELECT 2.0 AS line, TRUE AS night)").fetchall() == [("1",)]


@pytest.mark.parametrize("model", ["auto", "empirical", "normal"])
def test_one_graded_feature_is_a_reading_and_its_rule_is_worded_in_grades(model):
    stains, labels = np.repeat([*GRADES, *GRADES], [40, 8, 2, 5, 25, 20]), np.repeat(["fine", "ill"], 50)
    fit = cutwise.fit(stains, labels, grades={"stain": GRADES}, model=model)
    assert fit.summary()[0] == "Choose 'fine' if stain is below mid, and 'ill' if it is mid or above."
    assert fit.auc == pytest.approx(roc_auc_score(labels, [GRADES.index(each) for each in stains]))
    assert fit.classifier.classify(["low", "Mid", "worse"]).actions == ["fine", "ill", None]


def test_a_graded_marker_is_compared_by_its_ranks():
    frame, labels = study()
    frame.loc[len(frame)], labels = [0.0, "north", None], [*labels, "ill"]
    compared = cutwise.compare(frame[["size", "stain"]], labels, grades={"stain": GRADES})
    frame, labels = frame[:-1], labels[:-1]
    assert compared.markers["stain"].auc == pytest.approx(roc_auc_score(labels, one_hot(frame)[:, -1]))


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
@pytest.mark.parametrize("extra", ["plain", "three classes", "segments", "stakes", "one grade"])
def test_sql_reads_the_text_as_classifying_does(dialect, extra):
    frame, labels = study()
    context = {"segment": ["a", "b"] * 200, "stake": np.linspace(1, 50, 400)}
    given = {"segments": {"segments": context["segment"]}, "stakes": {"stakes": context["stake"]}}.get(extra, {})
    terms = {"costs_per_stake": {"ill": {"fine": 0.1}, "fine": {"ill": 0}}} if extra == "stakes" else {}
    labels = np.where(frame["size"] > 1, "odd", labels) if extra == "three classes" else labels
    features = ["stain"] if extra == "one grade" else list(frame)
    problem = cutwise.fit(frame[features], labels, grades={"stain": GRADES}, **given, **terms).problem
    frame.loc[:3, "site"], frame.loc[4:6, "stain"] = ["west", None, " North", ""], ["HIGH ", "worse", None]
    table, rule = frame.assign(**context), cutwise.export(problem, dialect=dialect).expression
    if dialect == "sqlite":
        table.to_sql("cases", database := sqlite3.connect(":memory:"))
    else:
        (database := duckdb.connect()).register("cases", table)
    actions = [action for (action,) in database.execute(f"SELECT {rule} FROM cases").fetchall()]
    assert actions == cutwise.classify(problem, frame, **given).actions
    assert {None, "ill", "fine"} <= {*actions}
    assert cutwise.validate(problem, frame, labels, **given).dropped == actions.count(None)
    if extra != "stakes":
        assert cutwise.drift(problem, frame, **given).dropped == actions.count(None)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_files_give_what_frames_give(fitted, tmp_path, ending):
    frame, labels = study()
    path, table = tmp_path / f"rows.{ending}", frame.assign(outcome=labels).astype({"site": "category"})
    getattr(table, f"to_{ending}")(path, index=False)
    form = {"label": "outcome", "features": list(frame), "grades": {"stain": GRADES}, "fallback_action": "ill"}
    assert fit_file(path, form | QUICK).solution.score.weights == pytest.approx(fitted.solution.score.weights)
    problem = {"problem": fitted.problem}
    counts = cutwise.validate(fitted.problem, frame, labels).confusion_counts
    assert validate_file(path, problem | {"label": "outcome"}).confusion_counts == counts
    assert drift_file(path, problem).priors == pytest.approx(cutwise.drift(fitted.problem, frame).priors)
    classified = classify_file(path, problem)
    assert classified.added[0].to_list() == fitted.classifier.classify(frame).actions
    assert classified.numeric == [0]


def test_a_stored_rule_records_text_and_is_judged_and_refitted_on_it(fitted, client):
    rule, (frame, labels) = "/v1/classifiers/text-features", study(1200, seed=1)
    assert client.put(rule, json=json.loads(fitted.problem.model_dump_json())).is_success
    ids, labels = list(range(1200)), np.where(frame["site"] == "=south", "ill", labels).tolist()
    frame.loc[0, "site"] = "west"
    sent = client.post(f"{rule}/classify", json={"observations": frame[:600].to_dict("records"), "ids": ids[:600]})
    assert sent.json()["outliers"][0] == 0
    upload = frame.assign(id=ids)[600:].to_csv(index=False)
    assert client.post(f"{rule}/classify/file", files={"file": upload}, data={"id": "id"}).is_success
    [recorded] = client.get(f"{rule}/decisions", params={"id": "700"}).json()["items"]
    assert recorded["observation"] == pytest.approx(frame.loc[700].to_dict())
    assert client.post(f"{rule}/outcomes", json={"ids": ids, "labels": labels}).is_success
    advised = client.get(f"{rule}/performance").json()["advice"]["problem"]
    assert cutwise.classify(advised, [[-1, "=south", "mid"], [-1, "north", "mid"]]).actions == ["ill", "fine"]


def test_charts_name_the_grades_and_refuse_an_axis_of_categories():
    frame, labels = study()
    graded = cutwise.fit(frame[["size", "stain"]], labels, grades={"stain": GRADES}, **QUICK).problem
    assert "stain (1 low, 2 mid, 3 high)" in json.dumps(cutwise.chart("boundary", graded))
    by_site = cutwise.fit(frame[["size", "site"]], labels, **QUICK).problem
    assert refusal(cutwise.chart, "boundary", by_site).path == ("problem", "categories")


def test_a_report_names_each_weight_and_the_cutoff_of_a_grade(client):
    frame, labels = study()
    request = {"values": frame.to_dict("records"), "labels": labels.tolist(), "grades": {"stain": GRADES}}
    page = client.post("/v1/report", json=request | QUICK).text
    assert all(words in page for words in ("site = =south", "with the reference", "low, mid, high"))


@pytest.mark.parametrize(("slip", "reference"), [("Mael", None), ("M", None), ("Mael", "Mael")])
def test_a_misspelt_category_is_named_with_its_likely_spelling(slip, reference):
    sex, labels = ["Female", "Male"] * 20, [0, 0, 1, 1] * 10
    categories = reference and {"sex": [reference, "Female", "Male"]}
    clean, slipped = (
        cutwise.fit(each, labels, features=["sex"], categories=categories) for each in (sex, [*sex[:-2], slip, slip])
    )
    assert "rare_categories" not in {each.code for each in clean.warnings}
    [detail] = (each.detail for each in slipped.warnings if each.code == "rare_categories")
    assert f"weight: '{slip}' (a slip for 'Male'?)." in detail


def test_a_cutoff_that_moves_with_the_stake_is_named_by_its_grade():
    frame, labels = study()
    stakes = np.random.default_rng(0).uniform(0.5, 2, len(frame))
    terms = {"stakes": stakes, "costs_per_stake": {"fine": {"ill": 0}, "ill": {"fine": 0.2}}}
    fitted = cutwise.fit(frame[["stain"]], labels, grades={"stain": GRADES}, validation={"folds": 0}, **terms)
    assert re.search("starts where stain reaches (mid|high) at a stake of", fitted.summary()[0])


@pytest.mark.parametrize("guarantee", [True, False])
@pytest.mark.parametrize("model", ["auto", "logistic_regression"])
def test_a_limit_takes_a_category_whole_and_its_figures_are_the_rules_own(model, guarantee):
    rng = np.random.default_rng(1)
    site = np.repeat(["a", "b", "c"], [80, 140, 180])
    labels = np.where(rng.random(400) < np.repeat([0.9, 0.6, 0.1], [80, 140, 180]), "ill", "well")
    capped = {"type": "expected_utility", "limits": [{"action": "ill", "max": 0.4}]}
    fit = cutwise.fit(site, labels, features=["site"], criterion=capped, guarantee=guarantee, model=model)
    assert fit.classifier.classify(["a", "b", "c"]).actions == ["ill", "well", "well"]
    assert fit.solution.action_rates["ill"] == pytest.approx(80 / 400, abs=1e-3)
    assert not guarantee or fit.guarantee.promises[0].observed == pytest.approx(80 / 400)


@pytest.mark.parametrize("guarantee", [True, False])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_limit_takes_one_large_category_whole_among_many_small_ones(classes, guarantee):
    rng, sizes = np.random.default_rng(0), [100, 200, *[12] * 25]
    site = np.repeat([f"site {letter}" for letter in "abcdefghijklmnopqrstuvwxyz_"], sizes)
    is_ill = rng.random(600) < np.repeat([0.95, 0.7, *[0.1] * 25], sizes)
    labels = np.where(is_ill, "ill", rng.choice(["well", "worn"][: classes - 1], 600))
    capped = {"type": "expected_utility", "limits": [{"action": "ill", "max": 0.42}]}
    fit = cutwise.fit(site, labels, features=["site"], criterion=capped, guarantee=guarantee, **QUICK)
    assert set(site[fit.classifier.predict(site) == "ill"]) == {"site a"}
    assert fit.solution.action_rates["ill"] == pytest.approx(1 / 6, abs=0.02)
