"""What every classifier shares: checked input, prediction, explanation and saving."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tweetsent.classifiers import archive, migration
from tweetsent.classifiers.labels import as_labels, as_weights, classes_of
from tweetsent.data.splits import dev_mask
from tweetsent.evaluation.explanation import Explanation, explain
from tweetsent.evaluation.metrics import class_positions, count_pairs, score_counts
from tweetsent.text.checks import as_texts
from tweetsent.text.cleaning import MAX_CHARACTERS, fingerprint

Probabilities = NDArray[np.float64]


@dataclass(frozen=True)
class Labelled:
    """Checked texts and labels, which it unpacks to, and perhaps a weight for each."""

    texts: list[str]
    labels: NDArray[Any]
    weights: NDArray[np.float64] | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.texts, self.labels))

    def where(self, chosen: NDArray[np.bool_]) -> "Labelled":
        texts = [self.texts[row] for row in np.flatnonzero(chosen)]
        weights = None if self.weights is None else self.weights[chosen]
        return Labelled(texts, self.labels[chosen], weights)


def as_labelled(
    texts: Iterable[str], labels: ArrayLike, weights: ArrayLike | None = None
) -> Labelled:
    """Checked data. A text of weight 0 is left out, and so shapes no vocabulary either."""
    texts = as_texts(texts)
    labels = as_labels(labels, len(texts))
    if weights is None:
        return Labelled(texts, labels)
    weights = as_weights(weights, len(texts))
    return Labelled(texts, labels, weights).where(weights > 0)


def hold_out(data: Labelled, seed: int | None) -> tuple[Labelled, Labelled]:
    """Training and dev data: a tenth of each class, or up to a fifth of a small set."""
    share = float(np.clip(100 / len(data.texts), 0.1, 0.2))
    in_dev = dev_mask(data.texts, data.labels, share, seed)
    return data.where(~in_dev), data.where(in_dev)


def _digests(texts: Iterable[str]) -> NDArray[np.uint64]:
    prints = (fingerprint(text).encode("utf-8", "replace") for text in texts)
    joined = b"".join(hashlib.blake2b(each, digest_size=8).digest() for each in prints)
    return np.frombuffer(joined, "<u8")


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of raw strings. Subclasses give ``_fit`` and ``_predict_proba``."""

    classes_: NDArray[Any]
    seen_: NDArray[np.uint64] | None

    def fit(
        self,
        texts: Iterable[str],
        labels: ArrayLike,
        validation_data: tuple[Iterable[str], ArrayLike] | None = None,
        base: "TextClassifier | None" = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from labelled texts.

        ``validation_data`` decides when to stop and how to combine members; a classifier that
        needs it and has none holds out a stratified share of ``texts``. ``sample_weight`` scales
        each text's part in the loss.

        ``base`` is a fitted classifier to start from, and is left unchanged. Each network here
        takes its vocabulary and its encoder from a network of ``base``: from the member of the
        same name, or else from its only one. The last layer starts afresh.
        """
        train = as_labelled(texts, labels, sample_weight)
        dev = None if validation_data is None else as_labelled(*validation_data)
        draft = clone(self)  # A fit that fails must leave an earlier one whole.
        draft.classes_ = classes_of(train.labels)
        if dev is not None:
            if not dev.texts:
                raise ValueError("validation_data is empty. Leave it out to have some held out.")
            class_positions(dev.labels, draft.classes_)  # Refuse strangers before any training.
        if base is not None:
            self._check_base(base)
        with config_context(transform_output="default"):  # Sparse features fit no DataFrame.
            draft._fit(train, dev, base)
        inherited = (getattr(each, "seen_", None) for each in (base, *draft.parts().values()))
        own = _digests(train.texts + (dev.texts if dev else []))
        draft.seen_ = np.unique(np.hstack([own, *(x for x in inherited if x is not None)]))
        for name in list(vars(self)):
            if name.endswith("_") or self._is_cache(name):
                delattr(self, name)
        self.__dict__.update({name: v for name, v in vars(draft).items() if name.endswith("_")})
        return self

    def _check_base(self, base: Any) -> None:
        if not isinstance(base, TextClassifier):
            raise TypeError(
                f"base is one fitted tweetsent classifier, not a {type(base).__name__}. To use a "
                "fitted stage or member as it is, wrap it in sklearn.frozen.FrozenEstimator."
            )
        check_is_fitted(base, msg="The base is not fitted. Call its fit first.")
        if not self._trains_a_network():
            raise ValueError(f"This {type(self).__name__} has no network to start from a base.")

    def _trains_a_network(self) -> bool:
        return False

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        raise NotImplementedError

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        raise NotImplementedError

    def _score(self, labels: NDArray[Any], probabilities: Probabilities, metric: str) -> float:
        gold = class_positions(labels, self.classes_)
        counts = count_pairs(gold, probabilities.argmax(axis=1), len(self.classes_))
        return float(score_counts(counts, metric, self.classes_))

    def _check_metric(self, metric: str) -> None:
        self._score(self.classes_, np.eye(len(self.classes_)), metric)

    def parts(self) -> dict[str, Any]:
        """The fitted members or stages by name. A single model has none."""
        return {}

    def predict_proba(self, texts: Iterable[str]) -> Probabilities:
        """A row of probabilities for each text, in the order of ``classes_``."""
        check_is_fitted(self)
        texts = as_texts(texts)
        if not texts:
            return np.empty((0, len(self.classes_)))
        with config_context(transform_output="default"):
            scores = self._predict_proba(texts)
        return scores / scores.sum(axis=1, keepdims=True)

    def decide(self, probabilities: Probabilities) -> NDArray[Any]:
        """The class that each row of probabilities stands for."""
        check_is_fitted(self)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """The class of each text."""
        return self.decide(self.predict_proba(texts))

    def has_seen(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        """Whether each text, or a copy of it, was among the training or dev texts.

        The model keeps a hash of each in ``seen_``. One saved by tweetsent 0.1 has None there.
        """
        check_is_fitted(self)
        return np.isin(_digests(as_texts(texts)), [] if self.seen_ is None else self.seen_)

    def characters_read(self, text: str) -> int:
        """How much of the start of a text this model reads."""
        return min(len(text), MAX_CHARACTERS)

    def explain(self, text: str, label: Any = None) -> Explanation:
        """How much each word adds to the log-odds of ``label``, by default the predicted class."""
        return explain(self, text, label)

    def save(self, path: str | Path) -> None:
        """Write one file that ``tweetsent.load`` reads, with all that prediction needs."""
        check_is_fitted(self)
        archive.save(self, Path(path).expanduser())

    def _is_cache(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)

    def __getstate__(self) -> dict[str, Any]:
        # A cache is bulky, or is a traced graph, which cannot be pickled.
        return {name: v for name, v in super().__getstate__().items() if not self._is_cache(name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        migration.upgrade(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
