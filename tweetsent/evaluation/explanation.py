"""Explain a prediction by deleting one word at a time."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import regex
from scipy.special import logit

from tweetsent.evaluation.metrics import class_positions
from tweetsent.text.cleaning import MAX_CHARACTERS
from tweetsent.text.tokens import EMOJI
from tweetsent.text.vocabulary import MAX_TOKENS

# A run of one emoji is one word: deleting a single copy would show next to nothing.
_WORD = regex.compile(rf"({EMOJI})\ufe0f?(?:\1\ufe0f?)*|(?:(?!{EMOJI})\S)+")


@dataclass(frozen=True)
class Explanation:
    """A prediction and the words behind it. A notebook shows it as highlighted text.

    ``table`` has a row for each word, in order. Its ``contribution`` is how far the log-odds of
    ``label`` fall when that word is deleted.
    """

    label: Any
    probability: float
    table: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"{self.label} ({self.probability:.2f})\n{self.table.round(2).to_string(index=False)}"
        )

    def _repr_html_(self) -> str:
        scale = np.abs(self.table["contribution"].to_numpy()).max(initial=1.0)
        spans = []
        for word, contribution in self.table.itertuples(index=False):
            colour = "230,159,0" if contribution > 0 else "86,180,233"
            spans.append(
                f'<span title="{contribution:+.2f}" style="padding:2px;border-radius:3px;'
                f'background:rgba({colour},{abs(contribution) / scale:.2f})">'
                f"{html.escape(word)}</span>"
            )
        label = html.escape(str(self.label))
        # The classes stop Jupyter from typesetting whatever lies between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="line-height:2">'
            f"<b>{label}</b> ({self.probability:.2f}): {' '.join(spans)}"
            f"<br><small>Orange words speak for {label}, blue words against.</small></div>"
        )


def explain(model: Any, text: str, label: Any = None) -> Explanation:
    """Each word's contribution to ``label``, which is by default the predicted class."""
    if not isinstance(text, str):
        raise TypeError("explain takes one text, as a string.")
    whole = model.predict_proba([text])
    label = model.decide(whole)[0] if label is None else label
    column = class_positions([label], model.classes_)[0]

    text = text[:MAX_CHARACTERS]
    words = list(_WORD.finditer(text))[:MAX_TOKENS]
    shortened = [f"{text[: word.start()]} {text[word.end() :]}" for word in words]
    without = model.predict_proba(shortened)[:, column]
    log_odds = logit(np.clip([whole[0, column], *without], 1e-7, 1 - 1e-7))
    table = pd.DataFrame(
        {"word": [word[0] for word in words], "contribution": log_odds[0] - log_odds[1:]}
    )
    return Explanation(model.classes_[column].item(), float(whole[0, column]), table)
