"""Rows of ids of different lengths, padded only when a batch of them is taken."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tweetsent.text.vocabulary import PADDING


class Ragged:
    """``ids`` holds the rows end to end. Row i has ``lengths[i]`` and is padded to ``widths[i]``.

    Indexing gives the chosen rows as one matrix, as wide as the widest of them. A row that is
    longer than that is cut.
    """

    def __init__(
        self, ids: NDArray[np.int32], lengths: NDArray[np.int64], widths: NDArray[np.int64]
    ) -> None:
        self.ids, self.lengths, self.widths = ids, lengths, widths
        self.starts = np.cumsum(lengths) - lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: NDArray[np.integer] | slice) -> NDArray[np.int32]:
        columns = np.arange(self.widths[rows].max(initial=0))
        ids = self.ids.take(self.starts[rows, None] + columns, mode="clip")
        return np.where(columns < self.lengths[rows, None], ids, np.int32(PADDING))


def equal_widths(
    widths: Sequence[NDArray[np.integer]],
    positions: int,
    most: int = sys.maxsize,
    few_sizes: bool = False,
) -> Iterator[NDArray[np.integer]]:
    """Batches of rows that agree in every input's width, within ``positions`` and ``most`` rows.

    With ``few_sizes``, a batch that is not full repeats rows to reach 2, 3, 4, 6, 8, 12 and so on.
    """
    table = np.array(widths)
    order = np.lexsort(table)
    for rows in np.split(order, np.flatnonzero(np.diff(table[:, order]).any(axis=0)) + 1):
        size = max(1, min(most, positions // table[:, rows[0]].max()))
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            if few_sizes and len(batch) < size:
                step = 2 ** max(len(batch).bit_length() - 2, 0)
                batch = np.resize(batch, min(size, -(-len(batch) // step) * step))
            yield batch
