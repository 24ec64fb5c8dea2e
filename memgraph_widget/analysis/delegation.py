"""Who set whom to work."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..model.columns import NONE
from ..model.records import BASES, PROTOCOL, Records, tally

_STRUCTURAL = BASES.index("structural")


class Parent(NamedTuple):
    id: str
    is_inferred: bool


def parents(records: Records) -> dict[tuple[str, str], Parent]:
    """The parent of each agent that has one, by the ids of the run and the agent.

    An agent is another's child if it enters a run by being given a task: the first event that it takes part
    in is a message to it alone, from an agent, which is a request or has no act and gets the child's reply.
    That is a guess unless the log's structure shows the request, as a nested span or a child's own file does.
    A parent enters the run no later than its child, so there are no cycles. A filter changes nothing.
    """
    while records.origin:
        records = records.origin[0]
    events, deliveries = records.events, records.deliveries
    # A harness's notices can be older than the agent that they were copied to.
    acted = np.flatnonzero(events["kind"] != PROTOCOL)
    rows = np.concatenate([acted, deliveries["event"]])
    parts = pd.DataFrame(
        {
            "run": events["run"][rows],
            "agent": np.concatenate([events["sender"][acted], deliveries["recipient"]]),
            "row": rows,
            "basis": np.concatenate([np.full(len(acted), NONE), deliveries["basis"]]),
        }
    )
    entrances = parts.iloc[np.argsort(records.rank[rows], kind="stable")].drop_duplicates(["run", "agent"])
    recipients = tally(deliveries["event"], None, len(events))
    replies = np.flatnonzero(records.reply_rows != NONE)
    answered = set(zip(records.reply_rows[replies].tolist(), events["sender"][replies].tolist(), strict=True))
    found = {}
    for run, agent, row, basis in entrances[entrances["basis"] != NONE].to_numpy().tolist():
        sender, act = events["sender"][row], events["act"][row]
        if sender == NONE or recipients[row] > 1 or events["kind"][row] == PROTOCOL:
            continue
        parent, child = records.participants[sender], records.participants[agent]
        is_request = act != NONE and records.labels[act] == "request"
        if parent.kind == child.kind == "agent" and (
            is_request or (act == NONE and (row, agent) in answered)
        ):
            is_shown = is_request and basis == _STRUCTURAL
            found[records.runs[run].id, child.id] = Parent(parent.id, not is_shown)
    return found
