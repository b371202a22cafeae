"""Exported rules run on a real local Spark, beside `cutwise.classify`."""

import json
import os
import shutil
from importlib.util import find_spec

import numpy as np
import polars as pl
import pytest

import cutwise
from tests.test_docs import ROOT, blocks


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    if not (find_spec("pyspark") and shutil.which("java")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Spark needs Java and the extra test-spark")
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        # The JVM would spend longer optimising its code than these few jobs run.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
        yield session


def normal_classes(count, width, *, shared=False, **terms):
    random = np.random.default_rng(count)
    factors = np.eye(width) + random.normal(size=(count, width, width)) * 0.2
    classes = [
        cutwise.MultivariateNormal(mean=random.normal(size=width).tolist(), covariance=(factor @ factor.T).tolist())
        for factor in (factors[[0] * count] if shared else factors)
    ]
    return {
        "features": [f"x {position}" for position in range(width)],
        "classes": [{"name": f"it's `{position}`\\", "distribution": each} for position, each in enumerate(classes)],
        **terms,
    }


PROBLEMS = {
    "a quadratic score": normal_classes(2, 3),
    "a score with many thresholds": normal_classes(
        2, 3, actions=["a", "b"], costs=[[0, 1], [1, 0]],
        criterion={"type": "fixed", "thresholds": [-2, -1, 1, 2], "actions": list("ababa")},
    ),
    "the largest discriminant": normal_classes(4, 3, shared=True),
    "posteriors": normal_classes(5, 4, abstain_cost=0.3),
    "many posteriors": normal_classes(8, 5, abstain_cost=0.1),
}  # fmt: skip


def test_rules_agree_on_every_row(spark, tmp_path):
    for kind, problem in PROBLEMS.items():
        rows = np.random.default_rng(1).normal(size=(500, len(problem["features"]))) * 1.5
        rows[0, 0] = np.nan
        pl.DataFrame(rows, schema=problem["features"]).write_parquet(path := tmp_path / f"{kind}.parquet")
        rule = cutwise.export(problem, dialect="spark").expression
        actions = [row[0] for row in spark.read.parquet(str(path)).selectExpr(rule).collect()]
        assert actions == cutwise.classify(problem, rows).actions, kind
        assert len(set(actions)) > 2, kind

    # One test, so that parallel workers start one Spark between them.
    check_the_manuals_job(tmp_path)


def check_the_manuals_job(folder):
    problem = json.loads((ROOT / "examples/timber.json").read_text())
    means = problem["classes"][0]["distribution"]["mean"]
    rows = means * np.random.default_rng(2).uniform(0.7, 1.5, size=(20_000, len(means)))
    pl.DataFrame(rows, schema=problem["features"]).write_parquet(folder / "boards")
    (job,) = [code for language, code, *_ in blocks(ROOT / "docs/sql.md") if language == "py"]
    for name, path in (("examples", ROOT), ("boards", folder), ("graded", folder)):
        job = job.replace(f'"{name}', f'"{path / name}')
    exec(job, {})
    graded = pl.read_parquet(folder / "graded/*.parquet")
    assert graded["action"].to_list() == cutwise.classify(problem, graded.drop("action")).actions
    assert graded["action"].n_unique() > 1
