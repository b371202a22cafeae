"""The two tables of measurements: a dozen rows that open docs/speed.md, and all the others in results.md."""

import re
from pathlib import Path

FOLDER = Path(__file__).parent
SPEED, RESULTS = FOLDER.parent / "docs" / "speed.md", FOLDER / "results.md"
HEADER = [
    "| benchmark | what | through | cutwise | peer | peer's figure | times better | target | met | peak memory |",
    "|---|---|---|--:|---|--:|--:|--:|---|--:|",
]
_TABLE = re.compile(rf"^{re.escape(HEADER[0])}\n(?:\|.*\n)+", re.MULTILINE)
_HARDWARE = re.compile(r"^Measured on .*", re.MULTILINE)
# Of each, the first row that it matches.
_HEADLINES = [
    r"Classify one observation with a stored rule, 16 connections \|.*MLServer",
    r"Classify 100,000 observations, with posteriors, stored rule .*MLServer",
    r"Classify and record one observation",
    r"`solve`, 6 classes \| Python",
    r"`solve`, 6 classes \| command line",
    r"`fit`, 250 rows \| Python",
    r"`fit`, 400,000 rows \| Python",
    r"`fit`, 150,000 rows of 6 \| Python",
    r"Fit and cross-validate 5,000,000 rows of CSV",
    r"20 markers, 100,000 rows \|",
    r"`solve_network`, 30 nodes \| Python",
    r"`report`, 12,000 rows \| command line",
]


def replace_rows(benchmark: str, lines: list[str], hardware: str) -> None:
    """Replace one benchmark's rows, and keep the rest of both pages as it is."""
    pages = {path: path.read_text(encoding="utf-8") for path in (SPEED, RESULTS)}
    old = [row for page in pages.values() for row in _TABLE.search(page)[0].splitlines()[len(HEADER) :]]
    rows = [row for row in old if not row.startswith(f"| {benchmark} |")] + lines
    headlines = [found for pattern in _HEADLINES if (found := next(filter(re.compile(pattern).search, rows), None))]
    others = sorted((row for row in rows if row not in headlines), key=lambda row: row.split("|")[1])
    for path, own in (SPEED, headlines), (RESULTS, others):
        page = _TABLE.sub(lambda _, own=own: "\n".join([*HEADER, *own, ""]), pages[path])
        path.write_text(_HARDWARE.sub(hardware, page), encoding="utf-8")
