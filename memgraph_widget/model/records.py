"""An immutable snapshot of everything that a source says."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, Protocol, get_args

import numpy as np
import pandas as pd

from ..base.errors import Problem, not_one_of
from .columns import NONE, Array, Columns, objects
from .history import Histories, problems_of, renamed
from .memory import Memory
from .remote import Remote
from .schema import BASES as BASES
from .schema import DELIVERIES, EVENTS, Table
from .schema import EVENT_KINDS as EVENT_KINDS
from .schema import Basis as Basis
from .schema import EventKind as EventKind
from .wiki import Wiki

ParticipantKind = Literal["agent", "human", "system", "group", "unknown"]
PARTICIPANT_KINDS: tuple[ParticipantKind, ...] = get_args(ParticipantKind)
MESSAGE, TOOL_CALL, PROTOCOL = (EVENT_KINDS.index(kind) for kind in ("message", "tool_call", "protocol"))
TOOL_RESULT = EVENT_KINDS.index("tool_result")
INFERRED = BASES.index("inferred")


@dataclass(frozen=True)
class Participant:
    id: str
    name: str | None = None
    kind: ParticipantKind = "agent"
    role: str | None = None
    status: str | None = None
    is_lead: bool | None = None
    archived: bool | None = None
    accent: str | None = None
    status_time: datetime | None = None
    status_is_live: bool = False
    extras: Mapping[str, object] = field(default_factory=dict)
    """Further columns of ``graph.agents``."""

    @property
    def label(self) -> str:
        return self.name or self.id


@dataclass(frozen=True)
class Run:
    id: str
    path: str | None = None
    format: str | None = None
    metadata: Mapping[str, object] = field(default_factory=dict)
    """Further columns of ``graph.runs``."""
    records_tools: bool = False
    """Whether a tool call would have been logged, so that none found means 0 and not unknown."""
    rules: tuple[str, ...] = ()
    """How recipients were guessed, in a few words each, for the legend."""
    members: frozenset[str] = frozenset()
    """Who is on the roster, whether or not they spoke."""
    fingerprint: str | None = None
    """Equal for two files that hold the same run."""
    folders_above: str = ""
    """The part of the id that names folders above the source, as when sources lie far apart."""
    passed_filter: Literal["as a whole", "by its rows"] | None = None
    """How it came through the filters, if any. One that passed by its rows may have none left."""


@dataclass(frozen=True, eq=False)
class Records:
    participants: tuple[Participant, ...] = ()
    runs: tuple[Run, ...] = ()
    labels: tuple[str, ...] = ()
    events: Columns = field(default_factory=lambda: Columns(EVENTS))
    deliveries: Columns = field(default_factory=lambda: Columns(DELIVERIES))
    extras: pd.DataFrame | None = None
    """The user's further columns, a row for each event."""
    memories: Mapping[str, tuple[Memory, ...]] = field(default_factory=dict)
    wikis: tuple[Wiki, ...] = ()
    problems: tuple[Problem, ...] = ()
    origin: tuple[Records, Array] | None = None
    """After a filter: the whole records and the rows kept, so that ids do not change."""
    documents: tuple[Mapping[str, Any], ...] = ()
    """Valid StarIntel documents, each ``_id`` once. Nobody changes them in place."""
    remote: Remote | None = None
    """Set where the rows stay in an engine. Each event here is then a sum of many, with a ``weight``."""
    further_tables: Mapping[str, Columns] = field(default_factory=dict)
    """The declared tables besides events and deliveries, by name, if they have any rows."""
    histories: Histories = field(default_factory=dict)
    """How the memories came about. Read them with ``as_of.entries_of``."""

    def table(self, schema: Table) -> Columns:
        return next((each for each in self.tables() if each.schema.name == schema.name), Columns(schema))

    def tables(self) -> list[Columns]:
        return [self.events, self.deliveries, *self.further_tables.values()]

    def with_tables(self, tables: Iterable[Columns], **changed: Any) -> Records:
        """With these in place of the tables of the same names, and with any other ``changed`` fields."""
        by_name = {each.schema.name: each for each in (*self.tables(), *tables)}
        events, deliveries = by_name.pop(EVENTS.name), by_name.pop(DELIVERIES.name)
        further = {name: table for name, table in by_name.items() if len(table)}
        return replace(self, events=events, deliveries=deliveries, further_tables=further, **changed)

    def with_results_packed(self) -> Records:
        """With the long results of tools compressed, for a log that is mostly made of them."""
        return self.with_tables([self.events.with_packed("text", self.events["kind"] == TOOL_RESULT)])

    def with_runs(self, runs: Mapping[str, Run]) -> Records:
        """``runs`` gives what each run becomes, by its old id. Memories follow a run that is renamed."""

        def moved(memory: Memory) -> Memory:
            if memory.run and memory.run in runs and (id := runs[memory.run].id) != memory.run:
                memory = copy(memory)
                memory.run = id
            return memory

        memories = {id: tuple(map(moved, held)) for id, held in self.memories.items()}
        new_ids = {id: run.id for id, run in runs.items() if run.id != id}
        histories = renamed(self.histories, runs=new_ids, writers={})
        return replace(
            self, runs=tuple(runs[run.id] for run in self.runs), memories=memories, histories=histories
        )

    @cached_property
    def codes(self) -> dict[str, int]:
        return {participant.id: code for code, participant in enumerate(self.participants)}

    def find(self, agent: object) -> int:
        """The code of a participant given by id, or by a name that only one has."""
        text = str(agent)
        if text in self.codes:
            return self.codes[text]
        named = [each.id for each in self.participants if each.name == text]
        if len(named) == 1:
            return self.codes[named[0]]
        raise not_one_of("agent id", agent, named or self.codes)

    def per_delivery(self, column: str) -> Array:
        """An event column with a value for each delivery."""
        values: Array = self.events[column][self.deliveries["event"]]
        return values

    def deliveries_of(self, row: int) -> range:
        """The rows of one event's deliveries."""
        return range(*np.searchsorted(self.deliveries["event"], [row, row + 1]).tolist())

    @cached_property
    def event_weights(self) -> Array | None:
        """How many events each one stands for; ``None`` where it is only itself."""
        is_summed = "weight" in self.events
        return self.events["weight"] if is_summed else None

    @cached_property
    def delivery_weights(self) -> Array | None:
        return None if self.event_weights is None else self.per_delivery("weight")

    def count_events(self, where: Array | None = None) -> int:
        return _count(len(self.events), self.event_weights, where)

    def count_deliveries(self, where: Array | None = None) -> int:
        return _count(len(self.deliveries), self.delivery_weights, where)

    def in_memory(self, purpose: str) -> Records:
        """With every event as itself. ``purpose`` is named in the error if an engine holds too many."""
        return self.remote.rows(self, purpose) if self.remote else self

    @cached_property
    def event_ids(self) -> Array:
        """The source's id where it is the first use of it, ``id#2`` after that, else ``run:step``."""
        if self.origin:
            whole, rows = self.origin
            kept: Array = whole.event_ids[rows]
            return kept
        ids = self.events["source_id"].copy()
        missing = np.flatnonzero(pd.isna(ids))
        places = zip(self.events["run"][missing].tolist(), self.events["step"][missing].tolist(), strict=True)
        ids[missing] = objects(f"{self.runs[run].id}:{step}" for run, step in places)
        taken = set(ids)
        if len(taken) < len(ids):
            uses: dict[str, int] = {}
            for row in np.flatnonzero(pd.Index(ids, dtype=object).duplicated()).tolist():
                first = ids[row]
                while ids[row] in taken:
                    uses[first] = uses.get(first, 1) + 1
                    ids[row] = f"{first}#{uses[first]}"
                taken.add(ids[row])
        return ids

    @cached_property
    def reply_rows(self) -> Array:
        """The row that each event answers, or ``NONE``. A reused id means its latest use before."""
        return self._rows_named(self.events["reply_to"])

    @cached_property
    def mail_reply_rows(self) -> Array:
        """As ``reply_rows``, but it may leave out the results of tools, which are most of a coding log."""
        is_result = self.events["kind"] == TOOL_RESULT
        if not is_result.any():
            return self.reply_rows
        answers = self.events["reply_to"].copy()
        answers[is_result] = None
        return self._rows_named(answers)

    def _rows_named(self, answers: Array) -> Array:
        rows = np.full(len(self.events), NONE)
        if "reply_to" not in self.events:
            return rows
        ids, runs = self.events["source_id"], self.events["run"]
        wanted = set(answers) - {None}
        relevant = np.flatnonzero(pd.notna(answers) | np.fromiter(map(wanted.__contains__, ids), bool))
        keys = list(zip(runs[relevant].tolist(), ids[relevant].tolist(), strict=True))
        latest = dict(zip(keys[::-1], relevant[::-1].tolist(), strict=True))
        for row, key, answered in zip(relevant.tolist(), keys, answers[relevant].tolist(), strict=True):
            if answered is not None:
                rows[row] = latest.get((key[0], answered), NONE)
            latest[key] = row
        return rows

    @cached_property
    def reply_ids(self) -> Array:
        """The ``event_ids`` entry that each event answers; as written where that event is absent."""
        if self.origin:
            whole, rows = self.origin
            kept: Array = whole.reply_ids[rows]
            return kept
        return np.where(self.reply_rows == NONE, self.events["reply_to"], self.event_ids[self.reply_rows])

    @cached_property
    def rank(self) -> Array:
        """Each event's place in time. Ties, and events with no time, keep the source's order."""
        time = self.events["time"]
        rows = np.arange(len(time))
        if np.isnat(time).any():
            time = time[np.maximum.accumulate(np.where(np.isnat(time), 0, rows))]
        ticks = time.view(np.int64)
        if (ticks[1:] >= ticks[:-1]).all():
            return rows
        rank = np.empty_like(rows)
        rank[np.argsort(ticks, kind="stable")] = rows
        return rank

    def all_problems(self) -> tuple[Problem, ...]:
        """Those met while loading, and those met since in memory files and their histories."""
        later = (memory.problem for memories in self.memories.values() for memory in memories)
        past = (problem for held in self.histories.values() for each in held for problem in problems_of(each))
        return (*self.problems, *filter(None, later), *dict.fromkeys(past))


def tally(codes: Array, weights: Array | None, size: int, where: Array | None = None) -> Array:
    """How often each code below ``size`` occurs in the rows ``where``. It also works in a 32-bit Python."""
    if where is not None:
        codes, weights = codes[where], None if weights is None else weights[where]
    return np.bincount(np.asarray(codes, np.intp), weights, minlength=size).astype(np.int64, copy=False)


def _count(rows: int, weights: Array | None, where: Array | None) -> int:
    if weights is None:
        return rows if where is None else int(np.count_nonzero(where))
    return int((weights if where is None else weights[where]).sum())


class Source(Protocol):
    """Where records come from."""

    def read(self) -> Records:
        """The records as of now: the very same object as last time if nothing has changed."""


@dataclass(frozen=True)
class Fixed:
    """A source that never changes."""

    records: Records

    def read(self) -> Records:
        return self.records
