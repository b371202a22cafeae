"""A file's features, of which some may be categories or grades."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from cutwise.contract.arrays import Indices
from cutwise.contract.errors import InputError
from cutwise.contract.frames import Frame
from cutwise.contract.labels import Categories
from cutwise.contract.observations import Sent
from cutwise.decision.predict.coding import Coding
from cutwise.fitting.data.categories import are_categories
from cutwise.tables.picking import observations
from cutwise.tables.table import Table, as_labels

_FIRST_LOOK, _FEW_NAMES = 1000, 20


class FeatureValues(NamedTuple):
    values: Sent
    infinite: Indices
    """The rows with an infinite reading, which is given as missing."""
    numeric: list[int]
    """The columns that were read as numbers."""


def feature_values(table: Table, positions: Sequence[int], coding: Coding) -> FeatureValues:
    """`positions` has the column of each of the coding's features."""
    return _values(table, positions, coding.features or [], coding.names)


def values_to_fit(table: Table, positions: Sequence[int], stated: Coding) -> Sent:
    """Any other column of words holds categories. One of numbers with a few slips is refused at the first."""
    stated.check(None)
    features = stated.features or []
    with suppress(InputError):
        return _values(table, positions, features, stated.names).values
    found = (name for name, position in zip(features, positions, strict=True) if _holds_categories(table, position))
    text = {*stated.names, *found}
    for name, position in zip(features, positions, strict=True):
        if name not in text:
            _require_readings(table, position)
    return _values(table, positions, features, text).values


def _require_readings(table: Table, position: int) -> None:
    """A column with few different cells, such as age bands, may be meant as text."""
    try:
        table.readings(position)
    except InputError as error:
        [(path, detail)] = error.faults
        if path != ("file",) or table.cells(position).n_unique() > _FEW_NAMES:
            raise
        raise InputError(f"{detail} If the column holds names, list them in categories or grades.", *path) from None


def _values(table: Table, positions: Sequence[int], features: Sequence[str], text: Collection[str]) -> FeatureValues:
    if not text:
        return FeatureValues(*observations(table, positions), list(positions))
    frame, infinite, numeric = Frame(), [np.zeros(0, dtype=np.intp)], []
    for feature, position in zip(features, positions, strict=True):
        if feature in text:
            frame[feature] = table.labels(position, Categories, "features")
        else:
            frame[feature], rows = observations(table, [position])
            infinite.append(rows)
            numeric.append(position)
    return FeatureValues(frame, np.unique(np.concatenate(infinite)), numeric)


def _holds_categories(table: Table, position: int) -> bool:
    cells = table.text(position)
    if cells.head(_FIRST_LOOK).cast(pl.Float64, strict=False).is_finite().any():
        return False
    return are_categories(as_labels(cells.unique()).drop_nulls().unique().to_list())
