"""What ``claude -p --output-format stream-json`` prints, and the messages that the Agent SDK yields."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ....base.errors import Problem
from ...input import Input, Reader
from .._json_fields import Row
from .._threads.following import Parser, Program, read_team
from .._threads.opening import first_records
from .._threads.thread import Thread
from .messages import as_line
from .stream import MAIN, Stream

FORMAT = "claude_stream"


def _is_own(line: Row) -> bool:
    """Other programs copy the stream's outline, so a line must have a field that is Claude Code's alone."""
    type, subtype = line.get("type"), line.get("subtype")
    if type in ("assistant", "user"):
        return "parent_tool_use_id" in line and "message" in line
    if type == "system":
        return "session_id" in line and ("tools" in line if subtype == "init" else "hook_id" in line)
    return type == "result" and {"session_id", "num_turns", "total_cost_usd"} <= line.keys()


def _detect(item: Input) -> bool:
    if not (item.path is None or item.mentions("session_id") or item.mentions("parent_tool_use_id")):
        return False
    return any(_is_own(as_line(row)) and "sessionId" not in row for row in first_records(item))


def _link(parsers: Sequence[Parser]) -> list[Thread]:
    (stream,) = parsers
    assert isinstance(stream, Stream)
    main, *children = stream.threads
    if stream.totals.open:
        detail = "no result line follows its last replies, so their tokens and cost are a lower bound"
        main = replace(main, problems=[*main.problems, Problem(main.file, None, "no_totals", detail)])
    return [main, *children]


_LOOKS_FOR = "Claude Code's stream-json output, or messages of the Claude Agent SDK"
_READ = partial(read_team, Program(FORMAT, MAIN, Stream, _link))
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _READ,
    signs=("session_id", "parent_tool_use_id"),
    is_printed_copy=True,
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory"),
)
