"""Google's Agent Development Kit: sessions as JSON, objects or a database, evalsets and their results."""

import re
from collections import Counter
from pathlib import Path

from ....base.errors import MemoryGraphError
from ....model.merge import merge
from ....model.records import Records
from ...input import Input, Reader
from ...options import Options
from ...plain_data import as_list
from .._json_fields import Row, as_dict, as_dicts, as_word, parsed, scalars
from .._tally import report_unused
from . import database, evals
from .fields import Session, fields_of
from .session import session_records

_SIGN = re.compile(
    rb'"(?:invocation_?id|eval_?cases|eval_?case_?results|expected_tool_use|app_?name)\\?"\s*:'
)
_SAVED = (".adk/session.db", ".adk/eval_history")
_EXPECTED = "is an evalset: it says what should happen, and is not the log of a run"
_LOOKS_FOR = "an ADK session (events with author and invocation_id), its database, an evalset or its results"


def _is_event(value: object) -> bool:
    event = fields_of(value)
    has_body = any(isinstance(event.get(key), dict) for key in ("content", "actions"))
    return has_body and "author" in event and "invocation_id" in event


def _is_session(row: Row) -> bool:
    events = row.get("events")
    if events == []:
        return row.keys() >= {"app_name", "user_id"}
    return isinstance(events, list) and any(map(_is_event, events[:5]))


def _is_old_case(row: Row) -> bool:
    return any(map(evals.is_old_turn, as_dicts(row.get("data"))[:1]))


def _is_own(value: object) -> bool:
    row = fields_of(value)
    is_eval = any(isinstance(row.get(key), list) for key in ("eval_cases", "eval_case_results"))
    return is_eval or _is_session(row) or _is_event(row) or _is_old_case(row) or evals.is_old_turn(row)


def _rows(item: Input) -> list[object]:
    if item.path is not None and item.head_text.startswith('"{'):  # Older results were encoded twice.
        return as_list(parsed(as_list(parsed(f"[{item.text}]") or [None])[0]))
    return item.rows


def _detect(item: Input) -> bool:
    # Lowering the text first is several times as quick as a search that ignores case.
    if item.path is not None and not _SIGN.search(item.narrow_head.lower()):
        return database.is_database(item)
    return database.is_database(item) or any(map(_is_own, _rows(item)[:1]))


def _sessions_in(item: Input) -> list[Session]:
    rows = _rows(item)
    if any(map(_is_event, rows[:5])):
        return [Session("", rows)]
    if any(map(evals.is_old_turn, rows[:1])):
        return [evals.expected_session({}, evals.old_case(item.run, rows))]
    sessions = []
    for place, row in enumerate(map(fields_of, rows)):
        if _is_session(row):
            facts = scalars(row, "app_name", "user_id") | {"session_id": as_word(row.get("id"))}
            name = as_word(row.get("id")) or str(place)
            sessions.append(Session(name, row["events"], facts, last_state=as_dict(row.get("state"))))
        elif _is_old_case(row):
            case = evals.old_case(row.get("name", place), row["data"], row.get("initial_session"))
            sessions.append(evals.expected_session({}, case))
        elif _is_own(row):
            sessions += [
                evals.expected_session(row, fields_of(each)) for each in as_dicts(row.get("eval_cases"))
            ]
            results = as_dicts(row.get("eval_case_results"))
            sessions += [evals.result_session(row, fields_of(each)) for each in results]
        else:
            item.problem("invalid_row", f"item {place} is not a session and was skipped", item.line(place))
    return sessions


def _read(item: Input, options: Options) -> Records:
    is_database = database.is_database(item)
    sessions = database.sessions_in(item) if is_database else _sessions_in(item)
    if not (sessions or is_database):
        raise MemoryGraphError(f"{item.name}: holds no session or case. Looked for {_LOOKS_FOR}.")
    parts, uses, unused = [], Counter[str](), Counter[str]()
    for session in sessions:
        uses[session.name] += 1
        name = session.name if uses[session.name] == 1 else f"{session.name}#{uses[session.name]}"
        # A database gains sessions, and its first must keep its id when it does.
        run = f"{item.run}/{name}" if is_database or len(sessions) > 1 else None
        facts = {key: value for key, value in session.facts.items() if value not in (None, "")}
        builder = item.builder("adk", options, run=run, metadata=facts, records_tools=True)
        parts.append(session_records(builder, session, unused))
    report_unused(item, unused)
    if any(session.facts.get("is_expected") for session in sessions):
        item.problem("unclear_value", _EXPECTED)
    return merge(parts)


def _hidden_in(project: Path) -> list[str]:
    """``adk web`` keeps sessions and results in each agent's folder."""
    found = (path for name in _SAVED for above in ("", "*/") for path in sorted(project.glob(above + name)))
    return [path.relative_to(project).as_posix() for path in found]


READER = Reader(
    "adk",
    _LOOKS_FOR,
    _detect,
    _read,
    hidden_in=_hidden_in,
    supplies=("messages", "times", "tool calls", "tokens", "compactions", "memory"),
)
