"""agent-world: its file store, its SQLite database and its event stream."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....base.errors import MemoryGraphError
from ....model.records import Records, Source
from ...growth import Appended
from ...input import Input, Reader
from ...jsonl import with_line_feeds
from ...options import Options
from .._sqlite import MAGIC
from .database import is_database, read_database
from .events import may_hold_event
from .file_store import is_memory, is_world, read_memory, read_world
from .live import ListedEvents, LiveEvents, peek
from .runs import FORMAT, WrittenChats, records_of
from .stream import Stream, starts_like_stream
from .world import World

_DATABASE = "database.db"


def _detect(item: Input) -> bool:
    if isinstance(item.value, Iterator):
        return peek(item)
    if item.path is None:
        return isinstance(item.value, list | tuple) and starts_like_stream(item.value)
    with suppress(OSError, MemoryGraphError):
        if item.is_folder:
            return is_world(item.path) or _is_root(item.path) or _is_recording(item.path)
        if item.head.startswith(MAGIC):
            return is_database(item)
        head = item.head_text
        if head.lstrip().startswith("["):
            has_ids = '"chatId"' in head or '"messageId"' in head
            return has_ids and (is_memory(item.rows) or starts_like_stream(item.rows))
        return _is_stream(item)
    return False


def _is_stream(file: Input) -> bool:
    head = file.head_text
    return may_hold_event(head) and starts_like_stream([with_line_feeds(head)])


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    """Those that could be logs. A folder that holds another program's is left to be gone through."""
    with os.scandir(folder) as entries:
        shown = (each for each in entries if not each.name.startswith((".", f"{_DATABASE}-")))
        return sorted((each for each in shown if not each.name.endswith(".md")), key=lambda each: each.name)


def _is_store(entries: list[os.DirEntry[str]]) -> bool:
    if [each.name for each in entries] == [_DATABASE]:
        return _detect(Input.at(Path(entries[0])))
    return bool(entries) and all(each.is_dir() and is_world(Path(each)) for each in entries)


def _is_root(folder: Path) -> bool:
    return _is_store(_entries(folder))


def _is_recording(folder: Path) -> bool:
    """A store with a stream beside it. They overlap, so are read together."""
    others: list[os.DirEntry[str]] = []
    files: list[os.DirEntry[str]] = []
    for each in _entries(folder):
        (others if each.name == _DATABASE or each.is_dir() else files).append(each)
    if not files:
        return False
    is_one_folder = len(others) == 1 and others[0].is_dir()
    has_store = _is_store(others) or (is_one_folder and _is_root(Path(others[0])))
    return has_store and all(_is_stream(Input.at(Path(each))) for each in files)


def _read(item: Input, options: Options) -> Records | Source:
    if isinstance(item.value, Iterator):
        return LiveEvents(item, options)
    if isinstance(item.value, list | tuple):
        return ListedEvents(item, options)
    if item.path is None:
        raise MemoryGraphError(f"{item.name}: agent-world events must be a list or an iterator.")
    if not item.is_folder and _holds_lines(item):
        return _followed_stream(item, options)
    worlds = _folder_worlds(item) if item.is_folder else _file_worlds(item)
    if not worlds and item.is_folder and not item.open(_DATABASE):
        raise MemoryGraphError(f"{item.name}: holds no world folder and no {_DATABASE}.")
    return records_of(worlds, item, options)


def _folder_worlds(folder: Input) -> list[World]:
    assert folder.path is not None
    if is_world(folder.path):
        return [read_world(folder)]
    worlds: list[World] = []
    streams: list[World] = []
    for path in map(Path, _entries(folder.path)):
        if not (child := folder.open(f"./{path.name}")):
            continue
        if child.is_folder:
            worlds += _folder_worlds(child) if is_world(path) or _is_root(path) else []
        elif path.name == _DATABASE:
            worlds += read_database(child)
        elif _is_stream(Input.at(path)):
            streams += _file_worlds(child)
    unmatched = [stream for stream in streams if not any(world.absorb(stream) for world in worlds)]
    return worlds + unmatched


def _holds_lines(file: Input) -> bool:
    return not file.head.startswith(MAGIC) and not file.text.lstrip().startswith("[")


def _file_worlds(file: Input) -> list[World]:
    if _holds_lines(file):
        return [_stream_in(file).world]
    if file.head.startswith(MAGIC):
        return read_database(file)
    if is_memory(file.rows):
        return [read_memory(file)]
    stream = Stream(file.name)
    stream.add(file.rows)
    return [stream.world]


def _stream_in(file: Input) -> Stream:
    stream = Stream(file.name)
    stream.add_file(file.text)
    # Another format's look at the file may have reported the same lines.
    file.problems[:] = [each for each in file.problems if each.file != file.name or each.line is None]
    return stream


def _followed_stream(file: Input, options: Options) -> Records:
    stream, written = _stream_in(file), WrittenChats()

    def read_on(appended: Appended) -> Records | None:
        stream.add_file(appended.text, appended.line)
        return None if stream.is_within_event else records_of([stream.world], appended.rows, options, written)

    # The stream reports a torn line itself. If the file was parsed as JSON Lines, it would be reported twice.
    if not stream.is_within_event and file.line(0) is None:
        file.continuation = read_on
    return records_of([stream.world], file, options, written)


_LOOKS_FOR = "an agent-world folder, database.db or event stream"
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _read,
    signs=("payload", "data", "chatId", "messageId"),
    follows_iterators=True,
    part_folders=("agents",),
    supplies=("messages", "times", "tool calls", "tokens", "memory"),
)
