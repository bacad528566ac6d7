"""Cut encoded tweets into batches, and run a network over them."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tweetsent.features.ragged import Ragged, equal_widths
from tweetsent.quiet_keras import keras

BUCKET_BATCHES = 20
PREDICTION_POSITIONS = 4096  # Ids in one batch: more would fall out of the processor's cache.
PREDICTION_FEATURES = 2**24  # Sparse features are made dense a batch at a time.

# TensorFlow counts the one trace of each new network as a retrace, and warns after five.
logging.getLogger("tensorflow").addFilter(
    lambda log: "tf.function retracing" not in log.getMessage()
)

Inputs = Sequence[Ragged | sparse.csr_matrix]  # One for each of a network's inputs, in order.
Rows = NDArray[np.integer]


def take(inputs: Inputs, rows: Rows) -> tuple[NDArray[Any], ...]:
    """One batch, padded no further than its longest row needs."""
    return tuple(
        part[rows] if isinstance(part, Ragged) else part[rows].toarray().astype(np.float32)
        for part in inputs
    )


def unwrap(batch: Sequence[Any]) -> Any:
    """A batch as Keras wants it: a network with one input takes no list."""
    return batch[0] if len(batch) == 1 else batch


def lengths_of(part: Ragged | sparse.csr_matrix) -> Rows:
    return part.lengths if isinstance(part, Ragged) else np.ones(part.shape[0], dtype=int)


def steps_per_epoch(rows: int, batch_size: int) -> int:
    return -(-rows // batch_size)


def shuffled_batches(lengths: Rows, batch_size: int, rng: np.random.Generator) -> list[Rows]:
    """One epoch's batches in random order, each of tweets of similar length."""
    order = rng.permutation(len(lengths))
    bucket = np.arange(len(order)) // (BUCKET_BATCHES * batch_size)
    order = order[np.lexsort((lengths[order], bucket))]
    batches = np.split(order, range(batch_size, len(order), batch_size))
    return [batches[position] for position in rng.permutation(len(batches))]


def even_batches(inputs: Inputs) -> Iterator[Rows]:
    """Batches in which no tweet is padded further than it would be alone.

    Many networks read their padding, and a tweet's score must not depend on its batch-mates.
    """
    widths = [getattr(part, "widths", lengths_of(part)) for part in inputs]
    columns = sum(part.shape[1] for part in inputs if not isinstance(part, Ragged))
    most = PREDICTION_FEATURES // max(columns, 1)
    # A backend keeps code and buffers for each shape that it meets, up to half a gigabyte of them.
    return equal_widths(widths, PREDICTION_POSITIONS, most, few_sizes=True)


def as_dataset(batches: Callable[[], Iterator[Any]], network: keras.Model) -> Any:
    """A generator's batches in a form that ``fit`` accepts whatever their widths."""
    if keras.backend.backend() != "tensorflow":
        return batches()
    import tensorflow as tf

    # Given a bare generator, Keras fixes any dimension on which the first batches agree.
    _, *answers = tf.nest.map_structure(
        lambda array: tf.TensorSpec((None, *array.shape[1:]), array.dtype), next(batches())
    )
    signature = (unwrap(_input_specs(network)), *answers)
    # The autotuner sleeps for up to a minute at a time, and the end of `fit` waits for it.
    options = tf.data.Options()
    options.autotune.enabled = False
    return tf.data.Dataset.from_generator(batches, output_signature=signature).with_options(options)


def _input_specs(network: keras.Model) -> tuple[Any, ...]:
    import tensorflow as tf

    return tuple(tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in network.inputs)


class Predictor:
    """Runs a network over any number of tweets, tracing its graph only once."""

    def __init__(self, network: keras.Model) -> None:
        self.network = network
        self.forward = lambda batch: network.predict_on_batch(unwrap(batch))
        if keras.backend.backend() == "tensorflow":
            import tensorflow as tf

            traced = tf.function(lambda batch: network(unwrap(list(batch))), autograph=False)
            self.forward = traced.get_concrete_function(_input_specs(network))

    def __call__(self, inputs: Inputs) -> NDArray[np.float64]:
        outputs = np.empty((len(lengths_of(inputs[0])), self.network.outputs[0].shape[-1]))
        types = [tensor.dtype for tensor in self.network.inputs]
        for rows in even_batches(inputs):
            outputs[rows] = self.forward(tuple(map(np.asarray, take(inputs, rows), types)))
        return outputs
