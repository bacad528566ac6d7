"""Interactive views for JupyterLab. They keep their text in widgets, not in a cell's output."""

import html
import warnings
from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tweetsent.evaluation.metrics import class_positions, confusion_matrix
from tweetsent.features.ids import Ids
from tweetsent.text.checks import as_texts
from tweetsent.text.tokens import tokenize
from tweetsent.text.vocabulary import TruncationWarning

PAGE_SIZE = 10
_TOKEN = '<code style="border:1px solid #8888;border-radius:3px;padding:0 3px">{}</code>'


def _as_text(markup: str, style: str = "") -> str:
    # The classes stop Jupyter from typesetting whatever lies between two dollar signs.
    style = f"line-height:1.5;overflow-wrap:anywhere;{style}"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{markup}</div>'


def _answers(model: Any, texts: list[str]) -> tuple[Any, Any]:
    """A classifier's labels, and the probability that it gives to each, if it has any."""
    if not (hasattr(model, "predict_proba") and hasattr(model, "classes_")):
        return model.predict(texts), None
    shares = np.asarray(model.predict_proba(texts))
    labels = model.decide(shares) if hasattr(model, "decide") else model.predict(texts)
    return labels, shares[np.arange(len(texts)), class_positions(labels, model.classes_)]


def _labels(given: Any, name: str) -> NDArray[Any]:
    """One label for each text, refusing what would be misread as that."""
    if callable(given):
        raise TypeError(f"{name} is a function. Call it on the texts, and pass its labels.")
    labels = np.asarray(given, dtype=object)
    if labels.squeeze().ndim > 1:
        raise ValueError(
            f"{name} has the shape {labels.shape}, not one label for each text. If its columns "
            "are classes, pass each row's best, as in np.take(classes, table.argmax(axis=1))."
        )
    if (missing := np.flatnonzero(pd.isna(labels))).size:
        raise ValueError(
            f"{name} lacks {missing.size} label(s), the first at position {missing[0]}. "
            "Leave those texts out."
        )
    return np.array(labels.ravel().tolist())


def _comparable(gold: NDArray[Any], predicted: NDArray[Any]) -> tuple[Any, Any]:
    """Both in one type, so that a cell's count and its tweets agree."""
    numeric = [labels.dtype.kind in "biuf" for labels in (gold, predicted)]
    if numeric[0] != numeric[1]:
        raise ValueError(
            f"Predictions such as {predicted.tolist()[0]!r} are not among the classes "
            f"{np.unique(gold)[:5].tolist()}. Give both as names, or both as numbers."
        )
    if not any(numeric):
        return gold, predicted
    # Each score would become a class, and a thousand texts would make a million buttons.
    if (predicted % 1).any() and not (gold % 1).any():
        raise ValueError("The predictions are scores, not labels. Try a threshold: scores > 0.5.")
    common = np.result_type(gold, predicted)
    return gold.astype(common), predicted.astype(common)


