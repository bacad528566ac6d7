"""Run records as tidy tables: a row for each observation, a column for each thing known of it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tweetsent.atomic import replacing
from tweetsent.course.catalogue import EXPERIMENTS
from tweetsent.course.records import WHOLE, Record
from tweetsent.course.runner import Runner

Rows = Iterator[dict[str, Any]]


class NoPredictions(FileNotFoundError):
    """Each tweet's prediction was asked of runs that came without it."""


class Tables(Runner):
    """A ``Runner`` that gives its records as tables.

    Each begins with the columns ``source``, ``experiment`` and ``seed``. A ``member`` is a part of
    an ensemble, or ``"system"`` for the whole.
    """

    @property
    def source(self) -> str:
        """Whose runs these are: a profile's name, or ``"published"``."""
        return self.profile.name

    def _runs(self, names: Sequence[str]) -> Iterator[tuple[dict[str, Any], Record]]:
        if unknown := [name for name in names if name not in EXPERIMENTS]:
            raise ValueError(
                f"Unknown experiments {unknown}. Choose from: {', '.join(EXPERIMENTS)}."
            )
        for name in names:
            for seed, record in enumerate(self.records(name)):
                yield {"source": self.source, "experiment": name, "seed": seed}, record

    def _table(self, names: Sequence[str], rows: Callable[[Record], Rows]) -> pd.DataFrame:
        return pd.DataFrame(run | row for run, record in self._runs(names) for row in rows(record))

    def scores(self, *names: str) -> pd.DataFrame:
        """``dataset``, ``member``, ``metric`` and ``score``. The dev set is called ``dev``."""

        def rows(record: Record) -> Rows:
            for part in _parts(record):
                yield part | {"metric": record.facts["metric"], "score": record.score(**part)}

        return self._table(names, rows)

    def curves(self, *names: str) -> pd.DataFrame:
        """``member``, ``epoch`` (from 1), ``loss``, ``dev_score`` and ``seconds``."""

        def rows(record: Record) -> Rows:
            for member, curve in record.facts["curves"].items():
                for epoch, values in enumerate(pd.DataFrame(curve).to_dict("records"), 1):
                    yield {"member": member, "epoch": epoch, **values}

        return self._table(names, rows)

    def w_curves(self, *names: str) -> pd.DataFrame:
        """``w``, the second member's weight; its ``dev_score``; and whether it was ``chosen``."""

        def rows(record: Record) -> Rows:
            curve = record.facts["w_curve"]
            for w, score in zip(np.linspace(0, 1, len(curve)).round(4), curve, strict=True):
                yield {"w": w, "dev_score": score, "chosen": w == record.facts["weights"][1]}

        return self._table(names, rows)

    def confusions(self, *names: str) -> pd.DataFrame:
        """``dataset``, ``member``, ``gold``, ``predicted``, and the count of those ``tweets``."""

        def rows(record: Record) -> Rows:
            for part in _parts(record):
                for (gold, predicted), tweets in record.confusion(**part).stack().items():
                    yield part | {"gold": gold, "predicted": predicted, "tweets": tweets}

        return self._table(names, rows)

    @property
    def has_predictions(self) -> bool:
        """Whether each tweet's prediction in these runs is at hand."""
        return True

    def predictions(self, name: str, dataset: str, member: str = WHOLE) -> pd.DataFrame:
        """``tweet`` (its row in the data set), ``gold``, ``predicted`` and each ``p_<class>``."""
        if not self.has_predictions:
            raise NoPredictions(
                "This needs each tweet's prediction in the published runs, which takes a checkout "
                "of tweetsent and the real data. An installed copy has their scores, curves and "
                "confusion counts."
            )

        def table(run: dict[str, Any], record: Record) -> pd.DataFrame:
            if {"dataset": dataset, "member": member} not in _parts(record):
                raise ValueError(
                    f"{name} has the data sets {list(record.facts['confusion'])} and the members "
                    f"{[WHOLE, *record.members]}; got {dataset!r} and {member!r}."
                )
            train, dev, tests = self.splits(EXPERIMENTS[name].task)
            held_out = train if EXPERIMENTS[name].scoring == "cross-validation" else dev
            gold = (tests | {"dev": held_out})[dataset]["label"].to_numpy()
            columns = [f"p_{label}" for label in record.facts["classes"]]
            shares = pd.DataFrame(record.probabilities(dataset, member), columns=columns)
            labels = {"gold": gold, "predicted": record.predictions(dataset, member)}
            return pd.DataFrame(run | {"tweet": shares.index} | labels).join(shares)

        return pd.concat([table(*each) for each in self._runs([name])], ignore_index=True)


def _parts(record: Record) -> Iterator[dict[str, str]]:
    for dataset, members in record.facts["confusion"].items():
        for member in members:
            yield {"dataset": dataset, "member": member}


def write_results(runner: Runner) -> None:
    """``results.csv``: a row for every finished run and test set."""
    runner.figures.mkdir(parents=True, exist_ok=True)
    with replacing(runner.figures / "results.csv") as draft:
        runner.results().assign(profile=runner.profile.name).to_csv(draft, index=False)
