"""What a format declares, and what it is given to read: a file, a folder or an object in memory."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..base.errors import MemoryGraphError, Problem
from ..base.files import Stamp, decode, real_path_inside, stamp
from ..base.text import encodable, parse_json
from ..model.builder import RunBuilder
from ..model.records import Records, Run, Source
from .errors import InputError
from .homes import CREDENTIAL_FILES, Home
from .jsonl import incomplete_line, invalid_line, json_fault, with_line_feeds
from .large_json import parse_document
from .limits import read_start, read_whole
from .options import Options
from .plain_data import as_list, plain, with_named_fields
from .progress import track_rows
from .workbooks import Sheets, is_workbook, read_sheets
from .zipped import is_zipped

Fact = Literal["messages", "times", "tool calls", "tokens", "cost", "compactions", "memory", "pages"]
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|[/\\]{2}")
_JSON_START = re.compile(r'\s*[{[]|(?:#|//|```)[^\n]*\n\s*\{"')  # JSON Lines may have a remark on top.
_OBJECT_ON_ONE_LINE = re.compile(r'\s*\{[ \t]*"[^\r\n]*(?:\}[ \t\r]*\n|\Z)')
_SCALARS = frozenset({str, int, float, bool, type(None)})
_BINARY_STARTS = (b"SQLite format 3\0", b"PK\x03\x04", b"PAR1")
HEAD_BYTES = 1 << 16
FIRST_ROWS = 50


class Input:
    """Parses its content at most once, however many readers look at it.

    ``name`` is how tables and problems refer to it, and ``run`` the id of a run that it holds alone.
    """

    def __init__(self, *, name: str, run: str, path: Path | None = None, value: object = None) -> None:
        self.name, self.run = encodable(name), encodable(run)
        self.path, self.value = path, with_named_fields(value)
        self.problems: list[Problem] = []
        """What went wrong in parsing this input and those opened from it. ``load`` reports them."""
        self.stamps: dict[Path, Stamp | None] = {} if path is None else {path: stamp(path)}
        """Every path that the result depends on."""
        self.unread: set[Path] = set()
        """Those of them that the system refused to read."""
        self.used: set[Path] = set()
        """The other files that were read as part of this one, so are not runs of their own."""
        self.detection_failures: dict[str, str] = {}
        """What each format's ``detect`` raised."""
        self.continuation: Callable[[Any], Records | None] | None = None
        """A reader may leave here how to go on when lines are appended. See ``growth.py``."""
        self._line_numbers: list[int] = []

    @classmethod
    def at(cls, path: Path) -> Input:
        """A file that is only looked at, and so is no part of any log. Credentials look empty."""
        return cls(name=path.name, run="", path=None if path.name in CREDENTIAL_FILES else path)

    @property
    def folder(self) -> Path | None:
        return self.path if self.is_folder else None

    @cached_property
    def is_folder(self) -> bool:
        return self.path is not None and self.path.is_dir()

    @cached_property
    def head(self) -> bytes:
        """The first bytes of a file, unzipped."""
        return self._read(HEAD_BYTES)

    @cached_property
    def head_text(self) -> str:
        return decode(self.head)[0]

    @cached_property
    def narrow_head(self) -> bytes:
        """The head without its zeros, in which ASCII is alike in any encoding."""
        return self.head.replace(b"\0", b"")

    def mentions(self, key: str) -> bool:
        """Whether a JSON key or string is near the start of the file. It spares parsing other formats."""
        return key in self.quoted

    @cached_property
    def may_be_text(self) -> bool:
        """Whether it is a file, and none of the binary kinds that a format reads."""
        return bool(self.head) and not self.head.startswith(_BINARY_STARTS)

    @cached_property
    def quoted(self) -> set[str]:
        """All that lies between two quotes in the head."""
        return set(self.narrow_head.decode("latin-1").split('"')[1:-1])

    def is_flat_without(self, *keys: str) -> bool:
        """Whether the first rows are objects with nothing nested and none of these keys, as a table's are.

        It spares each format that needs more from looking at every one of them.
        """
        return self._flat_keys is not None and self._flat_keys.isdisjoint(keys)

    @cached_property
    def _flat_keys(self) -> set[str] | None:
        rows = self.rows[:FIRST_ROWS]
        if any(type(row) is not dict for row in rows):
            return None
        is_flat = _SCALARS.issuperset(map(type, chain.from_iterable(map(dict.values, rows))))
        return set().union(*rows) if is_flat else None

    @property
    def starts_with_record(self) -> bool:
        """Whether its first line is a JSON object, or begins one and fills the head."""
        return bool(_OBJECT_ON_ONE_LINE.match(self.head_text))

    @property
    def is_json_lines(self) -> bool:
        """Whether it is a plain file with a JSON object on its first line, and so can be followed."""
        if self.path is None or not self.starts_with_record:
            return False
        with self.path.open("rb") as file:
            return not is_zipped(file)

    @cached_property
    def data(self) -> bytes:
        """All bytes of a file, unzipped."""
        return self._read(None)

    @cached_property
    def text(self) -> str:
        text, repaired = decode(self.data)
        if repaired:
            self.problem("encoding", repaired)
        return with_line_feeds(text)

    @cached_property
    def json(self) -> Any:
        """A JSON file's value, a JSON Lines file's rows as a list, or an object as plain data; else None."""
        if self.path is None:
            return plain(self.value)
        if not _JSON_START.match(with_line_feeds(self.head_text)):
            return None
        try:
            return parse_document(self.text)
        except ValueError as error:
            rows = self._json_lines()
            if rows is None:
                line = error.lineno if isinstance(error, json.JSONDecodeError) else None
                self.problem("invalid_json", f"not valid JSON ({json_fault(error)})", line)
            return rows

    @cached_property
    def sheets(self) -> Sheets | None:
        """A spreadsheet's cells, or None for any other input. One that cannot be read has no sheets."""
        if not is_workbook(self.path, self.head):
            return None
        try:
            return read_sheets(self.name, self.data)
        except InputError as error:
            self.problems.append(error.problem)
            return {}

    @property
    def rows(self) -> list[Any]:
        """``json`` as a list, since a JSON Lines file of one line parses as that line's value."""
        return as_list(self.json)

    def problem(self, cause: str, detail: str, line: int | None = None) -> None:
        self.problems.append(Problem(self.name, line, cause, detail))

    def forget_json(self) -> None:
        """Frees what was parsed, which every full garbage collection would otherwise have to walk."""
        vars(self).pop("json", None)

    def line(self, row: int) -> int | None:
        """The 1-based line of an item of ``rows``, if this is JSON Lines."""
        return self._line_numbers[row] if row < len(self._line_numbers) else None

    def open(self, reference: str) -> Input | None:
        """Another file or folder of this log, by a path relative to the log's folder.

        ``None`` if it is absent, a URL or outside that folder. The log is read again when it changes.
        """
        if self.path is None or _URL.match(reference):
            return None
        path = (self.path if self.is_folder else self.path.parent) / reference.replace("\\", "/")
        real = real_path_inside(path, self.root)
        if real is None or self.stamps.setdefault(path, stamp(path)) is None:
            return None
        base = Path(self.name) if self.is_folder else Path(self.name).parent
        other = Input(name=(base / reference).as_posix(), run=self.run, path=path)
        other.problems, other.stamps, other.used = self.problems, self.stamps, self.used
        other.root, other.unread = self.root, self.unread
        self.used.add(real)
        return other

    def children(self, pattern: str) -> list[Input]:
        """The entries of a folder that match a glob pattern of one part, by name."""
        paths = sorted(self.path.glob(pattern)) if self.path is not None and self.is_folder else []
        paths = [path for path in paths if path.name not in CREDENTIAL_FILES]
        return [child for path in paths if (child := self.open(f"./{path.name}"))]

    def builder(self, format: str, options: Options, *, run: str | None = None, **facts: Any) -> RunBuilder:
        """A builder for a run in this input. Give ``run`` where it holds several; ``facts`` go to ``Run``."""
        path = None if self.path is None else self.name
        return RunBuilder(Run(run or self.run, path, format, **facts), group_chat=options.group_chat)

    @cached_property
    def root(self) -> Path:
        """The folder that no reference in the log may lead out of."""
        assert self.path is not None
        return self.path if self.is_folder else self.path.parent

    def _read(self, size: int | None) -> bytes:
        if self.path is None or not self.path.is_file():
            return b""
        try:
            with self.path.open("rb") as file:
                return read_whole(file, self.name) if size is None else read_start(file, size)
        except OSError as error:
            if getattr(error, "errno", None):
                self.unread.add(self.path)
            cause = getattr(error, "strerror", None) or error
            raise MemoryGraphError(f"{self.name}: cannot be read: {cause}.") from error

    def _json_lines(self) -> list[Any] | None:
        lines = [(number, line) for number, line in enumerate(self.text.split("\n"), 1) if line.strip()]
        rows, numbers, problems = [], [], []
        for number, line in track_rows(lines, len(lines), share=0.4):
            try:
                rows.append(parse_json(line))
                numbers.append(number)
            except ValueError as error:
                if number == lines[-1][0] and not self.text.endswith("\n"):
                    problems.append(incomplete_line(self.name, number))
                else:
                    problems.append(invalid_line(self.name, number, error))
        # If few lines are objects, it is one broken document, some of whose lines happen to parse.
        if 2 * sum(isinstance(row, dict) for row in rows) < len(lines) or lines[0][1].strip() in "[{":
            return None
        self._line_numbers = numbers
        self.problems += problems
        return rows


