"""Scores that others published. They are references, and none was measured here."""

import pandas as pd

from tweetsent.data.splits import MDSENT_TEST_SETS

# F1PN of the best 15 of SemEval-2016 Task 4A's 34 systems, from the MDSENT paper's Table 3.
SEMEVAL_2016 = pd.DataFrame.from_dict(
    {
        "SwissCheese": (0.700, 0.637, 0.716, 0.566, 0.695, 0.671, 0.633),
        "SENSEI-LIF": (0.706, 0.634, 0.744, 0.467, 0.741, 0.662, 0.630),
        "unimelb": (0.687, 0.593, 0.706, 0.449, 0.683, 0.651, 0.617),
        "INESC-ID": (0.723, 0.609, 0.727, 0.554, 0.702, 0.657, 0.610),
        "aueb.twitter.sentiment": (0.666, 0.618, 0.708, 0.410, 0.695, 0.623, 0.605),
        "SentiSys": (0.714, 0.633, 0.723, 0.515, 0.726, 0.644, 0.598),
        "I2RNTU": (0.693, 0.597, 0.680, 0.469, 0.696, 0.638, 0.596),
        "INSIGHT-1": (0.602, 0.582, 0.644, 0.391, 0.559, 0.595, 0.593),
        "twise": (0.610, 0.540, 0.645, 0.450, 0.649, 0.621, 0.586),
        "ECNU": (0.643, 0.593, 0.662, 0.425, 0.663, 0.606, 0.585),
        "NTNUSentEval": (0.623, 0.641, 0.651, 0.427, 0.719, 0.599, 0.583),
        "MDSENT": (0.589, 0.509, 0.587, 0.386, 0.606, 0.593, 0.580),
        "CUFE": (0.642, 0.596, 0.662, 0.466, 0.697, 0.598, 0.580),
        "THUIR": (0.616, 0.575, 0.648, 0.399, 0.640, 0.617, 0.576),
        "PUT": (0.565, 0.511, 0.614, 0.360, 0.648, 0.597, 0.576),
    },
    orient="index",
    columns=list(MDSENT_TEST_SETS),
)
MDSENT = {
    "setting1": SEMEVAL_2016.loc["MDSENT"],
    "setting2": pd.Series((0.664, 0.610, 0.676, 0.410, 0.689, 0.628, 0.601), MDSENT_TEST_SETS),
}
# The paper's Table 1 (training, dev and test tweets), and Table 4's means of w and F1PN.
MDSENT_SIZES = {"setting1": (5975, 1997, 32009), "setting2": (12964, 3100, 32009)}
MDSENT_RUNS = {"setting1": (0.654, 0.587), "setting2": (0.98, 0.604)}

# Macro-F1 from the DeepAnalyzer paper's Tables 1 to 3; "winner" is the task's best system.
OFFENSEVAL = {
    "a": {"rnn": 0.5984, "cnn": 0.6600, "ensemble": 0.5925, "winner": 0.829},
    "b": {"rnn": 0.5997, "cnn": 0.5704, "ensemble": 0.5587, "winner": 0.755},
    "c": {"rnn": 0.3848, "cnn": 0.4833, "ensemble": 0.4174, "winner": 0.660},
}
