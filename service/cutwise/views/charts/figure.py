"""Building a Vega-Lite spec.

Numbers go into named datasets, legends' names into parameters, and scales follow those. So a viewer can show a changed
problem by swapping them alone. Users' names are only ever values, never field names or parts of an expression.
"""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats

Json = dict[str, Any]

INK = "#1f2933"
GREY = "#8792a0"
# Okabe and Ito's colours for colour-blind readers, with a brown for their yellow and black.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31")
CHARACTER_PIXELS = 6.6
PERCENT = ".10~p"

_SOFT = "#566370"
_DASHES = ([1, 0], [7, 3], [2, 2], [7, 3, 2, 3])
_LEFT_MARGIN, _RIGHT_MARGIN, _UPPER_AND_LOWER_MARGINS = 72, 24, 100
_LEGEND_SYMBOL_PIXELS, _LEGEND_LABEL_PIXELS = 44, 240
_SHORT_NAME = 28
_TICK_PIXELS, _WIDE_CHARACTER_PIXELS = 55, 9
_CONFIG: Json = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "aria": False,
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 15, "color": INK, "subtitleColor": _SOFT, "offset": 10},
    "text": {"color": INK, "fontSize": 12},
    "axis": {
        "labelColor": _SOFT,
        "labelFontSize": 11,
        "titleColor": _SOFT,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 7,
        "gridColor": "#e8ebef",
        "domainColor": "#b4bdc7",
        "tickColor": "#b4bdc7",
    },
    "axisX": {"grid": False, "labelOverlap": True, "labelSeparation": 8},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6, "minExtent": 42, "labelOverlap": False},
    "legend": {
        "orient": "bottom",
        "labelColor": INK,
        "labelFontSize": 12,
        "titleColor": _SOFT,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titleOrient": "left",
        "offset": 8,
        "columnPadding": 16,
    },
}


class Spec(Json):
    """A Vega-Lite spec: a plain dict, which a notebook draws."""

    def _repr_mimebundle_(self, **_options: object) -> Json:
        return {"application/vnd.vegalite.v5+json": dict(self), "text/plain": self["description"]}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def label(name: str) -> str:
    """A user's name, with the characters that XML cannot hold spelt out."""
    return "".join(c if c.isprintable() or c in "\xa0\u200c\u200d" else ascii(c)[1:-1] for c in name)


def short(name: str) -> str:
    """A user's name, for use within a sentence."""
    return name if len(name) <= _SHORT_NAME else name[: _SHORT_NAME - 1] + "\N{HORIZONTAL ELLIPSIS}"


def written(value: float, resolution: float = math.inf) -> str:
    """A number to four digits, or to more if it takes them to show a difference of `resolution`."""
    size = abs(value)
    digits = max(4, math.ceil(math.log10(max(size, 1e-300)) - math.log10(resolution))) if resolution < size else 4
    text = f"{value:,.0f}" if 10 ** min(digits, 12) <= size < 1e12 else f"{value + 0.0:.{min(digits, 17)}g}"
    return text.replace("e-0", "e-").replace("-", "\N{MINUS SIGN}")


def field(name: str, **settings: Any) -> Json:
    return {"field": name, "type": "quantitative", **settings}


def as_given(name: str) -> Json:
    """An encoding that takes its colour, shape or pixels straight from the data."""
    return {"field": name, "type": "nominal", "scale": None}


def cut_off_below(y: Floats, floor: float) -> Floats:
    """A curve that ends where it meets the floor, with NaN for its hidden stretches."""
    shown = y >= floor
    beside_shown = np.convolve(shown, [1, 1, 1])[1:-1] > 0
    return np.where(beside_shown, np.maximum(y, floor), np.nan)


