"""What the page does with the slips and habits of someone new to it."""

import re

from playwright.sync_api import expect

from tests.workbench.parts import crossing, csv_file, downloaded, drop, give_equal_spreads, named, press, save


def parts(low="ok", high="bad"):
    return "\n".join(["size,outcome", *(f"{at % 7 + 10 * (at % 2)},{(low, high)[at % 2]}" for at in range(40))])


def test_gaps_and_stray_text_are_named_in_plain_words(visit):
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


def test_priors_take_a_percent_sign_and_say_what_a_mixed_pair_means(visit):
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


def test_looking_at_other_families_loses_no_numbers(visit):
    page = visit()
    give_equal_spreads(page)
    for family in ("Gamma", "Laplace", "Normal"):
        named(page, "Distribution").first.select_option(family)
    expect(named(page, "Mean").first).to_have_value("4")
    expect(named(page, "Threshold")).to_have_text(f"{crossing():.4g}")


def test_a_lone_comma_in_an_observation_is_a_decimal_mark(visit):
    page = visit()
    for text, read in [("3,7", ["3.7"]), ("3,7,8", ["3", "7", "8"]), ("3.5,7", ["3.5", "7"])]:
        named(page, "Observations").fill(text)
        expect(named(page, "Classified observations").get_by_role("rowheader")).to_have_text(read)
    named(page, "Observations").fill("1,000")
    expect(page.get_by_role("alert")).to_contain_text("Type 1000 or 1.000")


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


def test_a_file_dropped_on_the_first_page_is_fitted_and_one_prior_is_enough(visit):
    page = visit()
    drop(named(page, "Threshold"), parts())
    expect(named(page, "Cutoff")).to_have_text("8")
    named(page, "Prior of bad").fill("0.02")
    expect(named(page, "What happens to each class")).to_contain_text("ok98%")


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


def test_a_rule_never_reads_a_column_just_because_it_holds_numbers(visit):
    page = visit("spreadsheet")
    page.get_by_label("Drop a spreadsheet").set_input_files(csv_file(parts()))
    expect(named(page, "Cutoff")).to_have_text("8")
    chooser = named(page, "Classify a whole file")
    chooser.set_input_files(csv_file("serial,note\n101,a\n102,b\n"))
    expect(page.get_by_text("Choose the column that the rule should read")).to_be_visible()
    content = downloaded(page, lambda: chooser.set_input_files(csv_file("serial,SIZE\n101,2\n")))
    assert b"101,2,ok" in content


def test_a_limit_that_the_rows_cannot_guarantee_is_refused_beside_its_remedies(visit):
    page = visit("spreadsheet", refusals=[422])
    page.get_by_label("Drop a spreadsheet").set_input_files(csv_file(parts()))
    named(page, "Criterion").select_option(label="Miss at most a share of one class")
    expect(page.get_by_role("alert")).to_contain_text("That takes 59 rows")
    named(page, "Miss at most").fill("0.2")
    expect(page.get_by_text("On new cases, with 95% confidence")).to_be_visible()
    named(page, "Guarantee of the limits").select_option(label="Only aim at them")
    expect(page.get_by_text("On new cases, with 95% confidence")).to_be_hidden()
