"""Decides which reader an input belongs to, or says why none will do."""

from functools import cached_property
from itertools import chain
from pathlib import Path

from ..base.errors import MemoryGraphError, OptionError, Problem
from .diagnosis import diagnose, unknown_agent_log
from .errors import InputError
from .first_look import first_looks
from .formats import readers, registered, tabular_format
from .input import Input, Reader, Tabular
from .options import Options


class Detector:
    """Chooses readers under one load's ``format=`` and options."""

    def __init__(self, format: str | None, options: Options) -> None:
        self._format, self.options = format, options
        _ = self.named  # An unknown format is refused at once.

    def __getstate__(self) -> dict[str, object]:
        """Readers are looked up anew, since another process may lack those that this one registered."""
        return {"_format": self._format, "options": self.options}

    @cached_property
    def named(self) -> Reader | None:
        format = self._format
        if format is not None and (not isinstance(format, str) or format not in self._readers):
            raise OptionError(
                f"Unknown format {format!r}. Choose from {', '.join(map(repr, self._readers))}."
            )
        return None if format is None else self._readers[format]

    @cached_property
    def _readers(self) -> dict[str, Reader]:
        return readers()

    @cached_property
    def _specific(self) -> list[Reader]:
        return [each for each in self._readers.values() if each.fallback is None]

    @cached_property
    def _generic(self) -> list[Reader]:
        generic = (each for each in self._readers.values() if each.fallback is not None)
        return sorted(generic, key=lambda each: each.fallback or 0)

    @cached_property
    def _table_reader(self) -> Reader:
        return tabular_format()[0]

    @cached_property
    def _table(self) -> Tabular:
        return tabular_format()[1]

    @property
    def _reads_tables(self) -> bool:
        return self.named in (None, self._table_reader)

    def recognise(self, item: Input) -> Reader | None:
        """The one reader that recognises the input. The first lines of a long file nearly always tell."""
        for look in () if self.options.columns else first_looks(item):
            if not (look.is_full_head or self.named) and self._fits(self._table_reader, look):
                continue  # Only the longer look can settle on a table, so the formats are asked once.
            reader = self._recognise(look, with_generic=look.is_full_head)
            if reader and (self.named or not reader.judges_whole):
                return reader
        return self._recognise(item, with_generic=True)

    def _recognise(self, item: Input, *, with_generic: bool) -> Reader | None:
        if self.named:
            if self.named.accepts and self.named.accepts(item):
                return self.named
            return self.named if self._fits(self.named, item) or self._has_named_columns(item) else None
        guarding = [each for each in self._specific if each.guards_folder] if item.is_folder else []
        guards = [each for each in guarding if self._fits(each, item)]
        fits = guards or [reader for reader in _possible(self._specific, item) if self._fits(reader, item)]
        fits = [reader for reader in fits if not any(each.includes == reader.format for each in fits)]
        # Naming columns says that it is a table, whatever else it looks like.
        if not any(each.format in registered for each in fits) and self._has_named_columns(item):
            return self._table_reader
        if len(fits) > 1:
            choices = " or ".join(f"format={reader.format!r}" for reader in fits)
            detail = f"fits more than one format. Choose with {choices}"
            raise InputError(Problem(item.name, None, "ambiguous_format", detail))
        if not with_generic:  # A longer look may yet show a specific format.
            return next(iter(fits), None)
        generic = (each for each in _possible(self._generic, item) if self._fits(each, item))
        if reader := next(chain(fits, generic), None):
            return reader
        is_chat = self.options.is_chat and self._table.has_columns(item, self.options, "sender", "text")
        return self._table_reader if is_chat else None

    def reader_for(self, item: Input, *, insist: bool) -> Reader:
        """As ``recognise``, but raises for none. With ``insist``, the named format is used regardless."""
        if reader := self.recognise(item):
            item.problems += _own_failures(item)
            return reader
        if self.named and insist and self.named.format in registered:
            return self.named
        fault = diagnose(item)
        broken = [each for each in (fault, *item.problems) if each and each.cause == "invalid_json"]
        if broken and item.json is None:
            raise InputError(broken[0])
        if self.named and insist:
            return self.named
        if fault := fault or next(iter(_own_failures(item)), None):
            raise InputError(fault)
        raise self._not_a_log(item)

    def is_side_folder(self, folder: Path) -> bool:
        """Whether a folder only holds further files of a log beside it, and so is no log itself."""
        tests = filter(None, (reader.is_side_folder for reader in self._readers.values()))
        return not self.named and any(test(folder) for test in tests)

    def hidden_in(self, folder: Path) -> list[str]:
        """The sources that lie in a folder's hidden folders, which a walk passes over."""
        tried = [self.named] if self.named else self._readers.values()
        try:
            return [path for each in tried if each.hidden_in for path in each.hidden_in(folder)]
        except OSError:  # The walk reports a folder that cannot be read.
            return []

    def looked_for(self) -> str:
        tried = [self.named] if self.named else self._readers.values()
        return " Looked for:" + "".join(f"\n  {reader.format}: {reader.looks_for}" for reader in tried)

    def _not_a_log(self, item: Input) -> InputError:
        failures = "".join(f"\n{line}" for line in item.detection_failures.values())
        shortfall = self._table.shortfall(item, self.options) if self._reads_tables else None
        is_unnamed = self.named is None and not self.options.columns
        has_ends = is_unnamed and any(
            self._table.has_columns(item, self.options, end) for end in ("sender", "recipient")
        )
        if is_unnamed and (log := unknown_agent_log(item)):
            # With a column for one end, it may be a table after all.
            may_be_table = has_ends and not isinstance(item.json, dict)
            advice = f" If it is a table: {shortfall.detail}." if shortfall and may_be_table else ""
            return InputError(log, advice + self.looked_for() + failures)
        if shortfall and not isinstance(item.json, dict):
            advice = self.looked_for() if isinstance(item.json, list) else ""
            return InputError(shortfall, advice + failures)
        detail = f"not in the format {self.named.format!r}" if self.named else "not a log in any known format"
        return InputError(Problem(item.name, None, "not_a_log", detail), self.looked_for() + failures)

    def _has_named_columns(self, item: Input) -> bool:
        columns = self.options.columns
        if not (self._reads_tables and columns):
            return False
        roles = [role for role, column in columns.items() if column is not False]
        needed = () if self.options.is_chat else ("recipient",)
        return self._table.has_columns(item, self.options, "sender", *roles, *needed)

    def _fits(self, reader: Reader, item: Input) -> bool:
        try:
            return reader.detect(item)
        except (MemoryGraphError, MemoryError):
            raise
        except Exception as error:  # One format's fault must not keep a file from the others.
            failure = f"detecting {reader.format} raised {type(error).__name__}: {error}"
            item.detection_failures[reader.format] = failure
            return False


def _possible(readers: list[Reader], item: Input) -> list[Reader]:
    if not item.may_be_text:
        return readers
    return [each for each in readers if each.signs is None or not item.quoted.isdisjoint(each.signs)]


def _own_failures(item: Input) -> list[Problem]:
    """A user's ``detect`` may raise to say no. When one of ours does, the format may have been missed."""
    failures = item.detection_failures.items()
    return [
        Problem(item.name, None, "reader_failed", why) for name, why in failures if name not in registered
    ]
