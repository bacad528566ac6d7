"""The checks of notebook 14's exercises. Reading them may spoil an answer."""

from functools import partial

import keras
import numpy as np
from keras import layers, ops
from scipy.special import softmax

from tweetsent.course.checks import call, exercise, expect, require, same


@exercise("14.1", wrong=[(100, 9, 1), (40, 3, 1), (360, 9, 1), (400, 3, 1), (400, 9, 3)])
def growth(answer):
    count, shares, weights = answer
    require(not same(count, 100), "That count is one head's. Each head has shares of its own.")
    require(not same(count, 360), "In the count, remember that a token also looks at itself.")
    require(same(count, 400), "Look at the count. What are the rows and columns of a head's map?")
    require(same(shares, 9), "The count is right. Work it out for 30 tokens, and then divide.")
    require(
        same(weights, 1),
        "The shares are right. They are computed for each tweet, and not learned. Which sizes "
        "set the shapes of the block's kernels?",
    )


def cut(word, vocabulary, choose=max, mark="##", keep=False, stop_at_gap=False):
    """Right by default. ``keep`` holds on to the pieces that came before a failure."""
    pieces = []
    while word:
        starts = [(mark if pieces else "") + word[:n] for n in range(1, len(word) + 1)]
        fits = [n for n, start in enumerate(starts, 1) if start in vocabulary]
        if stop_at_gap:
            fits = [n for place, n in enumerate(fits, 1) if n == place]
        if not fits:
            return [*pieces, "[UNK]"] if keep else ["[UNK]"]
        pieces.append(starts[choose(fits) - 1])
        word = word[choose(fits) :]
    return pieces


@exercise(
    "14.2",
    wrong=[
        partial(cut, choose=min),
        partial(cut, mark=""),
        partial(cut, keep=True),
        partial(cut, stop_at_gap=True),
        lambda word, vocabulary: [piece.lstrip("#") for piece in cut(word, vocabulary)],
    ],
)
def word_pieces(answer):
    cases = [
        ("sad", "sad bad", "a known word", "Try the whole word too, and return a list."),
        ("sadly", "sad ##ly", "two pieces", "Look up and return later pieces with ## in front."),
        (
            "sadly",
            "s sad ##a ##d ##l ##y ##ly",
            "a choice of pieces",
            "Take the longest that fits.",
        ),
        ("sooo", "so ##o", "a stretched word", "Go on until the word is used up."),
        ("ly", "l ##y ##ly", "an ending alone", "A piece with ## cannot start a word."),
        ("sobad", "so bad ##b ##ad", "two joined words", "A piece without ## can only start one."),
        ("mad", "sad ##ad", "an unknown start", 'If no piece fits, return ["[UNK]"].'),
        ("sadz", "sad ##ly", "an unknown ending", "One failure makes the whole word unknown."),
        ("bads", "ba bad ##ds", "a dead end", "Never go back to try a shorter piece."),
    ]
    for word, pieces, on, hint in cases:
        vocabulary = set(pieces.split())
        expect(answer, word, vocabulary, gives=cut(word, vocabulary), on=on, hint=hint)


def attend(queries, keys, values, real, hidden=-1e9, scaled=True, axis=1):
    scores = queries @ keys.T / (np.sqrt(keys.shape[1]) if scaled else 1)
    return softmax(np.where(real, scores, hidden), axis=axis) @ values


