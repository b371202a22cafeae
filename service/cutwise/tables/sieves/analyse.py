"""A separator trial from a sieve table."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import Fault, InputError, listed, quoted, restated
from cutwise.contract.models import Notice, finite_or_none
from cutwise.contract.reading import read
from cutwise.tables.layout.grid import left_out_notice
from cutwise.tables.sieves.form import SieveForm, SieveTable
from cutwise.tables.sieves.headings import basis_of, edge_of, is_share_of_feed
from cutwise.tables.sieves.layout import SieveLayout, find_layout
from cutwise.tables.sieves.sizes import (
    NIL,
    SizeClass,
    ascending,
    classes_in_column,
    classes_in_two_columns,
    close_edges,
    is_size_cell,
)
from cutwise.trades.separation.analyse import separation
from cutwise.trades.separation.findings import SUM_TOLERANCE
from cutwise.trades.separation.result import Separation
from cutwise.trades.separation.sizing import ROUNDING
from cutwise.trades.separation.trial import Basis, Stream, Trial, TrialFacts

_SAME_SHARES = 0.006


class _Read(NamedTuple):
    table: SieveTable
    layout: SieveLayout
    rows: list[int]
    """The table's row for each class."""


def read_sieves(path: Path, form: SieveForm) -> SieveTable:
    return _read(path, form).table


def separation_file(path: Path, fields: SieveForm | Mapping[str, Any]) -> Separation:
    form = read(SieveForm, fields)
    table, layout, rows = _read(path, form)
    with restated(partial(_in_table, layout, rows)):
        answer = separation(table.trial)
    if not (form.fines or form.coarse) and any(notice.code == "streams_look_swapped" for notice in answer.warnings):
        taken = ", ".join(f"{_name(layout, stream)} for {stream}" for stream in layout.streams)
        raise InputError(
            f"Taking {taken} makes the fines the coarser product, as with a screen's overflow. "
            "Name the columns with the fields fines and coarse.",
            "fines",
        )
    return answer.model_copy(update={"warnings": [*table.warnings, *answer.warnings]})


def _read(path: Path, form: SieveForm) -> _Read:
    layout = _without_total(find_layout(path, form))
    classes = _classes(layout, form)
    rows = [each.index for each in classes]
    streams = {stream: _values(layout, stream, rows) for stream in layout.streams}
    basis = form.basis or _basis(layout, streams)
    facts = {name: getattr(form, name) for name in TrialFacts.model_fields}
    if form.size_is == "mean":
        edges, facts["sizes"] = _around_means(classes, basis, form), [each.lower for each in classes]
    elif basis == "mass":
        edges = _class_edges(layout, classes, form)
    else:
        edges = _cumulative_edges(layout, classes, streams, basis, form)
    filled = _filled(layout, streams, rows, edges, basis)
    if flows := _flows_in_table(layout, filled, basis):
        facts["flows"] = form.flows or flows
    with restated(partial(_in_table, layout, rows)):
        trial = read(Trial, dict(edges=list(map(finite_or_none, edges)), basis=basis, **filled, **facts))
    notices = [notice for notice in layout.table.warnings if notice.code != "rows_left_out"]
    columns = {stream: layout.table.columns.names[own[0]] for stream, own in layout.streams.items()}
    table = SieveTable(trial=trial, columns=columns, warnings=[*notices, *_findings(layout, edges, basis)])
    return _Read(table, layout, rows)


def _name(layout: SieveLayout, stream: Stream) -> str:
    return quoted(layout.table.columns.names[layout.streams[stream][0]])


def _without_total(layout: SieveLayout) -> SieveLayout:
    """A last row that has no size and sums up the others, whatever it is called."""
    cells = [(layout.table.text(at)[layout.rows[-1]] or "").strip() for at in layout.size_columns]
    if len(layout.rows) < 3 or any(cell and is_size_cell(cell) for cell in cells):
        return layout
    columns = np.nan_to_num([_values(layout, stream, layout.rows) for stream in layout.streams])
    is_total = np.allclose(columns[:, -1], columns[:, :-1].sum(axis=1), rtol=0.01)
    return replace(layout, rows=layout.rows[:-1]) if is_total else layout


def _classes(layout: SieveLayout, form: SieveForm) -> list[SizeClass]:
    table, position = layout.table, layout.size_columns[0]
    if len(layout.size_columns) == 2:
        classes = classes_in_two_columns(table, position, layout.size_columns[1], layout.rows)
    else:
        classes = classes_in_column(table, position, layout.rows)
    return ascending(table, position, classes, form.size_is or edge_of(layout.words[position]))


