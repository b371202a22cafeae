"""Fields that are JSON lists on the wire and numpy arrays in Python."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

from cutwise.contract import limits
from cutwise.contract.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def with_nulls(array: Floats) -> list[Any]:
    """As lists, with None for NaN."""
    return np.where(np.isnan(array), np.array(None), array).tolist()  # type: ignore[no-any-return]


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
        array = np.asarray(value) if hasattr(value, "__array__") else None
        if array is None or array.ndim != 1 or array.dtype.kind not in "fiu":
            array = each_item(value if array is None else array.tolist())
        numbers = np.ascontiguousarray(array, dtype=np.float64)
        unusable = np.isinf(numbers) if self.gaps else ~np.isfinite(numbers)
        if unusable.any():
            position = int(unusable.argmax())
            raise InputError(f"Expected a finite number, not {numbers[position]}.", position)
        return numbers


# Finite numbers, from a list, an array or a data-frame column.
Numbers = Annotated[Floats, _ArraySchema(gaps=False)]
# The same, where a value may be missing: null on the wire, NaN in the array.
Column = Annotated[Floats, _ArraySchema(gaps=True)]
