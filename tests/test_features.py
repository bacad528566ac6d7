import numpy as np
import pytest

import tweetsent as ts
from tweetsent.data.resources import LEXICONS, load_lexicon
from tweetsent.features import lexicons


def test_the_four_statistics(monkeypatch):
    tables = {
        "words": {"positive": {"good": 2.0, "great": 4.0, "ok": 1.0}, "negative": {"bad": 3.0}},
        "bigrams": {"positive": {}, "negative": {"not good": 0.5}},
    }
    monkeypatch.setattr(lexicons, "load_lexicon", lambda name, sample: tables[name])
    features = ts.LexiconFeatures(["words", "bigrams"]).fit([])
    row, empty = features.transform(["Not good, GREAT, ok", ""])
    assert row.tolist() == [3, 7, 4, 1, *[0] * 8, 1, 0.5, 0.5, 0.5]
    assert not empty.any()
    assert features.get_feature_names_out()[1] == "words:positive:total"


def test_the_eighth_lexicon_is_optional():
    default, every = ts.LexiconFeatures(sample=True), ts.LexiconFeatures(LEXICONS, sample=True)
    bigram = next(iter(load_lexicon("sentiment140-bigrams", sample=True)["positive"]))
    assert default.fit_transform([bigram]).shape == (1, 56)
    assert every.fit_transform([bigram])[0, 56] == 1


def test_words_of_one_cluster_share_a_column():
    features = ts.ClusterFeatures(sample=True)
    rows = features.fit_transform(["monday", "friday friday", "zzzz"]).toarray()
    assert rows.sum(axis=1).tolist() == [1, 1, 0]
    assert (rows[0] == rows[1]).all()


def test_the_bag_holds_each_tag_once():
    bag = ts.BagOfTags()
    (row,) = bag.fit_transform(["the dogs and the cats"]).toarray()
    assert bag.get_feature_names_out()[row == 1].tolist() == ["tag:CC", "tag:DT", "tag:NNS"]


@pytest.mark.parametrize("unit", ["word", "character"])
def test_ngrams_transform_as_they_were_fitted(unit, tweets):
    features = ts.NgramFeatures(unit)
    features.fit(["an earlier fit"]).transform(["leaves nothing behind"])
    texts = ["🏽 🏽", "🏽 🏽", "", "so so so SOOO", *tweets["text"]]
    fitted = features.fit_transform(texts).toarray()
    for rows in (slice(None), slice(0, 2), slice(3, 4)):
        np.testing.assert_allclose(features.transform(texts[rows]).toarray(), fitted[rows])
