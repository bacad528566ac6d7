"""How far a score could move on another sample of tweets."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import ArrayLike, NDArray

from tweetsent.evaluation.metrics import (
    class_positions,
    class_scores,
    confusion_matrix,
    score_counts,
)

DRAWS = 2000


class Interval(NamedTuple):
    score: float
    low: float
    high: float


class Comparison(NamedTuple):
    difference: float
    low: float
    high: float
    p_value: float


def _redrawn(counts: NDArray[np.integer], seed: int) -> NDArray[np.integer]:
    """The counts, and below them ``DRAWS`` rows of counts drawn with replacement."""
    # Unlike default_rng, RandomState gives the same draws in every version of NumPy.
    draws = RandomState(seed).multinomial(counts.sum(), counts / counts.sum(), DRAWS)
    return np.vstack([counts, draws])


def resample_counts(
    gold: ArrayLike, *systems: ArrayLike, seed: int = 0
) -> tuple[NDArray[Any], list[NDArray[np.float64]]]:
    """The classes, and each system's confusion matrices (1 + DRAWS, runs, classes, classes).

    A system is one list of predictions, or several from different seeds. Matrix 0 is the observed
    one. Each other redraws the tweets, the same ones for every system, and the system's runs.
    """
    runs = [np.atleast_2d(np.asarray(system)) for system in systems]
    labels = np.vstack([np.asarray(gold), *runs])
    classes = np.unique(labels)
    size = len(classes)
    positions = class_positions(labels.ravel(), classes).reshape(labels.shape)
    # Tweets that every run treats alike are interchangeable, which makes the draws cheap.
    patterns, counts = np.unique(positions[0] * size + positions[1:], axis=1, return_counts=True)
    weights = _redrawn(counts, seed)
    cells = [weights @ (row[:, None] == np.arange(size**2)).astype(float) for row in patterns]
    matrices = np.stack(cells, axis=1).reshape(len(weights), -1, size, size)

    resampled = []
    for part in np.split(matrices, np.cumsum([len(run) for run in runs])[:-1], axis=1):
        n = part.shape[1]
        # Systems with equally many runs redraw the same seeds, which keeps those paired too.
        chosen = np.vstack([range(n), RandomState(seed).randint(n, size=(DRAWS, n))])
        resampled.append(part[np.arange(len(part))[:, None], chosen])
    return classes, resampled


def resample_scores(
    gold: ArrayLike, *systems: ArrayLike, metric: str = "macro_f1", seed: int = 0
) -> NDArray[np.float64]:
    """Scores (systems, 1 + DRAWS), averaged over runs, with the observed score first."""
    classes, matrices = resample_counts(gold, *systems, seed=seed)
    return np.array([score_counts(each, metric, classes).mean(axis=1) for each in matrices])


def _interval(scores: NDArray[np.float64]) -> Interval:
    return Interval(float(scores[0]), *np.quantile(scores[1:], [0.025, 0.975]).tolist())


def bootstrap_interval(
    gold: ArrayLike, predicted: ArrayLike, metric: str = "macro_f1", seed: int = 0
) -> Interval:
    """A score with its 95% percentile-bootstrap interval."""
    return _interval(resample_scores(gold, predicted, metric=metric, seed=seed)[0])


def paired_test(
    gold: ArrayLike, first: ArrayLike, second: ArrayLike, metric: str = "macro_f1", seed: int = 0
) -> Comparison:
    """``first``'s score less ``second``'s on the same tweets: 95% interval, two-sided p-value."""
    scores = resample_scores(gold, first, second, metric=metric, seed=seed)
    gaps = scores[0] - scores[1]
    rarer_side = min(np.sum(gaps[1:] <= 0), np.sum(gaps[1:] >= 0))
    return Comparison(*_interval(gaps), min(1.0, 2 * float(rarer_side + 1) / (DRAWS + 1)))


def report(gold: ArrayLike, predicted: ArrayLike, seed: int = 0) -> pd.DataFrame:
    """Each class's precision, recall and F1, and their means, with 95% intervals.

    The means leave out a class that is only ever predicted. Each such prediction already lowers
    another class's recall, and one of them would otherwise add a whole class with a score of 0.
    """
    counts = confusion_matrix(gold, predicted).to_numpy()
    classes, total = np.union1d(gold, predicted), counts.sum()
    # For one system, redrawing tweets is redrawing the cells of its confusion matrix.
    matrices = _redrawn(counts.ravel(), seed).reshape(-1, *counts.shape)
    table = pd.DataFrame({"tweets": [*counts.sum(axis=1), total]}, [*classes, "macro average"])
    for name, scores in class_scores(matrices).items():
        means = scores[:, counts.any(axis=1)].mean(axis=1)
        intervals = [_interval(column) for column in (*scores.T, means)]
        table[[name, f"{name} low", f"{name} high"]] = intervals
    return table


def calibration(gold: ArrayLike, probabilities: ArrayLike, classes: ArrayLike) -> pd.DataFrame:
    """For ten bins of confidence: the tweets in each, their mean confidence and their accuracy."""
    probabilities = np.asarray(probabilities)
    right = np.asarray(classes)[probabilities.argmax(axis=1)] == np.asarray(gold)
    tweets = pd.DataFrame({"confidence": probabilities.max(axis=1), "accuracy": right})
    bins = tweets.groupby(np.minimum(tweets["confidence"] * 10, 9).astype(int).rename("bin"))
    return bins.mean().assign(tweets=bins.size())


def calibration_error(bins: pd.DataFrame) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy."""
    return float(np.average((bins["confidence"] - bins["accuracy"]).abs(), weights=bins["tweets"]))
