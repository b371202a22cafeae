"""Laws of one kind as a single law whose parameters are columns, so that it gives a row for each."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from cutwise.distributions.law import Law
from cutwise.distributions.laws.truncated import Truncated
from cutwise.distributions.numerics.stable import BLOCK

# Fewer laws of one kind are quicker one by one.
FEWEST_STACKED = 5


def kind_of(law: Law) -> Hashable:
    """Equal for laws that can be stacked, and None for one that cannot."""
    if isinstance(law, Truncated):
        return (kind := kind_of(law.whole)) and (Truncated, kind)
    return (type(law), *_parameters(law)) if isinstance(law, BaseModel) else None


def stacked(laws: Sequence[Any]) -> Any:
    first = laws[0]
    names = ["lower", "upper", "below", "kept", "above"] if isinstance(first, Truncated) else _parameters(first)
    table = np.array([[getattr(law, name) for law in laws] for name in names], float)
    columns: Any = dict(zip(names, table[..., None], strict=True))
    if isinstance(first, Truncated):
        return Truncated(stacked([law.whole for law in laws]), **columns)
    return first.model_construct(**columns)


def points_at_once(count: int) -> int:
    """So many keep the tables of a stack of `count` laws in the processor's cache."""
    return max(2 * BLOCK // count, 16)


def _parameters(law: Any) -> list[str]:
    return [name for name, value in vars(law).items() if isinstance(value, (int, float)) and name[0] != "_"]
