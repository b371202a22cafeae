"""The saved rules: their versions, their decisions and outcomes, and the way back to the editors."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import cutwise
from cutwise.trades.tolerance import SHAFTS
from tests.fraud import CAPPED, TERMS, payments
from tests.networks.test_serving import CASTINGS
from tests.workbench.parts import (
    chart,
    copied_link,
    crossing,
    csv_file,
    downloaded,
    named,
    open_request,
    press,
    request_in,
    save,
)


def classes(far):
    means = {"sound": 4, "worn": far}
    return [{"name": name, "distribution": {"family": "normal", "mean": means[name], "sd": 1}} for name in means]


@pytest.fixture
def stored(server):
    def store(name, body, **query):
        return server.client.put(f"/v1/classifiers/{name}", json=body, params=query).raise_for_status().json()

    return store


def show(page, name):
    named(page, "Find a rule").fill(name)
    named(page, "Rules").get_by_role("button", name=re.compile(f"^{name} ?version")).click()
    expect(page.get_by_role("heading", name=f"{name}, version")).to_be_visible()


def row(page, table, heading):
    return named(page, table).get_by_role("row").filter(has=page.get_by_role("rowheader", name=heading)).locator("td")


def test_versions_are_linked_compared_restored_and_deleted(visit, server, stored):
    path = "/v1/classifiers/bearings"
    stored("bearings", {"classes": classes(7), "costs": [[0, 1], [1, 0]]})
    stored("bearings", {"classes": classes(8), "costs": {"sound": {"worn": 1}, "worn": {"sound": 5}}}, comment="<b>")
    page = visit("saved", refusals=[404, 412])
    show(page, "bearings")
    expect(named(page, "Versions")).to_contain_text("<b>")
    press(page, "Differences")
    expect(row(page, "Differences", "Cost of “sound” for “worn”")).to_have_text(["1", "5"])
    expect(row(page, "Differences", "Cost of “worn” for “sound”")).to_have_count(0)
    expect(row(page, "Differences", "Readings of “worn”")).to_have_text([f"Normal: mean {m}, SD 1" for m in (7, 8)])
    before, after = (float(text.split()[-1]) for text in row(page, "Differences", "The rule").all_inner_texts())
    assert before == 5.5
    assert 0 <= after - crossing(4, 8, 1 / 5) <= 1e-6

    page.get_by_role("button", name="Version 1").click()
    expect(page.get_by_text("Version 2 is the one in use")).to_be_visible()
    elsewhere = visit(copied_link(page).partition("#")[2])
    expect(elsewhere.get_by_role("heading", name="bearings, version 1")).to_be_visible()

    press(page, "Go back to this version")
    named(page, "Why (kept with the version)").fill("Too much scrap & rework")
    stored("bearings", {"classes": classes(9)})
    press(page, "Put it in use")
    expect(page.get_by_role("alert")).to_have_text(re.compile("^Someone has changed 'bearings' meanwhile[^W]*$"))
    expect(page.get_by_role("dialog")).to_contain_text("as version 4")
    page.get_by_role("button", name="Put it in use").dblclick()
    expect(page.get_by_text("Version 4 is in use")).to_be_visible()
    latest = server.client.get(path).json()
    assert (latest["version"], latest["comment"]) == (4, "Too much scrap & rework")
    assert latest["solution"]["thresholds"] == pytest.approx([5.5])

    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("4 versions, its recorded decisions and their outcomes are kept")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert server.client.get(path).status_code == 200
    press(page, "Delete")
    press(page, "Delete it")
    expect(page.get_by_text("This rule is deleted")).to_be_visible()
    assert [server.client.get(path + query).status_code for query in ("", "?version=2")] == [404, 200]
    press(page, "Restore this version")
    press(page, "Put it in use")
    expect(page.get_by_text("Version 5 is in use")).to_be_visible()
    press(page, "Delete")
    named(page, "Also erase its versions and decisions").check()
    press(page, "Erase it for good")
    expect(page.get_by_text("“bearings” is erased.")).to_be_visible()
    assert server.client.get(f"{path}/versions").status_code == 404


def test_outcomes_give_the_real_cost_and_advice_that_can_be_taken(visit, server, stored):
    path, random = "/v1/classifiers/drifted", np.random.default_rng(0)
    stored("drifted", {"classes": classes(7)})
    labels = np.array(["sound", "worn"] * 500)
    readings = (random.normal(np.where(labels == "worn", 7, 4)) + 1.5).round(3)
    ids = [f"part-{at}" for at in range(len(labels))]
    page = visit("saved")
    show(page, "drifted")
    cases = pd.DataFrame({"part": ids, "reading": readings}).to_csv(index=False)
    named(page, "Classify a whole file").set_input_files(csv_file(cases))
    named(page, "Record under the ids in").select_option("part")
    downloaded(page, lambda: named(page, "Column of readings").select_option("reading"))
    press(page, "Performance")
    page.get_by_role("button", name="Upload outcomes").first.click()

    press(page, "Later")
    expect(named(page, "Decisions").get_by_role("rowheader").first).to_have_text("part-20")
    workbook = downloaded(page, lambda: press(page, "Download for Excel"))
    assert pd.read_excel(io.BytesIO(workbook), engine="openpyxl")["id"].tolist() == ids
    named(page, "Find an id").fill("part-777")
    expect(named(page, "Decisions").get_by_role("rowheader")).to_have_text(["part-777"])

    rows = "".join(f"{case};{label}\r\n" for case, label in zip([*ids, "stray"], [*labels, "worn"], strict=True))
    named(page, "Upload outcomes").set_input_files(csv_file("Part ID;Found\r\n" + rows, encoding="utf-8-sig"))
    named(page, "Column of outcomes").select_option("Found")
    press(page, "Record the outcomes")
    expect(page.get_by_text("Cases that got their outcome: 1,000.")).to_be_visible()
    expect(page.get_by_text("left out: 1 (stray)")).to_be_visible()
    expect(row(page, "Decisions", "part-777").nth(2)).to_have_text("worn")

    press(page, "Performance")
    expect(named(page, "Real cost")).to_have_text(f"{np.mean((readings >= 5.5) != (labels == 'worn')):.4g}")
    expect(chart(page, "performance")).to_contain_text(re.compile(r"\d [A-Z][a-z]{2} 20\d\d"))
    expect(page.get_by_text("Label some rows")).to_have_count(0)
    press(page, "Move the rule")
    press(page, "Put it in use")
    expect(page.get_by_text("Version 2 is in use")).to_be_visible()
    assert server.client.get(path).json()["solution"]["thresholds"] == pytest.approx([7], abs=0.3)


def test_a_tolerance_and_a_network_reopen_in_their_own_views(visit, stored):
    page = visit("tolerance")
    named(page, "SD of its error").fill("0.02")
    save(page, "bores")
    expect(page.get_by_text("as version 1")).to_be_visible()
    stored("shafts", {**SHAFTS, "retest_cost": 0.1})
    stored("castings", CASTINGS)

    elsewhere = visit("saved")
    show(elsewhere, "bores")
    press(elsewhere, "Open as a tolerance")
    expect(named(elsewhere, "SD of its error")).to_have_value("0.02")
    assert request_in(elsewhere) == request_in(page)

    elsewhere.get_by_role("link", name="Saved rules").click()
    show(elsewhere, "shafts")
    press(elsewhere, "Open as a tolerance")
    expect(named(elsewhere, "SD of its error")).to_have_value("0.002")
    assert request_in(elsewhere).items() >= (SHAFTS | {"retest_cost": 0.1, "costs": [[0, 6], [150, 0]]}).items()

    elsewhere.get_by_role("link", name="Saved rules").click()
    show(elsewhere, "castings")
    expect(chart(elsewhere, "network").locator(".role-legend")).to_contain_text("Reading")
    named(elsewhere, "supplier").select_option("new")
    first = cutwise.classify(CASTINGS, [{"supplier": "new", "weekday": None, "echo": None}]).actions[0]
    expect(named(elsewhere, "Next action")).to_have_text(first)
    press(elsewhere, "Open as a network")
    expect(named(elsewhere, "Expected gain")).to_have_text(f"{cutwise.solve_network(CASTINGS).expected_utility:.4g}")


def test_rules_with_segments_stakes_and_text_are_shown_tried_and_edited(visit, stored):
    homes = [{"name": "home", "classes": classes(7)}, {"name": "abroad", "classes": classes(11)[::-1]}]
    homes[1] |= {"costs": {"sound": {"worn": 2}, "worn": {"sound": 2}}}
    stored("segmented", {"segments": homes})
    rows = payments(3000, 0)
    staked = cutwise.fit(rows.score, rows.labels, stakes=rows.amounts, segments=["home", "abroad"] * 1500, **CAPPED)
    stored("staked", staked.problem.model_dump(mode="json"))
    table = pd.DataFrame({"score": rows.score, "site": ["north", "south", "west"] * 1000})
    texted = cutwise.fit(table, rows.labels, model="logistic_regression")
    stored("texted", texted.problem.model_dump(mode="json"))
    page = visit("saved")
    action = named(page, "Classified observations").locator("strong")

    show(page, "segmented")
    named(page, "Segment on show").select_option("abroad")
    expect(named(page, "Threshold")).to_have_text("7.5")
    expect(chart(page, "densities")).to_be_visible()
    named(page, "Observations").fill("7.4 7.6")
    expect(action).to_have_text(["sound", "worn"])
    press(page, "Open in the editor")
    named(page, "Name of class 2").fill("loud")
    named(page, "Cost: loud, sound").fill("5")
    abroad = named(page, "Segment “abroad”")
    named(abroad, "Cost in abroad: loud, sound").fill("6")
    named(named(abroad, "loud"), "Mean").fill("12")
    for name, cutoff in (("home", crossing(4, 7, 1 / 5)), ("abroad", crossing(4, 12, 2 / 6))):
        expect(row(page, "Segments", name).nth(1)).to_contain_text(f"{cutoff} "[:6])
    named(abroad, "Share of all cases").fill("25%")
    assert [segment["share"] for segment in request_in(page)["segments"]] == [0.75, 0.25]
    page.go_back()

    show(page, "staked")
    expect(chart(page, "stakes")).to_be_visible()
    named(page, "Observations").fill("0.01 0.9")
    named(page, "With a stake of").fill("500")
    cases = {"observations": [0.01, 0.9], "stakes": [500] * 2, "segments": ["abroad"] * 2}
    expect(action).to_have_text(list(cutwise.classify(problem=staked.problem, **cases).actions))
    press(page, "Open in the editor")
    expect(chart(page, "stakes")).to_be_visible()
    assert cutwise.solve(request_in(page)).expected_cost == pytest.approx(cutwise.solve(staked.problem).expected_cost)
    expect(page.get_by_text("of this limit unused")).to_be_visible()
    named(page, "Cost per stake: fraud, approve").fill("2")
    assert request_in(page)["costs_per_stake"] == [[0, 0], [2, 0]]
    modelled = cutwise.fit(rows.score, rows.labels, stakes=rows.amounts, model="normal", **TERMS)
    open_request(page, modelled.problem.model_dump(mode="json"))
    expect(page.get_by_text("of this limit unused")).to_have_count(0)
    press(page, "Copy link")
    expect(page.get_by_role("alert")).to_contain_text("holds rows of data")
    page.go_back()

    show(page, "texted")
    expect(named(page, "Weights")).to_contain_text("site is west")
    named(page, "score").fill("0.9")
    expect(action).to_have_text(list(cutwise.classify(problem=texted.problem, observations=[[0.9, "north"]]).actions))


def test_the_reference_leads_back_to_the_workbench(tab, server):
    # Laying out every operation takes seconds, and the link does not wait for it.
    tab.route("**/openapi.json?relative", lambda route: route.abort())
    tab.goto(f"{server.url}/docs")
    tab.get_by_role("link", name="Back to the workbench").click()
    expect(named(tab, "Threshold")).to_be_visible()


def test_the_rule_that_opens_by_itself_stays_through_a_failure_and_an_upload(visit, server, stored):
    stored("0-first", {"classes": classes(7)})
    server.client.post("/v1/classifiers/0-first/classify", json={"observations": [4], "ids": ["a"]}).raise_for_status()
    page = visit(refusals=[502])
    page.route("**/v1/classifiers?*", lambda route: route.fulfill(status=502), times=1)
    page.get_by_role("link", name="Saved rules").click()
    press(page, "Try again")
    press(page, "Decisions")
    named(page, "Upload outcomes").set_input_files(csv_file("id,label\na,worn\nb,worn\n"))
    press(page, "Record the outcomes")
    expect(row(page, "Decisions", "a").nth(2)).to_have_text("worn")
    expect(page.get_by_text("left out: 1 (b)")).to_be_visible()
