"""Python's many kinds of number and array as doubles, and fields that are lists in JSON and arrays in Python."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetCoreSchemaHandler, ValidationError
from pydantic_core import core_schema

from cutwise.contract import limits
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.frames import array_of, is_missing, items_of, only_column
from cutwise.contract.signs import about_limit

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_NUMBERS = (int, float, np.integer, np.floating, Decimal)
_TIMES = frozenset({np.datetime64, np.timedelta64})
_LISTS = (list, tuple)


def with_nulls(array: Floats) -> list[Any]:
    """As lists, with None for NaN."""
    return np.where(np.isnan(array), np.array(None), array).tolist()  # type: ignore[no-any-return]


def as_column(column: Any, *name: str) -> Floats:
    array = as_doubles(column, *name)
    if array is None:
        readings = [as_reading(value, row, *name) for row, value in enumerate(items_of(column))]
        return np.array(readings, dtype=np.float64)
    if array.ndim != 1:
        raise InputError("Expected one number in each row of this column, not several.", *name)
    return require_finite(array, *name)


def as_doubles(value: Any, *path: str) -> Floats | None:
    """`value` as doubles, if it is an array of plain numbers. NaN stands for what is masked."""
    array = array_of(value, *path)
    if array is None or array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        return None
    if isinstance(array, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(array), np.nan, np.asarray(array, dtype=np.float64))
    return np.asarray(array, dtype=np.float64, order="C" if array.ndim == 1 else "K")


def starts_with_time(items: Any) -> bool:
    """Whether a list was made of numpy's dates or durations, which pydantic would take for numbers."""
    for item in items if isinstance(items, _LISTS) else ():
        if item is not None:
            cells = item.values() if isinstance(item, dict) else item if isinstance(item, _LISTS) else (item,)
            return not _TIMES.isdisjoint(map(type, cells))
    return False


def require_finite(array: Floats, *column: str) -> Floats:
    flat = array.ravel("K")
    # The quickest pass over the data there is and, unlike `@`, silent on overflow.
    if not math.isfinite(np.vdot(flat, flat)) and np.isinf(flat).any():
        place = np.argwhere(np.isinf(array))[0].tolist()
        raise InputError(f"Expected a finite number, not {array[tuple(place)]}.", *place, *column)
    return array


def as_reading(value: Any, *path: str | int, nan_is_missing: bool = True) -> float | None:
    if is_missing(value) or (nan_is_missing and isinstance(value, float | np.floating) and math.isnan(value)):
        return None
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, _NUMBERS):
        if isinstance(value, str) and (reason := about_limit(value)):
            raise InputError(f"{quoted(value)} {reason}", *path)
        raise InputError(f"Expected a number or null, not {quoted(value)}.", *path)
    if isinstance(value, int) and value.bit_length() > 1023:
        value = math.inf
    if math.isfinite(value):
        return float(value)
    raise InputError(f"Expected a finite number, not {quoted(value)}.", *path)


def _from_json(numbers: list[float | None]) -> Floats:
    limits.OBSERVATIONS.check(len(numbers))
    return np.array(numbers, dtype=np.float64)


@dataclass(frozen=True)
class _ArraySchema:
    gaps: bool

    def __get_pydantic_core_schema__(self, _source: Any, _handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        def list_of(number: core_schema.CoreSchema) -> core_schema.CoreSchema:
            return core_schema.list_schema(core_schema.nullable_schema(number) if self.gaps else number, fail_fast=True)

        finite_numbers = list_of(core_schema.float_schema(strict=True, allow_inf_nan=False))
        return core_schema.json_or_python_schema(
            json_schema=core_schema.no_info_after_validator_function(_from_json, finite_numbers),
            python_schema=core_schema.no_info_wrap_validator_function(
                self._from_python, list_of(core_schema.float_schema(strict=True))
            ),
            serialization=core_schema.plain_serializer_function_ser_schema(with_nulls, return_schema=finite_numbers),
        )

    def _from_python(self, value: Any, each_item: core_schema.ValidatorFunctionWrapHandler) -> Floats:
        numbers = as_doubles(value := only_column(value))
        if numbers is None or numbers.ndim != 1:
            items = items_of(value)
            try:
                numbers = None if starts_with_time(items) else np.array(each_item(items), dtype=np.float64)
            except ValidationError:
                if not isinstance(items, _LISTS) or not any(map(is_missing, items)):
                    raise
                numbers = None
            if numbers is None:
                numbers = np.array([as_reading(item, row) for row, item in enumerate(items)], dtype=np.float64)
        if not self.gaps and (missing := np.isnan(numbers)).any():
            raise InputError("Expected a finite number, not nan or a missing value.", int(missing.argmax()))
        return require_finite(numbers)


# Finite numbers, from a list, an array or a data-frame column.
Numbers = Annotated[Floats, _ArraySchema(gaps=False)]
# The same, where a value may be missing: null on the wire, NaN in the array.
Column = Annotated[Floats, _ArraySchema(gaps=True)]
