"""A format is one module, and a load leaves the rest of the process as it found it."""

import ast
import csv
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

import memgraph_widget as mg
from memgraph_widget.readers.formats import built_in_readers, readers_of

PACKAGE = Path(mg.__file__).parent
FORMATS = {reader.format for reader in built_in_readers()}
CHECKED = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))
# Outside the readers, these are the product's own words: a graph has wikis, and an engine holds a table.
ORDINARY_WORDS = {"notes", "saved", "starintel", "table", "wiki"}
OTHER_MEANINGS = {
    ("cli/arguments.py", "hive"),  # The name of an example.
    ("examples/__init__.py", "hive"),  # The name of an example.
    ("readers/memories.py", "notes"),  # A label of memory.
    ("readers/owned_wikis.py", "wiki"),  # A label of memory.
    ("readers/formats/atif/__init__.py", "notes"),  # A field of a trajectory.
    ("readers/formats/autogen/thread.py", "notes"),  # A label of memory.
    ("readers/formats/generative_agents.py", "chat"),  # A type of memory node.
    ("readers/formats/langgraph/messages.py", "chat"),  # A type of LangChain message.
    ("readers/formats/openclaw_memory/workspaces.py", "notes"),  # A label of memory.
    ("readers/formats/otel/vocabulary.py", "chat"),  # An operation in a span.
}


def foreign_formats(file, source):
    """The formats that a file names in a string or, if it is not itself a format, imports."""
    owner = re.match(r"readers/formats/_?(\w+)", file)
    package = ".".join(["memgraph_widget", *file.split("/")[:-1]])
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            found.add(node.value.removesuffix(":"))  # A fingerprint begins with the name and a colon.
        elif isinstance(node, ast.ImportFrom) and not owner:
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                found.update(re.findall(r"\.formats\.(\w+)", f"{module}.{alias.name}"))
    if not file.startswith("readers/"):
        found -= ORDINARY_WORDS - set(re.findall(r'format (?:==|!=|in|not in) \(?(?:None, )?"(\w+)', source))
    return (found & FORMATS) - {owner and owner[1]}


def test_no_format_is_named_outside_its_module():
    found = {
        (file, name)
        for file in CHECKED
        for name in foreign_formats(file, (PACKAGE / file).read_text("utf-8"))
    }
    assert found == OTHER_MEANINGS


@pytest.mark.parametrize("line", ['run.format == "hive"', 'f"hive:{id}"', "from .formats import hive"])
def test_a_stray_name_would_be_noticed(line):
    assert foreign_formats("readers/sources.py", line) == {"hive"}
    assert not foreign_formats("readers/formats/hive/log.py", line)


def test_no_reader_changes_a_setting_of_the_process():
    setting = re.compile(
        r"import (gc|signal|locale)\b|from (gc|signal|locale) import|field_size_limit|setrecursionlimit"
        r"|simplefilter|filterwarnings|catch_warnings|set_option|option_context|os\.(environ|chdir|umask)"
    )
    loading = [file for file in CHECKED if file.startswith(("readers/", "model/", "storage/", "loading"))]
    # These two set up a worker, which is a process of our own.
    loading = [file for file in loading if file not in ("readers/workers.py", "readers/worker_process.py")]
    assert [file for file in loading if setting.search((PACKAGE / file).read_text("utf-8"))] == []


def test_a_long_cell_of_a_document_is_read_without_raising_the_shared_limit(tmp_path):
    workspace = mg.MemoryGraph().research()
    workspace.add(mg.research.document("document", "Notes", id="notes", description="tide " * 50_000))
    workspace.save(tmp_path / "documents.csv")
    limit = csv.field_size_limit()
    loaded = mg.load(tmp_path / "documents.csv").research().documents.loc["notes", "document"]
    assert len(loaded["description"]) > limit == csv.field_size_limit()


def test_each_module_is_named_for_its_format():
    assert [reader.format for reader in readers_of(FORMATS)] == sorted(FORMATS)
