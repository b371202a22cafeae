"""The actions over the plane of two features."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import InputError, listed
from cutwise.decision.conditionals import Conditionals, conditionals_of
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.predict.actions import NO_ACTION
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.rule import midpoint
from cutwise.distributions.families.unbounded import Normal
from cutwise.distributions.law import Law
from cutwise.distributions.laws.joint import Gaussian, Product
from cutwise.views.charts.along import action_colours, feature_name
from cutwise.views.charts.figure import COLOURS, Figure, Spec, label
from cutwise.views.charts.request import Drawing
from cutwise.views.charts.span import Span, nearest_possible

_CELL_PIXELS, _MOST_CELLS = 2, 320
_CASES, _FEWEST_PER_CLASS = 360, 20
_SCALES_SHOWN = np.array([-3.0, 3.0])
_SHAPES = ("circle", "triangle", "square", "cross", "diamond", "triangle-down")


class _Axis(NamedTuple):
    span: Span
    conditionals: Conditionals | None = None
    """The classes along this feature, unless the problem states only their scores."""

    def readings(self, edges: Floats) -> Floats:
        """The middle of each cell or, for counts, the nearest value that can occur."""
        middles = midpoint(edges[:-1], edges[1:])
        return middles if self.conditionals is None else nearest_possible(self.conditionals, middles)


def boundary(classifier: Classifier, drawing: Drawing) -> Spec:
    problem = classifier.problem
    if problem.features is None or len(problem.features) != 2:
        raise InputError(
            f"The chart 'boundary' needs two features, not {len(problem.features or [''])}. Try 'densities'.",
            *("problem", "features"),
        )
    if problem.categories:
        detail = f"The chart 'boundary' needs numbers, and {listed(problem.categories)} is text. Try 'densities'."
        raise InputError(detail, "problem", "categories")
    figure = Figure(drawing.width, drawing.height)
    laws = problem.population().laws if problem.is_joint else []
    defaults = _over_classes(laws) if laws else _around_score(classifier)
    axes = [
        axis._replace(span=Span.within(asked, axis.span.lower, axis.span.upper, name, log=axis.span.log))
        for axis, asked, name in zip(defaults, (drawing.x_range, drawing.y_range), ("x_range", "y_range"), strict=True)
    ]
    for channel, name, axis in zip("xy", problem.features, axes, strict=True):
        figure.axis(channel, feature_name(classifier, name), log_over=axis.span.log_range, domain=list(axis.span[:2]))
    across, up = (
        axis.span.even(min(pixels // _CELL_PIXELS, _MOST_CELLS) + 1)
        for axis, pixels in zip(axes, (figure.width, figure.height), strict=True)
    )
    grid = np.stack(np.meshgrid(axes[0].readings(across), axes[1].readings(up)), axis=-1)
    rows, starts, ends, actions = _runs(classifier.actions(grid.reshape(-1, 2)).reshape(grid.shape[:2]))

    names, regions = classifier.solution.actions, []
    for action in np.setdiff1d(actions, [NO_ACTION]):
        own = actions == action
        corners = {"x": across[starts[own]], "x2": across[ends[own]], "y": up[rows[own]], "y2": up[rows[own] + 1]}
        regions.append({"series": label(names[action]), **corners})
    shading = {"fill": figure.legend(names, action_colours(classifier), title="Action", orient="top")}
    figure.layer(figure.data("regions", regions), "rect", {"opacity": 0.22}, x="x", x2="x2", y="y", y2="y2", **shading)
    if laws:
        _scatter_cases(figure, problem.class_names, laws, axes)
    return figure.spec(drawing.title or "Where each action is taken")


def _marginal(law: Gaussian | Product, feature: int) -> Law:
    if isinstance(law, Product):
        return law.marginals[feature]
    return Normal(mean=float(law.mean[feature]), sd=float(law.sds[feature])).law()


def _over_classes(laws: Sequence[Gaussian | Product]) -> list[_Axis]:
    by_feature = [conditionals_of([_marginal(law, feature) for law in laws]) for feature in range(2)]
    return [_Axis(Span.of(conditionals, []), conditionals) for conditionals in by_feature]


def _around_score(classifier: Classifier) -> list[_Axis]:
    """The problem says nothing of where the features lie, so show where its planes meet the middle of the scores."""
    score = classifier.problem.score
    assert score is not None
    if isinstance(score, DiscriminantScore):
        return [_Axis(Span(*each.readings_at(_SCALES_SHOWN).tolist())) for each in score.transforms]
    planes = score.planes
    weights, offsets = np.array([plane.weights for plane in planes]), np.array([plane.offset for plane in planes])
    scores = Span.of(classifier.compiled.conditionals, classifier.rule.thresholds)
    level = np.median(classifier.rule.thresholds or scores[:2])
    units = np.abs(weights).max(axis=0)
    units[units == 0] = 1
    middle = np.linalg.lstsq(weights / units, level - offsets)[0] / units
    reach = (scores.upper - scores.lower) / 2 / units
    return [_Axis(Span(at - half, at + half)) for at, half in zip(middle.tolist(), reach.tolist(), strict=True)]


def _runs(actions: Indices) -> tuple[Indices, Indices, Indices, Indices]:
    """The stretches of one action within the rows of a grid: their rows, first cells, ends and actions."""
    rows, starts = np.nonzero(np.diff(actions, prepend=actions[:, :1] - 1))
    following = np.append(starts[1:], 0)
    return rows, starts, np.where(following > 0, following, actions.shape[1]), actions[rows, starts]


def _scatter_cases(figure: Figure, classes: list[str], laws: Sequence[Gaussian | Product], axes: list[_Axis]) -> None:
    random, count = np.random.default_rng(0), max(_CASES // len(classes), _FEWEST_PER_CLASS)
    lower, upper = np.array([axis.span[:2] for axis in axes]).T[:, :, None]
    cases = []
    for name, law in zip(classes, laws, strict=True):
        points = law.draw(random.random((2, count)))
        x, y = points[:, ((points >= lower) & (points <= upper)).all(axis=0)]
        cases.append({"class": label(name), "x": x, "y": y})
    style = {"size": 16, "strokeWidth": 1.1, "opacity": 0.75}
    legend = {
        channel: figure.legend(classes, list(islice(cycle(looks), len(classes))), title="Class", field="class")
        for channel, looks in (("stroke", COLOURS), ("shape", _SHAPES))
    }
    figure.layer(figure.data("cases", cases), "point", style, x="x", y="y", **legend)
    figure.notes.append("The marks are simulated cases, as many for each class.")
