"""A session of Kimi Code: ``agents/main/wire.jsonl``, and a log like it for each subagent."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from ..homes import Home, stated_folder
from ..input import Input, Reader
from ._json_fields import Row, as_dict, as_dicts, as_word, scalars
from ._kimi import listed_folders, note_child, opening, text_of, tokens
from ._threads.following import Parser, Program, read_team
from ._threads.thread import Compaction, Thread
from ._usage import added, count

FORMAT = "kimi_code"
_MAIN = "main"
_WITHOUT_NEWS = ("tools.", "llm.", "permission.", "plan_mode.", "full_compaction.", "micro_compaction.")
"""Settings, progress, and echoes of what other records say."""
_NOTICES = {
    "turn.cancel": "The turn was cancelled.",
    "context.clear": "The context was cleared.",
    "context.undo": "Earlier turns were taken back.",
}


class Wire(Parser):
    def __init__(self, name: str, path: Path | None) -> None:
        super().__init__(name, path)
        self._session = path.parents[2] if path and path.parent.parent.name == "agents" else None
        self._step: Row = {}
        """The ``step.end`` that the next ``usage.record`` is about."""
        self._prompt: str | None = None
        self._refused: set[str | None] = set()
        thread = self.thread
        thread.address = _MAIN
        if path and self._session:
            thread.facts = scalars({"session_id": self._session.name, "cwd": _listed_folder(path)})
            if path.parent.name != _MAIN:
                thread.id, thread.name = self._child_id(path.parent.name), path.parent.name
                thread.parent, thread.address = _MAIN, None

    def _child_id(self, folder: str) -> str:
        """Every session numbers its subagents from 0, and those of two sessions are not one agent."""
        return f"{self._session.name}/{folder}" if self._session else folder

    def related(self) -> Iterable[Path]:
        """A subagent's id is stated only when it has finished, so they are found by their folders."""
        is_main = self.thread.parent is None
        return sorted(self._session.glob("agents/*/wire.jsonl")) if self._session and is_main else ()

    def add(self, row: Row) -> None:
        thread, type, time = self.thread, str(row.get("type")), self.time(row.get("time"))
        if type == "metadata":
            thread.facts |= scalars({"cli_version": row.get("app_version")})
        elif type == "config.update":
            thread.facts |= scalars(row, "cwd")
            thread.role = thread.parent and (as_word(row.get("profileName")) or thread.role)
            thread.say("instructions", time, as_word(row.get("systemPrompt")), "system prompt")
        elif type in ("turn.prompt", "turn.steer"):
            self._prompt = text_of(row.get("input"))
            self._hear(self._prompt, as_dict(row.get("origin")), time)
        elif type == "context.append_message":
            self._message(as_dict(row.get("message")), time)
        elif type == "context.append_loop_event":
            self._event(as_dict(row.get("event")), time)
        elif type == "usage.record":
            self._spend(row, time)
        elif type == "context.apply_compaction":
            sizes = count(row.get("tokensBefore")), count(row.get("tokensAfter"))
            thread.items.append(Compaction(time, as_word(row.get("summary")), *sizes))
        elif type == "permission.record_approval_result":
            if as_dict(row.get("result")).get("decision") == "rejected":
                self._refused.add(as_word(row.get("toolCallId")))
        elif type in _NOTICES:
            thread.say("notice", time, _NOTICES[type], type)
        elif not type.startswith(_WITHOUT_NEWS):
            thread.unknown[type] += 1

    def _hear(self, text: str, origin: Row, time: datetime | None) -> None:
        kind = as_word(origin.get("kind")) or "user"
        is_prompt = kind == "user" or origin.get("name") == "subagent"
        self.thread.say("prompt" if is_prompt else "notice", time, text, kind)

    def _message(self, message: Row, time: datetime | None) -> None:
        """A prompt is repeated here. Whole replies and results occur in sessions taken over from Kimi CLI."""
        text, role = text_of(message.get("content")), message.get("role")
        if role == "assistant":
            self.thread.say("reply", time, text)
            for call in as_dicts(message.get("toolCalls")):
                function = as_dict(call.get("function")) or call
                self.thread.call(
                    time, as_word(call.get("id")), as_word(function.get("name")), function.get("arguments")
                )
        elif role == "tool":
            self.thread.result(time, as_word(message.get("toolCallId")), text)
        elif text == self._prompt:
            self._prompt = None
        else:
            self._hear(text, as_dict(message.get("origin")) or {"kind": role}, time)

    def _event(self, event: Row, time: datetime | None) -> None:
        thread, type, id = self.thread, str(event.get("type")), as_word(event.get("toolCallId"))
        if type == "content.part":
            thread.say("thought", time, as_word(as_dict(event.get("part")).get("think")))
            thread.say("reply", time, text_of([event.get("part")]))
        elif type == "tool.call":
            thread.call(time, id, as_word(event.get("name")), event.get("args"))
        elif type == "tool.result":
            result = as_dict(event.get("result"))
            output = text_of(result.get("output"))
            if call := thread.result(time, id, output):
                call.status = "denied" if id in self._refused else "error" if result.get("isError") else "ok"
                note_child(call, output)
                call.child = call.child and self._child_id(call.child)
            self._refused.discard(id)
        elif type == "step.end":
            self._step = event
            if event.get("finishReason") == "end_turn":
                thread.end_turn()
        elif type != "step.begin":
            thread.unknown[type] += 1

    def _spend(self, row: Row, time: datetime | None) -> None:
        step, self._step = self._step if self._step.get("usage") == row.get("usage") else {}, {}
        milliseconds = added(
            count(step.get(name)) for name in ("llmFirstTokenLatencyMs", "llmStreamDurationMs")
        )
        self.thread.spend(
            time,
            **tokens(as_dict(row.get("usage"))),
            source_id=as_word(step.get("messageId")),
            model=as_word(row.get("model")),
            duration=milliseconds and milliseconds / 1000,
            is_helper=row.get("usageScope") == "session",
        )


def _link(parsers: Sequence[Parser]) -> list[Thread]:
    """A subagent is the main agent's, unless another one started it."""
    root, *children = (parser.thread for parser in parsers)
    parents = {call.child: thread.id for thread in children for call in thread.calls.values() if call.child}
    return [root, *(replace(child, parent=parents.get(child.id, child.parent)) for child in children)]


def _folders_in(index: Input) -> dict[str, str]:
    return {
        str(row.get("sessionId")): str(row["workDir"]) for row in as_dicts(index.rows) if row.get("workDir")
    }


def _listed_folder(log: Path) -> str | None:
    """From the index in the home, for ``sessions/<project>/<session>/agents/<agent>/wire.jsonl``."""
    if log.parts[-6:-5] != ("sessions",):
        return None
    return listed_folders(log.parents[5] / "session_index.jsonl", _folders_in).get(log.parents[2].name)


def _detect(item: Input) -> bool:
    first = opening(item)
    return first.get("type") == "metadata" and {"protocol_version", "created_at"} <= first.keys()


_HOME = Home(
    "~/.kimi-code",
    ("sessions/*/*/agents/main/wire.jsonl",),
    ("$KIMI_CODE_HOME",),
    project_of=lambda log, _: _listed_folder(log) or stated_folder(log),
    settings="config.toml",
)
_LOOKS_FOR = "Kimi Code's wire.jsonl (JSON Lines that open with protocol_version and created_at)"
_READ = partial(read_team, Program(FORMAT, "kimi", Wire, _link))
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _READ,
    signs=("protocol_version",),
    has_unique_ids=True,
    homes=(_HOME,),
    supplies=("messages", "times", "tool calls", "tokens", "compactions", "memory"),
)
