"""Every model of `fit`, by name."""

from typing import Literal

from cutwise.fitting.estimators import gaussian_mixture, maximum_likelihood, nonparametric
from cutwise.fitting.estimators.base import EmpiricalRisk, Estimator
from cutwise.fitting.estimators.logistic_curve import LogisticCurve
from cutwise.fitting.estimators.multivariate.gaussian import LinearDiscriminant, NaiveBayes, QuadraticDiscriminant
from cutwise.fitting.estimators.multivariate.histograms import HistogramNaiveBayes
from cutwise.fitting.estimators.multivariate.logistic import LogisticRegression
from cutwise.fitting.estimators.multivariate.piecewise import PiecewiseLinear
from cutwise.fitting.estimators.multivariate.probabilities import Probabilities, SeveralFeatures
from cutwise.fitting.estimators.per_class import PerClass
from cutwise.fitting.estimators.smoothing import PosteriorSmoother

# The keys below, spelt out so that editors and type checkers can see them. A test keeps the two equal.
ModelName = Literal[
    "empirical", "auto", "kde", "histogram", "normal", "lognormal", "exponential", "gamma", "weibull", "rayleigh",
    "beta", "uniform", "triangular", "laplace", "logistic", "cauchy", "gumbel", "student_t", "mixture", "poisson",
    "binomial", "logistic_regression", "probabilities", "lda", "qda", "naive_bayes", "naive_histogram", "piecewise",
]  # fmt: skip

ESTIMATORS: dict[ModelName, Estimator] = {
    "empirical": EmpiricalRisk(),
    "auto": PosteriorSmoother(),
    "kde": PerClass(nonparametric.kde),
    "histogram": PerClass(nonparametric.histogram),
    "normal": PerClass(maximum_likelihood.normal),
    "lognormal": PerClass(maximum_likelihood.lognormal),
    "exponential": PerClass(maximum_likelihood.exponential),
    "gamma": PerClass(maximum_likelihood.gamma),
    "weibull": PerClass(maximum_likelihood.weibull),
    "rayleigh": PerClass(maximum_likelihood.rayleigh),
    "beta": PerClass(maximum_likelihood.beta),
    "uniform": PerClass(maximum_likelihood.uniform),
    "triangular": PerClass(maximum_likelihood.triangular),
    "laplace": PerClass(maximum_likelihood.laplace),
    "logistic": PerClass(maximum_likelihood.logistic),
    "cauchy": PerClass(maximum_likelihood.cauchy),
    "gumbel": PerClass(maximum_likelihood.gumbel),
    "student_t": PerClass(maximum_likelihood.student_t),
    "mixture": PerClass(gaussian_mixture.mixture),
    "poisson": PerClass(maximum_likelihood.poisson),
    "binomial": PerClass(maximum_likelihood.binomial),
    "logistic_regression": LogisticRegression(),
    "probabilities": Probabilities(),
    "lda": LinearDiscriminant(),
    "qda": QuadraticDiscriminant(),
    "naive_bayes": NaiveBayes(),
    "naive_histogram": HistogramNaiveBayes(),
    "piecewise": PiecewiseLinear(),
}


def estimator_named(name: ModelName, has_several_features: bool) -> Estimator:
    if has_several_features:
        return SeveralFeatures() if name == "auto" else ESTIMATORS[name]
    if name == "logistic_regression":
        return LogisticCurve()
    # The same densities, but on the reading's own axis, where the rule is kept from turning back beyond the rows.
    return ESTIMATORS["normal" if name in ("qda", "naive_bayes") else name]
