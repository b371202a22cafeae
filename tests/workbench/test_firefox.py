"""Each view's main path, in Firefox."""

import numpy as np
import pytest
from marionette_driver.keys import Keys

import cutwise
from tests.workbench.firefox import Page, firefox
from tests.workbench.parts import crossing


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


def test_a_separator_has_its_curve(page):
    page.open("separator")
    page.draws("grade_efficiency")


def test_a_network_is_solved(page):
    page.open("network")
    page.shows("Expected gain")
