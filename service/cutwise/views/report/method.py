"""The paragraph of method: what was run, in the terms that a reviewer expects."""

from collections.abc import Iterable, Iterator

import cutwise
from cutwise.decision.criteria import Criterion, Fixed
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.fitting.answer import Fit
from cutwise.fitting.comparison.answer import Comparison
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.reading import rows_of
from cutwise.fitting.request import FitRequest
from cutwise.trades.separation.result import Separation
from cutwise.trades.tolerance import Tolerance

_AIMS = {
    "expected_utility": "minimise the expected cost",
    "minimax": "minimise the expected cost under the worst priors (minimax)",
    "youden": "maximise Youden's index",
    "equal_error": "make the two classes' error rates as nearly equal as possible",
    "balanced_cost": "make each class's error rate times its cost as nearly equal as possible",
    "neyman_pearson": "minimise one class's error rate while that of {class_!r} is at most {max_error:g} "
    "(Neyman-Pearson)",
    "precision": "maximise the sensitivity for {positive!r} at a positive predictive value of at least "
    "{min_precision:g}",
    "rule_in_out": "leave the narrowest grey zone with which ruling {positive!r} out has a sensitivity of at least "
    "{min_sensitivity:g}, and ruling it in a specificity of at least {min_specificity:g}",
    "f_beta": "maximise the F score for {positive!r}, with beta = {beta:g}",
    "mcc": "maximise Matthews' correlation coefficient",
    "closest_top_left": "lie closest to the top left corner of the ROC curve",
}
_MODELS = {
    "empirical": "No distribution was assumed: each class was taken to be its own sample.",
    "auto": "The classes' odds were estimated as a smooth function of the reading, by Bayesian model averaging of "
    "logistic regressions, held near the rows' isotonic regression.",
    "kde": "Each class's density was estimated with a normal kernel.",
    "histogram": "Each class's density was estimated by a histogram with bins of equal count.",
    "normal": "A normal distribution was fitted to each class.",
    "mixture": "A mixture of one to five normal distributions was fitted to each class, their number chosen by BIC.",
    "logistic_regression": "The classes' log odds were modelled by logistic regression, fitted by maximum likelihood "
    "or, only where that has no solution, with a ridge penalty.",
    "probabilities": "The features were taken as a model's class probabilities, and recalibrated where that helped.",
    "lda": "The features were combined by linear discriminant analysis.",
    "qda": "The features were combined by quadratic discriminant analysis.",
    "naive_bayes": "The features were combined by Gaussian naive Bayes.",
    "naive_histogram": "The features were combined by naive Bayes, with a histogram for each.",
    "piecewise": "The features were combined into a piecewise linear score, whose planes were found by simplex search.",
}
_SELECTED_SCORE = (
    "The features were combined by a score that was selected by cross-validated log loss, from linear and quadratic "
    "discriminants and logistic regression or, where the features are class probabilities, from their recalibrations."
)
_CENSORED = "Readings beyond a detection limit were taken as censored, and ranked as lying beyond it."
_NO_MARGIN = "The limits were aimed at with no margin for chance, so new cases may break them."
_SPLITS = {
    "given": "was given",
    "flows": "was found from the flow rates",
    "least_squares": "was found from the three streams' size distributions, by least squares",
    "specific_surface": "was found from the streams' specific surfaces",
}


def of_fit(request: FitRequest, fit: Fit, comparison: Comparison | None) -> Iterator[str]:
    if request.is_mixture:
        yield from _of_mixture(request, fit)
        return
    rows = rows_of(request)
    yield from _rows(request, rows)
    yield from _model(request)
    if any(each.code == "stray_readings" for each in fit.warnings):
        yield "Rows with a reading over ten times the others' range beyond them were left out of the regression."
    if request.model == "logistic_regression" and fit.problem.score and len(rows.classes) == 2:
        yield f"The score is the log odds of {fit.positive!r} in these rows, so its weights are log odds ratios."
    if rows.censoring:
        is_by_likelihood = request.estimator.censored_as != "ranks"
        yield _CENSORED + " The likelihood counted each by its probability of lying there." * is_by_likelihood
    if rows.detection_limits:
        yield "Readings beyond a detection limit enter the score at that limit."
    if request.segment_names:
        yield "Each segment has its own rule; one with few rows may borrow from the others."
    if request.stakes is not None:
        yield "Each case's costs grow with its stake, and are counted at each row's own."
    yield _choice(request.criterion)
    if fit.guarantee:
        yield "Each limit was kept with a margin for chance, set by binomial confidence bounds on the rows."
    elif _has_limits(request, fit.counts):
        yield _NO_MARGIN
    if fit.validation:
        yield _validation(request, rows)
    else:
        yield "The rule was not tested on unseen rows, so its figures may flatter it."
    yield from _intervals(request, fit)
    if comparison:
        yield f"Each marker was also fitted alone, to the same rows. {_MODELS['auto']}"
        yield from _ranking(request, comparison)
    yield _software(request.seed)


