"""How censored readings are written: a sign and a detection limit, as in <0.05."""

import re
from typing import Any

# Negative for below the limit. 1 and -1 include the limit itself, and a known reading has 0.
SIGNS = {"<=": -1, "=<": -1, ">=": 1, "=>": 1, "<": -2, ">": 2, "\uff1c": -2, "\uff1e": 2}
SIGNS |= dict.fromkeys("≤≦⩽", -1) | dict.fromkeys("≥≧⩾", 1)
SIGN = "|".join(SIGNS)
NOT_TAKEN = "is a censored reading. Only a rule's feature may have those."

_READING = re.compile(rf"\s*({SIGN})?\s*([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)\s*")
_WITHOUT_LIMIT = re.compile(
    rf"['\"(]?({SIGN}|&[lg][te];|[lg][te]\b).*|n[./]? ?[dq]\.?|b[dq]l|[ab]lo?[dq]|[lu]?lo[dq]"
    r"|(below|above|under|over|less|more)\b.*|(not |non-?|un)(detect|quantif).*",
    re.IGNORECASE,
)
_WRITTEN = {-2: "<", -1: "<=", 1: ">=", 2: ">"}


def written(limit: float, sign: int) -> str:
    return _WRITTEN[sign] + repr(float(limit)).removesuffix(".0")


def parsed(cell: Any) -> tuple[float, int] | None:
    """The number and the sign of text such as "<0.05" or "0.3"."""
    match = isinstance(cell, str) and _READING.fullmatch(cell)
    return (float(match[2]), SIGNS.get(match[1], 0)) if match else None


def is_censored(cell: Any) -> bool:
    return bool((found := parsed(cell)) and found[1])


def about_limit(text: str) -> str | None:
    """Why text that speaks of a detection limit, such as <LOD or ND, is no reading."""
    if is_censored(text):
        return NOT_TAKEN
    if not _WITHOUT_LIMIT.fullmatch(text.strip()):
        return None
    return (
        "seems to mean a reading beyond a detection limit, but does not give the limit as a plain number. Write it as "
        "in <0.05 or >500. Leaving such readings out would bias the result."
    )
