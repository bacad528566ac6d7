"""Check that labels can be learned, and say what to do when they cannot."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def as_labels(labels: ArrayLike, count: int) -> NDArray[Any]:
    """``count`` labels as a plain array of strings or numbers, none of them missing."""
    given = np.asarray(labels, dtype=object)
    if given.ndim != 1 or len(given) != count:
        raise ValueError(f"Expected one label for each of {count} texts; got shape {given.shape}.")
    missing = np.flatnonzero([pd.isna(label) or not str(label).strip() for label in given])
    if len(missing):
        raise ValueError(
            f"{len(missing)} text(s) have no label, the first at position {missing[0]}. "
            "Label them or remove those rows. In a file, NA, N/A, NaN and NULL mean no label."
        )
    if len({isinstance(label, str) for label in given}) > 1:
        raise ValueError(
            "The labels mix strings and numbers. Convert them all to one or the other."
        )
    return np.array(given.tolist())


def classes_of(labels: NDArray[Any]) -> NDArray[Any]:
    """The distinct labels, sorted."""
    classes = np.unique(labels)
    if len(classes) < 2:
        raise ValueError(
            f"Training needs at least two classes, and the labels hold only {classes.tolist()}. "
            "Add examples of another class, or check that this is the label column."
        )
    numbers = pd.to_numeric(pd.Series(classes.astype(str)).str.replace(",", "."), errors="coerce")
    many = len(classes) > min(10 if (numbers % 1 > 0).any() else 50, max(len(labels) / 3, 5))
    if numbers.notna().all() and many:
        raise ValueError(
            f"The labels look like continuous scores: {len(classes)} different numbers from "
            f"{numbers.min():g} to {numbers.max():g}. Group them into a few classes first, "
            "for instance with pandas.cut. If they really are classes, give them names."
        )
    return classes
