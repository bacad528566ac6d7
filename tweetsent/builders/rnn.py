"""Recurrent text classifiers. This file needs only Keras.

Ids are padded on the right with 0. The LSTMs keep Keras's default activations and use no
recurrent dropout, so that cuDNN can run them.
"""

from collections.abc import Sequence

import keras
from keras import layers, ops


def bilstm_encoder(
    vocab_size: int,
    embedding_dim: int = 300,
    units: int = 64,
    max_pooling: bool = False,
    embedding_dropout: float = 0.0,
) -> keras.Model:
    """DeepAnalyzer's BiLSTM (section 3.2): ids (batch, words) to ``r_vector`` (batch, 2 * units).

    ``r_vector`` is the two final states or, with ``max_pooling``, each unit's largest state.

    >>> bilstm_encoder(vocab_size=10).output.shape
    (None, 128)
    """
    words = keras.Input((None,), dtype="int32", name="words")
    real = ops.not_equal(words, 0)
    vectors = layers.Embedding(vocab_size, embedding_dim, name="word_embedding")(words)
    if embedding_dropout:
        vectors = layers.SpatialDropout1D(embedding_dropout, name="embedding_dropout")(vectors)
    lstm = layers.LSTM(units, return_sequences=max_pooling)
    states = layers.Bidirectional(lstm, name="bilstm")(vectors, mask=real)
    if max_pooling:
        # No LSTM state is below -1, so padding never wins.
        states = ops.max(ops.where(ops.expand_dims(real, -1), states, -1), axis=1)
    return keras.Model(words, layers.Identity(name="r_vector")(states), name="bilstm_encoder")


def bilstm(
    vocab_size: int,
    num_classes: int,
    embedding_dim: int = 300,
    units: int = 64,
    hidden: Sequence[int] = (),
    dropout: float = 0.5,
    max_pooling: bool = False,
    embedding_dropout: float = 0.0,
) -> keras.Model:
    """A BiLSTM classifier: ids (batch, words) to probabilities (batch, classes).

    >>> bilstm(vocab_size=10, num_classes=2)(ops.array([[4, 7, 0]])).shape[1]
    2
    """
    encoder = bilstm_encoder(vocab_size, embedding_dim, units, max_pooling, embedding_dropout)
    x = layers.Dropout(dropout)(encoder.output)
    for size in hidden:
        x = layers.Dense(size, "relu")(x)
    probabilities = layers.Dense(num_classes, "softmax", dtype="float32", name="probabilities")(x)
    return keras.Model(encoder.input, probabilities, name="bilstm")
