"""The network of the bundled models. This file needs only Keras."""

import keras
from keras import layers, ops


def small_cnn(
    vocab_size: int,
    num_classes: int,
    embedding_dim: int = 128,
    projection_dim: int | None = None,
    filters: int = 128,
    depth: int = 3,
    hidden: int = 256,
    dropout: float = 0.2,
    dilation: int = 1,
    shallow_filters: int = 0,
) -> keras.Model:
    """Residual convolutions of width 3: ids (batch, words) to probabilities (batch, classes).

    Ids are padded on the right with 0. Each layer sees one more word on either side, which lets a
    negation reach the word that it turns. With a ``dilation`` of 2 the layers look 1, 2, 4 and so
    on words away, far enough to see a "but". ``projection_dim`` narrows wide pretrained vectors
    with a linear map, which can be multiplied into the table after training. The first layer has
    ``shallow_filters`` more, which skip the others: they add width at little cost.

    >>> small_cnn(vocab_size=10, num_classes=3)(ops.array([[4, 7, 0]])).shape[1]
    3
    """
    words = keras.Input((None,), dtype="int32", name="words")
    real = ops.expand_dims(ops.not_equal(words, 0), -1)
    x = layers.Embedding(vocab_size, embedding_dim, name="word_embedding")(words)
    if projection_dim:
        x = layers.Dense(projection_dim, use_bias=False, name="projection")(x)
    x = layers.SpatialDropout1D(dropout, name="embedding_dropout")(ops.where(real, x, 0))
    for level in range(depth):
        options = {"dilation_rate": dilation**level, "name": f"conv_{level}"}
        width = filters if level else filters + shallow_filters
        convolution = layers.Conv1D(width, 3, padding="same", activation="relu", **options)
        # Padding is zeroed after every layer, so that a tweet scores the same in any batch.
        found = ops.where(real, convolution(x), 0)
        x = x + found if level else found
        if shallow_filters and not level:
            x, shallow = ops.split(x, [filters], axis=-1)
    if shallow_filters:
        x = layers.Concatenate(name="all_filters")([x, shallow])

    # Not ops.count_nonzero, whose result Keras transposes on PyTorch.
    length = ops.maximum(ops.sum(real, axis=1), 1)
    pooled = layers.Concatenate(name="pooled")([ops.max(x, axis=1), ops.sum(x, axis=1) / length])
    r_vector = layers.Dense(hidden, "relu", name="r_vector")(pooled)
    output = layers.Dense(num_classes, "softmax", dtype="float32", name="probabilities")
    return keras.Model(words, output(r_vector), name="small_cnn")
