"""Transcripts that are no plain file: long events and retired sessions, which are packed with Zstandard."""

from pathlib import Path

import zstandard

from ....base.files import decode
from ....base.text import parse_json
from ...errors import unreadable
from ...jsonl import invalid_line
from ...limits import ANY_UNZIPPED_BYTES, MOST_EXPANSION
from .transcript import Transcript


def unpacked(data: bytes, transcript: Transcript, line: int | None = None) -> bytes:
    """What is damaged, or grows as a zip bomb does, gives nothing and is a problem of its transcript."""
    limit, whole = max(ANY_UNZIPPED_BYTES, MOST_EXPANSION * len(data)), bytearray()
    try:
        for chunk in zstandard.ZstdDecompressor().read_to_iter(data):
            whole += chunk
            if len(whole) > limit:
                raise ValueError(f"it grows to over {MOST_EXPANSION} times its size")
        if not whole:
            raise ValueError("it is empty or cut short")
    except (zstandard.ZstdError, ValueError) as error:
        transcript.thread.problem("unreadable", f"cannot be unpacked ({error}); it was skipped", line)
        return b""
    return bytes(whole)


def add_lines(transcript: Transcript, data: str | bytes, first: int = 1) -> None:
    text = decode(data)[0] if isinstance(data, bytes) else str(data)
    for number, line in enumerate(text.split("\n"), first):
        if line.strip():
            try:
                row = parse_json(line)
            except ValueError as error:
                transcript.thread.problems.append(invalid_line(transcript.name, number, error))
            else:
                transcript.add_line(row, number)


def read_archive(path: Path, name: str) -> Transcript:
    transcript = Transcript(name, path)
    try:
        add_lines(transcript, unpacked(path.read_bytes(), transcript))
    except OSError as error:
        transcript.thread.problems.append(unreadable(name, error))
    return transcript
