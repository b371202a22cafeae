"""A report's contents as HTML. The template escapes all text; only the renderer's SVG goes in as it is."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from cutwise.views.charts import pictures
from cutwise.views.charts.figure import Spec, label
from cutwise.views.report.rounding import cell
from cutwise.views.text.blocks import Block, Numeral, Table

if TYPE_CHECKING:
    from jinja2 import Template

_MOST_ROWS = 500
_STYLE = (files(__package__) / "report.css").read_text("ascii")
_STYLE_HASH = b64encode(sha256(_STYLE.encode()).digest()).decode()
POLICY = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'"


class Contents(NamedTuple):
    title: str
    summary: Sequence[str]
    """The first sentence is the finding."""
    warnings: Sequence[str]
    sections: Mapping[str, Iterable[Block | Spec]]
    """By heading. An empty one is left out."""
    method: Iterable[str]
    level: float | None = None
    """Of the intervals."""


class Report(str):
    """An HTML page, all in ASCII so that any encoding saves it. A notebook shows it."""

    def _repr_html_(self) -> str:
        return f'<iframe sandbox title="Report" srcdoc="{escape(self)}" width="100%" height="700"></iframe>'


def render(contents: Contents, title: str | None, source: str | None = None) -> Report:
    sections = {
        heading: [_laid_out(block, contents.level) for block in blocks] for heading, blocks in contents.sections.items()
    }
    page = _template().render(
        contents._asdict(), title=title or contents.title, source=source, sections=sections, style=_STYLE, policy=POLICY
    )
    return Report(page.encode("ascii", "xmlcharrefreplace").decode())


def _laid_out(block: Block | Spec, level: float | None) -> dict[str, Any]:
    if isinstance(block, Spec):
        return {"svg": pictures.svg(block), "description": block["description"]}
    if not isinstance(block, Table):
        return {"text": block}
    remaining = iter(block.rows)
    rows = [list(map(cell, row)) for row in islice(remaining, _MOST_ROWS)]
    return {
        "title": block.title,
        "header": [f"{100 * level:g}% CI" if level and name == "interval" else name for name in block.header],
        "rows": rows,
        "numeric": [all(isinstance(each, Numeral) for each in column) for column in zip(*rows, strict=True)],
        "is_cut_short": next(remaining, None) is not None,
    }


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = label
    return environment.get_template("report.html")
