"""Every card shows the rule that would be saved, or is seen to be out of date."""

from playwright.sync_api import expect
from scipy.stats import norm

from tests.workbench.parts import chart, crossing, give_equal_spreads, named, press, save, set_threshold


def test_the_risks_are_those_of_the_limits_that_are_saved(visit, server):
    page = visit("tolerance")
    set_threshold(page, "25.07", "Set threshold 2")
    save(page, "moved-tolerance")
    expect(page.get_by_text("as version 1")).to_be_visible()
    stored = server.client.get("/v1/classifiers/moved-tolerance").json()["solution"]
    assert stored["thresholds"][1] == 25.07
    risk = stored["priors"]["nonconforming"] * stored["confusion"]["nonconforming"]["accept"]
    shown = named(page, "Consumer\N{RIGHT SINGLE QUOTATION MARK}s risk")
    expect(shown).to_have_text(f"{100 * risk:.3g}%")
    page.get_by_role("link", name="See its versions").click()
    expect(page.get_by_role("heading", name="moved-tolerance, version 1")).to_be_visible()
    expect(shown).to_have_text(f"{100 * risk:.3g}%")


def test_neither_the_evidence_nor_sensitivity_mistakes_a_moved_cutoff_for_the_best(visit):
    page = visit("spreadsheet")
    press(page, "Try it on simulated data")
    set_threshold(page, "2.5")
    expect(named(page, "Your cutoff")).to_have_text("2.5")
    expect(named(page, "Validation")).to_have_count(0)
    with page.expect_request("**/charts/sensitivity") as waiting:
        press(page, "Sensitivity")
    assert waiting.value.post_data_json["problem"]["criterion"]["type"] == "expected_utility"


def test_old_results_fade_and_saving_waits_for_the_new(visit, server):
    page = visit()
    expect(chart(page, "densities")).to_be_visible()
    held = []
    page.route("**/v1/solve", lambda route: held.append(route))
    named(named(page, "Class 2"), "SD").fill("1")
    expect(page.get_by_role("region", name="The rule")).to_have_css("opacity", "0.4")
    expect(page.get_by_role("button", name="Copy", exact=True)).to_be_disabled()
    save(page, "after-a-wait")
    held[0].continue_()
    expect(page.get_by_text("as version 1")).to_be_visible()
    (threshold,) = server.client.get("/v1/classifiers/after-a-wait").json()["solution"]["thresholds"]
    assert abs(threshold - crossing()) < 1e-9


def test_typed_readings_are_read_as_written_and_the_cutoff_gets_the_action_beside_it(visit):
    page = visit()
    give_equal_spreads(page)
    written = page.get_by_role("rowheader", name="or above").inner_text().split()[0]
    named(page, "Observations").fill(f"{written}; 1,500.3")
    expect(named(page, "Classified observations").locator("strong")).to_have_text(["worn", "worn"])
    named(page, "Observations").fill("1,500.3")
    expect(named(page, "Classified observations").get_by_role("rowheader")).to_have_text(["1500.3"])

    for text, read in [("3,7", ["3.7"]), ("3,7,8", ["3", "7", "8"]), ("3.5,7", ["3.5", "7"])]:
        named(page, "Observations").fill(text)
        expect(named(page, "Classified observations").get_by_role("rowheader")).to_have_text(read)
    named(page, "Observations").fill("1,000")
    expect(page.get_by_role("alert")).to_contain_text("Type 1000 or 1.000")


def test_a_double_click_saves_once_and_a_new_version_is_for_the_name_on_show(visit):
    page = visit(refusals=[412])
    named(page, "Name of the rule").fill("clicked-twice")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(page.get_by_text("as version 1")).to_be_visible()
    give_equal_spreads(page)
    press(page, "Save")
    expect(page.get_by_text("is in use, at version 1")).to_be_visible()
    named(page, "Name of the rule").fill("another")
    expect(page.get_by_role("button", name="Save as a new version")).to_have_count(0)


def test_a_far_tail_is_not_the_headline_and_its_warning_has_a_button(visit):
    page = visit()
    named(named(page, "Class 2"), "SD").fill("1.5")
    expect(page.get_by_text("1 more far out")).to_be_visible()
    press(page, "Leave out the far tail")
    expect(page.get_by_role("table", name="The rule").get_by_role("rowheader")).to_have_count(2)


def test_a_grey_zone_becomes_cutoffs_of_my_own(visit):
    page = visit()
    named(page, "Criterion").select_option(label="Rule in and rule out, with a grey zone")
    named(page, "Sensitivity, at least").fill("99%")
    named(page, "Specificity, at least").fill("99%")
    # 6.8 - 2.326 * 1.1 and 4 + 2.326
    expect(named(page, "Thresholds")).to_have_text("4.241, 6.326")
    set_threshold(page, "6", "Set threshold 2")
    expect(page.locator(".verdict")).to_contain_text(
        "limit: 2.28% of “sound” cases get the wrong action, where at most 1%"
    )
    named(page, "Criterion").select_option(label="Cutoffs of my own")
    page.get_by_role("textbox", name="Thresholds").fill("4.5, 6")
    expect(page.get_by_role("row", name="4.5 to below 6")).to_contain_text("abstain")

    named(page, "Criterion").select_option(label="Be right in a share of the alarms")
    set_threshold(page, "4")
    false_alarms = 0.35 / (0.35 + 0.3 * norm.sf(4, 6.8, 1.1))
    expect(page.locator(".verdict")).to_contain_text(f"limit: {100 * false_alarms:.3g}% of the alarms are false")
