"""What the models of several features add to a fit's request and answer."""

from typing import Annotated

from pydantic import Field

from cutwise.contract.fields import Count
from cutwise.contract.models import Model, Result


class PiecewiseFields(Model):
    max_planes: Annotated[Count, Field(ge=1, le=100)] | None = None
    """With `piecewise`: the most planes to add. Default: 10."""


class PlaneReport(Result):
    """What one plane separates."""

    separated: float
    """The `positive` training rows on its positive side that no earlier plane separated."""


class BoundaryIntervals(Result):
    """Intervals for the boundary between two classes."""
