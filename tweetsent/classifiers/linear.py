"""Logistic regression over feature transformers."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from tweetsent.classifiers.base import Labelled, Probabilities, TextClassifier
from tweetsent.features import NgramFeatures
from tweetsent.text.cleaning import MAX_CHARACTERS
from tweetsent.text.vocabulary import TruncationWarning


def stack_features(
    blocks: Sequence[Any], weights: Sequence[float] | None = None
) -> sparse.csr_matrix:
    """Several transformers' outputs side by side."""
    weighted = zip(blocks, weights or [1] * len(blocks), strict=True)
    return sparse.hstack([sparse.csr_matrix(block) * w for block, w in weighted], format="csr")


class LinearClassifier(TextClassifier):
    """LibLinear's one-against-the-rest logistic regression.

    ``features`` are transformers of raw text, by default word and character TF-IDF, and
    ``feature_weights`` scales each one's columns. ``C`` is the inverse of the L2 penalty.
    """

    def __init__(
        self,
        features: Sequence[Any] | None = None,
        feature_weights: Sequence[float] | None = None,
        C: float = 1.0,
        class_weight: str | None = None,
    ) -> None:
        self.features = features
        self.feature_weights = feature_weights
        self.C = C
        self.class_weight = class_weight

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        features = self.features or (NgramFeatures("word"), NgramFeatures("character"))
        self.features_ = [clone(transformer) for transformer in features]
        blocks = [transformer.fit_transform(train.texts) for transformer in self.features_]
        regression = LogisticRegression(
            solver="liblinear", C=self.C, class_weight=self.class_weight, random_state=0
        )
        fitted = OneVsRestClassifier(regression).fit(
            stack_features(blocks, self.feature_weights),
            np.searchsorted(self.classes_, train.labels),
        )
        # Plain arrays outlive scikit-learn's versions in a saved file.
        self.coef_ = np.vstack([binary.coef_ for binary in fitted.estimators_]).astype(np.float32)
        self.intercept_ = np.hstack([binary.intercept_ for binary in fitted.estimators_])

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        if cut := sum(len(text) > MAX_CHARACTERS for text in texts):
            warnings.warn(TruncationWarning(cut), stacklevel=2)
        blocks = [transformer.transform(texts) for transformer in self.features_]
        margins = stack_features(blocks, self.feature_weights) @ self.coef_.T + self.intercept_
        if len(self.classes_) == 2:
            margins = np.hstack([-margins, margins])
        return special.softmax(special.log_expit(margins), axis=1)
