"""A score's formula as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.multivariate.scores import Score
from cutwise.views.text.blocks import Block, Table, in_full

_MOST_PRODUCTS = 200


def score_tables(score: Score, features: Sequence[str] | None) -> Iterator[Block]:
    ratio = "Score: the log likelihood ratio of the second class to the first."
    if score.type == "log_likelihood_ratio":
        yield ratio
    elif score.type == "quadratic":
        yield f"{ratio} The answer in JSON has its quadratic form."
    elif score.type == "discriminants":
        yield from _discriminants(score, features or _numbered(len(score.transforms)))
    else:
        terms = features or _numbered(len(score.planes[0].weights))
        columns = {f"plane {at}": [*plane.weights, plane.offset] for at, plane in enumerate(score.planes, 1)}
        yield _weights("Score: the largest of these weighted sums", terms, columns)


def _weights(title_of_several: str, terms: Sequence[str], columns: Mapping[str, Iterable[float]]) -> Table:
    """Each column has a weight for each term, and then its offset."""
    title, headings = ("Score: a weighted sum", ["weight"]) if len(columns) == 1 else (title_of_several, [*columns])
    rows = zip([*terms, "(offset)"], *(map(in_full, each) for each in columns.values()), strict=True)
    return Table(title, ["term", *headings], rows)


def _numbered(count: int) -> list[str]:
    return [f"feature {number}" for number in range(1, count + 1)]


def _discriminants(score: DiscriminantScore, features: Sequence[str]) -> Iterator[Block]:
    """A linear formula's weights are given in the terms' own units, where a logistic one's are log odds ratios."""
    formulas, transforms = score.formulas, score.transforms
    is_linear = not any(each.matrix for each in formulas)
    if not is_linear and len(formulas) * len(features) ** 2 > _MOST_PRODUCTS:
        yield "Score: quadratic in the transformed features. The answer in JSON has the transforms and the formulas."
        return
    held = [
        (name, own) for name, own in zip(features, transforms, strict=True) if (own.lower, own.upper) != (None,) * 2
    ]
    if held:
        rows = ([name, *("" if end is None else in_full(end) for end in (own.lower, own.upper))] for name, own in held)
        yield Table("Score: a reading beyond these ends counts as the end", ["feature", "lowest", "highest"], rows)
    terms = [
        name if own.log_origin is None else f"ln({_less(name, own.log_origin)})"
        for name, own in zip(features, transforms, strict=True)
    ]
    centers, scales = np.array([(own.center, own.scale) for own in transforms]).T
    weights, offsets = np.array([each.weights for each in formulas]) / scales, [each.offset for each in formulas]
    if is_linear:
        columns = np.column_stack([weights, offsets - weights @ centers])
    else:
        # Multiplied out, a quadratic formula would lose its digits.
        terms = [f"({_less(term, center)})" if center else term for term, center in zip(terms, centers, strict=True)]
        matrices = np.array([each.matrix or np.diag(0 * scales) for each in formulas]) / np.outer(scales, scales)
        firsts, seconds = np.triu_indices(len(terms))
        products = (matrices[:, firsts, seconds] + matrices[:, seconds, firsts]) / (1 + (firsts == seconds))
        terms += [f"{terms[first]} * {terms[second]}" for first, second in zip(firsts, seconds, strict=True)]
        columns = np.column_stack([weights, products, offsets])
    several = "Scores: each later class's log likelihood ratio to the first, as a weighted sum"
    yield _weights(several, terms, {f"class {at}": each for at, each in enumerate(columns, 2)})


def _less(term: str, amount: float) -> str:
    return f"{term} {'+' if amount < 0 else '-'} {in_full(abs(amount))}" if amount else term
