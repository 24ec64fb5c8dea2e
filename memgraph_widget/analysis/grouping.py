"""The ``by=`` of tables that sum calls."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..base.errors import not_one_of
from ..base.options import as_list
from ..model.columns import Array


def group_names(by: object, choices: Sequence[str]) -> list[str]:
    names = as_list(by)
    for name in names:
        if name not in choices:
            raise not_one_of("by=", name, choices)
    return list(dict.fromkeys(names))


def group_keys(calls: pd.DataFrame, by: object, choices: Sequence[str]) -> list[pd.Series]:
    """A column to group by for each name in ``by``. ``day`` is the day of the call in UTC."""
    columns = calls.assign(day=calls["time"].dt.floor("D"))
    return [columns[name] for name in group_names(by, choices)]


def median_durations(durations: Any, keys: Any) -> Array:
    """For each group, in order. pandas 2 would take an unknown duration for a very negative one."""
    micros = (durations / pd.Timedelta(microseconds=1)).groupby(keys, dropna=False).median()
    medians: Array = micros.to_numpy(float).astype("timedelta64[us]")
    return medians
