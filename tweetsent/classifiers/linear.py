"""Logistic regression over feature transformers."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from tweetsent.classifiers.base import Labelled, Probabilities, TextClassifier
from tweetsent.classifiers.labels import ClassWeight, loss_weights
from tweetsent.features.ngrams import NgramFeatures
from tweetsent.text.cleaning import MAX_CHARACTERS
from tweetsent.text.vocabulary import TruncationWarning

CHUNK = 5000  # Texts whose features are in memory at once, in prediction.


class LinearClassifier(TextClassifier):
    """A logistic regression for each class against the rest, with LibLinear's objective.

    ``features`` are transformers of raw text, by default word and character TF-IDF, and
    ``feature_weights`` scales each one's columns. ``C`` is the inverse of the L2 penalty.
    ``class_weight`` is a dict of weights by class, or ``"balanced"`` to give each class as much
    weight as the rest together in its own regression.

    Weights alone do little for a rare class among many sparse features, where the regression learns
    its few texts by heart and calls new ones common. ``prior_power`` divides each probability by
    its class's share of the training texts, raised to that power.
    """

    def __init__(
        self,
        features: Sequence[Any] | None = None,
        feature_weights: Sequence[float] | None = None,
        C: float = 1.0,
        class_weight: ClassWeight = None,
        prior_power: float = 0.0,
    ) -> None:
        self.features = features
        self.feature_weights = feature_weights
        self.C = C
        self.class_weight = class_weight
        self.prior_power = prior_power

    def _stack(self, blocks: Sequence[Any]) -> sparse.csr_matrix:
        weights = np.ones(len(blocks)) if self.feature_weights is None else self.feature_weights
        weighted = zip(blocks, weights, strict=True)
        return sparse.hstack([sparse.csr_matrix(block) * w for block, w in weighted], format="csr")

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        default = [NgramFeatures("word"), NgramFeatures("character")]
        self.features_ = clone(default if self.features is None else list(self.features))
        scales = self.features_ if self.feature_weights is None else self.feature_weights
        if not 0 < len(self.features_) == len(scales):
            raise ValueError(
                "Expected one or more features, and as many feature_weights if any; got "
                f"{len(self.features_)} and {self.feature_weights}."
            )
        balanced = self.class_weight == "balanced"
        weights = loss_weights(train.labels, train.weights, None if balanced else self.class_weight)
        matrix = self._stack([each.fit_transform(*train) for each in self.features_])
        # LibLinear penalises the intercept, as the weight of a column of ones. Newton's method
        # reaches the same optimum, and stays in scikit-learn after LibLinear has left it.
        matrix = sparse.hstack([matrix, np.ones((len(weights), 1))], format="csr")
        regression = LogisticRegression(C=self.C, fit_intercept=False, solver="newton-cg", tol=1e-6)
        rows = []
        for name in self.classes_[1:] if len(self.classes_) == 2 else self.classes_:
            wanted = train.labels == name
            shares = loss_weights(wanted, weights, "balanced" if balanced else None)
            rows.append(regression.fit(matrix, wanted, shares).coef_[0])
        # Plain arrays outlive scikit-learn's versions in a saved file.
        self.coef_ = np.array(rows, dtype=np.float32)[:, :-1]
        self.intercept_ = np.array(rows)[:, -1]
        sizes = np.bincount(np.searchsorted(self.classes_, train.labels), train.weights)
        self.offsets_ = -self.prior_power * np.log(sizes / sizes.sum())

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        if cut := sum(len(text) > MAX_CHARACTERS for text in texts):
            warnings.warn(TruncationWarning(cut), stacklevel=2)
        chunks = (texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK))
        matrices = (self._stack([each.transform(x) for each in self.features_]) for x in chunks)
        margins = np.vstack([matrix @ self.coef_.T for matrix in matrices]) + self.intercept_
        if len(self.classes_) == 2:
            margins = np.hstack([-margins, margins])
        return special.softmax(special.log_expit(margins) + self.offsets_, axis=1)
