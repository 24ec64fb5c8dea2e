"""What ten times the input costs each reader and analysis: ``python -m benchmarks.scaling``.

It shows the worst cases and every miss. Add ``--all``, or the names of cases, to see others.

Each case has a new process. Time is processor time, the two sizes by turns, and the median of the turns.
Memory is the peak of what the work allocates, by ``tracemalloc``, with pandas told to keep text where that
can see it.
"""

import gc
import os
import random
import sys
import tempfile
import tracemalloc
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median
from string import ascii_lowercase
from time import process_time
from typing import NamedTuple

import pandas as pd

import memgraph_widget as mg
from memgraph_widget.graph import graph_of
from memgraph_widget.model.builder import RunBuilder
from memgraph_widget.model.history import Entry, Version
from memgraph_widget.model.records import Fixed, Run
from memgraph_widget.model.schema import COMPACTIONS, MODEL_CALLS
from memgraph_widget.model.wiki import library_of
from memgraph_widget.questions.presentation import Presentation
from memgraph_widget.scene.positions import Layouts
from memgraph_widget.scene.view import View

from . import coding_agents, evaluations, inputs, memory_inputs, trace_stores
from .adk_and_inspect import adk_session, inspect_log
from .graphs import planted
from .hives import write_hive
from .measuring import at_most, in_new_process, print_table
from .wiki_load import write_wiki

Work = Callable[[], object]
Case = Callable[[Path, int], Callable[[], Work]]
"""Makes an input of a size in a folder. What it returns gives the work to measure, with nothing cached."""
_LIMIT, _TURNS, _LEAST_SECONDS, _AT_ONCE = 12, 3, 0.7, 2


def reading(write: Callable[[Path, int], object], format: str | None) -> Case:
    def case(root: Path, size: int) -> Callable[[], Work]:
        source = write(root, size)

        def load() -> None:
            records = mg.load(source, strict=True)._records
            assert {run.format for run in records.runs} == ({format} if format else set())
            assert len(records.events) + sum(len(each.pages) for each in records.wikis) >= size * 0.7

        return lambda: load

    return case


def reading_memory(write: Callable[[Path, int], object]) -> Case:
    """A store may be read only when its entries are asked for, so that is part of the work."""

    def case(root: Path, size: int) -> Callable[[], Work]:
        source = write(root, size)

        def load() -> None:
            assert len(mg.load(source, strict=True).memories) >= size

        return lambda: load

    return case


def reading_documents(root: Path, size: int) -> Callable[[], Work]:
    source = memory_inputs.starintel(root, size)

    def load() -> None:
        assert len(mg.load(source, strict=True)._records.documents) == size

    return lambda: load


def analysing(make: Callable[[Path, int], mg.MemoryGraph], work: Callable[[mg.MemoryGraph], object]) -> Case:
    def case(root: Path, size: int) -> Callable[[], Work]:
        records = make(root, size)._records

        def anew() -> Work:
            library_of.cache_clear()  # Or the work would be handed the memory of an earlier try.
            copy = replace(records, wikis=tuple(map(replace, records.wikis)))
            return partial(work, graph_of(Fixed(copy)))

        return anew

    return case


