"""What a Parquet file unpacks to, read from its footer and page headers. pyarrow would have to unpack it.

Both are Thrift structures in the compact protocol; the field numbers are those of the format's parquet.thrift.
"""

from typing import Any

from cutwise.contract import limits
from cutwise.tables.formats.refusals import check_unpacked

_SCHEMA, _ROWS, _ROW_GROUPS = 2, 3, 4  # FileMetaData
_TYPE_LENGTH = 2  # SchemaElement
_COLUMNS, _GROUP_ROWS = 1, 3  # RowGroup
_COLUMN_DETAILS = 3  # ColumnChunk
_TYPE, _VALUES, _PACKED_BYTES, _DATA_START, _DICTIONARY_START = 1, 5, 7, 9, 11  # ColumnMetaData
_PAGE_UNPACKED, _PAGE_PACKED, _DATA_PAGES, _DICTIONARY_PAGE = 2, 3, (5, 8), 7  # PageHeader
# Bytes per value of boolean, int32, int64, int96, float, double and byte array. The last type states its own.
_WIDTHS = (1, 4, 8, 12, 4, 8, 4)
_NEGATIVE = 2**63


def check_parquet_size(data: bytes) -> None:
    footer = _Thrift(data, len(data) - 8 - int.from_bytes(data[-8:-4], "little")).structure()
    groups = footer.get(_ROW_GROUPS, [])
    limits.ROWS.check(max(footer[_ROWS], sum(group[_GROUP_ROWS] for group in groups)), "file")
    fixed_widths = [element.get(_TYPE_LENGTH, 0) for element in footer[_SCHEMA] if _TYPE in element]
    size = pages = 0
    for group in groups:
        for chunk, fixed_width in zip(group[_COLUMNS], fixed_widths, strict=True):
            column = chunk[_COLUMN_DETAILS]
            reader = _Thrift(data, column.get(_DICTIONARY_START) or column[_DATA_START])
            end, unpacked, values = reader.at + column[_PACKED_BYTES], 0, 0
            while reader.at < end:
                page = reader.structure()
                if max(_whole_numbers(page)) >= _NEGATIVE:
                    raise ValueError("a page has a negative size")
                reader.at += page[_PAGE_PACKED]
                unpacked += page[_PAGE_UNPACKED]
                values += sum(page[kind][1] for kind in _DATA_PAGES if kind in page)
                unpacked = max(unpacked, page[_DICTIONARY_PAGE][1] if _DICTIONARY_PAGE in page else 0)
                pages += 1
                if pages > len(data):
                    raise ValueError("its columns overlap")
            width = (*_WIDTHS, fixed_width)[column[_TYPE]]
            size += max(unpacked, width * max(values, column[_VALUES], group[_GROUP_ROWS]))
    check_unpacked(size)


def _whole_numbers(page: dict[int, Any]) -> list[int]:
    """The sizes and counts in a page's header. Its checksum may be negative."""
    details = [value for kind in (*_DATA_PAGES, _DICTIONARY_PAGE) for value in page.get(kind, {}).values()]
    return [page[_PAGE_PACKED], page[_PAGE_UNPACKED], *(value for value in details if isinstance(value, int))]


class _Thrift:
    """Reads structures as dicts by field number. A negative number is read as a huge one."""

    def __init__(self, data: bytes, at: int) -> None:
        self._data, self.at = data, at

    def structure(self) -> dict[int, Any]:
        fields, number = {}, 0
        while head := self._byte():
            number = number + (head >> 4) if head >> 4 else self._varint() >> 1
            fields[number] = head & 15 == 1 if head & 15 in (1, 2) else self._value(head & 15)
        return fields

    def _value(self, kind: int) -> Any:
        match kind:
            case 1 | 2 | 3:  # a boolean in a list, or a byte
                return self._byte()
            case 4 | 5 | 6:  # integers, in zigzag form
                zigzag = self._varint()
                return ((zigzag >> 1) ^ -(zigzag & 1)) % 2**64
            case 7 | 8:  # a double, or bytes
                length = 8 if kind == 7 else self._varint()
                self.at += length
                return None
            case 9 | 10:  # a list or a set
                head = self._byte()
                count = self._varint() if head >> 4 == 15 else head >> 4
                if count > len(self._data):
                    raise ValueError("a list is longer than the file")
                return [self._value(head & 15) for _ in range(count)]
            case 12:
                return self.structure()
        raise ValueError("its metadata is damaged")

    def _byte(self) -> int:
        self.at += 1
        return self._data[self.at - 1]

    def _varint(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self._byte()
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise ValueError("its metadata is damaged")
