"""Every stored table and column, declared once.

Building, filtering, merging, the DataFrames, saving, redaction and engines all follow from this file.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, SupportsIndex, get_args

import numpy as np

EventKind = Literal["message", "note", "tool_call", "tool_result", "protocol"]
Basis = Literal["stated", "structural", "inferred"]
EVENT_KINDS: tuple[EventKind, ...] = get_args(EventKind)
BASES: tuple[Basis, ...] = get_args(Basis)
ToolStatus = Literal["ok", "error", "denied", "interrupted"]
StatusBasis = Literal["stated", "inferred"]
TOOL_STATUSES: tuple[ToolStatus, ...] = get_args(ToolStatus)
STATUS_BASES: tuple[StatusBasis, ...] = get_args(StatusBasis)

NONE = -1
"""The null of a column of whole numbers. As an index it picks the last item: see ``lookup``."""

_DTYPES_AND_NULLS = {
    "text": ("object", None),  # Kept as it was written.
    "id": ("object", None),  # Text too, but a table's cell is trimmed and 7.0 is read as "7".
    "count": ("float64", np.nan),  # Users see it as a whole number.
    "number": ("float64", np.nan),
    "seconds": ("float64", np.nan),  # Users see it as a timedelta.
    "step": ("int64", NONE),
    "time": ("datetime64[us]", np.datetime64("NaT", "us")),  # In UTC.
    "flag": ("int8", NONE),
    "choice": ("int8", NONE),  # An index into the column's choices.
    # The others refer to an item of ``Records.labels``, ``participants``, ``runs`` or ``events``.
    "label": ("int32", NONE),
    "participant": ("int32", NONE),
    "run": ("int32", NONE),
    "event": ("int64", NONE),
}
_REFERENCES = ("label", "participant", "run", "event")


@dataclass
class Column:
    type: str
    """A key of ``_DTYPES_AND_NULLS``."""
    _: KW_ONLY
    choices: tuple[str, ...] = ()
    is_required: bool = False
    """For a step, a choice or a reference: it is never null, and is 0 where nothing was stated."""
    is_owner: bool = False
    """For a reference: the row is removed with what it refers to. Any other reference becomes null."""
    merge: Literal["first", "fill", "sum"] = "first"
    """Where rows become one: the first value stands, a repeat fills a null, or the values are added."""
    survives_redaction: bool = False
    """Whether it is kept by ``bodies=False``. Never set it where the column could hold what was said."""
    since: int = 1
    """The first version of the saved format that has it. A new column takes the next version."""

    def __post_init__(self) -> None:
        self.dtype, null = _DTYPES_AND_NULLS[self.type]
        self.null = 0 if self.is_required else null
        self.one_null = np.array([self.null], self.dtype)
        if not self.survives_redaction and (self.is_required or self.is_owner or self.type == "label"):
            raise ValueError("Redaction cannot remove a label, an owner or a required column.")


class Table(dict[str, Column]):
    """The columns of a table, by name. ``rows`` says what a row is, and so how it is filtered:

    - a ``detail`` of the event in its column ``event`` stays if that event does;
    - a ``moment``, such as a call to a model, has the columns of ``PLACE`` and is filtered like a note;
    - a ``state``, such as a memory, has them too. It lasts, so it stays if it began before a range ends.

    ``shown`` lists the columns of the DataFrame, by default all. In it, ``event.time`` is the time of the
    event that the column ``event`` refers to. ``renamed`` gives those that users see under another name.
    """

    def __init__(
        self,
        name: str,
        rows: Literal["event", "detail", "moment", "state"],
        columns: Mapping[str, Column],
        shown: Sequence[str] = (),
        renamed: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(columns)
        self.name, self.rows, self.shown, self.renamed = name, rows, shown, renamed or {}
        for column in columns.values():
            if column.merge == "fill" and (rows != "detail" or column.type in _REFERENCES):
                raise ValueError(f"{name}: only a detail's own values can be filled from a repeated event.")

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """A stored table is pickled as its name, or every copy of some rows would bring its own schema."""
        return (
            (_table_named, (self.name,)) if TABLES.get(self.name) is self else super().__reduce_ex__(protocol)
        )

    def of_type(self, *types: str) -> list[str]:
        return [name for name, column in self.items() if column.type in types]


PLACE = {
    "run": Column("run", is_owner=True, survives_redaction=True),
    "step": Column("step", survives_redaction=True),
    "time": Column("time", survives_redaction=True),
    "agent": Column("participant", is_owner=True, survives_redaction=True),
}
EVENT = Column("event", is_required=True, is_owner=True, survives_redaction=True)
FLAGS = ("addressed", "delivered", "read", "replied")

# These two DataFrames were released. They show no further columns, which could collide with a user's own.
EVENTS = Table(
    "events",
    "event",
    {
        "source_id": Column("id", survives_redaction=True),
        "run": Column("run", is_required=True, is_owner=True, survives_redaction=True),
        "step": Column("step", is_required=True, survives_redaction=True),
        "time": PLACE["time"],
        "sender": PLACE["agent"],
        "to": Column("label", survives_redaction=True),
        "kind": Column("choice", choices=EVENT_KINDS, is_required=True, survives_redaction=True),
        "act": Column("label", survives_redaction=True),
        "subject": Column("text"),
        "text": Column("text"),
        "reply_to": Column("id", survives_redaction=True),  # A source_id in the same run.
        "tool": Column("id", survives_redaction=True),
        "input_tokens": Column("count", merge="sum", survives_redaction=True),
        "output_tokens": Column("count", merge="sum", survives_redaction=True),
        "cost": Column("number", merge="sum", survives_redaction=True),
    },
    shown=(
        *("source_id", "run", "step", "time", "sender", "to", "kind", "act", "subject", "text", "reply_to"),
        *("tool", "input_tokens", "output_tokens", "cost"),
    ),
)
DELIVERIES = Table(
    "deliveries",
    "detail",
    {
        "event": EVENT,  # The rows are in the order of their events.
        "recipient": PLACE["agent"],
        "basis": Column("choice", choices=BASES, is_required=True, survives_redaction=True),
        **dict.fromkeys(FLAGS, Column("flag", merge="fill", survives_redaction=True)),
    },
    shown=(
        *("event", "event.run", "event.step", "event.time", "event.sender", "recipient", "event.act"),
        *("basis", *FLAGS),
    ),
    renamed={"event": "message_id"},
)


def _since(version: int, columns: Mapping[str, Column]) -> dict[str, Column]:
    return {name: replace(column, since=version) for name, column in columns.items()}


_TOKENS = Column("count", survives_redaction=True)
_DURATION = Column("seconds", survives_redaction=True)
_FLAG = Column("flag", survives_redaction=True)

# Readers give what they know with ``RunBuilder.tool_outcome``, and ``model/calls.py`` fills in the rest.
TOOL_CALLS = Table(
    "tool_calls",
    "detail",
    _since(
        2,
        {
            "event": EVENT,
            "result": Column("event", survives_redaction=True),
            "status": Column("choice", choices=TOOL_STATUSES, survives_redaction=True),
            "status_basis": Column("choice", choices=STATUS_BASES, survives_redaction=True),
            "duration": _DURATION,
        },
    ),
    shown=(
        *("event", "event.run", "event.step", "event.time", "event.sender", "event.tool", "event.text"),
        *("result.text", "status", "status_basis", "duration"),
    ),
    renamed={"event": "id", "event.sender": "agent", "event.text": "arguments", "result.text": "result"},
)
MODEL_CALLS = Table(
    "model_calls",
    "moment",
    _since(
        2,
        {
            "source_id": EVENTS["source_id"],
            **PLACE,  # The time is when the reply was complete.
            "model": Column("id", survives_redaction=True),
            "input_tokens": _TOKENS,  # Those read from a cache, and those written to one, are included.
            "cache_read_tokens": _TOKENS,
            "cache_write_tokens": _TOKENS,
            "output_tokens": _TOKENS,
            "cost": Column("number", survives_redaction=True),  # In US dollars, as the source states it.
            "duration": _DURATION,
            "is_total": _FLAG,  # The source gives only the sum of several calls.
            "is_helper": _FLAG,  # The harness made it for the agent, as for a compaction.
            "cache_write_1h_tokens": _TOKENS,  # The part of the cache writes that is kept for an hour.
        },
    ),
)
COMPACTIONS = Table(
    "compactions",
    "moment",
    _since(2, {**PLACE, "tokens_before": _TOKENS, "tokens_after": _TOKENS, "summary": Column("text")}),
)
# The events that a store no longer holds, and that were read from its past.
REMOVED_EVENTS = Table("removed_events", "detail", _since(2, {"event": EVENT}))
TABLES = {
    table.name: table for table in (EVENTS, DELIVERIES, TOOL_CALLS, MODEL_CALLS, COMPACTIONS, REMOVED_EVENTS)
}


def _table_named(name: str) -> Table:
    return TABLES[name]
