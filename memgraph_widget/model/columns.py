"""Equal-length numpy columns. A column that was never filled is all null and takes no memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .packed_text import pack, unpacked
from .schema import NONE as NONE
from .schema import Table

Array = NDArray[Any]
_NULL_CODE = np.array([NONE], np.int32)


class Columns:
    """An immutable table. Its arrays are shared between snapshots, so never write to one."""

    def __init__(
        self,
        schema: Table,
        length: int = 0,
        arrays: Mapping[str, Any] | None = None,
        packed: Iterable[str] = (),
    ) -> None:
        """``packed`` names the columns that may have ``PackedText`` among their cells."""
        self.schema, self._length, self.packed = schema, length, frozenset(packed)
        self._unpacked: dict[str, Array] = {}
        self._arrays = {name: np.asarray(array, schema[name].dtype) for name, array in (arrays or {}).items()}

    def __len__(self) -> int:
        return self._length

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def __getitem__(self, name: str) -> Array:
        if name not in self.packed:
            return self._stored(name)
        if name not in self._unpacked:
            self._unpacked[name] = objects(map(unpacked, self._stored(name)))
        return self._unpacked[name]

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An earlier version pickled no packed text."""
        vars(self).update({"packed": frozenset(), **state})

    def at(self, name: str, rows: Array) -> Array:
        """The same as ``self[name][rows]``, but the text of other rows stays packed."""
        cells: Array = self._stored(name)[rows]
        return objects(map(unpacked, cells)) if name in self.packed else cells

    def with_packed(self, name: str, where: Array) -> Columns:
        """The same table, with the long texts of these rows compressed until they are asked for."""
        cells = self[name].copy()
        cells[where] = pack(cells[where])
        return Columns(self.schema, self._length, {**self._arrays, name: cells}, self.packed | {name})

    def _stored(self, name: str) -> Array:
        if name in self._arrays:
            return self._arrays[name]
        return np.broadcast_to(self.schema[name].one_null, self._length)

    def is_null(self, name: str) -> Array:
        values = self._stored(name)
        is_null: Array = values == NONE if values.dtype.kind == "i" else pd.isna(values)
        return is_null

    def take(self, rows: Array) -> Columns:
        arrays = {name: array[rows] for name, array in self._arrays.items()}
        return Columns(self.schema, len(rows), arrays, self.packed)

    def replace(self, **arrays: Any) -> Columns:
        return Columns(self.schema, self._length, {**self._arrays, **arrays}, self.packed - arrays.keys())

    def recode(self, **tables: Sequence[int] | Array) -> Columns:
        """Send each named column's codes through its table; nulls stay null."""
        return self.replace(
            **{name: np.concatenate((table, _NULL_CODE))[self[name]] for name, table in tables.items()}
        )

    def redirect(self, new_codes: Mapping[str, Array]) -> Columns:
        """Recode every reference. ``new_codes`` is keyed by a column's type, such as ``participant``."""
        columns = self.schema.items()
        return self.recode(**{name: new_codes[each.type] for name, each in columns if each.type in new_codes})

    def sorted_by(self, name: str) -> Columns:
        return self.take(np.argsort(self[name], kind="stable"))

    @staticmethod
    def concat(schema: Table, parts: Iterable[Columns]) -> Columns:
        filled = [part for part in parts if len(part)]
        if len(filled) == 1:
            return filled[0]
        names = [name for name in schema if any(name in part for part in filled)]
        arrays = {name: np.concatenate([Columns._stored(part, name) for part in filled]) for name in names}
        packed = {name for part in filled for name in part.packed}
        return Columns(schema, sum(map(len, filled)), arrays, packed)


class Codes(dict[Any, int]):
    """Gives each new value the next integer; ``None`` is always ``NONE``."""

    def __init__(self) -> None:
        super().__init__({None: NONE})

    def __missing__(self, value: object) -> int:
        code = self[value] = len(self) - 1
        return code

    def encode(self, values: Iterable[object]) -> Array:
        return np.fromiter(map(self.__getitem__, values), np.int32)

    def known(self) -> tuple[Any, ...]:
        """The values in the order of their codes."""
        return tuple(self)[1:]


def objects(values: Iterable[object]) -> Array:
    """A flat object array, also where the values are lists."""
    return np.fromiter(values, object)


def lookup(values: Iterable[object], codes: Array) -> Array:
    """The value of each code, and ``None`` for ``NONE``."""
    decoded: Array = objects([*values, None])[codes]
    return decoded
