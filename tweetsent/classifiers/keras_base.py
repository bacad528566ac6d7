"""What the classifiers with a Keras network share: transformers, then the network."""

from collections.abc import Iterator
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from tweetsent.classifiers.base import Labelled, Probabilities, TextClassifier, hold_out
from tweetsent.classifiers.batches import Inputs, Predictor, steps_per_epoch
from tweetsent.classifiers.bundled import BundledClassifier
from tweetsent.classifiers.labels import ClassWeight, loss_weights
from tweetsent.classifiers.training import own_generators, train_network
from tweetsent.classifiers.wiring import word_embedding
from tweetsent.features.ids import Ids
from tweetsent.quiet_keras import keras


class KerasClassifier(TextClassifier):
    """Trains the network that a subclass's ``_build`` gives, with its ``_optimizer``.

    After ``fit``, ``transformers_`` turn texts into the inputs of ``network_``, in order, and
    ``history_`` has each epoch's ``loss``, ``dev_score`` and ``seconds``.
    """

    batch_size: int
    max_epochs: int
    patience: int | None
    class_weight: ClassWeight
    metric: str
    random_state: int | None
    verbose: bool
    transformers_: list[Any]
    network_: keras.Model

    def _build(self, train: Labelled, base: "KerasClassifier | None") -> keras.Model:
        """Fit ``transformers_``, and give a network from their outputs to probabilities."""
        raise NotImplementedError

    def _optimizer(self, steps: int) -> keras.optimizers.Optimizer:
        """The optimiser for a training of at most so many steps."""
        raise NotImplementedError

    def _adjust(self, train: Labelled, dev_labels: Any, dev_inputs: Inputs) -> None:
        """Make any last change to the trained network."""

    def _trains_a_network(self) -> bool:
        return True

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        check_scalar(self.batch_size, "batch_size", Integral, min_val=1)
        check_scalar(self.max_epochs, "max_epochs", Integral, min_val=1)
        if self.patience is not None:
            check_scalar(self.patience, "patience", Integral, min_val=0)
        self._check_metric(self.metric)
        if dev is None:
            train, dev = hold_out(train, self.random_state)
        weights = loss_weights(train.labels, train.weights, self.class_weight)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        steps = self.max_epochs * steps_per_epoch(len(train.texts), self.batch_size)
        with own_generators(seed):
            optimizer = self._optimizer(steps)
            self.network_ = self._build(train, None if base is None else only_network(base))
            dev_inputs, dev_labels = self.encode(dev.texts), dev.labels
            self.history_ = train_network(
                self.network_,
                self.encode(train.texts),
                np.searchsorted(self.classes_, train.labels).astype(np.int32),
                weights.astype(np.float32),
                optimizer=optimizer,
                batch_size=self.batch_size,
                epochs=self.max_epochs,
                seed=seed,
                dev_score=lambda: self._score(dev_labels, self._predictor(dev_inputs), self.metric),
                patience=self.patience,
                verbose=self.verbose,
            )
        self._adjust(train, dev_labels, dev_inputs)
        # A table that 16 bits can hold exactly is saved in half the space.
        if embedding := word_embedding(self.network_):
            embedding.set_weights([table.astype(np.float16) for table in embedding.get_weights()])

    def encode(self, texts: list[str]) -> Inputs:
        """The network's inputs for these texts, as rows that are padded when sliced."""
        return [
            each.encode(texts)
            if isinstance(each, Ids)
            else sparse.csr_matrix(each.transform(texts))
            for each in self.transformers_
        ]

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        return self._predictor(self.encode(texts))

    def characters_read(self, text: str) -> int:
        first = self.transformers_[0]
        if isinstance(first, Ids):
            return first.characters_read(text)
        return super().characters_read(text)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.network_)


def _networks(model: Any) -> Iterator[Any]:
    if isinstance(model, KerasClassifier | BundledClassifier):
        yield model
    elif isinstance(model, TextClassifier):
        for part in model.parts().values():
            yield from _networks(part)


def only_network(base: Any) -> Any:
    found = list(_networks(base))
    if len(found) != 1:
        remedy = f" Pass one of its parts(): {', '.join(base.parts())}." if found else ""
        raise ValueError(
            f"A network starts from one network, and the base, a {type(base).__name__}, has "
            f"{len(found)}.{remedy}"
        )
    return found[0]
