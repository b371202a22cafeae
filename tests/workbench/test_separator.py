"""The separator's view, on a trial whose figures can be worked by hand.

Half of the feed leaves as coarse. Its classes stand at sizes 2, 8 and 32, of which 20%, 50% and 80% go that way.
"""

import pytest
from playwright.sync_api import expect

from tests.workbench.parts import (
    chart,
    csv_file,
    downloaded,
    drop,
    named,
    open_request,
    paste,
    press,
    request_in,
    workbook,
)

HEADINGS = ["Size", "Feed", "Overflow", "Underflow"]
ROWS = [["-64+16", 2.5, 0.5, 2.0], ["-16+4", 2.5, 1.25, 1.25], ["-4+1", 2.5, 2.0, 0.5]]
TRIAL = {"edges": [64, 16, 4, 1], "feed": [2.5] * 3, "fines": [0.5, 1.25, 2], "coarse": [2, 1.25, 0.5], "basis": "mass"}


def copied_from_excel(rows):
    return "".join("\t".join(map(str, row)).replace(".", ",") + "\r\n" for row in rows)


def test_a_table_is_taken_from_a_drop_a_workbook_or_a_paste(visit):
    page = visit("separator")
    table, corner = [HEADINGS, *ROWS], named(page, "Size, row 1")
    for give in (
        lambda: drop(page.get_by_role("heading", name="Grade efficiency"), copied_from_excel(table)),
        lambda: page.get_by_label("Drop a sieve table").set_input_files(workbook(Sieves=[["Trial 7"], [], *table])),
        lambda: paste(page.locator("body"), copied_from_excel(table)),
        lambda: paste(corner, copied_from_excel(ROWS)),
    ):
        press(page, "Start afresh")
        expect(named(page, "Total feed")).to_have_text("100")
        give()
        expect(named(page, "Total feed")).to_have_text("7.5")
        assert request_in(page) == TRIAL
    expect(chart(page, "grade_efficiency")).to_contain_text("Cut size 8")
    # Without the bypass of 20%, the curve rises from 3/8 to 3/4 between sizes 8 and 32.
    expect(named(page, "Corrected cut size")).to_have_text(f"{8 * 4 ** (1 / 3):.4g}")
    assert "cuts at a size of 8" in downloaded(page, lambda: press(page, "Download a report")).decode()


def test_a_table_that_leaves_something_open_asks_and_errors_stand_in_their_rows(visit):
    page = visit("separator", refusals=[422])
    text = "Size,Left,Right\n16,8,2\n4,5,5\npan,2,8\n"
    page.get_by_label("Drop a sieve table").set_input_files(csv_file(text))
    named(page, "Fines\N{RIGHT SINGLE QUOTATION MARK} column").select_option("Left")
    named(page, "Coarse column").select_option("Right")
    expect(named(page, "Total fines")).to_have_text("15")
    page.get_by_role("textbox", name="Overall efficiency").fill("50%")
    press(page, "Swap them")
    expect(named(page, "Cut size")).to_have_text("8")
    press(page, "Give the top size")
    page.keyboard.type("64")
    page.get_by_label("Drop a sieve table").set_input_files(csv_file(text.replace("4,5,5", "4,6,5")))
    expect(named(page, "Total fines")).to_have_text("16")
    expect(page.get_by_role("textbox", name="Overall efficiency")).to_have_value("50%")
    expect(named(page, "Top size")).to_have_value("64")
    press(page, "Undo")
    named(page, "Top size").fill("")

    press(page, "Add row")
    paste(named(page, "Size, row 4"), "8\t\r\n")
    expect(named(page, "Row 4").get_by_role("alert").first).to_contain_text("Fill in")
    paste(named(page, "Fines, row 4"), "0,5\t1,5\r\n")
    named(page, "Row 4").get_by_role("button", name="Sort the rows").click()
    expect(named(page, "Coarse, row 2")).to_have_value("1.5")
    named(page, "Coarse, row 2").press("Enter")
    page.keyboard.type("five")
    expect(named(page, "Row 3").get_by_role("alert")).to_contain_text("is not a number")
    press(page, "Remove row 1")
    expect(named(page, "Row 2").get_by_role("alert")).to_contain_text("five")
    assert request_in(page)["fines"] == pytest.approx([0.5, 5, 8])


def test_what_a_table_gives_beside_its_masses_stays_with_its_row_or_its_stream(visit):
    page = visit("separator", refusals=[422])
    rising = {"edges": [1, 4, 16, 64], "fines": [8, 5, 2], "coarse": [2, 5, 8], "sizes": [3, 9, 27]}
    open_request(page, {**rising, "overall_efficiency": 0.5})
    expect(named(page, "Cut size")).to_have_text("9")

    means = [["Size", "Fines", "Coarse"], [5, 8, 2], [10, 5, 5], [20, 2, 8]]
    page.get_by_label("Drop a sieve table").set_input_files(workbook(Notes=[["Trial 7"]], May=means))
    named(page, "Sheet").select_option("May")
    named(page, "A size is").select_option("The mean size of the class")
    expect(named(page, "Sheet")).to_have_value("May")
    page.get_by_label("Drop a sieve table").set_input_files(workbook(June=[*means, [40, 0, 0.5]]))
    expect(named(page, "Total coarse")).to_have_text("15.5")

    text = "Size,Feed,Fines (% of feed),Coarse\n-64+16,20,4,64\n-16+4,10,5,20\n-4+1,70,66,16\n"
    page.get_by_label("Drop a sieve table").set_input_files(csv_file(text))
    expect(page.locator("output[aria-label='Overall efficiency']")).to_have_text("25%")
    expect(page.get_by_text("adds up to")).to_have_count(0)

    paste(page.locator("body"), "Size\tFines (% of feed)\tCoarse (% of feed)\n16\t20\t5\n4\t10\t10\npan\t10\t45\n")
    press(page, "Swap them")
    expect(page.locator("output[aria-label='Overall efficiency']")).to_have_text("40%")
