"""What LangGraph keeps: each thread's checkpoints, and a store's items. One database may hold both."""

from ....base.errors import MemoryGraphError
from ....model.merge import merge
from ....model.records import Records
from ...input import Input, Reader
from ...options import Options
from .._sqlite import query_database
from .._stores import ONLY_MEMORY
from . import checkpoints, store
from .thread import read_thread


def _detect(item: Input) -> bool:
    kinds = (checkpoints.is_database, checkpoints.is_live, store.is_database, store.is_live, store.is_export)
    return any(is_kind(item) for is_kind in kinds)


def _read(item: Input, options: Options) -> Records:
    if not _detect(item):
        raise MemoryGraphError(f"{item.name}: holds neither LangGraph's checkpoints nor its store.")
    parts = []
    if checkpoints.is_database(item):
        parts += query_database(
            item,
            lambda each: [read_thread(item, options, thread) for thread in checkpoints.saved_threads(each)],
        )
    elif checkpoints.is_live(item):
        parts += [read_thread(item, options, thread) for thread in checkpoints.live_threads(item)]
    builder = item.builder("langgraph_memory", options)
    store.add_items(builder, item)
    if builder.participants or builder.problems or not parts:
        parts.append(builder.build())
    return merge(parts)


READER = Reader(
    "langgraph_memory",
    "LangGraph's checkpoints or store, in SQLite, as JSON or live",
    _detect,
    _read,
    signs=("checkpoint", "namespace"),
    when_quiet=ONLY_MEMORY,
    supplies=("messages", "times", "tool calls", "tokens", "memory"),
)
