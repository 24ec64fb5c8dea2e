"""The shortcuts for large inputs give the same results as the plain way."""

import json
import pickle
import random
from itertools import pairwise

import pandas as pd
import pytest

import memgraph_widget as mg
from benchmarks import coding_agents, inputs
from memgraph_widget.model import packed_text
from memgraph_widget.model.columns import objects
from memgraph_widget.readers import large_json, progress
from memgraph_widget.readers.formats.claude_code import lines

from .test_claude_code import call, line, result, write

pytestmark = pytest.mark.filterwarnings("ignore::memgraph_widget.base.errors.ProblemWarning")
LISTING = "1→ a line of a file that a tool has read\n" * 40


def test_typed_lines_give_what_plain_json_does(shared_data, monkeypatch):
    folders = [shared_data / "claude_code", shared_data / "claude_code_new"]
    typed = mg.load(folders)
    monkeypatch.setattr(lines, "typed_lines", lambda *_: None)
    plain = mg.load(folders)
    assert len(typed.events) > 600
    for table in ("events", "deliveries", "tool_calls", "model_calls", "memories", "runs", "problems"):
        pd.testing.assert_frame_equal(getattr(typed, table), getattr(plain, table))


def test_a_blank_line_does_not_shift_the_line_of_a_problem(tmp_path):
    good, bad = json.dumps(line("user", "Hello")), json.dumps({"uuid": "no type"})
    (tmp_path / "s.jsonl").write_text(f"{good}\n\n{bad}\n")
    assert mg.load(tmp_path / "s.jsonl").problems.line.tolist() == [3]


def test_a_damaged_byte_among_a_replys_tokens_loses_nothing(tmp_path):
    reply = line("assistant", "Hi")
    reply["message"]["usage"] = {"tier": "damaged", "output_tokens": 7}
    write(tmp_path / "s.jsonl", [line("user", "Hello"), reply])
    (tmp_path / "s.jsonl").write_bytes((tmp_path / "s.jsonl").read_bytes().replace(b"damaged", b"\xff"))
    graph = mg.load(tmp_path / "s.jsonl")
    assert graph.problems.cause.tolist() == ["encoding"] and graph.model_calls.output_tokens.tolist() == [7]


def test_long_results_stay_packed_for_counts_and_are_whole_wherever_they_show(tmp_path, monkeypatch):
    secret = "AKIA" + "Q7ZP3XW9LM2KD8RT"
    for name in "ab":
        rows = [
            line("user", name),
            call(f"{name}1", "Read", {}),
            result(f"{name}1", f"{LISTING}{name} {secret}"),
        ]
        write(tmp_path / "logs" / f"{name}.jsonl", [row | {"sessionId": name} for row in rows])
    with monkeypatch.context() as patch:
        patch.delattr(packed_text.PackedText, "unpack")
        graph = mg.load(tmp_path / "logs")
        assert graph.link_counts().tool_calls.sum() == 2 and graph.usage() is not None
        copy, part = pickle.loads(pickle.dumps(graph)), graph.filter(run="b")
        with pytest.raises(AttributeError):
            graph.tool_calls  # noqa: B018
    texts = [f"{LISTING}{name} {secret}" for name in "ab"]
    assert part.tool_calls.result.tolist() == texts[1:]
    with pytest.warns(mg.MemoryGraphWarning, match="2 likely credentials"):
        graph.save(tmp_path / "saved.mgraph")
    for each in (graph, copy, mg.load(tmp_path / "saved.mgraph")):
        assert each.tool_calls.result.tolist() == texts
    assert len(graph.secrets()) == 2


def test_packed_texts_come_back_exactly_in_any_order_and_across_blocks():
    texts = [None, "", "short", "half a pair: \ud83d" * 30, *(f"{number} {LISTING}" for number in range(400))]
    cells = packed_text.pack(objects(texts))
    assert len({cell.content for cell in cells[3:]}) > 4, "more blocks than stay decompressed"
    rows = random.Random(1).sample(range(len(texts)), len(texts))
    assert [packed_text.unpacked(cells[row]) for row in rows] == [texts[row] for row in rows]


def test_packed_results_outlast_their_log(tmp_path):
    write(tmp_path / "s.jsonl", [line("user", "Go"), call("1", "Read", {}), result("1", LISTING)])
    graph = mg.load(tmp_path / "s.jsonl")
    (tmp_path / "s.jsonl").unlink()
    assert graph.tool_calls.result.tolist() == [LISTING]


@pytest.mark.parametrize(
    "text",
    [
        '{"a": [1, 2.5, {"b": ["é", null, [[["a long text, far down"]]]]}], "c": "a long enough text"}',
        '[{"a": NaN}, "half a pair: \\ud83d"]',
        '{"twice": [1, 2, 3, 4], "twice": [5, 6, 7, 8]}',
    ],
)
def test_a_document_in_pieces_is_the_same_document(text, monkeypatch):
    whole = large_json.parse_document(text)
    monkeypatch.setattr(large_json, "_MOST_AT_ONCE", 8)
    assert repr(large_json.parse_document(text)) == repr(whole)
    with pytest.raises(ValueError, match="Expecting"):
        large_json.parse_document(text[:-1])


@pytest.mark.parametrize(
    "make",
    [inputs.claude_code, coding_agents.codex, inputs.chat, inputs.claude_sessions, inputs.otel, inputs.atif],
)
def test_the_bar_moves_on_through_every_stage_and_is_never_full_before_the_end(make, tmp_path, monkeypatch):
    shares = []
    monkeypatch.setattr(progress, "_BATCH", 20)
    monkeypatch.setattr(progress._Bar, "draw", lambda bar: shares.append(bar.span[0]))
    monkeypatch.setattr(progress._Bar, "tick_until_closed", lambda _: None)
    mg.load(make(tmp_path, 200))
    assert all(later >= earlier - 1e-9 for earlier, later in pairwise(shares))
    assert len(set(shares)) > 8 and 0.6 < shares[-1] < 0.99
