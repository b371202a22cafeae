"""What to believe about the class, the action and the result, given evidence on any of them."""

from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from cutwise.contract import limits
from cutwise.contract.arrays import Floats, Indices, Mask, Numbers
from cutwise.contract.censored import Censored
from cutwise.contract.errors import Fault, InputError, listed, unknown, within
from cutwise.contract.fields import Name, Number
from cutwise.contract.models import Model, Range, Result, examples
from cutwise.contract.reading import read
from cutwise.decision.analysis.bins import round_edges
from cutwise.decision.predict.batch import Batch
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import THREE_EVENTS, Problem

_RESULTS = ["correct", "error", "abstain"]
_EXAMPLE: dict[str, Any] = {"evidence": {"observation": {"lower": 2, "upper": 3}}}


def _form(observation: Any) -> str:
    if isinstance(observation, dict) and not observation.keys() <= Range.model_fields.keys():
        return "(named)"
    if isinstance(observation, dict | Range):
        return "(range)"
    if isinstance(observation, str) or not np.iterable(observation):
        return "(cell)"
    return "(cells)" if any(isinstance(cell, str) for cell in observation) else "(row)"


_Cell = Annotated[
    Annotated[Number, Tag("(number)")] | Annotated[Name, Tag("(text)")],
    Discriminator(lambda cell: "(text)" if isinstance(cell, str) else "(number)"),
]


class Evidence(Model):
    """What is known about a case. Any of the four may be left out."""

    class_: Annotated[Name | None, Field(alias="class")] = None
    """The true class."""
    action: Name | None = None
    """The action that the rule took."""
    result: Literal["correct", "error", "abstain"] | None = None
    """How that action turned out. Any action that is right for no class counts as `abstain`."""
    observation: (
        Annotated[
            Annotated[_Cell, Tag("(cell)")]
            | Annotated[Range, Tag("(range)")]
            | Annotated[Numbers, Tag("(row)")]
            | Annotated[list[_Cell], Field(fail_fast=True), Tag("(cells)")]
            | Annotated[dict[str, _Cell], Tag("(named)")],
            Discriminator(_form),
        ]
        | None
    ) = None
    """The reading, or a range that holds its lower end and not its upper one. With several features: a row of
    readings, an object keyed by feature, or a value or range of the score. A category or a grade is its name."""


class Question(Model):
    """Evidence about a case."""

    model_config = examples(_EXAMPLE)

    evidence: Evidence = Evidence()
    """What is known. Default: nothing."""
    edges: Numbers | None = None
    """The ascending edges of the histogram's bins. Default: round numbers that span the classes."""

    @model_validator(mode="after")
    def _edges_ascend(self) -> Self:
        if self.edges is not None:
            limits.BINS.check(len(self.edges) - 1, "edges")
            if len(self.edges) < 2 or (self.edges[1:] <= self.edges[:-1]).any():
                raise InputError("Give two or more edges, each above the one before.", "edges")
        return self


class QueryRequest(Question):
    """A problem, and evidence about a case that its rule classifies."""

    model_config = examples({"problem": THREE_EVENTS, **_EXAMPLE})

    problem: Problem
    """The problem whose solution is asked about."""


class Beliefs(Result):
    """Probabilities given the evidence."""

    class_: dict[str, float] = Field(alias="class")
    """Of each true class."""
    action: dict[str, float]
    """Of each action."""
    result: dict[str, float]
    """Of `correct`, `error` and `abstain`."""


class ObservationHistogram(Result):
    """Where the observation (with several features, the score) lies, given the evidence."""

    edges: list[float]
    """The bins' edges. A bin holds its lower edge and not its upper one."""
    probabilities: list[float]
    """The probability of each bin. What lies outside the edges is in none."""


class QueryAnswer(Result):
    """What follows from the evidence."""

    probability: float | None
    """The probability of the evidence; null if it includes an exact reading that has none, as on a continuous scale."""
    beliefs: Beliefs
    """The probability of each class, action and result."""
    histogram: ObservationHistogram | None
    """Where the observation lies; null for three or more classes in several features, which share no axis."""
    expected_utility: float
    """What the rule earns on such cases."""
    action_utilities: dict[str, float]
    """What each action would earn on such cases, if it were taken on all of them."""


