"""Sentiment-lexicon statistics (MDSENT, section 2.2)."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from tweetsent.data.resources import DEFAULT_LEXICONS, load_lexicon
from tweetsent.features.base import TextTransformer
from tweetsent.text.checks import as_texts
from tweetsent.text.tokens import tokenize

STATISTICS = ("count", "total", "max", "last")


class LexiconFeatures(TextTransformer):
    """NRC-Canada's four statistics for each lexicon and polarity (Mohammad et al., 2013).

    Over the terms t of a tweet with a score s(t, p) > 0 for polarity p, they are the number of
    terms, the sum of their scores, the largest score, and the score of the last term.

    ``sample=True`` reads the bundled toy lexicons.
    """

    def __init__(self, lexicons: Sequence[str] = DEFAULT_LEXICONS, sample: bool = False) -> None:
        self.lexicons = lexicons
        self.sample = sample

    def fit(self, texts: Iterable[str], labels: Any = None) -> Self:
        if isinstance(self.lexicons, str) or not len(self.lexicons):
            raise ValueError(f"lexicons is a list of one or more names; got {self.lexicons!r}.")
        self.scores_ = {
            f"{name}:{polarity}": scores
            for name in self.lexicons
            for polarity, scores in load_lexicon(name, sample=self.sample).items()
        }
        return self

    def transform(self, texts: Iterable[str]) -> NDArray[np.float64]:
        """A row of statistics for each text."""
        check_is_fitted(self)
        rows = [self._statistics(tokenize(text, "minimal")) for text in as_texts(texts)]
        return np.array(rows, dtype=np.float64).reshape(-1, len(STATISTICS) * len(self.scores_))

    def _statistics(self, tokens: list[str]) -> list[float]:
        bigrams = list(map(" ".join, pairwise(tokens)))
        row: list[float] = []
        for name, scores in self.scores_.items():
            found = list(filter(None, map(scores.get, bigrams if "bigrams" in name else tokens)))
            row += (len(found), sum(found), max(found), found[-1]) if found else (0, 0, 0, 0)
        return row

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        names = [f"{table}:{statistic}" for table in self.scores_ for statistic in STATISTICS]
        return np.array(names, dtype=object)
