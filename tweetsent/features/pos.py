"""Part-of-speech features (DeepAnalyzer, section 3.4)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tweetsent.features.base import TextTransformer, presence_matrix
from tweetsent.text.checks import as_texts
from tweetsent.text.pos import TAGS, tag


class PosTags(TextTransformer):
    """Each tweet's sequence of Penn tags, after DeepAnalyzer's cleaning."""

    def transform(self, texts: Iterable[str]) -> list[list[str]]:
        """Each text's tags, in order."""
        return [tag(text) for text in as_texts(texts)]


class BagOfTags(TextTransformer):
    """For each Penn tag, whether it occurs in a tweet."""

    def transform(self, texts: Iterable[str]) -> sparse.csr_matrix:
        """A row for each text, with a 1 for each tag that occurs in it."""
        rows = [set(map(TAGS.index, tags)) for tags in PosTags().transform(texts)]
        return presence_matrix(rows, len(TAGS))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array([f"tag:{name}" for name in TAGS], dtype=object)
