"""From each segment's rows to a problem with segments and its rules, for the answer and again for each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.reading import read
from cutwise.decision.compiled import Choice, Findings
from cutwise.decision.criteria import ExpectedUtility
from cutwise.decision.criteria.limit import Limit
from cutwise.decision.problem import Problem
from cutwise.decision.segments.population import Segments
from cutwise.decision.segments.programme import limited_value
from cutwise.decision.segments.solving import choose_in_each
from cutwise.fitting.data.design_effects import effective_size
from cutwise.fitting.data.rows import Rows, pooled
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.segments import split_by_segment
from cutwise.fitting.data.splits import ValidationPlan
from cutwise.fitting.estimators.base import EmpiricalRisk
from cutwise.fitting.estimators.multivariate.out_of_fold import can_spare_rows
from cutwise.fitting.evaluation.assessment import action_counts, clustered_actions
from cutwise.fitting.guarantee.bounds import LOWERINGS
from cutwise.fitting.guarantee.promise import Guarantee
from cutwise.fitting.learner import Learner
from cutwise.fitting.segments.estimation import EVEN_TRUST, estimated
from cutwise.fitting.segments.guarantee import Evidence
from cutwise.fitting.solving.estimates import Scored
from cutwise.fitting.solving.shown_order import with_shown_order

_OVERSHOOT = 1.1
_TRACE = 1e-12


class Learnt(NamedTuple):
    problem: Problem
    segments: Segments
    choices: list[Choice]
    findings: Findings
    borrowers: list[str]
    guarantee: Guarantee | None = None

    def counts(self, parts: Sequence[Rows]) -> Floats:
        """How many rows get each action, by segment and class. The rows are on the thresholds' axis."""
        actions = len(self.segments.payoffs.actions)
        each = zip(parts, self.choices, strict=True)
        return np.array([action_counts(part.ranked(), choice.rule.actions_at, actions) for part, choice in each])

    def clustered(self, parts: Sequence[Rows]) -> list[list[Sample]]:
        each = zip(parts, self.choices, strict=True)
        return [clustered_actions(part.ranked(), choice.rule.actions_at) for part, choice in each]


def on_axis(parts: Sequence[Rows], score: Any) -> list[Rows]:
    """Each row as its score, if there is one."""
    if score is None:
        return list(parts)
    return [
        part.holding(own.with_values(score.at(own.values) if own.size else np.zeros(0)) for own in part.samples)
        for part in parts
    ]


