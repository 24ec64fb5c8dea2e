"""Files that are compressed with gzip or Zstandard, which their first bytes tell."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import zstandard

SUFFIXES = (".gz", ".zst")
_GZIP, _ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
SIGNATURES = (_GZIP, _ZSTANDARD)


def is_zipped(file: io.BufferedReader) -> bool:
    return file.peek(4).startswith(SIGNATURES)


@contextmanager
def unzipping(file: io.BufferedReader) -> Iterator[io.BufferedIOBase]:
    """The content of a zipped file, from its start. Damage is raised as an ``OSError``."""
    file.seek(0)
    stream: Any
    faults: tuple[type[Exception], ...]
    if file.peek(4).startswith(_GZIP):
        stream, faults = gzip.GzipFile(fileobj=file), (EOFError, zlib.error)
    else:
        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
        faults = (zstandard.ZstdError,)
    try:
        with stream:
            yield stream
    except faults as error:
        raise OSError(str(error)) from error
