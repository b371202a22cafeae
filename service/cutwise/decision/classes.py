"""A problem's classes."""

from typing import Annotated

from pydantic import Field

from cutwise.contract import limits
from cutwise.contract.errors import InputError
from cutwise.contract.fields import Name, Positive, Weight
from cutwise.contract.models import Model
from cutwise.contract.shares import require_shares
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.multivariate.scores import OwnScore
from cutwise.distributions.families.multivariate import (
    AnyDistribution,
    Independent,
    MultivariateEmpirical,
    MultivariateNormal,
)

JOINT = (Independent, MultivariateNormal)


class Class(Model):
    """One of the things that a case may truly be."""

    name: Name
    """The class's name, which is also its action's unless `actions` are given."""
    prior: Weight | None = None
    """How common the class is: a probability, percentage or count. Give it on every class, or on none for equal."""
    distribution: AnyDistribution
    """How the observation is distributed in this class; with the problem's own `score`, how that is."""
    sample_size: Positive | None = None
    """How many rows the distribution was estimated from, if it was. Tests of drift and of shape allow for it."""

    @property
    def labelled_rows(self) -> float:
        """The rows that tell this class from the others. A gauge and a specification do that for a `measured` one."""
        return 0.0 if self.distribution.family == "measured" else self.sample_size or 0.0


Classes = Annotated[list[Class], Field(min_length=2, fail_fast=True)]


def check_shares(shares: list[float | None], items: str, field: str) -> None:
    if limits.are_lifted():
        return
    stated = [share for share in shares if share is not None]
    if len(stated) == len(shares):
        require_shares(stated, f"The {field}s", (items,))
    elif stated:
        detail = f"Other {items} have a {field}. Give one here too, or none at all."
        raise InputError(detail, items, shares.index(None), field)


def check_score_samples(classes: list[Class], score: OwnScore | None) -> None:
    """A score with several formulas goes with samples of as many values, and only with those."""
    count = len(score.formulas) if isinstance(score, DiscriminantScore) else 1
    if count not in (1, len(classes) - 1):
        detail = f"Found {count} formulas. Give one, or one for each class after the first."
        raise InputError(detail, "score", "formulas")
    for position, each in enumerate(classes):
        own, place = each.distribution, ("classes", position, "distribution")
        if isinstance(own, MultivariateEmpirical) != (count > 1):
            detail = (
                "This score has several formulas. Give every class the family multivariate_empirical."
                if count > 1
                else "multivariate_empirical takes several features, and a score with several formulas. For one "
                "reading or one score, use empirical."
            )
            raise InputError(detail, *place, "family")
        if isinstance(own, MultivariateEmpirical) and own.width != count:
            raise InputError(f"Found {own.width} values. Give {count}, one for each formula.", *place, "values", 0)
