"""OpenClaw's workspaces: one of them, or the folder that holds them all."""

from pathlib import Path

from ....base.errors import MemoryGraphError, Problem
from ....model.merge import merge
from ....model.records import Fixed, Participant, Records, Source
from ...input import Input, Reader
from ...memory_files.folder import MemoryFolder
from ...memory_files.joining import joined_to_logs
from ...memory_files.store import Pages, Store
from ...options import Options
from .._wiki.kept_pages import KeptPages
from ..openclaw import READER as SESSIONS
from .workspaces import Workspaces, is_workspace, workspaces_in

_TRANSCRIPTS = "agents/*/sessions"


def open_workspaces(item: Input, options: Options) -> Store:
    """Follows the workspaces in the folder ``item``. Agents have the ids that their transcripts have."""
    assert item.path is not None
    workspaces = Workspaces(item.path, item.name)
    kept = KeptPages(item, options, workspaces.may_hold_pages)

    def agents(problems: list[Problem]) -> list[Participant]:
        return workspaces.update(problems)

    def pages() -> list[Pages]:
        return [(wiki, workspaces.owner_of(folder)) for folder, wiki in kept.wikis().items()]

    return Store(
        MemoryFolder(item.path, item.name, workspaces, options, shares=workspaces.shares), agents, pages
    )


def as_one_team(transcripts: Records, workspaces: Records) -> Records:
    """For a reader of transcripts: its records, with what ``open_workspaces`` read."""
    return joined_to_logs(merge([transcripts, workspaces]))


class _Team:
    def __init__(self, transcripts: Source, workspaces: Store) -> None:
        self._sources = transcripts, workspaces
        self._last: tuple[list[Records], Records] | None = None

    def read(self) -> Records:
        parts = [each.read() for each in self._sources]
        if self._last is None or self._last[0] != parts:
            self._last = parts, as_one_team(*parts)
        return self._last[1]


def _transcripts(item: Input, root: Path, options: Options) -> Source:
    """The folder's sessions, or else a word that they were not read."""
    if SESSIONS.detect(item):
        found = SESSIONS.read(item, options)
        return Fixed(found) if isinstance(found, Records) else found
    detail = "holds no transcripts that can be read with the workspaces"
    folders = (
        each.relative_to(root) for each in sorted(root.glob(_TRANSCRIPTS)) if any(each.glob("*.jsonl"))
    )
    problems = (Problem(Path(item.name, each).as_posix(), None, "not_a_log", detail) for each in folders)
    return Fixed(Records(problems=tuple(problems)))


def _detect(item: Input) -> bool:
    return item.folder is not None and (is_workspace(item.folder) or any(workspaces_in(item.folder)))


def _read(item: Input, options: Options) -> Source:
    if item.folder is None or not _detect(item):
        raise MemoryGraphError(f"{item.name}: is not {_LOOKS_FOR}.")
    workspaces = open_workspaces(item, options)
    if not (item.folder / "agents").is_dir():
        return workspaces
    return _Team(_transcripts(item, item.folder, options), workspaces)


_LOOKS_FOR = (
    "an OpenClaw workspace (SOUL.md or IDENTITY.md beside MEMORY.md or memory/), or the folder above it"
)
READER = Reader(
    "openclaw_memory",
    _LOOKS_FOR,
    _detect,
    _read,
    signs=(),
    guards_folder=True,
    includes=SESSIONS.format,
    supplies=("times", "memory", "pages"),
)
