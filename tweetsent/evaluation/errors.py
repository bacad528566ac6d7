"""Find where a classifier goes wrong: by kind of tweet, and where an ensemble's members differ."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
import regex
from numpy.typing import ArrayLike
from scipy.stats import binomtest

from tweetsent.text.tokens import EMOJI, tokenize

NEGATORS = frozenset(["n't", "not", "no", "never", "nothing", "nobody", "none", "nor", "cannot"])
_PROFANITY = regex.compile(
    r"\w*(fuck|shit|bitch|asshole)\w*|ass|bastards?|crap|damn\w*|dicks?|hell|piss\w*|wtf|\w+\*+\w+"
)


def slices(texts: Iterable[str], training_texts: Collection[str]) -> pd.DataFrame:
    """A column of True and False for each kind of tweet."""
    known = {token for text in training_texts for token in tokenize(text)}
    rows = [
        {
            "all": True,
            "negation": not NEGATORS.isdisjoint(tokens),
            "short (up to 12 tokens)": len(tokens) <= 12,
            "long (over 30 tokens)": len(tokens) > 30,
            "emoji": bool(regex.search(EMOJI, text)),
            "word unseen in training": any(t.isalpha() and t not in known for t in tokens),
            "profanity": any(map(_PROFANITY.fullmatch, tokens)),
        }
        for text in texts
        for tokens in [tokenize(text)]
    ]
    return pd.DataFrame(rows)


def errors_by_slice(kinds: pd.DataFrame, gold: ArrayLike, predicted: ArrayLike) -> pd.DataFrame:
    """Each slice's size and error rate, with Wilson's 95% interval. Empty slices are left out."""
    wrong = np.asarray(gold) != np.asarray(predicted)
    rows = {}
    for name, chosen in kinds.loc[:, kinds.any()].items():
        test = binomtest(int(wrong[chosen].sum()), int(chosen.sum()))
        rows[name] = (test.n, test.statistic, *test.proportion_ci(method="wilson"))
    return pd.DataFrame.from_dict(rows, "index", columns=["tweets", "error rate", "low", "high"])


def disagreement(
    gold: ArrayLike, members: dict[str, ArrayLike], ensemble: ArrayLike
) -> pd.DataFrame:
    """Tweets by which of two members is right, and how often their ensemble then is."""
    (name_1, first), (name_2, second) = members.items()
    gold = np.asarray(gold)
    cases = np.array(["neither", f"only {name_1}", f"only {name_2}", "both"])
    case = cases[(np.asarray(first) == gold) + 2 * (np.asarray(second) == gold)]
    right = pd.Series(np.asarray(ensemble) == gold).groupby(case)
    table = pd.DataFrame({"tweets": right.size(), "ensemble right": right.sum()})
    return table.reindex(cases[::-1], fill_value=0).rename_axis("right")
