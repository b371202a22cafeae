"""The fields that go with a sieve table, and what is read from one."""

from typing import Literal

from cutwise.contract.fields import Name
from cutwise.contract.models import Notice, Result, examples
from cutwise.tables.options import ReadingOptions
from cutwise.trades.separation.trial import Basis, Stream, Trial, TrialFacts


class SieveForm(TrialFacts, ReadingOptions):
    """Which columns of a sieve table hold what, where their names do not say, and the rest of the trial."""

    model_config = examples({"overall_efficiency": 0.58})

    size: Name | None = None
    """The column of sizes, with cells such as 425, +425, -425+300, -53 or pan."""
    feed: Name | None = None
    """The feed's column."""
    fines: Name | None = None
    """The fine product's column. Default: the one called fines, overflow or the like."""
    coarse: Name | None = None
    """The coarse product's column. Default: the one called coarse, underflow, tailings or the like."""
    basis: Basis | None = None
    """What the streams' columns hold: `mass` per class, or the cumulative percentage `passing` or `retained`.
    Default: what their names say, else `mass`."""
    size_is: Literal["lower", "upper", "mean"] | None = None
    """What a size without a sign is: its class's `lower` or `upper` edge, or its `mean`. Default, if the table has a
    pan: `lower`, the sieve that holds the class."""


class SieveTable(Result):
    """What a sieve table holds."""

    trial: Trial
    """The request for `/v1/separation`, from fine to coarse. It may still lack the split, or not add up."""
    columns: dict[Stream, str]
    """The column that was taken for each stream."""
    warnings: list[Notice]
    """What was noticed while reading."""
