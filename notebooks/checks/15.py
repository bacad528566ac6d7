"""The checks of notebook 15's exercises. Reading them may spoil an answer."""

from functools import partial

import numpy as np
from scipy.optimize import OptimizeResult
from scipy.special import softmax

from tweetsent.course.checks import call, exercise, expect, require, same


@exercise("15.1", wrong=[(0.4, 1.6, 0.8), (0.94, 0.67, 0.8), (0.57, 0.77, 0.8), (0.67, 0.94, 1)])
def heat(answer):
    warm, cold, best = answer
    require(not same(warm, 16 / 17), "Does a higher temperature sharpen, or even out?")
    hint = "Write the two probabilities as a ratio. What does dividing their logarithms do to it?"
    require(same(warm, 2 / 3), f"Look at T = 2. {hint}")
    require(same(cold, 16 / 17), f"T = 2 is right. Now look at T = 0.5. {hint}")
    last = "The third answer is one probability. Where was the soft label's loss lowest?"
    require(same(best, 0.8), f"Both temperatures are right. {last}")


def mix(soft, gold, share, spare_unlabelled=True, fewest=0):
    one_hot = np.eye(soft.shape[1])[gold]
    weight = share * ((gold >= fewest) | (not spare_unlabelled))[:, None]
    return weight * one_hot + (1 - weight) * soft


def in_place(function):
    """A mistake: the right answer, written over the first argument."""

    def overwriting(rows, *others):
        rows[:] = function(rows, *others)
        return rows

    return overwriting


def require_unchanged(answer, rows, *others):
    copy = rows.copy()
    answer(copy, *others)
    require(np.array_equal(copy, rows), "Right, but it changed its input. Work on a copy.")


@exercise(
    "15.2",
    wrong=[
        in_place(mix),
        partial(mix, spare_unlabelled=False),
        partial(mix, fewest=1),
        lambda soft, gold, share: mix(soft, gold, 1 - share),
        lambda soft, gold, share: mix(soft, gold, 1),
        lambda s, gold, share: share * (gold[:, None] == np.arange(s.shape[1])) + (1 - share) * s,
    ],
)
def mixed_targets(answer):
    soft = np.array([[0.1, 0.3, 0.6], [0.5, 0.3, 0.2]])
    cases = [
        (soft, [2, 1], 0.5, "two labelled tweets", "Mix each one-hot row with the teacher's."),
        (soft, [2, 1], 0.2, "another share", "`share` is the gold label's part."),
        (soft, [0, 0], 0.5, "class 0", "0 is a class. Only -1 means that there is no label."),
        (soft, [-1, 1], 0.5, "an unlabelled tweet", "Mix only the rows whose label is not -1."),
        (np.array([[0.9, 0.1]]), [1], 1, "two classes", "Count the classes from `soft`."),
    ]
    for rows, gold, share, on, hint in cases:
        arguments = rows, np.array(gold), share
        expect(answer, *arguments, gives=mix(*arguments), on=on, hint=hint)
    require_unchanged(answer, *arguments)


def search(probabilities, gold, grid=None, scores=np.log, judged=None):
    """Right by default."""
    grid = np.geomspace(0.25, 10, 400) if grid is None else grid

    def loss(temperature):
        given = softmax(scores(probabilities) / temperature, axis=1)[np.arange(len(gold)), gold]
        return -(judged or np.log)(given).mean()

    return min(grid, key=loss)


def match_accuracy(probabilities, gold):
    """A mistake: it makes the mean confidence equal the accuracy, and ignores the loss."""
    accuracy = np.mean(probabilities.argmax(axis=1) == gold)

    def gap(temperature):
        scaled = softmax(np.log(probabilities) / temperature, axis=1)
        return abs(scaled.max(axis=1).mean() - accuracy)

    return min(np.geomspace(0.25, 10, 400), key=gap)


@exercise(
    "15.3",
    wrong=[
        match_accuracy,
        # What `scaled[:, gold]` does: it pairs every row with every label.
        lambda rows, gold: search(np.repeat(rows, len(gold), axis=0), np.tile(gold, len(gold))),
        lambda rows, gold: search(rows[[0] * len(gold)], gold),
        partial(search, grid=np.linspace(0.25, 10, 100)),
        partial(search, grid=[0.5, 1, 1.5, 2, 3, 4, 8]),
        partial(search, grid=np.linspace(1, 10, 400)),
        partial(search, scores=np.asarray),
        partial(search, judged=np.asarray),
        lambda probabilities, gold: 1 / search(probabilities, gold),
        lambda probabilities, gold: search(probabilities, probabilities.argmax(axis=1)),
    ],
)
def best_temperature(answer):
    def alike(counts, temperature):
        """Where every row is the same, the best temperature turns it into the labels' shares."""
        gold = np.repeat(np.arange(len(counts)), counts)
        return np.tile(softmax(np.log(counts) * temperature), (len(gold), 1)), gold, temperature

    unlike = np.array([[0.98, 0.01, 0.01], [0.2, 0.5, 0.3], [0.1, 0.3, 0.6], [0.1, 0.7, 0.2]])
    labels = np.array([1, 1, 2, 1])
    cases = [
        (*alike([3, 1], 2), "an overconfident model", "Return the T whose mean loss is lowest."),
        (*alike([2, 1, 1], 1), "a calibrated model", "Use the logarithm of each gold probability."),
        (*alike([4, 1], 0.4), "an underconfident model", "A temperature can be below 1."),
        (*alike([1, 2, 3], 5.3), "a very overconfident model", "Search the whole range."),
        (
            unlike,
            labels,
            search(unlike, labels, np.geomspace(0.25, 10, 2000)),
            "tweets with different answers",
            "Minimise the cross-entropy, with each tweet's gold class taken from its own row.",
        ),
    ]
    for rows, gold, temperature, on, hint in cases:
        given = call(answer, rows, gold, on=on, hint=hint)
        require(not isinstance(given, OptimizeResult), "Return T alone: it is the result's `x`.")
        require(np.size(given) == 1, "Return T alone.")
        if same(given, temperature, 0.1 * temperature):
            hint = "That is close, but not within 2%. Are your steps fine enough?"
        close = 0.021 * temperature
        expect(answer, rows, gold, gives=temperature, on=on, hint=hint, tolerance=close)


def shift(probabilities, old, new, axis=1):
    weighted = probabilities * new / old
    return weighted / weighted.sum(axis=axis, keepdims=True)


@exercise(
    "15.4",
    wrong=[
        in_place(shift),
        lambda probabilities, old, new: probabilities * new / old,
        lambda probabilities, old, new: shift(probabilities, new, old),
        lambda probabilities, old, new: shift(probabilities, 1, new),
        partial(shift, axis=0),
        partial(shift, axis=None),
    ],
)
def shifted(answer):
    even, skewed = np.array([0.5, 0.5]), np.array([0.2, 0.8])
    rows = np.array([[0.5, 0.5], [0.9, 0.1]])
    cases = [
        (rows, even, even, "unchanged shares", "Nothing should change. Each row adds up to 1."),
        (rows, even, skewed, "new shares", "Multiply by new / old, then divide by the row's sum."),
        (rows, skewed, even, "uneven old shares", "Divide by the old shares too."),
        (
            np.array([[0.2, 0.5, 0.3]]),
            np.array([0.2, 0.5, 0.3]),
            np.array([0.6, 0.3, 0.1]),
            "three classes",
            "An answer that equals the old shares should become the new ones.",
        ),
    ]
    for *arguments, on, hint in cases:
        expect(answer, *arguments, gives=shift(*arguments), on=on, hint=hint)
    require_unchanged(answer, *arguments)
