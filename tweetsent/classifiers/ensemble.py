"""A weighted sum of several classifiers' probabilities."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from tweetsent.classifiers.base import Labelled, Probabilities, TextClassifier, hold_out
from tweetsent.text.checks import as_texts

W_GRID = np.linspace(0, 1, 101)


def _check_weights(weights: Sequence[float] | str | None, members: int) -> None:
    if isinstance(weights, str):
        if weights != "search" or members != 2:
            raise ValueError("Only weights='search' can be named, and only for two members.")
    elif weights is not None and (len(weights) != members or min(weights) < 0 or not any(weights)):
        raise ValueError(
            f"Expected {members} weights, none below 0 (w from 0 to 1); got {weights}."
        )


class WeightedSum(TextClassifier):
    """Trains the members that ``make_members`` gives on one split, and adds up their votes.

    After ``fit``, ``members_`` holds the fitted members by name, ``weights_`` their weights, and
    ``dev_score_`` the ensemble's score on the dev data.
    """

    random_state: int | None
    metric = "macro_f1"

    def make_members(self) -> dict[str, TextClassifier]:
        """The unfitted members, by name."""
        raise NotImplementedError

    def fixed_weights(self) -> Sequence[float] | str | None:
        """The members' weights; None for equal ones, or ``"search"`` to choose two on dev data."""
        return None

    def _base_for(self, name: str, base: Any) -> Any:
        return None if base is None else base.members_.get(name)

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        if dev is None:
            train, dev = hold_out(train, self.random_state)
        members, weights = self.make_members(), self.fixed_weights()
        _check_weights(weights, len(members))
        seed = np.random.default_rng(self.random_state).integers(2**31)
        self.members_ = {}
        for name, member in members.items():
            if "random_state" in member.get_params():
                # By name, so that a member trains alike with and without the others.
                member.set_params(random_state=zlib.crc32(f"{seed} {name}".encode()))
            self.members_[name] = member.fit(*train, dev, self._base_for(name, base))

        votes = np.stack(list(self.member_probabilities(dev.texts).values()))
        if isinstance(weights, str):
            weights = self._search_w(votes, dev)
        given = np.ones(len(members)) if weights is None else np.array(weights, dtype=float)
        self.weights_ = given / given.sum()
        self.dev_score_ = self._score(
            dev.labels, np.tensordot(self.weights_, votes, 1), self.metric
        )

    def _search_w(self, votes: Probabilities, dev: Labelled) -> tuple[float, float]:
        """MDSENT's equation 1: (1 - w) times the first member, plus w times the second."""
        self.w_curve_ = np.array(
            [
                self._score(dev.labels, (1 - w) * votes[0] + w * votes[1], self.metric)
                for w in W_GRID
            ]
        )
        best = W_GRID[self.w_curve_ == self.w_curve_.max()]
        self.w_ = float(best[len(best) // 2])  # The middle of a tie favours neither member.
        return 1 - self.w_, self.w_

    def member_probabilities(self, texts: Iterable[str]) -> dict[str, Probabilities]:
        """Each member's own ``predict_proba``."""
        texts = as_texts(texts)
        return {name: member.predict_proba(texts) for name, member in self.members_.items()}

    def combine(self, votes: dict[str, Probabilities]) -> Probabilities:
        """The ensemble's probabilities, from ``member_probabilities``."""
        return np.tensordot(self.weights_, np.stack(list(votes.values())), 1)

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        return self.combine(self.member_probabilities(texts))


class Ensemble(WeightedSum):
    """Any classifiers, given as ``{name: classifier}``, each trained with a seed of its own.

    ``weights`` is a number for each member, None for equal weights, or ``"search"`` to weigh two
    members by ``metric`` on the dev data.
    """

    def __init__(
        self,
        members: dict[str, TextClassifier],
        weights: Sequence[float] | str | None = None,
        metric: str = "macro_f1",
        random_state: int | None = None,
    ) -> None:
        self.members = members
        self.weights = weights
        self.metric = metric
        self.random_state = random_state

    def make_members(self) -> dict[str, TextClassifier]:
        return {name: clone(member) for name, member in self.members.items()}

    def fixed_weights(self) -> Sequence[float] | str | None:
        return self.weights
