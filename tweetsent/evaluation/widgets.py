"""Interactive views for JupyterLab. They keep their text in widgets, not in a cell's output."""

import html
from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tweetsent.evaluation.metrics import confusion_matrix
from tweetsent.text.tokens import tokenize

PAGE_SIZE = 10


def _as_text(markup: str) -> str:
    # The classes stop Jupyter from typesetting whatever lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def error_browser(texts: Iterable[str], gold: ArrayLike, predicted: ArrayLike) -> widgets.VBox:
    """A confusion matrix of buttons: press a cell to read its tweets."""
    tweets = pd.DataFrame(
        {"text": list(texts), "gold": np.asarray(gold), "predicted": np.asarray(predicted)}
    )
    counts = confusion_matrix(gold, predicted)
    listing = widgets.HTML("Press a cell to read its tweets.")
    page = widgets.BoundedIntText(1, min=1, max=1, description="Page")
    chosen: list[Any] = []

    def draw(_: Any = None) -> None:
        in_cell = tweets["text"][(tweets["gold"] == chosen[0]) & (tweets["predicted"] == chosen[1])]
        page.max = max(1, -(-len(in_cell) // PAGE_SIZE))
        shown = in_cell.iloc[(page.value - 1) * PAGE_SIZE : page.value * PAGE_SIZE]
        heading = html.escape(f"Gold {chosen[0]}, predicted {chosen[1]}: {len(in_cell)} tweet(s)")
        items = "".join(f"<li>{html.escape(text)}</li>" for text in shown)
        listing.value = _as_text(f"<b>{heading}</b><ul>{items}</ul>")

    def button(row: Any, column: Any) -> widgets.Button:
        def choose(_: Any) -> None:
            chosen[:] = row, column
            page.value = 1
            draw()

        cell = widgets.Button(description=str(counts.loc[row, column]))
        cell.button_style = "info" if row == column else ""
        cell.on_click(choose)
        return cell

    cells = [widgets.Label(), *(widgets.Label(f"predicted {name}") for name in counts.columns)]
    for row in counts.index:
        cells += [widgets.Label(f"gold {row}"), *(button(row, column) for column in counts.columns)]
    page.observe(draw, "value")
    columns = f"repeat({len(counts) + 1}, 155px)"
    grid = widgets.GridBox(cells, layout=widgets.Layout(grid_template_columns=columns))
    return widgets.VBox([grid, page, listing])


def playground(models: dict[str, Any], text: str = "") -> widgets.VBox:
    """Type a tweet, and see its tokens, each model's probabilities and the words behind them."""
    box = widgets.Textarea(text, placeholder="Type a tweet", layout=widgets.Layout(width="90%"))
    view = widgets.HTML()

    def draw(_: Any = None) -> None:
        tokens = " ".join(f"<code>{html.escape(token)}</code>" for token in tokenize(box.value))
        parts = [f"<p><b>Tokens</b> {tokens}</p>"]
        for name, model in models.items():
            probabilities = model.predict_proba([box.value])[0]
            bars = " &ensp; ".join(
                f'{html.escape(str(label))} <meter value="{p:.3f}"></meter> {p:.2f}'
                for label, p in zip(model.classes_, probabilities, strict=True)
            )
            explanation = model.explain(box.value)._repr_html_()
            parts.append(f"<h4>{html.escape(name)}</h4><p>{bars}</p>{explanation}")
        view.value = _as_text("".join(parts))

    box.observe(draw, "value")
    draw()
    return widgets.VBox([box, view])
