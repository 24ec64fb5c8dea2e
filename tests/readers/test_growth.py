"""A log grows by pieces that end anywhere. After each, a refresh gives what a fresh load does."""

import json
import pickle
import random
from itertools import pairwise

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import memgraph_widget as mg
from benchmarks import line_logs, trace_stores
from benchmarks.hives import append_rows
from benchmarks.refreshing import FORMATS, folder_of
from memgraph_widget.readers import growth, jsonl
from memgraph_widget.readers.following import Followed
from memgraph_widget.readers.multi_source import MultiSource
from tests.readers import made_up_spans as spans

pytestmark = pytest.mark.filterwarnings("ignore::memgraph_widget.MemoryGraphWarning")
TABLES = ("agents", "runs", "events", "deliveries", "tool_calls", "model_calls", "memories", "problems")
READ_ON = [name for name in FORMATS if "many traces" in name or "table" in name or "a run on" in name]
SAMPLES = [
    "otel/pydantic_ai_delegation.sdk.jsonl",
    "framework-traces/openai_log_records.otlp.jsonl",
    "framework-traces/ag2_event_log.jsonl",
    "framework-traces/langgraph_stream_updates.jsonl",
    "openhands/events.jsonl",
    "openclaw/agents/main/sessions/8c6aeab3-993e-43d5-934a-04aa4a5f3804.jsonl",
]


@pytest.fixture(autouse=True)
def whole_readings(monkeypatch):
    """The names of the inputs that are read from their start. Small files are followed like large ones."""
    names, read_anew = [], Followed._read_anew

    def noting(followed):
        names.append(followed.origin.name)
        read_anew(followed)

    monkeypatch.setattr(growth, "LEAST_BYTES", 0)
    monkeypatch.setattr(Followed, "_read_anew", noting)
    return names


def assert_as_if_loaded(graph, source, tables=TABLES):
    fresh = mg.load(source)
    for name in tables:
        assert_frame_equal(getattr(graph, name), getattr(fresh, name), obj=name)


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def grow(path, source, seed):
    """The cuts fall within a line, after a line, and just before a line break."""
    data, chance = path.read_bytes(), random.Random(seed)
    ends = [place for place, byte in enumerate(data) if byte == 10 and place > len(data) // 2]
    cuts = sorted({chance.choice(ends) - 9, chance.choice(ends) + 1, chance.choice(ends), len(data)})
    path.write_bytes(data[: cuts[0]])
    graph = mg.load(source)
    for start, end in pairwise(cuts):
        append(path, data[start:end])
        graph.refresh()
        assert_as_if_loaded(graph, source)
    assert not graph.refresh()


@pytest.mark.parametrize("name", FORMATS)
def test_a_made_up_file_grows(tmp_path, name):
    path = FORMATS[name].write(tmp_path, 24)
    grow(path, path, name)


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_grows(tmp_path, shared_data, sample):
    path = tmp_path / "log.jsonl"
    path.write_bytes((shared_data / sample).read_bytes())
    grow(path, path, sample)


@pytest.mark.parametrize(
    ("name", "files"), [("table, CSV", 50), ("claude_code", 3), ("codex", 3), ("hive", 3)]
)
def test_one_file_of_a_folder_grows(tmp_path, name, files):
    grow(folder_of(FORMATS[name].write, tmp_path, files), tmp_path, name)


def test_one_memory_file_of_a_folder_grows_without_another_walk(tmp_path, monkeypatch):
    path = folder_of(FORMATS["mcp_memory"].write, tmp_path, 50)
    graph = mg.load(tmp_path)
    append(path, b'{"type": "entity", "name": "Late", "entityType": "note", "observations": []}\n')
    with monkeypatch.context() as patch:
        patch.delattr(MultiSource, "_walked")
        assert graph.refresh()
    assert "Late" in set(graph.pages["title"])
    assert_as_if_loaded(graph, tmp_path, ["pages", "links", "problems"])


@pytest.mark.parametrize("name", READ_ON)
def test_appended_lines_are_read_by_themselves(tmp_path, whole_readings, name):
    path = FORMATS[name].write(tmp_path, 30)
    *old, one, two = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(old))
    graph = mg.load(path)
    for piece in (one, two) if path.suffix == ".csv" else (one[:20], one[20:-1], one[-1:] + two):
        append(path, piece)
        assert graph.refresh()
    assert len(whole_readings) == 1
    assert_as_if_loaded(graph, path)
    assert_as_if_loaded(pickle.loads(pickle.dumps(graph)), path, ["events"])


