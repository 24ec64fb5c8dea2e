"""Every sample belongs to exactly one reader, which gives no more than it declares."""

import re

import pytest

import memgraph_widget as mg
from memgraph_widget.readers.formats import built_in_readers
from memgraph_widget.readers.input import Input
from tests import formats_table

pytestmark = pytest.mark.filterwarnings("ignore::memgraph_widget.MemoryGraphWarning")
ABOUT_THE_SAMPLES = re.compile(
    r"SOURCE\.md|COUNTING.*|expected\.json|LICEN[CS]E.*|NOTICE.*|.*\.bundle|uncommitted"
)
NO_LOGS = ("memory-graphiti/nodes.json",)  # Entities, which hold no facts and are not read.


def claims(item):
    """The specific readers that take it, or else the first generic one."""
    fits = [reader for reader in built_in_readers() if reader.detect(item)]
    generic = sorted((each for each in fits if each.fallback is not None), key=lambda each: each.fallback)
    return [each for each in fits if each.fallback is None] or generic[:1]


def samples(folder):
    """Each file, or folder that is one log, with the readers that claim it."""
    for path in sorted(folder.iterdir()):
        if not ABOUT_THE_SAMPLES.fullmatch(path.name) and not path.name.startswith("."):
            readers = claims(Input(name=path.name, run="run", path=path))
            if path.is_dir() and not readers:
                yield from samples(path)
            else:
                yield path, readers


def supplied(graph):
    spent = graph.model_calls
    found = {
        "messages": len(graph.messages),
        "times": graph.events["time"].count() + graph.memories["time"].count(),
        "tool calls": len(graph.tool_calls),
        "tokens": spent["output_tokens"].count(),
        "cost": (spent["cost_basis"] == "stated").sum(),
        "compactions": len(graph.compactions()),
        "memory": len(graph.memories),
        "pages": len(graph.pages),
    }
    return {fact for fact, count in found.items() if count}


def test_each_sample_has_one_reader_that_declares_what_it_gives(shared_data):
    found = dict(samples(shared_data))
    assert len(found) > 150
    assert {
        path.name: [each.format for each in readers] for path, readers in found.items() if readers[1:]
    } == {}
    undeclared = set()
    for path, readers in found.items():
        # CrewAI's table needs an extra, and has tests of its own.
        for reader in readers if path.suffix != ".lance" else ():
            undeclared |= {(reader.format, fact) for fact in supplied(mg.load(path)) - set(reader.supplies)}
    unclaimed = [path.relative_to(shared_data).as_posix() for path, readers in found.items() if not readers]
    assert [name for name in unclaimed if not name.endswith(NO_LOGS)] == []
    assert undeclared == set()


def test_the_manual_opens_with_what_the_readers_declare():
    text = formats_table.PAGE.read_text("utf-8")
    assert text[text.index("\n|") + 1 :].startswith(formats_table.table()), (
        "Run: python -m tests.formats_table"
    )


def test_the_signs_of_a_format_hide_none_of_its_samples(shared_data):
    items = [Input.at(path) for path in shared_data.rglob("*") if path.is_file()]
    with_signs = [reader for reader in built_in_readers() if reader.signs is not None]
    taken = [(item, each) for item in items if item.may_be_text for each in with_signs if each.detect(item)]
    assert len({reader.format for _, reader in taken}) > 15
    assert [(item.path, each.format) for item, each in taken if item.quoted.isdisjoint(each.signs)] == []
