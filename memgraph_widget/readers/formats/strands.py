"""A session folder of Strands Agents: each agent's messages and state, or the results of a swarm or graph."""

import json
import re
from itertools import pairwise

from ...base.errors import MemoryGraphError
from ...base.markdown import fence
from ...model.builder import Delivery, Fields, RunBuilder
from ...model.records import Records
from ...model.schema import MODEL_CALLS
from ..input import Input, Reader
from ..options import Options
from ._chat_rows import content_text, parse_turn
from ._json_fields import Row, as_dict, as_word, object_in, scalars, time_in
from ._threads.thread import Call, Item, Said, Thread
from ._threads.writer import HUMAN, team_records
from ._usage import added, count

FORMAT = "strands"


def _detect(item: Input) -> bool:
    return item.folder is not None and Input.at(item.folder / "session.json").mentions("session_type")


def _read(item: Input, options: Options) -> Records:
    facts = scalars(object_in(item.open("session.json"), item.problems), "session_id")
    builder = item.builder(
        FORMAT, options, metadata=facts, records_tools=bool(_inside(item, "agents", "agent_*"))
    )
    for folder in _inside(item, "multi_agents", "multi_agent_*"):
        _write_team(builder, object_in(folder.open("multi_agent.json"), item.problems))
    threads = [_thread(builder, folder) for folder in _inside(item, "agents", "agent_*")]
    if not threads and not builder.events:
        causes = "".join(f"\n  {problem}" for problem in item.problems)
        raise MemoryGraphError(f"{item.name}: holds no agent of a Strands session.{causes}")
    if not threads:
        return builder.build()
    _find_parents(threads)
    return team_records(builder, sorted(threads, key=lambda each: each.parent is not None), "agent")


def _inside(item: Input, folder: str, pattern: str) -> list[Input]:
    found = item.open(folder)
    return found.children(pattern) if found else []


def _thread(builder: RunBuilder, folder: Input) -> Thread:
    saved = object_in(folder.open("agent.json"), folder.problems)
    id = as_word(saved.get("agent_id")) or folder.name.rpartition("/agent_")[2]
    thread = Thread(id, folder.name, agent=id)
    if state := as_dict(saved.get("state")):
        builder.memory(id, "working state", _as_markdown(state), since="end")
    files = _inside(folder, "messages", "message_*.json")
    for file in sorted(
        files, key=lambda each: [int(number) for number in re.findall(r"(\d+)\.json$", each.name)]
    ):
        row = object_in(file, folder.problems)
        message = as_dict(row.get("redact_message") or row.get("message"))
        time = time_in(row.get("created_at"), thread.problems, file.name, None)
        if (turn := parse_turn(0, message)) is None:
            continue
        for thought in turn.thoughts:
            thread.say("thought", time, thought)
        for result in turn.results:
            if call := thread.result(time, result.call_id, result.text):
                call.status = result.status
        thread.say("reply" if turn.role == "assistant" else "prompt", time, turn.text)
        for each in turn.calls:
            thread.call(time, each.id, each.tool, each.arguments)
        thread.unknown.update(turn.unused)
        metadata = as_dict(message.get("metadata"))
        if usage := as_dict(metadata.get("usage")):
            milliseconds = count(as_dict(metadata.get("metrics")).get("latencyMs"))
            thread.spend(time, **_tokens(usage), duration=milliseconds and milliseconds / 1000)
        if turn.role == "assistant":
            thread.end_turn()
    return thread


def _find_parents(threads: list[Thread]) -> None:
    """Nothing links an agent that is used as a tool to its caller, except that its prompt is an argument."""
    for child in threads:
        prompt = next(
            (each for each in child.items if isinstance(each, Said) and each.kind == "prompt"), None
        )
        for parent in threads:
            if (
                prompt
                and child.id not in (parent.id, parent.parent)
                and any(_asks(each, prompt) for each in parent.items)
            ):
                child.parent, child.parent_guessed_by = parent.id, "an agent's prompt is another's argument"


def _asks(item: Item, prompt: Said) -> bool:
    is_later = item.time and prompt.time and item.time > prompt.time
    return isinstance(item, Call) and not is_later and prompt.text in as_dict(item.arguments).values()


def _tokens(usage: Row) -> Fields:
    """Providers differ in whether the input includes cached tokens. The total shows which."""
    read, written = count(usage.get("cacheReadInputTokens")), count(usage.get("cacheWriteInputTokens"))
    given, output = count(usage.get("inputTokens")), count(usage.get("outputTokens"))
    is_inside = added([given, output]) == count(usage.get("totalTokens"))
    tokens = {"input_tokens": given if is_inside else added([given, read, written]), "output_tokens": output}
    return tokens | {"cache_read_tokens": read, "cache_write_tokens": written}


def _write_team(builder: RunBuilder, state: Row) -> None:
    """A swarm keeps the order of its handoffs, and of each agent only its last reply and its total."""
    results = {name: as_dict(each) for name, each in as_dict(state.get("node_results")).items()}
    listed = state.get("node_history") or state.get("execution_order")
    order = [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else list(results)
    person = builder.participant(HUMAN, kind="human")
    if order:
        builder.message(
            person, [Delivery(order[0], "structural")], text=content_text(state.get("current_task"))
        )
    is_swarm = state.get("type") == "swarm"
    for place, (agent, following) in enumerate(pairwise([*order, person])):
        result = results.get(agent, {}) if agent not in order[place + 1 :] else {}
        text = content_text(as_dict(as_dict(result.get("result")).get("message")).get("content"))
        is_handoff = is_swarm and following != person
        if not is_handoff:
            builder.rule("who ran next")
        to = Delivery(following, "stated" if is_handoff else "inferred")
        event = builder.message(agent, [to], act="handoff" if is_handoff else None, text=text)
        if usage := as_dict(result.get("accumulated_usage")):
            tokens = _tokens(usage)
            event.fields |= {name: tokens[name] for name in ("input_tokens", "output_tokens")}
            builder.row(MODEL_CALLS, **tokens, agent=agent, step=event.fields["step"], is_total=True)
    _check_total(builder, state, results)
    for agent, shared in as_dict(as_dict(state.get("context")).get("shared_context")).items():
        builder.memory(agent, "working state", _as_markdown(shared), title="shared context", since="end")


def _check_total(builder: RunBuilder, state: Row, results: dict[str, Row]) -> None:
    """An agent that ran twice has only its last result saved, so the team's total can be higher."""
    total = _tokens(as_dict(state.get("accumulated_usage")))["input_tokens"]
    own = added(_tokens(as_dict(each.get("accumulated_usage")))["input_tokens"] for each in results.values())
    if total and total != own:
        detail = f"the team states {total:,} input tokens, and its agents' last results {own or 0:,}"
        builder.problem("figures_disagree", f"{detail}; the results are used")


def _as_markdown(state: object) -> str:
    return fence(json.dumps(state, indent=2, ensure_ascii=False), "json")


READER = Reader(
    FORMAT,
    "a Strands session folder (session.json, agents/)",
    _detect,
    _read,
    signs=(),
    supplies=("messages", "times", "tool calls", "tokens", "memory"),
)
