import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, recall_score

import tweetsent as ts
from tweetsent.evaluation import errors, significance
from tweetsent.evaluation.widgets import error_browser

POLARITIES = np.array(["negative", "neutral", "positive"])


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_measures_agree_with_scikit_learn(pairs):
    gold, predicted = POLARITIES[np.array(pairs).T]
    options = {"average": "macro", "zero_division": 0}
    polar = f1_score(gold, predicted, labels=["negative", "positive"], **options)
    assert ts.f1_pn(gold, predicted) == pytest.approx(polar)
    assert ts.macro_f1(gold, predicted) == pytest.approx(f1_score(gold, predicted, **options))
    recall = recall_score(gold, predicted, labels=np.unique(gold), **options)
    assert ts.average_recall(gold, predicted) == pytest.approx(recall)


def test_f1_pn_refuses_labels_that_it_cannot_place():
    with pytest.raises(ValueError, match="not among the classes"):
        ts.f1_pn([0, 1, 2], [0, 1, 2])


def test_a_published_systems_scores(real_data):
    def read(task):
        names = (f"tweeteval-{task}-{kind}.txt" for kind in ("labels", "predictions"))
        return np.array([np.loadtxt(real_data / "scorer-check" / name, int) for name in names])

    assert round(ts.average_recall(*read("sentiment")), 4) == 0.7286
    assert round(ts.f1_pn(*POLARITIES[read("sentiment")]), 4) == 0.7292
    assert round(ts.macro_f1(*read("offensive")), 4) == 0.8155


def test_the_bootstrap_matches_the_binomial_interval():
    gold, predicted = ["a"] * 1000, ["a"] * 800 + ["b"] * 200
    half = 1.96 * np.sqrt(0.8 * 0.2 / 1000)
    expected = pytest.approx([0.8, 0.8 - half, 0.8 + half], abs=0.003)
    assert list(ts.bootstrap_interval(gold, predicted, "accuracy")) == expected
    assert (
        ts.report(gold, predicted).loc["a", ["recall", "recall low", "recall high"]].tolist()
        == expected
    )


def test_pairing_finds_a_small_steady_gain_and_seeds_widen_it():
    gold = np.tile([0, 1], 250)

    def wrong_on(count):
        return np.where(np.arange(500) < count, 1 - gold, gold)

    steady = ts.paired_test(gold, wrong_on(190), wrong_on(200), "accuracy")
    assert steady.difference == pytest.approx(0.02) and steady.low > 0 and steady.p_value < 0.01
    seeds = ts.paired_test(gold, [wrong_on(150), wrong_on(230)], wrong_on(200), "accuracy")
    assert seeds.difference == pytest.approx(0.02) and seeds.p_value > 0.2
    assert ts.paired_test(gold, wrong_on(9), wrong_on(9)) == (0, 0, 0, 1)


def test_calibration_error():
    bins = significance.calibration(
        list("aaabbb"), [[0.95, 0.05]] * 4 + [[0.4, 0.6]] * 2, ["a", "b"]
    )
    assert significance.calibration_error(bins) == pytest.approx((4 * 0.2 + 2 * 0.4) / 6)


def test_slices_and_disagreement():
    kinds = errors.slices(["don't go", "go 😡", "shit", "Scunthorpe"], ["do not go shit"])
    table = errors.errors_by_slice(kinds, list("aaaa"), list("baaa"))
    assert (
        table.loc[["negation", "emoji", "profanity", "word unseen in training"], "tweets"]
        .eq(1)
        .all()
    )
    assert table.loc[["all", "negation"], "error rate"].tolist() == [0.25, 1]
    cases = errors.disagreement(list("aaaa"), {"x": list("aaab"), "y": list("abbb")}, list("aabb"))
    assert cases.loc["only x"].tolist() == [2, 1] and cases.loc["only y"].tolist() == [0, 0]


def test_the_browser_shows_a_cells_tweets_as_text():
    grid, _, listing = error_browser(["<b>bold</b>", "other"], ["a", "b"], ["b", "b"]).children
    grid.children[5].click()
    assert "&lt;b&gt;bold" in listing.value and "other" not in listing.value
