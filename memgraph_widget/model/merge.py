"""Joins records into one. Participants with one id become one, and so do runs."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from ..starintel.documents import newest
from .columns import Codes, Columns
from .history import History, renamed
from .memory import Memory
from .records import Participant, Records, Run
from .schema import TABLES


def merge(parts: Sequence[Records], *, aliases: Mapping[str, str] | None = None) -> Records:
    """The events of all parts, in order. ``aliases`` maps a participant's id to the id it becomes."""
    if len(parts) == 1 and not aliases:
        return parts[0]
    aliases = aliases or {}
    people, run_codes, labels = Codes(), Codes(), Codes()
    participants: dict[str, Participant] = {}
    runs: dict[str, Run] = {}
    memories: dict[str, tuple[Memory, ...]] = {}
    histories: dict[str, tuple[History, ...]] = {}
    tables: dict[str, list[Columns]] = {}
    extras = []
    start = 0
    for part in parts:
        ids = [aliases.get(each.id, each.id) for each in part.participants]
        for id, each in zip(ids, part.participants, strict=True):
            known = each if id == each.id else replace(each, id=id, name=None)
            participants[id] = _combined(participants[id], known) if id in participants else known
        for run in part.runs:
            first = runs.setdefault(run.id, run)
            if first is run and not aliases:
                continue
            members = {aliases.get(id, id) for id in first.members | run.members}
            runs[run.id] = replace(first, members=frozenset(members))
        for id, held in part.memories.items():
            owner = aliases.get(id, id)
            memories[owner] = memories.get(owner, ()) + held
        for id, past in renamed(part.histories, runs={}, writers=aliases).items():
            owner = aliases.get(id, id)
            histories[owner] = histories.get(owner, ()) + past
        rows = np.arange(start, start + len(part.events))
        new_codes = {
            "participant": people.encode(ids),
            "label": labels.encode(part.labels),
            "run": run_codes.encode(run.id for run in part.runs),
            "event": rows,
        }
        for table in part.tables():
            pieces = tables.setdefault(table.schema.name, [])
            if len(table):
                pieces.append(table.redirect(new_codes))
        if part.extras is not None:
            extras.append(part.extras.set_axis(rows))
        start += len(part.events)
    return Records().with_tables(
        (Columns.concat(TABLES[name], pieces) for name, pieces in tables.items()),
        participants=tuple(participants.values()),
        runs=tuple(runs.values()),
        labels=labels.known(),
        extras=pd.concat(extras).reindex(pd.RangeIndex(start)) if extras else None,
        memories=memories,
        histories=histories,
        wikis=tuple(wiki for part in parts for wiki in part.wikis),
        problems=tuple(problem for part in parts for problem in part.problems),
        documents=tuple(newest(each for part in parts for each in part.documents).values()),
    )


def _combined(first: Participant, later: Participant) -> Participant:
    """What was said first stands; a later part fills the gaps."""
    if first is later or first == later:
        return first
    gaps = {
        each.name: getattr(later, each.name) for each in fields(first) if getattr(first, each.name) is None
    }
    gaps["kind"] = later.kind if first.kind == "unknown" else first.kind
    return replace(first, **gaps, extras={**later.extras, **first.extras})
