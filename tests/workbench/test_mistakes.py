"""What the page does with the slips and habits of someone new to it."""

import re

from playwright.sync_api import expect

from tests.workbench.parts import crossing, csv_file, downloaded, drop, give_equal_spreads, named, press, save


def parts(low="ok", high="bad"):
    return "\n".join(["size,outcome", *(f"{at % 7 + 10 * (at % 2)},{(low, high)[at % 2]}" for at in range(40))])


def test_a_slip_is_named_in_plain_words_beside_its_field_and_the_old_rule_cannot_be_saved(visit):
    page = visit(refusals=[422])
    for label, text, message in [
        ("SD", "", "Fill in “SD”."),
        ("Name", "", "Fill in “Name”."),
        ("Cost: sound, worn", "", "Fill in “Cost: sound, worn”."),
        ("Mean", "4 mm", re.compile("“4 mm” is not a number")),
    ]:
        field = named(page, label).first
        right = field.input_value()
        field.fill(text)
        expect(field).to_have_accessible_description(message)
        field.fill(right)
        expect(page.get_by_role("alert")).to_have_count(0)

    spread = named(named(page, "Class 2"), "SD")
    spread.fill("-1")
    expect(spread).to_have_accessible_description(re.compile("above 0"))
    expect(named(page, "Class 2").get_by_role("alert")).to_be_visible()
    assert page.locator("button.primary", has_text="Save").evaluate("button => Boolean(button.closest('[inert]'))")
    named(page, "Cost: sound, worn").fill("1,000")
    expect(named(page, "Cost: sound, worn")).to_have_accessible_description(re.compile("Type 1000 or 1.000"))
    named(page, "Cost: sound, worn").fill("10")
    give_equal_spreads(page)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_prior_changes_no_other_and_a_mixed_pair_is_explained(visit):
    page = visit(refusals=[422])
    give_equal_spreads(page)
    first, second = (named(named(page, f"Class {at}"), "Prior") for at in (1, 2))
    first.fill("90")
    expect(named(page, "Shares of the classes")).to_contain_text(f"{100 * 90 / 90.3:.1f}% sound")
    first.press("%")
    second.clear()
    expect(second).to_have_attribute("placeholder", "10%")
    expect(named(page, "Threshold")).to_have_text(f"{crossing(odds=9 / 4):.4g}")
    expect(named(page, "Shares of the classes")).to_be_hidden()

    first.fill("97")
    second.press_sequentially("0")
    second.fill("3%")
    expect(first).to_have_value("97")
    expect(named(page, "What happens to each class")).to_contain_text("worn3%")


def test_a_name_that_is_no_address_is_not_sent_and_a_refusal_goes_with_the_next_edit(visit):
    page = visit(refusals=[502])
    for name in ("line 4/width", ".."):
        save(page, name)
        expect(page.get_by_role("alert")).to_contain_text("letters A to Z")
    named(page, "Name of the rule").fill("line-4")
    expect(page.get_by_role("alert")).to_have_count(0)

    page.route("**/v1/classifiers/line-4", lambda route: route.fulfill(status=502))
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("answered 502")
    give_equal_spreads(page)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_file_dropped_on_the_first_page_is_fitted_and_its_rule_reads_no_column_just_for_its_numbers(visit):
    page = visit()
    drop(named(page, "Threshold"), parts())
    expect(named(page, "Cutoff")).to_have_text("8")
    named(page, "Prior of bad").fill("0.02")
    expect(named(page, "What happens to each class")).to_contain_text("ok98%")

    chooser = named(page, "Classify a whole file")
    chooser.set_input_files(csv_file("serial,note\n101,a\n102,b\n"))
    expect(page.get_by_text("Choose the column that the rule should read")).to_be_visible()
    content = downloaded(page, lambda: chooser.set_input_files(csv_file("serial,SIZE\n101,2\n")))
    assert b"101,2,ok" in content


def test_a_mended_file_keeps_its_costs_unless_its_classes_have_changed(visit):
    page = visit("spreadsheet")
    chooser = page.get_by_label("Drop a spreadsheet")
    chooser.set_input_files(csv_file(parts()))
    named(page, "Cost: bad, ok").fill("5")
    chooser.set_input_files(csv_file(parts() + "\n3,ok", name="parts (2).csv"))
    expect(page.get_by_text("From 20 bad, 21 ok")).to_be_visible()
    expect(named(page, "Cost: bad, ok")).to_have_value("5")
    chooser.set_input_files(csv_file(parts("pass", "fail")))
    expect(named(page, "Cost: fail, pass")).to_have_value("1")


def test_a_limit_that_the_rows_cannot_guarantee_is_refused_beside_its_remedies(visit):
    page = visit("spreadsheet", refusals=[422])
    page.get_by_label("Drop a spreadsheet").set_input_files(csv_file(parts()))
    named(page, "Criterion").select_option(label="Miss at most a share of one class")
    expect(page.get_by_role("alert")).to_contain_text("That takes 59 rows")
    named(page, "Miss at most").fill("0.2")
    expect(page.get_by_text("On new cases, with 95% confidence")).to_be_visible()
    named(page, "Guarantee of the limits").select_option(label="Only aim at them")
    expect(page.get_by_text("On new cases, with 95% confidence")).to_be_hidden()
