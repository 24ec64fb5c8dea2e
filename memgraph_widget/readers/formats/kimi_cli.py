"""A session of Kimi CLI: its ``wire.jsonl``, with those of subagents and the summaries in its context."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from hashlib import md5
from pathlib import Path

from msgspec import structs

from ..homes import Home
from ..input import Input, Reader
from ._json_fields import Row, as_dict, as_dicts, as_word, decoded, first, scalars
from ._kimi import listed_folders, note_child, opening, text_of, tokens
from ._threads.following import Parser, Program, read_team
from ._threads.thread import Call, Compaction, Item, Said, Thread

FORMAT = "kimi_cli"
_WITHOUT_NEWS = """StepBegin StepRetry CompactionBegin HookTriggered HookResolved HookRequest MCPLoadingBegin
MCPLoadingEnd ApprovalRequest ApprovalResponse ApprovalRequestResolved QuestionRequest ToolCallRequest"""
"""Progress, and echoes of what other records say."""
_NOTICES = {"Notification": "body", "PlanDisplay": "content"}
_CONTEXT = re.compile(r"context(?:_(\d+))?\.jsonl")
_SUMMARY = "<system>Previous context has been compacted. Here is the compaction output:</system>"
_FIRST_TURN = re.compile(r'\s*\{"timestamp":\s*[\d.]+,\s*"message":\s*\{"type":\s*"TurnBegin"')


class Wire(Parser):
    def __init__(self, name: str, path: Path | None) -> None:
        super().__init__(name, path)
        self._children: dict[str, Thread] = {}
        self._latest_calls: dict[Thread, Call] = {}
        self.thread.address = "main"
        if path and path.parent.parent.name == "subagents":
            self.thread.id, self.thread.parent, self.thread.address = path.parent.name, "main", None
        elif path and (folder := _project_of(path)):
            self.thread.facts = scalars({"session_id": path.parent.name, "cwd": folder})

    def related(self) -> Iterator[Path]:
        if self.path and self.path.name == "wire.jsonl":
            # A subagent that works in the background writes only to its own file.
            yield from sorted(self.path.parent.glob("subagents/*/wire.jsonl"))
            # Earlier contexts are numbered from 1, and the present one has no number.
            numbered = (
                (_CONTEXT.fullmatch(each.name), each) for each in self.path.parent.glob("context*.jsonl")
            )
            contexts = sorted((float(match[1] or "inf"), path) for match, path in numbered if match)
            yield from (path for _, path in contexts)

    def add(self, row: Row) -> None:
        if row.get("type") != "metadata":
            self._event(self.thread, as_dict(row.get("message")), self.time(row.get("timestamp")))

    def _event(self, thread: Thread, message: Row, time: datetime | None) -> None:
        type, payload = str(message.get("type")), as_dict(message.get("payload"))
        if type in ("TurnBegin", "SteerInput"):
            thread.say("prompt", time, text_of(payload.get("user_input")))
        elif type == "TurnEnd":
            thread.end_turn()
        elif type == "ContentPart":
            thread.say("thought", time, as_word(payload.get("think")))
            thread.say("reply", time, text_of([payload]))
        elif type == "ToolCall":
            function = as_dict(payload.get("function"))
            self._latest_calls[thread] = thread.call(
                time, as_word(payload.get("id")), as_word(function.get("name")), function.get("arguments")
            )
        elif type == "ToolCallPart" and (call := self._latest_calls.get(thread)):
            call.arguments = f"{call.arguments or ''}{payload.get('arguments_part') or ''}"
        elif type == "ToolResult":
            self._result(thread, payload, time)
        elif type == "StatusUpdate":
            if usage := as_dict(payload.get("token_usage")):
                thread.spend(time, **tokens(usage), source_id=as_word(payload.get("message_id")))
        elif type == "CompactionEnd":
            thread.items.append(Compaction(time))
        elif type == "SubagentEvent":
            self._event(self._child(thread, payload), as_dict(payload.get("event")), time)
        elif type == "StepInterrupted":
            thread.say("notice", time, "The step was interrupted.", type)
        elif type in _NOTICES:
            thread.say("notice", time, as_word(payload.get(_NOTICES[type])), type)
        elif type not in _WITHOUT_NEWS.split():
            thread.unknown[type] += 1

    def _child(self, parent: Thread, payload: Row) -> Thread:
        call_id = as_word(first(payload, "parent_tool_call_id", "task_tool_call_id"))
        id, call = as_word(payload.get("agent_id")) or call_id or "subagent", parent.calls.get(call_id or "")
        if id not in self._children:
            arguments = as_dict(decoded(call.arguments)) if call else {}
            child = self._children[id] = Thread(id, self.name, parent.id)
            child.name = as_word(arguments.get("description"))
            child.role = as_word(payload.get("subagent_type")) or as_word(arguments.get("subagent_name"))
            self.threads.append(child)
        if call:
            call.child = id
        return self._children[id]

    def _result(self, thread: Thread, payload: Row, time: datetime | None) -> None:
        value = as_dict(payload.get("return_value"))
        output = text_of(value.get("output"))
        text = "\n".join(filter(None, [output, as_word(value.get("message"))]))
        if call := thread.result(time, as_word(payload.get("tool_call_id")), text):
            briefs = (str(each.get("text")) for each in as_dicts(value.get("display")))
            is_refused = any(brief.startswith(("Rejected", "Hook blocked")) for brief in briefs)
            call.status = ("denied" if is_refused else "error") if value.get("is_error") else "ok"
            note_child(call, output)
            if call.status == "ok" and call.child in self._children:
                self._children[call.child].end_turn()  # Early versions write no TurnEnd.


class Context(Parser):
    """What the model is sent. It repeats the wire log, but alone has the system prompt and summaries."""

    def __init__(self, name: str, path: Path | None) -> None:
        super().__init__(name, path)
        self.prompt: str | None = None
        self.summary: str | None = None

    def add(self, row: Row) -> None:
        text = text_of(row.get("content"))
        if row.get("role") == "_system_prompt":
            self.prompt = text
        elif text.startswith(_SUMMARY) and self.summary is None:
            self.summary = text.removeprefix(_SUMMARY).strip()


def _link(parsers: Sequence[Parser]) -> list[Thread]:
    """A subagent's events can be both in its parent's file and in its own, which is then the one used."""
    wires = [parser for parser in parsers if isinstance(parser, Wire)]
    inline = {thread.id: thread for wire in wires for thread in wire.threads[1:]}
    contexts: dict[Path | None, list[Context]] = {}
    for parser in parsers:
        if isinstance(parser, Context):
            contexts.setdefault(parser.path and parser.path.parent, []).append(parser)
    threads = []
    for wire in wires:
        own, copy = wire.thread, inline.pop(wire.thread.id, wire.thread)
        items = _with_context(own.items, contexts.get(wire.path and wire.path.parent, []))
        threads.append(replace(own, items=items, parent=copy.parent, name=copy.name, role=copy.role))
    return [*threads, *inline.values()]


def _with_context(items: list[Item], contexts: list[Context]) -> list[Item]:
    """Contexts have no times, so summaries are given to compactions only where there is one for each."""
    summaries = list(dict.fromkeys(each.summary for each in contexts if each.summary))
    compactions = [item for item in items if isinstance(item, Compaction)]
    if len(summaries) == len(compactions):
        pairs = zip(compactions, summaries, strict=True)
        told: dict[Item, Item] = {each: structs.replace(each, summary=summary) for each, summary in pairs}
        items = [told.get(item, item) for item in items]
    if items and contexts and contexts[0].prompt:
        return [Said("instructions", items[0].time, contexts[0].prompt, "system prompt"), *items]
    return items


def _parser(name: str, path: Path | None) -> Parser:
    is_context = path and _CONTEXT.fullmatch(path.name) and path.with_name("wire.jsonl").exists()
    return Context(name, path) if is_context else Wire(name, path)


def _hashed(folder: str) -> str:
    return md5(folder.encode(errors="replace"), usedforsecurity=False).hexdigest()


def _folders_in(index: Input) -> dict[str, str]:
    folders = (as_word(each.get("path")) for each in as_dicts(as_dict(index.json).get("work_dirs")))
    return {_hashed(folder): folder for folder in folders if folder}


def _project_of(log: Path, wanted: Path | None = None) -> str | None:
    """A log is ``sessions/<hash of the project's folder>/<session>/wire.jsonl``."""
    if log.parts[-4:-3] != ("sessions",):
        return None
    if wanted and _hashed(str(wanted)) == log.parents[1].name:
        return str(wanted)
    return listed_folders(log.parents[3] / "kimi.json", _folders_in).get(log.parents[1].name)


def _detect(item: Input) -> bool:
    if item.mentions("TurnBegin") and _FIRST_TURN.match(item.head_text):  # Early logs have no metadata.
        return True
    first = opening(item)
    return first.get("type") == "metadata" and first.keys() == {"type", "protocol_version"}


_HOME = Home(
    "~/.kimi",
    ("sessions/*/*/wire.jsonl",),
    ("$KIMI_SHARE_DIR",),
    project_of=_project_of,
    settings="config.toml",
)
_LOOKS_FOR = "Kimi CLI's wire.jsonl (JSON Lines that open with protocol_version alone)"
_READ = partial(read_team, Program(FORMAT, "kimi", _parser, _link))
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _READ,
    signs=("TurnBegin", "protocol_version"),
    has_unique_ids=True,
    homes=(_HOME,),
    supplies=("messages", "times", "tool calls", "tokens", "compactions", "memory"),
)
