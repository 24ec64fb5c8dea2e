"""A Codex CLI rollout, with those of the subagents that it started."""

import re

from ....base.errors import Problem
from ....model.records import Records, Source
from ...errors import InputError
from ...homes import Home
from ...input import Input, Reader
from ...options import Options
from .._json_fields import as_dict
from .._threads.following import Program, read_team
from .._threads.opening import first_records
from ..openai_agents import READER as BARE_ITEMS
from .rollout import Rollout, is_bare_header

FORMAT = "codex"
_PROGRAM = Program(FORMAT, "codex", Rollout)
# The first line can be far longer than the head of the file, so it is not parsed.
_OPENING = re.compile(r'(?<!\\)"type"\s*:\s*"session_meta"')


def _printed_thread(item: Input) -> str | None:
    """The thread's id, if this is the output of ``codex exec --json``."""
    first = next(first_records(item, "thread.started", "thread_id"), {})
    return str(first["thread_id"]) if first.get("type") == "thread.started" and "thread_id" in first else None


def _is_bare(item: Input) -> bool:
    """The earliest header has only common keys, so the file's name or a later line must bear it out."""
    rows = list(first_records(item, "instructions", "timestamp"))
    is_named = item.path is not None and item.path.name.startswith("rollout-")
    return bool(rows) and is_bare_header(rows[0]) and (is_named or any("record_type" in row for row in rows))


def _detect(item: Input) -> bool:
    if _printed_thread(item) or _is_bare(item):
        return True
    if item.path is None:
        first = as_dict(item.value[0]) if isinstance(item.value, list | tuple) and item.value else {}
        return first.get("type") == "session_meta" and "payload" in first
    return (
        item.mentions("payload") and item.mentions("session_meta") and bool(_OPENING.search(item.head_text))
    )


def _read(item: Input, options: Options) -> Records | Source:
    if thread := _printed_thread(item):
        detail = (
            "is the output of codex exec --json, which has no prompt, model or times. "
            f"Load that session's rollout, which mg.discover() lists as rollout-*-{thread:.40}.jsonl"
        )
        raise InputError(Problem(item.name, None, "not_a_log", detail))
    return read_team(_PROGRAM, item, options)


_LOGS = tuple(f"{folder}/rollout-*.jsonl*" for folder in ("sessions/*/*/*", "sessions", "archived_sessions"))
_HOME = Home("~/.codex", _LOGS, ("$CODEX_HOME",))
_LOOKS_FOR = "a Codex rollout (JSON Lines that open with session_meta)"
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _read,
    signs=("session_meta", "thread.started", "instructions"),
    includes=BARE_ITEMS.format,
    homes=(_HOME,),
    supplies=("messages", "times", "tool calls", "tokens", "compactions", "memory"),
)
