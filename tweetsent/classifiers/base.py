"""What every classifier shares: checked input, prediction, explanation and saving."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tweetsent.classifiers import archive
from tweetsent.classifiers.labels import as_labels, classes_of
from tweetsent.data.splits import dev_mask
from tweetsent.evaluation.explanation import Explanation, explain
from tweetsent.evaluation.metrics import class_positions, count_pairs, score_counts
from tweetsent.text.checks import as_texts

Probabilities = NDArray[np.float64]


class Labelled(NamedTuple):
    texts: list[str]
    labels: NDArray[Any]

    def where(self, chosen: NDArray[np.bool_]) -> "Labelled":
        return Labelled([self.texts[row] for row in np.flatnonzero(chosen)], self.labels[chosen])


def as_labelled(texts: Iterable[str], labels: ArrayLike) -> Labelled:
    texts = as_texts(texts)
    return Labelled(texts, as_labels(labels, len(texts)))


def hold_out(data: Labelled, seed: int | None) -> tuple[Labelled, Labelled]:
    """Training and dev data: a tenth of each class, or up to a fifth of a small set."""
    in_dev = dev_mask(*data, share=float(np.clip(100 / len(data.texts), 0.1, 0.2)), seed=seed)
    return data.where(~in_dev), data.where(in_dev)


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of raw strings. Subclasses give ``_fit`` and ``_predict_proba``."""

    classes_: NDArray[Any]

    def fit(
        self,
        texts: Iterable[str],
        labels: ArrayLike,
        validation_data: tuple[Iterable[str], ArrayLike] | None = None,
        base: Any = None,
    ) -> Self:
        """Learn from labelled texts.

        ``validation_data`` decides when to stop and how to combine members; a classifier that
        needs it and has none holds out a stratified share of ``texts``. ``base`` is a fitted
        classifier of the same kind to start from, and is left unchanged.
        """
        train = as_labelled(texts, labels)
        dev = None if validation_data is None else as_labelled(*validation_data)
        draft = clone(self)  # A fit that fails must leave an earlier one whole.
        draft.classes_ = classes_of(train.labels)
        if dev is not None:
            class_positions(dev.labels, draft.classes_)  # Refuse strangers before any training.
        draft._fit(train, dev, base)
        for name in list(vars(self)):
            if name.endswith("_") or isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)
        self.__dict__.update({name: v for name, v in vars(draft).items() if name.endswith("_")})
        return self

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        raise NotImplementedError

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        raise NotImplementedError

    def _score(self, labels: NDArray[Any], probabilities: Probabilities, metric: str) -> float:
        gold = class_positions(labels, self.classes_)
        counts = count_pairs(gold, probabilities.argmax(axis=1), len(self.classes_))
        return float(score_counts(counts, metric, self.classes_))

    def predict_proba(self, texts: Iterable[str]) -> Probabilities:
        """A row of probabilities for each text, in the order of ``classes_``."""
        check_is_fitted(self)
        texts = as_texts(texts)
        if not texts:
            return np.empty((0, len(self.classes_)))
        scores = self._predict_proba(texts)
        return scores / scores.sum(axis=1, keepdims=True)

    def decide(self, probabilities: Probabilities) -> NDArray[Any]:
        """The class that each row of probabilities stands for."""
        return self.classes_[probabilities.argmax(axis=1)]

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """The class of each text."""
        return self.decide(self.predict_proba(texts))

    def explain(self, text: str, label: Any = None) -> Explanation:
        """How much each word adds to the log-odds of ``label``, by default the predicted class."""
        return explain(self, text, label)

    def save(self, path: str | Path) -> None:
        """Write one file that ``tweetsent.load`` reads, with all that prediction needs."""
        check_is_fitted(self)
        archive.save(self, Path(path))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