def _values(layout: SieveLayout, stream: Stream, rows: list[int]) -> Floats:
    """From fine to coarse; NaN for an empty cell or a dash."""
    table, columns = layout.table, []
    for position in layout.streams[stream]:
        texts = [(cell or "").strip().removesuffix("%") for cell in table.text(position).gather(rows)]
        cells = pl.Series([None if NIL.fullmatch(text) else text for text in texts], dtype=pl.String)
        columns.append(table.read_numbers(position, cells, rows))
    shares = [np.nan_to_num(column) / (np.nansum(abs(column)) or 1) for column in columns]
    if any(abs(share - shares[0]).max() > _SAME_SHARES for share in shares):
        names = listed(table.columns.names[position] for position in layout.streams[stream])
        raise InputError(f"The columns {names} could each be the {stream}. Name one with that field.", stream)
    return columns[0]


def _basis(layout: SieveLayout, streams: dict[Stream, Floats]) -> Basis:
    stated = {basis_of(layout.words[columns[0]]) for columns in layout.streams.values()}
    columns = [values[~np.isnan(values)] for values in streams.values()]
    rises, falls = (all((sign * np.diff(column) >= 0).all() for column in columns) for sign in (1, -1))
    if stated == {None} and rises != falls:
        return "passing" if rises else "retained"
    if len(stated) > 1 or (basis := stated.pop()) is None:
        raise InputError("The headings do not give one basis. Set basis to mass, passing or retained.", "basis")
    tops = [column.max(initial=0) for column in columns]
    sums = [column.sum() for column in columns]
    if basis == "mass" and (rises or falls) and max(tops) <= 100 + ROUNDING and max(abs(np.array(sums) - 100)) > 5:
        raise InputError(
            f"Every stream {'rises' if rises else 'falls'} with size and stays within 100, as if cumulative. "
            f"Set basis to {'passing' if rises else 'retained'}, or to mass if each row holds its own class's mass.",
            "basis",
        )
    return basis


def _around_means(classes: list[SizeClass], basis: Basis, form: SieveForm) -> list[float]:
    """Edges halfway, in log size, between sizes that stand for their classes."""
    if basis != "mass" or form.sizes or not all(each.is_bare and each.lower > 0 for each in classes):
        raise InputError("Mean sizes are plain numbers above 0, with a mass for each, and no sizes field.", "size_is")
    roots = np.sqrt([each.lower for each in classes])
    return [0, *(roots[1:] * roots[:-1]).tolist(), math.inf]


def _class_edges(layout: SieveLayout, classes: list[SizeClass], form: SieveForm) -> list[float]:
    table, position = layout.table, layout.size_columns[0]
    if classes[0].is_bare and classes[0].lower > 0 and not (form.size_is or edge_of(layout.words[position])):
        raise InputError(
            f"Column {quoted(table.columns.names[position])} has no pan, so what its sizes are is unclear. Add the "
            "pan's row, or set size_is to lower (the sieve that holds the class), upper or mean.",
            "size_is",
        )
    return close_edges(table, position, classes)


def _cumulative_edges(
    layout: SieveLayout, classes: list[SizeClass], streams: dict[Stream, Floats], basis: Basis, form: SieveForm
) -> list[float]:
    """The size at which each row's percentages hold."""
    if all(math.isnan(each.upper) for each in classes):
        return [each.lower for each in classes]
    if all(math.isnan(each.lower) for each in classes):
        return [each.upper for each in classes]
    edges = close_edges(layout.table, layout.size_columns[0], classes)
    if form.size_is:
        return edges[:-1] if form.size_is == "lower" else edges[1:]
    if edges[0] > 0:
        raise InputError(
            "The percentages could hold at either edge of each class. Set size_is to lower or upper.", "size_is"
        )
    if any(math.isnan(each.upper) for each in classes[1:-1]) or classes[-1].is_bare:
        return edges[:-1]
    # Nothing passes size 0, so the pan's row shows which edge is meant.
    pan = np.array([values[0] for values in streams.values()])
    return edges[1:] if (abs(pan - (0 if basis == "passing" else 100)) > ROUNDING).any() else edges[:-1]


