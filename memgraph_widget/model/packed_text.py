"""Long text that stays compressed until it is asked for.

Most of a coding agent's log is files and output that tools gave back, which counts and costs never look at.
The text is kept, and not its place in the log, since such programs delete their old logs.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
import zstandard
from numpy.typing import NDArray

_LEAST_CHARACTERS = 200
_BLOCK_BYTES = 1 << 16
"""Texts are compressed together, which is quicker and smaller. Asking for one decompresses this much."""
_LEVEL = 1


class PackedText(msgspec.Struct, eq=False, gc=False):
    """A cell of a text column. ``Columns`` gives it out as a string, so no other code meets one."""

    content: bytes | str
    """A compressed block, in which the text lies from ``start`` to ``end``, or else the text itself."""
    start: int
    end: int

    def unpack(self) -> str:
        """The string replaces the block, so that the tables that share this cell hold only one copy."""
        content = self.content
        if isinstance(content, bytes):
            data = _decompressed(content)[self.start : self.end]
            content = self.content = data.decode(errors="surrogatepass")
        return content


def pack(texts: NDArray[Any]) -> NDArray[Any]:
    """A column of text, with ``PackedText`` in place of each long one."""
    cells, compressor = texts.copy(), zstandard.ZstdCompressor(_LEVEL)
    for block in _blocks(texts.tolist()):
        # What zstandard returns still takes as much memory as the text did, so it is copied.
        content, start = bytes(memoryview(compressor.compress(b"".join(block.values())))), 0
        for row, data in block.items():
            cells[row] = PackedText(content, start, start + len(data))
            start += len(data)
    return cells


def unpacked(cell: object) -> object:
    return cell.unpack() if isinstance(cell, PackedText) else cell


def _blocks(texts: list[str | None]) -> Iterator[dict[int, bytes]]:
    """The long texts in UTF-8, by their rows. JSON can hold half of a surrogate pair, and so can these."""
    block: dict[int, bytes] = {}
    size = 0
    for row, text in enumerate(texts):
        if text and len(text) >= _LEAST_CHARACTERS:
            data = block[row] = text.encode(errors="surrogatepass")
            size += len(data)
            if size >= _BLOCK_BYTES:
                yield block
                block, size = {}, 0
    if block:
        yield block


@lru_cache(maxsize=4)
def _decompressed(block: bytes) -> bytes:
    return zstandard.decompress(block)
