"""Classifiers in a chain, each refining one answer of the one before."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from tweetsent.classifiers.base import Labelled, Probabilities, TextClassifier, hold_out


def _step(labels: NDArray[Any], depth: int) -> NDArray[np.str_]:
    """Each path's answer at one depth, or '' where the path has ended."""
    return np.array([[*str(label).split("/")[depth:], ""][0] for label in labels])


class Cascade(TextClassifier):
    """Learns labels that are paths, such as ``NOT``, ``OFF/UNT`` and ``OFF/TIN/GRP``.

    Stage k learns step k from the tweets whose path goes that far. The classes are the whole paths
    seen in training, so no other combination can come out. A path's probability is the product
    of its steps', while ``predict`` follows the likeliest answer at each stage in turn.

    With ``share_encoder``, later stages start from the first. ``fit(..., base=[stages])`` takes
    stages that are already fitted in place of the first ones.
    """

    def __init__(
        self,
        stages: Sequence[TextClassifier],
        share_encoder: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.stages = stages
        self.share_encoder = share_encoder
        self.random_state = random_state

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        paths = [str(label).split("/") for label in self.classes_]
        longest = max(paths, key=len)
        if len(longest) != len(self.stages) or any(
            path[:-1] != longest[: len(path) - 1]
            or path == longest[: min(len(path), len(longest) - 1)]
            for path in paths
        ):
            raise ValueError(
                f"A cascade of {len(self.stages)} stages needs paths of up to that many steps, "
                "with one answer of each stage always leading to the next, as in NOT, OFF/UNT, "
                f"OFF/TIN/GRP. Got {self.classes_.tolist()}."
            )
        if dev is None:
            train, dev = hold_out(train, self.random_state)
        self.stages_ = list(base or [])
        for depth in range(len(self.stages_), len(self.stages)):
            stage = clone(self.stages[depth])
            if self.random_state is not None and "random_state" in stage.get_params():
                stage.set_params(random_state=self.random_state)
            steps = [Labelled(data.texts, _step(data.labels, depth)) for data in (train, dev)]
            stage_train, stage_dev = (data.where(data.labels != "") for data in steps)
            first = self.stages_[0] if depth and self.share_encoder else None
            self.stages_.append(stage.fit(*stage_train, stage_dev, first))

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        probabilities = np.ones((len(texts), len(self.classes_)))
        for depth, stage in enumerate(self.stages_):
            steps, answers = _step(self.classes_, depth), stage.predict_proba(texts)
            for column, answer in enumerate(stage.classes_):
                probabilities[:, steps == answer] *= answers[:, [column]]
        return probabilities

    def decide(self, probabilities: Probabilities) -> NDArray[Any]:
        possible = np.ones(probabilities.shape, dtype=bool)
        for depth in range(len(self.stages_)):
            steps = _step(self.classes_, depth)
            same_answer = steps[:, None] == steps
            support = np.where(possible, (probabilities * possible) @ same_answer, -1)
            possible &= same_answer[support.argmax(axis=1)]
        return self.classes_[possible.argmax(axis=1)]
