"""The columns that a form names, taken from a table; and a request's faults, put back in the table's terms."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cutwise.contract import limits
from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored, side_by_side
from cutwise.contract.errors import Fault, InputError, listed, quoted, restated
from cutwise.contract.labels import Labels, SegmentLabels
from cutwise.fitting.data.clusters import ClusterLabels
from cutwise.tables.names import folded
from cutwise.tables.options import ReadingOptions
from cutwise.tables.read import read_table
from cutwise.tables.table import ROW, Table

# For a field of the JSON request, the form's field that names its column.
_COLUMN_OF = {"labels": "label", "weights": "weight", "stakes": "stake", "clusters": "cluster", "segments": "segment"}
_FORM_FIELD = _COLUMN_OF | dict.fromkeys(("values", "observations", "readings"), "features")
_LABELS: dict[str, type[Labels]] = {"label": Labels, "cluster": ClusterLabels, "segment": SegmentLabels}

# The positions of the columns, by the form's field that named them.
Picked = Mapping[str, list[int]]


def read_picked(path: Path, form: ReadingOptions, features: Sequence[str], *, whole: bool) -> tuple[Table, Picked]:
    """The table, and where in it the features and the form's other columns are."""
    others = {field: name for field in (*_COLUMN_OF.values(), "id") if (name := getattr(form, field, None))}
    if "stake" in others and getattr(form, "stakes", None) is not None:
        raise InputError("stake names a column of stakes, and stakes lists them. Give only one.", "stake")
    table = read_table(path, form, [*others.values(), *features], whole=whole or not features)
    return table, _pick(table, features, others)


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


def _pick(table: Table, features: Sequence[str], others: Mapping[str, str]) -> Picked:
    """Without `features`, a lone further column is the feature."""
    limits.FEATURES.check(len(features), "features")
    picked = {field: [table.columns.position(name, field)] for field, name in others.items()}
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


def other_columns(table: Table, picked: Picked) -> dict[str, Floats | Labels]:
    """The request's labels, weights, stakes, clusters and segments, where a column is picked for them."""
    return {
        plural: table.labels(position, _LABELS[field], field) if field in _LABELS else table.numbers(position)
        for plural, field in _COLUMN_OF.items()
        for position in picked.get(field, ())
    }


def require_rows(table: Table) -> None:
    if not table.frame.height:
        raise InputError("The file has column names but no rows. Send it with its data.", "file")


def in_terms_of(table: Table, picked: Picked) -> AbstractContextManager[None]:
    """Points the JSON request's faults at the form's field, and names their column and row."""

    def placed(path: tuple[str | int, ...], detail: str) -> Fault:
        field = _FORM_FIELD.get(str(path[0]), "") if path else ""
        if field not in picked:
            return Fault(path, detail)
        names = listed(table.columns.names[position] for position in picked[field])
        index = path[1] if len(path) > 1 else None
        if isinstance(index, int) and len(picked[field]) > 1:
            # The fault is the whole row's, or names its own column.
            return Fault((field,), f"Row {table.frame[ROW][index]}: {detail}")
        row = f", row {table.frame[ROW][index]}" if isinstance(index, int) else ""
        return Fault((field,), f"Column {names}{row}: {detail}")

    return restated(placed)
