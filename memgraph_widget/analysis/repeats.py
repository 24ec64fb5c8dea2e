"""What one agent did again and again: the same message to one recipient, or the same call to a tool."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from ..base.errors import OptionError, not_one_of
from ..base.tool_arguments import PATH_FIELDS, command_of, fields_of
from ..model.calls import ERROR
from ..model.columns import NONE, Array, Codes, lookup, objects
from ..model.needs import Need, needs
from ..model.records import INFERRED, MESSAGE, Records, tally
from ..model.removed_events import is_text_left_out
from ..model.schema import TOOL_CALLS
from ..tables.dtypes import participant_ids, text, times
from .files import named_files
from .grouping import median_durations
from .similarity import cluster

Repeated = Literal["messages", "tool_calls"]

_ROUTINE_COUNT = 4
_ROUTINE_GAP = np.timedelta64(5, "m")


class _Items(NamedTuple):
    rows: Array
    wording: Array
    channel: Array
    """Only the items of one channel can be alike."""
    sequence: Array
    """Like items are in a row if no other item of their sequence comes between them."""


@needs(Need.ROWS_AND_ANSWERS)
def repeated_calls_table(records: Records, *, threshold: float = 0.9, min_count: int = 2) -> pd.DataFrame:
    """As ``repeats_table``, with each span's tool and how many of its calls failed."""
    _check(threshold, min_count)
    members = like_calls(records, threshold, min_count)
    table, calls = _summary(records, members), records.table(TOOL_CALLS)
    table.insert(2, "tool", text(records.events["tool"][table["first_repeat"].to_numpy()]))
    failed = calls["event"][calls["status"] == ERROR]
    errors = np.bincount(members["span"][members["row"].isin(failed)], minlength=len(table))
    table.insert(list(table).index("count") + 1, "errors", errors)
    return _longest_first(table).drop(columns="first_repeat")


@needs(Need.ROWS)
def repeats_table(records: Records, *, threshold: float = 0.9, min_count: int = 2) -> pd.DataFrame:
    """A row for each span of equal or similar messages, longest first and routine traffic last."""
    return spans(records, threshold=threshold, min_count=min_count).drop(columns="first_repeat")


def table_of(what: Repeated) -> Callable[..., pd.DataFrame]:
    if what not in get_args(Repeated):
        raise not_one_of("of=", what, get_args(Repeated))
    return repeats_table if what == "messages" else repeated_calls_table


def spans(records: Records, *, threshold: float = 0.9, min_count: int = 2) -> pd.DataFrame:
    """``repeats_table`` with ``first_repeat``, the event row of each span's second message."""
    _check(threshold, min_count)
    rows, wording = worded_messages(records)
    channel = _channels(records)[rows]
    members = _members(records, _Items(rows, wording, channel, channel), threshold, min_count)
    return _longest_first(_summary(records, members))


def like_calls(records: Records, threshold: float, min_count: int) -> pd.DataFrame:
    """The ``row`` and ``span`` of each call that is like others. Calls on different files never are."""
    events, rows = records.events, records.table(TOOL_CALLS)["event"]
    rows = rows[pd.notna(events["text"][rows]) & ~is_text_left_out(records)[rows]]
    agent, named = senders_in_runs(records)[rows], named_files(records)
    calls = zip(rows.tolist(), agent.tolist(), events["tool"][rows], strict=True)
    purpose = pd.factorize(objects((each, tool, *named[row]) for row, each, tool in calls))[0]
    # Arguments are slow to parse, so those of a call with too few others of its purpose are left blank.
    wording, is_common = np.full(len(rows), "", object), np.bincount(purpose)[purpose] >= min_count
    wording[is_common] = objects(
        _call_wording(events["tool"][row], events["text"][row], has_file=bool(named[row]))
        for row in rows[is_common].tolist()
    )
    items = _Items(rows, wording, purpose, agent)
    return _members(records, items, threshold, min_count)


def senders_in_runs(records: Records) -> Array:
    """A number for each event's run and sender."""
    events = records.events
    numbers: Array = events["run"].astype(np.int64) * (len(records.participants) + 1) + events["sender"] + 1
    return numbers


def _call_wording(tool: str | None, arguments: str, *, has_file: bool) -> str:
    """The path and the names of the fields are left out. They would make any two short calls look alike."""
    fields = fields_of(arguments)
    names = sorted(name for name in fields if not (has_file and name in PATH_FIELDS))
    return command_of(tool, fields) or "\n".join(str(fields[name]) for name in names)


def _longest_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(
        ["routine", "count", "first_repeat"], ascending=[True, False, True], ignore_index=True
    )


