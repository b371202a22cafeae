"""Describing the columns of a file."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from cutwise.contract.censored import numbers_of
from cutwise.contract.errors import InputError
from cutwise.tables.layout.header import mostly_figures
from cutwise.tables.options import HEAD_ROWS, ReadingOptions
from cutwise.tables.overview import MOST_DISTINCT, ColumnOverview, Overview, ValueCount
from cutwise.tables.read import read_table
from cutwise.tables.table import Table, as_labels

_FIRST_VALUES = 5
_CHARACTERS = 200
_ROWS_LOOKED_AT = 10 * HEAD_ROWS
# However the decimal mark is settled, this is a number: no point of its own has just three digits after it.
_PLAIN = re.compile(r"-?(0\.\d+|\d+(\.(\d{1,2}|\d{4,}))?)(e[+-]?\d+)?", re.ASCII)


def describe_file(path: Path, options: ReadingOptions) -> Overview:
    table = read_table(path, options)
    used = [at for at, header in enumerate(table.headers) if header.strip() or table.cells(at).count()]
    heads, faults = {}, {}
    for position in used:
        try:
            heads[position] = table.text(position, _ROWS_LOOKED_AT)
        except InputError as error:
            faults[position] = error.faults[0].detail
    # End to end, the columns of a wide table are cleaned in one step rather than thousands.
    cells = as_labels(pl.concat([pl.Series(dtype=pl.String), *heads.values()], rechunk=True))
    rows = min(table.frame.height, _ROWS_LOOKED_AT)
    columns = {at: _describe(table, at, cells.slice(index * rows, rows).to_list()) for index, at in enumerate(heads)}
    for at, fault in faults.items():
        name, missing = table.columns.names[at], table.cells(at).null_count()
        columns[at] = ColumnOverview(
            name=name,
            numeric=False,
            fault=fault if at in table.unsaved_formulas else None,
            missing=missing,
            first_values=[],
            distinct=None,
        )
    return Overview(
        sheets=table.sheets,
        sheet=table.sheet,
        header_row=table.header_row,
        rows=table.frame.height,
        columns=[columns[position] for position in used],
        warnings=table.warnings,
    )


def _describe(table: Table, position: int, head: list[str | None]) -> ColumnOverview:
    rows, present = table.frame.height, [cell for cell in head if cell is not None]
    is_whole = len(head) == rows
    numeric, fault, missing = False, None, None
    if is_whole and table.decimal != "," and all(map(_PLAIN.fullmatch, present)):
        numeric, missing = bool(present), rows - len(present)
    elif not present or mostly_figures(present) or table.cells(position).dtype.is_numeric():
        try:
            missing = int(np.isnan(numbers_of(table.readings(position))).sum())
            numeric = missing < rows
        except InputError as error:
            fault = error.faults[0].detail
    counts: Counter[str] | None = Counter(sorted(present))
    if not is_whole:
        counts = _counts(table, position) if len(set(present)) <= MOST_DISTINCT else None
    if missing is None:
        missing = as_labels(table.text(position)).null_count() if counts is None else rows - counts.total()
    distinct = None
    if counts is not None and len(counts) <= MOST_DISTINCT:
        distinct = [ValueCount(value=value[:_CHARACTERS], count=count) for value, count in counts.most_common()]
    return ColumnOverview(
        name=table.columns.names[position],
        numeric=numeric,
        fault=fault,
        missing=missing,
        first_values=[cell and cell[:_CHARACTERS] for cell in head[:_FIRST_VALUES]],
        distinct=distinct,
    )


def _counts(table: Table, position: int) -> Counter[str] | None:
    spellings = table.text(position).value_counts()
    spellings = spellings.with_columns(as_labels(spellings.to_series())).drop_nulls()
    if spellings.to_series().n_unique() > MOST_DISTINCT:
        return None
    counts = Counter[str]()
    for value, count in spellings.sort(pl.first()).rows():
        counts[value] += count
    return counts
