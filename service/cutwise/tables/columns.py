"""Describing the columns of a file."""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from cutwise.contract.errors import InputError
from cutwise.tables.header import mostly_figures
from cutwise.tables.options import HEAD_ROWS, ReadingOptions
from cutwise.tables.overview import MOST_DISTINCT, ColumnOverview, Overview, ValueCount
from cutwise.tables.read import read_table
from cutwise.tables.table import Table, as_labels

_FIRST_VALUES = 5
_CHARACTERS = 200


def describe_file(path: Path, options: ReadingOptions) -> Overview:
    table = read_table(path, options)
    used = [at for at, header in enumerate(table.headers) if header.strip() or table.cells(at).count()]
    return Overview(
        sheets=table.sheets,
        sheet=table.sheet,
        header_row=table.header_row,
        rows=table.frame.height,
        columns=[_describe(table, position) for position in used],
        warnings=table.warnings,
    )


def _describe(table: Table, position: int) -> ColumnOverview:
    name, cells = table.columns.names[position], table.cells(position)
    try:
        head = as_labels(table.text(position, HEAD_ROWS * 10))
    except InputError:
        return ColumnOverview(
            name=name, numeric=False, fault=None, missing=cells.null_count(), first_values=[], distinct=None
        )
    numeric, fault, missing = False, None, None
    if mostly_figures(head.drop_nulls().to_list()) or not head.count() or cells.dtype.is_numeric():
        try:
            missing = int(np.isnan(table.numbers(position)).sum())
            numeric = missing < len(cells)
        except InputError as error:
            fault = error.faults[0].detail
    distinct = _distinct(table, position) if head.n_unique() <= MOST_DISTINCT + 1 else None
    if missing is None and distinct is not None:
        missing = len(cells) - sum(each.count for each in distinct)
    return ColumnOverview(
        name=name,
        numeric=numeric,
        fault=fault,
        missing=as_labels(table.text(position)).null_count() if missing is None else missing,
        first_values=head.head(_FIRST_VALUES).str.head(_CHARACTERS).to_list(),
        distinct=distinct,
    )


def _distinct(table: Table, position: int) -> list[ValueCount] | None:
    spellings = table.text(position).value_counts()
    spellings = spellings.with_columns(as_labels(spellings.to_series())).drop_nulls()
    if spellings.to_series().n_unique() > MOST_DISTINCT:
        return None
    counts = Counter[str]()
    for value, count in spellings.sort(pl.first()).rows():
        counts[value] += count
    return [ValueCount(value=value[:_CHARACTERS], count=count) for value, count in counts.most_common()]
