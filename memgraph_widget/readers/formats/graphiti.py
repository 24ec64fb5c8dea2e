"""Graphiti: facts, which are the edges of its graph, and the episodes from which it took them."""

import re
from dataclasses import replace
from operator import itemgetter

from ...model.builder import Delivery, RunBuilder
from ...model.history import Entry, Version
from ...model.records import Records
from ..input import Input, Reader
from ..options import Options
from ..plain_data import as_list
from ._json_fields import EARLIEST, Row, as_word, trimmed
from ._stores import ONLY_MEMORY, files_beside, has_fields, holder, listed, starts_with, time_of, with_text

_FACT = "fact uuid source_node_uuid"
_EPISODE = "source_description uuid content"
_ENTITY = "summary uuid group_id"
_LISTS = ("edges", "facts", "episodes", "nodes")
_OTHER_PARTS = ("*episode*.json", "*episode*.jsonl", "*nodes*.json", "*nodes*.jsonl")
_SPEAKER = re.compile(r"([^\s:][^:\n]{0,59}?)(?: ?\((\w*)\))?: (.*)", re.DOTALL)
_STORE = "Graphiti store"


def _detect(item: Input) -> bool:
    return starts_with(item, _FACT, *_LISTS) or starts_with(item, _EPISODE, *_LISTS)


def _read(item: Input, options: Options) -> Records:
    rows = _records(item)
    if any(has_fields(row, _FACT) for row in rows):
        for each in files_beside(item, _OTHER_PARTS):
            is_part = starts_with(each, _EPISODE, *_LISTS) or starts_with(each, _ENTITY, *_LISTS)
            if is_part and (part := item.open(each.name)):
                rows = rows + _records(part)
    episodes = [row for row in rows if has_fields(row, _EPISODE)]
    # An entity's summary restates facts, stale ones too, and has no date. So entities are only counted.
    entities = sum(has_fields(row, _ENTITY) for row in rows)
    facts = [row for row in rows if not has_fields(row, _EPISODE) and not has_fields(row, _ENTITY)]
    builder = item.builder("graphiti", options, metadata={"entities": entities} if entities else {})
    for place, row in enumerate(with_text(builder, item, facts, "fact")):
        _add_fact(builder, as_word(row.get("uuid")) or f"{item.run}/{place}", row)
    dated = [
        (time_of(builder, row, "created_at"), row) for row in with_text(builder, item, episodes, "content")
    ]
    for _, row in sorted(((time or EARLIEST, row) for time, row in dated), key=itemgetter(0)):
        _add_episode(builder, row)
    return builder.build()


def _records(item: Input) -> list[object]:
    """The result of ``add_episode`` has its one episode outside any list."""
    episode = item.json.get("episode") if isinstance(item.json, dict) else None
    return [*listed(item, *_LISTS), *([episode] if isinstance(episode, dict) else [])]


def _group(row: Row) -> str | None:
    """Where none is given, Graphiti writes empty text or an underscore, depending on its database."""
    group = trimmed(row.get("group_id"))
    return None if group in ("_", "\\_") else group


def _add_fact(builder: RunBuilder, id: str, row: Row) -> None:
    created, expired = time_of(builder, row, "created_at"), time_of(builder, row, "expired_at")
    version = Version(
        row["fact"],
        created,
        "stated" if created else None,
        end_time=expired,
        end_reason="invalidated" if row.get("expired_at") else None,
        valid_from=time_of(builder, row, "valid_at"),
        valid_to=time_of(builder, row, "invalid_at"),
        source=next(map(as_word, as_list(row.get("episodes"))), None),
    )
    entry = Entry(id, "facts", (version,))
    if group := _group(row):
        builder.entry([group], entry)
    else:
        builder.entry([holder(builder, _STORE)], replace(entry, has_owner=False))


def _add_episode(builder: RunBuilder, row: Row) -> None:
    """A message is written as ``speaker: text``. Anything else is a document that the group took in."""
    group = builder.participant(_group(row) or holder(builder, _STORE))
    # In a live object, the kind of source is a member of an enumeration.
    is_message = getattr(row.get("source"), "value", row.get("source")) == "message"
    said = _SPEAKER.fullmatch(row["content"]) if is_message else None
    fields = {"source_id": as_word(row.get("uuid")), "time": time_of(builder, row, "created_at")}
    if said is None:
        origin = trimmed(row.get("source_description")) or "document"
        sender = holder(builder, origin, "source of episodes")
        builder.message(sender, [group], subject=trimmed(row.get("name")), text=row["content"], **fields)
    elif said[1] == group:
        builder.event("note", group, text=said[3], **fields)
    else:
        is_person = "user" in (said[1].lower(), said[2])
        sender = builder.participant(said[1], kind="human" if is_person else None)
        builder.rule("an episode is for its group")
        builder.message(sender, [Delivery(group, "inferred")], text=said[3], **fields)


READER = Reader(
    "graphiti",
    "Graphiti's edges and episodes",
    _detect,
    _read,
    signs=("fact", "source_description"),
    has_unique_entries=True,
    when_quiet=ONLY_MEMORY,
    supplies=("messages", "times", "memory"),
)
