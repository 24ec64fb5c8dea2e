"""The data of an offline page, as HTML elements. ``js/src/hosts/page-state.ts`` reads them back.

A small page holds plain JSON, so that its author can search the file before sharing it. A large one is
compressed in parts, and the browser unpacks the texts of a part only when it shows one of them.
Its columns of numbers are kept apart, as bytes: in base64 they would compress badly and be slow to read.
"""

import base64
import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import zstandard

from ..model.columns import Array
from ..scene.wire import json_value

MOST_PLAIN = 4_000_000
"""Characters of JSON from which a page is compressed."""
_PART_CHARACTERS = 1_000_000
"""Large enough to compress well, and small enough to unpack within a frame or two."""
_QUICK_LEVEL, _THOROUGH_LEVEL = 9, 16
_MOST_THOROUGH = 20_000_000
"""The thorough level saves up to a sixth, and takes ten times as long: about four seconds for this much."""


class _Column(NamedTuple):
    path: tuple[str, ...]
    """The keys that lead to it."""
    planes: Array
    """The first byte of every number, then the second, and so on. The high bytes hardly change."""


def state_elements(traits: Mapping[str, Any]) -> str:
    scene, conversation = traits["_data"]["scene"], traits["_data"]["conversation"]
    parts: list[str] = []

    def in_parts(whole: Mapping[str, Any]) -> dict[str, Any]:
        index = []
        for keys, text in _split(whole):
            parts.append(text)
            index.append([len(parts), keys])
        return {"$parts": index}

    answers = {
        question: in_parts(answers) if isinstance(answers, Mapping) else answers
        for question, answers in scene["answers"].items()
    }
    data = {
        **traits["_data"],
        "scene": {**scene, "answers": answers},
        "conversation": {**conversation, "texts": in_parts(conversation["texts"])},
    }
    columns: list[_Column] = []
    rest = _without_columns({**traits, "_data": data}, (), columns)
    index = [(each.path, *each.planes.shape) for each in columns]
    first = _json({"traits": rest, "columns": index})
    numbers = b"".join(each.planes.tobytes() for each in columns)
    size = len(first) + len(numbers) * 4 / 3 + sum(map(len, parts))
    if size < MOST_PLAIN:
        state = _json(traits).replace("<", "\\u003c")
        return f'<script type="application/json" id="mgw-state">{state}</script>'
    level = _THOROUGH_LEVEL if size <= _MOST_THOROUGH else _QUICK_LEVEL
    texts = (_compressed(number, text.encode(), level) for number, text in enumerate([first, *parts]))
    return "\n".join([*texts, _compressed("columns", numbers, level)])


def _without_columns(value: Any, path: tuple[str, ...], columns: list[_Column]) -> Any:
    """A copy without the bytes of its columns, which are added to the list."""
    if not isinstance(value, dict):
        return value
    if "$type" in value and isinstance(value.get("data"), bytes):
        width = np.dtype(value["$type"]).itemsize
        columns.append(_Column(path, np.frombuffer(value["data"], np.uint8).reshape(-1, width).T))
        return {"$type": value["$type"]}
    return {key: _without_columns(each, (*path, key), columns) for key, each in value.items()}


def _split(whole: Mapping[str, Any]) -> Iterator[tuple[list[str], str]]:
    """The keys and the JSON of each part."""
    keys: list[str] = []
    members: list[str] = []
    size = 0
    for place, (key, value) in enumerate(whole.items(), 1):
        keys.append(key)
        members.append(f"{_json(key)}:{_json(value)}")
        size += len(members[-1])
        if size >= _PART_CHARACTERS or place == len(whole):
            yield keys, "{" + ",".join(members) + "}"
            keys, members, size = [], [], 0


def _compressed(name: int | str, data: bytes, level: int) -> str:
    packed = base64.b64encode(zstandard.compress(data, level)).decode()
    return f'<script type="application/zstd" id="mgw-part-{name}">{packed}</script>'


_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=json_value).encode
