"""A problem: the classes, and the terms of the decision between them."""

import math
from typing import Annotated, Any, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from cutwise.contract import limits
from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, listed
from cutwise.contract.fields import Name, Positive, Weight, require_distinct
from cutwise.contract.models import Model
from cutwise.decision.line import Line, line_of
from cutwise.decision.task import Task
from cutwise.decision.terms import Terms
from cutwise.distributions.families import Distribution

# Room for probabilities that were rounded to two places.
_SUM_TOLERANCE = 0.025 + 1e-12

THREE_EVENTS: dict[str, Any] = {
    "classes": [
        {"name": "e1", "distribution": {"family": "normal", "mean": 2, "sd": 1}},
        {"name": "e2", "distribution": {"family": "normal", "mean": 5, "sd": 2}},
        {"name": "e3", "distribution": {"family": "normal", "mean": 8, "sd": 1}},
    ]
}
INSPECTION: dict[str, Any] = {
    "classes": [
        {"name": "sound", "prior": 0.95, "distribution": {"family": "normal", "mean": 3, "sd": 1}},
        {"name": "cracked", "prior": 0.05, "distribution": {"family": "gamma", "shape": 20, "rate": 3}},
    ],
    "actions": ["ship", "scrap"],
    "costs": {"sound": {"ship": 0, "scrap": 4}, "cracked": {"ship": 150, "scrap": 0}},
}


class Class(Model):
    """One of the things that a case may truly be."""

    name: Name
    """The class's name, which is also its action's unless `actions` are given."""
    prior: Weight | None = None
    """How common the class is: a probability, percentage or count. Give it on every class, or on none for equal."""
    distribution: Distribution
    """How the observation is distributed in this class."""
    sample_size: Positive | None = None
    """How many rows the distribution was estimated from, if it was. Tests of drift and of shape allow for it."""


class _Classes(Model):
    classes: Annotated[list[Class], Field(min_length=2)]
    """The classes: two or more, with distinct names."""


class Problem(Terms, _Classes):
    """Classes with their priors and distributions, and what each decision is worth."""

    model_config = ConfigDict(json_schema_extra={"examples": [THREE_EVENTS, INSPECTION]})

    @model_validator(mode="after")
    def _classes_agree(self) -> Self:
        limits.CLASSES.check(len(self.classes), "classes")
        limits.COMPONENTS.check(sum([each.distribution.component_count() for each in self.classes]), "classes")
        require_distinct(self.class_names, "classes")
        return self

    @property
    def class_names(self) -> list[str]:
        return [each.name for each in self.classes]

    def priors(self) -> Floats:
        stated = [each.prior for each in self.classes if each.prior is not None]
        if not stated:
            return np.full(len(self.classes), 1 / len(self.classes))
        if len(stated) < len(self.classes):
            position = [each.prior for each in self.classes].index(None)
            raise InputError(
                "Other classes have a prior. Give one here too, or none at all.", "classes", position, "prior"
            )
        return normalised(stated, "priors", "classes")

    def line(self) -> Line:
        laws = [each.distribution.law() for each in self.classes]
        if len({law.discrete for law in laws}) > 1:
            discrete = listed(name for name, law in zip(self.class_names, laws, strict=True) if law.discrete)
            raise InputError(
                f"{discrete} is discrete and other classes are continuous, so their likelihoods cannot be compared. "
                "Use one kind for all; kde or histogram makes a sample continuous.",
                "classes",
            )
        return line_of(laws, [each.sample_size for each in self.classes])

    def task(self) -> Task:
        """The problem in numbers. Refuses priors and terms that do not fit the classes."""
        return Task(self.payoffs(self.class_names), self.priors(), self.line(), self.criterion, self.order)


def normalised(shares: list[float], what: str, *path: str | int) -> Floats:
    """Counts, odds or percentages as probabilities. Probabilities that miss 1 by far are a typing error."""
    total = math.fsum(shares)
    if max(shares) < 1 and abs(total - 1) > _SUM_TOLERANCE:
        raise InputError(f"The {what} add up to {total:.6g}. Make them add up to 1, or give counts or odds.", *path)
    return np.array(shares) / total
