import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from scipy.stats import norm

from tests.workbench.parts import chart, crossing, downloaded, give_equal_spreads, named, press, save, set_threshold


def cost(cutoff):
    return 7 * norm.sf(cutoff, 4) + 12 * norm.cdf(cutoff, 6.8)


def test_the_rule_follows_each_edit(visit):
    page = visit(refusals=[422])
    give_equal_spreads(page)
    expect(named(page, "Expected cost")).to_have_text(f"{cost(crossing()):.4g}")
    expect(named(page, "What happens to each class")).to_contain_text(f"{100 * norm.sf(crossing(), 4):.3g}%")

    named(page, "Cost: worn, sound").fill("10")
    named(named(page, "Class 1"), "Prior").fill("0.9")
    named(named(page, "Class 1"), "Prior").fill("3")
    named(named(page, "Class 2"), "Prior").fill("1")
    named(named(page, "Class 2"), "Mean").fill("7,5")
    expect(chart(page, "densities")).to_contain_text(f"{crossing(high=7.5, odds=3):.4g}")

    named(page, "Criterion").select_option("Most sensitivity plus specificity (Youden)")
    expect(named(page, "Threshold")).to_have_text("5.75")
    press(page, "Add class")
    expect(named(page, "Thresholds")).to_have_text("5.75, 9")
    press(page, "Remove class 1")
    expect(named(page, "Threshold")).to_have_text("9")


def test_every_family_and_criterion_in_the_schema_can_be_chosen(visit, server):
    schemas = server.client.get("/openapi.json").json()["components"]["schemas"]
    schema = {name.removesuffix("-Input"): each for name, each in schemas.items()}
    page = visit(refusals=[422])
    for label, union in (
        ("Criterion", schema["Problem"]["properties"]["criterion"]),
        ("Distribution", schema["Class"]["properties"]["distribution"]),
    ):
        choice, tag = named(page, label).first, union["discriminator"]["propertyName"]
        expect(choice.locator("option")).to_have_count(len(union["oneOf"]))
        chosen = set()
        for index in reversed(range(len(union["oneOf"]))):
            with page.expect_response("**/v1/solve") as waiting:
                choice.select_option(index=index)
            sent = waiting.value.request.post_data_json
            chosen.add((sent["criterion"] if tag == "type" else sent["classes"][0]["distribution"])[tag])
            hints = page.get_by_role("group", name="What counts as best").locator(".hint").all_inner_texts()
            assert not re.search("utility|error area|Two classes:|positives", " ".join(hints))
            assert waiting.value.ok or (
                tag == "family" and re.search("discrete|several features", waiting.value.text())
            )
        assert chosen == set(union["discriminator"]["mapping"])


def test_a_moved_threshold_shows_its_cost_and_snaps_to_round_values(visit):
    page = visit()
    give_equal_spreads(page)
    handle, verdict = page.get_by_role("slider"), page.locator(".verdict")

    def check_verdict():
        moved = float(handle.get_attribute("aria-valuenow"))
        expect(verdict).to_contain_text(f"costs {cost(moved) - cost(crossing()):.3g} per case")
        line, grip = chart(page, "densities").locator(".mark-rule.role-mark line").bounding_box(), handle.bounding_box()
        assert grip["x"] + grip["width"] / 2 == pytest.approx(line["x"] + line["width"] / 2, abs=1.5)
        return moved

    box = handle.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 105, box["y"] + 50, steps=8)
    page.mouse.up()
    dragged = check_verdict()
    assert handle.bounding_box()["x"] == pytest.approx(box["x"] + 100, abs=3.5)
    handle.press("ArrowLeft")
    assert crossing() < check_verdict() < dragged
    handle.press("Escape")
    expect(named(page, "Threshold")).to_have_text(f"{crossing():.4g}")

    handle.press("ArrowRight")
    expect(handle).to_have_attribute("aria-valuenow", re.compile(r"^5\.\d5?$"))
    places = []
    for value in ("5.5", "5"):
        set_threshold(page, value)
        expect(handle).to_have_attribute("aria-valuenow", value)
        places.append(handle.bounding_box()["x"])
    handle.hover()
    box = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + places[0] - places[1] + 2, box["y"] + 50)
    expect(named(page, "Threshold")).to_have_text("5.5")


