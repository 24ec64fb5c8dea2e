"""Refreshing made-up logs of every line-based format: ``python -m benchmarks.refreshing [SCALE] [WORD ...]``.

Each is one big file, and then a folder of many. One session gets its last lines in five steps, with a refresh
after each. Times are by the clock. The words choose rows by name. A ``SCALE`` of 0.1 is a quick look.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from . import coding_agents, inputs, line_logs, trace_stores
from .measuring import in_new_process, print_table

_STEPS, _LINES_IN_STEP, _TURNS_IN_SESSION, _POLL_SECONDS = 5, 6, 30, 5
_FILES = 2000
Writer = Callable[[Path, int], Path]


class Format(NamedTuple):
    write: Writer
    turns: int
    """In the big file."""


FORMATS = {
    "otel, many traces": Format(line_logs.otel, 33_000),
    "otel, one trace": Format(line_logs.otel_in_one_trace, 10_000),
    "openai_agents, many traces": Format(line_logs.openai_spans, 33_000),
    "table, JSON Lines": Format(inputs.table_lines, 200_000),
    "table, CSV": Format(inputs.table_csv, 200_000),
    "hive": Format(line_logs.hive, 500_000),
    "chat, a run on each line": Format(line_logs.chats, 30_000),
    "chat, a message on each line": Format(line_logs.chat, 30_000),
    "ag2, a run on each line": Format(inputs.file_of_runs, 5_000),
    "atif, a run on each line": Format(line_logs.atif, 20_000),
    "openhands, a run on each line": Format(line_logs.openhands, 20_000),
    "langfuse, a run on each line": Format(trace_stores.langfuse_lines, 10_000),
    "mlflow, a run on each line": Format(trace_stores.mlflow_lines, 10_000),
    "agent_world, many chats": Format(line_logs.agent_world_chats, 30_000),
    "agent_world, one chat": Format(inputs.agent_world_events, 30_000),
    "mcp_memory": Format(inputs.mcp_memory, 3_000),
    "claude_code": Format(inputs.claude_code, 10_000),
    **{
        name: Format(getattr(coding_agents, name), 10_000)
        for name in ("claude_stream", "codex", "copilot_cli", "gemini_cli", "kimi_cli", "kimi_code", "pi")
    },
}


def _timed(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def folder_of(write: Writer, root: Path, files: int) -> Path:
    """Copies of one session, each with its own ids. Gives the one in the middle."""
    (root / "first").mkdir()
    first = write(root / "first", _TURNS_IN_SESSION)
    text = first.read_text()
    first.unlink()
    paths = [root / f"project-{number % 8}" / f"session-{number}{first.suffix}" for number in range(files)]
    for number, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        own = text.replace("m0-", f"m{number}-").replace("word", f"w{number}.")
        path.write_text(own.replace('"s"', json.dumps(path.stem)))
    return paths[files // 2]


def measure(source: Path, growing: Path) -> tuple[float, float, float]:
    """The seconds of a load, of a refresh after growth and of one that finds nothing new."""
    import memgraph_widget as mg

    lines = growing.read_bytes().splitlines(keepends=True)
    step = min(_LINES_IN_STEP, max(len(lines) // (2 * _STEPS), 1))
    kept = max(len(lines) - _STEPS * step, 1)
    growing.write_bytes(b"".join(lines[:kept]))
    mg.load([{"from": "a", "to": "b"}])  # This imports the readers.
    start = perf_counter()
    graph = mg.load(source)
    load, refreshes = perf_counter() - start, []
    for first in range(kept, len(lines), step):
        with growing.open("ab") as file:
            file.writelines(lines[first : first + step])
        refreshes.append(_timed(graph.refresh))
    return load, median(refreshes), median(_timed(graph.refresh) for _ in range(_STEPS))


def _row(name: str, files: int, scale: float) -> list[str]:
    import warnings

    warnings.simplefilter("ignore")
    write, turns = FORMATS[name]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        growing = folder_of(write, root, files) if files > 1 else write(root, int(turns * scale))
        load, refresh, idle = measure(root if files > 1 else growing, growing)
    share, core = refresh / load, idle / _POLL_SECONDS
    return [
        *(name, f"{files:,}", f"{load:.2f} s", f"{1000 * refresh:,.0f} ms"),
        f"{share:.1%}" + (" MISSED" if share >= 0.05 else ""),
        f"{core:.2%}" + (" MISSED" if core >= 0.01 else ""),
    ]


def _rows(scale: float, words: list[str]) -> Iterator[list[str]]:
    for name in FORMATS:
        for files, shape in ((1, "file"), (int(_FILES * scale), "folder")):
            if all(word in f"{name} {shape}" for word in words):
                yield in_new_process(_row, name, files, scale)


if __name__ == "__main__":
    header = ["Format", "Files", "Load", "Refresh", "Of the load (5%)", "Idle, of a core (1%)"]
    print_table(header, _rows(float(sys.argv[1]) if len(sys.argv) > 1 else 1, sys.argv[2:]))
