"""Claude Code's memory: a folder for each kind of subagent, and one for a project's main agent."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...base.errors import MemoryGraphError, Problem
from ...model.records import Participant
from ..homes import Home, stated_folder
from ..input import Input, Reader
from ..memory_files.folder import MemoryFolder
from ..memory_files.layout import Role
from ..memory_files.store import Pages, Store
from ..options import Options
from ._claude_mail import LEAD
from ._wiki.kept_pages import KeptPages
from ._wiki.layouts import CLAUDE, holds_markdown, holds_only_notes, notes_layout
from .claude_code import HOME
from .claude_code.team import MAIN

_HOME = ".claude"
_STORES = ("agent-memory", "agent-memory-local")
_INDEX = "MEMORY.md"
_LOADED_LINES, _LOADED_CHARACTERS = 200, 25_000
_FRONT_MATTER = re.compile(r"---\r?\n(.*?)\n---", re.DOTALL)
_HAS_MEMORY = re.compile(r"^memory:\s*[\"']?(?:project|local)\b", re.MULTILINE)
_NAME = re.compile(r"^name:[ \t]*[\"']?([\w.-]+)", re.MULTILINE)


class _Layout:
    """``above`` names the folders from the store down to the loaded one, or none if that is ``.claude``."""

    def __init__(self, *above: str) -> None:
        self._above = above

    def role(self, path: str) -> Role | None:
        parts = (*self._above, *path.split("/"))
        if len(parts) < 3 or not path.lower().endswith(".md") or not self.enters(path):
            return None
        title = "/".join(parts[2:])
        limits = (_LOADED_LINES, _LOADED_CHARACTERS) if title == _INDEX else (None, None)
        return Role(parts[1], "memory file", title, *limits)

    def enters(self, folder: str) -> bool:
        parts = (*self._above, *folder.split("/"))
        return parts[0] in _STORES and not any(part.startswith(".") for part in parts)

    def owner_of(self, folder: str) -> str | None:
        parts = (*self._above, *Path(folder).parts)
        return parts[1] if len(parts) > 1 and parts[0] in _STORES else None


def _layout_of(folder: Path) -> _Layout | None:
    if folder.name == _HOME:
        has_memory = any((folder / name).is_dir() for name in _STORES) or any(_declared(folder))
        return _Layout() if has_memory and not _holds_logs(folder) else None
    if folder.name in _STORES:
        return _Layout(folder.name) if folder.parent.name == _HOME or holds_only_notes(folder) else None
    if folder.parent.name in _STORES and holds_only_notes(folder):
        return _Layout(folder.parent.name, folder.name)
    if folder.name == "memory":
        is_a_projects = folder.parent.parent.name == "projects" and folder.parent.name.startswith("-")
        if (is_a_projects or notes_layout(folder) is CLAUDE) and holds_only_notes(folder):
            return _Layout(_STORES[0], MAIN)
    return None


def _holds_logs(home: Path) -> bool:
    """Then it is read file by file, and its memory is found among the logs."""
    has_folders = (home / "projects").is_dir() or (home / "teams").is_dir()
    return has_folders or any(home.glob("*.jsonl")) or any(home.glob("*/*.jsonl"))


def _declared(home: Path) -> Iterator[str]:
    """The subagents that are set up to keep memory. All of theirs may have been deleted."""
    for file in sorted(home.glob("agents/*.md")):
        try:
            front = _FRONT_MATTER.match(Input.at(file).head_text)
        except MemoryGraphError:
            continue  # It is reported as a page.
        if front and _HAS_MEMORY.search(front[1]):
            name = _NAME.search(front[1])
            yield name[1] if name else file.stem


def _shares(owner: str, who: Participant) -> bool:
    """Every subagent of one type has that type's memory, and a team's lead has the project's."""
    return who.id == LEAD if owner == MAIN else who.role == owner


def _detect(item: Input) -> bool:
    return item.folder is not None and _layout_of(item.folder) is not None


def _accepts(item: Input) -> bool:
    return item.is_folder and item.path is not None and holds_markdown(item.path)


def _hidden_in(project: Path) -> list[str]:
    stores = [f"{_HOME}/{name}" for name in _STORES if (project / _HOME / name).is_dir()]
    return stores or ([_HOME] if _layout_of(project / _HOME) else [])


def _read(item: Input, options: Options) -> Store:
    root = item.folder
    if root is None:
        raise MemoryGraphError(
            f"{item.name}: Claude Code's memory is a folder, such as .claude/agent-memory."
        )
    layout = _layout_of(root) or (
        _Layout(_STORES[0], MAIN) if (root / _INDEX).exists() else _Layout(_STORES[0])
    )
    kept = KeptPages(item, options, lambda folder: folder != "worktrees")

    def agents(problems: list[Problem]) -> list[Participant]:
        homes = sorted(root.glob("*/*/" if root.name == _HOME else "*/"))
        folders = (home.relative_to(root).as_posix() for home in homes if home.is_dir())
        owners = [layout.owner_of("."), *(layout.owner_of(each) for each in folders if layout.enters(each))]
        declared = _declared(root) if root.name == _HOME else _declared_beside(root)
        return [Participant(id) for id in sorted({*filter(None, owners), *declared})]

    def pages() -> list[Pages]:
        return [(wiki, layout.owner_of(folder)) for folder, wiki in kept.wikis().items()]

    return Store(MemoryFolder(root, item.name, layout, options, shares=_shares), agents, pages)


def _declared_beside(store: Path) -> Iterator[str]:
    return _declared(store.parent) if store.name in _STORES and store.parent.name == _HOME else iter(())


def _project_of(store: Path, _wanted: Path | None) -> str | None:
    """A project's folder is named in the transcripts beside its memory."""
    transcripts = sorted(store.parent.glob("*.jsonl")) if store.name == "memory" else []
    return next(filter(None, map(stated_folder, transcripts)), None)


_HOMES = (
    replace(HOME, logs=("projects/*/memory", _STORES[0]), project_of=_project_of, marker="projects"),
    Home(_HOME, _STORES, project_of=_project_of),
)
READER = Reader(
    "claude_memory",
    "Claude Code's .claude/agent-memory, or a project's memory/ with MEMORY.md",
    _detect,
    _read,
    signs=(),
    accepts=_accepts,
    guards_folder=True,
    hidden_in=_hidden_in,
    homes=_HOMES,
    supplies=("times", "memory", "pages"),
)
