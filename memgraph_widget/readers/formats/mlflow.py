"""MLflow's traces: as JSON, as objects, or as the DataFrame of ``search_traces``."""

import base64
import re
from collections.abc import Iterator
from itertools import islice
from math import isclose
from typing import Any

from ...base.text import parse_json
from ...model.records import Records
from ..input import Input, Reader
from ..options import Options
from ._json_fields import Row, as_dict, as_dicts, as_word, decoded, first, scalars
from ._trace_stores.reading import read_stored
from ._trace_stores.scores import Score, score_columns
from ._trace_stores.spans import Stored
from ._usage import count, paid, tokens_in
from .otel.containers import RawSpan, spans_in
from .table.containers import Found, find_table

_KINDS = {"AGENT": "agent", "TOOL": "tool", "CHAT_MODEL": "model", "LLM": "model"}
_TOKENS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cache_read_input_tokens",
    "cache_write_tokens": "cache_creation_input_tokens",
}
_FACTS = {
    "trace_name": "mlflow.traceName",
    "session_id": "mlflow.trace.session",
    "user_id": "mlflow.trace.user",
    "mlflow_run_id": "mlflow.sourceRun",
}
_COLUMNS = {"trace", "spans", "request", "response", "tags"}
_BASE64_ID = re.compile(r"[A-Za-z0-9+/]{11}=")


def _detect(item: Input) -> bool:
    if _table(item):
        return True
    if item.path is not None and '"mlflow.' not in item.head_text:
        return False
    for row, line in islice(_rows(item), 20):
        if span := next(spans_in(_span_holder(row), line), None):
            return "mlflow.spanType" in span.attributes or "mlflow.traceRequestId" in span.attributes
        if _info(row):
            return True
    return False


def _table(item: Input) -> Found | None:
    is_text = b"execution_" in item.head.partition(b"\n")[0] and item.json is None
    if not (is_text or item.head.startswith(b"PAR1") or hasattr(type(item.value), "columns")):
        return None
    table = find_table(item, {"sender": "trace", "recipient": "spans"})  # These two mark the header.
    return table if table and set(table.columns) >= _COLUMNS else None


def _rows(item: Input) -> Iterator[tuple[Row, int | None]]:
    values: list[Any] = list(item.value) if isinstance(item.value, list | tuple) else [item.value]
    if table := _table(item):
        sheet = table.read()
        item.problems += sheet.problems
        yield from ((_as_trace(each), None) for each in sheet.frame["trace"])
    elif values and all(map(_is_trace_object, values)):
        yield from ((_as_trace(each), None) for each in values)
    else:
        for place, row in enumerate(map(as_dict, item.rows)):
            is_of_table = row.keys() >= _COLUMNS
            yield _as_trace(row["trace"]) if is_of_table else row, item.line(place)


def _is_trace_object(value: object) -> bool:
    return all(hasattr(type(value), name) for name in ("to_json", "search_spans"))


def _as_trace(value: Any) -> Row:
    return as_dict(decoded(value.to_json() if _is_trace_object(value) else value))


def _span_holder(row: Row) -> Row:
    """A trace has its spans under ``data``. The file among a run's artifacts is that part alone."""
    return as_dict(row.get("data")) or row


def _info(row: Row) -> Row:
    info = as_dict(row.get("info"))
    return info if "trace_location" in info or "request_metadata" in info else {}


def _read(item: Input, options: Options) -> Records:
    return read_stored(_stored_in, item, "mlflow", options)


def _stored_in(item: Input) -> tuple[list[Stored], dict[str, Row]]:
    spans: list[Stored] = []
    traces: dict[str, Row] = {}
    for row, line in _rows(item):
        info, holder = _info(row), _span_holder(row)
        id = as_word(first(info, "trace_id", "request_id"))
        found = [_stored(raw, id) for raw in spans_in(holder, line)]
        listed = holder.get("spans")
        if len(found) < (len(listed) if isinstance(listed, list) else not info):
            item.problem("invalid_row", "it holds something that is not a span; skipped", line)
        spans += found
        if id:
            traces[id] = _columns(info, id, item)
            _check_cost(info, found, item, line)
    return spans, traces


def _check_cost(info: Row, spans: list[Stored], item: Input, line: int | None) -> None:
    """A trace's own total can lack its last call."""
    totals = as_dict(decoded(as_dict(info.get("trace_metadata")).get("mlflow.trace.cost")))
    stated = paid(totals.get("total_cost"))
    parents = {each.raw.parent for each in spans}
    costs = {each.raw.id: cost for each in spans if (cost := paid(each.cost))}
    if (
        stated
        and costs
        and parents.isdisjoint(costs)
        and not isclose(stated, sum(costs.values()), rel_tol=1e-3)
    ):
        sums = f"states a cost of ${stated:.6f}, and its calls ${sum(costs.values()):.6f}"
        item.problem("figures_disagree", f"trace {spans[0].raw.trace} {sums}; the calls are used", line)


