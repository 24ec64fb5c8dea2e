"""CrewAI's memory: its LanceDB table, a list of its records, or the SQLite file of versions before 1.0."""

from ....model.builder import RunBuilder
from ....model.history import Entry, Version
from ....model.records import Records
from ...input import Input, Reader
from ...options import Options
from ...plain_data import as_list
from .._json_fields import Row, as_dict, as_dicts, as_word, parsed, trimmed
from .._sqlite import has_table, table_rows
from .._stores import ONLY_MEMORY, as_lines, listed, one_by_one, starts_with, time_of, with_text
from .lance import is_table, table_versions
from .records import add_history, add_records, give

_RECORD = "last_accessed content scope importance"
_LISTS = ("records", "memories")
_OLD_TABLE = "long_term_memories"


def _is_old_database(item: Input) -> bool:
    return has_table(item, _OLD_TABLE, "task_description metadata datetime score")


def _are_matches(item: Input) -> bool:
    """``recall`` wraps each record with its score."""
    return starts_with(item, "match_reasons record score")


def _detect(item: Input) -> bool:
    return (
        is_table(item) or _is_old_database(item) or starts_with(item, _RECORD, *_LISTS) or _are_matches(item)
    )


def _read(item: Input, options: Options) -> Records:
    builder = item.builder("crewai", options)
    if item.is_folder:
        add_history(builder, table_versions(item))
    elif _is_old_database(item):
        for row in table_rows(item, _OLD_TABLE):
            _add_lesson(builder, row)
    else:
        rows = one_by_one(item, _records(item))
        add_records(builder, with_text(builder, item, rows, "content"))
    return builder.build()


def _records(item: Input) -> list[object]:
    if _are_matches(item):
        return [each.get("record") for each in as_dicts(item.rows)]
    return listed(item, *_LISTS)


def _add_lesson(builder: RunBuilder, row: Row) -> None:
    """What an agent was advised after a task. Such rows are never changed."""
    facts, time = as_dict(parsed(row["metadata"])), time_of(builder, row, "datetime")
    task = trimmed(row["task_description"])
    text = "\n".join(map(as_lines, as_list(facts.get("suggestions")))) or task or ""
    # Rows are numbered from 1 in every file, so the time is needed to tell them apart.
    id = f"{_OLD_TABLE}/{as_word(row.get('id'))}@{row['datetime']}"
    version = Version(text, time, "stated" if time else None)
    give(builder, trimmed(facts.get("agent")), Entry(id, "facts", (version,), task))


READER = Reader(
    "crewai",
    "CrewAI's memories.lance, records or long-term memory",
    _detect,
    _read,
    signs=("last_accessed", "match_reasons"),
    has_unique_entries=True,
    when_quiet=ONLY_MEMORY,
    supplies=("times", "memory"),
)