@exercise(
    "14.3",
    wrong=[
        partial(attend, hidden=0),
        partial(attend, scaled=False),
        partial(attend, axis=0),
        lambda q, k, v, real: attend(q, k, v, real[:, None]),
        lambda q, k, v, real: attend(q, k, v * real[:, None], True),
        lambda q, k, v, real: attend(q, k, v, real)[real],
        lambda q, k, v, real: attend(q, k, v, real) * real[:, None],
        lambda q, k, v, real: attend(q / np.sqrt(v.shape[1]), k, v, real, scaled=False),
        lambda q, k, v, real: (attend(q, k, v, real), real),
    ],
)
def masked_attention(answer):
    formula = "Divide by the root of a key's length, and take the softmax along each row."
    hide = "Hide padding's columns before the softmax. Does a score of 0 earn no share?"
    cases = [
        ([True] * 3, "a tweet with no padding", formula),
        ([True, True, False], "one padded position", hide),
        ([True, False, False, False], "one real token", hide),
        ([False, True, True, True], "padding in front", "`real` says where the padding is."),
    ]
    rng = np.random.default_rng(14)
    for real, on, hint in cases:
        real = np.array(real)
        # Values are longer than keys, so that scaling by the wrong length shows.
        arguments = *(rng.integers(-4, 5, (len(real), size)) / 2 for size in (2, 2, 3)), real
        given = call(answer, *arguments, on=on)
        require(not isinstance(given, tuple), "Return only what is gathered, without the shares.")
        require(
            np.shape(given) == (len(real), 3),
            f"On {on}, {len(real)} values of length 3 gave the shape {np.shape(given)}. "
            "Every position gathers one value, even a padded one.",
        )
        right = attend(*arguments)
        if same(np.asarray(given)[real], right[real]):
            hint = "The real tokens' rows are right. Padding gathers from them in the same way."
        expect(answer, *arguments, gives=right, on=on, hint=hint)


def attentive_network(vocab_size, masked=True, hidden=-1e9, axis=1, pool=ops.sum, units=1):
    """Right by default. ``hidden`` is the score that padding gets."""
    ids = keras.Input((None,), dtype="int32")
    vectors = layers.Embedding(vocab_size, 16, mask_zero=masked)(ids)
    states = layers.Bidirectional(layers.LSTM(4, return_sequences=True))(vectors)
    is_real = ops.expand_dims(ops.not_equal(ids, 0), -1)
    scores = ops.where(is_real, layers.Dense(units)(states), hidden)
    shares = ops.softmax(scores, axis=axis) if axis else scores
    return keras.Model(ids, pool(shares * states, axis=1))


@exercise(
    "14.4",
    wrong=[
        partial(attentive_network, masked=False),
        partial(attentive_network, hidden=0.0),
        partial(attentive_network, axis=None),
        partial(attentive_network, pool=ops.mean),
        partial(attentive_network, units=8),
    ],
)
def attention_pooling(answer):
    require(not isinstance(answer, keras.Model), "Pass the function itself, not its network.")
    network = call(answer, 30, on="a vocabulary of 30 ids")
    require(isinstance(network, keras.Model), "Return a keras.Model(inputs, outputs).")
    tweets = np.array([[5, 9, 2, 8], [3, 3, 17, 6]])
    padded = np.pad(tweets, [(0, 0), (0, 3)])
    for ids in (tweets, padded):
        hint = "An Input of shape (None,) lets a tweet have any length."
        given = call(lambda ids: network(ids), ids, on=f"tweets of length {len(ids[0])}", hint=hint)
        require(given.shape == (2, 8), f"Two tweets gave the shape {given.shape}, and not (2, 8).")
    shapes = [tuple(weight.shape) for weight in network.weights]
    right = attentive_network(shapes[0][0])
    wanted = [tuple(weight.shape) for weight in right.weights]
    require(  # A bias moves every score alike, so the softmax is the same without it.
        shapes in (wanted, wanted[:-1]),
        f"Its weights have the shapes {shapes}. It needs only an Embedding of 16 dimensions, a "
        "Bidirectional LSTM of 4 units, and one Dense(1) that reads the states.",
    )
    rng = np.random.default_rng(14)
    weights = [rng.normal(0, 0.6, shape) for shape in wanted]
    right.set_weights(weights)
    network.set_weights(weights[: len(shapes)])
    alone = network(tweets)
    require(
        same(alone, right(tweets), tolerance=1e-3),
        f"Even with no padding, the tweets {tweets.tolist()} get the wrong vectors.\n"
        "Hint: give Dense(1) no activation, take the softmax over the words (axis 1), and add "
        "up the weighted states.",
    )
    require(
        same(network(padded), alone, tolerance=1e-3),
        f"The tweets {tweets.tolist()} get other vectors when three 0s follow them.\n"
        "Hint: the LSTM needs the embedding's mask. The softmax does not follow that mask, so "
        "hide padding's scores yourself, as in 14.3.",
    )
