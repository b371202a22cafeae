"""What a file holds, for a person who is about to pick its columns."""

from cutwise.contract.models import Notice, Result, examples
from cutwise.tables.options import ReadingOptions

MOST_DISTINCT = 100


class OverviewForm(ReadingOptions):
    """How to read the file."""

    model_config = examples({"decimal": "."})


class ValueCount(Result):
    """One of a column's values."""

    value: str
    """The value, as text."""
    count: int
    """The rows that hold it."""


class ColumnOverview(Result):
    """One column of a file."""

    name: str
    """The name to ask for it by."""
    numeric: bool
    """Whether it can be read as numbers, of which some may be censored, as <0.05 is."""
    fault: str | None
    """Why a column that holds mostly figures cannot be read as numbers."""
    missing: int
    """The rows in which it is empty or NA."""
    first_values: list[str | None]
    """Its first few cells, as text."""
    distinct: list[ValueCount] | None
    """Its values, the commonest first; null if there are more than 100."""


class Overview(Result):
    """The table that was found in a file."""

    sheets: list[str]
    """A workbook's sheets; empty for other files."""
    sheet: str | None
    """The sheet that was read."""
    header_row: int | None
    """The row that holds the column names; 0 if there is none, and null for Parquet and Arrow."""
    rows: int
    """The rows of data, without blank ones, units, notes and summaries."""
    columns: list[ColumnOverview]
    """The columns, from left to right. Those with neither a name nor a value are left out."""
    warnings: list[Notice]
    """What was noticed while reading."""
