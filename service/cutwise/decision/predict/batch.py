"""Observations to classify, and the answer."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

from pydantic import PlainSerializer, SkipValidation, model_validator

from cutwise.contract.arrays import Column, Numbers
from cutwise.contract.errors import InputError
from cutwise.contract.fields import Flag
from cutwise.contract.models import Model, Result, examples, omitted
from cutwise.contract.observations import Observations, count_of
from cutwise.contract.reading import read, read_amended
from cutwise.decision.payoffs import PayoffTable
from cutwise.decision.predict.segments import SegmentColumn
from cutwise.decision.stakes.amounts import require_stakes


class Batch(Model):
    """Observations to classify."""

    model_config = examples({"observations": [3.1, 7.0, None]})

    observations: Observations
    """The readings: a number each or, with several features, a row or an object keyed by feature. Null is missing.
    Text such as "<0.05" or ">500" is a censored reading.
    A category or a grade is its name; an unknown one gets `fallback_action` and is an outlier.
    For a network: an object with the state or the reading of each node that is known, earlier decisions included."""
    include_posteriors: Flag = True
    """Whether to give each class's probability as well as the action."""
    stakes: Numbers | None = None
    """The amount at stake in each case. Its costs are then the problem's plus its stake times `costs_per_stake`."""
    costs_per_stake: PayoffTable | None = None
    """The costs per unit of stake, laid out like a problem's `costs`. Default: the problem's own."""

    segments: SegmentColumn | None = None
    """For a problem with `segments`: each case's own. An unknown name gets `fallback_action` and is an outlier. Null
    gets it as a missing reading does."""

    @model_validator(mode="after")
    def _stakes_are_whole(self) -> Self:
        if self.stakes is not None:
            if len(self.stakes) != (count := count_of(self.observations)):
                raise InputError(
                    f"Found {len(self.stakes)} stakes. Give one for each of the {count} observations.",
                    "stakes",
                )
            require_stakes(self.stakes, "stakes")
        return self


class Classification(Result):
    """What to do with each observation, in the order in which they came."""

    decisions: Annotated[list[str | None] | None, SkipValidation] = omitted()
    """With a network: each case's first decision that is not given, to which its action belongs; null if all are."""
    actions: Annotated[Sequence[str | None], SkipValidation, PlainSerializer(list)]
    """The action for each observation; null for an unusable one if there is no `fallback_action`. A censored reading
    is unusable if its stretch has more than one action."""
    posteriors: Annotated[dict[str, Column] | None, SkipValidation] = omitted()
    """For each class, its probability given each observation; null where that is missing, outside `valid_range`, or
    impossible in every class."""
    outliers: Annotated[list[int], SkipValidation]
    """The positions of observations outside `valid_range`, or beyond the 1e-6 tails of every class."""

    def split(self, batches: Sequence[Batch], **first: object) -> Iterator[dict[str, object]]:
        """Each batch's own fields, after `first`, where this is the answer to their observations joined end to end."""
        actions, outliers, end = self.actions[:], self.outliers, 0
        columns = [(name, column.tolist()) for name, column in (self.posteriors or {}).items()]
        for batch in batches:
            start, end = end, end + len(batch.observations)
            decisions = {"decisions": self.decisions[start:end]} if self.decisions else {}
            own = {**first, **decisions, "actions": actions[start:end]}
            if batch.include_posteriors and columns:
                own["posteriors"] = {name: column[start:end] for name, column in columns}
            own["outliers"] = outliers and [position - start for position in outliers if start <= position < end]
            yield own


def batch_of(observations: Any, fields: dict[str, Any]) -> Batch:
    """From the observations or a whole batch, and those of the other fields that are given."""
    given = {name: value for name, value in fields.items() if value is not None}
    if isinstance(observations, (dict, Batch)):
        return read_amended(Batch, observations, given)
    return read(Batch, {"observations": observations, **given})
