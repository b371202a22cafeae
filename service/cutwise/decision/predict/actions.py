"""The actions of many observations, kept as codes until they are read."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cutwise.contract.arrays import Indices

NO_ACTION = -1


class Actions(Sequence[str | None]):
    """Reads, compares and prints like a list of names. numpy and pandas take it without making one."""

    __slots__ = ("_codes", "_names")

    def __init__(self, names: NDArray[np.object_], codes: Indices) -> None:
        self._names, self._codes = names, codes

    def tolist(self) -> list[str | None]:
        names: list[str | None] = self._names[self._codes].tolist()
        return names

    def counts(self) -> dict[str | None, int]:
        """How often each action occurs, for those that do."""
        # NO_ACTION's name is the last.
        counts = np.bincount(self._codes - NO_ACTION).tolist()
        return {self._names[code]: count for code, count in enumerate(counts, NO_ACTION) if count}

    @overload
    def __getitem__(self, place: int) -> str | None: ...
    @overload
    def __getitem__(self, place: slice) -> list[str | None]: ...
    def __getitem__(self, place: int | slice) -> Any:
        names = self._names[self._codes[place]]
        return names.tolist() if isinstance(place, slice) else names

    def __len__(self) -> int:
        return len(self._codes)

    def __iter__(self) -> Iterator[str | None]:
        return iter(self.tolist())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._names[self._codes], dtype)

    def __eq__(self, other: object) -> bool:
        return self.tolist() == list(other) if isinstance(other, list | Actions) else NotImplemented

    def __repr__(self) -> str:
        return repr(self.tolist())
