"""Classifying observations with a problem or a network that is sent along."""

from cutwise.contract.models import examples
from cutwise.decision.multivariate.areas import FULL, ROUGH
from cutwise.decision.predict.batch import Batch, Classification
from cutwise.decision.problem import THREE_EVENTS, TWO_FEATURES, Problem
from cutwise.networks.model.network import EXAMPLE
from cutwise.networks.serving.subject import WithSubject


class ClassifyRequest(WithSubject, Batch):
    """A problem or a network, and observations to classify with its best rule."""

    model_config = examples(
        {"problem": THREE_EVENTS, "observations": [3.1, 7.0, None]},
        {"problem": TWO_FEATURES, "observations": [{"moisture": 14.5, "density": 479}]},
        {"network": EXAMPLE, "observations": [{"pressure drop": 7.2}]},
    )


def classify(request: ClassifyRequest) -> Classification:
    """Give each observation its action, and the probability of each class."""
    # Among three or more classes the areas have no bearing on the rule.
    has_many_classes = isinstance(subject := request.subject, Problem) and len(subject.classes) > 2
    return request.decider(ROUGH if has_many_classes else FULL).classify(request)
