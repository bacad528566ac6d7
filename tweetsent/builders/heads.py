"""Classifier heads over an encoder's ``r_vector``. This file needs only Keras.

An encoder is any functional model from ids to one vector for each tweet. The examples use this one:

>>> words = keras.Input((None,), dtype="int32", name="words")
>>> encoder = keras.Model(words, ops.max(layers.Embedding(10, 4)(words), axis=1))
>>> dense_head(encoder, num_classes=2).output.shape
(None, 2)
>>> [tensor.name for tensor in pos_lstm(encoder, num_tags=47, num_classes=2).inputs]
['words', 'tags']
>>> [tensor.name for tensor in bag_of_tags(encoder, num_features=45, num_classes=3).inputs]
['words', 'features']
"""

from collections.abc import Sequence
from typing import Any

import keras
from keras import layers, ops


def _classify(x: Any, num_classes: int, hidden: Sequence[int], dropout: float) -> Any:
    x = layers.Dropout(dropout, name="head_dropout")(x)
    for depth, units in enumerate(hidden, 1):
        x = layers.Dense(units, "relu", name=f"head_dense_{depth}")(x)
    return layers.Dense(num_classes, "softmax", dtype="float32", name="probabilities")(x)


def dense_head(
    encoder: keras.Model, num_classes: int, hidden: Sequence[int] = (128, 64), dropout: float = 0.5
) -> keras.Model:
    """Sub-task A's head (section 3.3): the encoder's input to probabilities (batch, classes)."""
    probabilities = _classify(encoder.output, num_classes, hidden, dropout)
    return keras.Model(encoder.input, probabilities, name="dense_head")


def pos_lstm(
    encoder: keras.Model,
    num_tags: int,
    num_classes: int,
    units: int = 32,
    hidden: Sequence[int] = (64,),
    dropout: float = 0.5,
) -> keras.Model:
    """Sub-task B's head (section 3.4): an LSTM reads one-hot tags into ``p_vector``.

    It takes the encoder's input and tag ids (batch, tags), padded on the right with 0, and gives
    probabilities (batch, classes).
    """
    tags = keras.Input((None,), dtype="int32", name="tags")
    one_hot = ops.one_hot(tags, num_tags)
    p_vector = layers.LSTM(units, name="p_vector")(one_hot, mask=ops.not_equal(tags, 0))
    joined = layers.Concatenate(name="r_and_p")([encoder.output, p_vector])
    probabilities = _classify(joined, num_classes, hidden, dropout)
    return keras.Model([*encoder.inputs, tags], probabilities, name="pos_lstm")


def bag_of_tags(
    encoder: keras.Model,
    num_features: int,
    num_classes: int,
    hidden: Sequence[int] = (64,),
    dropout: float = 0.5,
) -> keras.Model:
    """Sub-task C's head (section 3.4): which tags occur, beside ``r_vector``.

    It takes the encoder's input and 0/1 flags (batch, features), one for each tag, and gives
    probabilities (batch, classes).
    """
    bag = keras.Input((num_features,), name="features")
    joined = layers.Concatenate(name="r_and_bag")([encoder.output, bag])
    probabilities = _classify(joined, num_classes, hidden, dropout)
    return keras.Model([*encoder.inputs, bag], probabilities, name="bag_of_tags")
