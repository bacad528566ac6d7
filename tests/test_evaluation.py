import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score, recall_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import tweetsent as ts
from tweetsent.evaluation import errors, significance
from tweetsent.evaluation.metrics import METRICS, class_scores, score, score_counts
from tweetsent.evaluation.widgets import error_browser, playground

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


@pytest.mark.parametrize("metric", METRICS)
def test_on_common_classes_it_is_the_plain_percentile_bootstrap(metric):
    cells = np.array([200, 40, 20, 50, 300, 60, 30, 70, 230])
    gold, predicted = POLARITIES[np.array(np.divmod(np.repeat(range(9), cells), 3))]
    draws = np.random.RandomState(0).multinomial(1000, cells / 1000, 2000).reshape(-1, 3, 3)
    limits = np.quantile(score_counts(draws, metric, POLARITIES), [0.025, 0.975])
    expected = pytest.approx([score(gold, predicted, metric), *limits], abs=1e-12)
    assert list(ts.bootstrap_interval(gold, predicted, metric)) == expected


def test_three_tweets_settle_little():
    gold, none_right = ["rare"] * 3 + ["common"] * 200, ["common"] * 203
    columns, edge = ["recall low", "recall", "recall high"], 0.05 ** (1 / 3)
    assert list(ts.report(gold, gold).loc["rare", columns]) == pytest.approx([edge, 1, 1])
    missed = ts.report(gold, none_right).loc["rare"]
    assert list(missed[columns]) == pytest.approx([0, 0, 1 - edge])
    assert (missed["precision low"], missed["precision high"]) == (0, 1)
    assert ts.bootstrap_interval(gold, gold, "average_recall").low == pytest.approx(0.68, abs=0.01)
    assert ts.paired_test(gold, gold, none_right, "average_recall").p_value > 0.01


@pytest.mark.parametrize("size", [3, 5, 10, 30])
def test_the_exact_coverage_of_recall(size):
    gold = np.repeat(range(size + 1), size)  # Class k has k of its tweets right.
    predicted = np.where(np.tile(range(size), size + 1) < gold, gold, -1)
    low, high = ts.report(gold, predicted)[["recall low", "recall high"]].to_numpy()[1:-1].T
    truths = np.linspace(0.05, 0.95, 91)[:, None]
    chances = binom.pmf(range(size + 1), size, truths)
    coverage = chances.sum(axis=1, where=(low <= truths) & (truths <= high))
    assert coverage.min() > 0.92 and 0.95 < coverage.mean() < 0.99


@pytest.mark.parametrize("counts", [(3, 3), (2, 5)])
def test_intervals_hold_when_a_few_seeds_are_most_of_the_noise(counts):
    rng, gold, held = np.random.default_rng(0), np.zeros(1000, int), []
    for trial in range(60):
        luck = rng.random(len(gold))  # The same tweets are hard for every run.
        first, second = ((luck > rng.normal(0.7, 0.06, (n, 1))).astype(int) for n in counts)
        gap = ts.paired_test(gold, first, second, "accuracy", trial)
        held.append(gap.low <= 0 <= gap.high)
    assert np.mean(held) >= 0.9  # Redrawing the seeds alone holds about 0.8.


def simulated_coverage(sizes, recalls, trials, seed):
    """How often each interval holds the truth. Mistakes fall on other classes by their sizes."""
    rng, sizes = np.random.default_rng(seed), np.array(sizes)
    others = sizes * (1 - np.eye(len(sizes)))
    others /= others.sum(axis=1, keepdims=True)
    systems = [np.diag(r) + others * (1 - r[:, None]) for r in (recalls, 0.8 * recalls)]
    truth, worse = (class_scores(1e6 * sizes[:, None] * system) for system in systems)
    rows = []
    for trial in range(trials):
        gold = np.repeat(range(len(sizes)), sizes)
        luck = rng.random((2, len(gold), 1))
        luck[1, ::2] = luck[0, ::2]  # Two systems share much of their luck.
        first, second = (luck > np.cumsum(systems, axis=2)[:, gold]).sum(axis=2)
        table, gap = ts.report(gold, first, trial), ts.paired_test(gold, first, second, seed=trial)
        row = {"gap": gap.low <= (truth["f1"] - worse["f1"]).mean() <= gap.high}
        for name, values in truth.items():
            low, high = table[f"{name} low"], table[f"{name} high"]
            row[name] = low.iloc[0] <= values[0] <= high.iloc[0]
            row[f"macro {name}"] = low.iloc[-1] <= values.mean() <= high.iloc[-1]
        rows.append(row)
    return pd.DataFrame(rows).mean()


