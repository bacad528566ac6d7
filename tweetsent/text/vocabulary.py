"""Turn tokens into the ids that an embedding layer looks up."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from tweetsent.text.cleaning import MAX_CHARACTERS
from tweetsent.text.tokens import tokenize

PADDING, UNKNOWN = 0, 1
RESERVED = ("<pad>", "<unknown>")
MAX_TOKENS = 200


class TruncationWarning(UserWarning):
    """Some texts were longer than a model reads."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.count = count

    def __str__(self) -> str:
        return (
            f"Cut {self.count} text(s) to the first {MAX_TOKENS} tokens "
            f"or {MAX_CHARACTERS} characters."
        )


def tokenize_all(texts: Sequence[str], mode: str) -> list[list[str]]:
    """At most ``MAX_TOKENS`` tokens of each text, with a warning that counts the texts cut."""
    rows = [tokenize(text, mode) for text in texts]
    cut = [i for i, row in enumerate(rows) if len(row) > MAX_TOKENS or texts[i][MAX_CHARACTERS:]]
    for position in cut:
        del rows[position][MAX_TOKENS:]
    if cut:
        warnings.warn(TruncationWarning(len(cut)), stacklevel=2)
    return rows


def count_tokens(rows: Iterable[Iterable[str]]) -> dict[str, int]:
    """How often each token occurs, commonest first."""
    return dict(Counter(chain.from_iterable(rows)).most_common())


class Ragged:
    """Rows of ids of different lengths, padded only when a batch of them is taken."""

    def __init__(self, rows: Sequence[Sequence[str]], index: dict[str, int]) -> None:
        # An empty tweet reads as one unknown token: cuDNN refuses a row that is all padding.
        rows = [row or RESERVED[UNKNOWN:] for row in rows]
        self.lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.ids = np.fromiter(map(index.get, chain.from_iterable(rows), repeat(UNKNOWN)), np.int32)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: NDArray[np.integer] | slice) -> NDArray[np.int32]:
        lengths = self.lengths[rows, None]
        # Widths in steps of four keep down the number of shapes that a backend compiles.
        columns = np.arange(-(-lengths.max() // 4) * 4)
        ids = self.ids.take(self.starts[rows, None] + columns, mode="clip")
        return np.where(columns < lengths, ids, np.int32(PADDING))


def index_of(vocabulary: Sequence[str]) -> dict[str, int]:
    """Each entry's id, which is its position."""
    return {entry: position for position, entry in enumerate(vocabulary)}


def pad_ids(rows: Sequence[Sequence[str]], vocabulary: Sequence[str]) -> NDArray[np.int32]:
    """One zero-padded matrix of ids, for a vocabulary that starts with ``RESERVED``.

    >>> pad_ids([["good", "day"], ["good"]], [*RESERVED, "good"]).tolist()
    [[2, 1, 0, 0], [2, 0, 0, 0]]
    """
    return Ragged(rows, index_of(vocabulary))[:]
