# The public names. Type checkers read this file, and so does __init__.py.
# ruff: noqa: I001
# fmt: off
from .library.solving import solve as solve
from .library.classify import classify as classify
from .library.query import query as query
from .library.sensitivity import sensitivity as sensitivity
from .library.fitting import fit as fit, compare as compare
from .library.validate import validate as validate
from .library.drift import drift as drift
from .library.networks import solve_network as solve_network, query_network as query_network
from .library.tolerance import tolerance as tolerance
from .library.separation import separation as separation
from .library.stored import outcomes as outcomes, rollback as rollback
from .library.views import chart as chart, export as export
from .library.reports import report as report
from .decision.predict.classifier import Classifier as Classifier
from .networks.serving.classifier import NetworkClassifier as NetworkClassifier
from .contract.errors import InputError as InputError

# Parts of requests
from .contract.models import Range as Range
from .decision.classes import Class as Class
from .decision.problem import Problem as Problem
from .decision.segments.segment import Segment as Segment
from .decision.multivariate.discriminants import DiscriminantScore as DiscriminantScore
from .decision.multivariate.discriminants import Formula as Formula, Transform as Transform
from .decision.multivariate.scores import LinearScore as LinearScore, PiecewiseScore as PiecewiseScore, Plane as Plane
from .library.networks import read_network as read_network
from .network_files.read import ImportedNetwork as ImportedNetwork
from .networks.model.network import Network as Network

# Families
from .distributions.families.bounded import Beta as Beta, Triangular as Triangular, Uniform as Uniform
from .distributions.families.catalogue import Component as Component, Measured as Measured, Mixture as Mixture
from .distributions.families.counts import Binomial as Binomial, Poisson as Poisson
from .distributions.families.multivariate import Independent as Independent, MultivariateNormal as MultivariateNormal
from .distributions.families.multivariate import MultivariateEmpirical as MultivariateEmpirical
from .distributions.families.positive import Exponential as Exponential, Gamma as Gamma, Lognormal as Lognormal
from .distributions.families.positive import Rayleigh as Rayleigh, Weibull as Weibull
from .distributions.families.tabulated import Empirical as Empirical, Histogram as Histogram, Kde as Kde
from .distributions.families.unbounded import Cauchy as Cauchy, Gumbel as Gumbel, Laplace as Laplace
from .distributions.families.unbounded import Logistic as Logistic, Normal as Normal, StudentT as StudentT

# Criteria
from .decision.criteria.balance import BalancedCost as BalancedCost, EqualError as EqualError
from .decision.criteria.expected_utility import ExpectedUtility as ExpectedUtility
from .decision.criteria.fixed import Fixed as Fixed
from .decision.criteria.limit import Limit as Limit
from .decision.criteria.minimax import Minimax as Minimax
from .decision.criteria.one_limit import NeymanPearson as NeymanPearson, Precision as Precision
from .decision.criteria.rule_in_out import RuleInOut as RuleInOut
from .decision.criteria.scores import ClosestTopLeft as ClosestTopLeft, FBeta as FBeta, Mcc as Mcc
from .decision.criteria.youden import Youden as Youden

# Answers
from .contract.models import Bounds as Bounds, Notice as Notice
from .decision.analysis.query import QueryAnswer as QueryAnswer
from .decision.analysis.sensitivity import Sensitivity as Sensitivity
from .decision.predict.batch import Classification as Classification
from .decision.solution import Region as Region, Solution as Solution
from .fitting.answer import Fit as Fit
from .fitting.comparison.answer import Comparison as Comparison
from .fitting.drift.detect import Drift as Drift
from .fitting.evaluation.validation import Validation as Validation
from .networks.answers import NetworkBeliefs as NetworkBeliefs, NetworkSolution as NetworkSolution
from .views.report.page import Report as Report
from .library.stored import RolledBack as RolledBack
from .store.decisions.outcomes import OutcomesTaken as OutcomesTaken
from .trades.separation.result import Separation as Separation
from .trades.tolerance import Tolerance as Tolerance
from .views.sql.export import Export as Export

__version__: str
