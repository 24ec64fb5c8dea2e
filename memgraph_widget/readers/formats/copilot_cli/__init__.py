"""A session of GitHub Copilot CLI, with its subagents."""

import re
from functools import partial

from ...homes import Home
from ...input import Input, Reader
from .._json_fields import as_dict
from .._threads.following import Program, read_team
from .events import Events

FORMAT = "copilot_cli"
_OPENING = re.compile(r'(?<!\\)"type"\s*:\s*"session\.start"')


def _detect(item: Input) -> bool:
    if item.path is None:
        first = as_dict(item.value[0]) if isinstance(item.value, list | tuple) and item.value else {}
        return first.get("type") == "session.start" and "sessionId" in as_dict(first.get("data"))
    has_keys = all(map(item.mentions, ("session.start", "data", "sessionId", "copilotVersion")))
    return has_keys and bool(_OPENING.search(item.head_text))


_LOGS = ("session-state/*/events.jsonl", "session-state/*.jsonl")
_HOME = Home("~/.copilot", _LOGS, ("$COPILOT_HOME",), settings="config.json")
_LOOKS_FOR = "Copilot CLI's events.jsonl (JSON Lines that open with session.start)"
_READ = partial(read_team, Program(FORMAT, "copilot", Events))
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _READ,
    signs=("session.start",),
    has_unique_ids=True,
    homes=(_HOME,),
    supplies=("messages", "times", "tool calls", "tokens", "compactions", "memory"),
)
