"""Features that are text, as numbers: a grade by its rank, and a category by indicators (treatment coding)."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from cutwise.contract import limits
from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.censored import Censored, numbers_of
from cutwise.contract.errors import Fault, InputError, listed, quoted, unknown
from cutwise.contract.fields import Name, require_distinct
from cutwise.contract.frames import Frame
from cutwise.contract.labels import MISSING, UNKNOWN, Categories, ClassName, NameIndex, label_text
from cutwise.contract.models import Model, Notice, Range, omitted
from cutwise.contract.observations import Sent
from cutwise.decision.predict.censored import as_readings, censored_in
from cutwise.decision.predict.features import as_array, columns_of, place_of

# Indicators take far more memory than the text that they stand for.
_CELLS_PER_ROW_ALLOWED = 20
_DIGIT = re.compile(r"\d")


def _as_labels(names: list[str]) -> list[str]:
    texts = [label_text(name) or "" for name in names]
    if "" in texts:
        raise InputError("A blank stands for a missing reading. Remove it.", texts.index(""))
    require_distinct(texts)
    return texts


NamesByFeature = dict[
    Name, Annotated[list[ClassName], Field(min_length=1, max_length=1000, fail_fast=True), AfterValidator(_as_labels)]
]


class TextFeatures(Model):
    categories: NamesByFeature | None = omitted()
    """For each feature whose values are names without an order, such as a site: those names. The first is the
    reference, and a score has a term for each of the others, which is 1 or 0. A fit finds them in a column of text;
    give them to choose the reference, or where they are numbers."""
    grades: NamesByFeature | None = omitted()
    """For each feature that is read in grades: their names in ascending order, as in `{"stain": ["low", "mid",
    "high"]}`. They count as 1, 2, 3 and so on, which is the scale of thresholds and weights."""


class Coded(NamedTuple):
    values: Floats | Censored
    """Laid out as by `as_array`. An unknown name is missing."""
    unknown_rows: list[int]
    warnings: list[Notice]


@dataclass(frozen=True)
class Coding:
    """How observations become the numbers that distributions and scores take."""

    features: list[str] | None = None
    categories: Mapping[str, list[str]] = field(default_factory=dict)
    grades: Mapping[str, list[str]] = field(default_factory=dict)

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """For each feature that is text."""
        return {**self.categories, **self.grades}

    @cached_property
    def terms(self) -> list[str] | None:
        """What each number of a coded row is: a feature or, as in "site = north", an indicator."""
        if not self.categories:
            return self.features
        return [
            term
            for feature in self.features or ()
            for term in [f"{feature} = {name}" for name in self.indicated(feature).values()] or [feature]
        ]

    def indicated(self, feature: str) -> dict[int, str]:
        """The categories that have a term, by position. One that is alone has a constant term."""
        names = self.categories.get(feature, [])
        return dict(list(enumerate(names))[len(names) > 1 :])

    @property
    def fields(self) -> dict[str, Any]:
        """As a problem or a fit states it."""
        return {"features": self.features, "categories": self.categories or None, "grades": self.grades or None}

    def of_one(self, feature: str) -> "Coding":
        own = ({feature: each[feature]} if feature in each else {} for each in (self.categories, self.grades))
        return Coding([feature], *own)

    def check(self, valid_range: Range | None) -> None:
        lower, upper = (valid_range or Range()).ends
        for kind, stated in ("categories", self.categories), ("grades", self.grades):
            for feature, names in stated.items():
                if feature not in (self.features or ()):
                    detail = unknown("feature", feature, self.features) if self.features else "Name it in features."
                    raise InputError(detail, kind, feature)
                if feature in self.categories and feature in self.grades:
                    raise InputError(f"{quoted(feature)} has both categories and grades. Keep one.", "grades", feature)
                least, most = (1, len(names)) if kind == "grades" else (0, 1)
                if least < lower or most > upper:
                    raise InputError(
                        f"valid_range applies to every feature, and the {kind} of {quoted(feature)} count as {least} "
                        f"to {most}. Widen it to hold those, or remove it.",
                        "valid_range",
                    )
        if self.categories and (count := len(self.terms or ())) > limits.FEATURES.value:
            detail = f"Each category but the first counts as a feature. {limits.FEATURES.refusal(count)}"
            raise InputError(detail, "features")

    def read(self, observations: Sent, *, refuses_unknown: bool = False) -> Coded:
        """Errors point into the observations: call it `within` their field's name."""
        if isinstance(observations, Censored) and not self.names:
            return Coded(observations if observations.signs.any() else observations.values, [], [])
        if not self.names:
            try:
                return Coded(as_array(observations, self.features), [], [])
            except InputError:
                if (readings := censored_in(observations, self.features)) is None:
                    raise
                return Coded(readings, [], [])
        columns = columns_of(observations, self.features or [])
        count, width = len(next(iter(columns.values()))), len(self.terms or ())
        if count * width > (most := _CELLS_PER_ROW_ALLOWED * limits.ROWS.value):
            raise InputError(
                f"With a term for each category, these rows make {count * width:,} numbers, and the limit is "
                f"{most:,}. Send fewer rows, or merge categories."
            )
        values, signs, start = np.empty((width, count)), np.zeros((width, count), dtype=np.int8), 0
        unknown_rows: list[int] = []
        warnings = []
        for feature, column in columns.items():
            own = values[start : (start := start + (len(self.indicated(feature)) or 1))]
            try:
                if feature not in self.names:
                    if isinstance(readings := as_readings(column, feature), Censored):
                        own[0], signs[start - 1] = readings.values, readings.signs
                    else:
                        own[0] = readings
                    continue
                positions, strangers = self._positions(feature, column, refuses_unknown)
            except InputError as error:
                error.faults = [_placed(fault, observations, feature, list(columns)) for fault in error.faults]
                raise
            own[:] = positions + 1 if feature in self.grades else positions == self._indicators[feature]
            own[:, positions < 0] = np.nan
            if strangers:
                rows = np.flatnonzero(positions == UNKNOWN).tolist()
                detail = f"The rule does not know the {quoted(feature)} of {len(rows):,} rows: {listed(strangers)}."
                warnings.append(Notice(code="unknown_categories", detail=f"{detail} They count as missing."))
                unknown_rows += rows
        coded = Censored(values.T, signs.T) if signs.any() else values.T
        return Coded(coded[:, 0] if width == 1 else coded, unknown_rows, warnings)

    def decoded(self, values: Floats | Censored) -> Sent:
        """The observations that `read` gives these values for."""
        if not self.names:
            return values
        frame, rows, end = Frame(), values[:, None] if values.ndim == 1 else values, 0
        for feature in self.features or ():
            start, end = end, end + (len(self.indicated(feature)) or 1)
            if feature in self.names:
                own = numbers_of(rows[:, start:end])
                positions = own[:, 0] - 1 if feature in self.grades else own @ self._indicators[feature][:, 0]
                frame[feature] = Categories(self.names[feature], np.nan_to_num(positions, nan=MISSING).astype(np.intp))
            else:
                frame[feature] = rows[:, start]
        return frame

    @cached_property
    def _indicators(self) -> dict[str, Indices]:
        return {feature: np.array([*self.indicated(feature)])[:, None] for feature in self.categories}

    @cached_property
    def indexes(self) -> dict[str, NameIndex]:
        return {feature: NameIndex(names) for feature, names in self.names.items()}

    def _positions(self, feature: str, column: Any, refuses_unknown: bool) -> tuple[Indices, list[str]]:
        """Each row's place among the feature's names, or MISSING or UNKNOWN; and the names that are unknown."""
        index = self.indexes[feature]
        if (found := index.exact_positions(column)) is not None:
            return found, []
        labels = Categories.of(column)
        strangers = {code: name for code, name in enumerate(labels.names) if index.position(name) == UNKNOWN}
        # A number among words is a rank, or a row in the wrong order, and no new category.
        takes_numbers = not labels.originals or any(map(_DIGIT.search, index.names))
        for code, name in strangers.items():
            if refuses_unknown or not (takes_numbers or isinstance(labels.originals[code], str)):
                kind = "grade" if feature in self.grades else "category"
                detail = unknown(f"{kind} of {quoted(feature)}:", name, index.names)
                raise InputError(detail, int(np.argmax(labels.codes == code)))
        return index.positions_of(labels), list(strangers.values())


def _placed(fault: Fault, observations: Sent, feature: str, features: list[str]) -> Fault:
    row = fault.path[0] if fault.path else None
    path = place_of(observations, row, feature, features) if isinstance(row, int) else (feature,)
    return Fault(path, fault.detail)
