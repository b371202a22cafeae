import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from cutwise.contract.errors import InputError, within
from cutwise.contract.models import Model
from cutwise.contract.observations import Observations
from cutwise.contract.reading import read, read_json
from cutwise.decision.predict.features import as_array, features_of

NAN = float("nan")
TWO = ["a", "b"]


class Request(Model):
    observations: Observations


def from_json(sent):
    return read_json(Request, json.dumps({"observations": sent})).observations


def from_python(sent):
    return read(Request, {"observations": sent}).observations


@pytest.mark.parametrize("reader", [from_json, from_python])
@pytest.mark.parametrize(
    ("sent", "features", "expected"),
    [
        ([1, None, 2.5], None, [1, NAN, 2.5]),
        ([[1], [None]], None, [1, NAN]),
        ([{"a": 1}, 2, None], ["a"], [1, 2, NAN]),
        ([[1, 2], [3, None]], TWO, [[1, 2], [3, NAN]]),
        ([{"b": 2, "a": 1}, None, [3, 4], {"a": None, "b": 5}], TWO, [[1, 2], [NAN, NAN], [3, 4], [NAN, 5]]),
        ([None, [1, 2]], TWO, [[NAN, NAN], [1, 2]]),
        ([None], TWO, [[NAN, NAN]]),
        ([], TWO, np.empty((0, 2))),
    ],
)
def test_every_shape_gives_the_array(reader, sent, features, expected):
    np.testing.assert_array_equal(as_array(reader(sent), features), np.array(expected, dtype=float), strict=True)


@pytest.mark.parametrize(
    "sent",
    [
        np.array([[1, 2], [3, NAN]], dtype=np.float32),
        np.ma.array([[1, 2], [3, 4]], mask=[[0, 0], [0, 1]]),
        [(1, np.int64(2)), np.array([3, NAN])],
        pd.DataFrame([[1, 2], [3, NAN]]),
        pd.DataFrame({"b": pd.array([2, None], dtype="Int64"), "note": ["x", "y"], "a": [1, 3]}),
        pd.DataFrame({"b": [2, pd.NA], "a": [1, 3]}),
        pl.DataFrame({"b": [2, None], "note": ["x", "y"], "a": [1, 3]}),
    ],
)
def test_arrays_and_frames(sent):
    observations = pickle.loads(pickle.dumps(from_python(sent)))
    np.testing.assert_array_equal(as_array(observations, TWO), [[1, 2], [3, NAN]])


@pytest.mark.parametrize("reader", [from_json, from_python])
@pytest.mark.parametrize(
    ("sent", "features", "pointer"),
    [
        ([1, "2"], None, "/1"),
        ([1, True], None, "/1"),
        ([1, float("inf")], None, "/1"),
        ([1, 10**400], None, "/1"),
        ([[1, 2], [3, "x"]], TWO, "/1/1"),
        ([[1, 2], [3, [4]]], TWO, "/1/1"),
        ([[1, 2], [3]], TWO, "/1"),
        ([[1], [2, 3]], TWO, "/0"),
        ([[1, 2, 3]], TWO, "/0"),
        ([[1, 2]], None, "/0"),
        ([None, 1], TWO, "/1"),
        ([{"a": 1, "b": 2}, {"a": 1}], TWO, "/1/b"),
        ([{"a": 1, "B": 2}], TWO, "/0/B"),
        ([{"a": 1, "b": 2, "c": 3}], TWO, "/0/c"),
        ([{"a": 1}], None, "/0"),
        (3, None, ""),
    ],
)
def test_faults_are_pointed_at(reader, sent, features, pointer):
    def convert():
        observations = reader(sent)
        with within("observations"):
            as_array(observations, features)

    with pytest.raises(InputError) as caught:
        convert()
    assert [fault.pointer for fault in caught.value.faults] == ["/observations" + pointer]


def test_nan_is_missing_only_in_python():
    assert np.isnan(from_python([NAN])[0])
    with pytest.raises(InputError, match="/observations/0"):
        from_json([NAN])


@pytest.mark.parametrize(("rows", "features"), [([[1e200, NAN], [-np.inf, 0]], TWO), ([[1], [np.inf]], None)])
def test_an_infinity_in_an_array_is_pointed_at(rows, features):
    with pytest.raises(InputError, match="/observations/1/0"), within("observations"):
        as_array(from_python(np.array(rows)), features)


def test_features_are_named_by_the_observations():
    assert features_of(from_json([1, 2])) is None
    assert features_of(from_json([None, [1, 2]])) == ["x1", "x2"]
    assert features_of(from_json([{"b": 1, "a": 2}])) == ["b", "a"]
    assert features_of(from_python(pl.DataFrame({"p": [1], "q": [2]}))) == ["p", "q"]


def test_schema_and_dump():
    assert len(Request.model_json_schema()["properties"]["observations"]["anyOf"]) == 3
    assert read(Request, {"observations": np.array([[1, NAN]])}).model_dump() == {"observations": [[1, None]]}


@pytest.mark.parametrize("last", ["1", '"x"'])
def test_too_many_are_refused_before_they_are_looked_at(last):
    with pytest.raises(InputError, match="CUTWISE_MAX_OBSERVATIONS"):
        read_json(Request, '{"observations": [' + "1," * 1_000_000 + last + "]}")
