"""Turn tweets into the rows of ids that an embedding layer looks up."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from tweetsent.features.base import TextTransformer
from tweetsent.features.ragged import Ragged
from tweetsent.features.vectors import MEAN_NORM, WordVectors, load_vectors
from tweetsent.text.checks import as_texts
from tweetsent.text.cleaning import MAX_CHARACTERS
from tweetsent.text.pos import TAGS, tag
from tweetsent.text.vocabulary import (
    PADDING,
    RESERVED,
    UNKNOWN,
    TruncationWarning,
    count_tokens,
    index_of,
    tokenize_all,
)

# Together these keep a saved ensemble of two fine-tuned networks under 80 MB.
MAX_TRAINING_WORDS = 40_000
COMMON_WORDS = 40_000
LONGEST_ROW = 8192


class Ids(TextTransformer):
    """What the id transformers share. ``vocabulary_`` maps each symbol to its id.

    Id 0 is padding and id 1 an unknown symbol. Rows are padded to at least ``min_length``, and cut
    at ``max_length`` with a ``TruncationWarning``.
    """

    size_name: str  # The builder's argument that takes the size of the vocabulary.
    width_step = 4  # Batch widths in steps keep down the number of shapes that a backend compiles.
    min_length: int
    max_length: int | None
    vocabulary_: dict[str, int]

    def _symbols(self, texts: list[str]) -> Sequence[Sequence[str]]:
        raise NotImplementedError

    def _look_up(self, texts: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The texts' ids end to end, and how many each text has."""
        # An empty tweet reads as one unknown symbol: cuDNN refuses a row that is all padding.
        rows = [row or RESERVED[UNKNOWN:] for row in self._symbols(texts)]
        ids = map(self.vocabulary_.get, chain.from_iterable(rows), repeat(UNKNOWN))
        return np.fromiter(ids, np.int32), np.fromiter(map(len, rows), np.int64, len(rows))

    def encode(self, texts: Iterable[str], width_step: int | None = None) -> Ragged:
        """The rows of ``transform``, kept unpadded until a batch of them is taken."""
        check_is_fitted(self)
        longest = LONGEST_ROW if self.max_length is None else self.max_length
        check_scalar(longest, "max_length", Integral, min_val=1, max_val=LONGEST_ROW)
        check_scalar(self.min_length, "min_length", Integral, min_val=1, max_val=longest)
        ids, lengths = self._look_up(as_texts(texts))
        if cut := int((lengths > longest).sum()):
            warnings.warn(TruncationWarning(cut, f"{longest} ids"), stacklevel=2)
        step = width_step or self.width_step
        return Ragged(ids, lengths, np.clip(-(-lengths // step) * step, self.min_length, longest))

    def transform(self, texts: Iterable[str]) -> NDArray[np.int32]:
        """A row of ids for each text, padded on the right with 0 to the longest one's length."""
        return self.encode(texts, width_step=1)[:]

    def characters_read(self, text: str) -> int:
        """How much of the start of a text has ids."""
        most = min(len(text), MAX_CHARACTERS)
        with warnings.catch_warnings(record=True) as cuts:
            warnings.simplefilter("always", TruncationWarning)
            whole = self.transform([text[:most]])
            if not cuts:
                return most
            # The shortest start that gives the same ids, and that ends between two words.
            ends = [piece.end() for piece in re.finditer(r"\w+(?:['’]\w+)*|\S", text[:most])]
            found = bisect_left(
                ends, True, key=lambda end: np.array_equal(self.transform([text[:end]]), whole)
            )
        return ends[found] if found < len(ends) else most

    def inverse_transform(self, rows: ArrayLike) -> list[list[str]]:
        """The symbols of each row of ids, without the padding."""
        check_is_fitted(self)
        symbols = list(self.vocabulary_)
        return [[symbols[i] for i in row if i != PADDING] for row in np.asarray(rows).tolist()]


class TokenIds(Ids):
    """Each tweet's tokens as ids, and a starting vector for each id.

    The vocabulary holds the training tokens that occur twice or have a pretrained vector, commonest
    first. Leaving the others out is how a network learns what an unknown word means. With
    ``vectors`` it goes on with the commonest words that they know, so that a word which training
    never saw still has a meaning.

    ``mode`` is ``tokenize``'s, and ``vectors`` is ``load_vectors``'s source. After ``fit``,
    ``vectors_`` is the starting table (vocabulary, dimensions), or None with no ``vectors``.

    >>> ids = TokenIds().fit(["good day", "good night"])
    >>> ids.vocabulary_
    {'<pad>': 0, '<unknown>': 1, 'good': 2}
    >>> ids.transform(["not so good", "good"]).tolist()
    [[1, 1, 2], [2, 0, 0]]
    """

    size_name = "vocab_size"

    def __init__(
        self,
        mode: str = "rich",
        vectors: str | Path | None = None,
        min_length: int = 1,
        max_length: int | None = None,
    ) -> None:
        self.mode = mode
        self.vectors = vectors
        self.min_length = min_length
        self.max_length = max_length

    def _symbols(self, texts: list[str]) -> list[list[str]]:
        return tokenize_all(texts, self.mode)

    def _worth_an_id(self, texts: Iterable[str], vectors: WordVectors | None) -> list[str]:
        return [
            word
            for word, count in count_tokens(self._symbols(as_texts(texts))).items()
            if count > 1 or (vectors is not None and vectors.get(word) is not None)
        ]

    def fit(self, texts: Iterable[str], labels: Any = None) -> Self:
        vectors = None if self.vectors is None else load_vectors(self.vectors)
        seen = self._worth_an_id(texts, vectors)[:MAX_TRAINING_WORDS]
        common = [] if vectors is None else vectors.commonest(COMMON_WORDS)
        self.vocabulary_ = index_of(dict.fromkeys([*RESERVED, *seen, *common]))
        self.vectors_ = None if vectors is None else _starting_table(self.vocabulary_, vectors)
        return self

    def extend(self, texts: Iterable[str]) -> Self:
        """Give ids to the new tokens that occur twice in ``texts``. The old ones keep theirs."""
        new = [word for word in self._worth_an_id(texts, None) if word not in self.vocabulary_]
        self.vocabulary_ = index_of([*self.vocabulary_, *new[:MAX_TRAINING_WORDS]])
        self.vectors_ = None
        return self


def _starting_table(vocabulary: dict[str, int], vectors: WordVectors) -> NDArray[np.float32]:
    """Pretrained rows where there are any, and elsewhere random rows of a similar length."""
    dimension = vectors.table.shape[1]
    # One fixed seed lets the members of an ensemble share a frozen table in a saved file.
    rng = np.random.default_rng(0)
    table = np.zeros((len(vocabulary), dimension), dtype=np.float32)
    for word, row in vocabulary.items():
        if row not in (PADDING, UNKNOWN):
            vector = vectors.get(word)
            random = vector is None
            table[row] = rng.normal(0, MEAN_NORM / dimension**0.5, dimension) if random else vector
    return table


class CharacterIds(Ids):
    """The characters of each tweet's tokens, with a space between tokens, as ids.

    The vocabulary holds the characters that occur twice in training, commonest first.

    >>> CharacterIds().fit(["aha ha"]).transform(["ah!"]).tolist()
    [[2, 3, 1, 1]]
    """

    size_name = "alphabet_size"

    def __init__(self, mode: str = "rich", min_length: int = 1, max_length: int | None = None):
        self.mode = mode
        self.min_length = min_length
        self.max_length = max_length

    def _symbols(self, texts: list[str]) -> list[str]:
        return list(map(" ".join, tokenize_all(texts, self.mode)))

    def fit(self, texts: Iterable[str], labels: Any = None) -> Self:
        counts = count_tokens(self._symbols(as_texts(texts)))
        self.vocabulary_ = index_of([*RESERVED, *(each for each, n in counts.items() if n > 1)])
        return self


class TagIds(Ids):
    """Each tweet's Penn tags as ids. The vocabulary is the tagger's whole tag set.

    >>> ids = TagIds().fit([])
    >>> ids.inverse_transform(ids.transform(["I love dogs"]))
    [['PRP', 'VBP', 'NNS']]
    """

    size_name = "num_tags"

    def __init__(self, min_length: int = 1, max_length: int | None = None) -> None:
        self.min_length = min_length
        self.max_length = max_length

    def _symbols(self, texts: list[str]) -> list[list[str]]:
        return list(map(tag, texts))

    def fit(self, texts: Iterable[str], labels: Any = None) -> Self:
        self.vocabulary_ = index_of([*RESERVED, *TAGS])
        return self
