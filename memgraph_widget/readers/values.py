"""What a user's cell means as text, as an id or as yes and no."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, time
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from ..model.columns import Array, objects

Cells = pd.Series | Array
"""A column of a table. As an array it holds objects."""
_FEW_CELLS = 200
_FLOAT_TAIL = re.compile(r"-?(0|[1-9]\d*)\.0")
_YES, _NO = ("true", "yes", "y", "t", "1"), ("false", "no", "n", "f", "0")
_FLAGS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_LISTS = (list, tuple, set, frozenset, np.ndarray)


def is_null(value: object) -> bool:
    return value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and value != value)


def as_text(value: object) -> str | None:
    if isinstance(value, str) and not isinstance(value, Enum):
        return value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if is_null(value):
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, Enum):
        return as_text(value.value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return as_json(value) if isinstance(value, dict | list) else str(value)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def as_id(value: object) -> str | None:
    if isinstance(value, Mapping):
        value = next((value[key] for key in ("id", "name") if value.get(key) is not None), value)
    return (as_text(value) or "").strip() or None


def flag(value: object) -> bool | None:
    return _FLAGS.get((as_id(value) or "").lower().removesuffix(".0"))


def distinct_values(column: Cells) -> tuple[Array, list[Any]]:
    """A code for each cell, -1 for a null, and the value of each code. Lists become tuples."""
    if isinstance(column, np.ndarray) and len(column) <= _FEW_CELLS:
        cells = column.tolist()
        if set(map(type, cells)) in ({str}, {int}):  # A dict is quicker to set up than pandas is.
            known = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
            return np.array([known[cell] for cell in cells]), list(known)
    try:
        codes, values = pd.factorize(column)
    except (TypeError, NotImplementedError):
        codes, values = pd.factorize(pd.Series(objects(map(_hashable, column)), dtype=object))
    return codes, values.tolist()


def _hashable(value: object) -> object:
    if isinstance(value, _LISTS):
        return tuple(map(as_id, sorted(value, key=str) if isinstance(value, set | frozenset) else value))
    return as_id(value) if isinstance(value, Mapping) else value


def ids(column: Cells) -> tuple[Array, list[str | None]]:
    """As ``distinct_values``, with each value as an id."""
    codes, values = distinct_values(column)
    names = [(value.strip() or None) if type(value) is str else as_id(value) for value in values]
    return codes, without_float_tails(names)


def without_float_tails(names: Sequence[str | None], keep: Collection[str] = ()) -> list[str | None]:
    """``1.0`` as ``1`` if every id is like it: a column of whole numbers with a gap is saved that way."""
    if all(name is None or (_FLOAT_TAIL.fullmatch(name) and name not in keep) for name in names):
        return [name and name[:-2] for name in names]
    return list(names)
