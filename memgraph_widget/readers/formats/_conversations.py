"""Finds the lists of messages in an input: a bare list, one under a key, or one for each of many runs."""

from __future__ import annotations

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from ...base.errors import MemoryGraphError, Problem
from ...model.builder import RunBuilder
from ...model.merge import merge
from ...model.records import Records
from ..growth import follow_runs_by_line
from ..input import FIRST_ROWS, Input, Reader
from ..options import Options
from ..progress import track, track_rows
from ._json_fields import Row, as_dict, as_dicts, scalars

USUAL_KEYS = ("messages", "traj", "trajectory", "conversation", "conversations", "history", "chat_history")


@dataclass(frozen=True)
class Conversation:
    rows: list[Any]
    holder: Row
    """The object that holds the list; empty for a bare list."""
    place: int | None = None
    """Which of the input's rows holds it; None for a bare list."""
    key: str | None = None
    """Its name, where an object holds nothing but conversations."""


@dataclass(frozen=True)
class Shape:
    """How a format's lists are told from other lists."""

    format: str
    is_row: Callable[[Row], bool]
    list_in: Callable[[Row], object]
    """Where an object would keep its list."""
    signs: tuple[str, ...]
    """A message with nothing nested in it has at least one of these keys."""

    def fits(self, rows: object) -> bool:
        """Whether at least half of the first objects are messages, so that a broken one does no harm."""
        if not isinstance(rows, list):
            return False
        sample = as_dicts(rows[:FIRST_ROWS])
        return bool(sample) and 2 * sum(map(self.is_row, sample)) >= len(sample)

    def _first(self, item: Input) -> Conversation | None:
        """The first conversation, found without looking far.

        A list of runs in memory has none: its items may differ in format, so ``load`` takes them singly.
        """
        if item.is_flat_without(*self.signs):
            return None
        found = next(filter(None, islice(self._candidates(item), FIRST_ROWS)), None)
        return None if found and found.place is not None and isinstance(item.value, list | tuple) else found

    def reader(
        self,
        looks_for: str,
        fill: Callable[[Reading], None],
        is_own: Callable[[Conversation], bool] = bool,
        **declared: Any,
    ) -> Reader:
        """Claims an input whose first conversation ``is_own``, and has ``fill`` make a run of each."""

        def detect(item: Input) -> bool:
            first = self._first(item)
            return first is not None and is_own(first)

        return Reader(self.format, looks_for, detect, partial(self._read, fill), **declared)

    def _read(self, fill: Callable[[Reading], None], item: Input, options: Options) -> Records:
        found = deque(self._candidates(item))
        if not any(found):
            raise MemoryGraphError(f"{item.name}: holds no list of {self.format} messages.")
        item.forget_json()  # Each conversation is now freed as soon as it has been read.
        count, first = len(found), next(filter(None, found))
        is_keyed = first.key is not None
        del first
        records = merge(list(self._runs(fill, item, options, found, is_only_run=count == 1)))

        def runs_in(rows: Input, before: int) -> Iterator[Records]:
            return self._runs(fill, rows, options, deque(self._one_in_each(rows.rows)), before=before)

        if not is_keyed:
            follow_runs_by_line(item, records, count, runs_in)
        return records

    def _runs(
        self,
        fill: Callable[[Reading], None],
        item: Input,
        options: Options,
        found: deque[Conversation | None],
        *,
        is_only_run: bool = False,
        before: int = 0,
    ) -> Iterator[Records]:
        """``before`` is how many items of the file come before these."""
        for place in track(range(len(found)), len(found), share=0.9):
            if (each := found.popleft()) is None:
                detail = f"item {before + place} holds no list of messages and was skipped"
                yield Records(problems=(Problem(item.name, item.line(place), "invalid_row", detail),))
                continue
            run = None if is_only_run else f"{item.run}/{each.key or before + place}"
            metadata = scalars(each.holder.get("metadata")) | scalars(each.holder)
            builder = item.builder(self.format, options, run=run, metadata=metadata, records_tools=True)
            fill(Reading(item, each, builder, is_only_run))
            del each
            yield builder.build()

    def _candidates(self, item: Input) -> Iterator[Conversation | None]:
        entries = item.rows
        if self.fits(entries) and not any(self.fits(self.list_in(row)) for row in as_dicts(entries[:1])):
            yield Conversation(entries, {})
            return
        keyed = as_dict(item.json)
        if (
            len(keyed) > 1
            and keyed.keys().isdisjoint(USUAL_KEYS)
            and all(map(self._messages_in, keyed.values()))
        ):
            for key, entry in keyed.items():
                # An AG2 agent keeps its chats by the other agent.
                yield Conversation(
                    self._messages_in(entry), as_dict(entry), 0, str(getattr(key, "name", key))
                )
            return
        yield from self._one_in_each(entries)

    def _one_in_each(self, entries: list[Any]) -> Iterator[Conversation | None]:
        for place, entry in enumerate(entries):
            rows = self._messages_in(entry)
            yield Conversation(rows, as_dict(entry), place) if rows else None

    def _messages_in(self, entry: object) -> list[Any]:
        rows: Any = self.list_in(entry) if isinstance(entry, dict) else entry
        return rows if self.fits(rows) else []


@dataclass(frozen=True)
class Reading:
    """One conversation on its way into a builder."""

    item: Input
    conversation: Conversation
    builder: RunBuilder
    is_only_run: bool

    def describe(self, *, metadata: Mapping[str, object] | None = None, **facts: Any) -> None:
        run = self.builder.run
        self.builder.run = replace(run, metadata={**run.metadata, **(metadata or {})}, **facts)

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each object with its step. Anything else is reported."""
        for step, row in enumerate(
            track_rows(self.conversation.rows, len(self.conversation.rows), share=0.4)
        ):
            if isinstance(row, dict):
                yield step, row
            else:
                self.skip(step, "is not an object")

    def skip(self, step: int, why: str) -> None:
        self.problem(step, "invalid_row", f"{why} and was skipped")

    def problem(self, step: int, cause: str, detail: str) -> None:
        place = self.conversation.place
        run = "" if self.is_only_run else f"run {self.builder.run.id}, "
        line = self.item.line(step if place is None else place)
        self.builder.problem(cause, f"{run}step {step} {detail}", line=line)

    def fingerprint_text(self, content: object) -> None:
        """Identify a run that has no ids by what was said. Equal runs within one file are still several."""
        if self.is_only_run:
            digest = hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()
            self.describe(fingerprint=f"{self.builder.run.format}:{digest}")
