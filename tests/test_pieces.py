from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

import tweetsent as ts
from tweetsent.classifiers.bundled import MANY_TEXTS, BundledClassifier
from tweetsent.text.vocabulary import MAX_TOKENS, TruncationWarning

WORDS = "so good terrible horrible don't :) :-( <3 -_- t_t 😡 # @user http ! !! f ** k 1 sh t"


@pytest.fixture(scope="module")
def ids():
    return ts.PieceIds().fit([WORDS, WORDS, "good"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@ann Don’t #SoGood https://t.co/x", "@user don't # so good http"),
        ("#sogood #GOOD", "# so good # good"),
        ("good:) so:-( <3 -_- T_T😡😡", "good :) so :-( <3 -_- t_t 😡 😡"),
        ("goooood terriiiible!!!!!", "good terrible !!"),
        ("so:don't:)good", "so <unknown> don't :) good"),
        ("f**k sh1t", "f ** k sh 1 t"),
        ("terible", "##ribl ##ible ##ble>"),
        ("zzz xylophone", "<unknown> <unknown>"),
        ("", "<unknown>"),
    ],
)
def test_known_words_stay_whole_and_others_fall_into_pieces(ids, text, expected):
    assert ids.inverse_transform(ids.transform([text])) == [expected.split()]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text(max_size=40) | st.sampled_from(WORDS.split()), min_size=1, max_size=4))
def test_a_text_has_the_same_ids_in_any_company(ids, texts):
    alone = [ids.transform([text])[0].tolist() for text in texts]
    assert [row[row > 0].tolist() for row in ids.transform(texts)] == alone
    assert all(alone)


def test_a_long_text_is_cut_with_a_warning(ids):
    with pytest.warns(TruncationWarning, match="Cut 1 text"):
        assert ids.transform(["so " * 300, "so"]).shape == (2, MAX_TOKENS)


@pytest.mark.parametrize("shallow", [0, 5])
def test_numpy_answers_as_the_keras_network_does(tweets, shallow):
    words = ts.PieceIds().fit(tweets["text"])
    sizes = {"filters": 8, "shallow_filters": shallow, "depth": 4, "dilation": 2}
    network = ts.builders.small_cnn(len(words.vocabulary_), 3, 12, **sizes)
    rng = np.random.default_rng(0)
    network.set_weights([rng.normal(0, 0.2, weight.shape) for weight in network.weights])
    model = BundledClassifier()
    model.classes_, model.transformers_ = np.arange(3), [words]
    model.weights_, model.dilation_ = network.get_weights(), 2
    texts = [*tweets["text"], "", "so", "so good", " ".join(tweets["text"][:5])]
    expected = np.asarray(network(words.transform(texts)))
    assert expected.std(axis=0).min() > 0.01
    np.testing.assert_allclose(model.predict_proba(texts), expected, atol=1e-5)
    # Many texts are shared among threads, and callers may have threads of their own.
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as callers:
        before, many = threadpool_info(), texts * (MANY_TEXTS // len(texts) + 1)
        for found in callers.map(model.predict_proba, [many] * 8):
            np.testing.assert_allclose(found[-len(texts) :], expected, atol=1e-5)
        assert threadpool_info() == before
    np.testing.assert_allclose(model.network_(words.transform(texts)), expected, atol=1e-6)


def test_it_can_be_fitted_afresh_and_then_answers_without_tensorflow(tweets, tmp_path, python):
    model = clone(BundledClassifier(random_state=0)).fit(tweets["text"], tweets["label"])
    assert model.score(tweets["text"], tweets["label"]) > 0.6
    model.save(path := tmp_path / "small.tweetsent")
    code = (
        f"import sys, tweetsent as ts; print(ts.load({str(path)!r}).explain('so good').label,"
        "'keras' in sys.modules)"
    )
    assert python("-c", code).split() == [model.predict(["so good"])[0], "False"]
