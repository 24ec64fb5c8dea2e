"""An ``.eval`` file: a zip with a header, and JSON for each sample in one member or in a folder of chunks."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from zstandard import ZstdDecompressor, ZstdError

from ....base.errors import Problem
from ....base.text import parse_json
from ...errors import InputError
from ...input import Input
from ...limits import check_unzipped
from .._json_fields import Row, as_dict

_ZIP, _ZSTANDARD = b"PK\x03\x04", 93
_HEADER, _START = "header.json", "_journal/start.json"
_SAMPLE = re.compile(r"(samples/.+_epoch_\d+)(?:\.json|/sample\.json)")
_CHUNK = re.compile(r"(samples/.+_epoch_\d+/(?:messages|events|attachments))/(\d+)\.json")
_LOCAL_HEADER = struct.Struct("<26xHH")
"""What stands before a member's data. It ends with the lengths of the name and the extras that follow."""


def is_archive(item: Input) -> bool:
    """By the names of members, which are not compressed. A log that was cut short still has its first."""
    if item.path is None or not item.head.startswith(_ZIP):
        return False
    if item.head.startswith(_START.encode(), _LOCAL_HEADER.size):
        return True
    try:
        with ZipFile(item.path) as archive:
            names = set(archive.namelist())
    except BadZipFile:
        return False
    return _START in names or names >= {_HEADER, "summaries.json"}


@contextmanager
def opened(item: Input) -> Iterator["Archive"]:
    assert item.path is not None
    with item.path.open("rb") as file:
        try:
            archive = ZipFile(file)
        except BadZipFile as error:
            detail = f"is an Inspect log that is damaged, or is being written ({error})"
            raise InputError(Problem(item.name, None, "damaged", detail)) from error
        with archive:
            yield Archive(item, file, archive)


class Archive:
    def __init__(self, item: Input, file: BinaryIO, archive: ZipFile) -> None:
        self._item, self._file, self._archive = item, file, archive
        self._members = {each.filename: each for each in archive.infolist()}  # Of one name, the last counts.
        unzipped = sum(each.file_size for each in self._members.values())
        advice = "If you trust it, convert it with `inspect log convert --to json`"
        check_unzipped(item.name, unzipped, file.seek(0, io.SEEK_END), advice)
        self._chunks: dict[str, dict[int, str]] = {}
        for chunk in filter(None, map(_CHUNK.fullmatch, self._members)):
            self._chunks.setdefault(chunk[1], {})[int(chunk[2])] = chunk[0]

    def header(self) -> Row:
        """A log that is not finished has only what was known at its start."""
        return as_dict(self._json(_HEADER if _HEADER in self._members else _START))

    def samples(self) -> Iterator[object]:
        """One at a time, since a log may hold thousands. A damaged one is reported and left out."""
        for name in filter(None, map(_SAMPLE.fullmatch, self._members)):
            try:
                yield self._joined(name[1]) if name[0].endswith("/sample.json") else self._json(name[0])
            except InputError as error:
                if error.problem.cause != "damaged":
                    raise
                self._item.problems.append(error.problem)

    def _joined(self, folder: str) -> Row:
        sample = as_dict(self._json(f"{folder}/sample.json"))
        if f"{folder}/metadata.json" in self._members:
            sample["metadata"] = self._json(f"{folder}/metadata.json")
        attachments = self._sequence(f"{folder}/attachments")
        return sample | {
            "events": self._sequence(f"{folder}/events"),
            "message_pool": self._sequence(f"{folder}/messages"),
            "attachments": {str(place): each for place, each in enumerate(attachments)},
        }

    def _sequence(self, folder: str) -> list[Any]:
        chunks = (self._json(name) for _, name in sorted(self._chunks.get(folder, {}).items()))
        return [each for chunk in chunks if isinstance(chunk, list) for each in chunk]

    def _json(self, name: str) -> Any:
        try:
            return parse_json(self._bytes(self._members[name]).decode())
        except (BadZipFile, EOFError, KeyError, RuntimeError, ValueError, struct.error, zlib.error) as error:
            raise InputError(
                Problem(self._item.name, None, "damaged", f"{name} cannot be read ({error})")
            ) from error

    def _bytes(self, member: ZipInfo) -> bytes:
        """No more than its stated size is unpacked, since that is what the limit was checked against."""
        if member.compress_type == _ZSTANDARD:
            return self._zstandard_bytes(member)
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile(f"Inspect does not use the compression method {member.compress_type}")
        with self._archive.open(member) as file:
            return file.read(member.file_size)

    def _zstandard_bytes(self, member: ZipInfo) -> bytes:
        """Inspect writes a large member as several frames, of which ``zipfile`` would read only the first."""
        self._file.seek(member.header_offset)
        self._file.seek(sum(_LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
        try:
            frames = ZstdDecompressor().stream_reader(self._file, read_across_frames=True, closefd=False)
            data = frames.read(member.file_size)
        except ZstdError as error:
            raise BadZipFile(error) from error
        if zlib.crc32(data) != member.CRC:
            raise BadZipFile("its checksum is wrong")
        return data
