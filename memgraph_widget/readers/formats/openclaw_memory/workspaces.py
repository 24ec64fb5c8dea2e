"""Which folder is whose workspace, and which of its files are memory."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....base.errors import MemoryGraphError, Problem
from ....base.files import is_inside, stamp
from ....model.history import MemoryLabel
from ....model.records import Participant
from ...input import Input
from ...memory_files.layout import Role
from .config import DEFAULT_AGENT, DEFAULT_FOLDER, FILE, Configured, configured_agents

_TOP_FILES: dict[str, MemoryLabel] = {
    "MEMORY.md": "memory file",
    "USER.md": "notes",
    "SOUL.md": "instructions",
    "IDENTITY.md": "instructions",
    "AGENTS.md": "instructions",
}
_LOADED_CHARACTERS = 20_000
_NOTES, _REPORTS = "memory", "dreaming"
_PRIVATE = ("agents", "credentials")
_USUAL_FOLDER = re.compile(rf"{DEFAULT_FOLDER}(?:-(.+))?")
_NAME = re.compile(
    r"^[ \t]*[-*][ \t]*\**Name\**:\**[ \t]*([^\s_(*].*?)[ \t\r]*$", re.MULTILINE | re.IGNORECASE
)


def is_workspace(folder: Path) -> bool:
    has_identity = (folder / "SOUL.md").is_file() or (folder / "IDENTITY.md").is_file()
    return has_identity and ((folder / "MEMORY.md").is_file() or (folder / _NOTES).is_dir())


def workspaces_in(root: Path) -> Iterator[Path]:
    """Without the settings or the usual name to show that it is OpenClaw's, a folder is read part by part."""
    is_state_folder = (root / FILE).is_file() or root.name == ".openclaw"
    with os.scandir(root) as entries:
        names = sorted(each.name for each in entries if not each.name.startswith(".") and each.is_dir())
    inner = [root / name for name in names]
    if is_state_folder:
        new = (each for each in inner if _USUAL_FOLDER.fullmatch(each.name) and (each / "SOUL.md").is_file())
        yield from sorted(
            {*new, *(each for each in inner if each.name not in _PRIVATE and is_workspace(each))}
        )
    elif all(_USUAL_FOLDER.fullmatch(each.name) or each.name in _PRIVATE for each in inner):
        yield from (each for each in inner if each.name not in _PRIVATE and is_workspace(each))


class Workspaces:
    """The layout of one workspace, or of the folder above several."""

    def __init__(self, root: Path, name: str) -> None:
        self._root, self._name, self._is_lone = root, name, is_workspace(root)
        self._settings: tuple[object, list[Configured], list[Problem]] | None = None
        self._owners: dict[str, str] = {}
        """By the workspace's folder. One that is gone keeps its owner, for the sake of its history."""
        self._sharing: set[tuple[str, str]] = set()

    def update(self, problems: list[Problem]) -> list[Participant]:
        folders = [self._root] if self._is_lone else list(workspaces_in(self._root))
        present = {each.name for each in folders}
        owners: dict[str, str] = {}
        names: dict[str, str | None] = {}
        sharing: dict[str, str] = {}
        for agent in self._configured(problems):
            folder = next((each for each in agent.folders if each in present), None)
            if folder and owners.setdefault(folder, agent.id) != agent.id:
                sharing[agent.id] = owners[folder]
            names[agent.id] = agent.name
        # A stale workspace/ can lie beside workspace-main/, so the longer name chooses first.
        for folder in sorted(present - owners.keys(), reverse=True):
            id = _usual_id(folder) or folder
            owners[folder] = folder if id in owners.values() else id
        self._owners |= owners
        self._sharing = {(owner, id) for id, owner in sharing.items()}
        own = {owners[each.name]: self._stated_name(each) for each in folders}
        return [Participant(id, own.get(id) or names.get(id)) for id in (*own, *sharing)]

    def shares(self, owner: str, who: Participant) -> bool:
        return (owner, who.id) in self._sharing

    def owner_of(self, path: str) -> str | None:
        folder = self._root.name if self._is_lone else path.partition("/")[0]
        if folder in self._owners:
            return self._owners[folder]
        id = _usual_id(folder)
        return folder if id in self._owners.values() else id

    def role(self, path: str) -> Role | None:
        owner, inner = self.owner_of(path), self._inside(path)
        if owner and inner in _TOP_FILES:
            return Role(owner, _TOP_FILES[inner], inner, most_characters=_LOADED_CHARACTERS)
        is_note = inner.startswith(f"{_NOTES}/") and inner.lower().endswith(".md") and self.enters(path)
        return Role(owner, "memory file", inner) if owner and is_note else None

    def enters(self, folder: str) -> bool:
        parts = self._inside(folder).split("/")
        if self.owner_of(folder) is None or any(part.startswith(".") for part in parts):
            return False
        return parts == [""] or (parts[0] == _NOTES and parts[1:2] != [_REPORTS])

    def may_hold_pages(self, folder: str) -> bool:
        return posixpath.basename(folder) not in _PRIVATE and self.owner_of(folder) is not None

    def _inside(self, path: str) -> str:
        return path if self._is_lone else path.partition("/")[2]

    def _configured(self, problems: list[Problem]) -> list[Configured]:
        """The settings beside a lone workspace were not given, so they are not opened."""
        if self._is_lone:
            return []
        current = stamp(self._root / FILE)
        if self._settings is None or self._settings[0] != current:
            faults: list[Problem] = []
            agents = configured_agents(self._root / FILE, posixpath.join(self._name, FILE), faults)
            self._settings = current, agents, faults
        problems += self._settings[2]
        return self._settings[1]

    def _stated_name(self, workspace: Path) -> str | None:
        file = workspace / "IDENTITY.md"
        with suppress(MemoryGraphError):  # It is reported when it is read as memory.
            if file.is_file() and is_inside(file, self._root):
                found = _NAME.search(Input.at(file).head_text.replace("\r", "\n"))
                return found and found[1]
        return None


def _usual_id(folder: str) -> str | None:
    found = _USUAL_FOLDER.fullmatch(folder)
    return found and (found[1] or DEFAULT_AGENT)
