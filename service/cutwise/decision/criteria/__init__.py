"""The ways to say which rule is best. Each is a model with a `choose` method, and a member of `Criterion`."""

from typing import Annotated

from pydantic import Field

from cutwise.decision.criteria.expected_utility import ExpectedUtility
from cutwise.decision.criteria.fixed import Fixed
from cutwise.decision.criteria.optimising import Optimising

Criterion = Annotated[Optimising | Fixed, Field(discriminator="type")]

__all__ = ["Criterion", "ExpectedUtility", "Fixed", "purpose_of"]


def purpose_of(criterion: Criterion) -> Criterion:
    """A fixed rule was chosen for its cost, unless it says otherwise."""
    return criterion.chosen_for or ExpectedUtility() if isinstance(criterion, Fixed) else criterion
