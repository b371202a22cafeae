"""Which features of labelled rows are categories, and what their names are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError, listed, quoted, within
from cutwise.contract.frames import Frame, is_missing, items_of
from cutwise.contract.labels import Categories, Labels, without_slips
from cutwise.contract.models import Notice
from cutwise.contract.observations import Sent, may_hold_text
from cutwise.decision.predict.coding import Coding, TextFeatures
from cutwise.decision.predict.features import columns_of, default_features, features_of
from cutwise.fitting.data.rows import Rows

_MOST_CATEGORIES, _LEAST_CASES_PER_CATEGORY = 100, 2
_FIRST_LOOK, _RARE_CASES = 100, 3

_DIGITS = r"[-+\u2212]?[.,]?\d[\d.,'\s]*(e[-+]?\d+)?"
_NUMBER = re.compile(rf"[<>≤≥=~\s]*({_DIGITS}|[-+]?inf)", re.IGNORECASE)
# As 12 mg, 5% and $4.20, but not 1st or 65+.
_AMOUNT = rf"([^\w\s]+|[A-Z]{{3}}\s)?\s*{_DIGITS}(?!(st|nd|rd|th|\+)$)\D*"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = rf"(\d+[-/.]\d+[-/.]\d|\d{{4}}[-/]\d\d?$|\d+:\d\d|\d+[-\s.]*{_MONTH}|{_MONTH}[-\s.]+\d).*"
_QUANTITY = re.compile(f"{_AMOUNT}|{_DATE}", re.IGNORECASE)


def are_categories(names: Sequence[str]) -> bool:
    """Not if any is a number or a bound on one, since the rest are then slips; nor if most are amounts or dates."""
    if any(map(_NUMBER.fullmatch, names)):
        return False
    return 2 * sum(_QUANTITY.fullmatch(name) is not None for name in names) < len(names)


def coding_of(values: Sent, features: list[str] | None, text: TextFeatures, weights: Floats | None) -> Coding:
    """With the categories of each column of text for which none are stated. Errors point into the request."""
    stated = Coding(features or features_of(values), text.categories or {}, text.grades or {})
    if not stated.features and len(stated.names) == 1:
        return replace(stated, features=list(stated.names))
    if not may_hold_text(values):
        return stated
    features = stated.features or default_features(1)
    with within("values"):
        columns = columns_of(values, features)
    categories = dict(stated.categories)
    for feature, column in columns.items():
        try:
            labels = Categories.of(column) if feature not in stated.names and _starts_with_text(column) else None
        except InputError:
            # Reading the rows will point at the cell.
            continue
        if labels and are_categories(labels.names):
            cases = max(len(labels), 0 if weights is None else np.nansum(weights))
            categories[feature] = _names(feature, labels, cases)
    return replace(stated, features=features, categories=categories) if categories else stated


def narrowed(coding: Coding, values: Floats | Censored, used: Mask) -> tuple[Coding, Floats | Censored]:
    """Without the categories that no row in use has, which the rule would take for the reference."""
    columns = coding.decoded(values)
    assert isinstance(columns, Frame)
    categories = {
        feature: [names[code] for code in np.flatnonzero(np.bincount(columns[feature].codes[used]))] or names
        for feature, names in coding.categories.items()
    }
    if categories == coding.categories:
        return coding, values
    coding = replace(coding, categories=categories)
    return coding, coding.read(columns).values


def rare_categories(rows: Rows) -> Iterator[Notice]:
    """A slip of the keyboard is a category of its own, whose weight rests on a row or two."""
    coding, total = rows.coding, rows.sizes.sum()
    if not coding.categories:
        return
    sums = dict(zip(coding.terms or (), np.sum([own.counts @ own.values for own in rows.samples], 0), strict=True))
    for feature, names in coding.categories.items():
        uses = {name: sums[f"{feature} = {name}"] for name in coding.indicated(feature).values()}
        uses.setdefault(names[0], total - sum(uses.values()))
        usual = {name.casefold(): name for name in names if uses[name] > _RARE_CASES}
        found = []
        for name in names if usual else ():
            if uses[name] <= _RARE_CASES:
                alike = get_close_matches(name.casefold(), usual, 1) or [
                    own for own in usual if own[0] == name.casefold()
                ]
                found.append(quoted(name) + (f" (a slip for {quoted(usual[alike[0]])}?)" if alike else ""))
        if found:
            yield Notice(
                code="rare_categories",
                detail=f"In {quoted(feature)}, these have {_RARE_CASES} cases or fewer, too few to give each a weight: "
                f"{', '.join(found)}. Correct any that is misspelt, and merge the others.",
            )


def _names(feature: str, labels: Labels, cases: float) -> list[str]:
    """The commonest first, as the reference, and the rest sorted."""
    names = labels.names
    if len(names) > min(_MOST_CATEGORIES, max(cases / _LEAST_CASES_PER_CATEGORY, 2)):
        raise InputError(
            f"{quoted(feature)} has {len(names):,} different texts in {cases:,.0f} rows, such as {listed(names[:3])}: "
            "too many for categories. If it is an id, leave it out. Otherwise merge the rare ones, or list them all in "
            "categories.",
            "features",
        )
    spellings: dict[str, str] = {}
    for name in sorted(names):
        if (other := spellings.setdefault(without_slips(name), name)) != name:
            raise InputError(
                f"In {quoted(feature)}, {listed([other, name])} look like one category. Use one spelling, or list the "
                "names in categories: each to keep them apart or, if they differ in letter case, one to merge them.",
                "categories",
            )
    uses = dict(zip(names, np.bincount(labels.codes[labels.codes >= 0], minlength=len(names)).tolist(), strict=True))
    reference = max(sorted(names), key=uses.__getitem__)
    return [reference, *sorted({*names} - {reference})]


def _starts_with_text(column: Any) -> bool:
    """A quick look, which spares a column of numbers from being read as names."""
    if isinstance(column, Labels | Censored):
        return isinstance(column, Labels)
    for cells in column[:_FIRST_LOOK], column:
        if present := [cell for cell in items_of(cells) if not is_missing(cell) and cell == cell]:
            return all(isinstance(cell, str | bool | np.bool_) and not _NUMBER.fullmatch(str(cell)) for cell in present)
    return False
