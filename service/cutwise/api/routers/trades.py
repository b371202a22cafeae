"""Acceptance limits for a noisy gauge, and separator trials."""

from cutwise.api.routing import api_router
from cutwise.api.workers.forms import Upload
from cutwise.tables.sieves.form import SieveForm, SieveTable
from cutwise.trades.separation.analyse import separation
from cutwise.trades.separation.result import Separation
from cutwise.trades.tolerance import tolerance

router = api_router()
router.post("/tolerance", tags=["Tolerance"], summary="Find acceptance limits")(tolerance)
router.post("/separation", tags=["Separation"], summary="Analyse a separator trial")(separation)


@router.post("/separation/file", tags=["Separation"], summary="Analyse a sieve table")
def separation_file(form: SieveForm, upload: Upload) -> Separation:
    """Analyse a trial from a sieve table: a column of sizes, and a column for each stream."""
    from cutwise.tables.sieves import analyse

    return analyse.separation_file(upload.path, form)


@router.post("/separation/read/file", tags=["Separation"], summary="Read a sieve table")
def read_sieves(form: SieveForm, upload: Upload) -> SieveTable:
    """Turn a sieve table into a trial without analysing it, so that it can be corrected or added to."""
    from cutwise.tables.sieves import analyse

    return analyse.read_sieves(upload.path, form)
