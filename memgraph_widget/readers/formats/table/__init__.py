"""A table with a row for each message, or for each pair with a count: in a file or in memory."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ....base.errors import Problem
from ....model.records import Records, Run
from ....model.wiki import LINK_KINDS
from ...diagnosis import diagnose
from ...errors import InputError
from ...growth import is_worth_following
from ...input import Input, Reader, Tabular
from ...options import Options
from ...values import distinct_values
from .assemble import assemble, without_calls
from .calls import with_stated_calls
from .containers import find_table, frame_sheet, rows_sheet
from .fields import Fields
from .growing import GrowingTable, can_be_joined
from .names import candidates, has, lacking
from .sheet import Sheet


def has_columns(item: Input, options: Options, *roles: str) -> bool:
    """Whether the input is a table with a column for each role."""
    table = find_table(item, options.columns, options.sheet)
    return table is not None and has(table.columns, options.columns, *roles)


def shortfall(item: Input, options: Options) -> Problem | None:
    """What keeps the input from being a table of messages, if it is a table at all."""
    table = find_table(item, options.columns, options.sheet)
    return None if table is None else lacking(item.name, table.columns, options.columns)


def _detect(item: Input) -> bool:
    table = find_table(item, {})
    return table is not None and has(table.columns, {}, "sender", "recipient")


def _read(item: Input, options: Options) -> Records:
    table = find_table(item, options.columns, options.sheet)
    if table is None:
        fault = diagnose(item) if item.sheets is not None else None
        raise InputError(fault or Problem(item.name, None, "not_a_log", "holds no table"))
    if item.json is None:  # A title in brackets is not broken JSON.
        item.problems[:] = [problem for problem in item.problems if problem.cause != "invalid_json"]
    sheet = table.read()
    if _lists_wiki_links(sheet, options):
        detail = "lists links between pages, not messages. Pass kind=False to count them as messages"
        raise InputError(Problem(item.name, None, "not_a_log", detail))
    run, fields = Run(item.run, item.name if item.path else None, "table"), Fields(sheet, options)
    records = without_calls(fields, run, options)
    if table.read_more and is_worth_following(item) and can_be_joined(fields, records, options):
        item.continuation = GrowingTable(fields, records, run, options, table.read_more).read_on
    return with_stated_calls(records)


def _read_rows(name: str, rows: Any, run: Run, options: Options) -> Records:
    sheet = frame_sheet(name, rows) if isinstance(rows, pd.DataFrame) else rows_sheet(name, list(rows))
    if sheet.frame.empty:
        return Records(runs=(run,), problems=tuple(sheet.problems))
    return assemble(sheet, run, replace(options, is_chat=True))


def _lists_wiki_links(sheet: Sheet, options: Options) -> bool:
    """As ``graph.links`` does, whose source and target would pass for a sender and a recipient."""
    columns = sheet.columns
    kinds = candidates("kind", columns, options.columns)
    if len(kinds) != 1 or not len(sheet) or has(columns, options.columns, "text"):
        return False
    return all(kind in LINK_KINDS for kind in distinct_values(sheet[kinds[0]])[1] or [None])


READER = Reader(
    "table",
    "a DataFrame, CSV, TSV, JSON, JSON Lines, Parquet or Excel table with sender and recipient columns",
    _detect,
    _read,
    fallback=1,
    tabular=Tabular(has_columns, shortfall, _read_rows),
    takes_columns=True,
    supplies=("messages", "times", "tool calls", "tokens", "cost"),
)
