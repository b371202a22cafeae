"""Files and pastes as spreadsheets make them, and what outlasts a newer file or a reload."""

import datetime as dt
import html
import io

import xlsxwriter
from playwright.sync_api import expect

from tests.servers import eventually
from tests.workbench.parts import copied_link, csv_file, downloaded, drop, named, open_request, press, request_in
from tests.workbench.spreadsheet.steps import choose, rows_in, tables

# The classes lie from 0.5 to 6.5 and from 10.5 to 16.5.
SIZES = [at % 7 + 10 * (at % 2) + 0.5 for at in range(40)]
OUTCOMES = ["ok", "bad"] * 20


def workbook(*sheets):
    """With a page of notes, a merged title, dates and times, ids, formulas and a row of totals."""
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet("Notes").write_column(0, 0, ["About this file", "Sizes are in mm."])
        day, clock = (book.add_format({"num_format": code}) for code in (14, "h:mm"))
        for sheet in map(book.add_worksheet, sheets):
            sheet.merge_range("A1:H1", "Final inspection")
            sheet.write_row("A3", ["Made", "At", "Shipped", "PartID", "Ticket", "Line item", "size", "outcome"])
            for at, (size, outcome) in enumerate(zip(SIZES, OUTCOMES, strict=True)):
                made = dt.datetime(2027, 1, 2, 8, at) + dt.timedelta(days=3 * at)
                sheet.write_datetime(3 + at, 0, made.date(), day)
                sheet.write_datetime(3 + at, 1, made.time(), clock)
                sheet.write_row(3 + at, 2, [int(f"{made:%Y%m%d}"), at * 37 % 101, f"{at * 13:05}", at + 1])
                sheet.write_formula(3 + at, 6, f"={2 * size}/2", None, size)
                sheet.write(3 + at, 7, outcome)
            sheet.write("A44", "Total")
            sheet.write_formula("G44", "=SUM(G4:G43)", None, sum(SIZES))
    return {"name": "parts.xlsx", "mimeType": "application/octet-stream", "buffer": content.getvalue()}


def test_a_workbook_and_its_newer_copies_keep_the_work(visit):
    page = visit("spreadsheet", refusals=[422])
    choose(page, workbook("May", "June"))
    expect(named(page, "Sheet")).to_have_value("May")
    expect(named(page, "Measurement")).to_have_value("size")
    expect(page.get_by_text("From 20 bad, 20 ok")).to_be_visible()
    named(page, "Cost: bad, ok").fill("5")
    named(page, "Sheet").select_option("June")
    choose(page, workbook("July", "August"))
    expect(named(page, "Sheet")).to_have_value("July")
    expect(named(page, "Cost: bad, ok")).to_have_value("5")

    rows = [f"{size},{outcome}" for size, outcome in zip(SIZES, OUTCOMES, strict=True)]
    choose(page, csv_file("\n".join(["size,outcome", *rows, *(f"{30 + at},awful" for at in range(10))])))
    expect(page.get_by_text("This file also has the class “awful”")).to_be_visible()
    expect(named(page, "Cost: bad, ok")).to_have_value("5")
    press(page, "Undo")
    expect(named(page, "Sheet")).to_have_value("July")

    choose(
        page, csv_file("\n".join(["shipped,outcome", *(f"202701{at % 28 + 1:02},{OUTCOMES[at]}" for at in range(40))]))
    )
    expect(page.get_by_role("alert")).to_contain_text("Choose “Measurement”")


COPY_AS_EXCEL = """async ([text, markup]) => {
  const canvas = new OffscreenCanvas(9, 9);
  canvas.getContext("2d");
  const flavours = { "text/plain": text, "text/html": markup, "image/png": await canvas.convertToBlob() };
  const blobs = Object.entries(flavours).map(([type, content]) => [type, new Blob([content], { type })]);
  await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
}"""


def paste(page, rows):
    text = "".join("\t".join(row) + "\r\n" for row in rows)
    markup = "".join("<tr><td>" + "</td><td>".join(map(html.escape, row)) + "</td></tr>" for row in rows)
    page.evaluate(COPY_AS_EXCEL, [text, f"<html><body><!--StartFragment--><table>{markup}</table></body></html>"])
    page.keyboard.press("Control+V")


