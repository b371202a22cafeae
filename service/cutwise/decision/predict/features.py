"""Observations arranged by a rule's features: as one array, or as a column for each."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats, as_column, require_finite
from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError, listed, quoted, unknown
from cutwise.contract.frames import Frame
from cutwise.contract.observations import Records, Sent, without_text


def as_array(observations: Sent, features: Sequence[str] | None) -> Floats:
    """One number per observation or, with several features, one row in their order. NaN stands for missing.

    Errors point into the observations: call it `within` their field's name.
    """
    array = shaped(observations, features)
    return require_finite(array) if array.ndim == 2 else array


def shaped(observations: Sent, features: Sequence[str] | None) -> Floats:
    """The same, but rows may still hold infinities: for a caller who will meet them anyway."""
    observations, width = without_text(observations), len(features) if features else 1
    if isinstance(observations, np.ndarray):
        array = observations
    elif isinstance(observations, Frame):
        array = _from_frame(observations, features)
    elif isinstance(observations, Censored):
        raise observations.refusal("this", "Give plain numbers.")
    else:
        array = _from_records(observations, features)
    if array.ndim == 1:
        if width == 1:
            return array
        present = np.flatnonzero(~np.isnan(array))
        if len(present):
            raise InputError(_wrong_length("a single number", features), int(present[0]))
        return np.full((len(array), width), np.nan)
    if array.shape[1] != width:
        raise InputError(_wrong_length(f"a row of {array.shape[1]}", features), 0)
    return np.ascontiguousarray(require_finite(array)[:, 0]) if width == 1 else array


def columns_of(observations: Sent, features: Sequence[str]) -> dict[str, Any]:
    """Each feature's cells as they came, whether numbers or text."""
    if isinstance(observations, Frame):
        columns = [observations[name] for name in _column_names(observations, features)]
    elif isinstance(observations, np.ndarray | Censored):
        columns = list(shaped(observations, features).reshape(len(observations), len(features)).T)
    else:
        columns = _from_records(observations, features, object).T.tolist()
    return dict(zip(features, columns, strict=True))


def place_of(observations: Sent, row: int, feature: str, features: Sequence[str]) -> tuple[str | int, ...]:
    """The path to one cell."""
    record = {} if isinstance(observations, Frame) else observations[row]
    if isinstance(record, dict):
        return row, feature
    return (row, features.index(feature)) if isinstance(record, list | np.ndarray) else (row,)


def features_of(observations: Sent) -> list[str] | None:
    """The features of observations that came without any: their keys or column names, or x1, x2, ...

    None for plain numbers.
    """
    if isinstance(observations, Frame):
        return list(observations)
    if isinstance(observations, Censored):
        return features_of(observations.values)
    if isinstance(observations, np.ndarray):
        return default_features(observations.shape[1]) if observations.ndim == 2 else None
    first = next((record for record in observations if record is not None), None)
    if isinstance(first, dict):
        return list(first)
    return default_features(len(first)) if isinstance(first, list) else None


def default_features(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def _wrong_length(found: str, features: Sequence[str] | None) -> str:
    if not features:
        return f"Expected one number, not {found}. For several measurements, name them in `features`."
    return f"Expected one number for each feature ({listed(features)}), not {found}. Use null for a missing reading."


def _from_frame(frame: Frame, features: Sequence[str] | None) -> Floats:
    return np.array([as_column(frame[name], name) for name in _column_names(frame, features)]).T


def _column_names(frame: Frame, features: Sequence[str] | None) -> Sequence[str]:
    if not features and len(frame) != 1:
        raise InputError(f"Expected one column, not {len(frame)}. Pick one, or name them in `features`.")
    names = features or list(frame)
    if len(names) == len(frame) and frame.keys().isdisjoint(names) and frame.is_unnamed:
        names = list(frame)
    for name in names:
        if name not in frame:
            raise InputError(unknown("column", name, frame))
    return names


def _from_records(records: Records, features: Sequence[str] | None, dtype: type = float) -> Floats:
    width = len(features) if features else 1
    pick = itemgetter(*features) if features else None
    rows: Floats = np.full((len(records), width), np.nan, dtype=dtype)
    for position, record in enumerate(records):
        if isinstance(record, dict):
            try:
                if pick is None or len(record) != width:
                    raise KeyError
                rows[position] = pick(record)
            except KeyError:
                raise _wrong_keys(record, features, position) from None
        elif isinstance(record, list):
            if len(record) != width:
                raise InputError(_wrong_length(f"a row of {len(record)}", features), position)
            rows[position] = record
        elif record is not None:
            if width != 1:
                raise InputError(_wrong_length("a single number", features), position)
            rows[position] = record
    return rows


def _wrong_keys(record: dict[str, Any], features: Sequence[str] | None, position: int) -> InputError:
    if not features:
        return InputError(_wrong_length("an object", features), position)
    for key in record:
        if key not in features:
            return InputError(unknown("feature", key, features), position, key)
    absent = next(name for name in features if name not in record)
    return InputError(f"The feature {quoted(absent)} is missing. Add it, as null if it was not read.", position, absent)
