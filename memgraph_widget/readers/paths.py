"""Finds the files and folders that a folder, a glob or a list of them stands for."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import Problem, SourceNotFoundError
from ..base.text import encodable
from .errors import unreadable
from .homes import CREDENTIAL_FILES, Home, homes_at
from .listings import Listings
from .zipped import SUFFIXES

_WILDCARD = re.compile(r"[*?[]")
_TOOL_FOLDERS = ("__pycache__", "__MACOSX", "node_modules")


@dataclass(frozen=True)
class Place:
    path: Path
    name: str
    """As the user would write it."""
    is_listed: bool = False
    """Whether the user named this very path."""


@dataclass(frozen=True)
class Root:
    """A path or a glob, fixed to the working directory of the load."""

    place: Place
    pattern: str | None = None
    hidden: tuple[str, ...] = ()
    """Paths below it that are sources too, though they are hidden."""

    @classmethod
    def parse(cls, source: str | os.PathLike[str]) -> Root:
        given = Path(source)
        path = Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111 - links stay unresolved
        if os.fspath(source) and os.path.exists(path):  # noqa: PTH110 - Path.exists raises for overlong names
            return cls(Place(path, os.fspath(source), is_listed=True))
        fixed = next((at for at, part in enumerate(given.parts) if _WILDCARD.search(part)), None)
        if fixed is None or "\n" in str(given) or str(given).startswith(("{", '[{"')):
            raise SourceNotFoundError(_why_not_found(os.fspath(source), path))
        # A folder that exists under a name like "run[1]" is that folder, not a pattern.
        while fixed < len(given.parts) - 1 and Path(*given.parts[: fixed + 1]).expanduser().is_dir():
            fixed += 1
        base = Path(*given.parts[:fixed])
        root = cls(Place(base.expanduser().absolute(), base.as_posix()), "/".join(given.parts[fixed:]))
        if not root.places():
            raise SourceNotFoundError(
                f"{os.fspath(source)}: no file or folder matches (looked in {root.folder})."
            )
        return root

    @property
    def folder(self) -> Path:
        """What run ids are relative to, if this is one of several."""
        return self.place.path if self.pattern else self.place.path.parent

    def places(self, listings: Listings | None = None) -> list[Place]:
        if self.pattern is None:
            return [
                self.place,
                *(replace(_below(self.place, Path(each)), is_listed=True) for each in self.hidden),
            ]
        wants_hidden = "/." in f"/{self.pattern}"
        pattern = re.sub(r"(?<=[^/])\*\*+|\*\*+(?=[^/])", "*", self.pattern)
        if listings:
            listings.note_along(self.place.path, pattern)
        found = (path.relative_to(self.place.path) for path in self.place.path.glob(pattern))
        return [
            _below(self.place, path)
            for path in sorted(found, key=_natural_order)
            if wants_hidden or not any(map(is_hidden, path.parts))
        ]


def _why_not_found(source: str, path: Path) -> str:
    if re.match(r"[a-z][a-z0-9+.-]+://", source):
        return f"{source}: URLs are not fetched. Download the file and load that."
    if "\n" in source or source.startswith(("{", "[")):
        return f"{source[:40]!r}... is not a path. To load text, parse it first or save it to a file."
    return f"{source or repr(source)}: no such file or folder (looked for {path})."


class Walk:
    """Goes through folders down to files, and to the folders that ``is_one_input`` accepts.

    ``os.walk`` would do but for links: it either skips them or follows them round in circles.
    """

    def __init__(self, is_one_input: Callable[[Place], bool], homes: Sequence[Home] = ()) -> None:
        self._homes = homes
        self.problems: list[Problem] = []
        self.listings = Listings()
        self.has_broken_links = False
        self._is_one_input = is_one_input
        self._seen: set[Path] = set()
        self.real_paths: dict[Path, Path] = {}
        """Where each path that was walked really is, so that the system need not be asked again."""
        self.folders: set[Path] = set()
        """Those of the paths that are folders."""

    def inputs(self, places: Sequence[Place]) -> Iterator[Place]:
        waiting = list(reversed(places))
        links: list[Place] = []
        # Links go last, so that what is also there under its own name keeps that name.
        while waiting or links:
            place = waiting.pop() if waiting else links.pop(0)
            real = self.real_paths[place.path] = self.real_paths.get(place.path) or real_path(place.path)
            if real in self._seen:
                continue
            self._seen.add(real)
            if not real.is_dir():
                yield place
                continue
            self.folders.add(place.path)
            # In a program's own folder only its logs are opened, and not even detection looks at the rest.
            logs = self._logs_if_home(place.path)
            if not logs and self._is_one_input(place):
                yield place
                continue
            children = [_below(place, log.relative_to(place.path)) for log in logs] or self._children(place)
            own = []
            for child in children:
                if not child.path.is_symlink():
                    own.append(child)
                elif not child.path.exists():
                    self.has_broken_links = True
                elif not real.is_relative_to(real_path(child.path)):
                    links.append(child)
            if not logs:  # A program's logs lie further down, where there may be links on the way.
                self.real_paths |= {child.path: real / child.path.name for child in own}
            waiting += reversed(own)

    def _logs_if_home(self, folder: Path) -> list[Path]:
        self.listings.note(folder)
        homes = homes_at(folder, self._homes)
        for pattern in (pattern for home in homes for pattern in home.logs):
            self.listings.note_along(folder, pattern)
        return [log for home in homes for log in home.logs_in(folder)]

    def _children(self, folder: Place) -> list[Place]:
        try:
            names = {entry.name for entry in folder.path.iterdir() if not is_hidden(entry.name)}
        except OSError as error:
            self.problems.append(unreadable(folder.name, error))
            return []
        for name in sorted(names & CREDENTIAL_FILES):
            detail = "was not opened, since a file of this name can hold credentials"
            self.problems.append(Problem(_below(folder, Path(name)).name, None, "not_a_log", detail))
        return [
            _below(folder, name) for name in sorted(map(Path, names - CREDENTIAL_FILES), key=_natural_order)
        ]


def real_path(path: Path) -> Path:
    """As ``Path.resolve``, which under Python 3.11 raises for a loop of links."""
    return Path(os.path.realpath(path))


def run_name(path: Path, *, is_folder: bool) -> str:
    """A relative path without the file's extensions."""
    if not is_folder:
        path = (path.with_suffix("") if path.suffix in SUFFIXES else path).with_suffix("")
    return encodable(path.as_posix())


def _below(folder: Place, relative: Path) -> Place:
    return Place(folder.path / relative, encodable((Path(folder.name) / relative).as_posix()))


def is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name in _TOOL_FOLDERS


def _natural_order(path: Path) -> list[object]:
    """Sorts run2 before run10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", path.as_posix()))]