@pytest.mark.parametrize("size", [3, 5, 10, 30])
def test_intervals_cover_the_truth_on_a_rare_class(size, monkeypatch):
    monkeypatch.setattr(significance, "DRAWS", 400)
    coverage = pd.DataFrame(
        simulated_coverage([size, 100, 100], np.array([recall, 0.8, 0.8]), 15, seed)
        for seed, recall in enumerate([0.05, 0.25, 0.5, 0.75, 0.95])
    ).mean()
    assert coverage.min() > 0.88 and 0.94 < coverage.mean() < 0.995, coverage


def test_intervals_cover_the_truth_on_many_rare_classes(monkeypatch):
    monkeypatch.setattr(significance, "DRAWS", 200)
    coverage = simulated_coverage([4] * 100, np.full(100, 0.7), 30, seed=0)
    assert coverage.min() > 0.85, coverage


@pytest.mark.parametrize("classes, megabytes", [(200, 60), (2000, 200)])
def test_memory_does_not_grow_with_classes_squared(classes, megabytes):
    gold, first, second = np.random.default_rng(0).integers(classes, size=(3, 5000))
    tracemalloc.start()
    ts.report(gold, first)
    ts.paired_test(gold, first, second)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < megabytes * 1e6


@pytest.mark.parametrize("function", [ts.report, ts.bootstrap_interval])
@pytest.mark.parametrize("gold, predicted", [([], []), ([0, 1], [0])])
def test_labels_and_predictions_must_match_in_number(function, gold, predicted):
    with pytest.raises(ValueError, match="labels and . predictions"):
        function(gold, predicted)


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


def read_cell(browser, gold, predicted):
    grid, _, listing = browser.children
    tips = [getattr(cell, "tooltip", None) for cell in grid.children]
    grid.children[tips.index(f"Gold {gold}, predicted {predicted}")].click()
    return re.findall("<li>(?:<b>.*?</b> )?(.*?)</li>", listing.value)


@pytest.mark.parametrize("dtype", ["int64", "Int64", "category", object])
@pytest.mark.parametrize("last_step", [MultinomialNB(), LinearSVC()], ids=["bayes", "svm"])
def test_the_browser_takes_a_pipeline_twenty_integer_classes_and_any_index(last_step, dtype):
    texts = pd.Series([f"topic{n}" for n in range(20)], index=[7] * 20)
    model = make_pipeline(CountVectorizer(), last_step).fit(texts, range(20))
    gold = pd.Series([*range(19), 2], index=range(20, 0, -1), dtype=dtype)
    browser = error_browser(texts, gold, model)
    assert read_cell(browser, 2, 19) == ["topic19"]
    assert read_cell(browser, 10, 10) == ["topic10"]


def test_the_browser_puts_the_surest_first_and_turns_pages():
    model = ts.LinearClassifier().fit(["good", "so good", "bad", "so bad"], list("aabb"))
    browser = error_browser(["so so good"] * 11 + ["good", "bad"], ["b"] * 13, model)
    assert read_cell(browser, "b", "a") == ["good"] + ["so so good"] * 9
    _, page, listing = browser.children
    page.value = 2
    assert listing.value.count("<li>") == 2 and "page 2 of 2" in listing.value
    assert read_cell(browser, "b", "b") == ["bad"]


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [([0], [0], "2 texts, 1 labels"), ([0, 1], ["0", "1"], "not among the classes")],
)
def test_the_browser_refuses_labels_that_do_not_fit(gold, predicted, message):
    with pytest.raises(ValueError, match=message):
        error_browser(["one", "two"], gold, predicted)


@pytest.mark.filterwarnings("error")
def test_the_playground_says_first_that_a_text_was_cut():
    model = ts.LinearClassifier().fit(["good", "so good", "bad", "so bad"], list("aabb"))
    box, view = playground({"<i>": model}, "good").children
    assert "Too long" not in view.value
    box.value = "good" + " " * 4000 + "bad"
    notice = view.value.index("&lt;i&gt; read only the first 4 of 4,007 characters")
    assert notice < view.value.index("good</code>") and "bad</code>" not in view.value