def test_a_paste_outlasts_a_reload_and_its_text_stays_text(visit):
    classes = {"ok": "=1+1", "bad": 'très "bad"'}
    notes = ['"two\nlines, a\ttab and ""quotes"""', *[""] * 39]
    cells = [
        (f"{size}".replace(".", ","), classes[name], note)
        for size, name, note in zip(SIZES, OUTCOMES, notes, strict=True)
    ]
    page = visit("spreadsheet", locale="de-DE", permissions=["clipboard-read", "clipboard-write"])
    expect(page.get_by_text("Drop a spreadsheet")).to_be_visible()
    paste(page, [["size"], *([row[0]] for row in cells)])
    expect(named(page, "Measurement").get_by_role("option")).to_have_text(["size"])
    paste(page, [('"size\n(mm)"', "outcome", "note"), *cells])
    expect(page.get_by_text('From 20 =1+1, 20 très "bad"')).to_be_visible()
    cutoff = named(page, "Cutoff").inner_text()
    assert 6.5 < float(cutoff) <= 10.5
    rule = tables(page, ";")["The rule"]
    assert [row[3] for row in rule] == ["'=1+1", 'très "bad"']
    assert rule[1][1] == cutoff.replace(".", ",")

    page.reload()
    expect(named(page, "Cutoff")).to_have_text(cutoff)
    link = copied_link(page)
    page.goto(link)
    expect(page.get_by_text("The settings are here, but not the file")).to_be_visible()
    press(page, "Undo")
    expect(named(page, "Cutoff")).to_have_text(cutoff)
    press(page, "Start afresh")
    held = """() => new Promise((resolve) => {
      indexedDB.open("cutwise").onsuccess = ({ target }) => {
        const counting = target.result.transaction("files").objectStore("files").count();
        counting.onsuccess = () => resolve(counting.result);
      };
    })"""
    eventually(lambda: page.evaluate(held) == 0)


def test_the_decimal_mark_of_a_file_to_classify_can_be_chosen(visit):
    page = visit(refusals=[422])
    named(page, "Classify a whole file").set_input_files(csv_file("unit\tshake\na\t1,234\nb\t9,500\n"))
    named(page, "Column of readings").select_option("shake")
    expect(page.get_by_role("alert")).to_contain_text("1,234")
    content = downloaded(page, lambda: named(page, "Its decimal mark").select_option("Comma"))
    assert [row[2] for row in rows_in(content, ";")[1:]] == ["sound", "worn"]


def test_the_strongest_measurement_is_picked_and_the_costs_outlast_other_class_columns(visit):
    def file(label):
        # The noise has the most values, and the grade is the class under another name.
        rows = [f"{at * 37 % 41}.5,{4 * (at % 2) + at % 3},{SIZES[at]},{('007', '1-2')[at % 2]}" for at in range(40)]
        return csv_file("\n".join([f"noise,grade,size,{label}", *rows]))

    page = visit("spreadsheet")
    choose(page, file("outcome"))
    expect(page.get_by_text("“size” was picked by ranking 3 measurements")).to_contain_text("another name: “grade”")
    named(page, "Cost: 1-2, 007").fill("5")
    named(page, "True class").select_option("grade")
    expect(named(page, "Cost: 0, 1")).to_have_value("1")
    named(page, "True class").select_option("outcome")
    expect(named(page, "Cost: 1-2, 007")).to_have_value("5")
    choose(page, file("verdict"))
    expect(page.get_by_text("This file has no “outcome”")).to_be_visible()
    expect(named(page, "True class")).to_have_value("verdict")
    expect(named(page, "Cost: 1-2, 007")).to_have_value("5")
    assert [row[3] for row in tables(page)["The rule"]] == ["'007", "'1-2"]
    drop(named(page, "Cutoff"), "a,b")
    expect(page.get_by_text("a.csv was not opened")).to_be_visible()

    settings = request_in(page)
    press(page, "Start afresh")
    open_request(page, {"classes": []})
    expect(page.get_by_text("holds no settings")).to_be_visible()
    open_request(page, settings)
    expect(page.get_by_text("The settings are here, but not the file")).to_be_visible()
    choose(page, file("verdict"))
    expect(named(page, "Cost: 1-2, 007")).to_have_value("5")
