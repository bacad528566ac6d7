"""Check the texts that a caller passes in."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def as_texts(texts: Iterable[str]) -> list[str]:
    """``texts`` as a list, refusing what would be misread as one."""
    if isinstance(texts, str | bytes):
        raise TypeError("Expected a list of texts but got one string. Wrap it in a list: [text].")
    if isinstance(texts, pd.DataFrame | np.ndarray) and texts.ndim == 2:
        if texts.shape[1] != 1:
            raise TypeError("Expected texts but got a table. Pass one column, as in table['text'].")
        texts = np.asarray(texts)[:, 0]
    listed = list(texts)
    for position, text in enumerate(listed):
        if not isinstance(text, str):
            raise TypeError(
                f"Text {position} is {text!r}, not a string. Use '' for a missing text, "
                "or read the file with tweetsent.read_tweets."
            )
    return listed
