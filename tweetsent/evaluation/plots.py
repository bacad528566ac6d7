"""Plots that the notebooks, the published figures and the command line share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tweetsent.evaluation.metrics import class_scores

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2 #E69F00 #009E73 #D55E00 #CC79A7 #56B4E9".split()
GREY = "#777777"
COLOURS = {
    **{"negative": RED, "neutral": GREY, "positive": BLUE},
    **{"setting1": SKY, "setting2": BLUE, "tuned": GREEN},
    **{"cnn": ORANGE, "rnn": PURPLE, "ensemble": BLUE, "tfidf": GREY},
}


def panels(
    title: str, columns: int = 1, size: tuple[float, float] = (7, 4), rows: int = 1, **options: Any
) -> Any:
    """A titled figure and its axes, in reading order."""
    figure = Figure(size, layout="constrained")
    figure.suptitle(title, fontweight="bold", parse_math=False)
    axes = figure.subplots(rows, columns, squeeze=False, **options).ravel()
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def draw_confusion(axis: Axes, counts: pd.DataFrame) -> None:
    """Counts and row shares, with each class's recall and precision beside its name."""
    shares = counts.to_numpy() / np.maximum(counts.to_numpy().sum(axis=1, keepdims=True), 1)
    axis.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        text = f"{counts.iat[row, column]:,.0f}\n{share:.0%}"
        axis.text(column, row, text, ha="center", va="center", c="w" if share > 0.6 else "k")
    scores = class_scores(counts)
    for side, measure in ((axis.xaxis, "precision"), (axis.yaxis, "recall")):
        pairs = zip(counts.index, scores[measure], strict=True)
        names = [f"{name}\n{measure[0].upper()} {value:.2f}" for name, value in pairs]
        side.set_ticks(range(len(counts)), names, parse_math=False)
    axis.set(xlabel="Predicted class (P: precision)", ylabel="Gold class (R: recall)")


def confusion_figure(counts: pd.DataFrame, title: str = "Confusion matrix") -> Figure:
    side = min(2.5 + 0.8 * len(counts), 30)
    figure, (axis,) = panels(title, size=(side + 0.8, side))
    draw_confusion(axis, counts)
    return figure


def draw_intervals(
    axis: Axes, table: pd.DataFrame, value: str, colours: Sequence[str] | None = None
) -> None:
    """A dot for each row's ``value``, on a line from its ``low`` to its ``high``."""
    rows = np.arange(len(table))
    axis.hlines(rows, table["low"], table["high"], colors=colours or BLUE, linewidth=2)
    axis.scatter(table[value], rows, c=colours or BLUE, zorder=3)
    axis.set_yticks(rows, table.index)
    axis.set_ylim(len(table) - 0.5, -0.5)
    axis.grid(axis="x", alpha=0.3)


def diagram(title: str, rows: Sequence[Sequence[str]]) -> Figure:
    """Boxes from top to bottom. One box forks to a whole row; spare boxes join the first below."""
    widest = max(map(len, rows))
    figure, (axis,) = panels(title, size=(max(7.5, 3.3 * widest), 0.78 * len(rows) + 0.4))
    axis.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    axis.axis("off")
    above: list[Any] = []
    for depth, row in enumerate(rows):
        colour = "#EEEEEE" if depth in (0, len(rows) - 1) else "#D6EAF8"
        frame = {"boxstyle": "round,pad=0.35", "facecolor": colour, "edgecolor": GREY}
        boxes = [
            axis.text((i + 0.5) / len(row), depth, text, ha="center", va="center", bbox=frame)
            if text
            else above[i]  # An empty name lets the box above pass straight through.
            for i, text in enumerate(row)
        ]
        for i, box in enumerate(boxes):
            spare = len(above) - len(boxes)
            sources = above if spare < 0 else [above[i + spare]] if i else above[: spare + 1]
            for source in sources:
                if source is not box:
                    arrow = {"arrowstyle": "->", "color": GREY, "shrinkA": 1, "shrinkB": 1}
                    frames = box.get_bbox_patch(), source.get_bbox_patch()
                    axis.annotate("", (0.5, 1), (0.5, 0), *frames, arrowprops=arrow).set_in_layout(
                        False
                    )
        above = boxes
    return figure
