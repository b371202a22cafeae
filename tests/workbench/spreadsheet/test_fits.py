"""What `fit` and `compare` can do, from the page."""

import re

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import cutwise
from tests.workbench.parts import chart, csv_file, downloaded, named, press, set_threshold
from tests.workbench.spreadsheet.steps import EXAMPLES, choose, rows_in, tables, unfold

PATIENTS = pl.read_csv(EXAMPLES / "chest-pain.csv")


def tried(page):
    return named(page, "Classified observations").locator("strong")


def test_measurements_are_ranked_and_a_click_uses_one(visit):
    rng, ill = np.random.default_rng(0), np.arange(150) % 3 == 0
    shifts = {"noise": 0, "strong": 3, "weak": 1}
    rows = pl.DataFrame({name: rng.normal(ill * shift).round(3) for name, shift in shifts.items()})
    page = visit("spreadsheet")
    choose(page, csv_file(rows.with_columns(id=rng.permutation(150), outcome=np.where(ill, "ill", "well")).write_csv()))
    press(page, "Rank the measurements")
    ranking = named(page, "Ranking")
    expect(ranking.get_by_role("rowheader")).to_have_text(["strong", "weak", "noise", "All together"])
    expect(ranking.get_by_role("row").nth(2)).to_contain_text(f"{roc_auc_score(ill, rows['weak']):.3g}")
    expect(chart(page, "roc_curves")).to_be_visible()
    press(page, "Use weak")
    expect(named(page, "Measurement")).to_have_value("weak")
    expect(named(page, "Area under the ROC curve")).to_have_text(f"{roc_auc_score(ill, rows['weak']):.3g}")
    assert b"DeLong" in downloaded(page, lambda: press(named(page, "Which measurement is best"), "Download a report"))


def test_the_weights_give_the_score_by_hand(visit):
    rows = PATIENTS.filter(~pl.col("troponin").str.starts_with("<")).cast({"troponin": float})
    page = visit("spreadsheet")
    choose(page, csv_file(rows.write_csv()))
    unfold(page, "Combine with")
    named(page, "age").check()
    found = tables(page)
    *terms, (_, constant) = found["Weights"]
    score = float(constant)
    for term, weight, lower, upper in terms:
        logged = re.fullmatch(r"ln\((\w+)(.*)\)", term.replace(" ", "").replace("\N{MINUS SIGN}", "-"))
        held = rows[logged[1] if logged else term].to_numpy().clip(float(lower), float(upper))
        score += float(weight) * (np.log(held + float(logged[2] or 0)) if logged else held)
    (_, _, cutoff, below, _), (*_, above, _) = found["The rule"]
    features = rows.select("troponin", "age")
    assert terms[0][0].startswith("ln(troponin")
    by_hand = np.where(score < float(cutoff), below, above)
    assert list(by_hand) == list(cutwise.fit(features, rows["diagnosis"]).classifier.predict(features))


def test_segments_take_limits_and_are_tried_and_classified(visit):
    def cutoffs(limit):
        criterion = {"type": "expected_utility", "limits": [limit | {"given_class": "other", "action": "infarction"}]}
        rows = {"values": readings, "labels": PATIENTS["diagnosis"], "segments": PATIENTS["sex"]}
        return cutwise.fit(**rows, criterion=criterion).short_thresholds

    readings = PATIENTS["ck_mb"]
    page = visit("spreadsheet", refusals=[422])
    choose(page, EXAMPLES / "chest-pain.csv")
    named(page, "Measurement").select_option("ck_mb")
    unfold(page, "Segments, stakes")
    named(page, "Segment").select_option("sex")
    press(page, "Add limit")
    expect(named(page, "of")).to_have_value("infarction cases")
    named(page, "of").select_option("other cases")
    named(page, "may").select_option("be treated as infarction")
    named(page, "This limits").select_option("the gap between any two segments")
    expect(named(page, "Cutoff for male")).to_have_text(f"{cutoffs({'max_gap': 0.01})[1]:g}")
    named(page, "At most").fill("10%")
    named(page, "This limits").select_option("male alone")
    female, male = cutoffs({"max": 0.1, "segment": "male"})
    expect(named(page, "Cutoff for male")).to_have_text(f"{male:g}")
    expect(named(page, "Cutoff for female")).to_have_text(f"{female:g}")
    expect(chart(page, "densities")).to_be_visible()

    between = (female + male) / 2
    assert female < between < male
    named(page, "Observations").fill(str(between))
    expect(tried(page)).to_have_text("infarction")
    named(page, "In the segment").select_option("male")
    expect(tried(page)).to_have_text("other")
    named(page, "Classify a whole file").set_input_files(csv_file(f"who,ck_mb\nmale,{between}\nfemale,{between}\n"))
    content = downloaded(page, lambda: named(page, "Column of segments").select_option("who"))
    assert [row[2] for row in rows_in(content)[1:]] == ["other", "infarction"]
    named(page, "Criterion").select_option("Cutoffs of my own")
    expect(named(page, "Cutoff for male")).to_contain_text(f"{female:.3g}")


