"""One input, read again when its files change."""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import ne
from pathlib import Path

from ..base.errors import MemoryGraphError, Problem, SourceNotFoundError
from ..base.files import Stamp, can_read, stamp
from ..model.records import Records, Source
from .detection import Detector
from .errors import as_problem, blaming
from .growth import Growth
from .input import Input
from .paths import run_name


@dataclass(frozen=True)
class Origin:
    """What an ``Input`` is made from. An input itself caches what it parsed, so is not kept."""

    name: str
    run: str
    path: Path | None = None
    value: object = None

    @classmethod
    def at(cls, path: Path, name: str) -> Origin:
        return cls(name, run_name(Path(path.name or "run"), is_folder=path.is_dir()), path)

    def input(self) -> Input:
        return Input(name=self.name, run=self.run, path=self.path, value=self.value)


class Followed:
    """Raises if the first reading fails. After that, a failure leaves the last good records in place."""

    _growth: Growth | None = None  # A copy has none.

    def __init__(
        self, origin: Origin, detector: Detector, *, insist: bool, first: Input | None = None
    ) -> None:
        self.origin, self._detector, self._first = origin, detector, first
        self.is_listed = insist
        """Whether the user named this very input."""
        self.used: set[Path] = set()
        self._stamps: dict[Path, Stamp | None] | None = None
        self._unread: set[Path] = set()
        self._problems: list[Problem] = []
        self._live: Source | None = None
        self._good: Records | None = None
        self._latest: Records | MemoryGraphError = Records()

    def __getstate__(self) -> dict[str, object]:
        """A copy has the records, and follows files by itself. It lets go of the user's own objects."""
        state = {**vars(self), "origin": replace(self.origin, value=None), "_first": None, "_live": None}
        state.pop("_growth", None)
        if self.origin.path is None:
            state["_stamps"] = {}
        elif self._live is not None:
            state["_stamps"] = None  # Its first refresh starts a reader of its own.
        return state

    @property
    def is_live(self) -> bool:
        """Whether the reader follows the files by itself."""
        return self._live is not None

    @property
    def was_read(self) -> bool:
        return self._good is not None

    @property
    def can_be_read_elsewhere(self) -> bool:
        """Whether it is a path that has never been read, so that a copy in another process can do that."""
        return self.origin.path is not None and self._stamps is None and not self.was_read

    def take_over(self, copy: Followed) -> None:
        """What a copy of it has read in another process."""
        vars(self).update(vars(copy), origin=self.origin, _detector=self._detector)

    def read(self) -> Records:
        if self._live is not None:
            with blaming(self.origin.name):
                self._accept(self._live.read())
        elif self._is_stale() and not self._read_on():
            self._read_anew()
        if isinstance(self._latest, MemoryGraphError):
            raise self._latest.with_traceback(None)
        return self._latest

    def may_have_changed(self) -> bool:
        """A reader that follows by itself cannot tell without reading."""
        return self._live is not None or self._is_stale()

    def _is_stale(self) -> bool:
        if self._stamps is None or any(map(ne, map(stamp, self._stamps), self._stamps.values())):
            return True
        return bool(self._unread) and any(map(can_read, self._unread))

    def _read_on(self) -> bool:
        """Whether it was enough to read the lines that were appended."""
        growth, self._growth, path = self._growth, None, self.origin.path
        if growth is None or path is None:
            return False
        before = stamp(path)
        with blaming(self.origin.name):
            records = growth.read_on()
        if records is None:
            return False
        self._problems = growth.problems
        self._accept(replace(records))  # The same records may now come with other problems.
        self._stamps, self._growth = {path: before}, growth
        return True

    def _read_anew(self) -> None:
        item, self._first = self._first or self.origin.input(), None
        try:
            with blaming(item.name):
                records = self._records_of(item)
                growth = Growth.after(item, records)
        except MemoryGraphError as error:
            if item.path and not item.unread and getattr(error.__cause__, "errno", None):
                item.unread.add(item.path)  # The reader opened a file by itself.
            if self._good is None:
                self._latest, self._stamps, self._unread = error, item.stamps, item.unread
            else:
                self._keep_good(item, as_problem(item.name, error))
            return
        broken = [
            each for each in item.problems if each.cause == "invalid_json" and each not in self._problems
        ]
        if broken and self._good is not None and len(records.events) < len(self._good.events):
            self._keep_good(item, broken[0])  # A file that this one refers to is being rewritten.
            return
        self._problems, self.used = item.problems, item.used
        self._accept(records)
        # Last, so that after an interrupt the files are read again.
        self._stamps, self._unread, self._growth = item.stamps, item.unread, growth

    def _records_of(self, item: Input) -> Records:
        if item.path is not None and item.stamps[item.path] is None:
            raise SourceNotFoundError(f"{item.name}: no longer exists.")
        is_emptied = self._good is not None and not item.is_folder and not item.head.strip()
        reader = self._detector.reader_for(item, insist=self.is_listed and not is_emptied)
        noticed = len(item.problems)
        result = reader.read(item, self._detector.options)
        if isinstance(result, Records):
            is_blank = not (result.participants or len(result.events) or result.wikis or result.problems)
            if is_blank and item.head.strip() and self._detector.recognise(item) is None:
                detail = f"nothing in it is in the format {reader.format!r}"
                item.problems.append(Problem(item.name, None, "not_a_log", detail))
            return result
        del item.problems[:noticed]  # A live source reports these itself, and keeps them up to date.
        records = result.read()
        self._problems, self.used, self._live = item.problems, item.used, result
        return records

    def _accept(self, records: Records) -> None:
        if records is not self._good:
            known = set(records.problems)
            more = tuple(dict.fromkeys(each for each in self._problems if each not in known))
            self._latest = replace(records, problems=more + records.problems) if more else records
            self._good = records

    def _keep_good(self, item: Input, problem: Problem) -> None:
        assert self._good is not None
        stamps = {path: stamp(path) for path in self._stamps or ()} | item.stamps
        problem = replace(problem, detail=f"{problem.detail}; what was read before is kept")
        problems = (problem, *self._problems, *self._good.problems)
        if not isinstance(self._latest, Records) or self._latest.problems != problems:
            self._latest = replace(self._good, problems=problems)
        self._stamps, self._unread = stamps, item.unread
