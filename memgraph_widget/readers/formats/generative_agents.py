"""Generative agents: each persona's stream of events, thoughts and chats, on the simulation's own clock."""

from datetime import datetime
from itertools import islice
from pathlib import Path

from ...model.builder import RunBuilder
from ...model.history import Entry, Version
from ...model.records import Records
from ..input import Input, Reader
from ..options import Options
from ..plain_data import as_list
from ._json_fields import EARLIEST, Row, as_dict, as_word, object_in, scalars, trimmed
from ._stores import ONLY_MEMORY, has_fields, time_of

_NODES = "bootstrap_memory/associative_memory/nodes.json"
_NODE = "poignancy description created filling"
Lines = tuple[tuple[str, str], ...]
"""A chat: each speaker, with what they said."""
_LONGEST_CHAT_SECONDS = 3600


def _streams(folder: Path) -> list[Path]:
    """The folder may be a simulation, its ``personas``, or one persona."""
    patterns = [f"personas/*/{_NODES}", _NODES, *([f"*/{_NODES}"] if folder.name == "personas" else [])]
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


def _detect(item: Input) -> bool:
    if item.folder:
        return bool(_streams(item.folder))
    if item.path is not None and not item.mentions("poignancy"):
        return False
    return any(has_fields(node, _NODE) for node in islice(as_dict(item.json).values(), 20))


def _read(item: Input, options: Options) -> Records:
    meta = item.open("reverie/meta.json") or item.open("meta.json") if item.folder else None
    facts = scalars(object_in(meta, item.problems), "fork_sim_code", "maze_name", "sec_per_step")
    builder = item.builder("generative_agents", options, metadata={"clock": "simulated", **facts})
    personas = {name: _nodes(builder, file) for name, file in _files(item).items()}
    for name in personas:
        builder.participant(name)
    heard = _add_chats(builder, personas)
    for name, nodes in personas.items():
        for id, node in nodes.items():
            # A node names the nodes that it rests on. Where one is a chat, that is where it was heard.
            evidence = [id, *filter(None, map(as_word, as_list(node.get("filling"))))]
            source = next((heard[name, each] for each in evidence if (name, each) in heard), None)
            time = node["created"]
            version = Version(
                node["description"], time, "stated" if time else None, writer=name, source=source
            )
            title = trimmed(node.get("type"))
            builder.entry([name], Entry(f"{name}/{id}", "facts", (version,), title, builder.run.id))
    return builder.build()


def _files(item: Input) -> dict[str, Input]:
    """By persona. Nothing in the file names its owner, so a file that was moved goes by its own name."""
    if not item.folder:
        is_in_place = item.path is not None and item.path.match(f"*/{_NODES}")
        return {item.path.parents[2].name if item.path and is_in_place else Path(item.run).name: item}
    found = {path: item.open(path.relative_to(item.folder).as_posix()) for path in _streams(item.folder)}
    return {path.parents[2].name: file for path, file in found.items() if file}


def _nodes(builder: RunBuilder, file: Input) -> dict[str, Row]:
    """Oldest first, and with their times read."""
    nodes = []
    for id, node in (object_in(file, builder.problems) if file.path else as_dict(file.json)).items():
        if isinstance(as_dict(node).get("description"), str):
            nodes.append((id, node | {"created": time_of(builder, node, "created")}))
        else:
            builder.problem("invalid_row", f"{id} has no description and was skipped", file=file.name)
    # Nodes are numbered as they come, and a shorter number is a lower one.
    return dict(sorted(nodes, key=lambda each: (each[1]["created"] or EARLIEST, len(each[0]), each[0])))


def _add_chats(builder: RunBuilder, personas: dict[str, dict[str, Row]]) -> dict[tuple[str, str], str]:
    """Both speakers keep a chat, and it is added once. Gives the first message heard in each copy."""
    copies = [
        (name, id, node)
        for name, nodes in personas.items()
        for id, node in nodes.items()
        if node.get("type") == "chat"
    ]
    added: dict[Lines, tuple[datetime, str]] = {}
    heard = {}
    for name, id, node in sorted(copies, key=lambda each: each[2]["created"] or EARLIEST):
        pairs = (each for each in as_list(node.get("filling")) if isinstance(each, list) and len(each) == 2)
        lines: Lines = tuple((str(speaker), str(text)) for speaker, text in pairs)
        time = node["created"] or EARLIEST
        if lines not in added or (time - added[lines][0]).total_seconds() > _LONGEST_CHAT_SECONDS:
            added[lines] = time, f"{builder.run.id.rpartition('/')[2]}/{name}/{id}"
            present = dict.fromkeys([name, trimmed(node.get("object")), *(speaker for speaker, _ in lines)])
            for place, (speaker, text) in enumerate(lines):
                others = [each for each in present if each and each != speaker]
                line_id = f"{added[lines][1]}/{place}"
                builder.message(speaker, others, text=text, time=node["created"], source_id=line_id)
        first = next((place for place, (speaker, _) in enumerate(lines) if speaker != name), None)
        if first is not None:
            heard[name, id] = f"{added[lines][1]}/{first}"
    return heard


READER = Reader(
    "generative_agents",
    "a simulation's personas/, with their nodes.json",
    _detect,
    _read,
    signs=("poignancy",),
    keeps_memories_apart=True,
    when_quiet=ONLY_MEMORY,
    supplies=("messages", "times", "memory"),
)
