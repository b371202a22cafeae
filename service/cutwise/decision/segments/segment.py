"""A segment as a problem states it."""

from contextlib import AbstractContextManager

from cutwise.contract import limits
from cutwise.contract.errors import Fault, InputError, listed, restated, within
from cutwise.contract.fields import Name, Positive, require_distinct
from cutwise.contract.labels import label_text
from cutwise.contract.models import Model
from cutwise.decision.classes import JOINT, Classes, check_shares
from cutwise.decision.payoffs import PayoffTable
from cutwise.distributions.families.multivariate import MultivariateEmpirical

_SEVERAL_NUMBERS = (*JOINT, MultivariateEmpirical)


class Segment(Model):
    """A part of the population that is known before deciding, such as a country, and gets a rule of its own."""

    name: Name
    """The segment's name, by which a case says that it belongs here."""
    share: Positive | None = None
    """How common the segment is: a probability, percentage or count. Give it on every one, or on none for equal."""
    classes: Classes
    """The classes as they are in this segment. Every segment has the same names."""
    costs: PayoffTable | None = None
    """This segment's costs, in place of the problem's payoffs."""
    utilities: PayoffTable | None = None
    """This segment's utilities, in place of the problem's payoffs."""

    @property
    def own_payoffs(self) -> dict[str, PayoffTable | None]:
        is_stated = self.costs is not None or self.utilities is not None
        return {"costs": self.costs, "utilities": self.utilities} if is_stated else {}


def check_segments(segments: list[Segment]) -> None:
    limits.SEGMENTS.check(len(segments), "segments")
    require_distinct([label_text(each.name) or each.name for each in segments], "segments")
    check_shares([each.share for each in segments], "segments", "share")
    names = [each.name for each in segments[0].classes]
    for position, segment in enumerate(segments):
        own = [each.name for each in segment.classes]
        has_rows = isinstance(segment.costs or segment.utilities, list)
        with within("segments", position):
            if own != names and (has_rows or sorted(own) != sorted(names)):
                raise InputError(f"Give the first segment's classes here too: {listed(names)}.", "classes")
            if not {type(each.distribution) for each in segment.classes}.isdisjoint(_SEVERAL_NUMBERS):
                detail = "A segment's classes are distributed over one number. Use such a family, with a score."
                raise InputError(detail, "classes")


def about_segment(position: int, *fields: str) -> AbstractContextManager[None]:
    """Points errors about these fields of one of a problem's `parts` at its segment."""
    return restated(
        lambda path, text: Fault(("segments", position, *path) if path and path[0] in fields else path, text)
    )
