"""OpenHands: the events of version 0, the lines of an evaluation's output, or an SDK conversation."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from ....base.errors import MemoryGraphError
from ....model.merge import merge
from ....model.records import Records
from ...growth import follow_runs_by_line
from ...input import Input, Reader
from ...options import Options
from ...progress import track
from .._json_fields import Row, as_dict, as_dicts, as_word, object_in, scalars
from .._threads.thread import Thread
from .._threads.writer import team_records
from . import classic, sdk

FORMAT = "openhands"
_STATE = "base_state.json"


def _detect(item: Input) -> bool:
    if item.folder:
        return (item.folder / _STATE).is_file() and (item.folder / "events").is_dir()
    if item.path is not None and not (item.mentions("source") or item.mentions("test_result")):
        return False
    if item.path is not None and not any(
        map(item.mentions, ("kind", "observation", "action", "instance_id"))
    ):
        return False
    rows = as_dicts(item.rows[:3])
    return any(sdk.is_event(row) or classic.is_event(row) or _events_of_task(row) for row in rows)


def _events_of_task(row: Row) -> list[Row]:
    """Older evaluations keep each action and its observation as a pair."""
    history = row.get("history") if "instance_id" in row else None
    paired = (
        [each if isinstance(each, list) else [each] for each in history] if isinstance(history, list) else []
    )
    events = as_dicts([each for pair in paired for each in pair])
    return events if any(sdk.is_event(each) or classic.is_event(each) for each in events[:3]) else []


def _read(item: Input, options: Options) -> Records:
    if item.folder:
        return _run(item, options, _conversation(item, None))
    rows = as_dicts(item.rows)
    if not rows:
        raise MemoryGraphError(f"{item.name}: holds no OpenHands events.")
    if not any("instance_id" in row for row in rows):
        return _run(item, options, _threads(Thread(item.run, item.name), rows, {}))
    tasks_in = partial(_tasks_in, options=options, uses=Counter[str]())
    records = merge(list(tasks_in(item, 0)))
    follow_runs_by_line(item, records, len(rows), tasks_in)
    return records


def _run(item: Input, options: Options, threads: list[Thread], id: str | None = None) -> Records:
    return team_records(item.builder(FORMAT, options, run=id, records_tools=True), threads, "agent")


def _tasks_in(item: Input, before: int, options: Options, uses: Counter[str]) -> Iterator[Records]:
    """A run for each line of an evaluation's output. ``uses`` counts the tries at each task."""
    rows = as_dicts(item.rows)
    for place, row in enumerate(track(rows, len(rows), share=0.9), before):
        task, result = as_word(row.get("instance_id")) or str(place), as_dict(row.get("test_result"))
        uses[task] += 1
        thread = Thread(task if uses[task] == 1 else f"{task}#{uses[task]}", item.name)
        report = row.get("report") or result.get("report")
        thread.facts = scalars(row, "instance_id", "error") | scalars(report)
        thread.facts |= {name: each for name, each in scalars(result).items() if not isinstance(each, str)}
        threads = _threads(thread, _events_of_task(row), {"agent": row.get("metrics")})
        yield _run(item, options, threads, f"{item.run}/{thread.id}")


def _threads(thread: Thread, events: list[Row], metrics: Row) -> list[Thread]:
    if any(map(sdk.is_event, events[:3])):
        sdk.read_events(thread, events, metrics)
        return [thread]
    return classic.read_events(thread, events, as_dict(metrics.get("agent")))


def _conversation(folder: Input, parent: str | None) -> list[Thread]:
    """Of the saved state, which also has the model's settings, only the id, folder and totals are taken."""
    state = object_in(folder.open(_STATE), folder.problems)
    thread = Thread(as_word(state.get("id")) or folder.name, folder.name, parent)
    thread.facts = scalars(state, "execution_status") | scalars(
        {"cwd": as_dict(state.get("workspace")).get("working_dir")}
    )
    events, children = folder.open("events"), folder.open("subagents")
    rows = [object_in(file, folder.problems) for file in events.children("event-*.json")] if events else []
    sdk.read_events(
        thread, list(filter(None, rows)), as_dict(as_dict(state.get("stats")).get("usage_to_metrics"))
    )
    folders = [each for each in children.children("*") if _detect(each)] if children else []
    return [thread, *(each for child in folders for each in _conversation(child, thread.id))]


READER = Reader(
    FORMAT,
    "OpenHands events, output.jsonl, or a conversation's folder",
    _detect,
    _read,
    signs=("source", "test_result"),
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory"),
)
