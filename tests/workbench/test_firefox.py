"""Each view's main path, in Firefox."""

import numpy as np
import pytest
from marionette_driver.keys import Keys

import cutwise
from cutwise.decision.problem import INSPECTION
from tests.workbench.firefox import Page, firefox
from tests.workbench.parts import crossing
from tests.workbench.test_separator import HEADINGS, ROWS


@pytest.fixture(scope="module")
def window(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    with firefox(folder) as driver:
        yield Page(driver, server.url, folder)


@pytest.fixture
def page(window):
    earlier = len(window.script_errors())
    yield window
    assert window.script_errors()[earlier:] == []


def test_a_problem_is_edited_kept_dragged_tried_and_saved(page, server):
    page.open("problem")
    page.fill("SD", "1", within="Class 2")
    page.shows(f"{crossing():.4g}", "Threshold")
    page.open("problem")
    page.shows(f"{crossing():.4g}", "Threshold")

    page.draws("densities")
    handle = page.until(lambda: page.find("//*[@role='slider']"), "the handle")
    mouse = page.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=handle).pointer_down().pointer_move(60, 0, origin="pointer").pointer_up().perform()
    page.shows("Your cutoff costs")
    page.fill("Set the threshold", "6" + Keys.ENTER)
    page.shows("6 or above")
    page.choose_file("Classify a whole file", "new.csv", "reading\n5.9\n6.1\n")
    assert [row.split(",")[1] for row in page.downloaded("new-classified.csv").split()] == ["action", "sound", "worn"]

    page.fill("Name of the rule", "in-firefox" + Keys.ENTER)
    page.press("See its versions")
    page.shows("in-firefox, version 1")
    page.draws("densities")
    assert server.client.get("/v1/classifiers/in-firefox").json()["solution"]["thresholds"] == [6]


def test_a_spreadsheet_is_fitted(page):
    labels = ["good"] * 150 + ["faulty"] * 50
    widths = np.random.default_rng(0).normal([10] * 150 + [12] * 50, 0.6).round(2)
    page.open("spreadsheet")
    rows = "".join(f"{width},{label}\n" for width, label in zip(widths, labels, strict=True))
    page.choose_file("Drop a spreadsheet here, or choose one", "parts.csv", "width,result\n" + rows)
    page.shows(f"{cutwise.fit(widths, labels).short_thresholds[0]:g} or above")
    page.draws("densities")


def test_a_tolerance_follows_its_gauge(page):
    page.open("tolerance")
    page.fill("SD of its error", "0.02")
    answer = cutwise.tolerance(
        process=cutwise.Normal(mean=25, sd=0.04),
        specification={"lower": 24.94, "upper": 25.06},
        noise_sd=0.02,
        costs=[[0, 2], [15, 0]],
    )
    page.shows(f"{100 * answer.consumer_risk:.3g}%", "Consumer’s risk")  # noqa: RUF001
    page.draws("densities")


def test_a_sieve_table_gives_its_cut_sizes(page):
    page.open("separator")
    rows = "".join(",".join(map(str, row)) + "\n" for row in [HEADINGS, *ROWS])
    page.choose_file("Drop a sieve table here, or choose one", "trial.csv", rows)
    page.shows(f"{8 * 4 ** (1 / 3):.4g}", "Corrected cut size")
    page.draws("grade_efficiency")


def test_a_finding_moves_a_networks_beliefs_and_the_network_is_saved(page):
    page.open("network")
    page.shows("4.8%", "Chance node weld")
    page.find("//*[@aria-label='Chance node supplier']//*[text()='new']").click()
    page.shows("20%", "Chance node weld")
    page.fill("Name of the rule", "welds-in-firefox" + Keys.ENTER)
    page.press("See its versions")
    page.draws("network")


def test_a_saved_rule_is_compared_and_restored(page, server):
    path = "/v1/classifiers/restored-in-firefox"
    first, _ = (server.client.put(path, json={**INSPECTION, "abstain_cost": cost}).json() for cost in (1, 2))
    page.open("saved")
    page.fill("Find a rule", "restored-in-firefox")
    page.press("restored-in-firefoxversion 2")
    page.shows("restored-in-firefox, version 2")
    page.press("Differences")
    page.shows("Cost of abstaining 1 2", "Differences")
    page.find("//button[starts-with(., 'Version 1')]").click()
    page.press("Go back to this version")
    page.fill("Why (kept with the version)", "Too many undecided" + Keys.ENTER)
    page.shows("Version 3 is in use")
    assert server.client.get(path).json()["solution"] == first["solution"]
