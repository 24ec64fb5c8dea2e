"""A sheet as records, a column at a time."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from ....model.builder import GROUP_RULES
from ....model.columns import NONE, Array, Codes, Columns
from ....model.records import INFERRED, MESSAGE, TOOL_CALL, Participant, ParticipantKind, Records, Run
from ....model.schema import BASES, DELIVERIES, EVENT_KINDS, EVENTS, FLAGS
from ...errors import InputError
from ...options import Options
from ...values import ids
from . import cells
from .calls import with_stated_calls
from .copies import joined, repeated
from .fields import Fields
from .names import lacking, roles_of
from .recipients import addresses, group_id, hearers, repeats
from .sheet import Sheet

_MARKED_RULE = "marked as inferred in the table"
_STATED = BASES.index("stated")
_FEW_PAIRS = 1000
TOTALS = ("total", "totals", "grand total", "sum")
_KINDS: dict[str, ParticipantKind] = {"human": "human", "broadcast": "group"}


def assemble(sheet: Sheet, run: Run, options: Options) -> Records:
    """``run`` is the run of rows that name none, and the pattern for the others."""
    return with_stated_calls(without_calls(Fields(sheet, options), run, options))


def without_calls(fields: Fields, run: Run, options: Options) -> Records:
    sheet = fields.sheet
    has_recipients = "recipient" in fields.roles
    is_room = options.group_chat_given if has_recipients else options.is_chat
    # With no text, it is more likely an edge list whose recipient column has an unusual name.
    is_deliberate = "text" in fields.roles or options.group_chat_given or "recipient" in options.columns
    if "sender" not in fields.roles or not (has_recipients or (is_room and is_deliberate)):
        raise InputError(lacking(sheet.name, sheet.columns, options.columns))
    _drop_unusable_rows(fields, is_room)
    fields.report_rounded_ids()

    people, labels, runs = Codes(), Codes(), Codes()
    events = _events(fields, people, labels, runs, run.id)
    to = addresses(fields.column("recipient"), people.keys() - {None})
    events = events.replace(to=labels.encode(", ".join(names) or None for names in to.lists)[to.codes])
    is_message = events["kind"] == MESSAGE
    sheet.verdicts["recipient", "separators"] = to.separators
    if not is_message.all():
        to = replace(to, codes=np.where(is_message, to.codes, NONE))
        to = replace(to, lists=_only_used(to.lists, to.codes))
    deliveries = _stated(fields, *to.spread(people))
    steps, counts = fields.steps(), fields.counts()
    has_inferred = counts is not None and "inferred_messages" in fields.roles
    inferred = fields.values("inferred_messages", "count") if has_inferred else None

    unaddressed, group = is_message & (to.sizes == 0), None
    heard = Columns(DELIVERIES)
    if is_room and unaddressed.any():
        group = group_id(people) if options.group_chat == "group" else None
        heard = _heard(events, steps, unaddressed, people, options)
    elif unaddressed.any():
        detail = f"{unaddressed.sum():,} of the messages name no recipient, so have no edge"
        sheet.note("no_recipient", f"{detail}; group_chat= infers who heard them")
    rules = {
        _MARKED_RULE: events["run"][deliveries["event"][deliveries["basis"] == INFERRED]],
        GROUP_RULES[options.group_chat]: events["run"][unaddressed & is_room],
    }
    if inferred is not None:
        rules[_MARKED_RULE] = events["run"][inferred > 0]
    if len(heard) or not len(deliveries):
        deliveries = Columns.concat(DELIVERIES, [deliveries, heard]).sorted_by("event")
    run = replace(run, records_tools=bool((events["kind"] == TOOL_CALL).any()))
    described = _runs(run, runs, _members(events, deliveries, people, len(runs) - 1), rules)

    extras = fields.extras()
    if counts is not None:
        rows, events, deliveries = repeated(events, deliveries, counts, inferred)
    else:
        rows, events, deliveries = joined(events, deliveries, extras, labels)
    steps = _places_in_runs(events["run"]) if steps is None else steps[rows]
    if extras is not None and (counts is not None or len(rows) < len(extras)):
        extras = extras.iloc[rows]
    return Records(
        participants=tuple(_participant(id, is_group=id == group) for id in people.known()),
        runs=described,
        labels=labels.known(),
        events=events.replace(step=steps),
        deliveries=deliveries,
        extras=None if extras is None else extras.reset_index(drop=True),
        problems=tuple(sheet.problems),
    )


@lru_cache(maxsize=1024)
def _participant(id: str, *, is_group: bool) -> Participant:
    """The files of a folder mostly name the same agents, and then share one object for each."""
    return Participant(id, kind="group" if is_group else _KINDS.get(id, "agent"))


def _places_in_runs(run: Array) -> Array:
    places = np.empty(len(run), np.int64)
    places[np.argsort(run, kind="stable")] = repeats(np.bincount(run))[1]
    return places


def _drop_unusable_rows(fields: Fields, is_room: bool) -> None:
    sheet = fields.sheet
    no_sender = cells.is_empty(fields.column("sender"))
    no_recipient = cells.is_empty(fields.column("recipient"))
    if not (no_sender.any() or ("recipient" in fields.roles and no_recipient.any())):
        return
    doubtful = no_sender | no_recipient
    filled = np.full(len(fields), sheet.frame.shape[1])
    filled[doubtful] = sum(~cells.is_empty(column) for _, column in sheet.frame[doubtful].items())
    is_message = np.isin(fields.choice("kind", EVENT_KINDS), (MESSAGE, NONE, len(EVENT_KINDS)))
    codes, names = ids(fields.column("sender"))
    is_total = np.array([*(str(name).lower().rstrip(":") in TOTALS for name in names), False])[codes]
    stray = ~no_sender & no_recipient & ((filled == 1) | is_total) & (not is_room)
    sheet.report(no_sender & is_message & (filled > 0), "no_sender", "has no sender; the row was skipped")
    sheet.report(stray, "no_recipient", "begins a footer or a remark; it was skipped", fields.roles["sender"])
    sheet.keep(~(no_sender & is_message) & ~stray)


def _events(fields: Fields, people: Codes, labels: Codes, runs: Codes, run: str) -> Columns:
    arrays = {
        "sender": fields.coded("sender", people),
        "run": fields.coded("run", runs, run),
        **{name: fields.coded(role, labels) for role, name in roles_of("label").items()},
        "kind": fields.kinds(),
    }
    for role, name in roles_of("text", "id", "count", "number").items():
        if role in fields.roles:
            arrays[name] = fields.values(role, EVENTS[name].type)
    if (times := fields.times()) is not None:
        arrays["time"] = times
    return Columns(EVENTS, len(fields), arrays)


def _only_used(lists: list[tuple[str, ...]], codes: Array) -> list[tuple[str, ...]]:
    """What only a tool call or a note is addressed to is not a participant."""
    used = set(codes.tolist())
    return [names if code in used else () for code, names in enumerate(lists)]


def _stated(fields: Fields, rows: Array, recipients: Array) -> Columns:
    basis = fields.choice("basis", BASES)[rows]
    basis = np.where((basis == NONE) | (basis == len(BASES)), _STATED, basis)
    arrays = {"event": rows, "recipient": recipients, "basis": basis}
    arrays["addressed"] = np.where(basis == _STATED, 1, NONE)
    arrays |= {name: flags[rows] for name in FLAGS if (flags := fields.flag(name)) is not None}
    return Columns(DELIVERIES, len(rows), arrays)


def _heard(
    events: Columns, steps: Array | None, unaddressed: Array, people: Codes, options: Options
) -> Columns:
    order = np.arange(len(events))
    if steps is not None:
        order = np.argsort(steps, kind="stable")
    elif not np.isnat(events["time"]).any():
        order = np.argsort(events["time"], kind="stable")
    spoken = order[events["kind"][order] == MESSAGE]
    rows, recipients = hearers(options.group_chat, spoken, events["run"], events["sender"], people)
    arrays = {"event": rows, "recipient": recipients, "basis": np.full(len(rows), INFERRED)}
    return Columns(DELIVERIES, len(rows), arrays).take(np.flatnonzero(unaddressed[rows]))


def _runs(
    pattern: Run, runs: Codes, members: list[frozenset[str]], rules: dict[str, Array]
) -> tuple[Run, ...]:
    """``rules`` gives the runs in which each rule was used."""
    used = {words: set(codes.tolist()) for words, codes in rules.items()}
    return tuple(
        replace(
            pattern, id=id, members=members[code], rules=tuple(each for each in used if code in used[each])
        )
        for code, id in enumerate(runs.known())
    ) or (pattern,)


def _members(events: Columns, deliveries: Columns, people: Codes, runs: int) -> list[frozenset[str]]:
    names = people.known()
    run = np.append(events["run"], events["run"][deliveries["event"]]).astype(np.int64)
    person = np.append(events["sender"], deliveries["recipient"])
    members: list[set[str]] = [set() for _ in range(runs)]
    pairs = (run * len(names) + person)[person != NONE]
    for pair in set((pairs if len(pairs) < _FEW_PAIRS else pd.unique(pairs)).tolist()):
        members[pair // len(names)].add(names[pair % len(names)])
    return [frozenset(each) for each in members]
