"""What text files and sheets share: a grid of text in which the table has to be found."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from cutwise.contract.errors import InputError, quoted
from cutwise.contract.models import Notice
from cutwise.tables.layout.cases import other_rows
from cutwise.tables.layout.header import Row, Rows, count_named, figure_columns, find_header, usual_length
from cutwise.tables.names import NameMatcher
from cutwise.tables.numbers import PADDING, is_missing
from cutwise.tables.options import ReadingOptions
from cutwise.tables.table import ROW, Format, Table, key

MOST_COLUMNS = 16_384  # as in a spreadsheet
NO_TABLE = "The file is not a table that can be read. Send CSV, TSV, xlsx, xls, ods, Parquet or Arrow, uncompressed."

_JUDGED_COLUMNS = 8
_REST = "rest"
_ROWS_NAMED = 10


@dataclass(frozen=True)
class ReadRequest:
    """What to read of a file, and how."""

    options: ReadingOptions
    wanted: Sequence[str] = ()
    whole: bool = True
    cases_only: bool = True

    def positions(self, headers: Row) -> list[int]:
        """The columns to keep in memory."""
        require_width(len(headers))
        return list(range(len(headers))) if self.whole else self._named(headers)

    def judged(self, head: Rows, headers: Row) -> list[int]:
        """The columns that a row is judged by: the first few of all, of those with figures and of those wanted."""
        groups = range(len(headers)), figure_columns(head), self._named(headers)
        return sorted({at for group in groups for at in group[:_JUDGED_COLUMNS] if at < len(headers)})

    def _named(self, headers: Row) -> list[int]:
        matcher = NameMatcher("column", headers)
        return sorted({position for name in self.wanted for position in matcher.matches(name)})

    def header_in(self, head: Rows) -> tuple[int, list[str]]:
        """The header's row and its cells: 0 and empty ones, if there is none."""
        if not any(cell.strip() for row in head for cell in row):
            raise InputError("The file is empty. Send a table with a row of column names above its data.", "file")
        row = find_header(head, self.wanted, self.options.header_row)
        if not row:
            return 0, [""] * usual_length(head)
        if row > len(head) or not any(cell.strip() for cell in head[row - 1]):
            raise InputError(f"Row {row} is empty. Give the row of column names, or 0 for none.", "header_row")
        return row, list(head[row - 1])

    def require_table(self, head: Rows, headers: Row) -> None:
        """Prose has no column of figures, and its lines do not fall into columns that agree."""
        rows = [row for row in head if not all(map(is_missing, row))]
        agreeing = sum(len(row) == len(headers) > 1 for row in rows)
        is_prose = len(rows) > 2 and agreeing < 0.8 * len(rows) and not figure_columns(rows)
        if is_prose and not count_named(headers, self.wanted):
            raise InputError(NO_TABLE, "file")


def require_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"Too many columns: {columns:,}, and the limit is {MOST_COLUMNS:,}. Send fewer.", "file")


def numbered_rows(body: pl.LazyFrame, width: int, keep: Sequence[int], first_row: int) -> pl.DataFrame:
    """The columns to keep, with row numbers. One cell stands for all but the first few, to tell a blank row."""
    rows, first = body.with_row_index(ROW, first_row), map(key, range(_JUDGED_COLUMNS))
    rest = [pl.coalesce(pl.exclude(ROW, *first)).alias(_REST)] if width > _JUDGED_COLUMNS else []
    is_whole = len(set(keep)) == width
    kept = rows.with_columns(rest) if is_whole else rows.select(ROW, *map(key, sorted(set(keep))), *rest)
    return kept.collect(engine="streaming")


def table_in(
    kind: Format, rows: pl.DataFrame, head: Rows, header_row: int, headers: list[str], request: ReadRequest
) -> Table:
    """The cases among `numbered_rows`, with a warning that names every other row that is not blank."""
    positions = request.judged(head, headers)
    judged, names = [key(at) for at in positions], [headers[at] for at in positions]
    rest = [_REST] if _REST in rows else []
    rows = _without_blanks(rows, [*judged, *rest])
    titles = head[: max(0, header_row - 1)]
    others = other_rows(rows.select(ROW, *judged), names, titles) if request.cases_only else []
    unused = [(number, row) for number, row in enumerate(titles, 1) if any(map(str.strip, row))]
    unused += [(row[0], row[1:]) for row in rows.select(ROW, *judged)[others[:_ROWS_NAMED]].fill_null("").rows()]
    warnings = [left_out_notice(unused, len(others) - len(others[:_ROWS_NAMED]))] if unused else []
    if not header_row and request.options.header_row is None:
        detail = "No header was found, so the columns are 'column 1', 'column 2' and so on. Set header_row to choose."
        warnings.append(Notice(code="no_header", detail=detail))
    rows = rows.drop(*rest, *(set(judged) - set(map(key, request.positions(headers)))))
    cases = rows.filter(pl.repeat(True, rows.height, eager=True).scatter(others, False)) if others else rows
    return Table(
        kind, headers, cases, header_row=header_row, left_out=rows[others], head=head[header_row:], warnings=warnings
    )


def _without_blanks(rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    # Stripping every cell is slow, and only a row that does not begin with a visible character needs it.
    is_plain = pl.coalesce(names).is_between(pl.lit("!"), pl.lit("\x7f")).fill_null(False)
    doubtful = rows.select(names).lazy().with_row_index(ROW).filter(~is_plain)
    is_blank = pl.all_horizontal(pl.col(names).str.strip_chars(PADDING).fill_null("") == "")
    blanks = doubtful.collect().filter(is_blank)[ROW]
    return rows.filter(pl.repeat(True, rows.height, eager=True).scatter(blanks, False)) if len(blanks) else rows


def left_out_notice(rows: Sequence[tuple[int, Row]], unlisted: int = 0) -> Notice:
    named = [f"row {number} ({quoted(' '.join(filter(None, map(str.strip, row))))})" for number, row in rows]
    count, shown = len(rows) + unlisted, named[:_ROWS_NAMED]
    more = f" and {count - len(shown):,} more" if count > len(shown) else ""
    detail = f"Left out as titles, units, notes, summaries or repeated headers: {', '.join(shown)}{more}."
    return Notice(code="rows_left_out", detail=detail)
