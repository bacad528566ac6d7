"""Brown-cluster features (MDSENT, section 2.2)."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from tweetsent.data.resources import load_clusters
from tweetsent.features.base import TextTransformer, presence_matrix
from tweetsent.text.checks import as_texts
from tweetsent.text.tokens import tokenize
from tweetsent.text.vocabulary import index_of


class ClusterFeatures(TextTransformer):
    """For each of CMU's 1,000 word clusters, whether a tweet holds a word from it.

    ``sample=True`` reads the bundled toy clusters.
    """

    def __init__(self, sample: bool = False) -> None:
        self.sample = sample

    def fit(self, texts: Iterable[str], labels: Any = None) -> Self:
        paths = load_clusters(sample=self.sample)
        self.clusters_ = sorted(set(paths.values()))
        column = index_of(self.clusters_)
        self.columns_ = {word: column[path] for word, path in paths.items()}
        return self

    def transform(self, texts: Iterable[str]) -> sparse.csr_matrix:
        """A row for each text, with a 1 for each cluster that holds one of its words."""
        check_is_fitted(self)
        tweets = (tokenize(text, "minimal") for text in as_texts(texts))
        rows = [{self.columns_[t] for t in tokens if t in self.columns_} for tokens in tweets]
        return presence_matrix(rows, len(self.clusters_))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"cluster:{path}" for path in self.clusters_], dtype=object)
