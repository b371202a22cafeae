"""Rows that come in clusters, such as several readings from one patient: their names, folds and resamples."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

from cutwise.contract import limits
from cutwise.contract.arrays import Indices, Mask
from cutwise.contract.errors import InputError
from cutwise.contract.labels import MISSING, Labels, label_text
from cutwise.contract.models import Model
from cutwise.fitting.data.sample import Sample

_TOO_FEW = "The clusters are too few to leave some out and keep every class. Add more."


class ClusterLabels(Labels):
    """A column that names each row's cluster. Names are read as labels are, in any letter case or width."""

    limit = limits.ROWS

    @classmethod
    def coded(cls, spellings: Sequence[Any], codes: NDArray[np.integer[Any]]) -> Self:
        """In one pass, since there may be as many names as rows."""
        known: dict[str, int] = {}
        try:
            names = [str(each) if type(each) is int else label_text(each) for each in spellings]
        except InputError:
            # This finds the row.
            return super().coded(spellings, codes)
        folded = (name and normalize("NFKC", name).casefold() for name in names)
        positions = [known.setdefault(name, len(known)) if name else MISSING for name in folded]
        return cls(list(known), np.array([*positions, MISSING])[codes]).refuse_slips("cluster")

    @classmethod
    def _from_array(cls, array: NDArray[Any]) -> Self:
        if array.dtype.kind not in "iu" or isinstance(array, np.ma.MaskedArray):
            return super()._from_array(array)
        numbers, codes = np.unique(array, return_inverse=True)
        return cls(list(map(str, numbers.tolist())), codes)

    def numbers(self, left_out: Mask) -> Indices:
        """Each row's cluster, numbered by first appearance, so that no result depends on how the names are spelt."""
        if len(self) != len(left_out):
            detail = f"There are {len(left_out):,} values but {len(self):,} clusters. Give one for each row."
            raise InputError(detail, "clusters")
        if (unnamed := (self.codes == MISSING) & ~left_out).any():
            detail = "This row names no cluster. Name it in every row, or give the row a name of its own."
            raise InputError(detail, "clusters", int(unnamed.argmax()))
        used = np.flatnonzero(~left_out)
        _, firsts, places = np.unique(self.codes[used], return_index=True, return_inverse=True)
        if len(firsts) == 1:
            raise InputError(
                "Every usable row is of one cluster, which says nothing of how clusters differ. "
                "Add rows of others, or leave this out if the result is for that one alone.",
                "clusters",
            )
        numbers = np.full(len(self), MISSING)
        numbers[used] = firsts.argsort().argsort()[places]
        return numbers


_Column = Annotated[
    ClusterLabels,
    PlainValidator(ClusterLabels.of, json_schema_input_type=list[str | float | bool | None]),
    PlainSerializer(ClusterLabels.to_list),
]


class WithClusters(Model):
    clusters: _Column | None = None
    """Each row's cluster, such as the patient or the batch, where several rows come from one. Folds and resamples keep
    a cluster whole, and intervals, p-values and the guarantee allow for its rows being alike."""


def refuse_beside_clusters(stakes: object) -> None:
    if stakes is not None:
        detail = "clusters cannot be combined with stakes. Remove one of them, or keep one row of each cluster."
        raise InputError(detail, "clusters")


def cluster_parts(
    samples: Sequence[Sample], folds: int, holdout: float | None, rng: np.random.Generator
) -> Iterator[list[Sample]]:
    """Each class's rows in each part, by stratified group k-fold; or in one such holdout, and in the rest.

    The classes are dealt from the rarest on. Each one's clusters that have no fold yet go where it has fewest.
    """
    fold_of = np.full(_count(samples), MISSING)
    for own in sorted((np.flatnonzero(sample.cluster_sizes) for sample in samples), key=len):
        dealt = fold_of[own]
        new, present = rng.permutation(own[dealt == MISSING]), np.bincount(dealt[dealt != MISSING], minlength=folds)
        if holdout is None:
            emptiest = np.bincount(fold_of[fold_of != MISSING], minlength=folds).argsort(kind="stable")
            has_room = np.arange(len(own) // folds + 1)[:, None] >= present[emptiest]
            fold_of[new] = emptiest[has_room.nonzero()[1][: len(new)]]
        else:
            held = min(max(round(holdout * len(own)), 1), len(own) - 1)
            fold_of[new] = np.arange(len(new)) >= held - present[0]
    for fold in range(2 if holdout else folds):
        part = [sample.of_clusters(fold_of == fold) for sample in samples]
        if fold < folds and any(own.units == sample.units for own, sample in zip(part, samples, strict=True)):
            raise InputError(_TOO_FEW, "clusters")
        yield part


def cluster_resample(samples: Sequence[Sample], rng: np.random.Generator) -> list[Sample]:
    """Whole clusters, drawn with replacement: within each class, unless some hold several classes."""
    strata = [np.flatnonzero(sample.cluster_sizes) for sample in samples]
    if sum(map(len, strata)) > (count := _count(samples)):
        strata = [np.arange(count)]
    return _taken(samples, np.bincount(np.concatenate([rng.choice(own, len(own)) for own in strata]), minlength=count))


def _count(samples: Sequence[Sample]) -> int:
    return max(len(sample.cluster_sizes) for sample in samples)


def _taken(samples: Sequence[Sample], times: Indices | Mask) -> list[Sample]:
    taken = [sample.of_clusters(times) for sample in samples]
    if not all(sample.size for sample in taken):
        raise InputError(_TOO_FEW, "clusters")
    return taken
