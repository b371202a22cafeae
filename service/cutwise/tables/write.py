"""The one way a table becomes a file again, with columns added."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from cutwise.tables.names import folded
from cutwise.tables.table import ROW, Table, key

# A spreadsheet would run such a cell as a formula, unless it is a number or a sign alone.
_FORMULA = r"^(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])"
_HARMLESS = r"^\s*[+\-]?([0-9.,'\u2019 \u00a0\u202f]*|[0-9.,]+[eE][+\-]?[0-9]+)%?\s*$"
_BYTE_ORDER_MARK = "\ufeff".encode()


class WrittenTable(NamedTuple):
    content: bytes
    media_type: str
    suffix: str


def write_table(table: Table, added: Sequence[pl.Series]) -> WrittenTable:
    """Parquet and Arrow stay as they came. Text and workbooks become CSV."""
    names = [*_kept_apart(table.headers, [column.name for column in added]), *(column.name for column in added)]
    frame = table.frame.drop(ROW).hstack([column.alias(key(at)) for at, column in enumerate(added, len(table.headers))])
    if table.format in ("text", "xlsx"):
        return WrittenTable(_as_csv(table, frame, names), "text/csv; charset=utf-8", ".csv")
    frame.columns = names
    file = io.BytesIO()
    if table.format == "parquet":
        frame.write_parquet(file)
        return WrittenTable(file.getvalue(), "application/vnd.apache.parquet", ".parquet")
    # The oldest layout is the one that every Arrow library reads.
    if table.format == "arrow":
        frame.write_ipc(file, compat_level=pl.CompatLevel.oldest())
        return WrittenTable(file.getvalue(), "application/vnd.apache.arrow.file", ".arrow")
    frame.write_ipc_stream(file, compat_level=pl.CompatLevel.oldest())
    return WrittenTable(file.getvalue(), "application/vnd.apache.arrow.stream", ".arrows")


def _kept_apart(headers: Sequence[str], added: Sequence[str]) -> list[str]:
    """A column of the user's that has the name of a new one is kept, as `input_<name>`."""
    new, taken = set(map(folded, added)), set(map(folded, [*headers, *added]))
    names = []
    for name in headers:
        if folded(name) in new:
            while folded(name) in taken:
                name = f"input_{name}"
            taken.add(folded(name))
        names.append(name)
    return names


def _as_csv(table: Table, frame: pl.DataFrame, names: list[str]) -> bytes:
    mark = table.decimal or table.decimal_found
    # Semicolons and decimal commas are what a spreadsheet expects where they are the habit.
    has_semicolons = table.format == "text" and (table.separator == ";" or (mark == "," and table.separator != ","))
    separator = ";" if has_semicolons else ","
    if table.totals is not None and table.totals.height:
        frame = pl.concat([frame, table.totals.drop(ROW)], how="diagonal")
    header = pl.DataFrame([names], orient="row").select(_as_text(pl.all()))
    text = [name for name, kind in frame.schema.items() if kind in (pl.String, pl.Enum)]
    file = io.BytesIO()
    header.select(pl.all().replace("", None)).write_csv(file, include_header=False, separator=separator)
    frame.lazy().with_columns(_as_text(pl.col(text).cast(pl.String))).sink_csv(
        file, include_header=False, separator=separator, decimal_comma=has_semicolons and mark != "."
    )
    content = file.getvalue()
    return _BYTE_ORDER_MARK + content if table.from_spreadsheet and not content.isascii() else content


def _as_text(cells: pl.Expr) -> pl.Expr:
    suspects = pl.when(cells.str.contains(_FORMULA)).then(cells)
    return pl.when(~suspects.str.contains(_HARMLESS)).then("'" + suspects).otherwise(cells).name.keep()