def talk(_: Path, size: int) -> mg.MemoryGraph:
    return mg.load(inputs.messages(size, runs=size // 100))


def traffic(_: Path, size: int) -> mg.MemoryGraph:
    return mg.load(inputs.traffic(size))


def tool_calls(_: Path, size: int) -> mg.MemoryGraph:
    return mg.load(inputs.tool_calls(size))


def model_calls(_: Path, size: int) -> mg.MemoryGraph:
    return mg.load(inputs.model_calls(size))


def two_long_runs(_: Path, size: int) -> mg.MemoryGraph:
    """The second is the first without every twentieth call."""
    first = inputs.tool_calls(size).assign(run="first")
    return mg.load(pd.concat([first, first[first.index % 20 > 0].assign(run="second")]))


def compacting_agent(_: Path, size: int) -> mg.MemoryGraph:
    """One compaction in fifty turns, each with its own files."""
    run = RunBuilder(Run("run", records_tools=True))
    for turn in inputs.turns(size):
        place = {"step": turn.number, "time": turn.time}
        run.event("tool_call", "main", **place, tool="Read", text={"file_path": f"/src/{turn.id}.py"})
        run.row(MODEL_CALLS, **place, agent="main", input_tokens=1000 * (turn.number % 50 + 1))
        if turn.number % 50 == 49:
            run.row(COMPACTIONS, **place, agent="main", summary=turn.text)
    return graph_of(Fixed(run.build()))


def team_with_memories(_: Path, size: int) -> mg.MemoryGraph:
    chance = random.Random(0)
    notes = {
        f"agent{number}": "".join(f"## Topic {chance.randrange(size * 4)}x\n\nA note.\n\n" for _ in range(10))
        for number in range(size)
    }
    return mg.load(inputs.messages(10), agents=list(notes), memories=notes)


def team_that_takes_notes(_: Path, size: int) -> mg.MemoryGraph:
    """Half of the notes repeat a message. As in real text, a few words are common and most are rare."""
    chance, run = random.Random(0), RunBuilder(Run("run"))
    words = ["".join(chance.choices(ascii_lowercase, k=7)) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(size):
        text = " ".join(chance.choices(words, cum_weights=weights, k=10))
        time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number)
        run.message("lead", ["coder"], text=f"Here is the news. {text}.", time=time)
        note = text if number % 2 else " ".join(chance.choices(words, cum_weights=weights, k=10))
        run.entry(["coder"], Entry(f"note {number}", "notes", (Version(note, time, "stated"),)))
    return graph_of(Fixed(run.build()))


def many_sessions(root: Path, size: int) -> mg.MemoryGraph:
    graph = mg.load(inputs.claude_sessions_with_memory(root, size))
    assert graph.blame("main")["heard_from"].notna().sum() >= size
    return graph


def trace_a_message(graph: mg.MemoryGraph) -> object:
    return graph.trace(graph._records.events["text"][1])


def wiki(root: Path, size: int) -> Path:
    write_wiki(root, size, seed=0)
    return root


def faulty_wiki(root: Path, size: int) -> mg.MemoryGraph:
    return mg.load(inputs.wiki_with_faults(root, size))


def clusters(_: Path, size: int) -> mg.MemoryGraph:
    return mg.load(planted(size, 3 * size))


def find_nothing(_: mg.MemoryGraph) -> None:
    """Leaves only the cost of making each run a graph."""


def lay_out(graph: mg.MemoryGraph) -> object:
    return Presentation(Layouts()).lay_out(graph._records, View())


CASES: dict[str, tuple[int, str, Case]] = {
    "hive with mailboxes": (300, "lines", reading(partial(write_hive, mailboxes=True), "hive")),
    "hive log": (8000, "lines", reading(write_hive, "hive")),
    "hive log as an array": (2000, "rows", reading(inputs.hive_array, "hive")),
    "networkx": (2000, "edges", reading(inputs.networkx_graph, "networkx")),
    "table, CSV": (5000, "rows", reading(inputs.table_csv, "table")),
    "table, JSON Lines": (4000, "rows", reading(inputs.table_lines, "table")),
    "agent-world": (400, "messages", reading(inputs.agent_world, "agent_world")),
    "agent-world, events": (600, "messages", reading(inputs.agent_world_events, "agent_world")),
    "ATIF": (500, "steps", reading(inputs.atif, "atif")),
    "OpenTelemetry": (250, "turns", reading(inputs.otel, "otel")),
    "Claude Code": (400, "calls", reading(inputs.claude_code, "claude_code")),
    "Claude stream": (500, "turns", reading(coding_agents.claude_stream, "claude_stream")),
    "Gemini CLI": (500, "turns", reading(coding_agents.gemini_cli, "gemini_cli")),
    "pi": (500, "turns", reading(coding_agents.pi, "pi")),
    "OpenClaw": (500, "turns", reading(coding_agents.openclaw, "openclaw")),
    "Codex": (500, "turns", reading(coding_agents.codex, "codex")),
    "Copilot CLI": (500, "turns", reading(coding_agents.copilot_cli, "copilot_cli")),
    "Kimi CLI": (500, "turns", reading(coding_agents.kimi_cli, "kimi_cli")),
    "Kimi Code": (500, "turns", reading(coding_agents.kimi_code, "kimi_code")),
    "OpenCode": (300, "turns", reading(coding_agents.opencode, "opencode")),
    "Claude teams": (1500, "messages", reading(inputs.claude_teams, "claude_teams")),
    "AutoGen": (1000, "messages", reading(inputs.autogen, "autogen")),
    "AG2": (1500, "messages", reading(inputs.ag2, "ag2")),
    "LangGraph": (500, "turns", reading(inputs.langgraph, "langgraph")),
    "OpenAI Agents, items": (500, "turns", reading(inputs.openai_items, "openai_agents")),
    "OpenAI Agents, spans": (300, "turns", reading(inputs.openai_spans, "openai_agents")),
    "SWE-agent": (500, "steps", reading(evaluations.swe_agent, "swe_agent")),
    "tau2": (500, "turns", reading(evaluations.tau2, "tau2")),
    "OpenHands": (500, "calls", reading(evaluations.openhands, "openhands")),
    "ChatDev": (1000, "turns", reading(evaluations.chatdev, "chatdev")),
    "CrewAI's log": (500, "tasks", reading(evaluations.crewai_log, "crewai_log")),
    "Strands": (100, "messages", reading(evaluations.strands, "strands")),
    "ADK": (300, "turns", reading(adk_session, "adk")),
    "Inspect": (300, "turns", reading(inspect_log, "inspect")),
    "Langfuse": (100, "turns", reading(trace_stores.langfuse, "langfuse")),
    "MLflow": (100, "turns", reading(trace_stores.mlflow, "mlflow")),
    "Who&When": (700, "turns", reading(inputs.who_when, "who_when")),
    "chat": (500, "turns", reading(inputs.chat, "chat")),
    "file of many runs": (70, "runs", reading(inputs.file_of_runs, "ag2")),
    "folder of many runs": (40, "runs", reading(inputs.folder_of_runs, "ag2")),
    "Hindsight": (200, "pages", reading(inputs.hindsight, None)),
    "wiki": (150, "pages", reading(wiki, None)),
    "MCP memory": (1000, "entities", reading(inputs.mcp_memory, None)),
    "notes": (150, "pages", reading(memory_inputs.notes, None)),
    "table of calls": (2000, "calls", reading(lambda _, size: inputs.tool_calls(size), "call_table")),
    "Claude Code folder": (200, "calls", reading(inputs.claude_sessions, "claude_code")),
    "Claude Code memory": (50, "files", reading_memory(memory_inputs.claude_memory)),
    "OpenClaw memory": (50, "files", reading_memory(memory_inputs.openclaw_memory)),
    "CrewAI memory": (1000, "entries", reading_memory(memory_inputs.crewai)),
    "Generative Agents": (1000, "entries", reading_memory(memory_inputs.generative_agents)),
    "Graphiti": (1000, "entries", reading_memory(memory_inputs.graphiti)),
    "LangGraph store": (1000, "entries", reading_memory(memory_inputs.langgraph_store)),
    "Letta": (500, "blocks", reading_memory(memory_inputs.letta)),
    "mem0": (1000, "entries", reading_memory(memory_inputs.mem0)),
    "StarIntel": (300, "documents", reading_documents),
    "saved graph": (10_000, "messages", reading(inputs.saved_graph, "table")),
    "link_counts": (30_000, "messages", analysing(traffic, mg.MemoryGraph.link_counts)),
    "link_counts by run": (30_000, "messages", analysing(traffic, lambda graph: graph.link_counts(by="run"))),
    "pairs": (30_000, "messages", analysing(traffic, mg.MemoryGraph.pairs)),
    "deliveries": (30_000, "messages", analysing(traffic, lambda graph: graph.deliveries)),
    "filter": (30_000, "messages", analysing(traffic, lambda graph: graph.filter(agent="agent1"))),
    "matrix": (30_000, "messages", analysing(traffic, mg.MemoryGraph.matrix)),
    "requests": (30_000, "messages", analysing(traffic, mg.MemoryGraph.requests)),
    "compare": (2000, "messages", analysing(talk, lambda graph: mg.compare(graph, graph.filter(act="done")))),
    "timeline": (30_000, "messages", analysing(traffic, mg.MemoryGraph.timeline)),
    "unanswered": (30_000, "messages", analysing(traffic, mg.MemoryGraph.unanswered)),
    "repeats": (2000, "messages", analysing(talk, mg.MemoryGraph.repeats)),
    "findings": (2000, "messages", analysing(talk, mg.MemoryGraph.findings)),
    "tools": (10_000, "calls", analysing(tool_calls, mg.MemoryGraph.tools)),
    "usage": (10_000, "calls", analysing(model_calls, mg.MemoryGraph.usage)),
    "files": (2000, "calls", analysing(tool_calls, mg.MemoryGraph.files)),
    "repeated calls": (2000, "calls", analysing(tool_calls, lambda graph: graph.repeats(of="tool_calls"))),
    "findings about calls": (2000, "calls", analysing(tool_calls, mg.MemoryGraph.findings)),
    "tool_calls": (5000, "calls", analysing(tool_calls, lambda graph: graph.tool_calls)),
    "model_calls": (10_000, "calls", analysing(model_calls, lambda graph: graph.model_calls)),
    "compactions": (2000, "turns", analysing(compacting_agent, mg.MemoryGraph.compactions)),
    "run_counts": (2000, "messages", analysing(talk, mg.MemoryGraph.run_counts)),
    "run_counts of calls": (2000, "calls", analysing(tool_calls, mg.MemoryGraph.run_counts)),
    "diff": (500, "calls", analysing(two_long_runs, lambda graph: graph.diff("first", "second"))),
    "scan": (
        1000,
        "messages",
        analysing(talk, lambda graph: graph.scan(find_nothing, workers=1, progress=False)),
    ),
    "secrets": (5000, "messages", analysing(talk, mg.MemoryGraph.secrets)),
    "to_networkx": (1000, "nodes", analysing(clusters, mg.MemoryGraph.to_networkx)),
    "memories": (1000, "lines", analysing(team_that_takes_notes, lambda graph: graph.memories)),
    "memory": (
        1000,
        "lines",
        analysing(team_that_takes_notes, lambda graph: graph.memory("coder", at="2027-01-01")),
    ),
    "memory_changes": (1000, "lines", analysing(team_that_takes_notes, mg.MemoryGraph.memory_changes)),
    "search": (5000, "messages", analysing(talk, lambda graph: graph.search("word17"))),
    "transcript": (300, "messages", analysing(talk, mg.MemoryGraph.transcript)),
    "topics": (50, "memories", analysing(team_with_memories, mg.MemoryGraph.topics)),
    "blame": (400, "lines", analysing(team_that_takes_notes, lambda graph: graph.blame("coder"))),
    "blame over sessions": (30, "sessions", analysing(many_sessions, lambda graph: graph.blame("main"))),
    "to_html over sessions": (30, "sessions", analysing(many_sessions, mg.MemoryGraph.to_html)),
    "trace": (1000, "messages", analysing(team_that_takes_notes, trace_a_message)),
    "memory_lint": (400, "lines", analysing(team_that_takes_notes, mg.MemoryGraph.memory_lint)),
    "lint": (300, "pages", analysing(faulty_wiki, mg.MemoryGraph.lint)),
    "connections": (300, "pages", analysing(faulty_wiki, mg.MemoryGraph.connections)),
    "communities": (500, "nodes", analysing(clusters, mg.MemoryGraph.communities)),
    "layout": (1000, "nodes", analysing(clusters, lay_out)),
}


def seconds(work: Work) -> float:
    gc.collect()
    start = process_time()
    work()
    return process_time() - start


def megabytes(work: Work) -> float:
    gc.collect()
    with pd.option_context("mode.string_storage", "python"):
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return peak / 1e6


def turn(small: Callable[[], Work], large: Callable[[], Work]) -> tuple[float, float]:
    """The small input comes before and after the large, so that a drift in the machine's speed cancels."""
    before, slow, after = seconds(small()), seconds(large()), seconds(small())
    return (before + after) / 2, slow


class Result(NamedTuple):
    name: str
    seconds: tuple[float, float]
    megabytes: tuple[float, float]

    @property
    def time(self) -> float:
        return self.seconds[1] / self.seconds[0]

    @property
    def memory(self) -> float:
        return self.megabytes[1] / self.megabytes[0]

    def row(self) -> list[str]:
        size, unit, _ = CASES[self.name]
        return [
            *(self.name, f"{size:,} {unit}"),
            *(" → ".join(f"{each * 1000:,.0f}" for each in self.seconds) + " ms", f"{self.time:.1f}"),
            *(" → ".join(f"{each:.1f}" for each in self.megabytes) + " MB", f"{self.memory:.1f}"),
            at_most(max(self.time, self.memory), _LIMIT),
        ]


def measure(name: str) -> Result:
    warnings.simplefilter("ignore")
    os.environ["MEMGRAPH_WIDGET_WORKERS"] = "0"  # What a worker does would go uncounted.
    size, _, case = CASES[name]
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small, large = case(Path(one), size), case(Path(other), 10 * size)
        small()()  # Pays for lazy imports, which would flatter the ratio.
        turns: list[tuple[float, float]] = []
        while len(turns) < _TURNS or (len(turns) < 2 * _TURNS and sum(map(sum, turns)) < _LEAST_SECONDS):
            turns.append(turn(small, large))
        middle = sorted(turns, key=lambda times: times[1] / times[0])[len(turns) // 2]
        return Result(name, middle, (megabytes(small()), megabytes(large())))


def main(names: list[str]) -> None:
    shows_all, names = bool(names), [name for name in names if name != "--all"]
    if unknown := set(names) - CASES.keys():
        sys.exit(f"Unknown case {unknown.pop()!r}. The cases are: {'; '.join(CASES)}.")
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        results = list(pool.map(lambda name: in_new_process(measure, name), names or CASES))
    missed = [each for each in results if max(each.time, each.memory) > _LIMIT]
    worst = [max(results, key=lambda each: each.time), max(results, key=lambda each: each.memory)]
    print(
        f"{len(results) - len(missed)} of {len(results)} cases met the target. The median ratios are "
        f"{median(each.time for each in results):.1f} for time and "
        f"{median(each.memory for each in results):.1f} for memory.\n"
    )
    header = ["Work", "Smaller input", "Time", "Ratio", "Memory", "Ratio", "Target"]
    print_table(header, (each.row() for each in results if shows_all or each in missed + worst))


if __name__ == "__main__":
    main(sys.argv[1:])
