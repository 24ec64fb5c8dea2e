"""A networkx graph: each edge is a message, or as many as its weight."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...base.errors import Problem
from ...model.columns import NONE
from ...model.records import INFERRED, Records, Run
from ..errors import InputError
from ..input import Input, Reader
from ..options import Options
from ..roster import participant_fields, with_roster
from ..values import as_id
from .table.assemble import assemble
from .table.containers import rows_sheet

_UNDIRECTED_RULE = "direction unknown"
_ENDS = {"sender": "edge start", "recipient": "edge end"}


def _detect(item: Input) -> bool:
    # By name, so that loading anything else does not import networkx.
    return any(each.__module__ == "networkx.classes.graph" for each in type(item.value).__mro__)


def _read(item: Input, options: Options) -> Records:
    if not _detect(item):
        raise InputError(Problem(item.name, None, "not_a_log", "is not a networkx graph"))
    graph: Any = item.value
    # The topic layer of our own export is not a conversation.
    nodes = {node: facts for node, facts in graph.nodes(data=True) if facts.get("kind") != "topic"}
    ids = _ids(item.name, nodes)
    # A list for each edge would be walked by every full garbage collection.
    alone = {node: (id,) for node, id in ids.items()}
    rows = [
        {_ENDS["sender"]: ids[start], _ENDS["recipient"]: alone[end], **_without_twin_count(facts)}
        for start, end, facts in graph.edges(data=True)
        if start in nodes and end in nodes
    ]
    metadata = {key: value for key, value in graph.graph.items() if isinstance(value, str | int | float)}
    run = Run(item.run, None, "networkx", metadata)
    records = Records(runs=(run,))
    if rows:
        records = assemble(
            rows_sheet(item.name, rows), run, replace(options, columns={**options.columns, **_ENDS})
        )
    if rows and not graph.is_directed():
        records = _without_direction(item.name, records)
    return with_roster(records, {ids[node]: participant_fields(nodes[node], strict=False) for node in nodes})


def _ids(name: str, nodes: dict[Any, Any]) -> dict[Any, str]:
    owners: dict[str, Any] = {}
    for node in nodes:
        id = as_id(node) or repr(node)
        if id in owners:
            detail = f"nodes {owners[id]!r} and {node!r} would both have the id {id!r}; relabel one"
            raise InputError(Problem(name, None, "ambiguous_id", detail))
        owners[id] = node
    return {node: id for id, node in owners.items()}


def _without_twin_count(facts: dict[Any, Any]) -> dict[Any, Any]:
    """``to_networkx`` gives the count both as ``weight`` and as ``messages``."""
    is_twin = "messages" in facts and facts["messages"] == facts.get("weight")
    return {name: value for name, value in facts.items() if not (is_twin and name == "messages")}


def _without_direction(name: str, records: Records) -> Records:
    """Each edge stays one edge, so totals hold, but which end sent it is marked as a guess."""
    size = len(records.deliveries)
    detail = "the graph is undirected, so who sent and who received is arbitrary"
    detail += "; load its to_directed() to count every edge in both directions"
    return replace(
        records,
        runs=tuple(replace(run, rules=(*run.rules, _UNDIRECTED_RULE)) for run in records.runs),
        events=records.events.replace(to=np.full(len(records.events), NONE)),
        deliveries=records.deliveries.replace(basis=np.full(size, INFERRED), addressed=np.full(size, NONE)),
        problems=(Problem(name, None, "undirected", detail), *records.problems),
    )


READER = Reader(
    "networkx",
    "a networkx graph",
    _detect,
    _read,
    signs=(),
    takes_columns=True,
    supplies=("messages", "times"),
)
