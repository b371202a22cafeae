"""A problem or a network: what can be solved for a rule."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Discriminator, Tag, model_validator

from cutwise.contract.errors import InputError, within
from cutwise.contract.models import Model
from cutwise.decision.multivariate.areas import FULL, Accuracy
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import Problem
from cutwise.networks.model.network import Network

if TYPE_CHECKING:
    from cutwise.networks.serving.classifier import NetworkClassifier


def _form(subject: Any) -> str:
    is_network = isinstance(subject, Network) or (isinstance(subject, Mapping) and "nodes" in subject)
    return "(network)" if is_network else "(problem)"


Subject = Annotated[Annotated[Problem, Tag("(problem)")] | Annotated[Network, Tag("(network)")], Discriminator(_form)]


class WithSubject(Model):
    """A request about a problem or a network."""

    problem: Subject | None = None
    """The problem. An answer's `problem` may be a network, which is taken here too."""
    network: Network | None = None
    """A network, in place of `problem`."""

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if self.problem is None and self.network is None:
            raise InputError("The field 'problem' is missing. Add it, or a 'network'.", "problem")
        if self.problem is not None and self.network is not None:
            raise InputError("A network takes the place of the problem. Remove one of the two.", "network")
        return self

    @property
    def subject(self) -> Problem | Network:
        subject = self.problem or self.network
        assert subject is not None
        return subject

    @property
    def subject_field(self) -> str:
        return "problem" if self.network is None else "network"

    def decider(self, accuracy: Accuracy = FULL) -> "Classifier | NetworkClassifier":
        """The subject, solved."""
        if isinstance(subject := self.subject, Problem):
            return Classifier.solving(subject, accuracy)
        with within(self.subject_field):
            from cutwise.networks.serving.classifier import NetworkClassifier

            return NetworkClassifier(subject)
