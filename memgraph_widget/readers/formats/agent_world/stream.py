"""The event stream, as JSON Lines, as server-sent events or as objects."""

from collections.abc import Iterable
from itertools import islice

from ....base.text import parse_json
from ...jsonl import incomplete_line, invalid_line
from ...plain_data import plain
from .._json_fields import parsed
from .events import add_event, is_event, is_greeting
from .world import World

_FRAMING = (":", "event:", "id:", "retry:")
_LOOK_AHEAD = 20


class Stream:
    """Collects a world from events, or from lines of them."""

    def __init__(self, name: str) -> None:
        self.world, self._name = World(None), name
        self._line = 0
        self._pieces: list[str] = []

    def add(self, items: Iterable[object]) -> None:
        for item in items:
            if not isinstance(item, str | bytes):
                self._line += 1
                add_event(self.world, plain(item), self._name, self._line)
                continue
            for line in _lines(item):
                self._line += 1
                self._add_line(line)

    @property
    def is_within_event(self) -> bool:
        return bool(self._pieces)

    def add_file(self, text: str, first_line: int = 1) -> None:
        self._line = first_line - 1
        whole, _, last = text.rpartition("\n")
        self.add([whole + "\n"] if whole else [])
        if parsed(last.removeprefix("data:")) is not None:
            self.add([last])
        elif last.strip() or self._pieces:
            self.world.problems.append(incomplete_line(self._name, self._line + 1))

    def _add_line(self, line: str) -> None:
        if line.startswith(_FRAMING):
            return
        body = line.removeprefix("data:")
        event = parsed(body)
        if line != body and not (isinstance(event, dict) and "type" in event):
            self._pieces.append(body)  # One event may span several data lines.
            return
        if pieces := self._pieces:
            self._pieces = []
            self._parse("\n".join(pieces), self._line - len(pieces))
        if event is None:
            self._parse(body, self._line)
        else:
            add_event(self.world, event, self._name, self._line)

    def _parse(self, text: str, line: int) -> None:
        try:
            if text.strip() not in ("", "[DONE]"):
                add_event(self.world, parse_json(text), self._name, line)
        except ValueError as error:
            self.world.problems.append(invalid_line(self._name, line, error))


def starts_like_stream(items: Iterable[object]) -> bool:
    """Takes no more items than it needs to tell."""
    pieces: list[str] = []
    for item in islice(items, _LOOK_AHEAD):
        if not isinstance(item, str | bytes):
            if not is_greeting(item):
                return is_event(item)
            continue
        lines = _lines(item)[: 5 * _LOOK_AHEAD]
        for line in lines:
            if line.startswith("data:"):
                pieces.append(line.removeprefix("data:"))
            elif not line.startswith(_FRAMING):
                pieces = []
            if is_event(parsed(line.removeprefix("data:"))) or is_event(parsed("\n".join(pieces))):
                return True
        last = lines[-1]
        if last and not last.startswith(("data:", *_FRAMING)) and not is_greeting(parsed(last)):
            return False
    return False


def _lines(item: str | bytes) -> list[str]:
    text = item.decode(errors="replace") if isinstance(item, bytes) else item
    return [line.strip() for line in text.lstrip("\ufeff").removesuffix("\n").split("\n")]
