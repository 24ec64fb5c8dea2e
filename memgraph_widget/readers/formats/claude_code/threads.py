"""Finds a session's files and splits them into threads: the lines of one agent each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path

from ....base.errors import MemoryGraphError
from ....base.files import Stamp, stamp
from ...input import Input
from ...progress import track
from .._json_fields import Row, as_dict, as_word, parsed
from .lines import Line, line_of, lines_in, record_of

_CHILD_FILES = "agent-*.jsonl"
_HELPERS = ("acompact-", "aprompt_suggestion-")
_SIDE_FOLDERS = ("subagents", "tool-results")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SESSION_ID = re.compile(rb'(?<!\\)"sessionId"\s*:\s*"([^"]+)"')


@dataclass(eq=False)
class Thread:
    id: str | None
    """``None`` for the session's own agent."""
    lines: list[Line] = field(default_factory=list)
    meta: Row = field(default_factory=dict)
    workflow: str | None = None
    """The id of the workflow run that started it."""

    @cached_property
    def opening(self) -> Line | None:
        """The line with its prompt."""
        first = next((line for line in self.lines if not line.fields.is_meta), None)
        return first if first and first.kind == "user" and first.text else None

    @cached_property
    def is_helper(self) -> bool:
        """Started by Claude Code for its own purposes, so not a member of the team."""
        is_warm_up = self.opening is not None and self.opening.text == "Warmup"
        return self.id is not None and (self.id.startswith(_HELPERS) or is_warm_up)

    def stated(self, field: str) -> str | None:
        values = map(attrgetter(f"fields.{field}"), self.lines)
        return next((word for each in values if each is not None and (word := as_word(each))), None)


def is_line(row: object) -> bool:
    fields = as_dict(row)
    return {"type", "sessionId", "uuid"} <= fields.keys() and ("parentUuid" in fields or "message" in fields)


def is_side_folder(folder: Path) -> bool:
    """Whether it is a session's own folder, with nothing unusual in it, or that of its children."""
    session = folder.parent if folder.name == "subagents" else folder
    if not _UUID.fullmatch(session.name):
        return False
    try:
        is_usual = all(entry.name in _SIDE_FOLDERS for entry in session.iterdir())
        return is_usual and session.with_suffix(".jsonl").is_file()
    except OSError:
        return False


class Session:
    def __init__(self, item: Input) -> None:
        self._item = item
        self._seen: set[str] = set()
        self.threads: dict[str | None, Thread] = {None: Thread(None)}
        self.main = self.threads[None]
        self._add(item)
        self.id = next((id for line in reversed(self.main.lines) if (id := line.word("session_id"))), None)
        """A resumed session begins with lines that keep the id of the one before."""
        if item.path is not None and self.main.lines:
            self._add_children(self._child_files(item.path))

    def teammate_files(self, team: str) -> Iterator[tuple[str, Line, str]]:
        """Teammates in a terminal of their own: the name, first line and file name of each."""
        for path in sorted(self._item.path.parent.glob("*.jsonl")) if self._item.path else ():
            fields = _first_teammate_line(path, stamp(path))
            name = as_word(fields.get("agentName"))
            if name and fields.get("teamName") == team and path != self._item.path:
                yield name, line_of(record_of(fields), path.name, None), path.name

    def adopt(self, file_name: str) -> None:
        if file := self._item.open(f"./{file_name}"):
            self._add(file, Path(file_name).stem)
            self._add_children(self._nested_files(Path(file_name).stem))

    def _add_children(self, files: Iterator[Input]) -> None:
        by_id = {Path(file.name).stem.removeprefix("agent-"): file for file in files}
        # Helpers come last, since they copy lines from the agent that they serve.
        for id in track(sorted(by_id, key=lambda id: id.startswith(_HELPERS)), len(by_id), share=0.2):
            self._add(by_id[id], id)
            path = by_id[id].path
            if id in self.threads and path and path.parent.parent.name == "workflows":
                self.threads[id].workflow = path.parent.name

    def _child_files(self, path: Path) -> Iterator[Input]:
        for folder in dict.fromkeys(filter(None, (path.name.partition(".")[0], self.id))):
            yield from self._nested_files(folder)
        for sibling in sorted(path.parent.glob(_CHILD_FILES)):
            if sibling != path and self.id and _session_as_of(sibling, stamp(sibling)) == self.id:
                yield from filter(None, [self._item.open(f"./{sibling.name}")])

    def _nested_files(self, session: str) -> Iterator[Input]:
        if folder := self._item.open(f"./{session}/subagents"):
            yield from folder.children(_CHILD_FILES)
            workflows = folder.open("workflows")
            for workflow in workflows.children("*") if workflows else ():
                yield from workflow.children(_CHILD_FILES)

    def _add(self, file: Input, owner: str | None = None) -> None:
        try:
            lines = lines_in(file, is_main=owner is None)
            sidecar = owner and file.open(f"./agent-{owner}.meta.json")
            meta = as_dict(sidecar.json) if sidecar else {}
        except MemoryGraphError as error:
            file.problem("unreadable", str(error))
            return
        if owner:
            self.threads.setdefault(owner, Thread(owner)).meta = meta
        chains: dict[str | None, str] = {}
        for line in lines:
            kind, uuid, id = line.kind, line.uuid, owner
            if id is None and line.fields.is_sidechain is True:
                # The oldest versions keep children in the main file, with no id but their first line's.
                id = line.word("agent_id") or chains.get(line.word("parent_uuid")) or (uuid or "child")[:8]
                chains[uuid or ""] = id
            if kind is None or (kind in ("user", "assistant") and line.message.content is None):
                detail = "has no type or no message content; the line was skipped"
                file.problem("invalid_row", detail, line.number)
            elif (kind in ("user", "assistant") or line.is_boundary) and uuid not in self._seen:
                if uuid:
                    self._seen.add(uuid)
                if id not in self.threads:
                    self.threads[id] = Thread(id)
                self.threads[id].lines.append(line)


# Cached, since every session in a project looks at the same neighbours.
@lru_cache(maxsize=1 << 14)
def _session_as_of(path: Path, _: Stamp | None) -> str | None:
    match = _SESSION_ID.search(_head(path))
    return match[1].decode(errors="replace") if match else None


@lru_cache(maxsize=1 << 10)
def _first_teammate_line(path: Path, _: Stamp | None) -> Row:
    lines = (line for line in _head(path).split(b"\n") if b'"agentName"' in line)
    rows = (as_dict(parsed(line.decode(errors="replace").lstrip("\ufeff"))) for line in lines)
    return next((row for row in rows if row.get("type") == "user" and not row.get("isMeta")), {})


def _head(path: Path) -> bytes:
    with suppress(MemoryGraphError):
        return Input.at(path).narrow_head
    return b""
