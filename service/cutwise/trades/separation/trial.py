"""A separator trial, as it is asked about."""

from typing import Annotated, Literal

from pydantic import Field

from cutwise.contract.fields import Number, Positive, Weight
from cutwise.contract.models import Model, examples

Basis = Literal["mass", "passing", "retained"]
Stream = Literal["feed", "fines", "coarse"]
Shares = Annotated[list[Weight], Field(fail_fast=True)]
STREAMS: tuple[Stream, ...] = ("feed", "fines", "coarse")


class Flows(Model):
    """Solids flow rates of two or all three streams, in one unit."""

    feed: Weight | None = None
    """The flow into the separator."""
    fines: Weight | None = None
    """The flow of the fine product."""
    coarse: Weight | None = None
    """The flow of the coarse product."""


class SpecificSurface(Model):
    """Surface per unit of mass (such as Blaine) of each stream, in one unit."""

    feed: Positive
    """Of the feed."""
    fines: Positive
    """Of the fine product."""
    coarse: Positive
    """Of the coarse product."""


class TrialFacts(Model):
    """What is known of a trial beside its table of sizes."""

    sizes: Annotated[list[Positive], Field(fail_fast=True)] | None = None
    """The size that stands for each class. Default: the geometric mean of its edges; half the upper edge for a class
    from 0; the lower edge times the square root of 2 for an open class."""
    overall_efficiency: Number | None = None
    """E, the share of the feed that leaves as coarse, between 0 and 1. Default: from `flows`, else from three streams,
    else from `specific_surface`."""
    flows: Flows | None = None
    """Flow rates, from which E follows."""
    specific_surface: SpecificSurface | None = None
    """Specific surfaces, from which E follows."""


class Trial(TrialFacts):
    """The size distributions of two or three streams of a separator, sampled together."""

    model_config = examples(
        {
            "edges": [None, 425, 300, 212, 150, 106, 75, 53, 0],
            "feed": [9.0, 10.5, 12.5, 13.0, 11.5, 9.5, 7.5, 26.5],
            "fines": [0.0, 0.3, 2.5, 8.4, 13.1, 14.5, 13.0, 48.2],
            "coarse": [15.4, 17.8, 19.6, 16.3, 10.3, 6.0, 3.6, 11.0],
        }
    )

    edges: Annotated[list[Weight | None], Field(min_length=2, fail_fast=True)]
    """The bounds of the size classes, ascending or descending. Null at the coarse end leaves that class open."""
    basis: Basis = "mass"
    """`mass`: each stream gives its mass per class, in any unit. `passing` or `retained`: it gives its cumulative
    percentage at each edge, and there is a class below the finest edge and one above the coarsest."""
    feed: Shares | None = None
    """What enters the separator, in the order of `edges`."""
    fines: Shares | None = None
    """The fine product: a cyclone's overflow, a screen's undersize."""
    coarse: Shares | None = None
    """The coarse product: a cyclone's underflow, an air separator's tailings."""
