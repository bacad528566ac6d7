"""Turn tweets into the ids of words and, where a word is unknown, of its pieces."""

import re
from array import array
from collections.abc import Container, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tweetsent.features.ids import Ids
from tweetsent.text.checks import as_texts
from tweetsent.text.cleaning import HASHTAG, anonymise, split_hashtag
from tweetsent.text.vocabulary import RESERVED, UNKNOWN, count_tokens, cut_short, index_of

PIECE_SIZE, MOST_PIECES = 4, 12  # Characters in a piece, and pieces read of one word.
# One pass of one pattern, which is five times as fast as `tokenize`.
_TOKEN = re.compile(
    r"""\s? ( [a-z]++(?![\w'])  # Only a short cut for the next case.
    | [^\W\d_]+(?:'[a-z]+|_+[t;o]\b)? | @user | \d+ | [.!?*]+
    | [:;=]['-]?(?:[][()|*]+ | (?:d+|p+|[o3/\\])(?![a-z\d]))
    | </?3+ | [-^>;][_.]+[-^<;] | \^\^ | \S )""",
    re.VERBOSE,
)
_RUN = re.compile(r"(.)\1{2,}")


def _tokens(text: str, known: Container[str]) -> list[str]:
    def words_of(tag: re.Match[str]) -> str:
        return " ".join([" #", *([tag[1]] if tag[1].lower() in known else split_hashtag(tag[1]))])

    text = anonymise(text)
    return _TOKEN.findall((HASHTAG.sub(words_of, text) if "#" in text else text).lower())


def pieces_of(word: str) -> list[str]:
    """A word's character n-grams, as the vocabulary spells them.

    >>> pieces_of("awfull")
    ['##<awf', '##awfu', '##wful', '##full', '##ull>']
    """
    marked = f"<{word}>"
    return [f"##{marked[i : i + PIECE_SIZE]}" for i in range(len(marked) - PIECE_SIZE + 1)]


class PieceIds(Ids):
    """The bundled models' input: each word's id, or else the ids of its character n-grams.

    So a misspelt or disguised word still counts. The vocabulary holds the commonest ``words`` of
    those that occur twice in training, and then the ``pieces`` that most different words share.

    >>> ids = PieceIds().fit(["awful lawful day", "awful day"])
    >>> ids.inverse_transform(ids.transform(["Awwwful #day, awfull!"]))
    [['awful', '<unknown>', 'day', '<unknown>', '##awfu', '##wful', '<unknown>']]
    """

    size_name = "vocab_size"
    min_length, max_length = 1, None

    def __init__(self, words: int = 50_000, pieces: int = 12_000) -> None:
        self.words = words
        self.pieces = pieces

    def fit(self, texts: Iterable[str], labels: Any = None) -> Self:
        counts = count_tokens(_tokens(text, ()) for text in as_texts(texts))
        words = [word for word, count in counts.items() if count > 1][: self.words]
        shared = [piece for piece, n in count_tokens(map(pieces_of, counts)).items() if n > 1]
        self.vocabulary_ = index_of([*RESERVED, *words, *shared[: self.pieces]])
        return self

    def _unknown(self, word: str) -> list[int]:
        find = self.vocabulary_.get
        if _RUN.search(word):
            word, shorter = _RUN.sub(r"\1\1", word), _RUN.sub(r"\1", word)
            if known := find(word) or find(shorter):
                return [known]
        return [*filter(None, map(find, pieces_of(word)))][:MOST_PIECES] or [UNKNOWN]

    def _look_up(self, texts: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        ids, ends, find = array("i"), [0], self.vocabulary_.get
        for tokens in cut_short(texts, lambda text: _tokens(text, self.vocabulary_)):
            row: list[Any] = list(map(find, tokens or RESERVED[UNKNOWN:]))
            if not all(row):
                for at in reversed(range(len(row))):  # Backwards, since a word may become several.
                    if not row[at]:
                        row[at : at + 1] = self._unknown(tokens[at])
            ids.fromlist(row)
            ends.append(len(ids))
        return np.asarray(ids, np.int32), np.diff(ends)
