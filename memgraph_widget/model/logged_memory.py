"""Dates the memory that a log shows, by the events at which it was written."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .columns import Columns
from .history import ONLY_LATEST, Entry, MemoryLabel, TimeBasis, Version, chained
from .records import TOOL_CALL
from .times import to_utc


@dataclass
class Writing:
    label: MemoryLabel
    title: str | None
    text: str
    since: Hashable
    """An event, or ``"start"``. Anything else is the end of the run."""
    writer: str | None
    is_written_by_event: bool


def logged_entries(
    written: Mapping[tuple[str, str], Sequence[Writing]],
    run: str,
    rows: Mapping[Any, int],
    events: Columns,
) -> Iterator[tuple[str, Entry]]:
    """Each owner and entry. ``rows`` gives the row in ``events`` of each of a builder's events."""
    if not written:
        return
    # An event with no time of its own is no earlier than the latest one before it.
    latest = np.fmax.accumulate(events["time"])

    def version(writing: Writing) -> Version:
        if not len(events):
            return Version(writing.text, writer=writing.writer)
        if writing.since == "start":
            start = to_utc(np.fmin.reduce(events["time"]))
            return Version(writing.text, start, "inferred" if start else None, 0, writing.writer)
        row = rows.get(writing.since, len(events) - 1)
        is_stated = writing.since in rows and not np.isnat(events["time"][row])
        time = to_utc(events["time"][row] if is_stated else latest[row])
        basis: TimeBasis = "stated" if is_stated else "inferred"
        call = (
            events["source_id"][row]
            if writing.is_written_by_event and events["kind"][row] == TOOL_CALL
            else None
        )
        return Version(
            writing.text, time, basis if time else None, int(events["step"][row]), writing.writer, call
        )

    uses: Counter[str] = Counter()
    for (owner, _), writings in written.items():
        label, title = writings[0].label, writings[0].title
        id = f"{owner}/{title or label}"
        uses[id] += 1
        if uses[id] > 1:
            id += f" {uses[id]}"
        versions = chained(list(map(version, writings)))
        unknown_before = ONLY_LATEST if writings[0].since == "end" else None
        yield owner, Entry(id, label, versions, title, run, unknown_before, is_in_log=True)
