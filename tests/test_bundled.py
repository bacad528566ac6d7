import json
import subprocess
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator

import tweetsent as ts
from recipes import measures
from recipes.templates import CHECKS, read_tsv
from tweetsent.course.profiles import shipped
from tweetsent.data.splits import bundled_splits
from tweetsent.evaluation.metrics import score


@pytest.fixture(scope="module")
def sentiment():
    return ts.load("sentiment")


@pytest.fixture(scope="module")
def offensive():
    return ts.load("offensive")


def test_emoji_emoticons_hashtags_and_negation_count(sentiment):
    expected = {
        "late again😡😡": "negative",
        "new update #useless": "negative",
        "new update #awesome": "positive",
        "new update 😍": "positive",
        "new update :(": "negative",
        "new update :)": "positive",
        "new update": "neutral",
        "this is good": "positive",
        "this is not good": "negative",
        "don’t like it": "negative",
    }
    assert dict(zip(expected, sentiment.predict(list(expected)), strict=True)) == expected


@pytest.mark.parametrize("task", ["sentiment", "offensive"])
def test_the_sentences_that_users_reported_are_mostly_right(task):
    sentences = read_tsv(CHECKS / "reported.tsv").query("model == @task")
    shares = measures.by_kind(ts.load(task), sentences)
    assert min(shares.values()) >= 0.6 and np.mean([*shares.values()]) >= 0.85


def test_the_first_answer_does_not_wait_for_tensorflow(python):
    code = "import sys, tweetsent as ts; ts.load('sentiment').predict(['hi']); print(*sys.modules)"
    assert {"sklearn", "tensorflow", "keras"} & {*python("-c", code).split()} == {"sklearn"}


def test_what_is_and_is_not_offensive(offensive):
    texts = ["We moved to Scunthorpe", "", "I am a gay Muslim woman", "you are a stupid idiot"]
    assert offensive.predict(texts).tolist() == ["NOT", "NOT", "NOT", "OFF"]


def test_naming_a_group_is_not_an_offence_but_abusing_it_is(offensive):
    shares = measures.by_identity(offensive, "dev")
    assert shares["harmless, held-out terms"] >= 0.9
    assert shares["abusive, held-out terms"] >= 0.7


def test_deleting_the_top_words_matters_more_than_deleting_random_ones(sentiment):
    falls = []
    for seed, text in enumerate(ts.load_semeval("twitter-2016dev", sample=True)["text"]):
        explained = sentiment.explain(text)
        table, column = explained.table, sentiment.classes_ == explained.label
        deleted = table.nlargest(2, "contribution"), table.sample(2, random_state=seed)
        shortened = [" ".join(table.drop(rows.index)["word"]) for rows in deleted]
        falls.append(explained.probability - sentiment.predict_proba(shortened)[:, column].ravel())
    top, random = np.mean(falls, axis=0)
    assert top > 0.15 and top > 2 * random


def test_an_explanation_escapes_its_text(sentiment):
    page = sentiment.explain("<script>alert(1)</script> awful")._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert sentiment.explain("").table.empty


@pytest.mark.parametrize("task", ["sentiment", "offensive"])
def test_the_published_dev_score_is_that_of_these_weights(real_data, task):
    record = json.loads((shipped("figures") / "runs/bundled.json").read_text())["tasks"][task]
    dev = bundled_splits(task).dev
    measured = score(dev["label"], ts.load(task).predict(dev["text"]), record["metric"])
    assert measured == pytest.approx(record["dev"]["student"], abs=0.002)


@pytest.mark.filterwarnings("ignore:Cut")
def test_an_explanation_is_of_the_text_that_was_read(sentiment, tweets):
    read, cut = "the " * 199 + "table", "horrible " * 20
    explanation = sentiment.explain(f"{read} {cut}")
    pd.testing.assert_frame_equal(explanation.table, sentiment.explain(read).table)
    assert explanation.unread == cut.strip()
    assert "cut here" in repr(explanation) and "cut here" in explanation._repr_html_()

    # The regression reads on past the network's limit.
    linear = ts.LinearClassifier().fit(tweets["text"], tweets["label"])
    members = {"network": FrozenEstimator(sentiment), "linear": FrozenEstimator(linear)}
    both = ts.Ensemble(members).fit(tweets["text"], tweets["label"]).explain(f"{read} {cut}")
    assert len(both.table) == 200 and both.table["contribution"][:199].abs().max() < 0.05


def test_the_bundled_network_answers_alike_on_pytorch(sentiment, python):
    if not find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    texts = ["so good", "a very bad day"]
    code = (
        "import tweetsent as ts; model = ts.load('sentiment');"
        f"print(model.network_(model.transformers_[0].transform({texts})).tolist())"
    )
    given = json.loads(python("-c", code, KERAS_BACKEND="torch"))
    np.testing.assert_allclose(given, sentiment.predict_proba(texts), atol=1e-5)


def test_the_model_that_came_with_0_1_keeps_its_answers_and_is_still_a_base(tmp_path, tweets):
    command = ["git", "show", "7c4d04c:tweetsent/pretrained/sentiment.tweetsent"]
    shown = subprocess.run(command, cwd=shipped("figures"), capture_output=True)
    if shown.returncode:
        pytest.skip("The history of the repository is not here")
    (path := tmp_path / "old.tweetsent").write_bytes(shown.stdout)
    old = ts.load(path)
    given = old.predict_proba(["not bad at all", "late again😡😡 #useless"])
    as_0_1_gave = [[0.47676, 0.24288, 0.28035], [0.93226, 0.05878, 0.00897]]
    np.testing.assert_allclose(given, as_0_1_gave, atol=1e-4)
    model = ts.TweetClassifier(max_epochs=1, verbose=False)
    words = model.fit(tweets["text"], tweets["label"], base=old).parts()["network"].transformers_[0]
    assert words.vocabulary_.items() >= old.transformers_[0].vocabulary_.items()


def test_a_garbled_word_is_explained_whole(sentiment):
    clean, garbled = (sentiment.explain(f"I don{mark}t love it").table for mark in ("’", "â€™"))
    assert garbled["word"].tolist() == ["I", "donâ€™t", "love", "it"]
    assert garbled["contribution"].tolist() == pytest.approx(clean["contribution"].tolist())