@pytest.mark.parametrize("framing", ["{}\n", "data: {}\n\n"])
def test_a_stream_of_chats_grows_by_whole_lines(tmp_path, whole_readings, framing):
    events = line_logs.agent_world_chats(tmp_path, 70).read_text().splitlines()
    spent = {"type": "end", "agentName": "new", "chatId": "chat-0", "messageId": "m0-1"}
    later = [json.dumps({"type": "sse", "data": spent | {"usage": {"inputTokens": each}}}) for each in (5, 9)]
    path = tmp_path / "stream.log"
    path.write_text("".join(map(framing.format, events[:50])))
    graph = mg.load(path)
    for piece in ("".join(map(framing.format, events[50:])), "\n\n", *map(framing.format, [*later, "{]"])):
        append(path, piece.encode())
        whole_readings.clear()
        graph.refresh()
        assert not whole_readings
        assert_as_if_loaded(graph, path)
    assert len(graph.runs) == 3 and graph.model_calls.input_tokens.tolist() == [9]
    assert graph.problems.cause.tolist() == ["invalid_json"]


@pytest.mark.parametrize("release", ["2025-10", "2026-04"])
def test_a_real_stream_of_chats_grows_by_whole_lines(tmp_path, shared_data, whole_readings, release):
    sample = shared_data / f"agent-world-scripted-{release}" / "file" / "live-events.jsonl"
    lines, path = sample.read_bytes().splitlines(keepends=True), tmp_path / "events.jsonl"
    cuts = [len(lines) * part // 6 for part in range(1, 7)]
    path.write_bytes(b"".join(lines[: cuts[0]]))
    graph = mg.load(path)
    for start, end in pairwise(cuts):
        append(path, b"".join(lines[start:end]))
        whole_readings.clear()
        assert graph.refresh() and not whole_readings
        assert_as_if_loaded(graph, path)


def test_a_task_that_is_tried_again_in_a_new_line_gets_the_next_number(tmp_path, whole_readings):
    path = line_logs.openhands(tmp_path, 12)
    graph = mg.load(path)
    append(path, path.read_bytes().splitlines(keepends=True)[0].replace(b"m0-", b"m1-"))
    assert graph.refresh() and len(whole_readings) == 1
    assert graph.runs.index.tolist() == ["output/task-0", "output/task-1", "output/task-0#2"]


def test_a_new_trajectory_that_names_another_file_follows_that_file_too(tmp_path):
    path = line_logs.atif(tmp_path, 12)
    row = json.loads(path.read_text().splitlines()[0])
    graph = mg.load(path)
    append_rows(path, [row | {"continued_trajectory_ref": "more.json"}])
    graph.refresh()
    before = len(graph.events)
    append_rows(tmp_path / "more.json", [row | {"steps": [{"source": "agent", "message": "And so on"}]}])
    assert graph.refresh() and len(graph.events) == before + 1
    assert_as_if_loaded(graph, path)


@pytest.mark.parametrize(
    ("sample", "id"),
    [
        ("langfuse/research_agent.json", "4deb34a4521fcedf92083d0a93fe11d4"),
        ("mlflow/tr-6c852575331f2e0a02a331d1ddaae59f.json", "6c852575331f2e0a02a331d1ddaae59f"),
    ],
)
def test_real_traces_with_problems_need_no_whole_reading(tmp_path, shared_data, whole_readings, sample, id):
    text = json.dumps(json.loads((shared_data / sample).read_text("utf-8")))

    def copy(number):
        """Copies make the same calls to a model, so the earlier ones are read again beside a new one."""
        return json.loads(text.replace(id, f"{number}{id[1:]}"))

    path = append_rows(tmp_path / "traces.jsonl", map(copy, (1, 2)))
    graph = mg.load(path)
    append_rows(path, [copy(3)])
    assert graph.refresh() and len(whole_readings) == 1
    assert len(graph.runs) == len(graph.problems) == 3
    assert_as_if_loaded(graph, path)


def test_a_late_root_takes_back_the_problem_of_its_stored_trace(tmp_path):
    path = trace_stores.langfuse_lines(tmp_path, 18)
    first, *others = map(json.loads, path.read_text().splitlines())
    root = first["observations"].pop(0)
    path.unlink()
    graph = mg.load(append_rows(path, [first, *others]))
    assert graph.problems.cause.tolist() == ["missing_parent"]
    append_rows(path, [root])
    assert graph.refresh() and graph.problems.empty
    assert_as_if_loaded(graph, path)


def write_rows(path, rows):
    if path.suffix == ".csv":
        pd.DataFrame(rows, dtype=object).to_csv(path, index=False)
    else:
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))


