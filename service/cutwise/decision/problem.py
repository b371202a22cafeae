"""A problem: the classes, and the terms of the decision between them."""

from typing import Annotated, Any, Self, cast

import numpy as np
from pydantic import Field, model_validator

from cutwise.contract import limits
from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, listed
from cutwise.contract.fields import Names, require_distinct
from cutwise.contract.models import Model, examples
from cutwise.contract.shares import normalised
from cutwise.decision.classes import JOINT, Classes, check_score_samples, check_shares
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.conditionals import Conditionals, conditionals_of
from cutwise.decision.criteria import ExpectedUtility
from cutwise.decision.multivariate.areas import FULL, Accuracy, on_score_table
from cutwise.decision.multivariate.normal_pair import NormalPair
from cutwise.decision.multivariate.population import Population
from cutwise.decision.multivariate.score_samples import ScoreSamples
from cutwise.decision.multivariate.scores import OwnScore
from cutwise.decision.payoffs import Payoffs, PayoffTable
from cutwise.decision.predict.coding import Coding, TextFeatures
from cutwise.decision.segments.segment import Segment, about_segment, check_segments
from cutwise.decision.stakes.amounts import with_costs_per_stake
from cutwise.decision.stakes.model import Stakes, check_stakes
from cutwise.decision.terms import Terms
from cutwise.distributions.families.catalogue import Distribution
from cutwise.distributions.families.multivariate import Independent, MultivariateEmpirical, MultivariateNormal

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
TWO_FEATURES: dict[str, Any] = {
    "features": ["moisture", "density"],
    "classes": [
        {
            "name": name,
            "prior": prior,
            "distribution": {"family": "multivariate_normal", "mean": mean, "covariance": [[4, -6], [-6, 25]]},
        }
        for name, prior, mean in [("dry", 0.8, [12, 480]), ("damp", 0.2, [16, 483])]
    ],
    "costs": {"dry": {"damp": 1}, "damp": {"dry": 6}},
}


class _Classes(Model):
    classes: Classes = Field(default_factory=list, exclude_if=lambda classes: not classes)
    """The classes: two or more, with distinct names. Give these or `segments`."""