def query(request: QueryRequest) -> QueryAnswer:
    """Find the probability of each class, action and result, given evidence on any of them or on the observation."""
    return query_rule(Classifier.solving(request.problem), request)


@np.errstate(all="ignore")
def query_rule(classifier: Classifier, question: Question) -> QueryAnswer:
    classifier.problem.require_no_stakes("A query")
    classifier.problem.require_no_segments("query", "problem")
    payoffs, observation = classifier.payoffs, question.evidence.observation
    results = payoffs.errors.astype(int)
    results[:, payoffs.undecided] = _RESULTS.index("abstain")
    with within("evidence"):
        allowed = _allowed_pairs(classifier, question.evidence, results)
    edges = _edges(classifier, question)
    if observation is None or isinstance(observation, Range):
        cells, is_probability = _over_a_range(classifier, observation or Range(), edges), True
    elif isinstance(observation, float) and classifier.problem.has_axis and _has_score(classifier):
        cells, is_probability = _at_a_score(classifier, np.array([observation]), allowed)
    else:
        cells, is_probability = _at_a_reading(classifier, _coded(classifier, observation), allowed)
    starts, actions, masses = cells
    masses = masses * allowed[:, actions]
    total = float(masses.sum())
    if not total > 0:
        raise InputError(
            "This evidence cannot occur under this problem's rule: its probability is 0, or below 1e-300. "
            "Remove or change a part of it.",
            "evidence",
        )
    masses /= total
    joint = masses @ np.eye(len(payoffs.actions))[actions]
    classes = joint.sum(axis=1)
    histogram = None
    if edges is not None:
        bins = np.bincount(edges.searchsorted(starts, side="right"), masses.sum(axis=0), len(edges) + 1)
        histogram = ObservationHistogram(edges=edges.tolist(), probabilities=bins[1:-1].tolist())
    return QueryAnswer(
        probability=min(total, 1.0) if is_probability else None,
        beliefs=Beliefs(
            **{"class": _named(payoffs.classes, classes)},
            action=_named(payoffs.actions, joint.sum(axis=0)),
            result=_named(_RESULTS, np.bincount(results.ravel(), joint.ravel(), len(_RESULTS))),
        ),
        histogram=histogram,
        expected_utility=float((joint * payoffs.utilities).sum()) + 0.0,
        action_utilities=_named(payoffs.actions, classes @ payoffs.utilities + 0.0),
    )


def _named(names: list[str], values: Any) -> dict[str, float]:
    return dict(zip(names, values.tolist(), strict=True))


def _allowed_pairs(classifier: Classifier, evidence: Evidence, results: Indices) -> Mask:
    """Which pairs of class and action the evidence allows."""
    allowed = np.ones(results.shape, dtype=bool)
    classes, actions = np.indices(results.shape)
    if evidence.class_ is not None:
        allowed &= classes == classifier.payoffs.class_index(evidence.class_, "class")
    if evidence.action is not None:
        allowed &= actions == classifier.payoffs.action_index(evidence.action, "action")
    if evidence.result is not None:
        allowed &= results == _RESULTS.index(evidence.result)
    return allowed


def _edges(classifier: Classifier, question: Question) -> Floats | None:
    observation = question.evidence.observation
    if not classifier.solution.regions:
        if question.edges is not None or isinstance(observation, Range):
            place = ("evidence", "observation") if question.edges is None else ("edges",)
            raise InputError(
                "Three or more classes in several features share no axis to lay this on. Remove it.", *place
            )
        return None
    if question.edges is not None:
        return question.edges
    return round_edges(classifier.compiled.conditionals, observation if isinstance(observation, Range) else Range())


class _Cells(NamedTuple):
    """Parts of the axis, each with one action and within one bin."""

    starts: Floats
    actions: Indices
    masses: Floats
    """Of each class, times its prior."""


