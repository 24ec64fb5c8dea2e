"""How often each tool was called, how often it failed, and how long it took."""

from collections.abc import Iterable

import pandas as pd

from ..model.needs import Need, call_sums, needs
from ..model.records import Records
from ..tables.calls import tool_calls_table
from .grouping import group_keys, group_names, median_durations

COUNTED_STATUSES = {"errors": "error", "denied": "denied", "interrupted": "interrupted"}
_GROUPINGS = ("agent", "run", "day")


@needs(Need.ROWS_AND_ANSWERS, or_call_sums=True)
def tools_table(records: Records, *, by: str | Iterable[str] | None = None) -> pd.DataFrame:
    """Most called first. A denied or interrupted call is a call, and is not an error."""
    names, engine = group_names(() if by is None else by, _GROUPINGS), call_sums(records)
    table = engine.tools(records, names) if engine else _sums(tool_calls_table(records), names)
    table["error_rate"] = (table["errors"] / table["known"]).astype("Float64")
    columns = ["calls", "errors", "error_rate", "total_time", "median_time", "denied", "interrupted"]
    return table[columns].sort_values("calls", ascending=False, kind="stable")


def _sums(calls: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    keys = [*group_keys(calls, by, _GROUPINGS), calls["tool"]]
    flags = {name: (calls["status"] == each).astype("Int64") for name, each in COUNTED_STATUSES.items()}
    groups = calls.assign(**flags).groupby(keys, dropna=False)
    table = groups[list(flags)].sum(min_count=1)
    table["calls"] = groups.size().astype("int64")
    table["known"] = groups["status"].count()
    table["total_time"] = groups["duration"].sum(min_count=1).astype("timedelta64[us]")
    table["median_time"] = median_durations(calls["duration"], keys)
    return table
