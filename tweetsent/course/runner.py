"""Run each experiment once for each seed, and remember it."""

import json
import shutil
import sys
import time
import zlib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import StratifiedKFold

from tweetsent.classifiers.archive import load
from tweetsent.classifiers.cascade import Cascade
from tweetsent.classifiers.ensemble import Ensemble
from tweetsent.classifiers.errors import ModelFileError
from tweetsent.classifiers.training import resuming
from tweetsent.course.catalogue import EXPERIMENTS, FOLDS
from tweetsent.course.profiles import Profile
from tweetsent.course.records import WHOLE, Record
from tweetsent.course.settings import Setting, changed, settings_of, shared_settings
from tweetsent.course.tasks import TASKS, data_checksum, load_task
from tweetsent.data.splits import Splits
from tweetsent.evaluation.metrics import class_positions, confusion_matrix

LIBRARIES = ("tweetsent", "keras", "tensorflow", "scikit-learn", "numpy")

# The models that other runs start from, the one that the speed benchmark times, and the dearest.
KEPT_MODELS = {"setting2", "best-sentiment"}.union(*(each.bases for each in EXPERIMENTS.values()))

Outputs = dict[str, np.ndarray]  # Probabilities, of the whole system and of each member.


class Runner:
    """The runs of one profile, kept under ``root``. With ``train=False`` it only reads them."""

    def __init__(self, profile: Profile, root: Path, train: bool = True) -> None:
        self.profile, self.root, self.train = profile, root, train
        self.figures = root / "figures"

    def splits(self, task: str) -> Splits:
        """Training, dev and test tables for ``setting1``, ``setting2``, ``olid-a`` and so on."""
        return load_task(task, self.profile.sample)

    def estimator(self, name: str, seed: int = 0) -> Any:
        """An experiment's classifier, unfitted."""
        model = EXPERIMENTS[name].make(self.profile)
        return (
            model.set_params(random_state=seed) if "random_state" in model.get_params() else model
        )

    def settings(self, name: str, seed: int) -> list[Setting]:
        """All that decides a run's result."""
        experiment = EXPERIMENTS[name]
        inherited = [
            setting._replace(name=f"{base}: {setting.name}")
            for base in experiment.bases
            for setting in self.settings(base, seed)
        ]
        return [
            *shared_settings(),
            Setting("seed", seed),
            Setting("task", experiment.task),
            Setting("data", data_checksum(experiment.task, self.profile.sample)),
            Setting("scoring", experiment.scoring),
            Setting("folds", experiment.folds, is_default=experiment.folds == FOLDS),
            Setting("bases", list(experiment.bases)),
            *settings_of(self.estimator(name, seed)),
            *inherited,
        ]

    def _stored_settings(self, name: str, seed: int) -> dict[str, Any]:
        return {setting.name: setting.value for setting in self.settings(name, seed)}

    def path(self, name: str, seed: int) -> Path:
        return self.figures / "runs" / f"{name}-{seed}.json"

    def fault(self, name: str, seed: int) -> str | None:
        """Why a run's record cannot be used, or None if it can."""
        path = self.path(name, seed)
        if not path.exists():
            return "missing"
        if not Record.is_whole(path):
            return "damaged"
        names = changed(Record.read(path).facts["settings"], self.settings(name, seed))
        return f"stale, since {names[0]} has changed" if names else None

    def seeds(self, name: str) -> range:
        return range(min(self.profile.seeds, EXPERIMENTS[name].most_seeds))

    def record(self, name: str, seed: int = 0) -> Record:
        """One run's record, after training it if there is none that is whole and up to date."""
        path, fault = self.path(name, seed), self.fault(name, seed)
        if fault is None:
            return Record.read(path)
        if not self.train:
            raise FileNotFoundError(
                f"The record {path} is {fault}. Make it with: tweetsent run {name} "
                f"--profile {self.profile.name}"
            )
        if fault != "missing":
            print(f"The record {path.name} is {fault}. Training it again.", file=sys.stderr)
        with resuming(backups := self._cache("backups", name, seed)):
            record = Record.write(path, *self._run(name, seed))
        shutil.rmtree(backups, ignore_errors=True)
        return record

    def records(self, name: str) -> list[Record]:
        """An experiment's record for each of the profile's seeds."""
        return [self.record(name, seed) for seed in self.seeds(name)]

    def run_all(self, names: Iterable[str], jobs: int = 1) -> None:
        """Finish these experiments in order, spreading their runs over ``jobs`` processes."""
        runs = [(n, s) for n in names for s in self.seeds(n) if self.fault(n, s)]
        workers = Parallel(jobs, return_as="generator_unordered", batch_size=1, pre_dispatch="all")
        for record in workers(delayed(self.record)(*run) for run in runs):
            summary = f"dev {record.score('dev'):.3f}, {record.facts['seconds']} s"
            print(f"{record.path.stem}: {summary}", file=sys.stderr)

    def results(self) -> pd.DataFrame:
        """A row for each finished run, or reported member of one, and each test set."""
        rows = [
            (experiment.system, variant, dataset, record.facts["metric"], seed, score)
            for name, experiment in EXPERIMENTS.items()
            for seed in self.seeds(name)
            if not self.fault(name, seed)
            for record in [Record.read(self.path(name, seed))]
            for member in (WHOLE, *record.members)
            for variant in [experiment.variant_of(member)]
            for dataset in record.facts["confusion"]
            if dataset != "dev"
            for score in [round(record.score(dataset, member), 5)]
        ]
        return pd.DataFrame(
            rows, columns=["system", "variant", "dataset", "metric", "seed", "score"]
        )

    def _cache(self, kind: str, name: str, seed: int) -> Path:
        """A path for what may be made again at any time, and is of use only with these settings."""
        key = zlib.crc32(json.dumps(self._stored_settings(name, seed), default=repr).encode())
        return self.root / "runs" / kind / f"{name}-{seed}-{key:08x}"

    def model(self, name: str, seed: int = 0) -> Any:
        """An experiment's fitted classifier. Those in ``KEPT_MODELS`` are kept on disk."""
        path = self._cache("models", name, seed).with_suffix(".tweetsent")
        try:
            if path.exists():
                return load(path)
        except ModelFileError as error:
            print(f"{error} Training it again.", file=sys.stderr)
        train, dev, _ = self.splits(EXPERIMENTS[name].task)
        model = self._fit(name, seed, train, dev)
        if name in KEPT_MODELS:
            path.parent.mkdir(parents=True, exist_ok=True)
            model.save(path)
        return model

    def _fit(self, name: str, seed: int, train: pd.DataFrame, dev: pd.DataFrame) -> Any:
        model = self.estimator(name, seed)
        bases = [self.model(base, seed) for base in EXPERIMENTS[name].bases]
        # The stages or the members of these two are those runs, as they stand.
        if isinstance(model, Cascade) and bases:
            model, bases = Cascade([FrozenEstimator(base) for base in bases]), []
        elif isinstance(model, Ensemble) and bases:
            members = dict(zip(model.members, map(FrozenEstimator, bases), strict=True))
            model, bases = model.set_params(members=members), []
        return model.fit(train["text"], train["label"], (dev["text"], dev["label"]), *bases)

    def _cross_validate(self, name: str, seed: int) -> tuple[Any, pd.DataFrame, Outputs]:
        """Out-of-fold outputs for the training tweets. The dev split still stops each network."""
        train, dev, _ = self.splits(EXPERIMENTS[name].task)
        held_out, outputs = [], []
        folds = StratifiedKFold(EXPERIMENTS[name].folds, shuffle=True, random_state=seed)
        for kept, left in folds.split(train, train["label"]):
            model = self._fit(name, seed, train.iloc[kept], dev)
            held_out.append(train.iloc[left])
            outputs.append(_outputs(model, held_out[-1]["text"]))
        order = np.argsort(pd.concat(held_out).index)
        return model, train, {m: np.vstack([o[m] for o in outputs])[order] for m in outputs[0]}

    def _run(self, name: str, seed: int) -> tuple[dict[str, Any], Outputs]:
        started, experiment = time.monotonic(), EXPERIMENTS[name]
        train, dev, tests = self.splits(experiment.task)
        if experiment.scoring == "cross-validation":
            model, tweets, outputs = self._cross_validate(name, seed)
            scored = {"dev": (tweets, outputs)}
        else:
            model = self.model(name, seed)
            datasets = {"dev": dev, **(tests if experiment.scoring == "test" else {})}
            scored = {key: (part, _outputs(model, part["text"])) for key, part in datasets.items()}

        classes, arrays = model.classes_, {}
        confusion: dict[str, dict[str, Any]] = {dataset: {} for dataset in scored}
        for dataset, (tweets, outputs) in scored.items():
            for member, probabilities in outputs.items():
                predicted = model.decide(probabilities)
                counts = confusion_matrix(tweets["label"], predicted, classes)
                confusion[dataset][member] = counts.to_numpy().tolist()
                arrays[f"{dataset} {member} predicted"] = class_positions(predicted, classes)
                arrays[f"{dataset} {member} probabilities"] = np.round(255 * probabilities)
        parts = getattr(model, "members_", {WHOLE: model})
        facts = {
            "settings": self._stored_settings(name, seed),
            "versions": {library: metadata.version(library) for library in LIBRARIES},
            "classes": classes.tolist(),
            "metric": TASKS[experiment.task].metric,
            "training_tweets": len(train),
            "seconds": round(time.monotonic() - started),
            "curves": {key: m.history_ for key, m in parts.items() if hasattr(m, "history_")},
            "weights": np.round(getattr(model, "weights_", []), 4).tolist(),
            "w_curve": np.round(getattr(model, "w_curve_", []), 4).tolist(),
            "confusion": confusion,
        }
        return facts, {key: array.astype(np.uint8) for key, array in arrays.items()}


def _outputs(model: Any, texts: pd.Series) -> Outputs:
    if not hasattr(model, "members_"):
        return {WHOLE: model.predict_proba(texts)}
    votes = model.member_probabilities(texts)
    return {WHOLE: model.combine(votes), **votes}
