"""No work is lost: to a reload, to the JSON box, or to other work."""

import base64
import re

import polars as pl
from playwright.sync_api import expect
from scipy.stats import norm

import cutwise
from tests.workbench.parts import (
    copied_link,
    crossing,
    drop,
    give_equal_spreads,
    named,
    open_request,
    press,
    request_in,
    set_threshold,
)


def test_work_outlasts_a_reload_travels_in_a_link_and_can_be_undone(visit):
    page = visit()
    give_equal_spreads(page)
    set_threshold(page, "5,5")
    press(page, "Undo")
    expect(named(page, "Threshold")).to_have_text(f"{crossing():.4g}")
    press(page, "Redo")
    page.reload()
    expect(named(page, "Threshold")).to_have_text("5.5")

    other = visit(copied_link(page).partition("#")[2])
    expect(named(other, "Threshold")).to_have_text("5.5")
    press(other, "Put it back")
    expect(named(other, "Threshold")).to_have_text(f"{crossing():.4g}")


def test_a_damaged_link_or_store_leaves_a_working_page(visit):
    page = visit("problem=eyJjbGFzc2Vz", refusals=[422], complaints=["TypeError"])
    expect(page.get_by_text("That link is damaged")).to_be_visible()
    named(page, "Cost: worn, sound").fill("77")
    without_a_criterion = base64.urlsafe_b64encode(b'{"classes": []}').decode().rstrip("=")
    page.evaluate("state => { location.hash = `problem=${state}` }", without_a_criterion)
    expect(page.get_by_text("could not be shown")).to_be_visible()
    expect(named(page, "Cost: worn, sound")).to_have_value("77")
    page.evaluate("for (const key of Object.keys(sessionStorage)) sessionStorage[key] = '{\"state\": [1'")
    page.reload()
    expect(named(page, "Cost: worn, sound")).to_have_value("40")


def test_a_download_has_its_rows_and_any_moved_threshold_and_a_link_has_no_rows(visit):
    page = visit()
    request = request_in(page)
    for member, values in zip(request["classes"], ([1, 2, 3], [7, 8, 9]), strict=True):
        member["distribution"] = {"family": "empirical", "values": values}
    open_request(page, request)
    expect(named(page, "Threshold")).to_have_text("5")
    assert request_in(page) == request
    press(page, "Copy link")
    expect(page.get_by_role("alert")).to_contain_text("holds rows of data")
    press(page, "Start afresh")
    expect(page.get_by_role("alert")).to_have_count(0)

    press(page, "Add limit")
    limited = request_in(page)
    set_threshold(page, "5.5")
    expect(named(page, "Threshold")).to_have_text("5.5")
    missed = f"{100 * norm.cdf(5.5, 6.8, 1.1):.3g}% of “worn” cases get “sound”, where at most 1% may."
    expect(page.locator(".verdict")).to_contain_text(f"breaks a limit: {missed}")
    moved = request_in(page)
    assert cutwise.solve(moved).thresholds == [5.5]
    press(page, "Start afresh")
    open_request(page, moved)
    expect(named(page, "Threshold")).to_have_text("5.5")
    named(page, "Criterion").select_option("Lowest cost")
    assert request_in(page) == limited


def test_the_json_box_keeps_its_text_and_the_forms_edits(visit):
    page = visit()
    fold, box = page.get_by_text("Edit as JSON"), named(page, "The request as JSON")
    fold.click()
    expect(box).to_have_value(re.compile("worn"))
    box.fill(box.input_value().replace('"sd": 1.1', '"sd": 1'))
    fold.click()
    named(page, "Cost: worn, sound").fill("10")
    fold.click()
    expect(box).to_have_value(re.compile("worn"))
    press(page, "Apply")
    expect(named(page, "Threshold")).to_have_text(f"{crossing(odds=7 / 3):.4g}")
    expect(named(page, "Cost: worn, sound")).to_have_value("10")


def test_opening_a_problem_keeps_the_work_that_it_replaces(visit):
    page = visit()
    named(page, "Cost: worn, sound").fill("77")
    page.get_by_role("link", name="Network").click()
    press(page, "Open as a problem, to try or save it")
    expect(named(page, "Gain: cracked, ship")).to_be_visible()
    page.reload()
    page.get_by_text("Earlier work", exact=True).click()
    page.get_by_role("button", name="sound · worn").click()
    expect(named(page, "Cost: worn, sound")).to_have_value("77")


def test_a_dropped_request_opens_in_its_view_whatever_its_features_are_called(visit):
    fit = cutwise.fit(
        pl.DataFrame({"class": ["first", "third"] * 20, "constructor": [at % 9 for at in range(40)]}),
        ["lived" if at % 2 == 0 or at % 7 == 0 else "died" for at in range(40)],
    )
    page = visit(refusals=[422])
    drop(named(page, "Threshold"), "{}", "empty.json")
    expect(page.get_by_text("empty.json was not opened")).to_be_visible()
    drop(named(page, "Threshold"), fit.problem.model_dump_json(), "rule.json")
    trial = named(page, "Try it")
    named(trial, "class").select_option("third")
    named(trial, "constructor").fill("3")
    expect(trial.locator("td strong")).to_have_text("died")
