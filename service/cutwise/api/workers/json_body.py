"""A JSON body as its model. Parsed, a value takes up to forty times the two bytes that can spell it: count first."""

import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from cutwise.contract import limits
from cutwise.contract.errors import InputError
from cutwise.contract.reading import read_json

M = TypeVar("M", bound=BaseModel)

# Up to these, parsing is cheap, and the model's own refusal names the place.
_MOST_ITEMS = 2_000_000
_MOST_KEYS = 100_000
_SHORT_BYTES, _INLINE_VALUES, _VALUES_PER_RECORD = 256, 2048, 4
_ALL_BUT_PUNCTUATION = bytes(set(range(256)) - set(b'"[]{},'))


def read_body(model: type[M], body: bytes | Path) -> M:
    text = body if isinstance(body, bytes) else body.read_bytes()
    check_size(text)
    # Windows tools start UTF-8 with a byte-order mark.
    return read_json(model, text.removeprefix(BOM_UTF8))


def read_inline(model: type[M], text: bytes) -> M | None:
    """For the event loop: None if the text has many values, or is not short and has a fault, which is slow to word."""
    is_short = len(text) <= _SHORT_BYTES
    if not is_short and text.count(b",") + _VALUES_PER_RECORD * (text.count(b"[") + text.count(b"{")) > _INLINE_VALUES:
        return None
    check_size(text)
    try:
        return model.model_validate_json(text)
    except ValidationError:
        return read_body(model, text) if is_short else None


def check_size(text: bytes) -> None:
    harmless = min(_MOST_ITEMS, limits.JSON_VALUES.value)
    # Counted with those inside strings, the marks are quicker to find and can only be more.
    if len(text) <= harmless or (_count(text, b",[{") <= harmless and _count(text, b":") <= _MOST_KEYS):
        return
    marks = _punctuation(text)
    limits.JSON_VALUES.check(_count(marks, b",[{"))
    # What is malformed in this way could be all closing brackets. The parser stops at the first of them.
    if _count(marks, b"]}") > limits.JSON_VALUES.value:
        return
    items, keys = _widest(marks)
    if items > max(_MOST_ITEMS, 2 * limits.OBSERVATIONS.value):
        raise InputError(limits.OBSERVATIONS.refusal(items))
    if keys > _MOST_KEYS:
        raise InputError(
            f"An object has {keys:,} keys, and none may have over {_MOST_KEYS:,}. Send a column as a list."
        )


def _count(text: bytes, marks: bytes) -> int:
    """Several times as quick as `bytes.count`."""
    every = np.frombuffer(text, np.uint8)
    return sum(int(np.count_nonzero(every == mark)) for mark in marks)


def _punctuation(text: bytes) -> bytes:
    """The brackets and commas that are outside strings."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = text.translate(None, _ALL_BUT_PUNCTUATION).replace(b'""', b"")
    return re.sub(rb'"[^"]*"?', b"", marks)


def _widest(marks: bytes) -> tuple[int, int]:
    """The most items in one list, and the most keys in one object."""
    every = np.frombuffer(marks, np.uint8)
    places = np.flatnonzero(every != ord(",")).astype(np.int32)
    brackets, commas_after = every[places], np.diff(places, append=np.int32(len(marks))) - 1
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    # Sorted by the depth that they lead to, each opening bracket is followed by the ends of its own members.
    order = np.cumsum(2 * opens.astype(np.int8) - 1, dtype=np.int16).argsort(kind="stable")
    starts = np.flatnonzero(opens[order])
    widths = np.add.reduceat(commas_after[order], starts, dtype=np.int32) + 1
    is_list = brackets[order[starts]] == ord("[")
    return int(widths.max(initial=0, where=is_list)), int(widths.max(initial=0, where=~is_list))