def _filled(
    layout: SieveLayout, streams: dict[Stream, Floats], rows: list[int], edges: list[float], basis: Basis
) -> dict[str, list[float]]:
    """A cell is left empty above the coarsest fines, or on a sieve that holds nothing. Any other is a lost reading."""
    table, filled = layout.table, {}
    on_no_stream = np.isnan(list(streams.values())).all(axis=0)
    for stream, given in streams.items():
        values, position = given.copy(), layout.streams[stream][0]
        texts = [(cell or "").strip() for cell in table.text(position).gather(rows)]
        is_dash = np.array([bool(NIL.fullmatch(text)) for text in texts])
        may_be_nothing = is_dash | (np.equal(texts, "") & (on_no_stream | (stream == "fines")))
        at_coarse_end = np.logical_and.accumulate(may_be_nothing[::-1])[::-1]
        if basis != "passing":
            values[at_coarse_end | (is_dash & (basis == "mass"))] = 0
        elif (top := np.nanmax(values, initial=0)) >= 100 - ROUNDING:
            values[at_coarse_end] = top
        # The pan's row says nothing new: it is left empty, or repeats what passed the finest sieve.
        if basis != "mass" and edges[0] == 0 and (np.isnan(values[0]) or (basis, values[0]) == ("passing", values[1])):
            values[0] = 0 if basis == "passing" else 100
        if (gaps := np.isnan(values)).any():
            place = table.place(position, rows[gaps.argmax()])
            raise InputError(f"{place} has no value. Enter it, as 0 if there was nothing.", "file")
        filled[str(stream)] = values.tolist()
    return filled


def _flows_in_table(layout: SieveLayout, streams: dict[str, list[float]], basis: Basis) -> dict[str, float] | None:
    """Products that are given as shares of the feed add up to their flows, which tell how the feed splits."""
    marked = [stream for stream, columns in layout.streams.items() if is_share_of_feed(layout.words[columns[0]])]
    totals = {stream: sum(values) if basis == "mass" else max(values) for stream, values in streams.items()}
    if all(math.isclose(totals[stream], 100, rel_tol=SUM_TOLERANCE) for stream in marked):
        return None
    flows: dict[str, float] = {stream: totals[stream] for stream in marked}
    whole = sum(flows.values())
    if len(marked) == 1:  # the feed's column shows whether these are fractions
        flows["feed"] = 1 if math.isclose(totals.get("feed", 100), 1, rel_tol=SUM_TOLERANCE) else 100
        is_sound = flows["feed"] / 100 < whole < flows["feed"]
    else:
        is_sound = any(math.isclose(whole, unit, rel_tol=SUM_TOLERANCE) for unit in (100, 1))
    if basis != "mass" or not is_sound:
        raise InputError(
            f"Shares of the feed in {' and '.join(_name(layout, stream) for stream in marked)} come to {whole:.4g}. "
            "Give each class's own mass, not a cumulative one, so that the two products add up to the whole feed.",
            "file",
        )
    return flows


def _in_table(layout: SieveLayout, rows: list[int], path: tuple[str | int, ...], detail: str) -> Fault:
    """A fault of the trial, at its place in the file."""
    columns = {"edges": layout.size_columns} | {str(stream): own for stream, own in layout.streams.items()}
    match path:
        case (str(field), int(at)) if field in columns:
            place = layout.table.place(columns[field][0], rows[min(at, len(rows) - 1)])
        case (str(field),) if field in columns:
            place = f"Column {quoted(layout.table.columns.names[columns[field][0]])}"
        case _:
            return Fault(path, detail)
    return Fault(("file",), f"{place}: {detail}")


def _findings(layout: SieveLayout, edges: list[float], basis: Basis) -> list[Notice]:
    table, notices = layout.table, []
    others = sorted({*range(layout.rows[0], table.frame.height)} - {*layout.rows})
    if others:
        notices.append(left_out_notice([(row[0], row[1:]) for row in table.frame[others].fill_null("").rows()]))
    if basis == "mass" and edges[0] > 0:
        detail = f"The table has no class below {edges[0]:g}, so each stream is taken to hold nothing finer."
        notices.append(Notice(code="no_pan", detail=detail))
    used = {*layout.size_columns, *(at for columns in layout.streams.values() for at in columns)}
    unused = [name for at, name in enumerate(table.columns.names) if at not in used and table.cells(at).count()]
    if unused and len(layout.streams) < 3:
        detail = f"Only {' and '.join(layout.streams)} were found. If one of {listed(unused)} is the third, name it."
        notices.append(Notice(code="columns_not_read", detail=detail))
    return notices
