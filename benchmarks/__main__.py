"""Run benchmark modules and print their rows as one Markdown table."""

import compileall
import os
import pkgutil
import platform
import re
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row
from benchmarks.pages import FOLDER, HEADER, replace_rows

SCALES = {
    "s": [(1, "s"), (1e-3, "ms"), (1e-6, "µs")],
    "B": [(2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB")],
}


def main() -> None:
    known = [
        found.name
        for found in pkgutil.iter_modules([str(FOLDER)])
        if not found.ispkg and "\ndef measure(" in (FOLDER / f"{found.name}.py").read_text(encoding="utf-8")
    ]
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)} (default: all)")
    parser.add_argument("--write", action="store_true", help="also replace these modules' rows in the recorded tables")
    given = parser.parse_args()
    if strangers := set(given.names) - set(known):
        parser.error(f"no benchmark {', '.join(strangers)}; choose from {', '.join(known)}")
    # As an install does. Where Python writes no bytecode, each start would otherwise compile cutwise again.
    compileall.compile_dir(FOLDER.parent / "service", quiet=1)
    print(hardware(), "", *HEADER, sep="\n")
    for name in given.names or known:
        lines = []
        for row in import_module(f"benchmarks.{name}").measure():
            lines.append(table_line(name, row))
            print(lines[-1], flush=True)
        if given.write:
            replace_rows(name, lines, hardware())


def hardware() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (
        f"Measured on {model[1] if model else platform.machine()}, {os.cpu_count()} cores, {figure(memory, 'B')}, "
        f"{platform.system()}, Python {platform.python_version()}."
    )


def table_line(name: str, row: Row) -> str:
    if row.target is not None:
        target = f"{'≥' if row.more_is_better else '≤'} {figure(row.target, row.unit)}"
    else:
        target = "" if row.target_ratio is None else f"≥ {figure(row.target_ratio, 'times')}"
    cells = [
        name,
        row.what,
        row.interface,
        figure(row.ours, row.unit),
        row.peer or "",
        figure(row.theirs, row.unit),
        figure(row.ratio, ""),
        target,
        "" if row.met is None else "yes" if row.met else "**no**",
        figure(row.peak_bytes, "B"),
    ]
    return f"| {' | '.join(cells)} |"


def figure(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    scales = SCALES.get(unit, [(1, unit)])
    size, name = next((scale for scale in scales if abs(value) >= scale[0]), scales[-1])
    scaled = value / size
    return f"{scaled:,.0f} {name}".strip() if abs(scaled) >= 100 else f"{scaled:.3g} {name}".strip()


if __name__ == "__main__":
    main()
