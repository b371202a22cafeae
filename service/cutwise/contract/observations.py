"""Observations as users send them: numbers, rows, objects or a data frame."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationError
from pydantic_core import core_schema

from cutwise.contract import limits
from cutwise.contract.arrays import Floats, as_doubles, as_reading, require_finite, starts_with_time, with_nulls
from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.frames import Frame, field_names, frame_of, is_missing, items_of
from cutwise.contract.labels import Labels

# Rows of unequal length, or objects: only the features can say what is right.
Records = list[Any]

Sent = Floats | Records | Frame | Censored

_TEXT = (str, bool, np.bool_)


class _WithText(list[Any]):
    """Records that hold text: a network's states, categories, grades, censored readings, or else a fault."""


def may_hold_text(observations: Sent) -> bool:
    return isinstance(observations, Frame | _WithText)


def count_of(observations: Sent) -> int:
    return len(next(iter(observations.values())) if isinstance(observations, Frame) else observations)


def without_text(observations: Sent) -> Sent:
    """Refuses the first text among records."""
    if isinstance(observations, _WithText):
        return _packed(_one_by_one(observations, nan_is_missing=False))
    return observations


def with_states(items: Any, *, nan_is_missing: bool = True) -> Records:
    """Records that may hold text as well as readings."""
    records = _one_by_one(items, nan_is_missing=nan_is_missing, keeps_text=True)
    cells = (cell for each in records for cell in _cells(each))
    return _WithText(records) if any(isinstance(cell, _TEXT) for cell in cells) else records


def _cells(record: Any) -> Iterable[Any]:
    return record.values() if isinstance(record, dict) else record if isinstance(record, list) else (record,)


def _one_by_one(items: Any, *, nan_is_missing: bool, keeps_text: bool = False) -> Records:
    """Whatever is not plain numbers, rows or objects throughout: a mix of them, or a fault to point at."""
    if not isinstance(items, list | tuple):
        raise InputError(f"Expected a list of numbers, rows or objects, not {quoted(items)}.")

    def cell(value: Any, *path: str | int) -> Any:
        if keeps_text and isinstance(value, _TEXT) and not is_missing(value):
            return value
        return as_reading(value, *path, nan_is_missing=nan_is_missing)

    def checked(record: Any, position: int) -> Any:
        if type(record) is float and math.isfinite(record):
            return record
        # A fault may lie at the end of a million sound rows.
        if type(record) in (list, dict) and _is_sound(record):
            return record
        names = field_names(record)
        record = dict(zip(names, record, strict=True)) if names else items_of(record, position)
        if isinstance(record, Mapping | list | tuple):
            limits.FEATURES.check(len(record), position)
        if isinstance(record, Mapping):
            return {key: cell(value, position, key) for key, value in record.items()}
        if isinstance(record, list | tuple):
            return [cell(value, position, index) for index, value in enumerate(record)]
        return cell(record, position)

    return [checked(item, position) for position, item in enumerate(items)]


def _is_sound(record: list[Any] | dict[str, Any]) -> bool:
    for value in _cells(record):
        if type(value) not in (float, int) or not -1e308 < value < 1e308:
            return False
    return len(record) <= limits.FEATURES.value


def _packed(records: Records) -> Sent:
    if isinstance(records, _WithText):
        return records
    try:
        return np.array(records, dtype=np.float64)
    except (ValueError, TypeError):
        return records


def _from_json(records: Records | tuple[Any]) -> Sent:
    if isinstance(records, list):
        limits.OBSERVATIONS.check(len(records))
        return _packed(records)
    (items,) = records
    limits.OBSERVATIONS.check(len(items) if isinstance(items, list) else 0)
    return _packed(with_states(items, nan_is_missing=False))


def _from_python(value: Any, plain: core_schema.ValidatorFunctionWrapHandler) -> Sent:
    if frame := frame_of(value):
        return frame
    array = as_doubles(value)
    if array is not None:
        return require_finite(array) if array.ndim == 1 else array
    if isinstance(value, Censored):
        return value
    items = items_of(value)
    try:
        if not starts_with_time(items):
            return _packed(plain(items))
    except ValidationError:
        pass
    return _packed(with_states(items, nan_is_missing=True))


def _as_lists(observations: Sent) -> Records:
    if isinstance(observations, Frame):
        columns = [_as_cells(column, name) for name, column in observations.items()]
        return [dict(zip(observations, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(observations, np.ndarray):
        return with_nulls(observations)
    return observations.tolist() if isinstance(observations, Censored) else observations


def _as_cells(column: Any, name: str) -> Records:
    if isinstance(column, Labels):
        return column.to_list()
    if isinstance(column, Censored):
        return column.tolist()
    numbers = as_doubles(column, name)
    return with_states(items_of(column)) if numbers is None else with_nulls(numbers)


class _ObservationsSchema:
    def __init__(self) -> None:
        number = core_schema.float_schema(strict=True, allow_inf_nan=False)
        text = [core_schema.str_schema(strict=True), core_schema.bool_schema(strict=True)]
        self.with_text = self._lists_of(core_schema.union_schema([*text, number], mode="left_to_right"))
        self.shapes: list[Any] = [
            *self._lists_of(number),
            *(core_schema.no_info_after_validator_function(_WithText, each) for each in self.with_text),
        ]

    @staticmethod
    def _lists_of(reading: core_schema.CoreSchema) -> list[core_schema.CoreSchema]:
        cell = core_schema.nullable_schema(reading)
        row = core_schema.nullable_schema(core_schema.list_schema(cell, strict=True, fail_fast=True))
        keyed = core_schema.nullable_schema(core_schema.dict_schema(core_schema.str_schema(), cell, strict=True))
        return [core_schema.list_schema(item, strict=True, fail_fast=True) for item in (cell, row, keyed)]

    def __get_pydantic_core_schema__(self, _source: Any, _handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        # Anything else is handed on in a tuple: a union would report each of its shapes' faults.
        other = core_schema.no_info_plain_validator_function(lambda value: (value,))
        return core_schema.json_or_python_schema(
            json_schema=core_schema.no_info_after_validator_function(
                _from_json, core_schema.union_schema([*self.shapes, other], mode="left_to_right")
            ),
            python_schema=core_schema.no_info_wrap_validator_function(
                _from_python, core_schema.union_schema([*self.shapes], mode="left_to_right")
            ),
            serialization=core_schema.plain_serializer_function_ser_schema(_as_lists),
        )

    def __get_pydantic_json_schema__(self, _schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler) -> Any:
        return handler(core_schema.union_schema([*self.with_text]))


# A reading, a row or an object keyed by feature for each observation; null where one is missing.
Observations = Annotated[Sent, _ObservationsSchema()]
