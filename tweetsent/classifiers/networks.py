"""Batch, train, run and copy Keras networks."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tweetsent.text.vocabulary import Ragged

WORD_EMBEDDING = "word_embedding"
BUCKET_BATCHES = 20
PREDICTION_POSITIONS = 8192  # Ids in one batch: more would fall out of the processor's cache.

# TensorFlow counts the one trace of each new network as a retrace, and warns after five.
logging.getLogger("tensorflow").addFilter(
    lambda log: "tf.function retracing" not in log.getMessage()
)

# One entry for each of a network's inputs, in order. The first holds the words.
Inputs = Sequence[Ragged | sparse.csr_matrix]
Rows = NDArray[np.integer]


def take(inputs: Inputs, rows: Rows) -> tuple[NDArray[Any], ...]:
    """One batch, padded no further than its longest row needs."""
    return tuple(
        part[rows] if isinstance(part, Ragged) else part[rows].toarray().astype(np.float32)
        for part in inputs
    )


def steps_per_epoch(rows: int, batch_size: int) -> int:
    return -(-rows // batch_size)


def shuffled_batches(lengths: Rows, batch_size: int, rng: np.random.Generator) -> list[Rows]:
    """One epoch's batches in random order, each of tweets of similar length."""
    order = rng.permutation(len(lengths))
    bucket = np.arange(len(order)) // (BUCKET_BATCHES * batch_size)
    order = order[np.lexsort((lengths[order], bucket))]
    batches = np.split(order, range(batch_size, len(order), batch_size))
    return [batches[position] for position in rng.permutation(len(batches))]


def _any_shape(array: Any, dtype: str) -> Any:
    import tensorflow as tf

    ragged = dtype == "int32" and len(array.shape) == 2
    return tf.TensorSpec((None, None) if ragged else (None, *array.shape[1:]), dtype)


def as_dataset(batches: Callable[[], Iterator[Any]]) -> Any:
    """A generator's batches in a form that ``fit`` accepts whatever their widths."""
    if keras.backend.backend() != "tensorflow":
        return batches()
    import tensorflow as tf

    # Given a bare generator, Keras fixes any dimension on which the first batches agree.
    signature = tf.nest.map_structure(lambda a: _any_shape(a, a.dtype.name), next(batches()))
    # The autotuner sleeps for up to a minute at a time, and the end of `fit` waits for it.
    options = tf.data.Options()
    options.autotune.enabled = False
    return tf.data.Dataset.from_generator(batches, output_signature=signature).with_options(options)


def compile_network(network: keras.Model, optimizer: Any, loss: Any, **options: Any) -> None:
    # On TensorFlow, XLA would compile once for each batch width and shut out cuDNN's LSTM.
    jit = "auto" if keras.backend.backend() == "jax" else False
    network.compile(optimizer, loss, jit_compile=jit, **options)
    # A first step that creates variables is traced twice, which takes seconds for an LSTM.
    network.optimizer.build(network.trainable_variables)


class Predictor:
    """Runs a network over any number of tweets, tracing its graph only once."""

    def __init__(self, network: keras.Model) -> None:
        self.network = network
        self.forward = network.predict_on_batch
        if keras.backend.backend() == "tensorflow":
            import tensorflow as tf

            signature = tuple(_any_shape(tensor, tensor.dtype) for tensor in network.inputs)
            traced = tf.function(lambda batch: network(_unwrap(batch)), autograph=False)
            self.forward = traced.get_concrete_function(signature)

    def __call__(self, inputs: Inputs) -> NDArray[np.float64]:
        lengths = np.max([part.lengths for part in inputs if isinstance(part, Ragged)], axis=0)
        order = np.argsort(lengths, kind="stable")
        batch_of = np.cumsum(lengths[order]) // PREDICTION_POSITIONS
        outputs = np.empty((len(order), self.network.outputs[0].shape[-1]))
        for rows in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1):
            outputs[rows] = self.forward(take(inputs, rows))
        return outputs


def _unwrap(batch: tuple[Any, ...]) -> Any:
    return batch[0] if len(batch) == 1 else list(batch)


class BestEpoch(keras.callbacks.Callback):
    """Scores dev data after each epoch, stops when that stalls, and keeps the best weights.

    With no ``patience`` it only keeps the history.
    """

    def __init__(self, dev_score: Callable[[], float], patience: int | None, verbose: bool) -> None:
        super().__init__()
        self.dev_score, self.patience, self.verbose = dev_score, patience, verbose
        self.history: dict[str, list[float]] = {"loss": [], "dev_score": [], "seconds": []}

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.started = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.history["seconds"].append(round(time.perf_counter() - self.started, 2))
        self.history["loss"].append(float(logs["loss"]))
        self.history["dev_score"].append(score := self.dev_score())
        if self.verbose:
            line = f"{self.model.name} epoch {epoch + 1}: loss {logs['loss']:.3f}, dev {score:.3f}"
            print(line, file=sys.stderr)
        if self.patience is None:
            return
        best = int(np.argmax(self.history["dev_score"]))
        if best == epoch:
            self.best_weights = self.model.get_weights()
        self.model.stop_training = epoch - best >= self.patience

    def on_train_end(self, logs: Any = None) -> None:
        if self.patience is not None:
            self.model.set_weights(self.best_weights)
            del self.best_weights


def fit_network(
    network: keras.Model,
    inputs: Inputs,
    targets: Any,
    weights: Any,
    *,
    batch_size: int,
    epochs: int,
    seed: int,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> None:
    """Train a compiled network. ``targets`` and ``weights`` hold an array for each output."""
    lengths = inputs[0].lengths

    def batches() -> Iterator[Any]:
        rng = np.random.default_rng(seed)
        while True:
            for rows in shuffled_batches(lengths, batch_size, rng):
                batch = take(inputs, rows)
                answers = keras.tree.map_structure(lambda a, r=rows: a[r], (targets, weights))
                yield batch[0] if len(batch) == 1 else batch, *answers

    network.fit(
        as_dataset(batches),
        epochs=epochs,
        steps_per_epoch=steps_per_epoch(len(lengths), batch_size),
        callbacks=list(callbacks),
        shuffle=False,
        verbose=0,
    )


def word_table(network: keras.Model) -> NDArray[np.float32]:
    return network.get_layer(WORD_EMBEDDING).get_weights()[0]


def with_word_table(network: keras.Model, table: NDArray[np.floating]) -> keras.Model:
    """An uncompiled copy of ``network`` whose word embedding is ``table``, of any length."""

    def copy_layer(layer: keras.Layer) -> keras.Layer:
        config = layer.get_config()
        if layer.name == WORD_EMBEDDING:
            config |= {"input_dim": len(table), "embeddings_initializer": "zeros"}
        return type(layer).from_config(config)

    uncompiled = keras.Model(network.input, network.output, name=network.name)
    copy = keras.models.clone_model(uncompiled, clone_function=copy_layer)
    for layer in network.layers:
        weights = [table] if layer.name == WORD_EMBEDDING else layer.get_weights()
        if weights:
            copy.get_layer(layer.name).set_weights(weights)
    return copy