def test_each_chart_draws_and_can_be_downloaded(visit):
    page = visit()
    kinds = {"Probabilities": "posteriors", "Other cutoffs": "utility", "Net benefit": "decision_curve"}
    for label, kind in (kinds | {"Sensitivity": "sensitivity", "ROC": "roc"}).items():
        press(page, label)
        expect(chart(page, kind)).to_be_visible()
    assert "ROC curve" in ElementTree.fromstring(downloaded(page, lambda: press(page, "Download as SVG"))).itertext()
    assert downloaded(page, lambda: press(page, "Download as PNG")).startswith(b"\x89PNG")


def test_a_name_stays_text_and_the_criterion_follows_it(visit):
    name = "<img src=x>"
    page = visit(refusals=[422])
    give_equal_spreads(page)
    named(page, "Criterion").select_option("Cutoffs of my own")
    field = named(named(page, "Class 2"), "Name")
    field.clear()
    field.press_sequentially(name)
    expect(chart(page, "densities")).to_contain_text(name)
    expect(named(page, "What happens to each class")).to_contain_text(f"→ {name}")
    expect(named(page, "Threshold")).to_have_text(f"{crossing():.4g}")
    expect(page.locator("main img")).to_have_count(0)


def test_json_is_taken_only_once_the_server_accepts_it(visit):
    page = visit(refusals=[422])
    classes = ", ".join(
        f'{{"name": "{name}", "distribution": {{"family": "normal", "mean": {mean}, "sd": 1}}}}'
        for name, mean in (("low", 0), ("high", 2))
    )
    page.get_by_text("Edit as JSON").click()
    expect(named(page, "The request as JSON")).to_have_value(re.compile("worn"))
    named(page, "The request as JSON").fill(f'{{"classes": [{classes}], "costs": {{"low": {{"high": 1}}}}}}')
    press(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text("In costs, high")
    named(page, "The request as JSON").fill(
        f'{{"classes": [{classes}], "costs": {{"low": {{"high": 1}}, "high": {{"low": 5}}}}}}'
    )
    press(page, "Apply")
    expect(named(page, "Cost: high, low")).to_have_value("5")
    expect(named(page, "Threshold")).to_have_text(f"{crossing(0, 2, 1 / 5):.4g}")


def test_a_limit_can_name_abstaining_and_shows_how_a_bare_number_was_read(visit):
    page = visit(refusals=[422])
    press(page, "Add limit")
    named(page, "Cost of abstaining").press_sequentially("0.5")
    named(page, "of").select_option("all cases")
    named(page, "may").select_option("be given “abstain”")
    named(page, "At most").fill("10%")
    expect(page.get_by_role("row").filter(has=page.get_by_role("cell", name="abstain"))).to_contain_text("10%")
    for typed, read in (("1", "1%"), ("0.05", "5%")):
        named(page, "At most").fill(typed)
        named(page, "At most").blur()
        expect(named(page, "At most")).to_have_value(read)
        expect(page.get_by_role("row").filter(has=page.get_by_role("cell", name="abstain"))).to_contain_text(read)


def test_a_threshold_keeps_the_digits_that_matter_in_every_view(visit):
    page = visit()
    for member, mean in (("Class 1", "25004"), ("Class 2", "25006.8")):
        named(named(page, member), "Mean").fill(mean)
    named(named(page, "Class 2"), "SD").fill("1")
    expected = f"{25000 + crossing():.2f}"
    expect(named(page, "Threshold")).to_have_text(expected)
    press(page, "ROC")
    expect(named(page, "Heights of the curves")).to_be_hidden()
    expect(named(page, "Threshold")).to_have_text(expected)
    save(page, "far-from-zero")
    page.get_by_role("link", name="See its versions").click()
    expect(page.get_by_role("heading", name="far-from-zero, version 1")).to_be_visible()
    expect(named(page, "Threshold")).to_have_text(expected)
