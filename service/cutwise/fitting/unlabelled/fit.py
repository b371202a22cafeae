"""From rows without labels to a problem and its rule. What only labels can count is left null."""

from dataclasses import replace
from typing import Any

import numpy as np

from cutwise.contract.errors import InputError, listed, unknown, within
from cutwise.contract.labels import MISSING, Labels
from cutwise.contract.models import Bounds, Notice
from cutwise.contract.observations import count_of
from cutwise.decision.cutoffs import Cutoffs
from cutwise.decision.rule import Rule
from cutwise.fitting.answer import Fit, FitIntervals
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import tally
from cutwise.fitting.estimators.per_class import PerClass
from cutwise.fitting.estimators.squarem import Iterate
from cutwise.fitting.evaluation.bootstrap import counterparts
from cutwise.fitting.evaluation.intervals import least_resamples, percentile_ends, spanning
from cutwise.fitting.learner import Learner
from cutwise.fitting.progress import Progress
from cutwise.fitting.reading import estimator_of, names_used, require_order_of_payoffs, sorted_rows
from cutwise.fitting.request import FitRequest
from cutwise.fitting.solving.censored import CensoredDensities
from cutwise.fitting.solving.estimates import Densities
from cutwise.fitting.unlabelled.em import Mixture
from cutwise.fitting.unlabelled.evidence import shown_by_the_rows

_NO_LABEL = ""


@np.errstate(all="ignore")
def fit_mixture(request: FitRequest) -> Fit:
    rows = _rows(request)
    classes, family = rows.classes[:-1], estimator_of(request, rows.classes[:-1])
    assert isinstance(family, PerClass)
    mixture = Mixture.of(replace(family, remedy="Use another family."), rows)
    fitted, misfit = shown_by_the_rows(mixture)
    learner = Learner.of(
        request, replace(mixture.rows(fitted.expected * (fitted.expected > 1e-9)), features=rows.features)
    )
    if learner.guarantor:
        raise InputError(
            "A limit can be guaranteed only by counting labelled rows. With guarantee: false, the rule aims at the "
            "limit on the fitted classes, and new cases may well break it.",
            "guarantee",
        )
    problem, solution, notices = _densities(mixture, fitted).solve(learner.template)
    warnings = [*rows.warnings, _assumption(mixture, request), *misfit, *notices, *solution.warnings]
    warnings += rows.censoring.undecided(Rule.of(solution)) if rows.censoring else []
    intervals: dict[str, Any] = {}
    if request.bootstrap:
        if solution.regions and request.criterion.type != "fixed":
            learner = replace(learner, template=learner.template.with_terms(order=solution.order))
        intervals, failures = _bootstrap(learner, mixture, fitted, Rule.of(solution))
        warnings += failures
    write = Cutoffs.among(solution.thresholds, [sample.values for sample in rows.ranked().samples if sample.size])
    *counts, unlabelled = map(tally, rows.totals)
    return Fit(
        problem=problem,
        solution=solution,
        short_thresholds=[write.short(threshold) for threshold in solution.thresholds],
        counts=dict(zip(classes, counts, strict=True)),
        unlabelled=unlabelled,
        dropped=rows.dropped,
        auc=None,
        positive=learner.request.positive,
        diagnostics=None,
        validation=None,
        intervals=FitIntervals(**intervals),
        warnings=warnings,
    )


def _rows(request: FitRequest) -> Rows:
    """Each class's labelled rows, which may be none, and then the rows without a label as one class more."""
    given = (
        Labels([], np.full(count_of(request.values), MISSING, dtype=np.int8))
        if request.labels is None
        else request.labels
    )
    with within("labels"):
        names = given.spelt_as(request.classes or names_used(request))
    classes = request.classes or sorted(set(names))
    for code, name in enumerate(names):
        if name not in classes and (given.codes == code).any():
            raise InputError(unknown("class", name, classes), "labels", int((given.codes == code).argmax()))
    if len(classes) < 2:
        found = f"The only label is {listed(classes)}" if classes else "No row has a label"
        raise InputError(f"{found}. List all the classes in classes, from low readings to high.", "classes")
    require_order_of_payoffs(request, classes)
    labels = Labels([_NO_LABEL, *names], given.codes + 1)
    rows = sorted_rows(request.model_copy(update={"labels": labels}), [*classes, _NO_LABEL])
    if rows.censoring and request.model == "poisson":
        raise InputError("A mixture of counts takes no censored readings. Label the rows.", "values")
    if rows.scales is None:
        return rows
    if rows.sizes[:-1].any():
        raise InputError("Survey weights do not go with use_unlabelled. Give whole counts, or no weights.", "weights")
    return replace(rows, warnings=[each for each in rows.warnings if each.code != "fractional_weights"])


def _densities(mixture: Mixture, fitted: Iterate) -> Densities:
    classes, censoring = fitted.distributions, mixture.censoring
    return CensoredDensities(classes, censoring) if censoring else Densities(classes)


def _assumption(mixture: Mixture, request: FitRequest) -> Notice:
    shares = "" if request.priors else " The priors are the classes' estimated shares of all these rows."
    return Notice(
        code="classes_inferred",
        detail=f"The classes of {mixture.unlabelled.sum():,.0f} rows are inferred from the shape of the readings, "
        f"taking each class to be {request.model_name}. The error rates are the model's: test them with validate on "
        f"labelled rows.{shares}",
    )


def _bootstrap(learner: Learner, mixture: Mixture, fitted: Iterate, rule: Rule) -> tuple[dict[str, Any], list[Notice]]:
    """Fields of `FitIntervals`: percentiles over refits to resamples of all the rows."""
    request, template = learner.request, learner.template
    rng, progress = np.random.default_rng(request.seed), Progress(request.bootstrap)
    least, payoffs, draws = least_resamples(request.level), template.payoffs, []
    for _ in range(request.bootstrap if request.bootstrap >= least else 0):
        progress.step()
        try:
            again = mixture.refit(fitted, rng)
            priors = template.priors if request.priors else again.expected.sum(axis=1) / again.expected.sum()
            refit = _densities(mixture, again).refit(replace(template, priors=priors))
        except InputError:
            continue
        utility = (refit.confusion * payoffs.utilities).sum(axis=1) @ priors
        draws.append(
            [utility, *priors, *(refit.confusion * payoffs.errors).sum(axis=1), *counterparts(rule, refit.rule)]
        )
    failed = request.bootstrap - len(draws)
    detail = f"{failed:,} of {request.bootstrap:,} resamples could not be fitted, or met no limit."
    if request.bootstrap < least:
        detail = f"At this level they take {least:,} resamples or more. Raise bootstrap; 1,000 is usual."
    if len(draws) < max(failed, least):
        return {}, [Notice(code="not_resampled", detail=f"There are no bootstrap intervals. {detail}")]
    ends = percentile_ends(np.array(draws), float(learner.rows.sizes.min()), request.level).T
    bounds, count = [Bounds.of(*each) for each in ends[1:]], len(payoffs.classes)
    intervals = {
        "expected_utility": spanning(ends[0]),
        "priors": None if request.priors else dict(zip(payoffs.classes, bounds, strict=False)),
        "error_areas": dict(zip(payoffs.classes, bounds[count:], strict=False)),
        "thresholds": None if request.criterion.type == "fixed" else bounds[2 * count :],
    }
    notice = Notice(code="resamples_failed", detail=f"{detail} The intervals rest on the others.")
    return intervals, [notice] if failed else []
