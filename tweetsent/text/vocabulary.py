"""Count and number tokens, and say when a text has more than a model reads."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from tweetsent.text.cleaning import MAX_CHARACTERS
from tweetsent.text.tokens import tokenize

PADDING, UNKNOWN = 0, 1
RESERVED = ("<pad>", "<unknown>")
MAX_TOKENS = 200


class TruncationWarning(UserWarning):
    """Some texts were longer than a model reads."""

    def __init__(self, count: int, limit: str = "") -> None:
        super().__init__(count, limit)
        self.count = count
        self.limit = limit or f"{MAX_TOKENS} tokens or {MAX_CHARACTERS} characters"

    def __str__(self) -> str:
        return f"Cut {self.count} text(s) to the first {self.limit}."


def cut_short(texts: Iterable[str], split: Callable[[str], list[str]]) -> Iterator[list[str]]:
    """At most ``MAX_TOKENS`` tokens of each text, and then a warning that counts the texts cut."""
    cut = 0
    for text in texts:
        tokens = split(text)
        cut += len(tokens) > MAX_TOKENS or len(text) > MAX_CHARACTERS
        del tokens[MAX_TOKENS:]
        yield tokens
    if cut:
        warnings.warn(TruncationWarning(cut), stacklevel=3)


def tokenize_all(texts: Iterable[str], mode: str) -> list[list[str]]:
    """Each text's tokens, cut short."""
    return list(cut_short(texts, lambda text: tokenize(text, mode)))


def count_tokens(rows: Iterable[Iterable[str]]) -> dict[str, int]:
    """How often each token occurs, commonest first."""
    return dict(Counter(chain.from_iterable(rows)).most_common())


def index_of(vocabulary: Iterable[str]) -> dict[str, int]:
    """Each entry's id, which is its position."""
    return {entry: position for position, entry in enumerate(vocabulary)}