def _over_a_range(classifier: Classifier, known: Range, edges: Floats | None) -> _Cells:
    priors = classifier.priors[:, None]
    if edges is None:
        confusion = classifier.solution.confusion_table()
        return _Cells(np.zeros(confusion.shape[1]), np.arange(confusion.shape[1]), priors * confusion)
    lower, upper = known.ends
    starts = np.unique([-np.inf, *classifier.rule.thresholds, *edges, lower, *([upper] if upper < np.inf else [])])
    masses = classifier.compiled.conditionals.masses_between(starts[1:]) * ((starts >= lower) & (starts < upper))
    return _Cells(starts, classifier.rule.actions_at(starts), priors * masses)


def _has_score(classifier: Classifier) -> bool:
    return len(classifier.problem.features or ()) > 1 or bool(classifier.coding.names)


def _coded(classifier: Classifier, observation: Any) -> Floats:
    """One observation, as `classify` would read it."""
    features, place = classifier.problem.features or [], ("evidence", "observation")
    if isinstance(observation, dict):
        for key in observation.keys() - set(features):
            raise InputError(unknown("field", key, [*features, *Range.model_fields]), *place, key)
        if absent := [name for name in features if name not in observation]:
            raise InputError(f"{listed(absent)} is missing. Give a reading for every feature.", *place, absent[0])
    elif np.size(observation) != (count := len(features) or 1):
        raise InputError(f"Give one reading for each of the problem's {count} features.", *place)
    try:
        sent = read(Batch, {"observations": [observation]}).observations
        values = classifier.coding.read(sent, refuses_unknown=True).values
    except InputError as error:
        raise InputError.of([Fault((*place, *each.path[1:]), each.detail) for each in error.faults]) from None
    if isinstance(values, Censored) or np.isnan(values).any():
        raise InputError("Give an exact reading for every feature or, for a stretch, its lower and upper.", *place)
    return values


def _at_a_reading(classifier: Classifier, x: Floats, allowed: Mask) -> tuple[_Cells, bool]:
    """The one cell, and whether its masses are probabilities rather than densities."""
    problem, place = classifier.problem, ("evidence", "observation")
    lower, upper = (problem.valid_range or Range()).ends
    if x.min() < lower or x.max() > upper:
        raise InputError(
            "This reading is outside valid_range, so it is no evidence. Remove it, or widen the range.", *place
        )
    if problem.has_axis and not problem.is_joint:
        return _at_a_score(classifier, classifier.scores(x), allowed)
    score, actions = classifier.scores(x) if problem.has_axis else np.zeros(1), classifier.actions(x)
    if problem.is_joint and (population := problem.population()).is_discrete:
        logs = np.array([law.log_density(x.reshape(-1, 1)) for law in population.laws])
        if (masses := classifier.priors[:, None] * np.exp(logs)).any():
            return _Cells(score, actions, masses), True
    return _posterior_cell(classifier, score, actions, classifier.log_likelihoods(x), allowed), False


def _at_a_score(classifier: Classifier, score: Floats, allowed: Mask) -> tuple[_Cells, bool]:
    """As `_at_a_reading`, for a place on the thresholds' axis."""
    actions = classifier.rule.actions_at(score)
    if not classifier.problem.is_joint and (conditionals := classifier.compiled.conditionals).discrete:
        masses = classifier.priors[:, None] * np.exp(conditionals.log_densities(score))
        if masses.any():
            return _Cells(score, actions, masses), True
    return _posterior_cell(classifier, score, actions, classifier.log_likelihoods_of_scores(score), allowed), False


def _posterior_cell(
    classifier: Classifier, score: Floats, actions: Indices, log_likelihoods: Floats, allowed: Mask
) -> _Cells:
    # The other evidence comes first, or a class that it names could vanish beside a far likelier one.
    logs = log_likelihoods + np.log(classifier.priors[:, None] * allowed[:, actions])
    return _Cells(score, actions, np.exp(logs - logs.max()))
