"""The bundled models, which answer in NumPy so that nobody waits for TensorFlow to start."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from threadpoolctl import ThreadpoolController

from tweetsent.classifiers.base import Labelled, Probabilities, TextClassifier
from tweetsent.features.pieces import PieceIds
from tweetsent.features.ragged import equal_widths

POSITIONS = 2048  # Ids in one batch: more would fall out of the processor's cache.
FEW_IDS = 100
MANY_TEXTS, MOST_THREADS = 300, 4  # With fewer texts or more threads, threads only get in the way.
_limiting = Lock()  # Calls that overlapped would restore each other's limit, and leave it at 1.


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _in_threads(work: Callable[[Any], None], batches: Iterable[Any]) -> None:
    """Use as many threads as NumPy may, a batch to each: one product is too small to share out."""
    with _limiting:
        threads = min([MOST_THREADS, *(library["num_threads"] for library in _blas().info())])
        with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, batches))


class BundledClassifier(TextClassifier):
    """``PieceIds`` and then ``builders.small_cnn``, whose trained weights it holds as arrays.

    ``fit`` starts afresh. To build on what a bundled model knows, use ``TweetClassifier``.
    After ``fit``, ``weights_`` holds the network's weights, and ``dilation_`` the builder's option.
    """

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        from tweetsent.classifiers.neural import NetworkClassifier

        model = NetworkClassifier("small_cnn", inputs=[PieceIds()], random_state=self.random_state)
        held_out = None if dev is None else (dev.texts, dev.labels)
        model.fit(train.texts, train.labels, held_out, sample_weight=train.weights)
        self.transformers_, self.weights_ = model.transformers_, model.network_.get_weights()
        self.dilation_ = 1

    @property
    def network_(self) -> Any:
        """A new Keras model with these weights. Changing it leaves this classifier as it is."""
        from tweetsent.builders import small_cnn
        from tweetsent.classifiers.training import own_generators

        table, *convolutions, hidden, _, _, last_bias = self.weights_
        sizes = {"filters": len(convolutions[-1]), "depth": len(convolutions) // 2}
        sizes |= {"shallow_filters": len(convolutions[1]) - sizes["filters"]}
        sizes |= {"embedding_dim": table.shape[1], "hidden": hidden.shape[1]}
        with own_generators():
            network = small_cnn(len(table), len(last_bias), dilation=self.dilation_, **sizes)
        network.set_weights(self.weights_)
        return network

    def _products(self, ids: NDArray[np.int32] | slice) -> NDArray[np.float32]:
        """Each word's vector times each row of the first kernel, so that layer only looks up."""
        table, kernel = self.weights_[:2]
        return table[ids].astype(np.float32) @ kernel

    @cached_property
    def _all_products(self) -> NDArray[np.float32]:
        return self._products(slice(None))

    def _logits(self, ids: NDArray[np.int32], products: NDArray[np.float32]) -> NDArray[np.float32]:
        """``small_cnn`` on rows of one length, which need no padding."""
        _, *convolutions, hidden, hidden_bias, last, last_bias = self.weights_
        tweets, length = ids.shape
        x: Any = ids.T.ravel()  # All the first words, then all the second ones, and so on.
        for level in range(len(convolutions) // 2):
            kernel, bias = convolutions[2 * level : 2 * level + 2]
            reach = tweets * self.dilation_**level
            before, found, after = (
                part @ kernel[row] if level else products[row].take(part, axis=0)
                for row, part in enumerate([x[:-reach], x, x[reach:]])
            )
            found[reach:] += before
            found[:-reach] += after
            found += bias
            np.maximum(found, np.zeros_like(found), out=found)  # A plain 0 is slower.
            if level:
                x += found
            else:  # The deep filters are a view, so what is added to them reaches the whole.
                whole, x = found, found[:, : len(convolutions[-1])]
        whole = whole.reshape(length, tweets, -1)
        pooled = np.hstack([whole.max(axis=0), whole.sum(axis=0) / length])
        return np.maximum(pooled @ hidden + hidden_bias, 0) @ last + last_bias

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        rows = self.transformers_[0].encode(texts, width_step=1)
        logits = np.empty((len(texts), len(self.classes_)))
        batches = equal_widths([rows.widths], POSITIONS)
        if len(rows.ids) < FEW_IDS:  # Then a first answer need not wait for the whole table.
            products, rows.ids = self._products(rows.ids), np.arange(len(rows.ids), dtype=np.int32)
        else:
            products = self._all_products

        def score(batch: NDArray[np.integer]) -> None:
            logits[batch] = self._logits(rows[batch], products)

        if len(texts) < MANY_TEXTS:
            list(map(score, batches))
        else:
            _in_threads(score, batches)
        return softmax(logits, axis=1)

    def characters_read(self, text: str) -> int:
        return self.transformers_[0].characters_read(text)
