"""The lines of a transcript, with only the fields that we read.

Most of a transcript's bytes are reports of progress and second copies of files. msgspec passes over any field
that is not declared here. Values are ``Any``, since a line with one odd field is still worth reading.
None of these objects is part of a cycle, so ``gc=False`` spares the garbage collector from walking them.
"""

from collections.abc import Iterable
from datetime import datetime
from sys import intern
from typing import Any, TypedDict

import msgspec
from msgspec.structs import replace

from ....model.times import to_utc
from ...input import Input
from ...typed_lines import typed_lines
from .._json_fields import Row, as_dict, as_dicts, as_word

_NOTIFICATION = "<task-notification>"


class Outcome(TypedDict, total=False):
    """What Claude Code keeps of a tool's result, beside the text that the model saw."""

    agentId: Any
    backgroundTaskId: Any
    content: Any
    exitCode: Any
    interrupted: Any
    name: Any
    request_id: Any
    runId: Any
    status: Any
    success: Any
    task: Any
    taskId: Any
    usage: Any
    worktreePath: Any


class Attachment(TypedDict, total=False):
    type: Any
    prompt: Any


class Block(msgspec.Struct, gc=False):
    type: Any = None
    text: Any = None
    thinking: Any = None
    id: Any = None
    name: Any = None
    input: Any = None
    tool_use_id: Any = None
    content: Any = None
    is_error: Any = None

    @property
    def words(self) -> str:
        """What a person would read of it, which is nothing for a call or a result."""
        if self.type == "text":
            return as_word(self.text) or ""
        return f"[{self.type}]" if self.type in ("image", "document") else ""


class Message(msgspec.Struct, frozen=True, gc=False):
    model: Any = None
    id: Any = None
    content: str | tuple[Block, ...] | None = None
    usage: Any = None


class Record(msgspec.Struct, rename="camel", gc=False):
    """One line as it is written. Decoding is quickest with the fields in their usual order."""

    parent_uuid: Any = None
    is_sidechain: Any = None
    cwd: Any = None
    session_id: Any = None
    version: Any = None
    git_branch: Any = None
    agent_id: Any = None
    slug: Any = None
    type: Any = None
    message: Message = Message()
    uuid: Any = None
    timestamp: Any = None
    tool_use_result: Outcome | str | list[Any] | None = None
    subtype: Any = None
    agent_name: Any = None
    team_name: Any = None
    is_meta: Any = None
    is_compact_summary: Any = None
    compact_metadata: Any = None
    cost_usd: Any = msgspec.field(default=None, name="costUSD")
    attachment: Attachment | None = None
    content: Any = None


_DECODER = msgspec.json.Decoder(Record)


class Line(msgspec.Struct, eq=False, gc=False):
    fields: Record
    file: str
    number: int | None
    kind: str | None
    uuid: str | None
    message: Message
    blocks: tuple[Block, ...]
    text: str
    is_boundary: bool
    """Whether it marks a compaction."""
    time: datetime | None
    """A bad time is ``None`` here, and is reported where the line becomes an event."""

    def word(self, field: str) -> str | None:
        return as_word(getattr(self.fields, field))

    @property
    def outcome(self) -> Row:
        return as_dict(self.fields.tool_use_result)


def as_name(value: object) -> str | None:
    """As ``as_word``, for the name of a tool or a model, of which all uses then share one copy."""
    word = as_word(value)
    return word and intern(word)


def line_of(record: Record, file: str, number: int | None) -> Line:
    content = record.message.content
    if isinstance(content, str):
        blocks: tuple[Block, ...] = (Block("text", content),)
        text = content
    elif content and len(content) == 1:
        blocks, text = content, content[0].words
    else:
        blocks = content or ()
        text = "\n\n".join(block.words for block in blocks if block.words)
    try:
        time = to_utc(record.timestamp)
    except ValueError:
        time = None
    kind = as_word(record.type)
    is_boundary = kind == "system" and record.subtype == "compact_boundary"
    return Line(
        record, file, number, kind, as_word(record.uuid), record.message, blocks, text, is_boundary, time
    )


def record_of(row: object) -> Record:
    """From plain data of any shape."""
    fields = {key: value for key, value in as_dict(row).items() if isinstance(key, str)}
    said = as_dict(fields.pop("message", None))
    message = Message(said.get("model"), said.get("id"), _content(said.get("content")), said.get("usage"))
    outcome: Any = as_dict(fields.pop("toolUseResult", None))
    attachment: Any = as_dict(fields.pop("attachment", None))
    record = msgspec.convert(fields, Record)
    return replace(record, message=message, tool_use_result=outcome, attachment=attachment)


def _content(value: object) -> str | tuple[Block, ...] | None:
    if isinstance(value, list):
        return tuple(Block(*map(each.get, Block.__struct_fields__)) for each in as_dicts(value))
    return value if isinstance(value, str) else None


def lines_in(file: Input, *, is_main: bool) -> list[Line]:
    """Without reports of progress, except where they link the lines of a child inside the main file."""

    def keep(records: Iterable[tuple[int | None, Record]]) -> list[Line]:
        return [
            line_of(_queued_as_user_line(record) if record.attachment else record, file.name, number)
            for number, record in records
            if record.type != "progress" or (is_main and record.is_sidechain)
        ]

    lines = typed_lines(file, _DECODER, keep)
    if lines is None:
        lines = keep((file.line(place), record_of(row)) for place, row in enumerate(file.rows))
    # A notification that never got beyond the queue is kept too, since it alone tells how a task ended.
    told = [line.text for line in lines if line.kind == "user" and _NOTIFICATION in line.text]
    for place, line in enumerate(lines):
        if line.kind == "queue-operation":
            text = line.word("content") or ""
            if text.startswith(_NOTIFICATION) and not any(text.strip() in each for each in told):
                told.append(text)
                lines[place] = line_of(_as_user_line(line.fields, text), line.file, line.number)
    return lines


def _queued_as_user_line(record: Record) -> Record:
    """What comes while the agent is busy is saved as an attachment, not as a user line."""
    queued = record.attachment
    if queued and queued.get("type") == "queued_command" and queued.get("prompt"):
        return _as_user_line(record, queued["prompt"])
    return record


def _as_user_line(record: Record, content: object) -> Record:
    return replace(record, type="user", message=Message(content=_content(content)))
