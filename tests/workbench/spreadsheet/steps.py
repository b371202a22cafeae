"""Steps that the spreadsheet's tests share."""

import csv
import io
from pathlib import Path

from tests.workbench.parts import downloaded, press

EXAMPLES = Path(__file__).parents[3] / "examples"


def choose(page, file):
    page.get_by_label("Drop a spreadsheet").set_input_files(file)


def unfold(page, title):
    page.locator("summary", has_text=title).click()


def rows_in(content, separator=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=separator))


def tables(page, separator=","):
    """The downloaded tables by title, without their headings."""
    found, rows = {}, rows_in(downloaded(page, lambda: press(page, "Download the tables")), separator)
    while rows:
        end = rows.index([])
        found[rows[0][0]], rows = rows[2:end], rows[end + 1 :]
    return found
