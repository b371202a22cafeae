"""Patients within sites. Five equal readings from each patient say no more than one does."""

import numpy as np
import pytest

import cutwise
from cutwise.fitting.data.segments import by_segment, split_by_segment
from cutwise.fitting.reading import rows_of
from cutwise.fitting.request import FitRequest

PATIENTS = np.arange(400)
LABELS, SITES = PATIENTS % 2, np.where(PATIENTS < 240, "north", "south")
VALUES = np.random.default_rng(0).normal(1.5 * LABELS + (SITES == "south"))
ONCE = {"values": VALUES, "labels": LABELS, "segments": SITES}
REPEATED = {name: column.repeat(5) for name, column in (ONCE | {"clusters": PATIENTS}).items()}


def widths(validation):
    each = [own.intervals for own in (validation, *validation.segments.values())]
    return [ends.upper - ends.lower for own in each for ends in (own.expected_cost, own.error_areas["1"])]


def test_intervals_count_the_patients():
    once, repeated = (cutwise.fit(**rows, model="empirical", validation={"folds": 3}) for rows in (ONCE, REPEATED))
    assert widths(repeated.validation) == pytest.approx(widths(once.validation), rel=0.2)
    assert [own.sample_size for own in repeated.problem.segments[1].classes] == pytest.approx([80, 80], rel=0.05)
    tested, again = (cutwise.validate(once.problem, **rows) for rows in (ONCE, REPEATED))
    assert widths(again) == pytest.approx(widths(tested), rel=0.03)


@pytest.mark.parametrize("limit", [{"given_class": "1", "action": "0"}, {"action": "1"}])
def test_a_guarantee_counts_the_patients(limit):
    terms = {"criterion": {"type": "expected_utility", "limits": [limit | {"max": 0.15}]}, "validation": {"folds": 0}}
    named, unnamed = (
        cutwise.fit(**REPEATED | {"clusters": clusters}, **terms).guarantee.promises[0].observed
        for clusters in (REPEATED["clusters"], None)
    )
    patients = 200 if "given_class" in limit else 400
    assert named < 0.15 - 1.6 * (named * (1 - named) / patients) ** 0.5 < unnamed


def test_folds_keep_a_cluster_whole_across_segments():
    request = FitRequest(**ONCE, clusters=PATIENTS % 51)
    parts, tested = by_segment(rows_of(request), 2), []
    for split in split_by_segment(request.validation, parts, np.random.default_rng(0)):
        training, test = (
            {at for part in side for own in part.samples for at in own.members.clusters} for side in split
        )
        assert training == set(range(51)) - test
        tested += test
    assert sorted(tested) == list(range(51))


@pytest.mark.parametrize("slip", ["p  1", "P 1."])
def test_a_slip_in_a_name_makes_no_cluster_of_its_own(slip):
    with pytest.raises(cutwise.InputError, match=r"^/clusters/1: .* look like one cluster"):
        cutwise.fit([1, 2, 3, 4], [0, 0, 1, 1], clusters=["p 1", slip, "p 2", "p 3"])
