"""Separator trials, as JSON or as a sieve table."""

from cutwise.api.declare import post
from cutwise.api.forms import Upload
from cutwise.tables.sieves.form import SieveForm
from cutwise.trades.separation.analyse import separation
from cutwise.trades.separation.result import Separation


def separation_upload(upload: Upload, form: SieveForm) -> Separation:
    """Analyse a trial from a sieve table: a column of sizes, and a column for each stream."""
    from cutwise.tables.sieves.analyse import separation_file

    return separation_file(upload.path, form)


ROUTES = [
    post("/v1/separation", separation, name="separation", tag="Separation", summary="Analyse a separator trial"),
    post(
        "/v1/separation/file",
        separation_upload,
        name="separation_file",
        tag="Separation",
        summary="Analyse a sieve table",
    ),
]
