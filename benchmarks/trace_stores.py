"""Made-up traces of Langfuse and MLflow: a lead that asks one agent after another."""

import json
from collections.abc import Iterator
from pathlib import Path

from .hives import Row, append_rows
from .inputs import Turn, turns
from .line_logs import runs

_START = 1_767_225_600


def _spans(said: list[Turn]) -> Iterator[tuple[str, str | None, str, str, float, float, str]]:
    """Id, parent, type, name, start, end and output."""
    yield "root", None, "AGENT", "lead", _START + said[0].number, _START + said[-1].number + 2, "Done."
    for number, id, _, to, _, text in said:
        start = _START + number
        yield f"t{id}", "root", "TOOL", "ask", start, start + 0.9, text
        yield f"a{id}", f"t{id}", "AGENT", to, start, start + 0.8, text
        yield f"c{id}", f"a{id}", "LLM", "chat", start, start + 0.7, text


def _langfuse_trace(trace: str, said: list[Turn]) -> Row:
    rows = [
        {"id": id, "traceId": trace, "parentObservationId": parent, "type": type.replace("LLM", "GENERATION")}
        | {"name": name, "startTime": start, "endTime": end, "output": text}
        for id, parent, type, name, start, end, text in _spans(said)
    ]
    return {"trace": {"id": trace}, "observations": rows}


def _mlflow_trace(trace: str, said: list[Turn]) -> Row:
    rows = [
        {"span_id": id, "trace_id": trace, "parent_span_id": parent, "name": name}
        | {"start_time_unix_nano": int(start * 1e9), "end_time_unix_nano": int(end * 1e9)}
        | {"attributes": {"mlflow.spanType": json.dumps(type), "mlflow.spanOutputs": json.dumps(text)}}
        for id, parent, type, name, start, end, text in _spans(said)
    ]
    return {"spans": rows}


def langfuse(root: Path, size: int) -> Path:
    return append_rows(root / "trace.json", [_langfuse_trace("t", list(turns(size)))])


def mlflow(root: Path, size: int) -> Path:
    return append_rows(root / "traces.json", [_mlflow_trace("t", list(turns(size)))])


def langfuse_lines(root: Path, size: int) -> Path:
    return append_rows(root / "traces.jsonl", (_langfuse_trace(run[0].id, run) for run in runs(size)))


def mlflow_lines(root: Path, size: int) -> Path:
    return append_rows(root / "traces.jsonl", (_mlflow_trace(run[0].id, run) for run in runs(size)))