class Figure:
    """Layers that share a horizontal and a vertical axis."""

    def __init__(self, width: int, height: int) -> None:
        self._whole_width = width
        self.width, self.height = width - _LEFT_MARGIN - _RIGHT_MARGIN, height - _UPPER_AND_LOWER_MARGINS
        self.notes: list[str] = []
        self._axes: dict[str, Json] = {}
        self._names: dict[str, list[str]] = {}
        self._layers: list[Json] = []
        self.datasets: dict[str, list[Json]] = {}

    def axis(
        self,
        channel: str,
        title: str,
        *,
        format: str = ",.12~g",
        log_over: tuple[float, float] | None = None,
        **scale: Any,
    ) -> None:
        """Call before adding layers. The scale spans the data exactly, unless `scale` says otherwise.

        `log_over` makes it logarithmic, with ticks for that range.
        """
        length = self.width if channel == "x" else self.height
        axis = {"title": label(title), "titleLimit": _limit(length + 40, title), "format": format}
        axis |= {"tickCount": max(4, length // 75), "labelLimit": 0}
        if log_over is not None:
            axis["labelOverlap"] = True
        if log_over is not None and (ticks := _log_ticks(*log_over, length // _TICK_PIXELS)):
            axis["values"] = ticks
        kind = {"type": "linear", "zero": False} if log_over is None else {"type": "log"}
        self._axes[channel] = {"axis": axis, "scale": {"nice": False} | kind | scale}

    def legend(self, names: Sequence[str], looks: Sequence[Any], field: str = "series", **settings: Any) -> Json:
        """An encoding that gives each name in `field` its look, with a legend in as many columns as fit."""
        labels = [label(name) for name in names]
        room = min(self.width - 20, _LEGEND_LABEL_PIXELS)
        longest = min(room, max(map(len, labels)) * CHARACTER_PIXELS)
        columns = max(1, min(len(labels), int((self.width + 16) // (longest + _LEGEND_SYMBOL_PIXELS))))
        legend = {"title": None, "columns": columns, "labelLimit": _limit(room, *labels), "symbolLimit": 0} | settings
        self._names[parameter := f"{field}_names"] = labels
        scale = {"domain": {"expr": parameter}, "range": list(looks)}
        return {"field": field, "type": "nominal", "scale": scale, "legend": legend}

    def series(self, names: Sequence[str], colours: Sequence[str] = (), dashes: Sequence[list[int]] = ()) -> Json:
        """Encodings that tell lines apart by their `series`. Dashes take over where colours run out."""
        places = range(len(names))
        looks: Json = {
            "stroke": colours or [colour(at) for at in places],
            "strokeDash": dashes or [_DASHES[at // len(COLOURS) % len(_DASHES)] for at in places],
        }
        return {channel: self.legend(names, own, symbolSize=330) for channel, own in looks.items()}

    def data(self, name: str, rows: Iterable[Mapping[str, Any]]) -> Json:
        """A view's source. A row whose values are arrays stands for one row per element."""
        rows = list(rows)
        self.datasets[name] = [{key: _plain(value) for key, value in row.items()} for row in rows]
        columns = [key for row in rows[:1] for key, value in row.items() if isinstance(value, np.ndarray)]
        return {"data": {"name": name}} | ({"transform": [{"flatten": columns}]} if columns else {})

    def layer(self, source: Json, mark: str, style: Json, **encoding: Json | str) -> None:
        """A string in `encoding` names a field: a number, or for `text` the words."""
        channels, unstacked = dict(encoding), {"stack": None} if mark == "area" else {}
        for channel, name in encoding.items():
            if isinstance(name, str):
                is_plain = channel in ("text", "x2", "y2")
                channels[channel] = {"field": name} if is_plain else field(name, **self._axes[channel], **unstacked)
        in_given_order = {"order": False} if mark in ("line", "area") else {}
        self._layers.append(source | {"mark": {"type": mark, **in_given_order, **style}, "encoding": channels})

    def dots(self, name: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Marks the points `x`, `y` at which the rule stands."""
        style = {"filled": True, "size": 90, "opacity": 1, "color": INK}
        self.layer(self.data(name, rows), "point", style, x="x", y="y")

    def view(self) -> Json:
        """The layers. Actions named like the classes must not share their legend."""
        resolve = {"legend": {"fill": "independent"}}
        return {"width": self.width, "height": self.height, "layer": self._layers, "resolve": resolve}

    def spec(self, title: str, view: Json | None = None) -> Spec:
        """The layers under a title, or else `view`, which has drawn on `data`."""
        notes = " ".join(map(label, self.notes))
        lines = textwrap.wrap(notes, int(self._whole_width / CHARACTER_PIXELS * 1.05))
        heading = {"text": label(title), "limit": _limit(self._whole_width, title)}
        return Spec(
            {
                "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
                "description": f"{label(title)}. {notes}".strip(),
                "title": heading | ({"subtitle": lines} if lines else {}),
                **(view or self.view()),
                "background": "white",
                "padding": 6,
                "config": _CONFIG,
                "params": [{"name": name, "value": value} for name, value in self._names.items()],
                "datasets": self.datasets,
            }
        )


def _limit(room: int, *texts: str) -> int:
    """0, for none, where the texts are sure to fit: measuring text is most of the renderer's work."""
    return room if max(len(label(text).encode()) for text in texts) * _WIDE_CHARACTER_PIXELS > room else 0


def _log_ticks(lower: float, upper: float, room: int) -> list[float]:
    """Round numbers in the same pattern in each decade; none for a range too short or too long to have any."""
    decades = range(math.floor(math.log10(lower)), math.floor(math.log10(upper)) + 1)
    for digits in (range(1, 10), (1, 2, 5), (1, 3), (1,)):
        ticks = [tick for power in decades for digit in digits if lower <= (tick := float(f"{digit}e{power}")) <= upper]
        if len(ticks) <= room:
            return ticks if len(ticks) > 2 else []
    return []


def _plain(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        return value
    finite = np.isfinite(value)
    return (value if finite.all() else np.where(finite, value, np.array(None))).tolist()
