"""Turns a session's lines into events, all agents' together in the order of time."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from heapq import merge
from itertools import groupby
from operator import attrgetter, itemgetter

from ....model.builder import Delivery, Fields, RunBuilder
from ...options import Options
from ...progress import track_rows
from .._claude_results import SPAWN_TOOLS, SYNTHETIC, answer_in
from .._content_blocks import text_of
from .._json_fields import EARLIEST, Place, as_dict, as_word, scalars, time_in
from .lines import Block, Line, as_name
from .mail import Mail
from .markup import Notification, harness_tag, inside, notifications, teammate_blocks
from .outcomes import statuses
from .spending import Spending
from .team import Call, Team
from .threads import Session, Thread

HUMAN = "human"
_SESSION_KEYS = ("sessionId", "version", "cwd", "gitBranch", "slug", "teamName")
_SESSION_VALUES = attrgetter("session_id", "version", "cwd", "git_branch", "slug", "team_name")


class Writer:
    def __init__(self, builder: RunBuilder, session: Session, options: Options) -> None:
        self._builder, self._session, self._team = builder, session, Team(session)
        self._mail = Mail(builder, self._team, options)
        self._spending, self._statuses = Spending(builder, session, self._team), statuses(self._team)
        self._made: set[str] = set()

    def write(self) -> None:
        team = self._team
        self._describe()
        step_times: list[datetime] = []
        in_order = merge(*map(self._timed, team.threads), key=itemgetter(0))
        for latest, time, thread, line in track_rows(in_order, sum(len(each.lines) for each in team.threads)):
            place: Place = {"step": len(step_times), "time": time}
            if line.is_boundary:  # It is no event, so it takes no step of its own.
                self._spending.boundary(thread, line, place)
                continue
            step_times.append(latest)
            if line.kind == "assistant":
                self._assistant_line(thread, line, place)
            else:
                self._user_line(thread, line, place)
        self._mail.drop_repeats()
        self._spending.write_helpers(step_times)
        self._report_missing_children()
        self._spending.report_disagreements()

    def _report_missing_children(self) -> None:
        builder, team = self._builder, self._team
        for ended in dict.fromkeys(each for each in team.notifications if each.agent_count):
            launch = team.launch_of(ended.task_id, ended.call_id)
            if launch and (missing := ended.agent_count - len(team.workflow_children(launch))) > 0:
                detail = (
                    f"no transcript was found of {missing} of the {ended.agent_count} children of this "
                    "workflow, so their work is left out"
                )
                builder.problem("missing_child", detail, file=launch.line.file, line=launch.line.number)
        logged = {team.owner(thread) for thread in team.threads if thread.lines}
        for call in team.calls.values():
            if call.child and call.result is not None and not call.failed and call.child not in logged:
                logged.add(call.child)
                detail = f"no transcript of child {call.child} was found, so its own work is left out"
                builder.problem("missing_child", detail, file=call.line.file, line=call.line.number)

    def _describe(self) -> None:
        builder, session, team = self._builder, self._session, self._team
        facts: dict[str, object] = {}
        records = (line.fields for line in session.main.lines or team.threads[-1].lines)
        for values, _ in groupby(records, _SESSION_VALUES):  # They seldom change from line to line.
            facts.update(scalars(dict(zip(_SESSION_KEYS, values, strict=True))))
        facts |= self._spending.helper_totals()
        first = next((id for line in session.main.lines if not line.is_boundary and (id := line.uuid)), None)
        same_run = f"{builder.run.format}:{session.id}:{first}" if session.id and first else None
        builder.run = replace(builder.run, metadata=facts, fingerprint=same_run)
        for thread in team.threads:
            models = (as_word(line.message.model) for line in reversed(thread.lines))
            model = next((each for each in models if each and each != SYNTHETIC), None)
            if thread.lines:
                builder.participant(
                    team.owner(thread),
                    role=as_word(thread.meta.get("agentType")),
                    is_lead=thread is session.main and team.leads,
                    extras=({"model": model} if model else {}) | team.worktree_facts(thread) or None,
                )

    def _timed(self, thread: Thread) -> Iterator[tuple[datetime, datetime | None, Thread, Line]]:
        latest = EARLIEST
        for line in thread.lines:
            time = line.time or time_in(line.fields.timestamp, self._builder.problems, line.file, line.number)
            if time and time > latest:
                latest = time
            yield latest, time, thread, line

    @cached_property
    def _human(self) -> str:
        return self._builder.participant(HUMAN, kind="human")

    def _assistant_line(self, thread: Thread, line: Line, place: Place) -> None:
        builder, agent = self._builder, self._team.owner(thread)
        first = len(builder.events)
        for block in line.blocks:
            if block.type == "thinking" and as_word(block.thinking):
                builder.event("note", agent, **place, text=block.thinking)
        if line.text.strip():
            said: Fields = {**place, "source_id": line.uuid, "text": line.text}
            if line.message.model == SYNTHETIC:
                builder.event("protocol", agent, **said)
            elif thread is self._session.main and self._team.leads:
                builder.message(agent, [Delivery(self._human, "structural")], **said)
            else:
                builder.event("note", agent, **said)
        for block in line.blocks:
            if block.type in ("tool_use", "server_tool_use"):
                self._call(agent, block, place)
            elif str(block.type).endswith("_tool_result"):
                self._result(agent, block, block.content, place)
        if spent := self._spending.reply(line, place, has_events=len(builder.events) > first):
            if len(builder.events) == first:
                builder.event("note", agent, **place, source_id=line.uuid, text=line.text)
            builder.events[first].fields.update(spent)

    def _call(self, agent: str, block: Block, place: Place) -> None:
        id = as_word(block.id)
        if id in self._made:
            return
        if id:
            self._made.add(id)
        call = self._team.calls.get(id or "")
        tool = as_name(block.name)
        event = self._builder.event("tool_call", agent, **place, source_id=id, tool=tool, text=block.input)
        if id in self._statuses:
            self._builder.tool_outcome(event, self._statuses[id])
        if call and call.tool in SPAWN_TOOLS:
            self._mail.delegate(agent, call, place)
        elif call and call.tool == "SendMessage":
            self._mail.send(agent, call, place)

    def _result(self, agent: str, block: Block, content: object, place: Place) -> None:
        id = as_word(block.tool_use_id)
        call = self._team.calls.get(id or "")
        id, tool = (call.id, call.tool) if call else (id, None)  # The call's own strings take no more memory.
        self._builder.event("tool_result", agent, **place, reply_to=id, tool=tool, text=content)
        if call and not call.failed and (call.child or "task" in call.outcome):
            self._answer_in(call, place)

    def _user_line(self, thread: Thread, line: Line, place: Place) -> None:
        builder, agent = self._builder, self._team.owner(thread)
        results = [block for block in line.blocks if block.type == "tool_result"]
        for block in results:
            self._result(agent, block, text_of(block.content), place)
        if not line.text.strip():
            return
        if line.fields.is_compact_summary:
            builder.memory(agent, "summary", line.text, writer=agent)
            self._notice(agent, "compaction", line.text, place)
            self._spending.summary(thread, line, place)
        elif not harness_tag(line.text) and (blocks := teammate_blocks(line.text)):
            for each in blocks:
                self._mail.receive(agent, each, place)
        elif line.fields.is_meta or results:
            self._notice(agent, "context", line.text, place)
        else:
            self._typed(thread, line, place)

    def _typed(self, thread: Thread, line: Line, place: Place) -> None:
        """The person's words or a child's prompt, among whatever Claude Code added to them."""
        builder, team, agent = self._builder, self._team, self._team.owner(thread)
        words = []
        for text in filter(None, (block.words for block in line.blocks)):
            tag = harness_tag(text)
            if tag in ("command-name", "command-message") and (arguments := inside(text, "command-args")):
                words.append(f"{inside(text, 'command-name') or ''} {arguments}")
            elif tag:
                self._notice(agent, tag, text, place)
                for notification in notifications(text):
                    self._task_ended(notification, place)
            else:
                words.append(text)
        said = Fields(step=place["step"], time=place["time"], source_id=line.uuid, text="\n\n".join(words))
        if not words:
            return
        if line.fields.is_sidechain is not True and (thread.id is None or line is not thread.opening):
            builder.message(self._human, [Delivery(agent, "structural", addressed=True)], **said)
        elif line is not thread.opening:
            self._notice(agent, "prompt", "\n\n".join(words), place)
        elif launch := team.launch_of(thread.workflow):
            caller = next(each for each in team.threads if launch.line in each.lines)
            self._mail.delegate_in_workflow(team.owner(caller), agent, line.text, said)
        elif not team.is_linked(thread):
            builder.rule("child of the session, caller not logged")
            builder.memory(agent, "instructions", line.text)
            builder.message(team.main, [Delivery(agent, "inferred")], **said).fields["act"] = "request"

    def _task_ended(self, ended: Notification, place: Place) -> None:
        """Only a task that completed has answered. A workflow's children answer with their last words."""
        team = self._team
        if ended.status not in (None, "completed"):
            return
        if ended.task_id and ended.result:
            self._mail.answer(team.resolve(ended.task_id), ended.result, place)
        launch = team.launch_of(ended.task_id, ended.call_id)
        for child in team.workflow_children(launch) if launch else ():
            for last in child.lines[-1:]:
                if last.kind == "assistant" and last.text and last.message.model != SYNTHETIC:
                    self._mail.answer(team.owner(child), last.text, place)

    def _notice(self, agent: str, act: str, text: str, place: Place) -> None:
        self._builder.event("protocol", None, **place, to=agent, act=act, text=text)

    def _answer_in(self, call: Call, place: Place) -> None:
        task = as_dict(call.outcome.get("task"))
        if call.child and not call.returned_at_once:
            text = answer_in(call.result or "", call.outcome)
            self._mail.answer(call.child, text, place, call)
        elif task.get("status") == "completed" and as_word(task.get("result")):
            self._mail.answer(self._team.resolve(str(task.get("task_id"))), task["result"], place)
