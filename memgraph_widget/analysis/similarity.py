"""Finds nearly equal texts without comparing every pair.

Similarity is the Dice coefficient of two texts' sets of four-character pieces, which needs no word
boundaries and so suits any script. MinHash proposes pairs, and each pair is then measured in full.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..model.columns import NONE, Array

_PIECE = 4
_BIN_BITS = 6
_BINS = 1 << _BIN_BITS
_CHUNK_CHARACTERS, _CHUNK_PAIRS = 30_000, 4_000
"""Few enough that the arrays for a chunk stay in the processor's cache."""
_NEIGHBOURS = 4
_MOST_TRIES = 6
_MARGIN = 0.2
"""How far an estimate from the bins may fall short: over three standard errors."""
_MIX = np.uint64(0x9E3779B97F4A7C15)


def cluster(texts: Sequence[str], group: Array, threshold: float) -> tuple[Array, Array]:
    """For each text, the first text of its cluster, and how similar the two are.

    Only texts of one ``group``, which must be sorted, are joined. Each is measured against the first of
    the cluster, so a text that drifts a little each time does not chain unlike texts together.
    """
    leaders, similarity = list(range(len(texts))), np.ones(len(texts))
    pieces = [each for chunk in _chunks(texts) for each in _pieces(chunk)]
    candidates = _candidates(_signatures(pieces), group, threshold / (2 - threshold))
    for text in np.flatnonzero(candidates[:, 0] != NONE).tolist() if len(texts) else ():
        for leader in dict.fromkeys(leaders[other] for other in candidates[text].tolist() if other != NONE):
            mine, theirs = pieces[text], pieces[leader]
            shared = np.count_nonzero(theirs.take(theirs.searchsorted(mine), mode="clip") == mine)
            score = 2 * shared / (len(mine) + len(theirs))
            if score >= threshold:
                leaders[text], similarity[text] = leader, score
                break
    return np.array(leaders, np.int64), similarity


def _chunks(texts: Sequence[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for text in texts:
        plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
        chunk.append(f" {plain} ".ljust(_PIECE))
        size += len(chunk[-1])
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _pieces(texts: list[str]) -> list[Array]:
    """Each text's distinct pieces, as sorted 32-bit hashes."""
    characters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    owner = np.repeat(np.arange(len(texts), dtype=np.uint64), [len(text) for text in texts])
    count = len(characters) - _PIECE + 1
    hashes = np.zeros(count, np.uint64)
    for offset in range(_PIECE):
        hashes += characters[offset : offset + count]
        hashes *= _MIX
        hashes ^= hashes >> np.uint64(29)
    keys = owner[:count] << np.uint64(32) | hashes >> np.uint64(32)
    keys = np.sort(keys[owner[:count] == owner[_PIECE - 1 :]])
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    bounds = np.searchsorted(keys, np.arange(len(texts) + 1, dtype=np.uint64) << np.uint64(32))
    flat = keys.astype(np.uint32)
    return [flat[start:end] for start, end in pairwise(bounds.tolist())]


def _signatures(pieces: list[Array]) -> Array:
    """The least hash in each of the bins that the top bits make, cut to 16 bits; 0 for an empty bin."""
    signatures = np.zeros((len(pieces), _BINS), np.uint16)
    for start in range(0, len(pieces), 2000):
        batch = pieces[start : start + 2000]
        flat = np.concatenate(batch)
        cell = np.repeat(np.arange(start, start + len(batch)) * _BINS, [len(each) for each in batch])
        cell += flat >> (32 - _BIN_BITS)
        first = np.append(True, cell[1:] != cell[:-1])
        signatures.reshape(-1)[cell[first]] = flat[first].astype(np.uint16) | 1
    return signatures


def _candidates(signatures: Array, group: Array, jaccard: float) -> Array:
    """For each text the likeliest earlier ones, best first, and then ``NONE``."""
    size = len(signatures)
    best = np.full((size, _MOST_TRIES), NONE, np.int64)  # The estimate in thousandths * size + the text.
    for proposed in _proposals(signatures, group, jaccard):
        for start in range(0, len(proposed[0]), _CHUNK_PAIRS):
            text, other = (each[start : start + _CHUNK_PAIRS] for each in proposed)
            estimate = _estimates(signatures[text], signatures[other])
            likely = (estimate >= jaccard - _MARGIN) & (group[text] == group[other])
            text, entry = text[likely], (estimate[likely] * 1000).astype(np.int64) * size + other[likely]
            known = best[text]
            is_new = (known != entry[:, None]).all(1)
            best[text[is_new]] = np.sort(np.column_stack([known, entry])[is_new], axis=1)[:, :0:-1]
    return np.where(best < 0, NONE, best % max(size, 1))


def _estimates(one: Array, other: Array) -> Array:
    """For each pair of signatures: of the bins that either has filled, the share in which they agree."""
    empty = ((one | other) == 0).sum(1, dtype=np.uint8)
    shares: Array = ((one == other).sum(1, dtype=np.uint8) - empty) / (_BINS - empty)
    return shares


def _proposals(signatures: Array, group: Array, jaccard: float) -> Iterator[tuple[Array, Array]]:
    """Each text with the few before it, and with the latest that shares each band of its signature."""
    texts = np.arange(len(signatures))
    for distance in range(1, _NEIGHBOURS + 1):
        yield texts[distance:], texts[:-distance]
    # In a small group, every pair has been proposed by now.
    texts = texts[np.bincount(group)[group] > _NEIGHBOURS + 1]
    signatures, group = signatures[texts], group[texts]
    # Narrow bands catch loose matches; wide ones pick the close match out of a crowd from one template.
    for width in (4, 8, 16) if jaccard >= 0.7 else (2, 4, 16) if jaccard >= 0.35 else (1, 4, 16):
        for start in range(0, _BINS, width):
            key = group.astype(np.uint64)
            for column in signatures[:, start : start + width].T:
                key = key * _MIX + column
            order = np.argsort(key, kind="stable")
            same = key[order[1:]] == key[order[:-1]]
            yield texts[order[1:][same]], texts[order[:-1][same]]