def test_a_stake_moves_the_cutoff(visit):
    rows = pl.read_csv(EXAMPLES / "payments.csv").head(3000)
    terms = {"costs": [[0, 1], [10, 0]], "costs_per_stake": [[0, 1], [0, 0]], "classes": ["fraud", "honest"]}
    fit = cutwise.fit(rows["risk"], rows["outcome"], stakes=rows["amount"], **terms)
    page = visit("spreadsheet")
    choose(page, csv_file(rows.write_csv()))
    unfold(page, "Segments, stakes")
    named(page, "Stake").select_option("amount")
    named(page, "Cost: honest, fraud").fill("10")
    expect(named(page, "Cost on unseen rows")).to_have_text(f"{fit.validation.expected_cost:.4g}")
    expect(chart(page, "stakes")).to_be_visible()
    assert list(fit.classifier.predict([0.05, 0.05], stakes=[5, 5000])) == ["honest", "fraud"]
    named(page, "Observations").fill("0.05")
    named(page, "With a stake of").fill("5 000")
    expect(tried(page)).to_have_text("fraud")
    expect(named(page, "Code")).to_contain_text('"stakes":[')

    chooser = named(page, "Classify a whole file")
    chooser.set_input_files(csv_file("score\tamount\n0,05\t5\n0,05\t5000\n"))
    content = downloaded(page, lambda: named(page, "Column of readings").select_option("score"))
    assert [row[2] for row in rows_in(content, ";")[1:]] == ["honest", "fraud"]


def test_text_and_graded_columns_have_weights_and_can_be_tried(visit):
    rng = np.random.default_rng(1)
    west, rank, dose = rng.random(300) < 0.3, rng.integers(3, size=300), rng.normal(size=300).round(2)
    is_well = rng.logistic(2 * rank + west + dose - 3) < 0
    columns = {
        "dose": dose,
        "site": np.where(west, "=west", "north"),
        "stain": np.array(["pale", "rosy", "dark"])[rank],
    }
    page = visit("spreadsheet")
    choose(page, csv_file(pl.DataFrame(columns | {"outcome": np.where(is_well, "well", "ill")}).write_csv()))
    named(page, "Measurement").select_option("stain")
    named(page, "Read stain as").select_option("Grades, in an order")
    press(page, "Move pale up")
    press(page, "Move rosy up")
    expect(named(page, "Cutoff")).to_have_text("from dark")
    expect(page.get_by_text("pale, rosy: well; dark: ill")).to_be_visible()

    unfold(page, "Combine with")
    named(page, "site").check()
    named(page, "dose").check()
    unfold(page, "How to fit")
    named(page, "Model").select_option("Logistic regression")
    peer = LogisticRegression(C=1e9, tol=1e-9).fit(np.c_[rank + 1, west, dose], ~is_well)
    weights = tables(page)["Weights"]
    assert [row[0] for row in weights] == ["rank of stain", "site is =west", "dose", "Constant"]
    assert [float(row[1]) for row in weights[:3]] == pytest.approx(peer.coef_[0], rel=1e-3)
    expect(named(page, "Weights").get_by_role("row").nth(3)).to_contain_text(f"{abs(float(weights[2][1])):.6g}")
    trial = named(page, "Try it")
    named(trial, "dose").fill("0,5")
    expect(tried(page)).to_have_text("well")
    named(trial, "stain").select_option("dark")
    expect(tried(page)).to_have_text("ill")


def test_few_labels_or_none(visit):
    rows = pl.read_csv(EXAMPLES / "bearings.csv")
    page = visit("spreadsheet")
    choose(page, EXAMPLES / "bearings.csv")
    press(page, "Use those rows too")
    fit = cutwise.fit(rows["vibration"], rows["verdict"], use_unlabelled=True, model="normal")
    expect(page.get_by_text("16 good, 19 worn, 565 rows without a class")).to_be_visible()
    expect(named(page, "Cutoff")).to_have_text(f"{fit.short_thresholds[0]:g}")
    named(page, "True class").select_option("(not known)")
    named(page, "Class 2").fill("loud")
    fit = cutwise.fit(rows["vibration"], classes=["low", "loud"], model="normal")
    expect(page.get_by_text(f"{fit.short_thresholds[0]:g} or above: loud")).to_be_visible()


def test_censored_and_clustered_rows_get_a_grey_zone_and_a_report(visit):
    rows = PATIENTS.with_columns(ward=np.arange(len(PATIENTS)) // 4)
    criterion = {"type": "rule_in_out", "positive": "infarction", "min_sensitivity": 0.99, "min_specificity": 0.9}
    fit = cutwise.fit(rows["troponin"], rows["diagnosis"], clusters=rows["ward"], criterion=criterion, guarantee=False)
    page = visit("spreadsheet", refusals=[422])
    choose(page, csv_file(rows.write_csv()))
    unfold(page, "Segments, stakes")
    named(page, "Cluster").select_option("ward")
    named(page, "Criterion").select_option(label="Rule in and rule out, with a grey zone")
    named(page, "Sensitivity, at least").fill("99%")
    page.get_by_role("button", name="Only aim").click()
    expect(named(page, "Cutoff 2")).to_have_text(f"{fit.short_thresholds[1]:g}")
    named(page, "Observations").fill("< 3, 500")
    expect(tried(page)).to_have_text(["other", "infarction"])
    [figures] = (rows for title, rows in tables(page).items() if title.startswith("Figures"))
    area = next(row for row in figures if row[0].startswith("Area"))
    assert float(area[3]) - float(area[2]) == pytest.approx(fit.intervals.auc.upper - fit.intervals.auc.lower)

    set_threshold(page, "77.7", "Set threshold 2")
    assert b"77.7" in downloaded(page, lambda: press(page, "Download a report"))
