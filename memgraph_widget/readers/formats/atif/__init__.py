"""The Agent Trajectory Interchange Format: a document for each agent, linked to its subagents'."""

from collections.abc import Iterator
from functools import partial

from ....model.merge import merge
from ....model.records import Records
from ...growth import follow_runs_by_line
from ...input import Input, Reader
from ...options import Options
from ...progress import track
from .._json_fields import as_dict, as_dicts, scalars
from .steps import write_team
from .team import Agent, Document, gather_team, is_trajectory


def _detect(item: Input) -> bool:
    return any(map(is_trajectory, item.rows[:20]))


def _read(item: Input, options: Options) -> Records:
    parts = list(_runs_in(item, 0, options))
    if not parts:
        return item.builder("atif", options).build()
    records = merge(parts)
    follow_runs_by_line(item, records, len(item.rows), partial(_runs_in, options=options))
    return records


def _runs_in(item: Input, before: int, options: Options) -> Iterator[Records]:
    """``before`` is how many items of the file come before these."""
    rows = item.rows
    for place, row in enumerate(track(rows, len(rows), share=0.9)):
        if not is_trajectory(row):
            detail = f"item {before + place + 1} is not an ATIF trajectory; it was skipped"
            item.problem("invalid_row", detail, item.line(place))
            continue
        team = gather_team(Document(row, item, item.line(place)))
        run = f"{item.run}/{before + place}" if before + len(rows) > 1 else None
        builder = item.builder(
            "atif", options, run=run, metadata=_metadata(team), records_tools=_logs_calls(team)
        )
        write_team(team, builder)
        yield builder.build()


def _metadata(team: list[Agent]) -> dict[str, object]:
    root = team[0].documents[0].fields
    found = scalars(root.get("extra")) | scalars(root.get("agent"), "model_name", "version")
    found |= scalars(as_dict(root.get("agent")).get("extra"), "cwd")
    found |= scalars(root, "schema_version", "session_id", "trajectory_id", "notes")
    # Totals may or may not include subagents, so they are shown only where the steps have no figures.
    if not any(step.fields.get("metrics") for agent in team for step in agent.steps):
        found |= scalars(root.get("final_metrics"))
    return found


def _logs_calls(team: list[Agent]) -> bool:
    """False where an agent observes the results of actions that are only in its text."""
    steps = [step for agent in team for step in agent.steps if step.source == "agent"]
    has_calls = any(as_dicts(step.fields.get("tool_calls")) for step in steps)
    return has_calls or not any(step.results for step in steps)


READER = Reader(
    "atif",
    'a JSON object whose schema_version starts with "ATIF-v"',
    _detect,
    _read,
    has_unique_ids=True,
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory"),
)
