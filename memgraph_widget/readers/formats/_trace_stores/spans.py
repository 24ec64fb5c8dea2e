"""Reads a store's spans. Many arrived by OpenTelemetry, so its vocabulary is read first and then added to."""

from collections import Counter
from dataclasses import dataclass, field

from ....base.words import counted
from ...input import Input
from .._chat_rows import Turn
from .._json_fields import EARLIEST, Row, as_dict, as_word
from .._outcomes import gravest, status_in
from .._traces.span import Span
from .._traces.text import prose, task_in
from ..otel.containers import RawSpan
from ..otel.vocabulary import interpret
from .payloads import reply_turns, request_turns
from .pipelines import follow_quoted_answers

_KINDS = {"agent": "AGENT", "tool": "TOOL", "model": "LLM"}
_ANSWER_TOOL = "final_result"
"""Pydantic AI has a model give a structured answer as the arguments of this tool, which never runs."""


@dataclass(eq=False)
class Stored:
    """A span as a store has it."""

    raw: RawSpan
    type: str
    """The store's own word for it."""
    kind: str | None
    """``agent``, ``tool`` or ``model``, if its type is one of them."""
    input: object
    output: object
    model: str | None
    tokens: Row
    """By the columns of ``MODEL_CALLS``."""
    cost: object
    heard: list[Turn] = field(default_factory=list)
    said: list[Turn] = field(default_factory=list)


def spans_of_trace(members: list[Stored], item: Input, unused: Counter[str]) -> list[Span]:
    """What could not be used is counted in ``unused``."""
    found = dict(zip(interpret(map(_with_attributes, members), item), members, strict=True))
    for span, each in found.items():
        _set_text(span, each, unused)
    follow_quoted_answers(list(found))
    spans = [*found, *_untraced_calls(found, unused)]
    _count_unread(found, unused)
    _check_parents(list(found), item)
    return spans


def _with_attributes(stored: Stored) -> RawSpan:
    """The store's figures replace those of the attributes, since they are what its users see."""
    attributes = dict(stored.raw.attributes)
    # Older versions of the stores give an agent or a tool the type of a plain span.
    is_agent = "gen_ai.agent.name" in attributes and "pydantic_ai.all_messages" in attributes
    is_tool = "gen_ai.tool.name" in attributes or _is_tool_message(stored.output)
    kind = stored.kind or ("tool" if is_tool else "agent" if is_agent else "")
    attributes.setdefault("openinference.span.kind", _KINDS.get(kind))
    if kind == "tool" and stored.input is not None:
        attributes["gen_ai.tool.call.arguments"] = stored.input
    stated = {
        "gen_ai.response.model": stored.model,
        "gen_ai.usage.input_tokens": stored.tokens.get("input_tokens"),
        "gen_ai.usage.output_tokens": stored.tokens.get("output_tokens"),
        "gen_ai.usage.cache_read.input_tokens": stored.tokens.get("cache_read_tokens"),
        "gen_ai.usage.cache_creation.input_tokens": stored.tokens.get("cache_write_tokens"),
        "llm.cost.total": stored.cost,
    }
    attributes |= {key: value for key, value in stated.items() if value is not None}
    return stored.raw._replace(attributes=attributes)


def _is_tool_message(value: object) -> bool:
    """LangChain wraps a tool's result in one."""
    return as_dict(value).get("type") == "tool" and "tool_call_id" in as_dict(value)


