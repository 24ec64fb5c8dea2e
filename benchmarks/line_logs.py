"""Made-up logs that are one file and grow a line at a time. The writers are like those in ``inputs``."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby, starmap
from pathlib import Path

from .hives import Row, append_rows, log_rows
from .inputs import Turn, otel_span, turns

_TURNS_IN_RUN = 6


def runs(size: int, length: int = _TURNS_IN_RUN) -> Iterator[list[Turn]]:
    return (list(run) for _, run in groupby(turns(size), lambda turn: turn.number // length))


def _otel_spans(run: list[Turn]) -> Iterator[Row]:
    """In the order in which they end, as an exporter writes them."""
    trace = f"trace-{run[0].id}"
    span = partial(otel_span, trace)
    for number, id, _, to, _, text in run:
        yield span(f"c{id}", f"a{id}", number, 0.7, "chat", {"output.value": text, "gen_ai.response.id": id})
        yield span(f"a{id}", f"t{id}", number, 0.8, "invoke_agent", {"gen_ai.agent.name": to})
        yield span(f"t{id}", trace, number, 0.9, "execute_tool", {"gen_ai.tool.name": "ask"})
    yield span(trace, "", run[0].number, len(run), "invoke_agent", {"gen_ai.agent.name": "lead"})


def otel(root: Path, size: int, turns_in_trace: int = _TURNS_IN_RUN) -> Path:
    spans = (span for run in runs(size, turns_in_trace) for span in _otel_spans(run))
    rows = ({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]} for span in spans)
    return append_rows(root / "spans.jsonl", rows)


def otel_in_one_trace(root: Path, size: int) -> Path:
    return otel(root, size, size)


def openai_spans(root: Path, size: int) -> Path:
    rows: list[Row] = []
    for run in runs(size):
        trace = f"trace-{run[0].id}"
        rows.append({"object": "trace", "id": trace, "workflow_name": "Desk"})
        for turn in run:
            said = [{"role": "assistant", "content": turn.text}]
            spans: dict[str, Row] = {
                f"g{turn.id}": {"type": "generation", "output": said},
                f"h{turn.id}": {"type": "handoff", "from_agent": turn.sender, "to_agent": turn.to},
                turn.id: {"type": "agent", "name": turn.sender},
            }
            for id, data in spans.items():
                place = {"id": id, "trace_id": trace, "parent_id": None if id == turn.id else turn.id}
                times = {"started_at": turn.time, "ended_at": turn.time}
                rows.append({"object": "trace.span", **place, **times, "span_data": data})
    return append_rows(root / "spans.jsonl", rows)


def hive(root: Path, size: int) -> Path:
    return append_rows(root / "log.jsonl", log_rows(size))


def _said(turn: Turn) -> Row:
    return {"role": "assistant" if turn.number % 2 else "user", "content": turn.text}


def chat(root: Path, size: int) -> Path:
    return append_rows(root / "chat.jsonl", map(_said, turns(size)))


def chats(root: Path, size: int) -> Path:
    return append_rows(root / "chats.jsonl", ({"messages": list(map(_said, run))} for run in runs(size)))


def atif(root: Path, size: int) -> Path:
    def trajectory(run: list[Turn]) -> Row:
        steps = [{"source": "agent" if turn.number % 2 else "user", "message": turn.text} for turn in run]
        return {"schema_version": "ATIF-v1.7", "agent": {"name": "lead"}, "steps": steps}

    return append_rows(root / "runs.jsonl", map(trajectory, runs(size)))


def openhands(root: Path, size: int) -> Path:
    """An evaluation's output, in which each of ten tasks is tried again and again."""

    def task(number: int, run: list[Turn]) -> Row:
        history = [
            {"kind": kind, "id": turn.id, "timestamp": turn.time, "source": "agent", "tool_call_id": turn.id}
            for turn in run
            for kind in ("ActionEvent", "ObservationEvent")
        ]
        return {"instance_id": f"task-{number % 10}", "history": history}

    return append_rows(root / "output.jsonl", starmap(task, enumerate(runs(size))))


def agent_world_chats(root: Path, size: int) -> Path:
    def event(turn: Turn) -> Row:
        said = {"sender": turn.sender, "content": f"@{turn.to} {turn.text}", "timestamp": turn.time}
        return {
            "type": "message",
            "data": {"chatId": f"chat-{turn.number // 30}", "messageId": turn.id, **said},
        }

    return append_rows(root / "events.jsonl", map(event, turns(size)))
