import zlib
from random import Random

import numpy as np
import pandas as pd
import pytest

import tweetsent as ts
from recipes import augment, identity, labels, lessons, outside, teacher, templates
from recipes.corpus import TASKS
from tweetsent.course.tiny import sample_checkpoint


@pytest.fixture(scope="module")
def written():
    return templates.sentences(8)


def test_a_template_gives_each_of_its_sentences_and_no_other():
    slots = {"food": "tea|{hot|cold} [soup]", "soup": "broth"}
    given = {templates.fill("{so |}good [food]", slots, Random(seed)) for seed in range(99)}
    foods = ("tea", "hot broth", "cold broth")
    assert given == {f"{so}good {food}" for so in ("so ", "") for food in foods}


def test_every_template_is_filled_and_has_a_known_label(written):
    assert not written["text"].str.contains(r"[][{}|]").any()
    for task in TASKS:
        assert set(written[task].dropna()) == set(lessons.SOFT[task])


def test_no_held_out_term_is_taught(written):
    words = set(" ".join(written["text"]).lower().split())
    assert words.isdisjoint(
        term.lower() + end for term in identity.HELD_OUT_TERMS for end in ("", "s")
    )


def test_a_sentence_that_measures_is_never_taught(written):
    assert templates.is_a_check(pd.Series(["NOT bad!", "not bad, Tuesday"])).tolist() == [
        True,
        False,
    ]
    for name in ("sentences.tsv", "reported.tsv"):
        checked = templates.read_tsv(templates.CHECKS / name)["text"]
        assert set(checked.str.lower().str.rstrip(".!")).isdisjoint(written["text"].str.lower())


@pytest.mark.parametrize("rewrite", [augment.misspell, augment.disguise_swearing])
def test_a_rewrite_changes_only_its_word(rewrite):
    found = {rewrite("@annabel oh bitch no", Random(seed)) for seed in range(50)}
    assert len(found) > 10
    assert all(text.startswith("@annabel oh ") and text.endswith(" no") for text in found)


def test_the_teachers_labels_are_stored_without_text(tweets, written, tmp_path):
    corpus = tweets.head(120).rename(columns={"label": "sentiment"}).drop_duplicates("text")
    corpus = corpus.assign(source="sentiment", split="train", offensive=None)
    corpus.to_json(tmp_path / "corpus.jsonl", orient="records", lines=True)
    texts, store, checkpoint = corpus["text"].tolist(), tmp_path / "l.npz", sample_checkpoint()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(templates, "sentences", lambda each: written[::20])
        patch.setattr(labels, "HINT_SIZE", 4)
        teacher.label_corpus(str(checkpoint), tmp_path, most=100, jobs=1, out=store)

    known, taught = labels.look_up(texts, store)
    assert known.tolist() == [True] * 100 + [False] * (len(texts) - 100)
    saved = teacher.trained(str(checkpoint), tmp_path)["sentiment"]
    direct = ts.load(saved).predict_proba(texts[:100])
    log_odds = np.log(direct / direct[:, :1])
    assert np.ptp(log_odds[:, 2]) > 0.5
    np.testing.assert_allclose(taught["sentiment"][:100], log_odds, atol=0.1)
    assert not taught["hint"][100:].any()
    with np.load(store) as stored:
        assert {stored[name].dtype.kind for name in stored} <= {"i", "b"}  # No text.


def test_a_label_of_one_task_teaches_nothing_in_the_other():
    table = pd.DataFrame(
        {"text": ["a", "b"], "sentiment": ["mild", None], "offensive": [None, "OFF"]}
    )
    _, targets, weights = lessons.labelled(table)
    assert weights["sentiment"].tolist() == [1, 0] and weights["offensive"].tolist() == [0, 1]
    assert targets["sentiment"][0].argmax() == 2 and targets["offensive"][1].argmax() == 1


def test_texts_with_one_crc_have_different_keys():
    seen = {}
    texts = (f"{Random(seed).random()}" for seed in range(10**6))
    twin = next(t for t in texts if seen.setdefault(zlib.crc32(ascii(t).encode()), t) != t)
    assert len(set(labels.keys_of([twin, seen[zlib.crc32(ascii(twin).encode())]]))) == 2


def test_spaced_punctuation_is_closed_up_but_quotations_are_not():
    assert outside._unspaced("it ' s ' fine ' , is n't it ?") == "it's ' fine ', isn't it?"