def error_browser(texts: Iterable[str], gold: ArrayLike, predicted: Any) -> widgets.VBox:
    """A confusion matrix of buttons: press a cell to read its tweets.

    ``predicted`` is a label for each text, or a fitted classifier of raw text. If that has
    probabilities, its surest answers come first. Rows are matched by position, not by index.
    """
    tweets, sureness = as_texts(texts), None
    if hasattr(predicted, "predict"):
        predicted, sureness = _answers(predicted, tweets)
    gold, predicted = _labels(gold, "gold"), _labels(predicted, "predicted")
    if not 0 < len(tweets) == len(gold) == len(predicted):
        raise ValueError(
            "Expected one or more texts, each with a label and a prediction; got "
            f"{len(tweets)} texts, {len(gold)} labels and {len(predicted)} predictions."
        )
    gold, predicted = _comparable(gold, predicted)
    counts = confusion_matrix(gold, predicted)
    order = np.arange(len(tweets)) if sureness is None else np.argsort(-sureness, kind="stable")
    listing = widgets.HTML(_as_text("Press a cell to read its tweets."))
    page = widgets.BoundedIntText(1, min=1, max=1, description="Page")
    places: dict[widgets.Button, tuple[Any, Any]] = {}
    chosen: list[Any] = []

    def draw(_: Any = None) -> None:
        rows = order[(gold[order] == chosen[0]) & (predicted[order] == chosen[1])]
        page.max = max(1, -(-len(rows) // PAGE_SIZE))
        heading = f"Gold {chosen[0]}, predicted {chosen[1]}: {len(rows):,} tweet(s)"
        heading += f", page {page.value} of {page.max}"
        items = ""
        for row in rows[(page.value - 1) * PAGE_SIZE : page.value * PAGE_SIZE]:
            sure = "" if sureness is None else f"<b>{sureness[row]:.2f}</b> "
            items += f"<li>{sure}{html.escape(tweets[row])}</li>"
        listing.value = _as_text(f"<b>{html.escape(heading)}</b><ul>{items}</ul>")

    def choose(pressed: widgets.Button) -> None:
        chosen[:] = places[pressed]
        page.value = 1
        draw()

    def label(text: Any, style: str = "") -> widgets.HTML:
        return widgets.HTML(_as_text(html.escape(str(text)), style), layout=fitted)

    fitted = widgets.Layout(width="auto")
    many = len(counts) > 6  # Then the columns are narrow, and their names stand upright.
    upright = "writing-mode:vertical-rl;white-space:nowrap;margin:auto"
    cells = [label("gold ↓ predicted →")]
    cells += [label(name, upright if many else "text-align:center") for name in counts.columns]
    for row in counts.index:
        cells.append(label(row))
        for column, count in counts.loc[row].items():
            cell = widgets.Button(description=str(count), disabled=not count, layout=fitted)
            cell.tooltip = f"Gold {row}, predicted {column}"
            cell.button_style = "primary" if row == column else ""
            cell.on_click(choose)
            places[cell] = row, column
            cells.append(cell)
    page.observe(draw, "value")
    columns = f"max-content repeat({len(counts)}, {'max-content' if many else '110px'})"
    grid = widgets.GridBox(cells, layout=widgets.Layout(grid_template_columns=columns))
    return widgets.VBox([grid, page, listing])


def _tokens(model: Any, text: str) -> list[str]:
    """A text as a network's first input spells it, or else as ``tokenize`` does."""
    ids = getattr(model, "transformers_", [None])[0]
    return (
        ids.inverse_transform(ids.transform([text]))[0] if isinstance(ids, Ids) else tokenize(text)
    )


def playground(models: dict[str, Any], text: str = "") -> widgets.VBox:
    """Type a tweet, and see each model's tokens, its probabilities and the words behind them."""
    box = widgets.Textarea(text, placeholder="Type a tweet", layout=widgets.Layout(width="90%"))
    view = widgets.HTML()

    def draw(_: Any = None) -> None:
        notices, parts, whole = [], [], box.value.rstrip()
        for name, model in models.items():
            with warnings.catch_warnings(action="ignore", category=TruncationWarning):
                probabilities = model.predict_proba([box.value])[0]
                explanation = model.explain(box.value)
                read = whole.removesuffix(explanation.unread).rstrip()
                tokens = " ".join(_TOKEN.format(html.escape(t)) for t in _tokens(model, read))
            if explanation.unread:
                cut = f"{name} read only the first {len(read):,} of {len(whole):,} characters."
                notices.append(f"<p><b>Too long:</b> {html.escape(cut)}</p>")
            bars = " &ensp; ".join(
                f'{html.escape(str(label))} <meter value="{p:.3f}"></meter> {p:.2f}'
                for label, p in zip(model.classes_, probabilities, strict=True)
            )
            parts += [f"<h4>{html.escape(name)}</h4><p><b>Tokens</b> {tokens}</p><p>{bars}</p>"]
            parts += [explanation._repr_html_()]
        view.value = _as_text("".join([*notices, *parts]))

    box.observe(draw, "value")
    draw()
    return widgets.VBox([box, view])
