import json
from typing import NamedTuple

import pytest

from cutwise.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert (self.status, self.err) == (0, "")
        return json.loads(self.out)

    @property
    def rows(self):
        assert (self.status, self.err) == (0, "")
        return [line.split() for line in self.out.splitlines()]

    @property
    def refusal(self):
        assert (self.status, self.out) == (2, "")
        return self.err


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder. A dict among its words is saved as request.json, and stands for that."""
    monkeypatch.chdir(tmp_path)

    def saved(request):
        (tmp_path / "request.json").write_text(json.dumps(request))
        return "request.json"

    def run(*words):
        status = main([saved(word) if isinstance(word, dict) else word for word in words])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def problem():
    """Equal spreads and priors, so the cutoff is the midpoint, 1, and each error area is P(Z > 1) = 15.8655%."""
    return {
        "classes": [
            {"name": "low", "distribution": {"family": "normal", "mean": 0, "sd": 1}},
            {"name": "high", "distribution": {"family": "normal", "mean": 2, "sd": 1}},
        ]
    }
