"""TF-IDF over a tweet's tokens or characters."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from tweetsent.features.base import TextTransformer
from tweetsent.text.checks import as_texts
from tweetsent.text.tokens import tokenize

ANALYSIS: dict[str, dict[str, Any]] = {
    "word": {"ngram_range": (1, 2), "tokenizer": str.split, "token_pattern": None},
    "character": {"ngram_range": (2, 5), "analyzer": "char_wb"},
}


class NgramFeatures(TextTransformer):
    """Sublinear TF-IDF of word 1- and 2-grams, or of character 2- to 5-grams within words.

    It is scikit-learn's ``TfidfVectorizer`` over rich tokens, with its state in plain arrays so
    that it can be saved without pickle. ``unit`` is ``"word"`` or ``"character"``.
    """

    def __init__(self, unit: str = "word", max_features: int = 200_000) -> None:
        self.unit = unit
        self.max_features = max_features

    def _spaced(self, texts: Iterable[str]) -> list[str]:
        rows: Iterable[list[str]] = map(tokenize, as_texts(texts))
        if self.unit == "character":  # The letters of <allcaps> would drown the tweet's own.
            rows = ([token for token in row if not token.startswith("<")] for row in rows)
        return [" ".join(row) or "<empty>" for row in rows]

    def fit(self, texts: Iterable[str], labels: Any = None) -> Self:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], labels: Any = None) -> sparse.csr_matrix:
        if self.unit not in ANALYSIS:
            raise ValueError(f"unit is 'word' or 'character'; got {self.unit!r}.")
        options = {"max_features": self.max_features, **ANALYSIS[self.unit]}
        vectorizer = TfidfVectorizer(lowercase=False, sublinear_tf=True, **options)
        matrix = vectorizer.fit_transform(self._spaced(texts))
        self.terms_, self.idf_ = vectorizer.get_feature_names_out().tolist(), vectorizer.idf_
        self.__dict__.pop("_counter", None)
        return matrix

    @cached_property
    def _counter(self) -> CountVectorizer:
        return CountVectorizer(
            lowercase=False, vocabulary=self.terms_, dtype=float, **ANALYSIS[self.unit]
        )

    def transform(self, texts: Iterable[str]) -> sparse.csr_matrix:
        """A row of TF-IDF weights for each text."""
        check_is_fitted(self)
        spaced = self._spaced(texts)
        if self.unit == "character" and len(spaced) > 1:  # Cut each different word only once.
            words = CountVectorizer(analyzer=lambda text: text.split(" "))
            by_word = words.fit_transform(spaced)
            counts = by_word @ self._counter.transform(words.get_feature_names_out())
        else:
            counts = self._counter.transform(spaced)
        counts.data = (1 + np.log(counts.data)) * self.idf_[counts.indices]
        return normalize(counts, copy=False)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"{self.unit}:{term}" for term in self.terms_], dtype=object)