def _members(records: Records, items: _Items, threshold: float, min_count: int) -> pd.DataFrame:
    """A row for each item of a span that is long enough, span by span and then in the order of time."""
    channel = pd.factorize(items.channel)[0]
    order = np.lexsort((records.rank[items.rows], channel))
    rows, wording, channel = items.rows[order], items.wording[order], channel[order]

    text_code = Codes().encode(wording)
    version = pd.factorize(channel.astype(np.int64) * len(rows) + text_code)[0]
    first_use = np.unique(version, return_index=True)[1]
    leader, similarity = np.arange(len(first_use)), np.ones(len(first_use))
    if threshold < 1:
        channel_of = channel[first_use]
        rivals = np.flatnonzero(np.bincount(channel_of)[channel_of] > 1)
        texts = wording[first_use[rivals]].tolist()
        found, similarity[rivals] = cluster(texts, channel_of[rivals], threshold)
        leader[rivals] = rivals[found]

    span = leader[version]
    in_sequence = np.lexsort((records.rank[rows], items.sequence[order]))
    stretch = np.empty_like(span)
    stretch[in_sequence] = np.cumsum(np.diff(span[in_sequence], prepend=NONE) != 0)
    members = pd.DataFrame(
        {"span": span, "row": rows, "version": version, "similarity": similarity[version], "stretch": stretch}
    )
    repeated = members[np.bincount(span)[span] >= min_count].sort_values("span", kind="stable")
    repeated["span"] = pd.factorize(repeated["span"])[0]
    return repeated.reset_index(drop=True)


def worded_messages(records: Records) -> tuple[Array, Array]:
    """The rows of the messages that say something, and their subject and text together."""
    events = records.events
    has_words = (pd.notna(events["subject"]) | pd.notna(events["text"])) & ~is_text_left_out(records)
    rows = np.flatnonzero((events["kind"] == MESSAGE) & has_words)
    both = zip(events["subject"][rows], events["text"][rows], strict=True)
    wording = objects(f"{head}\n{body}" if head and body else head or body or "" for head, body in both)
    says = np.fromiter((bool(each) and not each.isspace() for each in wording), bool, len(rows))
    return rows[says], wording[says]


def _channels(records: Records) -> Array:
    """A number for each event's run, sender and audience. An inferred recipient does not count as one."""
    events, deliveries, people = records.events, records.deliveries, len(records.participants)
    event = deliveries["event"]
    audience = np.where(events["to"] == NONE, 0, people + 1 + events["to"].astype(np.int64))
    is_sole = (tally(event, None, len(records.events))[event] == 1) & (deliveries["basis"] != INFERRED)
    audience[event[is_sole]] = deliveries["recipient"][is_sole] + 1
    channels: Array = senders_in_runs(records) * (people + len(records.labels) + 1) + audience
    return channels


def _summary(records: Records, members: pd.DataFrame) -> pd.DataFrame:
    rows, span, groups = members["row"].to_numpy(), members["span"].to_numpy(), members.groupby("span")
    count = np.bincount(span)
    end = np.cumsum(count)
    start = end - count
    first, last = records.events.take(rows[start]), records.events.take(rows[end - 1])
    versions = groups["version"].nunique().to_numpy(np.int64)
    ids = records.event_ids[rows].tolist() if len(rows) else []

    gap = pd.Series(records.events["time"][rows]).groupby(span).diff()
    interval = median_durations(gap, span)
    usual = interval[span]
    on_time = np.bincount(span[np.abs(gap.to_numpy() - usual) <= usual / 10], minlength=len(count))
    is_regular = (count >= _ROUTINE_COUNT) & (interval >= _ROUTINE_GAP) & (on_time >= 0.75 * (count - 1))
    is_system = np.array([*(each.kind == "system" for each in records.participants), False])
    stretches = members.groupby(["span", "stretch"]).size()
    return pd.DataFrame(
        {
            "run": text(lookup((run.id for run in records.runs), first["run"])),
            "sender": participant_ids(records, first["sender"]),
            "recipient": text(_recipients(records, rows, span, first["to"])),
            "first_step": first["step"].copy(),
            "last_step": last["step"].copy(),
            "count": count,
            "exact": pd.array(versions == 1, dtype="boolean"),
            "exact_repeats": count - versions,
            "similarity": pd.array(groups["similarity"].min().to_numpy(), dtype="Float64"),
            "streak": stretches.groupby(level="span").max().to_numpy(np.int64),
            "first_time": times(first["time"]),
            "last_time": times(last["time"]),
            "interval": interval,
            "routine": pd.array(is_system[first["sender"]] | is_regular, dtype="boolean"),
            "message_ids": objects(tuple(ids[a:b]) for a, b in zip(start, end, strict=True)),
            "text": text(body or head for head, body in zip(first["subject"], first["text"], strict=True)),
            "first_repeat": rows[start + 1],
        }
    )


def _recipients(records: Records, rows: Array, span: Array, to: Array) -> Array:
    """The one recipient of each span; where it has several, the address as written."""
    span_of = np.full(len(records.events), NONE)
    span_of[rows] = span
    of = span_of[records.deliveries["event"]]
    kept = (of != NONE) & (records.deliveries["addressed"] != 0)
    got = pd.Series(records.deliveries["recipient"][kept]).groupby(of[kept]).agg(["min", "max"])
    sole = got["min"][got["min"] == got["max"]]
    recipients = lookup(records.labels, to)
    recipients[sole.index.to_numpy()] = lookup(records.codes, sole.to_numpy(np.int64))
    return recipients


def _check(threshold: object, min_count: object) -> None:
    if isinstance(threshold, bool) or not isinstance(threshold, Real) or not 0 < float(threshold) <= 1:
        raise OptionError(
            f"threshold= takes a number above 0 and up to 1 (exact repeats); got {threshold!r}."
        )
    if not isinstance(min_count, Integral) or int(min_count) < 2:
        raise OptionError(f"min_count= takes a whole number from 2 up; got {min_count!r}.")