def _of_mixture(request: FitRequest, fit: Fit) -> Iterator[str]:
    labelled = ", in which each labelled row kept its class" * any(fit.counts.values())
    yield f"The classes were fitted by maximum likelihood, as a mixture of the family {request.model_name!r}{labelled}."
    if any(each.code == "censored_readings" for each in fit.warnings):
        yield "The likelihood counted each reading beyond a detection limit by its probability of lying there."
    yield _choice(request.criterion)
    if _has_limits(request, fit.counts):
        yield _NO_MARGIN
    yield "The error rates are the model's. They were not counted on labelled rows, nor tested on unseen ones."
    if fit.intervals.error_areas:
        yield (
            f"Confidence intervals (CI) are {100 * request.level:g}% percentile intervals from {request.bootstrap:,} "
            "bootstrap resamples, with the mixture fitted again to each."
        )
    yield _software(request.seed)


def _intervals(request: FitRequest, fit: Fit) -> Iterator[str]:
    yield f"Confidence intervals (CI) are at the {100 * request.level:g}% level. Those of rates are Clopper-Pearson's."
    if fit.diagnostics:
        ratios = "likelihood ratios" + ", and so of predictive values," * bool(request.priors)
        yield f"Those of {ratios} combine the two rates' intervals (MOVER)."
    if fit.validation:
        widened = "allow for the folds' shared rows, and " * (not request.validation.holdout)
        yield f"On unseen rows, the rates' intervals {widened}span those on the fitted rows."
        if fit.diagnostics and fit.intervals.diagnostics == fit.validation.intervals.diagnostics:
            yield "The fitted rows flatter this rule, so they are given the same intervals."
    if fit.auc is not None:
        yield (
            "The area under the ROC curve (AUC) is the Mann-Whitney statistic on the fitted rows. Its interval uses "
            f"DeLong's variance{_for_clusters(request)}, in Korn and Graubard's form where rows or overlap are scarce. "
            "The curve's band is pointwise, for the sensitivity at each specificity."
        )
    if fit.intervals.error_areas:
        drawn = ", stratified by class" if request.clusters is None else " of whole clusters"
        yield (
            f"The intervals of the cutoffs, the weights and the model's figures, where given, rest on "
            f"{request.bootstrap:,} bootstrap resamples{drawn}."
        )


def of_comparison(alone: FitRequest, together: FitRequest, comparison: Comparison) -> Iterator[str]:
    rows = rows_of(together)
    yield from _rows(together, rows)
    if any(each.code == "censored_readings" for each in comparison.warnings):
        yield _CENSORED
    yield "Each marker was fitted alone, to the rows that have every marker."
    yield from _model(alone)
    yield _choice(alone.criterion)
    if _has_limits(together, rows.classes):
        yield f"Limits were kept with {'a' if alone.is_guaranteed else 'no'} margin for chance."
    if comparison.combined:
        yield "All the markers were also fitted together."
        yield from _model(together)
    yield _validation(together, rows)
    yield from _ranking(together, comparison)
    yield f"Confidence intervals (CI) are at the {100 * together.level:g}% level, with no other adjustment."
    yield _software(together.seed)


def _ranking(together: FitRequest, comparison: Comparison) -> Iterator[str]:
    yield (
        "All markers shared the same split. The best is that which does best by the criterion on unseen rows, and its "
        "p-value against not measuring is multiplied by the number of markers (Bonferroni)."
    )
    if comparison.curves:
        yield (
            "Each marker's area under the ROC curve (AUC) is the Mann-Whitney statistic on all the rows. AUCs were "
            f"compared by DeLong's two-sided paired test{_for_clusters(together)}, with Holm's adjustment over all "
            "pairs."
        )
    if comparison.combined:
        yield "Where the best marker beats the combination, that test and its interval allow for its being chosen."


def of_problem(problem: Problem, solution: Solution) -> Iterator[str]:
    yield "The classes' distributions, the priors and the costs were taken as stated."
    yield _choice(problem.criterion)
    if solution.standard_error:
        yield "The error rates were integrated numerically, by quasi-Monte Carlo with a fixed seed."
    yield "The figures follow from that model. They were not tested on data, and so have no confidence intervals."
    yield _software()


