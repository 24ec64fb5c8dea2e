"""Two sets of runs side by side, as means per run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..base.errors import OptionError
from ..model.columns import Array
from ..model.records import MESSAGE, TOOL_CALL, Records, tally
from ..tables.dtypes import counts, text
from .counts import pairs
from .counts_by_run import CountsInRuns, counts_in_runs
from .requests import Requests
from .run_counts import logs_tools, tool_calls_by_run, usage_by_run
from .usage import warn_of_missing_prices

_UNNAMED_TOOL = "(unnamed)"


@dataclass(frozen=True)
class ComparisonTables:
    """Each table has the two sides' means per run, ``difference`` (second less first), totals and n."""

    runs: pd.DataFrame
    """By measure."""
    agents: pd.DataFrame
    """By measure and id."""
    pairs: pd.DataFrame
    """Deliveries by sender and recipient."""
    tools: pd.DataFrame
    """Calls by tool."""


@dataclass(frozen=True)
class _Sums:
    total: pd.Series
    n: pd.Series
    """For each row, the number of runs that record it."""


def compare_tables(a: Records, b: Records, names: Sequence[str] = ("a", "b")) -> ComparisonTables:
    first, second = checked_names(names)
    sides = {first: a, second: b}
    by_run = {name: counts_in_runs(side) for name, side in sides.items()}
    ids = pd.Index(text(dict.fromkeys([*a.codes, *b.codes])), name="id")
    pair_totals = {
        name: pairs(side).set_index(["sender", "recipient"])["messages"] for name, side in sides.items()
    }
    tool_totals = {name: called_tools(side).value_counts() for name, side in sides.items()}
    runs_with_tools = {name: int(logs_tools(side).sum()) for name, side in sides.items()}
    return ComparisonTables(
        runs=_joined({name: _run_sums(side, by_run[name]) for name, side in sides.items()}, "Float64"),
        agents=_joined({name: _agent_sums(side, by_run[name], ids) for name, side in sides.items()}),
        pairs=_largest_change_first(pair_totals, {name: len(side.runs) for name, side in sides.items()}),
        tools=_largest_change_first(tool_totals, runs_with_tools),
    )


def checked_names(names: object, taken: Sequence[str] = ()) -> tuple[str, str]:
    """``taken`` are further columns of the tables, with which the names must not collide."""
    if isinstance(names, tuple | list) and len(names) == 2 and all(isinstance(n, str) and n for n in names):
        columns = [f"{prefix}{name}" for prefix in ("", "total_", "n_") for name in names]
        if len({*columns, "difference", *taken}) == len(columns) + 1 + len(taken):
            return names[0], names[1]
    raise OptionError(
        f"names= takes two different column names, such as ('failed', 'solved'); got {names!r}."
    )


def called_tools(records: Records) -> pd.Series:
    """The tool of each call."""
    tools = pd.Series(text(records.events["tool"][records.events["kind"] == TOOL_CALL]), name="tool")
    return tools.fillna(_UNNAMED_TOOL)


def _run_sums(records: Records, by_run: CountsInRuns) -> _Sums:
    per_run = measures_by_run(records, by_run)
    return _Sums(per_run.sum(), per_run.count())


def measures_by_run(records: Records, by_run: CountsInRuns) -> pd.DataFrame:
    events, size, requests = records.events, len(records.runs), Requests.of(records)
    warn_of_missing_prices(records)
    run, usage = events["run"], usage_by_run(records)

    def count_by_run(runs: Array) -> Array:
        return tally(runs, None, size)

    def of_agents(column: str) -> object:
        return by_run.present[column].groupby(by_run.run).sum(min_count=1).reindex(range(size)).array

    asked = count_by_run(run[requests.event])
    per_run = pd.DataFrame(
        {
            "messages": count_by_run(run[events["kind"] == MESSAGE]),
            "deliveries": count_by_run(records.per_delivery("run")),
            "speakers": count_by_run(by_run.run[by_run.present["written"] > 0]),
            "tool_calls": tool_calls_by_run(records),
            **{column: usage[column].array for column in ("input_tokens", "output_tokens", "cost")},
            "requests": counts(asked, ~requests.applies & (asked == 0)),
            "unanswered": requests.left_open(run[requests.event], requests.applies),
            "undelivered": of_agents("undelivered"),
            "unread": of_agents("unread"),
        }
    ).astype("Float64")
    per_run.columns = pd.Index(text(per_run.columns), name="measure")
    return per_run


def _agent_sums(records: Records, by_run: CountsInRuns, ids: pd.Index) -> _Sums:
    """An agent counts as 0 in each run that records the measure and that it was not in."""
    places = ids.get_indexer(pd.Index(text(records.codes)))[by_run.person]

    def by_agent(rows: pd.DataFrame) -> Array:
        return rows.groupby(places).sum().reindex(range(len(ids)), fill_value=0).to_numpy(np.int64)

    is_recorded = by_run.absent.notna()
    runs_absent = is_recorded.sum().to_numpy(np.int64) - by_agent(is_recorded.take(by_run.run))
    total, n = by_agent(by_run.present), by_agent(by_run.present.notna()) + runs_absent
    index = pd.MultiIndex.from_product([pd.Index(text(by_run.present.columns)), ids], names=["measure", "id"])
    return _Sums(pd.Series(total.T.ravel(), index), pd.Series(n.T.ravel(), index))


def _largest_change_first(totals: dict[str, pd.Series], n: dict[str, int]) -> pd.DataFrame:
    index = pd.concat(totals.values()).index.unique().sort_values()
    table = _joined(
        {
            name: _Sums(total.reindex(index, fill_value=0), pd.Series(n[name], index))
            for name, total in totals.items()
        }
    )
    return largest_first(table)


def largest_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("difference", key=abs, ascending=False, kind="stable")


def _joined(sides: dict[str, _Sums], total_dtype: str = "Int64") -> pd.DataFrame:
    totals = {name: sums.total.astype("Float64").mask(sums.n == 0) for name, sums in sides.items()}
    means = {name: totals[name] / sums.n.clip(lower=1) for name, sums in sides.items()}
    first, second = means.values()
    return pd.DataFrame(
        {
            **means,
            "difference": second - first,
            **{f"total_{name}": pd.Series(total, dtype=total_dtype) for name, total in totals.items()},
            **{f"n_{name}": sums.n.astype(np.int64) for name, sums in sides.items()},
        }
    )
