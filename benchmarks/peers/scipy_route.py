"""The scipy.stats script behind a FastAPI route."""

from typing import Any

from fastapi import FastAPI

from benchmarks.peers import scipy_script

app = FastAPI()


@app.post("/solve")
def solve(problem: dict[str, Any]) -> dict[str, Any]:
    return scipy_script.solve(problem)
