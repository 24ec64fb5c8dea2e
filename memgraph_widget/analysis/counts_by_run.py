"""``link_counts`` for each run."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..base.errors import warn
from ..model.columns import NONE, Array, lookup
from ..model.needs import Need, needs
from ..model.records import Participant, Records, tally
from ..tables.dtypes import counts, participant_ids, text
from .counts import calls_apart_from_events, link_counts
from .requests import Requests
from .timeline import MOST_ROWS


@dataclass(frozen=True)
class CountsInRuns:
    """The counts of every participant in every run, without a row for each who was absent."""

    run: Array
    person: Array
    present: pd.DataFrame
    """A row for each ``run`` and ``person``."""
    absent: pd.DataFrame
    """A row for each run, with what one who was not in it has: 0 for what the run records, or else null."""


@needs(Need.SUMS)
def link_counts_by_run(records: Records) -> pd.DataFrame:
    """A row for every run and participant or, if those are too many, for each run's own participants."""
    found, size = counts_in_runs(records), len(records.participants)
    run, person, table = found.run, found.person, found.present
    if not _is_too_large(records):
        run, person = np.divmod(np.arange(len(records.runs) * size), max(size, 1))
        rows = len(found.present) + run
        rows[found.run * size + found.person] = np.arange(len(found.present))
        table = pd.concat([found.present, found.absent]).take(rows)
    table.insert(0, "name", text(each.label for each in records.participants).take(person))
    table.insert(1, "kind", text(each.kind for each in records.participants).take(person))
    index = [text(lookup((each.id for each in records.runs), run)), participant_ids(records, person)]
    table.index = pd.MultiIndex.from_arrays(index, names=["run", "id"])
    return table


def warn_of_absent_rows(records: Records) -> None:
    """Apart from the table, since that is made once and may be asked for many times."""
    if _is_too_large(records):
        warn(
            f"Participants who were absent from a run are left out: {len(records.runs):,} runs of "
            f"{len(records.participants):,} participants would be over {MOST_ROWS:,} rows. "
            "Filter to fewer runs to have their zeros."
        )


def _is_too_large(records: Records) -> bool:
    return len(records.runs) * len(records.participants) > MOST_ROWS


def counts_in_runs(records: Records) -> CountsInRuns:
    runs, size = len(records.runs), len(records.participants)
    cells, apart = _runs_apart(records)
    run, person = np.divmod(cells, max(size, 1))
    present = link_counts(apart).drop(columns=["name", "kind"]).reset_index(drop=True)

    def any_in_run(among: Array) -> Array:
        return tally(among, None, runs) > 0

    nullable = [name for name in present.columns if present[name].dtype != np.int64]
    is_recorded = {name: any_in_run(run[present[name].notna()]) for name in nullable}
    to_other = records.per_delivery("sender") != records.deliveries["recipient"]
    for name, flag in (("undelivered", "delivered"), ("unread", "read")):
        has_flag = to_other & (records.deliveries[flag] != NONE)
        is_recorded[name] = any_in_run(records.per_delivery("run")[has_flag])
        present[name] = present[name].where(is_recorded[name][run])
    if records.remote:  # An engine gives only sums, which do not say which message answered which.
        is_recorded["unanswered"] = np.zeros(runs, bool)
        present["unanswered"] = counts(run, np.ones(len(run), bool))
    else:
        requests = Requests.of(records)
        asked = records.events["run"][requests.event].astype(np.int64) * size + requests.recipient
        is_recorded["unanswered"] = requests.applies
        present["unanswered"] = requests.left_open(np.searchsorted(cells, asked), requests.applies[run])
    zeros = np.zeros(runs, np.int64)
    absent = {name: counts(zeros, ~is_recorded[name]) if name in nullable else zeros for name in present}
    return CountsInRuns(run, person, present, pd.DataFrame(absent))


def _runs_apart(records: Records) -> tuple[Array, Records]:
    """Makes each member of each run a participant of its own. Returns their rows in the full table too."""
    size, events, codes = len(records.participants), records.events, records.codes
    base = events["run"].astype(np.int64) * size
    sender = np.where(events["sender"] == NONE, NONE, base + events["sender"])
    recipient = base[records.deliveries["event"]] + records.deliveries["recipient"]
    calls = calls_apart_from_events(records)
    calls = calls.take(np.flatnonzero(calls["agent"] != NONE))
    caller = calls["run"].astype(np.int64) * size + calls["agent"]
    rosters = [
        [place * size + codes[id] for id in run.members if id in codes]
        for place, run in enumerate(records.runs)
    ]
    listed = np.array([cell for roster in rosters for cell in roster], np.int64)
    cells = np.sort(pd.unique(np.concatenate([sender[sender != NONE], recipient, caller, listed])))
    return cells, Records(
        participants=tuple(Participant(str(cell)) for cell in cells.tolist()),
        runs=tuple(
            replace(run, members=frozenset(map(str, roster)))
            for run, roster in zip(records.runs, rosters, strict=True)
        ),
        events=events.replace(sender=np.where(sender == NONE, NONE, np.searchsorted(cells, sender))),
        # Requests are judged on the whole records, so none is looked for here.
        deliveries=records.deliveries.replace(
            recipient=np.searchsorted(cells, recipient), addressed=np.zeros(len(recipient), np.int8)
        ),
        labels=records.labels,
        further_tables={calls.schema.name: calls.replace(agent=np.searchsorted(cells, caller))},
    )
