"""How events read as a conversation. The Markdown transcript and the widget's both follow this."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ..model.columns import NONE, Array
from ..model.excerpt import Excerpt
from ..model.records import INFERRED, MESSAGE, Records, tally

_NAME_KEYS = ("name", "tool", "tool_name", "toolName")
_ARGUMENT_KEYS = ("arguments", "parameters", "args")


def reading_order(records: Records) -> Array:
    """Event rows run by run, and in time within a run."""
    return np.lexsort((records.rank, records.events["run"]))


def replies(records: Records) -> Array:
    """Which events are replies.

    A message with a reply link is a reply. In a run without links, a message is a reply if its sender has
    received one since it last wrote. A delivery that is only guessed from the order of speaking is ignored.
    """
    if isinstance(records, Excerpt):
        return records.verdicts.is_reply
    if records.origin:
        whole, kept = records.origin
        return np.asarray(replies(whole)[kept])
    events, deliveries = records.events, records.deliveries
    is_message = events["kind"] == MESSAGE
    linked: Array = is_message & pd.notna(events["reply_to"])
    spoken = np.flatnonzero(is_message & ~np.isin(events["run"], events["run"][linked]))
    is_guess_of_turn = (deliveries["basis"] == INFERRED) & (records.per_delivery("to") == NONE)
    heard = np.flatnonzero((deliveries["delivered"] != 0) & ~is_guess_of_turn)
    rows = np.concatenate([spoken, deliveries["event"][heard]])
    who = np.concatenate([events["sender"][spoken], deliveries["recipient"][heard]])
    who = events["run"][rows].astype(np.int64) * len(records.participants) + who
    order = np.lexsort((records.rank[rows], who))
    is_speech = order < len(spoken)
    answers = is_speech[1:] & ~is_speech[:-1] & (who[order][1:] == who[order][:-1])
    linked[rows[order][1:][answers]] = True
    return linked


def has_removed_addressee(records: Records) -> Array:
    """Which events were addressed to someone whose copy a filter has removed."""
    if isinstance(records, Excerpt):
        return records.verdicts.has_removed_addressee
    if not records.origin:
        return np.zeros(len(records.events), bool)
    whole, kept = records.origin
    removed: Array = has_removed_addressee(whole)[kept] | (_addressees(whole)[kept] > _addressees(records))
    return removed


def _addressees(records: Records) -> Array:
    deliveries = records.deliveries
    return tally(deliveries["event"][deliveries["addressed"] == 1], None, len(records.events))


def calls_in_text(text: str | None) -> list[str] | None:
    """The tools named by a text that is nothing but JSON tool calls; a call with no name gives ``""``."""
    if not text or not text.lstrip().startswith(("{", "[")):
        return None
    values = _json_values(text)
    calls = [call for value in values for call in _unwrapped(value)]
    if not calls or not all(_is_call(call) for call in calls):
        return None
    return [_tool_name(call) for call in calls]


def result_tool(tool: str | None, text: str | None) -> str:
    """The tool that a result came from: as logged, else as its JSON says, else ``""``."""
    if tool or not text or not text.lstrip().startswith("{"):
        return tool or ""
    values = _json_values(text)
    return _tool_name(values[0], _NAME_KEYS[1:]) if values else ""


def calls_summary(names: list[str]) -> str:
    """Such as ``[2 tool calls: search, read]``, or the count alone where no name is known."""
    known = list(dict.fromkeys(filter(None, names)))
    count = "1 tool call" if len(names) == 1 else f"{len(names)} tool calls"
    return f"[{count}: {', '.join(known)}]" if known else f"[{count}]"


def _json_values(text: str) -> list[Any]:
    for pieces in ([text], filter(str.strip, text.splitlines())):
        try:
            return [json.loads(piece) for piece in pieces]
        except (ValueError, RecursionError):
            continue
    return []


def _unwrapped(value: Any) -> list[Any]:
    inner = value.get("tool_calls", value) if isinstance(value, dict) else value
    return inner if isinstance(inner, list) else [inner]


def _is_call(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("function"), dict) or value.get("type") in ("function", "tool_use"):
        return True
    return any(key in value for key in _NAME_KEYS) and any(key in value for key in _ARGUMENT_KEYS)


def _tool_name(call: Any, keys: tuple[str, ...] = _NAME_KEYS) -> str:
    if isinstance(call, dict) and isinstance(call.get("function"), dict):
        return _tool_name(call["function"])
    names = (call.get(key) for key in keys) if isinstance(call, dict) else ()
    return next((name for name in names if isinstance(name, str)), "")
