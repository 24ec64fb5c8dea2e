"""A column of times, in any usual spelling, as UTC. Day and month are never guessed."""

import re
from collections.abc import Hashable
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from ....model.columns import Array, objects
from ....model.times import all_to_stored
from .cells import BLANKS, texts
from .sheet import Sheet

_NEVER = np.datetime64("NaT", "us")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_CLOCK = re.compile(
    r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\b\.?)?"
    rf"\s*({'|'.join(_ZONES)})?\s*(?:([+-])(\d\d?):?(\d\d)?(?!\d))?",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\(.*\)|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(?:at|of)\b|(?<=\d)(?:st|nd|rd|th|t)\b"
)
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?")
_YEAR_FIRST = re.compile(r"\d\d-(0[1-9]|1[0-2])-([0-2]\d|3[01])(?!\d)")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE]\+?\d+)?")
_PLAIN_ISO = re.compile(
    r"(?:19|20)\d\d-\d\d-\d\d[T ](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-][01]\d:[0-5]\d)?"
)
_FEW_ROWS = 1000
_LONGEST = 120  # No date is longer, and the patterns are slow on long text.
_SMALLEST_EPOCH = 1e8  # 1973. Below it, a number is more likely a turn or the seconds since the start.
_SPREADSHEET_DAYS = (36526, 55153)  # The years 2000 to 2050.
_SPREADSHEET_DAY_OF_EPOCH = 25569


def is_clock(column: pd.Series) -> bool:
    """Whether the column has times of day only."""
    sample = [text.strip()[:_LONGEST] for text in texts(column.head(100)) if text]
    return bool(sample) and all(_CLOCK.fullmatch(text) for text in sample)


def times(sheet: Sheet, column: Hashable, day_first: bool | None, *, is_chosen: bool) -> Array | None:
    """The time of each row, or ``None`` if the column has no dates at all."""
    cells = sheet[column]
    if isinstance(cells, pd.Series):
        if isinstance(cells.dtype, pd.PeriodDtype):
            cells = cells.dt.start_time
        if cells.dtype.kind == "M":
            return _stored(pd.to_datetime(cells, utc=True))
    elif len(cells) <= _FEW_ROWS and (plain := _from_plain_iso(cells.tolist())) is not None:
        return plain
    codes, spelt = pd.factorize(texts(cells))
    spelt = objects(text.strip() for text in spelt)
    found = np.full(len(spelt), _NEVER)
    is_number = np.fromiter((bool(_NUMBER.fullmatch(text)) for text in spelt), bool)
    found[is_number] = _from_numbers(sheet, column, spelt[is_number], is_chosen)
    is_iso = ~is_number & np.fromiter((text[:4].isdecimal() for text in spelt), bool)
    if is_iso.any():
        found[is_iso] = _from_iso(spelt[is_iso])
    is_blank = np.zeros(len(spelt), bool)
    is_blank[np.isnat(found)] = [text.lower() in BLANKS for text in spelt[np.isnat(found)]]
    rest = np.isnat(found) & ~is_number & ~is_blank

    def per_row(marks: Array) -> Array:
        rows: Array = np.append(marks, False)[codes]
        return rows

    by_day, by_month = found.copy(), found.copy()
    if rest.any():
        by_day[rest], by_month[rest] = _both_readings(spelt[rest])
    if day_first is None:
        only_day, only_month = np.isnat(by_month) & ~np.isnat(by_day), np.isnat(by_day) & ~np.isnat(by_month)
        day_first = bool(only_day.any())
        if rest.any():
            sheet.verdicts[column, "day first"] = day_first
        doubtful = only_month if day_first else ~np.isnat(by_day) & (by_day != by_month) & ~only_month.any()
        if day_first and all(map(_YEAR_FIRST.match, spelt[rest])):
            detail = "could have the day or year first. Pass day_first=True, or write the years in full"
            raise sheet.refusal(per_row(rest), "ambiguous_date", detail, column)
        if doubtful.any():
            why = (
                "has the month first, but others the day"
                if day_first
                else "could have the day or month first"
            )
            detail = f"{why}. Say which with day_first=True or day_first=False"
            raise sheet.refusal(per_row(doubtful), "ambiguous_date", detail, column)
    found = by_day if day_first else by_month
    bad = np.isnat(found) & ~is_blank
    if bad.any() and np.isnat(found).all():
        detail = f"column {column!r} holds no dates (the first is {spelt[bad][0]!r:.40}), so times are empty"
        hint = (
            f"; time={column!r} reads it as seconds since 1970" if is_number.all() and not is_chosen else ""
        )
        sheet.note("bad_time", detail + hint)
        return None
    sheet.report(per_row(bad), "bad_time", "is not a time; it is left empty", column)
    result: Array = np.append(found, _NEVER)[codes]
    return result


def _stored(parsed: pd.Series) -> Array:
    return np.array(parsed.dt.tz_localize(None), "datetime64[us]")


