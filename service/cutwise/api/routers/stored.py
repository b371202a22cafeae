"""Using a stored classifier. Each answer says which version gave it."""

from functools import cache, partial
from typing import Any

from pydantic import ConfigDict, Field, RootModel, create_model

from cutwise.api.batching import INLINE_BYTES, classify_alone, record_alone
from cutwise.api.bodies import RawBody
from cutwise.api.dependencies import Context, NamedRule, Store
from cutwise.api.reply import DecisionCounts, Reply
from cutwise.api.routers.files import TABLE, as_download
from cutwise.api.routing import api_router
from cutwise.api.workers.forms import Upload
from cutwise.contract.models import Result
from cutwise.decision.analysis.query import QueryAnswer, Question, query_rule
from cutwise.decision.predict.batch import Classification
from cutwise.fitting.drift.detect import Drift, NewRows, drift_with
from cutwise.fitting.evaluation.validate import TestSet, validate_with
from cutwise.fitting.evaluation.validation import Validation
from cutwise.networks.answers import NetworkBeliefs
from cutwise.networks.query import NetworkQuestion, beliefs_under
from cutwise.store.decisions.ids import StoredBatch, as_rows
from cutwise.store.rules import StoredNetwork, StoredRule
from cutwise.tables.forms import RecordedClassifyForm, StoredDriftForm, StoredValidateForm
from cutwise.views.sql.export import Export, ExportOptions, export_rule

router = api_router("Stored classifiers", "/v1/classifiers/{name}")
# What the classify-only key may call too.
classify_router = api_router("Stored classifiers", "/v1/classifiers/{name}", needs_full_key=False)


class StoredQuestion(RootModel[Any]):
    """Evidence on a problem's case or, if a network is stored, on its nodes."""

    model_config = ConfigDict(defer_build=True, json_schema_extra=Question.model_config["json_schema_extra"])

    # As a type argument, pydantic would build its validator on import.
    root: Question | NetworkQuestion


@cache
def _stored(answer: type[Result]) -> type[Result]:
    version = Field(description="The version of the stored classifier that gave this answer.")
    return create_model(f"Stored{answer.__name__}", __base__=answer, __doc__=answer.__doc__, version=(int, version))


@classify_router.post("/classify", summary="Classify with a stored rule", response_model=_stored(Classification))
async def classify_stored(body: RawBody[StoredBatch], rule: NamedRule, context: Context) -> Reply:
    """Give each observation its action under the stored rule, and the probability of each class."""
    if (text := await body.if_within(INLINE_BYTES)) and (answer := context.services.batcher.submit(rule, text)):
        return Reply(await answer)
    return await body.answer(partial(classify_alone, context.services.database, rule))


@classify_router.post("/classify/file", summary="Classify a file with a stored rule", **TABLE)
def classify_file_stored(form: RecordedClassifyForm, upload: Upload, rule: NamedRule, database: Store) -> Reply:
    """Give the table back with the columns `action`, `posterior_<class>`, `outlier` and `version`.

    A network reads the columns that are named after its nodes, and adds `next_decision` in place of the posteriors.

    Parquet and Arrow keep their format. Text and workbooks come back as CSV.
    """
    from cutwise.tables.classified import classify_file_with

    classified = classify_file_with(rule.decider, upload.path, form, rule.record.version)
    reply = as_download(classified, upload)
    reply.decisions = DecisionCounts(rule.record.name, classified.action_counts, classified.outliers)
    if classified.ids is not None:
        rows = as_rows(rule, classified.ids, classified.batch, classified.actions.to_list())
        record_alone(database, rule, rows, reply)
    return reply


@router.post(
    "/query",
    summary="Ask what evidence implies under a stored rule",
    response_model=_stored(QueryAnswer) | _stored(NetworkBeliefs),
)
async def query_stored(body: RawBody[StoredQuestion], rule: NamedRule) -> Reply:
    """Find the probability of each class, action and result under the stored rule, or of a network's states."""
    if isinstance(rule, StoredNetwork):
        return await body.read_as(NetworkQuestion).answer(partial(_network_beliefs, rule))
    return await body.read_as(Question).answer(partial(_beliefs, rule))


def _network_beliefs(rule: StoredNetwork, question: NetworkQuestion) -> Reply:
    return Reply(rule.versioned_json(beliefs_under(rule.best_policy, question)))


def _beliefs(rule: StoredRule, question: Question) -> Reply:
    return Reply(rule.versioned_json(query_rule(rule.classifier, question)))


@router.post("/export", summary="Write a stored rule as SQL", response_model=_stored(Export))
def export_stored(options: ExportOptions, rule: NamedRule) -> Reply:
    """Write the stored rule as a SQL expression that gives each row its action."""
    return Reply(rule.versioned_json(export_rule(rule.classifier, options)))


@router.post("/validate", summary="Test a stored rule on labelled rows", response_model=_stored(Validation))
def validate_stored(rows: TestSet, rule: NamedRule) -> Reply:
    """Count the stored rule's errors on labelled rows, with exact intervals."""
    return Reply(rule.versioned_json(validate_with(rule.classifier, rows)))


@router.post("/validate/file", summary="Test a stored rule on a file", response_model=_stored(Validation))
def validate_file_stored(form: StoredValidateForm, upload: Upload, rule: NamedRule) -> Reply:
    """Count the stored rule's errors on a file's labelled rows, with exact intervals."""
    from cutwise.tables.labelled import validate_file_with

    return Reply(rule.versioned_json(validate_file_with(rule.classifier, upload.path, form)))


@router.post("/drift", summary="Estimate today's priors for a stored rule", response_model=_stored(Drift))
def drift_stored(rows: NewRows, rule: NamedRule) -> Reply:
    """Estimate today's priors from unlabelled observations, and price keeping the stored rule."""
    return Reply(rule.versioned_json(drift_with(rule.classifier, rows)))


@router.post("/drift/file", summary="Estimate today's priors from a file", response_model=_stored(Drift))
def drift_file_stored(form: StoredDriftForm, upload: Upload, rule: NamedRule) -> Reply:
    """Estimate today's priors from a file of unlabelled observations, and price keeping the stored rule."""
    from cutwise.tables.labelled import drift_file_with

    return Reply(rule.versioned_json(drift_file_with(rule.classifier, upload.path, form)))
