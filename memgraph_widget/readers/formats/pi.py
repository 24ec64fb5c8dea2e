"""A session of the pi coding agent."""

from functools import partial

from ..homes import Home
from ..input import Reader
from ._session_entries import Entries, is_session
from ._threads.following import Program, read_team

FORMAT = "pi"
_LOOKS_FOR = "a pi session (JSON Lines that open with a session and its cwd)"
_HOMES = (
    Home("~/.pi/agent", ("sessions/--*--/*.jsonl",), ("$PI_CODING_AGENT_DIR",), settings="models.json"),
    Home(None, ("*.jsonl", "--*--/*.jsonl"), ("$PI_CODING_AGENT_SESSION_DIR",)),
)
_READ = partial(read_team, Program(FORMAT, "pi", Entries))
# Programs that are built on pi write the same file, so their own formats are tried first.
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    is_session,
    _READ,
    signs=("session",),
    fallback=0,
    homes=_HOMES,
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory"),
)