def _from_plain_iso(cells: list[Any]) -> Array | None:
    """``None`` unless every cell has the usual spelling. For a few, pandas takes longer to set up."""
    if not all(type(cell) is str and _PLAIN_ISO.fullmatch(cell) for cell in cells):
        return None
    try:
        found = list(map(datetime.fromisoformat, cells))
    except ValueError:
        return None
    return all_to_stored([each if each.tzinfo else each.replace(tzinfo=UTC) for each in found])


def _from_iso(spelt: Array) -> Array:
    found = np.full(len(spelt), _NEVER)
    # The two kinds are parsed apart, since pandas 2 lends a time without an offset that of the one before it.
    has_offset = np.fromiter(("+" in text or text.rfind("-") > 9 for text in spelt), bool)
    for rows in (has_offset, ~has_offset):
        part = pd.Series(spelt[rows], dtype=object)
        found[rows] = _stored(pd.to_datetime(part, format="ISO8601", utc=True, errors="coerce"))
    return found


def _from_numbers(sheet: Sheet, column: Hashable, spelt: Array, is_chosen: bool) -> Array:
    if not len(spelt):
        return np.full(0, _NEVER)
    sheet.verdicts[column, "numbers"] = "compact dates"
    if all(_COMPACT.fullmatch(text) for text in spelt):
        return _from_iso(objects(f"{text[:8]}T{text[8:] or '000000'}" for text in spelt))
    values = np.array([float(text.replace(",", ".")) for text in spelt])
    sheet.verdicts[column, "numbers"] = "since 1970"
    if _SPREADSHEET_DAYS[0] <= values.min() and values.max() < _SPREADSHEET_DAYS[1]:
        sheet.verdicts[column, "numbers"] = "day numbers"
        sheet.note("spreadsheet_dates", f"column {column!r} was read as a spreadsheet's day numbers")
        values = np.round((values - _SPREADSHEET_DAY_OF_EPOCH) * 86400, 3)
    size = np.abs(values)
    # These are the ranges of ``model.times``: seconds, then milli-, micro- and nanoseconds.
    scale = np.select([size < 1e11, size < 1e14, size < 1e17], [1e6, 1e3, 1.0], 1e-3)
    usable = (size < 9e18) & (is_chosen | (size >= _SMALLEST_EPOCH))
    micros = np.round(np.where(usable, values, 0) * scale).astype(np.int64)
    return np.where(usable, micros.view("datetime64[us]"), _NEVER)


def _both_readings(spelt: Array) -> tuple[Array, Array]:
    """The times with the day first and with the month first. Each date and clock is parsed once."""
    days, clocks = [], []
    for text in (each if len(each) <= _LONGEST else "" for each in spelt):
        clock = _CLOCK.search(text)
        days.append(f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text)
        clocks.append(clock[0] if clock else "0:00")
    day_codes, day_texts = pd.factorize(objects(days))
    clock_codes, clock_texts = pd.factorize(objects(clocks))
    offsets = np.array([_since_midnight(text) for text in clock_texts], "timedelta64[us]")[clock_codes]
    by_day, by_month = (
        np.array([_day(text, day_first) for text in day_texts], "datetime64[us]")[day_codes] + offsets
        for day_first in (True, False)
    )
    return by_day, by_month


def _since_midnight(text: str) -> int | None:
    """Microseconds from midnight UTC."""
    clock = _CLOCK.match(text.lower())
    assert clock
    hour, minute, second, half, zone, sign, zone_hours, zone_minutes = clock.groups("")
    hours, seconds = int(hour), float(second.replace(",", ".") or 0)
    if hours > (12 if half else 24) or int(minute) > 59 or seconds >= 61:
        return None
    if half:
        hours = hours % 12 + (12 if half == "p" else 0)
    ahead = 60 * int(zone_hours or 0) + int(zone_minutes or 0)
    ahead = 60 * _ZONES.get(zone, 0) + (-ahead if sign == "-" else ahead)
    return round(((hours * 60 + int(minute) - ahead) * 60 + seconds) * 1e6)


def _day(text: str, day_first: bool) -> datetime | None:
    parts = re.findall(r"[a-z]+|\d+", _FILLER.sub(" ", text.lower()))
    words, digits = [part for part in parts if part.isalpha()], [part for part in parts if part.isdecimal()]
    if len(parts) != 3 or len(words) > 1:
        return None
    year = digits.pop(0 if len(digits[0]) == 4 else -1)
    try:
        if words:
            month, day = _MONTHS.index(words[0][:3]) + 1, int(digits[0])
        else:
            month, day = map(int, digits[::-1] if day_first and len(parts[0]) != 4 else digits)
        century = {4: 0, 2: 1900 if int(year) >= 69 else 2000}[len(year)]
        return datetime(century + int(year), month, day)
    except (KeyError, ValueError, OverflowError):
        return None
