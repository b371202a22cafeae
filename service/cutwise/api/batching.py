"""Micro-batching: small calls on one stored rule are classified in one pass, on the event loop.

numpy takes about as long over one observation as over a hundred. No call is delayed to fill a batch: a batch is the
calls that one turn of the event loop has read. A call with ids is answered once its decisions are on disk.
"""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from time import monotonic

import numpy as np
import orjson

from cutwise.api.monitoring.metrics import Metrics
from cutwise.api.reply import DecisionCounts, Reply
from cutwise.api.workers.json_body import read_inline
from cutwise.contract.observations import count_of
from cutwise.decision.predict.actions import Actions
from cutwise.decision.predict.batch import Batch, Classification
from cutwise.decision.predict.segments import as_list
from cutwise.store.database import Database
from cutwise.store.decisions.ids import StoredBatch, as_rows
from cutwise.store.decisions.recorder import Recorder
from cutwise.store.decisions.writing import record_many
from cutwise.store.rules import StoredNetwork, StoredRule

Call = tuple[StoredBatch, asyncio.Future[bytes]]

# The largest body that the event loop parses, to see whether its work is quick.
INLINE_BYTES = 64 * 2**10
_IN_USE_SECONDS = 1
_FEW_OBSERVATIONS = 32


def classify_alone(database: Database, rule: StoredRule, batch: StoredBatch) -> Reply:
    answer = rule.decider.classify(batch)
    reply = Reply(rule.versioned_json(answer))
    reply.decisions = _counts(rule, answer)
    if batch.ids is not None:
        record_alone(database, rule, as_rows(rule, batch.ids, batch, answer.actions), reply)
    return reply


def record_alone(database: Database, rule: StoredRule, rows: Iterable[bytes], reply: Reply) -> None:
    """In a process of the pool, which can wait for the disk."""
    name, version = rule.record[:2]
    reply.records = [(name, "recorded", record_many(database, (name, version), rows))]


class MicroBatcher:
    def __init__(self, metrics: Metrics, recorder: Recorder) -> None:
        self._metrics, self._recorder = metrics, recorder
        self._groups: dict[StoredRule, list[Call]] = {}
        self._in_use_until = 0.0

    def is_in_use(self) -> bool:
        return monotonic() < self._in_use_until

    def submit(self, rule: StoredRule, body: bytes) -> asyncio.Future[bytes] | None:
        """The answer's JSON; None if the work is too much for the event loop."""
        batch = read_inline(StoredBatch, body)
        if batch is None or not rule.classifies_quickly(batch):
            return None
        if (calls := self._groups.get(rule)) is None:
            calls, self._loop = self._groups.setdefault(rule, []), asyncio.get_running_loop()
            self._loop.call_soon(self._answer_group, rule)
        answer: asyncio.Future[bytes] = self._loop.create_future()
        calls.append((batch, answer))
        return answer

    def _answer_group(self, rule: StoredRule) -> None:
        calls = self._groups.pop(rule)
        self._in_use_until = monotonic() + _IN_USE_SECONDS
        merged: list[Call] = []
        can_merge = len(calls) > 1 and rule.is_elementwise
        for call in calls:
            if can_merge and (_are_cases(call[0]) if isinstance(rule, StoredNetwork) else _is_plain(call[0], rule)):
                merged.append(call)
            else:
                self._answer(rule, [call])
        if merged:
            self._answer(rule, merged)

    def _answer(self, rule: StoredRule, calls: list[Call]) -> None:
        batches = [batch for batch, _ in calls]
        try:
            if len(calls) == 1:
                answer = rule.decider.classify(batches[0])
                contents = [rule.versioned_json(answer)]
            else:
                answer = rule.decider.classify(_joined(batches))
                contents = list(map(orjson.dumps, answer.split(batches, version=rule.record.version)))
            rows = _rows(rule, batches, answer)
            self._metrics.count_decisions(_counts(rule, answer))
        except Exception as error:
            for call in calls:
                if len(calls) > 1:
                    self._answer(rule, [call])
                elif not call[1].cancelled():
                    call[1].set_exception(error)
            return
        waiting = []
        for (batch, future), content in zip(calls, contents, strict=True):
            if batch.ids:
                waiting.append((future, content))
            elif not future.cancelled():
                future.set_result(content)
        if waiting:
            commit = self._recorder.record((rule.record.name, rule.record.version), rows)
            commit.add_done_callback(partial(_answer_recorded, waiting))


def _rows(rule: StoredRule, batches: list[StoredBatch], answer: Classification) -> list[bytes]:
    """The decisions of those batches that have ids."""
    rows: list[bytes] = []
    if any(batch.ids for batch in batches):
        actions, end = answer.actions[:], 0
        for batch in batches:
            start, end = end, end + count_of(batch.observations)
            rows += as_rows(rule, batch.ids, batch, actions[start:end]) if batch.ids else ()
    return rows


def _answer_recorded(waiting: list[tuple[asyncio.Future[bytes], bytes]], commit: asyncio.Future[None]) -> None:
    error = commit.exception()
    for future, content in waiting:
        if future.cancelled():
            continue
        if error:
            future.set_exception(error)
        else:
            future.set_result(content)


def _counts(rule: StoredRule, answer: Classification) -> DecisionCounts:
    assert isinstance(answer.actions, Actions)
    return DecisionCounts(rule.record.name, answer.actions.counts(), len(answer.outliers))


def _are_cases(batch: Batch) -> bool:
    return isinstance(batch.observations, list) and batch.model_fields_set <= {
        "observations",
        "include_posteriors",
        "ids",
    }


def _is_plain(batch: Batch, rule: StoredRule) -> bool:
    """Such calls all have stakes, if the rule prices them, or else none has."""
    x, has_stakes = batch.observations, rule.classifier.payoffs.costs_per_stake is not None
    is_usual = (batch.stakes is not None) == has_stakes and batch.costs_per_stake is None
    named = None if batch.segments is None else len(batch.segments)
    is_usual &= named == (len(x) if rule.classifier.segments else None)
    return is_usual and isinstance(x, np.ndarray) and x.ndim == 1 and len(x) <= _FEW_OBSERVATIONS


def _joined(batches: Sequence[Batch]) -> Batch:
    if isinstance(batches[0].observations, list):
        return batches[0].model_copy(
            update={"observations": [case for batch in batches for case in batch.observations]}
        )
    observations = np.concatenate([batch.observations for batch in batches])
    wanted = any(batch.include_posteriors for batch in batches)
    stakes = [batch.stakes for batch in batches if batch.stakes is not None]
    segments = [name for batch in batches if batch.segments is not None for name in as_list(batch.segments)]
    return batches[0].model_copy(
        update={
            "segments": None if batches[0].segments is None else segments,
            "observations": observations,
            "stakes": np.concatenate(stakes) if stakes else None,
            "include_posteriors": wanted,
        }
    )