class Problem(TextFeatures, Terms, _Classes):
    """Classes with their priors and distributions, and what each decision is worth."""

    model_config = examples(THREE_EVENTS, INSPECTION, TWO_FEATURES)

    features: Annotated[Names, Field(min_length=1)] | None = None
    """The measurements' names, in the order of a row. Needed with `multivariate_normal` or `independent` classes, and
    with `score`. With one measurement it only names the column."""
    score: OwnScore | None = None
    """Your own formula for turning a row into one number, or into one for each later class. The classes'
    distributions are then those of the score."""
    costs_per_stake: PayoffTable | None = None
    """What each unit of a case's stake adds to its costs, laid out like `costs`. Classifying then needs `stakes`."""
    stakes: Stakes | None = None
    """With `costs_per_stake`: how large the stakes are, and what they say of the class. `fit` writes it. Limits need
    it, and so does a solution that counts the money."""

    segments: Annotated[list[Segment], Field(min_length=1, fail_fast=True)] | None = None
    """In place of `classes`: parts of the population, each with its own classes and its own cutoffs."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.classes) == bool(self.segments):
            raise InputError("Give either classes or, for a rule in each of several segments, segments.", "classes")
        self.check_segments([each.name for each in self.segments or ()])
        if self.categories or self.grades:
            self._check_text()
        if self.segments:
            self._check_each_segment(self.segments)
        else:
            self._check_classes()
        return self

    def _check_text(self) -> None:
        self.coding.check(self.valid_range)
        if self.categories and not self.score:
            raise InputError("Categories have no order, so they need a score. Add one, or give grades.", "categories")

    def _check_each_segment(self, segments: list[Segment]) -> None:
        has_evidence = self.stakes and len(self.stakes.segments or ()) == len(segments)
        if (self.stakes or self.costs_per_stake is not None) and (
            not has_evidence or any(each.own_payoffs for each in segments)
        ):
            detail = "A rule by segment takes stakes only as fit writes it. Fit it to rows with stakes and segments."
            raise InputError(detail, "stakes" if self.stakes else "costs_per_stake")
        check_segments(segments)
        for position, segment in enumerate(segments):
            with about_segment(position, "classes"):
                self.model_copy(update={"classes": segment.classes, "segments": None})._check_classes()

    def parts(self) -> list["Problem"]:
        """Each segment as a problem of its own, without the limits that bind them together."""
        names, parts = self.class_names, []
        terms = {"segments": None, "criterion": ExpectedUtility() if self.limits else self.criterion}
        for segment in self.segments or ():
            classes = sorted(segment.classes, key=lambda each: names.index(each.name))
            parts.append(self.model_copy(update={"classes": classes, **terms, **segment.own_payoffs}))
        if not (self.stakes and self.segments):
            return parts
        joint = np.array(
            [(segment.share or 1) * part.priors() for segment, part in zip(self.segments, parts, strict=True)]
        )
        return [
            part.model_copy(update={"stakes": self.stakes.within(at, row), "criterion": self.criterion})
            for at, (part, row) in enumerate(zip(parts, np.nan_to_num(joint / joint.sum(axis=0)), strict=True))
        ]

    def require_no_segments(self, work: str, *path: str | int) -> None:
        if self.segments:
            detail = f"{work} takes one set of classes, and this problem has segments. Send one segment's classes."
            raise InputError(detail, *path, "segments")

    def _check_classes(self) -> None:
        limits.CLASSES.check(len(self.classes), "classes")
        limits.COMPONENTS.check(sum([each.distribution.component_count() for each in self.classes]), "classes")
        require_distinct(self.class_names, "classes")
        kinds = {type(each.distribution) for each in self.classes}
        if self.score or MultivariateEmpirical in kinds:
            check_score_samples(self.classes, self.score)
        if self.features or self.score or not kinds.isdisjoint(JOINT):
            self._check_features()
        if self.stakes or self.costs_per_stake is not None:
            check_stakes(self.stakes, self.costs_per_stake, self, len(self.classes), self.has_axis)
        check_shares([each.prior for each in self.classes], "classes", "prior")

    def _check_features(self) -> None:
        joint = [type(each.distribution) in JOINT for each in self.classes]
        if any(joint) and self.score:
            raise InputError(
                "With a score of your own, each class's distribution is that of the score. Use a family for one "
                "number, such as normal, or remove score.",
                *("classes", joint.index(True), "distribution", "family"),
            )
        if any(joint) and not all(joint):
            raise InputError(
                "Other classes are distributed over several features. Use multivariate_normal or independent here too.",
                *("classes", joint.index(False), "distribution", "family"),
            )
        if (terms := self.coding.terms) is None:
            raise InputError('Name the measurements in a row\'s order, such as ["width", "weight"].', "features")
        limits.FEATURES.check(len(terms), "features")
        if self.score:
            self.score.check(terms, "score")
        elif len(terms) > 1 and not any(joint):
            raise InputError(
                f"There are {len(terms)} features, but the classes are distributed over one number. Use the "
                "families multivariate_normal or independent, or add a score.",
                "features",
            )
        for position, each in enumerate(self._joint_distributions()):
            if each.width != len(terms):
                raise InputError(
                    f"Found {each.width} entries. Give one for each of the features: {listed(terms)}.",
                    *("classes", position, "distribution", "marginals" if isinstance(each, Independent) else "mean"),
                )

    @property
    def coding(self) -> Coding:
        return Coding(self.features, self.categories or {}, self.grades or {})

    @property
    def is_joint(self) -> bool:
        """Whether the classes are distributed over the features, rather than over one reading or score."""
        return not self.segments and type(self.classes[0].distribution) in JOINT

    @property
    def has_score_samples(self) -> bool:
        """Whether the classes are samples of a score's several formulas."""
        return not self.segments and type(self.classes[0].distribution) is MultivariateEmpirical

    @property
    def has_axis(self) -> bool:
        """Whether the rule is thresholds on one reading or score."""
        return len(self.classes) == 2 or not (self.is_joint or self.has_score_samples)

    def score_samples(self) -> ScoreSamples:
        """The classes of a problem that `has_score_samples`."""
        samples = cast("list[MultivariateEmpirical]", [each.distribution for each in self.classes])
        return ScoreSamples([np.array(each.values) for each in samples], [each.counts for each in samples])

    def _joint_distributions(self) -> list[Independent | MultivariateNormal]:
        return [each.distribution for each in self.classes if isinstance(each.distribution, JOINT)]

    def population(self) -> Population:
        """The classes of a problem that `is_joint`."""
        return Population.of(self._joint_distributions(), self.features or [])

    @property
    def class_names(self) -> list[str]:
        return [each.name for each in (self.segments[0] if self.segments else self).classes]

    def payoffs(self, classes: list[str]) -> Payoffs:
        payoffs, table = super().payoffs(classes), self.costs_per_stake
        return payoffs if table is None else with_costs_per_stake(payoffs, table, self.actions)

    def without_stakes(self) -> Self:
        """With the fixed costs alone, and no limits."""
        return self.model_copy(update={"costs_per_stake": None, "stakes": None, "criterion": ExpectedUtility()})

    def require_no_stakes(self, operation: str) -> None:
        if self.costs_per_stake is not None:
            raise InputError(
                f"{operation} does not take a problem with stakes, since its figures would leave out their money. Use "
                "validate or the chart 'stakes', or remove costs_per_stake and stakes from the problem.",
                *("problem", "costs_per_stake"),
            )

    def priors(self) -> Floats:
        return normalised([1 if each.prior is None else each.prior for each in self.classes])

    def conditionals(self) -> Conditionals:
        """The classes along the thresholds' axis."""
        self.require_no_segments("This")
        if self.is_joint or self.has_score_samples:
            return self.compile().conditionals
        laws = [cast("Distribution", each.distribution).law() for each in self.classes]
        if len({law.discrete for law in laws}) > 1:
            discrete = listed(name for name, law in zip(self.class_names, laws, strict=True) if law.discrete)
            raise InputError(
                f"{discrete} is discrete and other classes are continuous, so their likelihoods cannot be compared. "
                "Use one kind for all; kde or histogram makes a sample continuous.",
                "classes",
            )
        return conditionals_of(laws, [each.sample_size for each in self.classes])

    def compile(self, accuracy: Accuracy = FULL) -> CompiledProblem:
        """The problem in numbers. Refuses terms that do not fit the classes."""
        payoffs, priors = self.payoffs(self.class_names), self.priors()
        if not self.has_axis:
            raise InputError(
                "This needs one axis to put the classes on, and three or more classes in several features have none. "
                "Use two classes, or a score of your own.",
                "classes",
            )
        if not self.is_joint:
            return CompiledProblem(payoffs, priors, self.conditionals(), self.criterion, self.order)
        population = self.population()
        with np.errstate(all="ignore"):
            if not population.gaussians:
                return on_score_table(population, payoffs, priors, self.criterion, self.order, accuracy)[0]
            conditionals = NormalPair(*population.gaussians).conditionals()
        return CompiledProblem(payoffs, priors, conditionals, self.criterion, self.order)