def _set_text(span: Span, stored: Stored, unused: Counter[str]) -> None:
    if span.kind == "tool":
        _set_call(span, stored)
    if span.kind not in ("agent", "model"):
        return
    heard, said = stored.heard, stored.said = request_turns(stored.input), reply_turns(stored.output)
    instructions = [turn.text for turn in heard if turn.role == "system"]
    span.instructions = span.instructions or prose(instructions)
    span.input = _last_words(heard, "user") or span.input
    span.output = _last_words(said, "assistant") or span.output
    if not said and stored.output:  # It is a structured answer.
        span.output = span.output or task_in(stored.output)
    if span.kind == "agent":
        span.input = span.input or (None if heard or not stored.input else task_in(stored.input))
        return
    answers = (call.arguments for turn in said for call in turn.calls if call.tool == _ANSWER_TOOL)
    span.output = span.output or prose(next(answers, None))
    span.thinking = span.thinking or prose([thought for turn in said for thought in turn.thoughts])
    unused.update(what for turn in said for what in turn.unused)
    if stored.input and not (heard or span.input):
        unused["a request to a model in an unknown shape"] += 1
    if sum(turn.has_text for turn in said if turn.role == "assistant") > 1:
        unused["all but the last of several replies to one request"] += 1


def _last_words(turns: list[Turn], role: str) -> str | None:
    return next((turn.text for turn in reversed(turns) if turn.role == role and turn.has_text), None)


def _set_call(span: Span, stored: Stored) -> None:
    if span.hands_to and span.input is None:
        return
    if _is_tool_message(stored.output):
        message = as_dict(stored.output)
        span.output, span.call_id = message.get("content"), as_word(message["tool_call_id"]) or span.call_id
        span.status = gravest(span.status, status_in(message))
    elif stored.output is not None:
        span.output = stored.output


def _untraced_calls(found: dict[Span, Stored], unused: Counter[str]) -> list[Span]:
    """Where only the model's client was traced, a reply has the call, and the next request its result."""
    models = sorted((span for span in found if span.kind == "model"), key=lambda span: span.start or EARLIEST)
    asked = {
        call.id or f"{span.id}/{place}": (call, span)
        for span in models
        for place, call in enumerate(call for turn in found[span].said for call in turn.calls)
        if call.tool != _ANSWER_TOOL
    }
    spans = []
    # A tool's span may have another name than its call, so the two sources are never mixed.
    traced = sum(span.kind == "tool" for span in found)
    if not traced:
        heard = (turn for span in models for turn in found[span].heard)
        results = {result.call_id: result for turn in heard for result in turn.results}
        for id, (call, model) in asked.items():
            if result := results.get(id):
                span = Span(f"{model.id}/{id}", model.trace, model.parent_id, "tool", call.tool or "tool")
                span.call_id, span.input, span.output = id, call.arguments, result.text or ""
                span.status, span.start = result.status, model.end
                span.agent, span.service = model.agent, model.service
                spans.append(span)
    if (missing := len(asked) - traced - len(spans)) > 0:
        unused["a call that a model asked for, with no record that it ran"] += missing
    return spans


def _count_unread(found: dict[Span, Stored], unused: Counter[str]) -> None:
    """A span that holds others passes on what they give, and LangChain's own steps pass on its state."""
    parents = {span.parent_id for span in found}
    for span, stored in found.items():
        is_step = span.id in parents or (span.langchain and stored.type != "RETRIEVER")
        if span.kind == "other" and not is_step and (stored.input or stored.output):
            unused[f"the input and output of a span of the type {stored.type!r:.40}"] += 1


def _check_parents(spans: list[Span], item: Input) -> None:
    """A root may name a parent in another program. A call or a graph's node that does has lost its own."""
    ids = {span.id for span in spans} | {None}
    inner = (span for span in spans if span.kind in ("tool", "model") or "langgraph_node" in span.langchain)
    if orphans := [span for span in inner if span.parent_id not in ids]:
        where = f"{counted(len(orphans), 'span')} of trace {orphans[0].trace}"
        detail = f"the parent of {where} is not here, so the trace may be incomplete"
        item.problem("missing_parent", detail, orphans[0].line)


def root_columns(members: list[Stored]) -> Row:
    """What the whole program was given, and what it returned."""
    roots = [each for each in members if each.raw.parent is None and each.kind != "model"]
    if len(roots) != 1:
        return {}
    texts = {
        "input": _last_words(request_turns(roots[0].input), "user") or task_in(roots[0].input),
        "output": _last_words(reply_turns(roots[0].output), "assistant") or task_in(roots[0].output),
    }
    return {name: text for name, text in texts.items() if text}
