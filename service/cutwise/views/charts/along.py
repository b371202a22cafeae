"""What the charts along the observation's axis share: that axis, the regions, and the labelled thresholds."""

from collections.abc import Callable

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.cutoffs import Cutoffs
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.wording import grade_cutoffs
from cutwise.views.charts.figure import CHARACTER_PIXELS, GREY, INK, Figure, as_given, colour, label, short, written
from cutwise.views.charts.request import Drawing
from cutwise.views.charts.span import Span

_STRIP_PIXELS = 18
_LABEL_ROWS, _ROW_PIXELS = 2, 14
_THRESHOLDS_NAMED = 4
_FEWEST_LETTERS = 4
_GRADES_SHOWN = 6


def along_the_line(classifier: Classifier, drawing: Drawing) -> tuple[Figure, Span]:
    limits = np.array(drawing.specification.ends if drawing.specification else [])
    marked = [*classifier.rule.thresholds, *limits[np.isfinite(limits)]]
    span = Span.of(classifier.compiled.conditionals, marked, drawing.x_range)
    figure = Figure(drawing.width, drawing.height)
    name = reading_name(classifier)
    figure.axis("x", f"{name} (log scale)" if span.log else name, log_over=span.log_range)
    if drawing.specification:
        _mark_specification(figure, limits, np.array(classifier.rule.thresholds), span)
    return figure, span


def _mark_specification(figure: Figure, limits: Floats, thresholds: Floats, span: Span) -> None:
    """Each label runs up the outer side of its line, clear of any threshold there."""
    rows = []
    for limit, side, outwards in zip(limits.tolist(), ("Lower", "Upper"), (-1, 1), strict=True):
        if not span.lower <= limit <= span.upper:
            continue
        gaps = outwards * figure.width * (span.shares(span.inside(thresholds)) - span.shares(np.array(limit)))
        shift = _ROW_PIXELS + gaps[gaps < 2 * _ROW_PIXELS].max(initial=0)
        text = f"{side} specification {written(limit, span.resolution(limit))}"
        rows.append({"limit": limit, "label": text, "shift": outwards * shift})
    lines = figure.data("specification", rows)
    figure.layer(lines, "rule", {"y": 0, "y2": figure.height, "color": INK, "strokeDash": [5, 4]}, x="limit")
    words = {"y": 4, "angle": 270, "align": "right", "dy": {"expr": "datum.shift"}, "fontSize": 11}
    figure.layer(lines, "text", words, x="limit", text="label")


def reading_name(classifier: Classifier) -> str:
    problem = classifier.problem
    if problem.is_joint:
        first, second = map(short, problem.class_names)
        return f"Score: log likelihood ratio of {second} to {first}"
    return "Score" if problem.score else feature_name(classifier, (problem.features or ["Observation"])[0])


def feature_name(classifier: Classifier, feature: str) -> str:
    """With the key to its grades, since the axis has their ranks."""
    ranks = [f"{rank} {short(name)}" for rank, name in enumerate(classifier.coding.grades.get(feature, ()), 1)]
    key = ranks if len(ranks) <= _GRADES_SHOWN else [*ranks[:2], "…", ranks[-1]]
    return f"{feature} ({', '.join(key)})" if key else feature


def action_colours(classifier: Classifier) -> list[str]:
    """An action has the colour of the first class for which it is right. Others take the next, and abstaining grey."""
    payoffs = classifier.payoffs
    owners = [*payoffs.right, *(at for at in range(len(payoffs.actions)) if at not in payoffs.right)]
    return [GREY if at == payoffs.abstain else colour(owners.index(at)) for at in range(len(payoffs.actions))]


def mark_rule(figure: Figure, classifier: Classifier, span: Span) -> None:
    """A strip of the actions above the plot, and a line at each threshold. The strip also sets the axis's range."""
    thresholds = np.array(classifier.rule.thresholds)
    cuts = span.inside(thresholds)
    edges = np.concatenate([[span.lower], cuts, [span.upper]])
    pixels = span.shares(edges) * figure.width
    colours = action_colours(classifier)
    rows = (
        {
            "lower": edges[at],
            "upper": edges[at + 1],
            "middle": span.restored(span.straightened(edges[at : at + 2]).mean()),
            "action": _if_legible(label(classifier.solution.actions[action]), room),
            "room": max(1, room - 6),
            "colour": colours[action],
        }
        for at, (action, room) in enumerate(zip(classifier.rule.actions_at(edges[:-1]), np.diff(pixels), strict=True))
    )
    regions = figure.data("regions", rows)
    strip = {"y": -_STRIP_PIXELS - 4, "y2": -4, "opacity": 0.22}
    figure.layer(regions, "rect", strip, x="lower", x2="upper", fill=as_given("colour"))
    words = {"y": -_STRIP_PIXELS / 2 - 3.5, "limit": {"expr": "datum.room"}}
    figure.layer(regions, "text", words, x="middle", text="action")

    write = cutoff_writer(classifier, span)
    lines = figure.data("thresholds", _labelled(cuts, pixels[1:-1], write))
    style = {"y": -_STRIP_PIXELS - 4, "y2": figure.height, "color": INK, "strokeWidth": 1.25}
    figure.layer(lines, "rule", style, x="threshold")
    number = {"y": -_STRIP_PIXELS - 13, "dy": {"expr": "datum.lift"}, "fontWeight": "bold"}
    figure.layer(lines, "text", number, x="threshold", text="label")

    if len(beyond := np.setdiff1d(thresholds, cuts)):
        named = ", ".join(write(cut) for cut in beyond[:_THRESHOLDS_NAMED])
        more = f" and {len(beyond) - _THRESHOLDS_NAMED} more" if len(beyond) > _THRESHOLDS_NAMED else ""
        figure.notes.append(f"Beyond the chart, the action changes at {named}{more}.")


def cutoff_writer(classifier: Classifier, span: Span) -> Callable[[float], str]:
    """On samples and counts no value may change sides. On densities a label is as fine as the chart."""
    if grades := grade_cutoffs(classifier.problem, classifier.solution):
        return grades
    conditionals, thresholds = classifier.compiled.conditionals, classifier.rule.thresholds
    if conditionals.discrete:
        cutoffs = Cutoffs.among(thresholds, [conditionals.points()])
        return lambda cut: cutoffs(cut).replace("-", "\N{MINUS SIGN}")
    gaps = np.diff(thresholds, prepend=-np.inf, append=np.inf)
    nearest = dict(zip(thresholds, np.minimum(gaps[:-1], gaps[1:]), strict=True))
    return lambda cut: written(cut, min(span.resolution(cut), nearest[cut] / 2))


def _if_legible(text: str, room: float) -> str:
    return text if room > 6 + CHARACTER_PIXELS * min(len(text), _FEWEST_LETTERS) else ""


def _labelled(cuts: Floats, pixels: Floats, write: Callable[[float], str]) -> list[dict[str, object]]:
    """Each label goes in the lowest row that has room for it, or is left out."""
    free_from = [-np.inf] * _LABEL_ROWS
    rows: list[dict[str, object]] = []
    for cut, pixel in zip(cuts, pixels, strict=True):
        text = write(cut)
        half = len(text) * CHARACTER_PIXELS / 2 + 3
        row = next((row for row, start in enumerate(free_from) if start <= pixel - half), None)
        if row is not None:
            free_from[row] = pixel + half
        rows.append({"threshold": cut, "label": "" if row is None else text, "lift": -_ROW_PIXELS * (row or 0)})
    return rows
