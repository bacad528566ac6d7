"""What the feature transformers share."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags


class TextTransformer(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that takes raw strings."""

    def fit(self, texts: Iterable[str], labels: Any = None) -> Self:
        """Learn whatever ``transform`` needs from the texts. ``labels`` is ignored."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.requires_fit = type(self).fit is not TextTransformer.fit
        return tags


def presence_matrix(rows: Sequence[set[int]], width: int) -> sparse.csr_matrix:
    """A matrix with a 1 in each of the columns that a row lists."""
    columns = [column for row in rows for column in sorted(row)]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(rows), width))
