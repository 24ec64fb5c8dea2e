"""A Claude Code session: its transcript, with those of its child agents and teammates."""

from contextlib import suppress

from ....base.errors import MemoryGraphError
from ....model.records import Records
from ...homes import Home
from ...input import Input, Reader
from ...options import Options
from .threads import Session, is_line, is_side_folder
from .writer import Writer

FORMAT = "claude_code"
_SIGNS = ("parentUuid", "sessionId", "leafUuid", "file-history-snapshot")


def _detect(item: Input) -> bool:
    if item.path is None:
        return isinstance(item.value, list | tuple) and any(map(is_line, item.value[:1000]))
    with suppress(MemoryGraphError):
        # Any number of summaries and snapshots can come before the first real line.
        return any(map(item.mentions, _SIGNS)) and any(map(is_line, item.rows))
    return False


def _read(item: Input, options: Options) -> Records:
    if item.is_folder:
        raise MemoryGraphError(f"{item.name}: a Claude Code session is a .jsonl file, not a folder.")
    builder = item.builder(FORMAT, options, records_tools=True)
    Writer(builder, Session(item), options).write()
    item.forget_json()
    return builder.build().with_results_packed()


HOME = Home("~/.claude", ("projects/*/*.jsonl",), ("$CLAUDE_CONFIG_DIR",))
_LOOKS_FOR = "a Claude Code transcript (JSON Lines with sessionId and uuid)"
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _read,
    signs=_SIGNS,
    broadcasts_in="Claude Code teams",
    is_side_folder=is_side_folder,
    has_unique_ids=True,
    homes=(HOME,),
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory"),
)
