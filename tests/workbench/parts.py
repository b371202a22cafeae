"""Finding things on the page, as a person would name them."""

import io
import json
import math
import re

from playwright.sync_api import expect
from xlsxwriter import Workbook


def named(scope, label):
    return scope.get_by_label(label, exact=True)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def save(page, name):
    named(page, "Name of the rule").fill(name)
    press(page, "Save")


def drop(place, text, name="a.csv"):
    carry = "([text, name]) => { const all = new DataTransfer(); all.items.add(new File([text], name)); return all }"
    place.dispatch_event("drop", {"dataTransfer": place.page.evaluate_handle(carry, [text, name])})


def paste(place, text):
    script = """(place, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      place.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }"""
    place.evaluate(script, text)


def chart(page, kind):
    return page.locator(f".chart[data-kind={kind}] svg")


def downloaded(page, act):
    with page.expect_download() as waiting:
        act()
    return waiting.value.path().read_bytes()


def csv_file(text, name="parts.csv", encoding="utf-8"):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode(encoding)}


def workbook(**sheets):
    with Workbook(held := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return {"name": "book.xlsx", "mimeType": "application/octet-stream", "buffer": held.getvalue()}


def give_equal_spreads(page):
    """Makes the opening example one whose threshold `crossing` knows."""
    named(named(page, "Class 2"), "SD").fill("1")
    expect(named(page, "Threshold")).to_have_text(f"{crossing():.4g}")


def crossing(low=4, high=6.8, odds=0.7 * 10 / (0.3 * 40)):
    """The best cutoff between two normal classes whose sd is 1."""
    return (low + high) / 2 + math.log(odds) / (high - low)


def request_in(page):
    """The view's request, as its Download button gives it."""
    return json.loads(downloaded(page, lambda: press(page, "Download")))


def open_request(page, request):
    named(page, "Open a request").set_input_files(csv_file(json.dumps(request), "request.json"))


def apply_json(page, old, new):
    page.get_by_text("Edit as JSON").click()
    expect(box := named(page, "The request as JSON")).to_have_value(re.compile(re.escape(old)))
    box.fill(box.input_value().replace(old, new))
    press(page, "Apply")
    expect(page.get_by_text("not applied yet")).to_have_count(0)


def copied_link(page):
    press(page, "Copy link")
    return named(page, "Link").input_value()


def set_threshold(page, text, label="Set the threshold"):
    named(page, label).fill(text)
    named(page, label).press("Enter")
