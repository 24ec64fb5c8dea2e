"""Lines that were appended to a file, for readers that can go on from where they stopped.

A reader that gives plain records may leave a ``continuation`` on its input. When the file has only grown,
that is called with the new lines. It gives the records of the whole file, or ``None`` if the new lines could
change how the earlier ones are read. The file is then read anew, so a continuation may always give up.
"""

import io
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

import xxhash

from ..base.errors import MemoryGraphError, Problem
from ..base.files import wide_encoding
from ..base.text import parse_json
from ..model.merge import merge
from ..model.records import Records
from .input import Input
from .jsonl import checksum_of, incomplete_line
from .limits import MOST_BYTES, MOST_LINE_BYTES
from .zipped import SIGNATURES

LEAST_BYTES = 1 << 16
"""A smaller file is quick to read anew, and its next lines may still show it to be in another format."""
_CHUNK_BYTES = 1 << 20
_SKIPPED = "the line was skipped"


def is_worth_following(item: Input) -> bool:
    """A reader may ask this before it prepares a continuation."""
    stamp = item.stamps[item.path] if item.path else None
    return stamp is not None and stamp.size >= LEAST_BYTES


class Rows(Input):
    """Some of the rows of a JSON Lines file, which a reader can take as it takes all of them."""

    def __init__(self, name: str, run: str, path: Path, rows: dict[int, Any]) -> None:
        """``rows`` are by the numbers of their lines."""
        super().__init__(name=name, run=run, path=path)
        self.by_line, self._lines = rows, list(rows)

    @property
    def json(self) -> list[Any]:
        return list(self.by_line.values())

    def line(self, row: int) -> int | None:
        return self._lines[row] if row < len(self._lines) else None


@dataclass(frozen=True)
class Appended:
    text: str
    """The new lines, without one that is still being written."""
    rows: Rows
    """Their objects, if the file was read as JSON Lines."""
    line: int
    """The number of the first of them."""

    def with_earlier(self, lines: Collection[int]) -> Rows:
        """The new rows, after those that were on these lines of the file."""
        new = self.rows
        assert new.path is not None
        with new.path.open("rb") as file:
            earlier = {number: parse_json(line) for number, line in _lines_at(file, sorted(lines))}
        return Rows(new.name, new.run, new.path, earlier | new.by_line)


def follow_runs_by_line(
    item: Input, records: Records, count: int, runs_in: Callable[[Rows, int], Iterable[Records]]
) -> None:
    """For a file with a run on each line, of which ``records`` has ``count``.

    ``runs_in`` reads further rows, and is told how many came before them.
    """

    def read_on(appended: Appended) -> Records:
        nonlocal records, count
        records = merge([records, *runs_in(appended.rows, count)])
        count += len(appended.rows.by_line)
        return records

    if count > 1 and item.line(0) is not None:  # A file's only run has another id.
        item.continuation = read_on


class Growth:
    """How far a file was read. Let go of it if ``read_on`` gives nothing or is interrupted."""

    def __init__(self, item: Input, data: memoryview, records: Records) -> None:
        assert item.path is not None and item.continuation is not None
        self._name, self._run, self._path = item.name, item.run, item.path
        self._continuation = item.continuation
        self._records: Records | None = records
        self._is_json = item.line(0) is not None
        self._size, self._checksum = len(data), xxhash.xxh3_64(data)
        self._line = item.data.count(b"\n") + 1
        """The number of the line in which the next byte falls."""
        self._is_within_line = bytes(data[-1:]) != b"\n"
        self._problems = [each for each in item.problems if each.cause != "incomplete_line"]
        self.problems = item.problems

    @classmethod
    def after(cls, item: Input, records: Records) -> "Growth | None":
        """For an input that has just been read, if its reader and its file allow it."""
        if (
            item.continuation is None
            or item.path is None
            or len(item.stamps) > 1
            or not is_worth_following(item)
        ):
            return None
        data, causes = item.data, {each.cause for each in item.problems}
        if "encoding" in causes or wide_encoding(data):
            return None
        with item.path.open("rb") as file:
            if file.read(16).startswith(SIGNATURES) or b"\n" not in data:
                return None
        if item.line(0) is None and not data.endswith(b"\n"):
            return None  # Half a row of CSV may have been read as a whole one.
        end = data.rfind(b"\n") + 1 if "incomplete_line" in causes else len(data)
        return cls(item, memoryview(data)[:end], records)

    def read_on(self) -> Records | None:
        """The records of the whole file, or ``None`` if it has to be read anew."""
        try:
            appended = self._take(self._new_bytes())
            if appended.text.strip():
                self._records = self._continuation(appended)
        except (OSError, ValueError, MemoryGraphError):
            return None  # Reading it anew reports the fault, in its place among the others.
        names_other_files = len(appended.rows.stamps) > 1
        return None if appended.rows.problems or names_other_files else self._records

    def _new_bytes(self) -> bytes:
        with self._path.open("rb") as file:
            if checksum_of(file, self._size) != self._checksum.digest():
                raise ValueError("the file was rewritten")
            data = file.read(MOST_LINE_BYTES)
        if len(data) == MOST_LINE_BYTES or self._size + len(data) > MOST_BYTES:
            raise ValueError("the file may be beyond a limit")
        return data

    def _take(self, data: bytes) -> Appended:
        lines = data.decode().split("\n")
        if self._is_within_line and lines[0].strip():
            raise ValueError("a line went on after it was read")
        if lines[-1] and not self._is_json:
            raise ValueError("the last row may be half of one")
        self.problems = self._problems
        if self._is_json and lines[-1].strip() and not _is_json(lines[-1]):
            data, lines[-1] = data[: data.rfind(b"\n") + 1], ""
            self.problems = _with_torn_line(self._problems, self._name, self._line + len(lines) - 1)
        numbered = enumerate(lines if self._is_json else (), self._line)
        rows = {number: parse_json(line) for number, line in numbered if line.strip()}
        if not all(isinstance(row, dict) for row in rows.values()):
            raise ValueError("a line is no object")
        if data:
            self._is_within_line = not data.endswith(b"\n")
        self._checksum.update(data)
        self._size += len(data)
        first, self._line = self._line, self._line + len(lines) - 1
        return Appended("\n".join(lines), Rows(self._name, self._run, self._path, rows), first)


def _is_json(line: str) -> bool:
    try:
        parse_json(line)
    except ValueError:
        return False
    return True


def _with_torn_line(problems: list[Problem], name: str, line: int) -> list[Problem]:
    """It follows the lines that could not be parsed, and comes before what the reader found."""
    unparsed = takewhile(lambda each: each.cause == "invalid_json" and _SKIPPED in each.detail, problems)
    place = len(list(unparsed))
    return [*problems[:place], incomplete_line(name, line), *problems[place:]]


def _lines_at(file: io.BufferedReader, numbers: Sequence[int]) -> Iterator[tuple[int, str]]:
    """Only the chunks that hold one of these lines, which are in order, are split."""
    first = 1
    while numbers and first <= numbers[-1] and (chunk := file.read(_CHUNK_BYTES) + file.readline()):
        after = first + chunk.count(b"\n") + (not chunk.endswith(b"\n"))
        if wanted := numbers[bisect_left(numbers, first) : bisect_left(numbers, after)]:
            lines = chunk.split(b"\n")
            yield from ((number, lines[number - first].decode("utf-8-sig")) for number in wanted)
        first = after
