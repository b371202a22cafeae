"""A spec as SVG, PNG or PDF."""

from types import ModuleType

from cutwise.contract.errors import InputError
from cutwise.contract.writing import to_json
from cutwise.views.charts.figure import Spec
from cutwise.views.charts.kinds import Format

_PNG_SCALE = 2
_MOST_PIXELS = 16_000


def svg(spec: Spec) -> str:
    return str(renderer("format").vegalite_to_svg(spec, allowed_base_urls=[]))


def png(spec: Spec) -> bytes:
    """Twice as fine as a screen, unless a large network would then need too many pixels."""
    scale = min(_PNG_SCALE, _MOST_PIXELS / (spec.get("width", 1) + spec.get("height", 1)) / 2)
    return bytes(renderer("format").vegalite_to_png(spec, scale=scale, allowed_base_urls=[]))


def pdf(spec: Spec) -> bytes:
    return bytes(renderer("format").vegalite_to_pdf(spec, allowed_base_urls=[]))


def in_format(spec: Spec, format: Format) -> Spec | str | bytes:
    if format == "vega-lite":
        return spec
    return svg(spec) if format == "svg" else png(spec) if format == "png" else pdf(spec)


def as_bytes(chart: Spec | str | bytes) -> bytes:
    """A chart in any format, as a file holds it."""
    if isinstance(chart, Spec):
        return to_json(chart)
    return chart.encode() if isinstance(chart, str) else chart


def renderer(*path: str) -> ModuleType:
    try:
        import vl_convert
    except ModuleNotFoundError:
        raise InputError(
            "SVG, PNG, PDF and reports need the extra 'pictures'. In cutwise's folder run pip install '.[pictures]'. "
            "A chart in the format vega-lite does without it.",
            *path,
        ) from None
    return vl_convert
