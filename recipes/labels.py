"""What the teacher said of each text, kept in the repository with no text.

A text is found by 48 bits of checksum. Logits are stored in steps of 1/8. The hint is the start of
the teacher's own vector for the text, turned to its principal axes: it says more than five logits.
"""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

from tweetsent.atomic import replacing

STORE = Path(__file__).with_name("teacher-labels.npz")
HINT_SIZE = 48
STEPS = {"sentiment": 1 / 8, "offensive": 1 / 8, "hint": 0.7}

Labels = dict[str, np.ndarray]


def keys_of(texts: Iterable[str]) -> np.ndarray:
    # With CRC-32 alone, some unlabelled texts would get the labels of others.
    spelt = (ascii(text).encode() for text in texts)
    return np.array([zlib.crc32(x) | zlib.adler32(x) >> 16 << 32 for x in spelt], dtype=np.int64)


def store(texts: list[str], taught: Labels, for_training: np.ndarray, path: Path = STORE) -> None:
    """Keep each task's logits, and hints made of the ``vectors``."""
    vectors = taught["vectors"].astype(np.float32)
    analysis = PCA(HINT_SIZE, random_state=0).fit(vectors[for_training])
    spread = np.sqrt(analysis.explained_variance_)
    # Half-whitened, so that the two tasks' own directions do not drown all the others.
    values = taught | {"hint": analysis.transform(vectors) / np.sqrt(spread * spread.mean())}
    for task in ("sentiment", "offensive"):
        values[task] = values[task] - values[task][:, :1]  # A softmax needs only differences.
    keys, rows, counts = np.unique(keys_of(texts), return_index=True, return_counts=True)
    keys, rows = keys[counts == 1], rows[counts == 1]  # A shared key would mislabel a text.
    packed = {
        name: np.round(values[name][rows] / step).clip(-127, 127).astype(np.int8).T.copy()
        for name, step in STEPS.items()
    }
    with replacing(path) as draft:
        np.savez_compressed(draft, allow_pickle=False, gaps=np.diff(keys, prepend=0), **packed)


def look_up(texts: Iterable[str], path: Path = STORE) -> tuple[np.ndarray, Labels]:
    """Which texts the teacher has labelled; and each task's logits and the hint, or else zeros."""
    with np.load(path) as stored:
        keys, wanted = np.cumsum(stored["gaps"]), keys_of(texts)
        rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        known = keys[rows] == wanted
        return known, {
            name: stored[name].T[rows] * known[:, None] * np.float32(step)
            for name, step in STEPS.items()
        }