def _stored(raw: RawSpan, trace: str | None) -> Stored:
    attributes = {key: _value(text) for key, text in raw.attributes.items()}
    type = as_word(attributes.get("mlflow.spanType")) or "UNKNOWN"
    kind, name = _KINDS.get(type), raw.name
    given, returned = attributes.get("mlflow.spanInputs"), attributes.get("mlflow.spanOutputs")
    if "from_agent" in as_dict(given) and (target := as_word(as_dict(returned).get("to_agent"))):
        kind, name, given, returned = "tool", f"handoff to {target}", None, None
    elif kind == "agent" and as_dict(returned).keys() == {"output_type"}:
        returned = None  # The OpenAI Agents SDK gives only the type of an agent's answer.
    elif kind == "model":
        attributes.setdefault("gen_ai.system_instructions", attributes.get("instructions"))
    elif kind == "tool":
        # LlamaIndex names the span after a method, and has two of them for one call.
        name = as_word(attributes.get("name")) or name
        attributes.setdefault("gen_ai.tool.call.id", attributes.get("tool_call_id"))
    causes = (as_word(fields.get("exception.message")) for _, fields in raw.events)
    raw = raw._replace(
        id=_shown_id(raw.id),
        parent=raw.parent and _shown_id(raw.parent),
        trace=trace or as_word(attributes.get("mlflow.traceRequestId")) or raw.trace,
        name=name,
        attributes=attributes,
        error=next(filter(None, causes), raw.error) if raw.error == "error" else raw.error,
    )
    return Stored(
        raw,
        type=type,
        kind=kind,
        input=given,
        output=returned,
        model=as_word(first(attributes, "mlflow.llm.model", "model")),
        tokens=_tokens(attributes, kind),
        cost=paid(as_dict(attributes.get("mlflow.llm.cost")).get("total_cost")),
    )


def _tokens(attributes: Row, kind: str | None) -> Row:
    """MLflow's own count includes the cache. Older traces have only what the provider reported."""
    if usage := as_dict(attributes.get("mlflow.chat.tokenUsage")):
        return {column: count(usage.get(key)) for column, key in _TOKENS.items()}
    reported = attributes.get("usage") or as_dict(attributes.get("mlflow.spanOutputs")).get("usage")
    return tokens_in(reported) if kind == "model" else {}


def _value(text: object) -> Any:
    """Every attribute is JSON text, unless another program wrote the span."""
    try:
        return parse_json(text) if isinstance(text, str) else text
    except ValueError:
        return text


def _shown_id(id: str) -> str:
    """MLflow saves a span's id in Base64, and shows it in hexadecimal."""
    return base64.b64decode(id).hex() if _BASE64_ID.fullmatch(id) else id


def _columns(info: Row, id: str, item: Input) -> Row:
    labels = as_dict(first(info, "trace_metadata", "request_metadata")) | as_dict(info.get("tags"))
    own = {key: value for key, value in labels.items() if not str(key).startswith("mlflow.")}
    facts = {column: labels.get(key) for column, key in _FACTS.items()}
    facts["state"] = first(info, "state", "status")
    # One that was overridden is kept, and marked as no longer valid.
    valid = (each for each in as_dicts(info.get("assessments")) if each.get("valid") is not False)
    return scalars(own) | scalars(facts) | score_columns(map(_score, valid), id, item)


def _score(assessment: Row) -> Score:
    prefix = "expected" if assessment.get("expectation") else "score"
    body = as_dict(first(assessment, "expectation", "feedback"))
    failure = as_dict(body.get("error")).get("error_message")
    return Score(
        column=f"{prefix}_{first(assessment, 'assessment_name', 'name')}",
        value=body.get("value", as_dict(body.get("serialized_value")).get("value")),
        comment=as_word(assessment.get("rationale") or failure),
        time=str(first(assessment, "last_update_time", "create_time")),
        is_of_span=bool(assessment.get("span_id")),
    )


_LOOKS_FOR = "MLflow traces, or their spans with the attribute mlflow.spanType"
READER = Reader(
    "mlflow",
    _LOOKS_FOR,
    _detect,
    _read,
    may_omit_turns=True,
    has_unique_ids=True,
    supplies=("messages", "times", "tool calls", "tokens", "cost", "memory"),
)
