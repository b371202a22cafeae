"""The columns that a form names, taken from a table; and a request's faults, put back in the table's terms."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from cutwise.contract import limits
from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored, side_by_side
from cutwise.contract.errors import Fault, InputError, listed, quoted, within
from cutwise.contract.labels import Labels, SegmentLabels
from cutwise.tables.names import folded
from cutwise.tables.table import ROW, Table


def features_for(asked: Sequence[str] | None, own: Sequence[str] | None) -> list[str]:
    """The columns to read for a problem's features, in its order. Its own names mean its own features."""
    if not asked:
        return list(own or ())
    if len(asked) != len(own or "x"):
        takes = f"the features {listed(own)}" if own else "one measurement"
        raise InputError(
            f"The problem takes {takes}, but features names {len(asked)}. Name one column each.", "features"
        )
    if own and sorted(map(folded, asked)) == sorted(map(folded, own)):
        return list(own)
    return list(asked)


def pick(table: Table, features: Sequence[str], others: Mapping[str, str | None]) -> dict[str, list[int]]:
    """The positions of the columns for `features` and for each other field. A lone further column is the feature."""
    limits.FEATURES.check(len(features), "features")
    picked = {field: [table.columns.position(name, field)] for field, name in others.items() if name}
    picked["features"] = [table.columns.position(name, "features", at) for at, name in enumerate(features)]
    uses: dict[int, str] = {}
    for field, positions in picked.items():
        for position in positions:
            # An amount may be both a feature and the stake.
            if position in uses and uses[position] != "stake":
                name = quoted(table.columns.names[position])
                raise InputError(f"Column {name} is named as {uses[position]} and as {field}. Use it once.", field)
            uses[position] = field
    if not features:
        rest = [
            at
            for at, header in enumerate(table.headers)
            if at not in uses and (header.strip() or table.header_row == 0)
        ]
        if len(rest) != 1:
            raise InputError(
                f"Name the measurement's column in features, from: {listed(table.columns.names)}.", "features"
            )
        picked["features"] = rest
    return picked


def observations(table: Table, positions: Sequence[int]) -> tuple[Floats | Censored, NDArray[np.intp]]:
    """The readings, and the rows with an infinite one. That is outside any valid range, and is given as missing."""
    readings = side_by_side([table.readings(position) for position in positions])
    is_infinite = np.isinf(readings.values if isinstance(readings, Censored) else readings)
    rows = np.unique(is_infinite.nonzero()[0])
    if isinstance(readings, Censored):
        return readings.without(is_infinite), rows
    return np.where(is_infinite, np.nan, readings) if len(rows) else readings, rows


def segment_names(table: Table, picked: Mapping[str, list[int]]) -> dict[str, Labels]:
    """The request's `segments`, if a column is picked for them."""
    if "segment" not in picked:
        return {}
    with in_terms_of(table, picked, segments="segment"), within("segments"):
        return {"segments": SegmentLabels.coded(*table.labels(picked["segment"][0], limits.SEGMENTS, "segment"))}


def require_rows(table: Table) -> None:
    if not table.frame.height:
        raise InputError("The file has column names but no rows. Send it with its data.", "file")


def require_one_source_of_stakes(fields: Mapping[str, object]) -> None:
    if fields.get("stakes") is not None:
        raise InputError("stake names a column of stakes, and stakes lists them. Give only one.", "stake")


@contextmanager
def in_terms_of(table: Table, picked: Mapping[str, list[int]], **sources: str) -> Iterator[None]:
    """`sources` gives, for a field of the JSON request, the form's field that named its column."""

    def placed(fault: Fault) -> Fault:
        field = sources.get(str(fault.path[0]), "") if fault.path else ""
        if field not in picked:
            return fault
        names = listed(table.columns.names[position] for position in picked[field])
        index = fault.path[1] if len(fault.path) > 1 else None
        row = f", row {table.frame[ROW][index]}" if isinstance(index, int) else ""
        return Fault((field,), f"Column {names}{row}: {fault.detail}")

    try:
        yield
    except InputError as error:
        error.faults = list(map(placed, error.faults))
        raise