def of_tolerance(criterion: Criterion, answer: Tolerance) -> Iterator[str]:
    if fit := answer.process_fit:
        yield f"The process was fitted to {fit.n:,} readings as {fit.process.family!r}, less the gauge's noise."
    yield (
        "A reading was modelled as the part's true value plus an independent, unbiased, normal error. The consumer's "
        "and the producer's risk are global risks: joint probabilities over all parts, found by integrating over the "
        "process's distribution."
    )
    yield _choice(criterion)
    if answer.retest:
        yield "A retested part is judged by the mean of two independent readings. The risks cover both stages."
    yield "The process and the gauge's noise were taken as known, so the risks have no confidence intervals."
    yield _software()


def of_separation(answer: Separation) -> Iterator[str]:
    yield f"The overall efficiency E, the share of the feed that leaves as coarse, {_SPLITS[answer.split_method]}."
    yield (
        "The grade efficiency of each size class is G = E c / (E c + (1 - E) f), where c and f are its shares of the "
        "coarse and the fine product. The cut size, d25 and d75 were interpolated where G is 50%, 25% and 75%. The "
        "bypass is the lowest G, and the corrected curve is (G - bypass) / (1 - bypass)."
    )
    if fitted := [f"{name.title()}'s" for name, curve in answer.curves if curve]:
        yield f"{' and '.join(fitted)} curve{'s were' if len(fitted) > 1 else ' was'} fitted to G by least squares."
    yield "The figures are those of one trial, and have no confidence intervals."
    yield _software()


def of_network() -> Iterator[str]:
    yield (
        "The network was solved as an influence diagram: each decision takes the action of highest expected utility, "
        "given what is known by then. Its probabilities and payoffs were taken as stated, so the figures have no "
        "confidence intervals. A node's value is the change in expected utility when the network is solved again with "
        "or without it."
    )
    yield _software()


def _rows(request: FitRequest, rows: Rows) -> Iterator[str]:
    for feature, names in rows.coding.categories.items():
        yield f"The categories of {feature} were coded by indicators, with the reference {names[0]!r}."
    for feature, names in rows.coding.grades.items():
        yield f"The grades of {feature} ({', '.join(names)}) were scored 1 to {len(names)}."
    if rows.scales is not None:
        yield "Rows carry survey weights, and intervals use Kish's effective sample size."
    elif request.weights is not None:
        yield "Each row counts as many times as its weight."
    if request.clusters is not None:
        count = max(len(sample.cluster_sizes) for sample in rows.samples)
        yield (
            f"The rows come from {count:,} clusters, which every split and resample kept whole. Intervals, tests and "
            "limits use effective sample sizes, from the design effect (Korn and Graubard)."
        )


def _model(request: FitRequest) -> Iterator[str]:
    name: str = request.model_name
    if request.is_multivariate and name == "auto":
        yield _SELECTED_SCORE
    else:
        name = "normal" if name in ("qda", "naive_bayes") and not request.is_multivariate else name
        yield _MODELS.get(name, f"The family {name!r} was fitted to each class by maximum likelihood.")
    if settings := [
        f"{name} = {value:g}"
        for name in ("bins", "bandwidth", "trials", "shrinkage", "max_planes", "spanning_constant", "restarts")
        if (value := getattr(request, name)) is not None
    ]:
        yield f"The model's settings were {', '.join(settings)}."


def _for_clusters(request: FitRequest) -> str:
    return "" if request.clusters is None else " as Obuchowski extended it to clusters"


def _has_limits(request: FitRequest, classes: Iterable[str]) -> bool:
    return bool(request.criterion.stated_limits(request.payoffs(list(classes))))


def _choice(criterion: Criterion) -> str:
    if isinstance(criterion, Fixed):
        return "The cutoffs were given, and evaluated as they stand."
    limits = getattr(criterion, "limits", None) or ()
    kept = " and ".join(f"{each} at most {each.max if each.max_gap is None else each.max_gap:g}" for each in limits)
    return f"The rule was chosen to {_AIMS[criterion.type].format(**dict(criterion))}{kept and f', with {kept}'}."


def _validation(request: FitRequest, rows: Rows) -> str:
    plan, stratified = request.validation, "stratified " if request.clusters is None else "grouped "
    if plan.holdout:
        return (
            f"Figures on unseen rows come from a {stratified}holdout of {100 * plan.holdout:g}% of the rows, after a "
            "fit to the rest. The reported rule was fitted to all the rows."
        )
    repeats = plan.repeat_count(rows)
    repeated = f", repeated {repeats} times and averaged" * (repeats > 1)
    return (
        f"Figures on unseen rows come from {stratified}{plan.split_count(rows)}-fold cross-validation{repeated}, with "
        "the model and its rule fitted again in each fold."
    )


def _software(seed: int | None = None) -> str:
    return f"The analysis used cutwise {cutwise.__version__}{'' if seed is None else f', with the random seed {seed}'}."
