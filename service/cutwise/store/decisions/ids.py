"""The ids by which callers know their cases, and a batch that carries them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Annotated, Any
from unicodedata import normalize

import numpy as np
from pydantic import AfterValidator, Field, PlainValidator, ValidationInfo, WithJsonSchema, field_validator

from cutwise.contract import limits
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.fields import LONGEST_NAME
from cutwise.contract.frames import Frame
from cutwise.contract.labels import Labels
from cutwise.contract.observations import count_of
from cutwise.decision.predict.batch import Batch
from cutwise.store.decisions.writing import as_row
from cutwise.store.rules import StoredRule

_PIECE = 10_000


def as_id(value: Any) -> str:
    """A whole number stands for its digits, and each accent is spelt one way."""
    if type(value) not in (str, int):
        raise InputError(f"Expected text or a whole number as an id, not {quoted(value)}.")
    text = normalize("NFC", str(value))
    if not 0 < len(text) <= LONGEST_NAME:
        raise InputError(f"An id has 1 to {LONGEST_NAME} characters, and this one has {len(text):,}. Correct it.")
    if "\0" in text:
        raise InputError("An id cannot hold a NUL character. Remove it.")
    return text


def _not_too_many(ids: list[str]) -> list[str]:
    limits.OBSERVATIONS.check(len(ids))
    return ids


_SCHEMA = {"type": ["string", "integer"], "minLength": 1, "maxLength": LONGEST_NAME}
CaseId = Annotated[str, PlainValidator(as_id), WithJsonSchema(_SCHEMA)]
CaseIds = Annotated[list[CaseId], Field(fail_fast=True), AfterValidator(_not_too_many)]


class StoredBatch(Batch):
    """Observations to classify with a stored rule."""

    ids: CaseIds | None = None
    """Your own name for each case. With these, the decisions are recorded before the answer is sent."""

    @field_validator("ids")
    @classmethod
    def _one_for_each(cls, ids: list[str] | None, info: ValidationInfo) -> list[str] | None:
        observations = info.data.get("observations")
        if ids is not None and observations is not None and len(ids) != (count := count_of(observations)):
            raise InputError(f"Found {len(ids):,} ids. Give one for each of the {count:,} observations.")
        return ids


def as_rows(rule: StoredRule, ids: Sequence[str], batch: Batch, actions: Sequence[str | None]) -> Iterator[bytes]:
    """Each case with its context and its action, as `record` takes them."""
    segments = [] if batch.segments is None else rule.classifier.segment_index.spelt_as_known(batch.segments)
    require_storable({*segments, *actions})
    stakes = repeat(None) if batch.stakes is None else _items(batch.stakes)
    return map(as_row, ids, _items(batch.observations), segments or repeat(None), stakes, actions)


def require_storable(names: Iterable[str | None]) -> None:
    if any(name and "\0" in name for name in names):
        raise InputError("A segment, action or class whose name holds a NUL character cannot be recorded. Rename it.")


def _items(column: Any) -> Iterable[Any]:
    """As Python's own values, which for a whole file would take several times its memory."""
    if isinstance(column, Frame):
        return (dict(zip(column, row, strict=True)) for row in zip(*map(_items, column.values()), strict=True))
    if isinstance(column, Labels):
        return column.to_list()
    if isinstance(column, np.ndarray):
        return chain.from_iterable(column[at : at + _PIECE].tolist() for at in range(0, len(column), _PIECE))
    return list(column)