# Two old rows, and a new one that changes how they are read or what else the tables say.
LATER_ROWS = {
    "a recipient speaks": [{"to": "cat"}, {"to": "dan"}, {"from": "dan"}],
    "an id comes again": [{"id": "x"}, {"id": "y"}, {"id": "x", "to": "cat"}],
    "ids were no floats": [{"from": "1.0"}, {"from": "2.0"}, {"from": "ann"}],
    "a comma is in a name": [{"to": "Doe, J"}, {}, {"from": "Doe, J"}],
    "a comma was decimal": [{"cost": "1,234"}, {"cost": "2"}, {"cost": "0,5"}],
    "numbers were text": [{"size": 1}, {"size": 2}, {"size": "large"}],
    "numbers were no dates": [{"time": 20260101}, {"time": 20260102}, {"time": 1780000000}],
    "steps were none": [{"step": 4}, {"step": 5}, {"step": "x"}],
    "kinds were ours": [{"kind": "memo"}, {"kind": "memo"}, {"kind": "message"}],
    "a run goes on": [{"run": "a"}, {"run": "b"}, {"run": "a", "to": "cat"}],
    "a call is made": [{"kind": "message"}, {"kind": "message"}, {"kind": "tool_call", "to": None}],
    "a call returns": [
        {"kind": "message"},
        *({"kind": kind, "to": None} for kind in ("tool_call", "tool_result")),
    ],
    "a guess is made": [{"basis": "stated"}, {"basis": "stated"}, {"basis": "inferred"}],
    "an unnamed column has numbers too": [{"": "a"}, {"": "b"}, {"": "1"}],
    "a cell is bad": [{"cost": 1}, {"cost": 2}, {"cost": "free"}],
}


@pytest.mark.parametrize("case", LATER_ROWS)
def test_a_later_row_bears_on_the_earlier_ones(tmp_path, case):
    rows = [{"from": "ann", "to": "bob", "text": "Hello"} | row for row in LATER_ROWS[case]]
    for path in (tmp_path / "log.csv", tmp_path / "log.jsonl"):
        write_rows(path, rows[:2])
        graph = mg.load(path)
        write_rows(path, rows)
        assert graph.refresh()
        assert_as_if_loaded(graph, path, set(TABLES) - {"memories", "model_calls"})


def test_a_long_hive_log_may_bring_new_names_late(tmp_path, monkeypatch):
    rows = [{"ts": 1_780_000_000_000, "kind": "message", "from": "ann", "to": "bob"}] * 40
    write_rows(tmp_path / "log.jsonl", [*rows, rows[0] | {"from": "cat", "act": "done"}, *rows])
    monkeypatch.setattr(jsonl, "_CHUNK_BYTES", 200)
    graph = mg.load(tmp_path / "log.jsonl", format="hive", strict=True)
    assert graph.link_counts()["sent"].to_dict() == {"ann": 80, "cat": 1, "bob": 0}


def test_a_later_span_bears_on_earlier_traces(tmp_path):
    reply, path = {"gen_ai.response.id": "r"}, tmp_path / "spans.jsonl"
    rows = [span | {"trace_id": trace} for trace in "tuvw" for span in spans.team()[:2]]
    rows[1] |= {"attributes": spans.chat(10) | reply}
    write_rows(path, rows)
    graph = mg.load(path)
    later = [
        spans.span("inner", None, 1, 2, spans.chat(10) | reply, "client"),  # The same call, recorded twice.
        spans.span("link", "a", 3, 4, spans.tool("ask"), "u") | {"links": [{"trace_id": "v"}]},
        spans.span("early", None, -5, -4, spans.agent("first"), "x"),
        spans.span("made", None, -9, -8, {"gen_ai.operation.name": "create_agent"}, "y"),
    ]
    for span in later:
        append(path, json.dumps(span).encode() + b"\n")
        assert graph.refresh()
        assert_as_if_loaded(graph, path)


@pytest.mark.parametrize("pattern", ["", "*/*.jsonl", "**/*.jsonl"])
def test_files_come_and_go_in_a_folder(tmp_path, whole_readings, pattern):
    def write(name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_rows(tmp_path / name, [{"from": "ann", "to": name}] * 2)

    write("a/one.jsonl")
    write("a/two.jsonl")
    graph = mg.load(tmp_path / pattern)
    for change in (
        lambda: write("a/three.jsonl"),
        lambda: write("b/four.jsonl"),
        (tmp_path / "a/one.jsonl").unlink,
    ):
        change()
        whole_readings.clear()
        assert graph.refresh() and not graph.refresh()
        assert len(whole_readings) <= 1
        assert_as_if_loaded(graph, tmp_path / pattern, ["events"])
