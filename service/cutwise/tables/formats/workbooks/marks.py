"""What a sheet holds that fastexcel does not tell: merged cells, and formulas that were saved without values."""

import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from cutwise.tables.formats.refusals import as_damage
from cutwise.tables.formats.workbooks.size import column_number
from cutwise.tables.formats.workbooks.xlsx_parts import PREFIX, XlsxParts

_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d{1,9}):[A-Z]+(\d{1,9})""")
_FORMULA = re.compile(
    rb"<%bc\s([^<>]*)>\s*<%bf\b(?:[^<>]*/>|[^<]*</[^<>]*>)\s*(?:<%bv>([^<]*))?" % (PREFIX, PREFIX, PREFIX)
)
_REFERENCE = re.compile(rb"""\br=["']([A-Z]+)(\d{1,9})""")


class Marks(NamedTuple):
    """Rows and columns count from 0."""

    merged: list[tuple[int, int, int]]
    """Each range's first column, first row and last row."""
    unsaved: list[tuple[int, int]]
    """Column and row."""


def xls_marks(path: Path, sheet: int) -> Marks:
    with path.open("rb") as file, as_damage("an xls workbook", CalamineError):
        book = CalamineWorkbook.from_filelike(file)
        ranges = book.get_sheet_by_index(sheet, load_merged_cells=True).merged_cell_ranges or []
    return Marks([(left, top, bottom) for (top, left), (bottom, _) in ranges], [])


def xlsx_marks(archive: zipfile.ZipFile, sheet: int) -> Marks:
    parts = XlsxParts(archive)
    xml = archive.read(parts.sheet(sheet))
    merged = [(column_number(left.decode()) - 1, int(top) - 1, int(end) - 1) for left, top, end in _MERGE.findall(xml)]
    formulas = _FORMULA.findall(xml) if re.search(rb"f[\s>]", xml) else []
    # XlsxWriter saves 0 for every value, and asks the spreadsheet to work them out when it opens the file.
    asks_to_recalculate = parts.book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    is_due = asks_to_recalculate and {value for _, value in formulas} == {b"0"}
    places = (_REFERENCE.search(cell) for cell, value in formulas if is_due or not (value or b'"str"' in cell))
    return Marks(merged, [(column_number(place[1].decode()) - 1, int(place[2]) - 1) for place in places if place])
