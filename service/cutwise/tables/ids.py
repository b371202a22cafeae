"""A column of ids, as the text that its user sees."""

from pathlib import Path

from cutwise.contract.errors import InputError
from cutwise.contract.fields import LONGEST_NAME
from cutwise.tables.numbers import PADDING, first_true
from cutwise.tables.table import ROW, UNREADABLE, Table, key
from cutwise.tables.writers.delimited import without_guard
from cutwise.tables.writers.extended import shown_in_workbook, xlsx_parts

# How a spreadsheet saves a long number. Many ids would then pass for one.
_ROUNDED = r"^[0-9]([.,][0-9]+[eE]\+?|[eE]\+)[0-9]{2,3}$"
# How pandas writes a column of whole numbers that once had a gap. Where only some ids end so, that is part of them.
_WHOLE_AS_FLOAT = r"^[0-9]+\.0$"


def read_ids(path: Path, table: Table, column: str) -> list[str]:
    """`007` stays so, also where a workbook holds 7 and shows it with zeros. The number 4711.0 is `4711`."""
    position = table.columns.position(column, "id")
    ids = table.text(position)
    if table.sheet is not None:
        with xlsx_parts(path, table) as parts:
            ids = shown_in_workbook(table.frame.select(ROW, key(position)), table, parts)[key(position)]
    elif table.cells(position).dtype.is_float():
        ids = ids.str.strip_suffix(".0")
    ids = without_guard(ids.fill_null("")).str.strip_chars(PADDING).str.normalize("NFC")
    if ids.str.contains(_WHOLE_AS_FLOAT).all() and ids.n_unique() > 1:
        ids = ids.str.strip_suffix(".0")
    faults = {
        "has no id. Enter one.": ids == "",
        f"has an id of over {LONGEST_NAME} characters. Shorten it.": ids.str.len_chars() > LONGEST_NAME,
        "has a character that could not be read. Retype it.": ids.str.contains(f"[\\x00{UNREADABLE}]"),
        "has an id that was rounded as a number. Export the column again, as text.": ids.str.contains(_ROUNDED),
    }
    for fault, is_faulty in faults.items():
        if (index := first_true(is_faulty)) is not None:
            raise InputError(f"{table.place(position, index)} {fault}", "id")
    return ids.to_list()
