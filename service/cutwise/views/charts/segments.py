"""A chart of one segment's rule, or of each below the other."""

from collections.abc import Callable
from typing import Any

from cutwise.contract.errors import InputError, unknown
from cutwise.decision.predict.classifier import Classifier
from cutwise.views.charts.figure import Spec, label
from cutwise.views.charts.request import Drawing

_MOST_PANELS = 12
_OF_THE_WHOLE = ("$schema", "description", "background", "padding", "config")


def by_segment(draw: Callable[[Any, Drawing], Spec], classifier: Classifier, drawing: Drawing) -> Spec:
    rules = classifier.segments
    if drawing.segment:
        if drawing.segment not in rules:
            raise InputError(unknown("segment", drawing.segment, rules), "segment")
        return _titled(draw(rules[drawing.segment], drawing), drawing.segment, drawing)
    if len(rules) > _MOST_PANELS:
        raise InputError(f"A chart has room for {_MOST_PANELS} segments, not {len(rules):,}. Name one.", "segment")
    specs = [_titled(draw(rule, drawing), name, drawing) for name, rule in rules.items()]
    whole: dict[str, Any] = {key: specs[0][key] for key in _OF_THE_WHOLE} | {
        "params": [],
        "datasets": {},
        "vconcat": [],
    }
    whole["description"] = " ".join(spec["description"] for spec in specs)
    for position, spec in enumerate(specs):
        datasets, params = spec.pop("datasets"), spec.pop("params")
        names = {name: f"{name}_{position}" for name in [*datasets, *(each["name"] for each in params)]}
        whole["datasets"] |= {names[name]: rows for name, rows in datasets.items()}
        whole["params"] += _renamed(params, names)
        whole["vconcat"].append(_renamed({key: spec[key] for key in spec if key not in _OF_THE_WHOLE}, names))
    channels = ("color", "fill", "stroke", "strokeDash")
    return Spec(whole | {"resolve": {"scale": dict.fromkeys(channels, "independent")}})


def _titled(spec: Spec, segment: str, drawing: Drawing) -> Spec:
    spec["title"] |= {"text": f"{label(segment)}: {spec['title']['text']}", "limit": drawing.width}
    spec["description"] = f"{label(segment)}: {spec['description']}"
    return spec


def _renamed(part: Any, names: dict[str, str], key: str = "") -> Any:
    """Data sets and parameters are named once for the whole spec."""
    if isinstance(part, dict):
        return {inner: _renamed(value, names, inner) for inner, value in part.items()}
    if isinstance(part, list):
        return [_renamed(each, names) for each in part]
    return names.get(part, part) if key in ("name", "expr") else part
