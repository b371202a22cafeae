"""A case names its segment as it does a category, wherever the rule is used."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

import cutwise
from cutwise.tables.classified import classify_file


def by_segment(*names):
    """At a reading of 0, the first segment's action is `high` and every other's is `low`."""
    segments = [
        {
            "name": name,
            "classes": [
                {"name": "low", "distribution": cutwise.Normal(mean=10 * at - 6, sd=1)},
                {"name": "high", "distribution": cutwise.Normal(mean=10 * at - 4, sd=1)},
            ],
        }
        for at, name in enumerate(names)
    ]
    return {"segments": segments}


@pytest.mark.parametrize(
    ("names", "sent", "expected"),
    [
        (["1", "2"], [1.0, 2.0, 3.0], ["high", "low", None]),
        (["1.0", "2.0"], ["1.0", "2", 1], ["high", "low", "high"]),
        (["true", "false"], [True, False], ["high", "low"]),
        (["north", "south"], ["NORTH", " South "], ["high", "low"]),
        (["Aa", "aa"], ["Aa", "aa", "AA"], ["high", "low", None]),
    ],
)
def test_classifying_and_sql_read_names_alike(names, sent, expected):
    problem = by_segment(*names)
    for repeats in 1, 200:
        actions = cutwise.classify(problem, [0] * len(sent) * repeats, segments=sent * repeats).actions
        assert actions == expected * repeats
    sql = cutwise.export(problem, dialect="sqlite").expression
    with closing(sqlite3.connect(":memory:")) as database:
        query = f"SELECT {sql} FROM (SELECT 0 AS x, ? AS segment)"
        assert [database.execute(query, [name]).fetchone()[0] for name in sent] == expected


def test_two_spellings_of_one_name_are_refused():
    with pytest.raises(cutwise.InputError, match="'1' is used more than once"):
        cutwise.solve(by_segment("1", "1.0"))


@pytest.fixture
def rows():
    labels = np.arange(400) % 2
    return np.random.default_rng(0).normal(2 * labels), labels, ["a", "a", "b", "b"] * 100


def test_a_category_that_only_rows_without_a_segment_have_is_not_learnt(rows):
    sizes, labels, segments = rows
    sites = ["west", *(["north", "south", "north"] * 133)]
    values = [{"size": size, "site": site} for size, site in zip(sizes.tolist(), sites, strict=True)]
    fitted = cutwise.fit(values, labels, segments=[None, *segments[1:]], validation={"folds": 0})
    assert fitted.problem.categories == {"site": ["north", "south"]}


def test_a_row_without_a_segment_needs_neither_a_stake_nor_a_plain_reading(rows):
    sizes, labels, segments = rows
    fitted = cutwise.fit(
        ["<0", *sizes[1:].tolist()],
        labels,
        segments=[None, *segments[1:]],
        stakes=[None, *range(1, 400)],
        costs_per_stake={0: {1: 0}, 1: {0: 1}},
        validation={"folds": 0},
    )
    assert fitted.dropped == 1


def test_a_classified_file_gives_an_unknown_segment_as_a_cause_of_no_action(tmp_path):
    (path := tmp_path / "cases.csv").write_text("x,site\n<-9,north\n0,west\n")
    warnings = classify_file(path, {"problem": by_segment("north", "south"), "segment": "site"}).warnings
    assert "or the segment is missing or unknown: row 3." in warnings[-1].detail


@pytest.mark.parametrize("slip", ["New  York", "New\u00a0York", "new york.", "New York\u200b"])
def test_a_slip_in_a_name_makes_no_segment_of_its_own(rows, slip):
    values, labels, _ = rows
    with pytest.raises(cutwise.InputError, match=r"^/segments/\d: .* look like one segment"):
        cutwise.fit(values, labels, segments=[slip, *["New York", " new york", "Oslo"] * 133])
