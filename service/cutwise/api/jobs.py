"""The work behind a POST: read the body, call the function, write the answer; in a worker or, if quick, inline."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cutwise.api.endpoint import Parameters
from cutwise.api.forms import read_fields, split_form
from cutwise.api.reply import Reply, Tally
from cutwise.contract.errors import InputError
from cutwise.contract.models import Model, Result
from cutwise.contract.reading import read_json
from cutwise.contract.writing import to_json
from cutwise.decision.batch import Classification
from cutwise.store.records import Record
from cutwise.store.rules import StoredRule

Argument = Literal["fields", "parameters", "upload", "classifier", "version"]


@dataclass(frozen=True)
class Job:
    function: Callable[..., Any]
    arguments: tuple[Argument, ...]
    """What the function takes, in order."""
    model: type[Any]

    def from_body(
        self, body: bytes | Path, content_type: bytes, parameters: Parameters, record: Record | None, most_values: int
    ) -> Reply:
        upload = None
        if "upload" in self.arguments:
            assert isinstance(body, Path)
            upload, parts = split_form(body, content_type)
            _check_values(b"".join(part for repeats in parts.values() for part in repeats), most_values)
            fields = read_fields(self.model, parts)
        else:
            fields = read_body(self.model, body, most_values)
        reply = self.answer(fields, parameters, record and StoredRule.recent(record), upload)
        if isinstance(body, Path) and isinstance(reply.content, bytes):
            content, reply.content = reply.content, body.with_name("reply")
            reply.content.write_bytes(content)
        return reply

    def answer(self, fields: Model, parameters: Parameters, rule: StoredRule | None, upload: object = None) -> Reply:
        at_hand = {"fields": fields, "parameters": parameters, "upload": upload}
        if rule is not None:
            at_hand["classifier"], at_hand["version"] = rule.classifier, rule.record.version
        answer = self.function(*map(at_hand.__getitem__, self.arguments))
        if type(answer) is Reply:
            return answer
        if rule is None:
            return Reply(to_json(answer))
        counts = tally(answer) if isinstance(answer, Classification) else None
        return Reply(stored_json(answer, rule.record.version), tally=counts)


def stored_json(answer: Result, version: int) -> bytes:
    return b"".join((b'{"version":%d,' % version, memoryview(to_json(answer))[1:]))


def tally(answer: Classification) -> Tally:
    return Tally(Counter(answer.actions), len(answer.outliers))


def read_body(model: type[Model], body: bytes | Path, most_values: int) -> Any:
    text = body.read_bytes() if isinstance(body, Path) else body
    _check_values(text, most_values)
    # Windows tools start UTF-8 with a byte-order mark.
    return read_json(model, text.removeprefix(BOM_UTF8))


def _check_values(text: bytes, most: int) -> None:
    """Parsed, a value takes up to forty times the two bytes that can spell it. Count before parsing."""
    if len(text) > most and (found := sum(map(text.count, (b",", b"[", b"{")))) > most:
        raise InputError(
            f"Too many values in the JSON: about {found:,}, and the limit is {most:,}. "
            f"Send fewer, upload them as a file, or raise CUTWISE_MAX_JSON_VALUES (now {most})."
        )
