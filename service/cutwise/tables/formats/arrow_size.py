"""What an Arrow file or stream unpacks to, read from the headers of its batches. pyarrow does not tell.

The headers are FlatBuffers tables; the field numbers are those of the format's Message.fbs and File.fbs.
"""

import struct
from collections.abc import Iterator
from typing import Self

from cutwise.contract import limits
from cutwise.tables.formats.refusals import check_unpacked

FILE_MAGIC = b"ARROW1"
STREAM_MAGIC = b"\xff\xff\xff\xff"

_FOOTER_DICTIONARIES, _FOOTER_BATCHES = 2, 3  # Footer
_KIND, _HEADER, _BODY_BYTES = 1, 2, 3  # Message
_DICTIONARY, _BATCH = 2, 3  # kinds of message
_DICTIONARY_DATA = 1  # DictionaryBatch
_ROWS, _NODES, _BUFFERS, _COMPRESSION = 0, 1, 2, 3  # RecordBatch


class _FlatTable:
    def __init__(self, data: bytes, pointer: int) -> None:
        self._data = data
        self._at = pointer + self._read("<I", pointer)
        self._slots = self._at - self._read("<i", self._at)

    def number(self, field: int, layout: str) -> int:
        return self._read(layout, at) if (at := self.place(field)) else 0

    def table(self, field: int) -> Self:
        return type(self)(self._data, self.place(field))

    def structs(self, field: int, layout: str) -> list[tuple[int, ...]]:
        if not (at := self.place(field)):
            return []
        at += self._read("<I", at)
        size = self._read("<I", at) * struct.calcsize(layout)
        if at + 4 + size > len(self._data):
            raise ValueError("a list is longer than the file")
        return list(struct.iter_unpack(layout, self._data[at + 4 : at + 4 + size]))

    def place(self, field: int) -> int:
        """Where a field is; 0 if it is absent."""
        slot = 4 + 2 * field
        offset = self._read("<H", self._slots + slot) if slot < self._read("<H", self._slots) else 0
        return offset and self._at + offset

    def _read(self, layout: str, at: int) -> int:
        return int(struct.unpack_from(layout, self._data, at)[0])


def check_arrow_size(data: bytes) -> None:
    rows = size = 0
    for message, body in _file_messages(data) if data.startswith(FILE_MAGIC) else _stream_messages(data):
        kind = message.number(_KIND, "<B")
        if body + message.number(_BODY_BYTES, "<Q") > len(data):
            raise ValueError("it ends in the middle of a batch")
        if kind not in (_DICTIONARY, _BATCH):
            continue
        batch = message.table(_HEADER) if kind == _BATCH else message.table(_HEADER).table(_DICTIONARY_DATA)
        rows += batch.number(_ROWS, "<Q") if kind == _BATCH else 0
        unpacked = 0
        for offset, length in batch.structs(_BUFFERS, "<QQ"):
            # A compressed buffer begins with its full length.
            stated = struct.unpack_from("<q", data, body + offset)[0] if length and batch.place(_COMPRESSION) else 0
            unpacked += max(length, stated)
        size += max(unpacked, sum(values for values, _ in batch.structs(_NODES, "<QQ")))
    limits.ROWS.check(rows, "file")
    check_unpacked(size)


def _message(data: bytes, at: int) -> tuple[_FlatTable, int] | None:
    """The message at a place and where its body starts; None at the end of a stream."""
    at += 4 if data.startswith(STREAM_MAGIC, at) else 0
    length = int.from_bytes(data[at : at + 4], "little")
    return (_FlatTable(data, at + 4), at + 4 + length) if length else None


def _stream_messages(data: bytes) -> Iterator[tuple[_FlatTable, int]]:
    at = 0
    while found := _message(data, at):
        yield found
        at = found[1] + found[0].number(_BODY_BYTES, "<Q")


def _file_messages(data: bytes) -> Iterator[tuple[_FlatTable, int]]:
    if not data.endswith(FILE_MAGIC):
        raise ValueError("its end is missing")
    footer = _FlatTable(data, len(data) - 10 - int.from_bytes(data[-10:-6], "little"))
    for field in (_FOOTER_DICTIONARIES, _FOOTER_BATCHES):
        for start, header_bytes, _ in footer.structs(field, "<QI4xQ"):
            if not (found := _message(data, start)) or found[1] != start + header_bytes:
                raise ValueError("its footer does not match its batches")
            yield found
