"""Labels as users send them (text, numbers, truth values, data-frame columns), and the classes that they name."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema

from cutwise.contract import limits
from cutwise.contract.arrays import Indices
from cutwise.contract.errors import InputError, listed, quoted, unknown, within
from cutwise.contract.fields import LONGEST_NAME, Name
from cutwise.contract.frames import array_of, is_missing, only_column

Codes = NDArray[np.signedinteger[Any]]

MISSING, UNKNOWN = -1, -2
# Labels that differ in padding or letter case merge later, so a column may hold more spellings than classes.
SPELLINGS_PER_CLASS = 10
_FEW_LABELS = 16
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of labels: its distinct names, and each row's position among them, or -1 where it has none."""

    names: list[str]
    codes: Codes
    originals: Sequence[Any] = ()
    """Each name as the caller gave it: 1 for "1", True for "true"."""

    limit: ClassVar[limits.SizeLimit] = limits.CLASSES

    @classmethod
    def require_few(cls, spellings: int) -> None:
        if spellings > SPELLINGS_PER_CLASS * cls.limit.value:
            raise InputError(f"{cls.limit.refusal(spellings)} Is this the column that holds the {cls.limit.counts}?")

    @classmethod
    def coded(cls, spellings: Sequence[Any], codes: NDArray[np.integer[Any]]) -> Self:
        """From distinct raw labels and each row's position among them. Spellings of one name are merged."""
        texts = []
        for position, spelling in enumerate(spellings):
            try:
                texts.append(label_text(spelling))
            except InputError as error:
                raise InputError(str(error), int(np.argmax(codes == position))) from None
        names = [text for text in dict.fromkeys(texts) if text is not None]
        cls.require_few(len(names))
        position_of = {name: position for position, name in enumerate(names)}
        codes = _recoded(codes, [MISSING if text is None else position_of[text] for text in texts])
        first_spelling = dict(zip(texts[::-1], spellings[::-1], strict=True))
        return cls(names, codes, [first_spelling[name] for name in names])

    @classmethod
    def of(cls, column: Any) -> "Labels":
        """From a list, an array, or a pandas or polars column."""
        if isinstance(column, Labels):
            return column
        column = only_column(column)
        if hasattr(column, "eq_missing") and not column.dtype.is_numeric() and not column.dtype.is_nested():
            return cls._from_polars(column)
        if hasattr(column, "factorize") and column.dtype.kind not in "biuf":
            codes, spellings = column.factorize()
            return cls.coded(list(spellings), codes)
        if (array := array_of(column)) is not None and array.ndim == 1:
            return cls._from_array(array)
        if not isinstance(column, list | tuple):
            raise InputError(f"Expected a list with one label for each row, not {quoted(column)}.")
        return cls._from_list(column)

    @classmethod
    def _from_list(cls, items: Sequence[Any]) -> Self:
        distinct = defaultdict[Any, int](count().__next__)
        try:
            codes = np.fromiter(map(distinct.__getitem__, items), np.int32, len(items))
        except TypeError:
            row = next(row for row, item in enumerate(items) if isinstance(item, Iterable) and type(item) is not str)
            raise InputError(_not_a_label(items[row]), row) from None
        # To a dict, True is 1.
        if (0 in distinct or 1 in distinct) and bool in (kinds := set(map(type, items))) and kinds & {int, float}:
            return cls._from_list([label_text(item) if type(item) is bool else item for item in items])
        return cls.coded(list(distinct), codes)

    @classmethod
    def _from_array(cls, array: NDArray[Any]) -> Self:
        """Comparing with each of a few labels is much quicker than hashing every row."""
        if array.dtype.kind not in "biufU" or isinstance(array, np.ma.MaskedArray):
            return cls._from_list(array.tolist())
        common = np.unique(array[:: len(array) // 1000 + 1])[:_FEW_LABELS]
        codes = _coded_by((array == label for label in common), len(array))
        if not len(array) or codes.min() > MISSING:
            return cls.coded(list(common), codes)
        others = np.flatnonzero(codes == MISSING)
        rare, positions = np.unique(array[others], return_inverse=True)
        all_codes = codes.astype(np.int32)
        all_codes[others] = positions + len(common)
        return cls.coded([*common, *rare], all_codes)

    @classmethod
    def _from_polars(cls, column: Any) -> Self:
        spellings = column.unique(maintain_order=False).drop_nulls().to_list()
        if len(spellings) > _FEW_LABELS:
            return cls._from_list(column.to_list())
        return cls.coded(spellings, _coded_by((column.eq_missing(each).to_numpy() for each in spellings), len(column)))

    def __len__(self) -> int:
        return len(self.codes)

    def to_list(self) -> list[str | None]:
        return list(np.array([*self.names, None], dtype=object)[self.codes])

    def refuse_slips(self, kind: str) -> Self:
        """Where letter case does not matter. A slip would silently make a group of its own."""
        spellings: dict[str, str] = {}
        for position, name in enumerate(self.names):
            other = spellings.setdefault(without_slips(name), name)
            if other.casefold() != name.casefold():
                detail = f"{listed([other, name])} look like one {kind}. Use one spelling, or names that differ more."
                raise InputError(detail, int(np.argmax(self.codes == position)))
        return self

    def spelt_as(self, named: Iterable[str]) -> list[str]:
        """Each name's class: the one of `named` that it matches, exactly or else in any letter case, or itself."""
        named = list(dict.fromkeys(named))
        classes = [matching(name, named) or name for name in self.names]
        spellings: dict[str, list[str]] = {}
        for name in classes:
            if name not in named:
                spellings.setdefault(name.casefold(), []).append(name)
        for alike in spellings.values():
            if len(alike) > 1:
                raise InputError(
                    f"The labels {listed(sorted(alike))} differ only in letter case. List one of them in `classes` "
                    "to merge them, or each of them to keep them apart."
                )
        return classes

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, _handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        return core_schema.json_or_python_schema(
            json_schema=core_schema.no_info_after_validator_function(_from_json, core_schema.list_schema()),
            python_schema=core_schema.no_info_plain_validator_function(cls.of),
            serialization=core_schema.plain_serializer_function_ser_schema(cls.to_list),
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, _schema: core_schema.CoreSchema, _handler: GetJsonSchemaHandler) -> Any:
        return {"type": "array", "items": {"type": ["string", "number", "boolean", "null"]}}


class SegmentLabels(Labels):
    """A column that names each case's segment."""

    limit = limits.SEGMENTS


class Categories(Labels):
    """A column of a feature that is text. It may hold as many names that a rule does not know as there are rows."""

    limit = limits.ROWS


class NameIndex:
    """Known names, such as a rule's segments or a feature's categories, which cases spell as they do labels."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.labels = list(names), [label_text(name) or name for name in names]
        self._exact = {label: position for position, label in enumerate(self.labels)}
        folded = {label.casefold(): position for position, label in enumerate(self.labels)}
        # Not if letter case is all that parts two names, as it is for the genotypes Aa and aa.
        self.ignores_case = len(folded) == len(names)
        self._folded = folded if self.ignores_case else {}

    def position(self, label: str) -> int:
        return self._exact.get(label, self._folded.get(label.casefold(), UNKNOWN))

    def positions_of(self, labels: Labels) -> Indices:
        """Each row's place among the names, or else MISSING or UNKNOWN."""
        return np.array([*map(self.position, labels.names), MISSING])[labels.codes]

    def exact_positions(self, column: Any) -> Indices | None:
        """The same for a list in which every name is known and spelt as here. That spares coding it."""
        if isinstance(column, list) and {*map(type, column)} <= {str} and self._exact.keys() >= {*column}:
            return np.array([self._exact[name] for name in column], dtype=np.intp)
        return None


def label_text(label: Any) -> str | None:
    """The class that a label names, or None if it is missing."""
    if isinstance(label, bool | np.bool_):
        return "true" if label else "false"
    if is_missing(label):
        return None
    if isinstance(label, float | np.floating):
        if math.isinf(label):
            raise InputError(_not_a_label(float(label)))
        return None if math.isnan(label) else str(int(label) if float(label).is_integer() else label)
    if isinstance(label, np.timedelta64) or not isinstance(label, str | int | np.integer | Decimal):
        raise InputError(_not_a_label(label))
    text = str(label).strip()
    if len(text) > LONGEST_NAME:
        raise InputError(f"The label {quoted(text)} is longer than {LONGEST_NAME} characters. Shorten it.")
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text or None


def matching(label: str, classes: Sequence[str]) -> str | None:
    """The class that a label stands for: the same text, or else the same in another letter case."""
    if label in classes:
        return label
    folded = (label_text(label) or "").casefold()
    alike = [name for name in classes if (label_text(name) or "").casefold() == folded]
    if len(alike) > 1:
        raise InputError(f"The label {quoted(label)} could stand for any of {listed(alike)}. Use one spelling.")
    return alike[0] if alike else None


def without_slips(name: str) -> str:
    """The same for names that differ only in letter case, spacing, a stray full stop, or letters in full width."""
    spaced = unicodedata.normalize("NFKC", name).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(spaced.split()).rstrip(".,;:。 ").casefold()


def positive_class(positive: str | None, classes: list[str]) -> str | None:
    with within("positive"):
        name = None if positive is None else matching(positive, classes)
        if positive is not None and name is None:
            raise InputError(unknown("class", positive, classes))
    return name


def as_name(label: Any) -> Any:
    """A class may be named by its label, such as 1 or true."""
    return label if isinstance(label, str) else label_text(label)


ClassName = Annotated[Name, BeforeValidator(as_name)]


def _from_json(items: list[Any]) -> Labels:
    limits.OBSERVATIONS.check(len(items))
    labels = Labels.of(items)
    for row in np.flatnonzero(labels.codes == MISSING).tolist():
        if isinstance(items[row], float):
            raise InputError(_not_a_label(items[row]), row)
    return labels


def _not_a_label(label: Any) -> str:
    return f"Expected text, a finite number, true, false or null as a label, not {quoted(label)}."


def _coded_by(matches: Iterable[NDArray[np.bool_]], rows: int) -> Codes:
    codes = np.full(rows, MISSING, dtype=np.int8)
    for position, match in enumerate(matches, 1):
        codes += match.view(np.int8) * np.int8(position)
    return codes


def _recoded(codes: NDArray[np.integer[Any]], new_codes: list[int]) -> Codes:
    kind = np.int8 if max(new_codes, default=0) <= np.iinfo(np.int8).max else np.int32
    if new_codes == list(range(len(new_codes))):
        return codes.astype(kind, copy=False)
    return np.asarray(np.array([*new_codes, MISSING], dtype=kind)[codes])
