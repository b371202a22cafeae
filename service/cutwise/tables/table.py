"""A file's rows under its header, from which columns are taken as numbers or as labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import Literal

import polars as pl

from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored
from cutwise.contract.errors import Fault, InputError, quoted, restated
from cutwise.contract.labels import SPELLINGS_PER_CLASS, Labels
from cutwise.contract.models import Notice
from cutwise.tables.names import NameMatcher
from cutwise.tables.numbers import (
    IS_MISSING,
    NUMBER,
    PADDING,
    DecimalHints,
    UnreadableCellError,
    first_true,
    on_all_cores,
    parse_numbers,
    proven_mark,
    without_missing,
    without_signs,
)
from cutwise.tables.options import DecimalMark

Format = Literal["text", "xlsx", "parquet", "arrow", "arrow_stream"]

# The frame's column of row numbers, as the user sees them. Its other columns are named by `key`.
ROW = "row"
# What a byte that belongs to no letter is read as.
UNREADABLE = "\ufffd"
# 1,0 is the label 1, as 1.0 is. 1,000 may be a thousand.
_WHOLE_WITH_COMMA = r"^(-?[0-9]+),00?$"
# NumPy writes the label 1 as 1.000000000000000000e+00.
_SCIENTIFIC = r"^-?[0-9]\.[0-9]+[eE][+-][0-9]{2}$"
_COLUMNS_SAMPLED = 200


def key(position: int) -> str:
    return str(position)


def as_labels(cells: pl.Series) -> pl.Series:
    """Text without its padding and with each accent spelt one way; null where it stands for a missing value."""
    text = pl.first().str.strip_chars(PADDING).str.normalize("NFC").str.replace(_WHOLE_WITH_COMMA, "$1")
    text = (
        pl.when(text.str.contains(_SCIENTIFIC))
        .then(text.cast(pl.Float64, strict=False).cast(pl.String))
        .otherwise(text)
    )
    return cells.to_frame().select(pl.when(~text.str.contains(IS_MISSING)).then(text)).to_series()


@dataclass
class Table:
    format: Format
    headers: list[str]
    frame: pl.DataFrame
    """The cases. `ROW` is each one's row in the sheet, or its record in the file, counted from 1."""
    header_row: int | None = None
    """0 where a text file or sheet has no header; `headers` are then empty."""
    left_out: pl.DataFrame | None = None
    """The rows below the header that are neither cases nor blank, with the columns of `frame`. They may stand above,
    among or below the cases."""
    first_column: int = 0
    """Of a sheet: the empty columns to the left of the table."""
    head: Sequence[Sequence[str]] = ()
    """The first rows below the header, with every column."""
    unsaved_formulas: dict[int, int] = field(default_factory=dict)
    """Of a workbook: for a column, the first row in which a case has a formula but not its value."""
    stored_numbers: pl.DataFrame | None = None
    """Of a workbook: the cells that hold a number rather than text."""
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    separator: str | None = None
    decimal: DecimalMark | None = None
    """The decimal mark that the user stated."""
    decimal_found: DecimalMark | None = None
    """The decimal mark of the columns read so far."""
    from_spreadsheet: bool = False
    """Saved as a spreadsheet saves, which needs a byte-order mark to open UTF-8."""
    warnings: list[Notice] = field(default_factory=list)

    @cached_property
    def columns(self) -> NameMatcher:
        return NameMatcher("column", self.headers)

    @property
    def rows_left_out(self) -> int:
        return 0 if self.left_out is None else self.left_out.height

    def cells(self, position: int) -> pl.Series:
        return self.frame[key(position)]

    def drop_cells(self) -> None:
        """Give back the memory of the text, once the columns have been taken. The row numbers stay, for messages."""
        self.frame, self.left_out, self.stored_numbers = self.frame.select(ROW), None, None

    def place(self, position: int, index: int) -> str:
        """A cell, by its column and its index among the data rows, as the user would find it."""
        return f"Column {quoted(self.columns.names[position])}, row {self.frame[ROW][index]}"

    def numbers(self, position: int, *, finite: bool = True) -> Floats:
        """A column as numbers, NaN where missing."""
        cells = self.cells(position)
        if cells.dtype.is_numeric():
            numbers = cells.cast(pl.Float64)
        else:
            numbers = self._parsed(position, self.text(position), None)
        return self._finite(position, numbers, range(len(cells))) if finite else numbers.to_numpy()

    def readings(self, position: int) -> Floats | Censored:
        """A column as numbers, which may be infinite or censored."""
        try:
            return self.numbers(position, finite=False)
        except InputError:
            if not (split := without_signs(self.text(position))):
                raise
        return Censored(self._parsed(position, split[0], None).to_numpy(), split[1])

    def read_numbers(self, position: int, text: pl.Series, rows: Sequence[int] | None = None) -> Floats:
        """Finite numbers from text that was taken from a column, at the given rows or else at all of them."""
        return self._finite(position, self._parsed(position, text, rows), range(len(text)) if rows is None else rows)

    def _parsed(self, position: int, text: pl.Series, rows: Sequence[int] | None) -> pl.Series:
        known = None
        if self.stored_numbers is not None:
            stored = self.stored_numbers[key(position)]
            known = stored if rows is None else stored.gather(list(rows))
        elif self.cells(position).dtype.is_numeric():
            known = text
        if known is not None:
            # A cell that holds a number has a decimal point, whatever the text in other cells has.
            known, text = text.set(known.is_null(), None).cast(pl.Float64), text.set(known.is_not_null(), None)
        rows = range(len(text)) if rows is None else rows
        among_numbers = known is not None and known.count() > 0
        hints = DecimalHints(self.decimal, self.separator, lambda: self._mark_of_sample, among_numbers)
        try:
            numbers, mark = parse_numbers(text, hints)
        except UnreadableCellError as error:
            path = "decimal" if error.needs_decimal else "file"
            raise self._fault(position, rows[error.position], error.reason, path) from None
        self.decimal_found = self.decimal_found or mark
        return numbers if known is None else numbers.fill_null(known)

    def labels(self, position: int, kind: type[Labels] = Labels, field: str = "label") -> Labels:
        """A column as classes, segments, clusters or categories. `field` is the form's, which named it."""
        cells, limit = self.text(position), kind.limit
        distinct = on_all_cores(cells, pl.first().unique()).drop_nulls().sort()
        if len(distinct) > SPELLINGS_PER_CLASS * limit.value:
            name = quoted(self.columns.names[position])
            raise InputError(f"Is {name} the column of {limit.counts}? {limit.refusal(len(distinct))}", field)
        if distinct.str.contains(UNREADABLE).any() and (at := first_true(cells.str.contains(UNREADABLE))) is not None:
            raise self._fault(position, at, "has a character that could not be read. Retype it.", "file")
        code = pl.first().cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(len(distinct))
        with restated(lambda row, detail: Fault((field,), f"{self.place(position, int(row[0]))}: {detail}")):
            return kind.coded([*as_labels(distinct), None], on_all_cores(cells, code).to_numpy())

    def text(self, position: int, rows: int | None = None) -> pl.Series:
        if position in self.unsaved_formulas:
            raise InputError(
                f"Column {quoted(self.columns.names[position])}, row {self.unsaved_formulas[position]} has a formula "
                "whose value was not saved. Open the workbook in a spreadsheet, recalculate it and save it again.",
                "file",
            )
        cells = self.cells(position).slice(0, rows)
        try:
            return cells if cells.dtype == pl.String else cells.cast(pl.String)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):  # it panics at a date out of range
            name = quoted(self.columns.names[position])
            raise InputError(f"Column {name} holds {cells.dtype}. Use a column of numbers or text.", "file") from None

    def _finite(self, position: int, numbers: pl.Series, rows: Sequence[int]) -> Floats:
        if (at := first_true(numbers.is_infinite())) is not None:
            raise self._fault(
                position, rows[at], "is not a finite number. Correct it, or leave the cell empty.", "file"
            )
        return numbers.to_numpy()

    def _fault(self, position: int, index: int, reason: str, field: str) -> InputError:
        return InputError(
            f"{self.place(position, index)}: {quoted(self.text(position)[index].strip())} {reason}", field
        )

    @cached_property
    def _mark_of_sample(self) -> DecimalMark | None:
        """The decimal mark of the file's other columns of numbers, if they agree."""
        marks: set[DecimalMark] = set()
        left_out = set() if self.left_out is None else set(self.left_out[ROW].head(len(self.head)))
        rows = [row for number, row in enumerate(self.head, (self.header_row or 0) + 1) if number not in left_out]
        for column in islice(zip_longest(*rows), _COLUMNS_SAMPLED):
            cells = without_missing(pl.Series(column, dtype=pl.String))
            if (mark := proven_mark(cells)) and cells.str.contains(NUMBER[mark]).all():
                marks.add(mark)
        return marks.pop() if len(marks) == 1 else None
