"""Langfuse's traces: a download, what its API and SDK return, or an export of observations."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from ....base.errors import Problem
from ....model.records import Records
from ...errors import InputError
from ...input import Input, Reader
from ...options import Options
from ...plain_data import as_list, plain
from .._json_fields import Row, as_dict, as_dicts, as_word, decoded, first, scalars
from .._trace_stores.reading import read_stored
from .._trace_stores.scores import Score, score_columns
from .._trace_stores.spans import Stored
from ..otel.frames import frame_rows
from ..table.containers import Found, find_table
from .observations import in_snake_case, is_observation, stored

_EARLY_KEYS = ("observations", "projectId", "traceId", "trace_id", "timestamp")
_PARENT_COLUMNS = ("parentObservationId", "parent_observation_id")
_FACTS = ("session_id", "user_id", "environment", "release", "version")


def _detect(item: Input) -> bool:
    if _table(item):
        return True
    if item.path is not None and not any(map(item.mentions, _EARLY_KEYS)):
        return False
    return any(is_observation(row) or _is_trace(row) for row, _ in islice(_rows(item), 20))


def _table(item: Input) -> Found | None:
    header = item.head.partition(b"\n")[0]
    is_text = any(name.encode() in header for name in _PARENT_COLUMNS) and item.json is None
    if not (is_text or item.head.startswith(b"PAR1") or hasattr(type(item.value), "columns")):
        return None
    table = find_table(item, {"sender": "id", "recipient": "type"})  # These two mark the header.
    return table if table and any(name in table.columns for name in _PARENT_COLUMNS) else None


def _rows(item: Input) -> Iterator[tuple[Row, int | None]]:
    """Each trace or observation, with its line. The API gives them in pages."""
    if table := _table(item):
        yield from ((row, None) for row in frame_rows(table, item))
        return
    for place, row in enumerate(item.rows):
        # Up to version 3, the SDK's objects are models of Pydantic 1.
        is_model = hasattr(type(row), "__fields__") and hasattr(row, "dict")
        fields = as_dict(plain(row.dict()) if is_model else row)
        is_page = isinstance(fields.get("data"), list) and "meta" in fields
        for each in fields["data"] if is_page else [fields]:
            yield as_dict(each), item.line(place)


def _is_trace(row: Row) -> bool:
    members = row.get("observations") or as_dict(row.get("trace")).get("observations")
    is_listed = "htmlPath" in row or "html_path" in row
    return isinstance(members, list) and (is_listed or any(map(is_observation, as_dicts(members[:20]))))


def _read(item: Input, options: Options) -> Records:
    return read_stored(_stored_in, item, "langfuse", options)


def _stored_in(item: Input) -> tuple[list[Stored], dict[str, Row]]:
    spans: list[Stored] = []
    traces: defaultdict[str, Row] = defaultdict(dict)
    for row, line in _rows(item):
        members, id = [row], None
        if _is_trace(row):
            trace = in_snake_case(as_dict(row.get("trace")) or row)
            id = as_word(trace.get("id")) or ""
            traces[id] |= _columns(trace, row, id, item)
            # A download lists them in the trace too, without their text.
            members = as_list(row.get("observations") or trace.get("observations"))
        for each in members:
            if is_observation(each):
                fields = in_snake_case(each)
                spans.append(stored(fields, id, line))
                own = traces[spans[-1].raw.trace]
                own |= _stated(fields, "trace_name", *_FACTS) | own
            elif not isinstance(each, str):
                item.problem("invalid_row", "it holds something that is not an observation; skipped", line)
    if traces and not spans:
        detail = "lists traces without their observations. Fetch each whole trace, or export the observations"
        raise InputError(Problem(item.name, None, "not_a_log", detail))
    return spans, traces


def _stated(fields: Row, *keys: str) -> Row:
    return {key: value for key, value in scalars(fields, *keys).items() if value != ""}


def _columns(trace: Row, holder: Row, id: str, item: Input) -> Row:
    tags = ", ".join(filter(None, map(as_word, as_list(trace.get("tags")))))
    facts = _stated(trace | {"trace_name": trace.get("name"), "tags": tags}, "trace_name", "tags", *_FACTS)
    scores = map(in_snake_case, as_dicts(trace.get("scores") or holder.get("scores")))
    return scalars(decoded(trace.get("metadata"))) | facts | score_columns(map(_score, scores), id, item)


def _score(score: Row) -> Score:
    is_worded = score.get("data_type") not in ("NUMERIC", "BOOLEAN")
    return Score(
        column=f"score_{score.get('name')}",
        value=first(score, "string_value", "long_string_value", "value") if is_worded else score.get("value"),
        comment=as_word(score.get("comment")),
        time=str(score.get("timestamp")),
        is_of_span=bool(score.get("observation_id")),
    )


_LOOKS_FOR = "a Langfuse trace with its observations, or a list or table of observations"
READER = Reader(
    "langfuse",
    _LOOKS_FOR,
    _detect,
    _read,
    may_omit_turns=True,
    has_unique_ids=True,
    supplies=("messages", "times", "tool calls", "tokens", "cost", "memory"),
)