@dataclass(frozen=True)
class SegmentLearner:
    plain: Learner
    names: list[str]

    @np.errstate(all="ignore")
    def fit(self, parts: Sequence[Rows], *, is_fold: bool = False) -> Learnt:
        """A fold whose rows are too few for the guarantee aims at the limits instead."""
        score = self._score(parts)
        readings = on_axis(parts, score)
        learnt = self._aimed(readings, score)
        if not (self.plain.request.is_guaranteed and any(each.max_gap is None for each in learnt.problem.limits)):
            return learnt
        if isinstance(self.plain.estimator, EmpiricalRisk) and len(parts) > 1:
            _refuse_shared_class_limits(learnt.problem.limits)
        try:
            unseen = self._out_of_fold(parts) if score is not None and can_spare_rows(pooled(parts)) else readings
            return self._guaranteed(learnt, readings, unseen)
        except InputError:
            if is_fold:
                return learnt
            raise

    def _score(self, parts: Sequence[Rows]) -> Any:
        """Several features become one score, which all the segments share."""
        if not self.plain.estimator.multivariate:
            return None
        estimate = self.plain.estimate(pooled(parts))
        if not isinstance(estimate, Scored) or len(parts[0].classes) > 2:
            raise InputError(
                f"Segments need one score to set their cutoffs on, which {quoted(self.plain.request.model_name)} does "
                "not give here. With several features, use two classes and auto, logistic_regression or probabilities.",
                "model",
            )
        return estimate.score

    def _out_of_fold(self, parts: Sequence[Rows]) -> list[Rows]:
        splits = split_by_segment(ValidationPlan(), parts, np.random.default_rng(self.plain.request.seed))
        scored = [on_axis(test, self._score(training)) for training, test in splits]
        return [pooled(folds) for folds in zip(*scored, strict=True)]

    def _aimed(self, parts: Sequence[Rows], score: Any) -> Learnt:
        template, everyone = self.plain.template, pooled(parts)
        estimates = estimated(self.plain.estimator, parts)
        joint = np.array([each.sizes for each in estimates]) * (template.priors / everyone.sizes)
        # A segment whose rows are all of classes with the prior 0 still needs a share.
        joint[~joint.any(axis=1)] = _TRACE * template.priors
        joint /= joint.sum()
        stated = [
            {
                "name": name,
                "share": float(shares.sum()),
                "classes": [
                    {"name": own, "prior": prior, "distribution": distribution, "sample_size": size or None}
                    for own, prior, distribution, size in zip(
                        part.classes,
                        (shares / shares.sum()).tolist(),
                        each.distributions,
                        map(effective_size, part.samples),
                        strict=True,
                    )
                ],
            }
            for name, part, each, shares in zip(self.names, parts, estimates, joint, strict=True)
        ]
        terms = with_shown_order(template, everyone.samples).terms
        problem = read(Problem, dict(terms, segments=stated, **template.rows.feature_fields, score=score))
        segments = Segments.of(problem)
        if terms.order != template.terms.order and _differ_in_order(segments, parts):
            segments = Segments.of(problem := problem.model_copy(update={"order": "auto"}))
        borrowers = [name for name, each in zip(self.names, estimates, strict=True) if each.borrows]
        return Learnt(problem, segments, *choose_in_each(segments, problem.limits), borrowers)

    def evidence(self, segments: Segments, parts: Sequence[Rows]) -> Evidence:
        request = self.plain.request
        return Evidence(
            segments, parts, request.limits, self.plain.template.priors, bool(request.priors), request.level
        )

    def _guaranteed(self, learnt: Learnt, readings: Sequence[Rows], unseen: Sequence[Rows]) -> Learnt:
        """Each limit's reserve grows until its upper confidence bound on the rows is within its `max`.

        That must hold under the folds' scores and the final one, since the folds' part rows that the final one ties.
        """
        segments, evidence = learnt.segments, self.evidence(learnt.segments, unseen)
        for lowering in LOWERINGS:
            counts, limits = [learnt.counts(unseen), learnt.counts(readings)], list(learnt.problem.limits)
            ceilings = [(at, own) for at, own in enumerate(limits) if own.max_gap is None]
            excesses = {at: max(evidence.excess(each, own, at) for each in counts) for at, own in ceilings}
            if max(excesses.values()) <= 0:
                return learnt._replace(guarantee=evidence.guarantee(counts[0], self.plain.request.limits))
            confusions = segments.confusions([each.rule for each in learnt.choices])
            for at, excess in excesses.items():
                if excess > 0:
                    reached = limited_value(segments, limits[at], confusions)
                    lowered = max(reached - _OVERSHOOT * excess, reached / 2)
                    limits[at] = limits[at].aiming_at(min(lowered, limits[at].aim * lowering))
            try:
                choices, findings = choose_in_each(segments, limits)
            except InputError:
                break
            problem = learnt.problem.model_copy(update={"criterion": ExpectedUtility(limits=limits)})
            learnt = learnt._replace(problem=problem, choices=choices, findings=findings)
        raise InputError(
            "No rule was found that guarantees these limits together. Raise a max, or add rows; guarantee: false aims "
            "at the limits instead.",
            *("criterion", "limits"),
        )


def _refuse_shared_class_limits(limits: Sequence[Limit]) -> None:
    """The sample's optimum spends such a limit wherever the labels happen to be kind, by more than a bound allows."""
    for limit in limits:
        if (limit.class_ or limit.given_class) and not limit.segment and limit.max_gap is None:
            raise InputError(
                f"With segments, the model 'empirical' cannot guarantee {limit}. Use auto, or remove guarantee.",
                "model",
            )


def _differ_in_order(segments: Segments, parts: Sequence[Rows]) -> bool:
    """Whether a segment with rows enough to tell has its classes the other way round."""
    return any(
        compiled._replace(order="auto").rule_space("auto").order == (compiled.rule_space("auto").order or [])[::-1]
        for compiled, part in zip(segments.parts, parts, strict=True)
        if part.least_size >= 2 * EVEN_TRUST and len(set(compiled.order or ())) == len(compiled.order or ())
    )
