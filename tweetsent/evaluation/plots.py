"""Plots that the notebooks, the published figures and the command line share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

from tweetsent.evaluation.metrics import class_scores

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2 #E69F00 #009E73 #D55E00 #CC79A7 #56B4E9".split()
GREY = "#777777"
COLOURS = {
    **{"negative": RED, "neutral": GREY, "positive": BLUE},
    **{"setting1": SKY, "setting2": BLUE, "tuned": GREEN},
    **{"cnn": ORANGE, "rnn": PURPLE, "ensemble": BLUE, "tfidf": GREY, "lr": SKY},
}
SIGNED = LinearSegmentedColormap.from_list("signed", [RED, "white", BLUE])
STYLE: dict[Any, Any] = {
    "figure.figsize": (7, 3.6),
    "figure.constrained_layout.use": True,
    "figure.facecolor": "white",  # Opaque, so that black text reads in a dark theme.
    "figure.titleweight": "bold",
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, "black"]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
}


def draw_confusion(axis: Axes, counts: pd.DataFrame) -> Axes:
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
    return axis


def confusion_figure(counts: pd.DataFrame, title: str = "Confusion matrix") -> Figure:
    side = min(2.5 + 0.8 * len(counts), 30)
    figure = Figure((side + 0.8, side), layout="constrained")
    figure.suptitle(title, fontweight="bold", parse_math=False)
    axis = figure.subplots()
    axis.spines[["top", "right"]].set_visible(False)
    draw_confusion(axis, counts)
    return figure


def draw_intervals(
    axis: Axes, table: pd.DataFrame, value: str, colours: Sequence[str] | None = None
) -> Axes:
    """A dot for each row's ``value``, on a line from its ``low`` to its ``high``."""
    rows = np.arange(len(table))
    axis.hlines(rows, table["low"], table["high"], colors=colours or BLUE, linewidth=2)
    axis.scatter(table[value], rows, c=colours or BLUE, zorder=3)
    axis.set_yticks(rows, table.index)
    axis.set_ylim(len(table) - 0.5, -0.5)
    axis.grid(axis="x", alpha=0.3)
    return axis


def draw_curves(axis: Axes, table: pd.DataFrame, value: str, by: str = "run") -> Axes:
    """``value`` against ``epoch``, with a labelled line for each value of the column ``by``."""
    for label, run in table.groupby(by, sort=False):
        axis.plot(run["epoch"], run[value], marker="o", markersize=4, label=str(label))
    axis.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axis.set(xlabel="Epoch", ylabel=value)
    return axis


def draw_matrix(
    axis: Axes, table: pd.DataFrame, numbers: str = "{:.2f}", limit: float | None = None
) -> Axes:
    """A heat map, red at ``-limit`` and blue at ``limit``, with ``numbers`` in its cells."""
    values = table.to_numpy(dtype=float)
    limit = limit or np.nanmax(np.abs(values)) or 1
    axis.imshow(values, cmap=SIGNED, vmin=-limit, vmax=limit, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        if numbers and not np.isnan(value):
            colour = "white" if abs(value) > 0.75 * limit else "black"
            axis.text(column, row, numbers.format(value), ha="center", va="center", c=colour)
    axis.set_xticks(range(table.shape[1]), table.columns, parse_math=False)
    axis.set_yticks(range(len(table)), table.index, parse_math=False)
    axis.tick_params(length=0)
    axis.spines[:].set(visible=True, color="#CCCCCC")
    return axis


def draw_diagram(axis: Axes, rows: Sequence[Sequence[str]]) -> Axes:
    """Boxes from top to bottom. One box forks to a whole row; spare boxes join the first below."""
    axis.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    axis.axis("off")
    above: list[Any] = []
    for depth, row in enumerate(rows):
        colour = "#EEEEEE" if depth in (0, len(rows) - 1) else "#D6EAF8"
        frame = {"boxstyle": "round,pad=0.35", "facecolor": colour, "edgecolor": GREY}
        boxes: list[Any] = [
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
    return axis
