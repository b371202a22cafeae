"""The one way a table becomes a file again, with columns added."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Literal
from xml.etree.ElementTree import ParseError

import polars as pl

from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError
from cutwise.contract.models import Notice
from cutwise.tables.formats.columnar import ColumnarTable
from cutwise.tables.formats.refusals import as_damage
from cutwise.tables.formats.workbooks.xlsx_parts import XlsxParts
from cutwise.tables.table import ROW, Table, key
from cutwise.tables.writers.delimited import write_csv
from cutwise.tables.writers.names import kept_apart
from cutwise.tables.writers.number_formats import as_shown

_MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
    ".parquet": "application/vnd.apache.parquet",
    ".arrow": "application/vnd.apache.arrow.file",
    ".arrows": "application/vnd.apache.arrow.stream",
}
_COLUMNAR = {"parquet": ".parquet", "arrow": ".arrow", "arrow_stream": ".arrows"}


@dataclass(frozen=True)
class ExtendedTable:
    """Parquet and Arrow stay as they came. Text and workbooks become CSV, unless `format` asks for a workbook."""

    path: Path
    table: Table
    added: Sequence[pl.Series]
    numeric: Sequence[int]
    """The table's columns that have been read as numbers, and so hold no formulas."""
    format: Literal["csv", "xlsx"] | None = None
    warnings: Sequence[Notice] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.format and self.table.format in _COLUMNAR:
            raise InputError("Parquet and Arrow come back in their own format. Leave format out.", "format")

    @property
    def media_type(self) -> str:
        return _MEDIA_TYPES[self.suffix]

    @cached_property
    def suffix(self) -> str:
        if self.format != "xlsx":
            return _COLUMNAR.get(self.table.format, ".csv")
        # A spreadsheet opens a workbook that may have macros under no other ending.
        with xlsx_parts(self.path, self.table) as parts:
            return ".xlsm" if parts and b"sheet.macroEnabled" in parts.archive.read("[Content_Types].xml") else ".xlsx"

    def write(self, file: IO[bytes]) -> None:
        # pyarrow and XlsxWriter are imported only for their own formats.
        if isinstance(table := self.table, ColumnarTable):
            from cutwise.tables.writers.columnar import write_columnar

            write_columnar(table, self.added, file)
            return
        new_names = [column.name for column in self.added]
        names = [*kept_apart(table.headers if table.header_row else table.columns.names, new_names), *new_names]
        with xlsx_parts(self.path, self.table) as parts:
            if self.format != "xlsx":
                safe = [] if table.rows_left_out else list(map(key, self.numeric))
                write_csv(table, names, self._rows(parts), safe, file)
                return
            from cutwise.tables.writers.xlsx import extend_workbook, write_new_workbook

            if parts:
                extend_workbook(parts, table, self.added, file)
            else:
                write_new_workbook(names, self._rows(None, typed=True), file)

    def _rows(self, parts: XlsxParts | None, *, typed: bool = False) -> pl.DataFrame:
        """The cases with their new cells, and the rows that are not cases in their places."""
        table = self.table
        added = [column.alias(key(at)) for at, column in enumerate(self.added, len(table.headers))]
        rows = table.frame.hstack(added)
        if table.left_out is not None and not table.left_out.is_empty():
            rows = pl.concat([rows, table.left_out], how="diagonal").sort(ROW)
        if table.sheet is not None:
            rows = rows.with_columns(shown_in_workbook(rows.select(table.frame.columns), table, parts))
        return (self._with_numbers(rows) if typed else rows).drop(ROW)

    def _with_numbers(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A cell that the file held as a number, or that was read as one, is a number in a new workbook too."""
        table = self.table
        numbers = {} if table.stored_numbers is None else table.stored_numbers.to_dict()
        numbers |= {key(at): pl.Series(_known(table.readings(at))) for at in self.numeric}
        known = rows.select(ROW).join(table.frame.select(ROW, **numbers), on=ROW, how="left", maintain_order="left")
        for name in numbers:
            # A date is held as a number too, but has been read as text that says which.
            keeps_text = ~known[name].is_finite().fill_null(False) | rows[name].str.contains(":").fill_null(True)
            cells = zip(keeps_text, rows[name], known[name], strict=True)
            rows = rows.with_columns(pl.Series(name, [text if keep else x for keep, text, x in cells], pl.Object))
        return rows


def _known(readings: Floats | Censored) -> Floats:
    return readings.without(readings.signs != 0).values if isinstance(readings, Censored) else readings


@contextmanager
def xlsx_parts(path: Path, table: Table) -> Iterator[XlsxParts | None]:
    """The file's parts, if it is an xlsx workbook."""
    if table.sheet is None or not zipfile.is_zipfile(path):
        yield None
        return
    with zipfile.ZipFile(path) as archive:
        is_xlsx = any(name.lower().endswith("workbook.xml") for name in archive.namelist())
        yield XlsxParts(archive) if is_xlsx else None


def shown_in_workbook(rows: pl.DataFrame, table: Table, parts: XlsxParts | None) -> pl.DataFrame:
    with as_damage("a workbook", ParseError, LookupError):
        return as_shown(rows, table, parts)
