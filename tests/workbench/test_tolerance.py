"""The tolerance's view. Its example is a normal process at 25 with sd 0.04, read with sd 0.012, to be within 0.06."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import integrate, optimize, stats

import cutwise
from tests.workbench.parts import (
    apply_json,
    chart,
    csv_file,
    downloaded,
    drop,
    named,
    open_request,
    paste,
    press,
    request_in,
    save,
    set_threshold,
    workbook,
)

TERMS = {"specification": {"lower": 24.94, "upper": 25.06}, "noise_sd": 0.012, "costs": [[0, 2], [15, 0]]}
CONSUMERS_RISK = "Consumer\N{RIGHT SINGLE QUOTATION MARK}s risk"


def consumer_risk(guard_band):
    def accepted(size):
        return stats.norm.pdf(size, 0, 0.04) * stats.norm.cdf(0.06 - guard_band, size, 0.012)

    return 2 * integrate.quad(accepted, 0.06, 0.3)[0]


def test_a_target_sets_the_guard_bands_and_a_move_is_judged_by_it(visit):
    page = visit("tolerance")
    expect(chart(page, "densities")).to_contain_text("Upper specification 25.06")
    press(page, "A target for the risk")
    named(page, "Bad and accepted, at most").fill("250 ppm")
    expect(named(page, CONSUMERS_RISK)).to_have_text("250 ppm")
    band = optimize.brentq(lambda band: consumer_risk(band) - 250e-6, 0, 0.05)
    expect(named(page, "Lower guard band")).to_have_text(f"{band:.3g}")
    expect(named(page, "Expected cost")).to_have_count(0)

    set_threshold(page, "25.07", "Set threshold 2")
    expect(named(page, "Upper guard band")).to_have_text("\N{MINUS SIGN}0.01")
    expect(page.get_by_text("Your limits miss the target of 250 ppm")).to_be_visible()
    report = downloaded(page, lambda: press(page, "Download a report")).decode()
    assert "25.07" in report
    assert "Upper specification" in report
    moved = request_in(page)
    assert cutwise.tolerance(**moved).acceptance.upper == 25.07
    press(page, "Start afresh")
    drop(page.get_by_role("heading", name="Guard bands for"), json.dumps(moved), "tolerance.json")
    expect(named(page, "Upper guard band")).to_have_text("\N{MINUS SIGN}0.01")
    press(page, "A target for the risk")
    expect(named(page, CONSUMERS_RISK)).to_have_text("250 ppm")


def test_settings_that_are_out_of_sight_do_not_change_the_limits_unsaid(visit):
    page = visit("tolerance")
    request = {**request_in(page), "abstain_cost": 0.3, "valid_range": {"lower": 24.98}}
    open_request(page, request)
    expect(named(page, "Accept readings")).to_contain_text("24.98 to 25.0")
    expect(page.get_by_text("only because of the valid range")).to_be_visible()
    press(page, "A target for the risk")
    assert "abstain_cost" not in request_in(page)


def test_a_retest_is_drawn_tried_and_saved(visit, server):
    answer = cutwise.tolerance(process={"family": "normal", "mean": 25, "sd": 0.04}, retest_cost=0.1, **TERMS)
    page = visit("tolerance")
    named(page, "Cost of a retest").fill("0.1")
    expect(named(page, "Upper guard band")).to_have_text(f"{answer.guard_bands.upper:.3g}")
    expect(chart(page, "densities")).to_contain_text("retest")
    limit = answer.retest.acceptance.upper
    named(page, "First reading").fill(f"{limit:.4f}")
    expect(named(page, "This part")).to_have_text("retest")
    for step, action in ((-0.002, "accept"), (0.002, "reject")):
        named(page, "Second reading").fill(f"{limit + step:.4f}")
        expect(named(page, "This part")).to_have_text(action)
    save(page, "read-twice")
    expect(page.get_by_text("as version 1")).to_be_visible()
    parts = {"observations": [{"reading": 25}, {"reading": limit}]}
    assert server.client.post("/v1/classifiers/read-twice/classify", json=parts).json()["actions"] == [
        "accept",
        "retest",
    ]

    second_stage = named(page, "The mean of both").text_content()
    page.get_by_role("link", name="See its versions").click()
    expect(page.get_by_role("heading", name="read-twice, version 1")).to_be_visible()
    expect(named(page, "The mean of both")).to_have_text(second_stage)
    assert f"{limit:.6f}"[:7] in second_stage
    named(page, "First reading").fill(f"{limit:.4f}")
    named(page, "Second reading").fill(f"{limit + 0.002:.4f}")
    expect(named(page, "This part")).to_have_text("reject")


def test_a_saved_process_keeps_the_count_of_its_readings_until_others_replace_it(visit, server):
    readings = np.random.default_rng(0).normal(25, 0.03, 80).round(3)
    page = visit("tolerance", refusals=[422])
    open_request(page, {"process": {"family": "normal", "mean": 25, "sd": 0.04}, "sample_size": 500, **TERMS})
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    press(page, "Paste readings")
    named(page, "Readings").fill(" ".join(map(str, readings)))
    expect(named(page, "Readings used")).to_have_text("80")
    save(page, "counted")
    expect(page.get_by_text("as version 1")).to_be_visible()
    assert server.client.get("/v1/classifiers/counted").json()["tolerance"]["sample_size"] == 80


def test_the_process_is_fitted_to_pasted_readings_or_to_a_file(visit):
    def true_sd(readings):
        return pytest.approx(np.sqrt(np.var(readings, ddof=1) - 0.012**2), rel=5e-3)

    def shown_sd(count):
        expect(named(page, "Readings used")).to_have_text(str(count))
        return float(named(page, "True SD").inner_text())

    readings = np.random.default_rng(0).normal(25, 0.03, 300).round(3)
    cells = [f"{reading}".replace(".", ",") for reading in readings]
    page = visit("tolerance", refusals=[422])
    press(page, "Paste readings")
    named(page, "Readings").fill("\r\n".join(cells))
    assert shown_sd(300) == true_sd(readings)
    press(page, "Copy link")
    expect(page.get_by_role("alert")).to_contain_text("holds rows of data")

    paste(named(page, "Readings"), "\r\n".join(["Diameter", *cells[:250]]))
    assert shown_sd(250) == true_sd(readings[:250])

    text = "serial;diameter\n" + "".join(f"{at};{cell}\n" for at, cell in enumerate(cells[:100]))
    page.get_by_label("Drop readings here").set_input_files(csv_file(text))
    expect(page.get_by_text("Choose the column that holds the readings")).to_be_visible()
    named(page, "Column of readings").select_option("diameter")
    assert shown_sd(100) == true_sd(readings[:100])
    press(page, "Undo")
    press(page, "Undo")
    assert shown_sd(250) == true_sd(readings[:250])
    press(page, "Redo")
    press(page, "Redo")
    assert shown_sd(100) == true_sd(readings[:100])
    page.reload()
    expect(page.get_by_text("parts.csv, as it was when you chose it")).to_be_visible()
    assert shown_sd(100) == true_sd(readings[:100])
    set_threshold(page, "25.0375", "Set threshold 2")
    expect(named(page, "Upper guard band")).to_have_text("0.0225")
    expect(page.get_by_text("sd anywhere from")).to_be_visible()
    report = downloaded(page, lambda: press(page, "Download a report")).decode()
    assert re.search(r"parts\.csv.*25\.0375", report, re.DOTALL)

    apply_json(page, "15", "16")
    assert shown_sd(100) == true_sd(readings[:100])
    without_its_file = request_in(page)
    press(page, "Use the larger SD")
    fit = cutwise.tolerance(readings=readings[:100], **TERMS).process_fit
    assert request_in(page)["process"]["sd"] == pytest.approx(fit.sd_interval.upper)
    open_request(page, without_its_file)
    expect(page.get_by_text("Choose a file of readings")).to_be_visible()

    rows = [["Diameter"], *readings[:, None].tolist()]
    page.get_by_label("Drop readings here").set_input_files(workbook(May=rows[:41], June=rows[:51]))
    named(page, "Sheet").select_option("June")
    assert shown_sd(50) == true_sd(readings[:50])
    page.get_by_label("Drop readings here").set_input_files(workbook(July=rows[:61]))
    assert shown_sd(60) == true_sd(readings[:60])
