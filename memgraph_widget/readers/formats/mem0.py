"""mem0: its history database, which has the past, and the results of ``get_all``, which have the owners."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from fnmatch import fnmatch

from ...base.words import counted
from ...model.builder import RunBuilder
from ...model.history import Entry, Version, chained
from ...model.records import Records
from ..input import Input, Reader
from ..options import Options
from ._json_fields import Row, as_dicts, as_word, trimmed
from ._sqlite import has_table, table_rows
from ._stores import (
    NO_EARLIER_TEXT,
    ONLY_MEMORY,
    files_beside,
    holder,
    listed,
    starts_with,
    time_of,
    with_text,
)

_DATABASE = "history.db"
_CHANGE = "memory_id old_memory new_memory event"
_LISTS = ("results", "memories")
_EXPORTS = ("*get_all*.json", "*memories*.json", "*mem0*.json", "*export*.json")
_OWN_FILES = (*_EXPORTS, f"{_DATABASE}*", "config.json", "*qdrant*", "*faiss*", ".*")


def _is_database(item: Input) -> bool:
    return has_table(item, "history", _CHANGE)


def _is_export(item: Input) -> bool:
    shapes = ("memory id hash", "memory id created_at user_id", "memory id created_at agent_id")
    return any(starts_with(item, fields, *_LISTS) for fields in shapes)


def _is_own_folder(item: Input) -> bool:
    """It is taken whole, so that its settings and vector store stay closed. One with other logs is not."""
    if not (item.folder and _is_database(Input.at(item.folder / _DATABASE))):
        return False
    names = (path.name for path in item.folder.iterdir())
    return item.folder.name == ".mem0" or all(any(fnmatch(name, own) for own in _OWN_FILES) for name in names)


def _detect(item: Input) -> bool:
    if item.is_folder:
        return _is_own_folder(item)
    return _is_database(item) or _is_export(item) or starts_with(item, _CHANGE)


def _read(item: Input, options: Options) -> Records:
    builder = item.builder("mem0", options)
    source = item.open(_DATABASE) or item if item.is_folder else item
    if _is_database(source):
        changes = table_rows(source, "history")
        found = (item.open(each.name) for each in files_beside(item, _EXPORTS) if _is_export(each))
        exports = list(filter(None, found))
    else:
        changes, exports = (as_dicts(item.rows), []) if starts_with(item, _CHANGE) else ([], [item])
    present = {
        as_word(row.get("id")) or f"{export.run}/{place}": row
        for export in exports
        for place, row in enumerate(with_text(builder, export, listed(export, *_LISTS), "memory"))
    }
    entries = _past_entries(builder, changes, _last_written(source))
    entries |= {id: _present_entry(builder, id, row) for id, row in present.items() if id not in entries}
    for id, entry in entries.items():
        _give(builder, entry, present.get(id, {}))
    for row in (*changes, *present.values()):
        if (actor := trimmed(row.get("actor_id"))) and actor not in builder.participants:
            builder.participant(actor, kind="human" if row.get("role") == "user" else None)
    return builder.build()


def _give(builder: RunBuilder, entry: Entry, exported: Row) -> None:
    if agent := trimmed(exported.get("agent_id")):
        builder.entry([agent], entry)
        return
    if user := trimmed(exported.get("user_id")):
        under = holder(builder, user, "user", "human")
    elif thread := trimmed(exported.get("run_id")):
        under = holder(builder, thread, "thread")
    else:
        under = holder(builder, "mem0 store")
    builder.entry([under], replace(entry, has_owner=False))


def _present_entry(builder: RunBuilder, id: str, row: Row) -> Entry:
    created = time_of(builder, row, "created_at")
    time = time_of(builder, row, "updated_at") or created
    version = Version(row["memory"], time, "stated" if time else None, writer=trimmed(row.get("actor_id")))
    return Entry(id, "facts", (version,), unknown_before=None if time == created else NO_EARLIER_TEXT)


def _past_entries(builder: RunBuilder, changes: list[Row], last_written: datetime | None) -> dict[str, Entry]:
    versions: dict[str, list[Version]] = {}
    begun_earlier = set()
    for number, (row, time) in enumerate(_dated(builder, changes, last_written), 1):
        id, event = as_word(row.get("memory_id")), row.get("event")
        old, new = row.get("old_memory"), row.get("new_memory")
        if id and id not in versions and event != "ADD":
            begun_earlier.add(id)
            if isinstance(old, str):
                versions[id] = [Version(old)]
        if id in versions and event == "DELETE":
            versions[id][-1] = replace(versions[id][-1], end_time=time, end_reason="deleted")
        elif id and event in ("ADD", "UPDATE") and isinstance(new, str):
            version = Version(new, time, "stated" if time else None, writer=trimmed(row.get("actor_id")))
            versions.setdefault(id, []).append(version)
        else:
            builder.problem("invalid_row", f"row {number} of the history changes no text and was skipped")
    why = "the history begins after this entry was added"
    return {
        id: Entry(id, "facts", chained(each), unknown_before=why if id in begun_earlier else None)
        for id, each in versions.items()
    }


def _dated(
    builder: RunBuilder, changes: list[Row], last_written: datetime | None
) -> Iterator[tuple[Row, datetime | None]]:
    """Older versions give a deletion no time. It had happened by the time of the next row."""
    times = [
        time_of(builder, row, "created_at" if row.get("event") == "ADD" else "updated_at") for row in changes
    ]
    undated, following = 0, last_written
    for place in reversed(range(len(changes))):
        if times[place] is None and changes[place].get("event") == "DELETE":
            times[place], undated = following, undated + 1
        following = times[place] or following
    if undated:
        detail = f"no time is recorded for {counted(undated, 'deletion')}, so that of the next change is used"
        builder.problem("undated_deletion", detail)
    return zip(changes, times, strict=True)


def _last_written(item: Input) -> datetime | None:
    written = item.stamps.get(item.path) if item.path else None
    return datetime.fromtimestamp(written.written_at / 1e9, UTC) if written else None


READER = Reader(
    "mem0",
    "mem0's history.db, or what get_all returns",
    _detect,
    _read,
    signs=("memory", "memory_id"),
    has_unique_entries=True,
    guards_folder=True,
    when_quiet=ONLY_MEMORY,
    supplies=("times", "memory"),
)
