"""What a notebook holds: its profile, data, runs and figures, and the checks of its exercises."""

import json
import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from tweetsent.course import checks
from tweetsent.course.gallery import Gallery
from tweetsent.course.profiles import PROFILES, Profile, default_root, get_profile, shipped
from tweetsent.course.progress import Bar, Watcher
from tweetsent.course.records import Record
from tweetsent.course.tables import Tables, write_results
from tweetsent.evaluation.plots import STYLE, draw_curves

SAMPLE_NOTICE = "sample: model-written tweets, not a benchmark"
PUBLISHED_NOTICE = "published runs on the real data, not rerun here"


class Runs(Tables):
    """Tables of runs, and a way to show and save what a cell makes of them."""

    gallery: Gallery

    def display(self, made: Figure | pd.DataFrame, alt: str = "", digits: int = 3) -> None:
        """Show a figure, with ``alt`` for those who cannot see it, or a table."""
        self.gallery.show(made, alt, digits)

    def save(self, made: Figure | pd.DataFrame, name: str, alt: str = "", digits: int = 3) -> Path:
        """Show it, write it as PNG and PDF or as CSV and LaTeX, and give the first file's path."""
        path = self.gallery.save(made, name, digits)
        self.display(made, alt, digits)
        return path


class Published(Runs):
    """The runs of the ``paper`` profile that come with the course. It never trains."""

    source = "published"

    def __init__(self, gallery: Gallery, real_data: bool) -> None:
        super().__init__(PROFILES["paper"], shipped("figures").parent, train=False)
        self.figures, self.gallery, self.real_data = shipped("figures"), gallery, real_data

    def fault(self, name: str, seed: int) -> str | None:
        # They stay what was published, whatever a reader changes, such as the precision.
        return None if self.path(name, seed).exists() else "missing"

    @property
    def has_predictions(self) -> bool:
        return self.real_data and any(self.figures.glob("runs/*.npz"))

    def table(self, name: str) -> pd.DataFrame:
        """A table as the course published it, indexed by its first column."""
        return pd.read_csv(self.figures / f"{name}.csv", index_col=0)

    def measurement(self, name: str) -> Any:
        """What a recipe or a benchmark recorded, such as ``"bundled"``."""
        return json.loads((self.figures / "runs" / f"{name}.json").read_text(encoding="utf-8"))


class Course(Runs):
    """One profile's runs, which are trained when first asked for. ``published`` has ours."""

    def __init__(
        self, profile: Profile, root: Path, train: bool = True, ours: bool = False
    ) -> None:
        super().__init__(profile, root, train)
        self.gallery = Gallery(self.figures, SAMPLE_NOTICE if profile.sample else "", ours)
        notice = "" if profile.name == "paper" else PUBLISHED_NOTICE
        self.published = Published(Gallery(self.figures, notice, ours), not profile.sample)
        self._watched: list[dict[str, Any]] = []
        # In a folder with no runs of its own, the paper's figures are redrawn from ours.
        self._borrows = not (train or notice or (self.figures / "runs").is_dir())

    @property
    def sample(self) -> bool:
        """Whether the data is the bundled, model-written sample."""
        return self.profile.sample

    @property
    def no_abuse(self) -> bool:
        """Whether the class has asked to be shown no offensive text."""
        return os.environ.get("TWEETSENT_NO_ABUSE", "0") not in ("", "0")

    @property
    def vectors(self) -> str:
        """The source of this profile's word vectors. A Colab runtime gets them on first use."""
        source = self.profile.vectors
        if "google.colab" in sys.modules and not self.sample and not find_spec(source):
            from spacy.cli import download

            download(source, False, False, None, "--quiet")
        return source

    @property
    def has_predictions(self) -> bool:
        return not self._borrows or self.published.has_predictions

    def path(self, name: str, seed: int) -> Path:
        return self.published.path(name, seed) if self._borrows else super().path(name, seed)

    def fault(self, name: str, seed: int) -> str | None:
        return self.published.fault(name, seed) if self._borrows else super().fault(name, seed)

    def record(self, name: str, seed: int = 0) -> Record:
        if not self.train or not self.fault(name, seed):
            return super().record(name, seed)
        _ = self.vectors
        bar = Bar(f"Training {name}, seed {seed}. It is kept, so this happens only once.")
        record = super().record(name, seed)
        write_results(self)
        bar.update(f"Trained {name}, seed {seed}, in {record.facts['seconds']} s.", 1)
        return record

    @property
    def history(self) -> pd.DataFrame:
        """A row for each epoch that ``watch`` has seen: ``name``, ``run``, settings and numbers."""
        return pd.DataFrame(self._watched)

    def watch(
        self,
        name: str,
        dev_score: Callable[[Any], float] | None = None,
        curve: bool = True,
        **settings: Any,
    ) -> Watcher:
        """A callback for Keras's ``fit`` that shows a bar, and then the curves of ``name``'s runs.

        ``dev_score`` scores the network after each epoch. ``settings`` label this run, which is
        added to ``history``.
        """

        def keep(epochs: list[dict[str, float]]) -> None:
            number = len({row["run"] for row in self._watched if row["name"] == name}) + 1
            label = ", ".join([f"run {number}", *(f"{k}={v}" for k, v in settings.items())])
            self._watched += [{"name": name, "run": label, **settings, **row} for row in epochs]
            if curve:
                self._display_curves(name)

        return Watcher(name, dev_score, keep)

    def _display_curves(self, name: str) -> None:
        runs = self.history[self.history["name"] == name].dropna(axis=1, how="all")
        titles = {"loss": "Training loss", "val_loss": "Dev loss", "dev_score": "Dev score"}
        shown = [column for column in titles if column in runs] or ["seconds"]
        figure = Figure(
            (1 + 3.2 * len(shown), 2.7 + 0.12 * runs["run"].nunique()), layout="constrained"
        )
        for place, column in enumerate(shown, 1):
            axis = draw_curves(figure.add_subplot(1, len(shown), place), runs, column)
            axis.set_ylabel(titles.get(column, column))
        figure.suptitle(name)
        figure.legend(*axis.get_legend_handles_labels(), loc="outside lower center", ncols=2)
        self.display(figure, f"{name}: {' and '.join(shown)} by epoch, with a line for each run.")

    def check(self, number: str, answer: Any, *context: Any) -> None:
        """Say whether ``answer`` solves an exercise, such as ``"6.2"``. If not, give a hint."""
        print(checks.verdict(number, answer, *context))


def start(profile: str | None = None) -> Course:
    """Begin a notebook in ``profile``, or else in ``TWEETSENT_PROFILE``, or else in ``quick``."""
    command = os.environ.get("TWEETSENT_COMMAND", "").split()  # Set by course.notebooks.
    asked = None if command else profile  # A command's --profile chose the folder, so it wins.
    chosen = get_profile(asked or os.environ.get("TWEETSENT_PROFILE") or "quick")
    print(f"profile: {chosen.name}")
    if chosen.sample:
        print("The sample is model-written and model-labelled. Its scores mean nothing.")
    plt.rcParams.update(STYLE)
    root = Path(os.environ.get("TWEETSENT_OUT") or default_root(chosen, Path.cwd()))
    return Course(chosen, root, train="redraw" not in command, ours="shipped" in command)
