"""Collects one run, an event at a time. It is all that most readers need to know of the model."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, repeat
from operator import attrgetter
from typing import Any, Literal

import msgspec
import numpy as np

from ..base.errors import Problem
from .calls import with_calls
from .columns import NONE, Codes, Columns, objects
from .history import Entry, MemoryLabel, Recorded
from .logged_memory import Writing, logged_entries
from .memory import Memory
from .records import Participant, Records, Run
from .schema import (
    DELIVERIES,
    EVENTS,
    FLAGS,
    TABLES,
    TOOL_CALLS,
    Basis,
    EventKind,
    StatusBasis,
    Table,
    ToolStatus,
)
from .times import all_to_stored, to_micros, to_utc

GroupChat = Literal["next", "group", "all"]
GROUP = "group"
GROUP_RULES = {"next": "who spoke next", "group": "said to the group", "all": "said to everyone present"}
Fields = dict[str, Any]
"""Values by the names of their columns."""
_NO_FIELDS: Fields = {}
_EMPTY = Records()
_TEXT_TYPES, _NUMBER_TYPES = frozenset({str, type(None)}), frozenset({int, float, type(None)})
_MOST_EXACT = 2**53
_KEY_TYPES, _SIMPLE_TYPES = frozenset({str}), frozenset({str, int, bool, type(None)})
_any_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


# A long log has millions of these two. They are in no cycle, so the garbage collector need not walk them.
class Delivery(msgspec.Struct, frozen=True, gc=False):
    recipient: str
    basis: Basis = "stated"
    addressed: bool | None = None
    """Left out, it is true for a stated recipient and unknown for the others."""
    delivered: bool | None = None
    read: bool | None = None
    replied: bool | None = None
    further: Mapping[str, object] | None = None
    """Values for any other columns that ``DELIVERIES`` declares."""


class Event(msgspec.Struct, eq=False, gc=False):
    """A collected event. A reader may still change it before ``build``."""

    kind: EventKind
    sender: str | None
    fields: Fields
    deliveries: Sequence[Delivery] = ()
    in_group_chat: bool = False

    def deliver(self, delivery: Delivery) -> None:
        """To one more recipient."""
        self.deliveries = (*self.deliveries, delivery)


_Places = dict[Event | None, int]
"""The row of each event."""


class RunBuilder:
    """Fields are the columns that ``schema.py`` declares. Leave out, or pass ``None`` for, what is unknown.

    A time is anything that ``to_utc`` takes. In a column of text, anything but a string is stored as JSON.
    """

    def __init__(self, run: Run, *, group_chat: GroupChat = "next") -> None:
        self.run = run
        self.events: list[Event] = []
        self.participants: dict[str, Participant] = {}
        self.problems: list[Problem] = []
        self.group_chat = group_chat
        self._entries: dict[str, list[Entry]] = {}
        self._written: dict[tuple[str, str], list[Writing]] = {}
        self._awaiting_event: list[Writing] = []
        self._rows: defaultdict[str, list[Fields]] = defaultdict(list)
        self._event_fields = EVENTS.keys() - {"run", "sender", "kind"}

    def participant(self, id: str, **facts: Any) -> str:
        """Add a participant, or add to what is known of one. Whoever is not added is an agent."""
        known = self.participants.get(id) or Participant(id)
        stated = {name: value for name, value in facts.items() if value is not None}
        self.participants[id] = replace(known, **stated) if stated else known
        return id

    def message(self, sender: str, recipients: Iterable[str | Delivery], **fields: Any) -> Event:
        """A message. A recipient given as a string is stated."""
        event = self.event("message", sender, **fields)
        event.deliveries = tuple(Delivery(each) if isinstance(each, str) else each for each in recipients)
        return event

    def group_message(self, sender: str, **fields: Any) -> Event:
        """A message to the whole room, whose recipients follow from the group-chat rule."""
        event = self.event("message", sender, **fields)
        event.in_group_chat = True
        return event

    def event(self, kind: EventKind, sender: str | None, **fields: Any) -> Event:
        """A note, a protocol event, a tool call (``text`` is its arguments) or a tool result.

        The sender of a tool result is the agent that called the tool, and its ``reply_to`` is the call's
        ``source_id``. By default, ``step`` follows the last one and ``to`` lists the addressed recipients.
        """
        _check_fields(EVENTS, fields.keys(), self._event_fields)
        if "step" not in fields:
            fields["step"] = self.events[-1].fields["step"] + 1 if self.events else 0
        if sender is not None and sender not in self.participants:
            self.participant(sender)
        return self.add(Event(kind, sender, fields))

    def add(self, event: Event) -> Event:
        """An event that a reader made earlier, to put it in order. It needs a ``step``."""
        self.events.append(event)
        while self._awaiting_event:
            self._awaiting_event.pop().since = event
        return event

    def row(self, table: Table, **fields: Any) -> dict[str, Any]:
        """A row of a further table, which a reader may still change before ``build``.

        Give a participant as its id and an event as its ``Event``. The run is this one, unless ``run=None``.
        """
        _check_fields(table, fields.keys(), table.keys())
        self._rows[table.name].append(fields)
        return fields

    def tool_outcome(
        self,
        event: Event,
        status: ToolStatus | None = None,
        *,
        basis: StatusBasis = "stated",
        seconds: float | None = None,
    ) -> None:
        """What the source says of a tool call, given as the call's event or as that of its result.

        What is left out is inferred: the status from the result's text, the duration from the two times.
        """
        outcome = {"event": event, "status": status, "status_basis": status and basis, "duration": seconds}
        self._rows[TOOL_CALLS.name].append(outcome)

    def memory(
        self,
        agent: str,
        label: MemoryLabel,
        text: str,
        *,
        title: str | None = None,
        since: Event | Literal["start", "next", "end"] = "next",
        writer: str | None = None,
    ) -> None:
        """Memory that the log shows. A text with the ``title`` of an earlier one is its next version.

        It is held ``since`` an event, the run's ``start``, the ``next`` event to be added, or the run's
        ``end``, which is for a state that was saved afterwards.
        """
        writing = Writing(label, title, text, since, writer, isinstance(since, Event))
        if since == "next":
            self._awaiting_event.append(writing)
        key = self.participant(agent), title or f"{label} {len(self._written) + 1}"
        self._written.setdefault(key, []).append(writing)

    def entry(self, owners: Iterable[str], entry: Entry) -> None:
        """An entry of a memory store, with all its versions. Several owners share it."""
        for owner in owners:
            self._entries.setdefault(self.participant(owner), []).append(entry)

    def rule(self, words: str) -> None:
        """Name a way in which recipients were guessed. Every inferred delivery needs one."""
        if words not in self.run.rules:
            self.run = replace(self.run, rules=(*self.run.rules, words))

    def problem(self, cause: str, detail: str, *, line: int | None = None, file: str | None = None) -> None:
        self.problems.append(Problem(file or self.run.path or self.run.id, line, cause, detail))

    def build(self) -> Records:
        self._apply_group_chat_rule()
        places: _Places = {None: NONE} | dict(zip(self.events, count()))
        events, deliveries = self._event_columns(), self._delivery_columns()
        people, labels = Codes(), Codes()
        people.encode([*self.participants, *deliveries["recipient"]])
        tables = [
            self._table(EVENTS, events, people, labels, places),
            self._table(DELIVERIES, deliveries, people, labels, places),
        ]
        for name, rows in self._rows.items():
            given = self._row_columns(TABLES[name], rows)
            tables.append(self._table(TABLES[name], given, people, labels, places))
        for id in people.known()[len(self.participants) :]:
            self.participants[id] = Participant(id)
        entries = {owner: list(held) for owner, held in self._entries.items()}
        for owner, entry in logged_entries(self._written, self.run.id, places, tables[0]):
            entries.setdefault(owner, []).append(entry)
        records = _EMPTY.with_tables(
            tables,
            participants=tuple(self.participants.values()),
            runs=(replace(self.run, members=frozenset(self.participants)),),
            labels=labels.known(),
            memories={
                id: tuple(Memory.of(each) for each in held if each.current) for id, held in entries.items()
            },
            histories={id: (Recorded(held),) for id, held in entries.items()},
            problems=tuple(self.problems),
        )
        return with_calls(records)

    def _apply_group_chat_rule(self) -> None:
        messages = [event for event in self.events if event.kind == "message"]
        present = [each.id for each in self.participants.values() if each.kind != "group"]
        for place, event in enumerate(messages):
            if not event.in_group_chat:
                continue
            self.rule(GROUP_RULES[self.group_chat])
            hearers: Sequence[str | None] = present
            if self.group_chat == "next":
                hearers = [following.sender for following in messages[place + 1 : place + 2]]
            elif self.group_chat == "group":
                hearers = [self.participant(GROUP if GROUP not in present else f"({GROUP})", kind="group")]
            event.deliveries = tuple(Delivery(id, "inferred") for id in hearers if id and id != event.sender)

    def _event_columns(self) -> dict[str, list[Any]]:
        columns = _transposed([event.fields for event in self.events])
        _check_fields(EVENTS, columns.keys(), self._event_fields)
        return columns | {
            "run": [self.run.id] * len(self.events),
            "sender": [event.sender for event in self.events],
            "kind": [event.kind for event in self.events],
            "to": list(map(_address, self.events)),
        }

    def _delivery_columns(self) -> dict[str, list[Any]]:
        deliveries = [each for event in self.events for each in event.deliveries]
        return {
            **_transposed([each.further or _NO_FIELDS for each in deliveries]),
            **{name: list(map(attrgetter(name), deliveries)) for name in ("recipient", "basis", *FLAGS)},
            "event": [event for event in self.events for _ in event.deliveries],
            "addressed": list(map(_is_addressed, deliveries)),
        }

    def _row_columns(self, table: Table, rows: list[Fields]) -> dict[str, list[Any]]:
        runs = {name: [row.get(name, self.run.id) for row in rows] for name in table.of_type("run")}
        required = {name: [None] * len(rows) for name, column in table.items() if column.is_required}
        return required | _transposed(rows) | runs

    def _table(
        self, table: Table, given: dict[str, list[Any]], people: Codes, labels: Codes, places: _Places
    ) -> Columns:
        _check_fields(table, given.keys(), table.keys())
        length = max(map(len, given.values()), default=0)
        steps = given.get("step") or [None] * length
        arrays: dict[str, Any] = {}
        for name, column in table.items():
            if name not in given:
                arrays[name] = column.one_null.repeat(length)
                continue
            values = given[name]
            if column.is_required and None in values:
                raise TypeError(f"Every row of {table.name} needs the field {name!r}.")
            match column.type:
                case "run":
                    arrays[name] = [NONE if each is None else 0 for each in values]
                case "text" | "id":
                    arrays[name] = objects(_texts(values))
                case "count" | "number" | "seconds":
                    arrays[name] = self._numbers(values, steps, name)
                case "time":
                    arrays[name] = self._times(values, steps, name)
                case "label":
                    arrays[name] = labels.encode(_texts(values))
                case "participant":
                    arrays[name] = people.encode(values)
                case "event":
                    arrays[name] = np.fromiter(map(places.__getitem__, values), column.dtype, length)
                case "choice":
                    arrays[name] = [NONE if each is None else column.choices.index(each) for each in values]
                case _:
                    arrays[name] = [NONE if each is None else int(each) for each in values]
        return Columns(table, length, arrays)

    def _times(self, values: list[Any], steps: list[Any], name: str) -> Any:
        if all(type(each) is datetime and each.tzinfo is UTC for each in values):
            return all_to_stored(values)
        return list(map(self._time, values, steps, repeat(name)))

    def _time(self, value: object, step: int | None, name: str) -> int | None:
        try:
            return to_micros(to_utc(value))
        except ValueError as error:
            self.problem("bad_time", f"step {step}: {error}; its {name} is left empty")
            return None

    def _numbers(self, values: list[Any], steps: list[Any], name: str) -> Any:
        if _NUMBER_TYPES.issuperset(map(type, values)):
            with suppress(OverflowError):
                numbers = np.array(values, float)  # None becomes NaN.
                if not (np.abs(numbers) > _MOST_EXACT).any():
                    return numbers
        return list(map(self._number, values, steps, repeat(name)))

    def _number(self, value: Any, step: int | None, name: str) -> float:
        try:
            number = np.nan if value is None else float(value)
            if not abs(number) > _MOST_EXACT:
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        self.problem("bad_number", f"step {step}: {name} is {value!r:.40}; it is left empty")
        return np.nan


def _transposed(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """A list of values for each field that any row has."""
    return {name: [row.get(name) for row in rows] for name in set().union(*rows)}


def _check_fields(table: Table, given: Set[str], known: Set[str]) -> None:
    if not given <= known:
        fields = ", ".join(sorted(known))
        raise TypeError(f"{table.name} has no field {min(given - known)!r}. Its fields are {fields}.")


def _texts(values: list[Any]) -> Iterable[object]:
    return values if _TEXT_TYPES.issuperset(map(type, values)) else map(_text, values)


def _text(value: object) -> Any:
    if value is None or isinstance(value, str):
        return value
    return _as_json(value)


def _as_json(value: object) -> str:
    """Most arguments of calls are flat, and msgspec writes those as ``json`` does, in half the time."""
    if (
        type(value) is dict
        and _KEY_TYPES.issuperset(map(type, value))
        and _SIMPLE_TYPES.issuperset(map(type, value.values()))
    ):
        try:
            return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
        except (UnicodeEncodeError, OverflowError):
            pass
    return _any_as_json(value)


def _is_addressed(delivery: Delivery) -> bool | None:
    return True if delivery.addressed is None and delivery.basis == "stated" else delivery.addressed


def _address(event: Event) -> str | None:
    if not event.deliveries and "to" not in event.fields:
        return None
    addressed = [each.recipient for each in event.deliveries if _is_addressed(each)]
    return _text(event.fields.get("to")) or ", ".join(addressed) or None
