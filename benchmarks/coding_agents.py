"""Made-up logs of coding agents. Each turn is a prompt, a call with its result, and the tokens it took."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from .hives import Row, append_rows
from .inputs import Turn, turns

_START = 1_780_000_000
_TURNS_IN_SESSION = 20


def _log(root: Path, size: int, header: Row, rows_of: Callable[[Turn], Iterable[Row]]) -> Path:
    return append_rows(root / "log.jsonl", [header, *(row for turn in turns(size) for row in rows_of(turn))])


def codex(root: Path, size: int) -> Path:
    def rows_of(turn: Turn) -> Iterable[Row]:
        items = [
            {"type": "message", "role": "user", "content": turn.text},
            {"type": "function_call", "call_id": turn.id, "name": "shell", "arguments": "{}"},
            {"type": "function_call_output", "call_id": turn.id, "output": turn.text},
        ]
        yield from ({"type": "response_item", "timestamp": turn.time, "payload": item} for item in items)
        yield {"type": "token_usage_record", "payload": {"usage": {"input_tokens": 9, "output_tokens": 1}}}

    return _log(root, size, {"type": "session_meta", "payload": {"id": "s"}}, rows_of)


def copilot_cli(root: Path, size: int) -> Path:
    def rows_of(turn: Turn) -> Iterable[Row]:
        events = {
            "user.message": {"content": turn.text},
            "assistant.message": {"outputTokens": 1},
            "tool.execution_start": {"toolCallId": turn.id, "toolName": "bash"},
            "tool.execution_complete": {"toolCallId": turn.id, "result": {"content": turn.text}},
        }
        return ({"type": type, "timestamp": turn.time, "data": data} for type, data in events.items())

    header = {"type": "session.start", "data": {"sessionId": "s", "copilotVersion": "1"}}
    return _log(root, size, header, rows_of)


def kimi_cli(root: Path, size: int) -> Path:
    def rows_of(turn: Turn) -> Iterable[Row]:
        events = {
            "TurnBegin": {"user_input": turn.text},
            "ToolCall": {"id": turn.id, "function": {"name": "Shell"}},
            "StatusUpdate": {"token_usage": {"input_other": 9, "output": 1}},
            "ToolResult": {"tool_call_id": turn.id, "return_value": {"output": turn.text}},
        }
        for type, payload in events.items():
            yield {"timestamp": _START + turn.number, "message": {"type": type, "payload": payload}}

    return _log(root, size, {"type": "metadata", "protocol_version": "1"}, rows_of)


def kimi_code(root: Path, size: int) -> Path:
    def rows_of(turn: Turn) -> Iterable[Row]:
        call = {"type": "tool.call", "toolCallId": turn.id, "name": "Bash"}
        result = {"type": "tool.result", "toolCallId": turn.id, "result": {"output": turn.text}}
        rows: list[Row] = [
            {"type": "turn.prompt", "input": turn.text},
            *({"type": "context.append_loop_event", "event": event} for event in (call, result)),
            {"type": "usage.record", "usage": {"inputOther": 9, "output": 1}},
        ]
        return (row | {"time": (_START + turn.number) * 1000} for row in rows)

    return _log(root, size, {"type": "metadata", "protocol_version": "1", "created_at": 1}, rows_of)


def opencode(root: Path, size: int) -> Path:
    with closing(sqlite3.connect(root / "opencode.db")) as database, database:
        database.executescript(
            """CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, version, time_created);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            CREATE TABLE part (id, message_id, session_id, time_updated, data);
            CREATE INDEX messages ON message (session_id); CREATE INDEX parts ON part (session_id)"""
        )
        for turn in turns(size):
            session, time = f"ses_{turn.number // _TURNS_IN_SESSION}", (_START + turn.number) * 1000
            database.execute("INSERT OR IGNORE INTO session (id) VALUES (?)", (session,))
            call = {"type": "tool", "tool": "bash", "state": {"status": "completed", "output": turn.text}}
            parts = {"user": {"type": "text", "text": turn.text}, "assistant": call}
            for place, (role, part) in enumerate(parts.items()):
                id = f"{turn.id}-{place}"
                info = json.dumps({"role": role, "time": {"created": time}, "tokens": {"input": 9}})
                database.execute("INSERT INTO message VALUES (?, ?, ?, 0, ?)", (id, session, time, info))
                database.execute(
                    "INSERT INTO part VALUES (?, ?, ?, 0, ?)", (id, id, session, json.dumps(part))
                )
    return root / "opencode.db"


def claude_stream(root: Path, size: int) -> Path:
    rows: list[Row] = []
    for turn in turns(size):
        tool, usage = "Read" if turn.number % 10 else "Agent", {"input_tokens": 100, "output_tokens": 1}
        call = {"type": "tool_use", "id": turn.id, "name": tool, "input": {"prompt": turn.text}}
        result = {"type": "tool_result", "tool_use_id": turn.id, "content": turn.text}
        totals = {"inputTokens": 100 * (turn.number + 1), "outputTokens": 9 * (turn.number + 1)}
        rows += [
            {
                "type": "assistant",
                "message": {"id": turn.id, "model": "m", "content": [call], "usage": usage},
            },
            {"type": "user", "message": {"content": [result]}},
            {"type": "result", "subtype": "success", "modelUsage": {"m": totals}},
        ]
    return append_rows(root / "stream.jsonl", (row | {"parent_tool_use_id": None} for row in rows))


def gemini_cli(root: Path, size: int) -> Path:
    rows: list[Row] = [{"sessionId": "s", "projectHash": "0"}]
    for turn in turns(size):
        prompt = {"id": f"u{turn.id}", "timestamp": turn.time, "type": "user", "content": turn.text}
        reply = prompt | {"id": turn.id, "type": "gemini", "tokens": {"input": 100, "output": 9}}
        call = {"id": turn.id, "name": "read_file", "status": "success", "result": turn.text}
        rows += [prompt, reply, reply | {"toolCalls": [call]}]
    return append_rows(root / "session.jsonl", rows)


def _session(path: Path, size: int, seed: int) -> Path:
    rows: list[Row] = [{"type": "session", "id": path.stem, "cwd": "/made-up"}]
    for turn in turns(size, seed):
        call = {"type": "toolCall", "id": turn.id, "name": "read", "arguments": {"path": turn.to}}
        messages = [
            {"role": "user", "content": turn.text},
            {"role": "assistant", "content": [call], "usage": {"input": 100, "output": 9}},
            {"role": "toolResult", "toolCallId": turn.id, "content": turn.text},
        ]
        rows += [{"type": "message", "timestamp": turn.time, "message": each} for each in messages]
    return append_rows(path, rows)


def pi(root: Path, size: int) -> Path:
    return _session(root / "s.jsonl", size, 0)


def openclaw(root: Path, size: int) -> Path:
    for number in range(size // 25):
        _session(root / f"agents/agent{number % 4}/sessions/s{number}.jsonl", 25, number)
    return root