class Tabular(NamedTuple):
    """What is asked of the one format that is recognised by its columns, which the user may name."""

    has_columns: Callable[..., bool]
    """Takes an input, the options and some roles, and says whether there is a column for each role."""
    shortfall: Callable[[Input, Options], Problem | None]
    read_rows: Callable[[str, Any, Run, Options], Records]
    """Reads the DataFrame or dicts that a user's own reader made of the file with this name."""


@dataclass(frozen=True)
class Reader:
    """All that other modules know of a format.

    ``detect`` must be cheap and specific: an input that two formats claim is refused.
    """

    format: str
    looks_for: str
    """A few words for the error that says what was tried."""
    detect: Callable[[Input], bool]
    read: Callable[[Input, Options], Records | Source]
    """Gives records, which are read anew when a file changes, or a source that follows by itself."""
    signs: tuple[str, ...] | None = None
    """A shortcut, so that a new format does not slow the others: ``detect`` is not asked about a text file
    that mentions none of these JSON keys or strings. An empty tuple passes over every text file, as for a
    format of folders. With ``None``, every file is shown to ``detect``.
    """
    accepts: Callable[[Input], bool] | None = None
    """What else it takes when ``format=`` names it."""
    fallback: int | None = None
    """A generic format is tried only when no specific one fits, the lowest number first."""
    judges_whole: bool = False
    """Whether it fits only if no line belongs to another format, so that the first lines cannot settle it."""
    tabular: Tabular | None = None
    takes_columns: bool = False
    """Whether ``sender=``, ``day_first=`` and the like apply."""
    broadcasts_in: str | None = None
    """If ``broadcast=`` applies, what these sources are called, in the plural."""
    follows_iterators: bool = False
    """Whether it takes an iterator's items as they come. Other formats get them once it has ended."""
    part_folders: tuple[str, ...] = ()
    """Folders inside a log that are refused by themselves, since their messages would pass for all."""
    is_side_folder: Callable[[Path], bool] | None = None
    """Knows a folder that only holds further files of one of its logs, which spares asking every format."""
    hidden_in: Callable[[Path], list[str]] | None = None
    """Finds its sources in the hidden folders of a project's folder, and gives their paths from there."""
    holds_pages: bool = False
    """Whether it gives pages and no runs, so that ``memories=`` can give it to an agent."""
    maps_notes: bool = False
    """Whether naming it in ``format=`` asks for a map of notes that would otherwise give pages only."""
    has_unique_ids: bool = False
    """Whether two runs that share the id of a message, or of a call, have a common past."""
    has_unique_entries: bool = False
    """Whether memory entries with one id, in two inputs, are one entry."""
    keeps_memories_apart: bool = False
    """Whether no agent can read another's memory, so that a line which two hold was not copied."""
    guards_folder: bool = False
    """Whether its folders may hold credentials, so that no other format may look into one that it knows."""
    includes: str | None = None
    """A format that is a part of this one, and therefore gives way where both fit."""
    yields_ids: bool = False
    """Whether its agents are renamed where another coding agent's log has the same ids."""
    is_printed_copy: bool = False
    """Whether it is what a program printed of a session, of which another format may be the record."""
    copies_mail_of: Callable[[Run, Run], bool] | None = None
    """Whether the mail in one of its runs is also in another run, of any format."""
    mail_in_files: bool = False
    """Whether a harness carries messages as files, which may be gone, and marks only linked replies."""
    unrouted_subjects: tuple[str, ...] = ()
    """How the subject of a protocol event starts when it stands for mail that was never routed."""
    memory_headings: tuple[str, ...] = ()
    """Headings that its harness puts in every memory file, in lower case. They are never topics."""
    may_omit_turns: bool = False
    """Whether a turn can leave no event, in a log that leaves out what was said."""
    when_quiet: str | None = None
    """What the picture says while there are no messages."""
    homes: tuple[Home, ...] = ()
    """Where its program keeps logs, for ``discover``."""
    supplies: tuple[Fact, ...] = ()
    """What a log in this format can state. The manual's table of formats is made from it."""
