"""The checks of notebook 17's exercises. Reading them may spoil an answer."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import MultinomialNB

from tweetsent.course.checks import call, exercise, expect, require, same
from tweetsent.data.downloads import SAMPLE_FOLDER


@exercise(
    "17.1",
    wrong=[
        [0.9, 0.6875, 0.8, 0],
        [0.8, 0.6, 0.8, 0.6],
        [0.8, 0.12, 0.8, 0],
        [0.8, 0.375, 0, 0],
        [0.8, 0.375, 0.8, 0.375],
        [80, 0.375, 80, 0],
        [0.8, 0.375],
        ["80%", 0.375, "80%", 0],
    ],
)
def two_kappas(answer):
    numbers = np.shape(answer) == (4,) and not any(isinstance(each, str) for each in answer)
    require(numbers, "Give two numbers in each list, with no quotes or % signs.")
    require(max(answer) <= 1, "Give shares, such as 0.5, and not counts or percentages.")
    luck = "For each class, multiply the two labellers' shares. Luck is the sum of those."
    hints = [
        (0.8, "agreement with the second", "How many tweets did just one of the two mark?"),
        (0.375, "kappa with the second", f"{luck} Divide by what was left to be earned."),
        (0.8, "agreement with the third", "They also agree on a tweet that neither marks."),
        (0, "kappa with the third", f"{luck} The third has other shares than the second."),
    ]
    for given, (wanted, place, hint) in zip(answer, hints, strict=True):
        require(same(given, wanted), f"Look again at the {place}. {hint}")


def voted(votes, cast=lambda vote: vote is not None, wins=lambda top, n, _: top > max(n / 2, 1)):
    settled = []
    for row in votes:
        tally = Counter(filter(cast, row))
        label, top = (tally.most_common(1) or [(None, 0)])[0]
        settled.append(label if wins(top, tally.total(), len(row)) else None)
    return settled


@exercise(
    "17.2",
    wrong=[
        lambda votes: [row[0] for row in votes],
        lambda votes: [label for label in voted(votes) if label is not None],
        partial(voted, cast=lambda vote: True),
        partial(voted, cast=bool),
        partial(voted, wins=lambda top, cast, asked: True),
        partial(voted, wins=lambda top, cast, asked: top >= 2),
        partial(voted, wins=lambda top, cast, asked: top > cast / 2),
        partial(voted, wins=lambda top, cast, asked: top >= max(cast / 2, 2)),
        partial(voted, wins=lambda top, cast, asked: top > asked / 2),
        partial(voted, wins=lambda top, cast, asked: top == cast > 1),
    ],
)
def settling(answer):
    half = "Give None unless one label has more than half of the votes cast."
    cases = [
        ([["a", "a", "a"], ["a", "b", "b"]], "clear votes", "Give each tweet's commonest label."),
        ([["a", "b", "c"], ["c", "c", "a"]], "three different votes", f"{half} Drop no tweet."),
        ([["a", "a", "b", "b"]], "a tie", half),
        ([["a", "a", "b", "c", "d"]], "a lead that is no majority", half),
        ([[None, None, None, "b", "b"]], "skipped votes", "A skip is not a vote cast."),
        ([["a", None, None]], "a lone vote", "A label needs at least two votes."),
        ([[None, None], ["a", "a"]], "a tweet that everyone skipped", "It has no label yet."),
        ([[0, 0, 1], [1, None, 1]], "labels that are numbers", "0 is a label: test `is None`."),
    ]

    def settle(votes):  # pandas writes None as NaN.
        given = answer(votes)
        listed = isinstance(given, list | tuple | np.ndarray | pd.Series)
        return [None if pd.isna(each) is True else each for each in given] if listed else given

    for votes, on, hint in cases:
        expect(settle if callable(answer) else answer, votes, gives=voted(votes), on=on, hint=hint)


def planted(topics):
    """Tweets of these topics, their labels with a tenth changed, and where the changes are."""
    shop = pd.read_csv(SAMPLE_FOLDER / "support-tweets.csv")
    shop = shop[shop["topic"].isin(topics)]
    texts, labels = np.array(list(shop["tweet"])), np.array(list(shop["topic"]))
    rng = np.random.RandomState(1)  # Its numbers are the same in every version of NumPy.
    changed = rng.choice(len(labels), len(labels) // 10, replace=False)
    for row in changed:
        labels[row] = rng.choice([topic for topic in topics if topic != labels[row]])
    return texts, labels, changed


def ranked_by(trust, texts, labels, count):
    features = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4)).fit_transform(texts)
    held_out = cross_val_predict(MultinomialNB(alpha=0.1), features, labels, method="predict_proba")
    own = held_out[np.arange(len(labels)), np.unique(labels, return_inverse=True)[1]]
    return np.argsort(trust(held_out, own), kind="stable")[:count]


@exercise(
    "17.3",
    wrong=[
        lambda texts, labels, count: range(count),
        lambda texts, labels, count: range(len(texts)),
        lambda texts, labels, count: texts[:count],
        lambda texts, labels, count: np.arange(len(texts)) < count,
        lambda texts, labels, count: [3] * count,
        partial(ranked_by, lambda held_out, own: -own),
        partial(ranked_by, lambda held_out, own: held_out.max(axis=1)),
        partial(ranked_by, lambda held_out, own: held_out[:, 0]),
        partial(ranked_by, lambda held_out, own: own == held_out.max(axis=1)),
    ],
)
def finding(answer):
    for topics in (["app", "billing", "delivery", "praise"], ["app", "delivery"]):
        texts, labels, changed = planted(topics)
        count, on = len(changed), f"{len(texts)} tweets in {len(topics)} classes"
        hint = "Use the arguments, and not the notebook's `matrix`, which holds other tweets."
        given = np.array(list(call(answer, texts, labels, count, on=on, hint=hint)))
        require(given.dtype.kind in "iu", "Return positions: whole numbers that count from 0.")
        require(
            given.shape == (count,) and len(set(given)) == count,
            f"Return exactly `count` different positions, which is {count} for {on}.",
        )
        found = np.isin(given, changed).sum()
        require(
            5 * found >= 2 * count,
            f"On {on}, {found} of your {count} suspects were planted.\nHint: Rank the tweets by"
            " the held-out probability of their own label, least first. It is not enough that the"
            " model is wrong or unsure. If you do, try `quick_model()` on character n-grams.",
        )


def in_rounds(probabilities, count, doubt=None, then="margin", rounds=None):
    ranked = np.sort(probabilities, axis=1)
    margins = ranked[:, -1] - ranked[:, -2] if doubt is None else doubt(ranked)
    table = pd.DataFrame({"guess": probabilities.argmax(axis=1), "margin": margins})
    table["round"] = table.groupby("guess")["margin"].rank(method="first")
    table = table[table["round"] <= (rounds or count)]
    return table.sort_values(["round", then]).index[:count].tolist()


@exercise(
    "17.4",
    wrong=[
        lambda rows, count: np.argsort(np.diff(np.sort(rows))[:, -1])[:count],
        lambda rows, count: rows[in_rounds(rows, count)],
        lambda rows, count: in_rounds(rows, count, rounds=max(count // rows.shape[1], 1)),
        partial(in_rounds, doubt=lambda ranked: ranked[:, -2] - ranked[:, -1]),
        partial(in_rounds, doubt=lambda ranked: ranked[:, -1]),
        partial(in_rounds, then="guess"),
        partial(in_rounds, rounds=1),
    ],
)
def varying(answer):
    two = [[0.9, 0.1], [0.52, 0.48], [0.55, 0.45], [0.2, 0.8], [0.6, 0.4], [0.3, 0.7]]
    three = [[0.44, 0.28, 0.28], [0.5, 0.45, 0.05], [0.1, 0.7, 0.2], [0.1, 0.3, 0.6]]
    each = "Return row numbers. Take the smallest margin of every group before a second of any."
    cases = [
        (two, 2, "one round of two classes", each),
        (two, 4, "two rounds", "After the first round, go round again."),
        (two, 6, "a group that runs out", "Go on with the groups that still have rows."),
        (three, 3, "three classes", "The margin is the largest probability less the second."),
        (three, 2, "a round that is cut short", "Within a round, smaller margins go first."),
        (three[:3], 3, "a class that is never the likeliest", "It has no group, so skip it."),
    ]
    for rows, count, on, hint in cases:
        rows = np.array(rows)
        expect(answer, rows, count, gives=set(in_rounds(rows, count)), on=on, hint=hint)
