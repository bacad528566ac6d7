"""Networks as people write them, and options that could otherwise pass without effect."""

from functools import partial

import keras
import numpy as np
import pytest
from keras import layers, ops
from scipy import sparse

import tweetsent as ts
from tweetsent.classifiers import migration
from tweetsent.classifiers.archive import ModelFileError
from tweetsent.classifiers.batches import even_batches
from tweetsent.text.vocabulary import TruncationWarning

TEXTS = ["great day", "awful day", "so great", "so awful"] * 8
LABELS = ["pos", "neg"] * 16
SMALL = {"filters": 2, "filter_sizes": (2,)}


def fit(builder="kim_cnn", base=None, **options):
    settings = {"vectors": None, "max_epochs": 1, "random_state": 0} | options
    return ts.NetworkClassifier(builder, **settings).fit(TEXTS, LABELS, (TEXTS, LABELS), base)


def stack(*last, first=(), rows=0):
    def build(vocab_size, embedding_dim=4):
        embedding = layers.Embedding(rows or vocab_size + 1, embedding_dim)
        return keras.Sequential([*first, embedding, *(make() for make in last)])

    return build


POOL = layers.GlobalAveragePooling1D


def unnamed_logits(vocab_size, num_classes, embedding_dim):
    ids = keras.Input((None,))
    maps = layers.Conv1D(4, 7)(layers.Embedding(vocab_size, embedding_dim)(ids))
    return keras.Model(ids, layers.Dense(num_classes)(POOL()(maps)))


@keras.saving.register_keras_serializable(package="tests")
class TokensAndPositions(layers.Layer):
    def __init__(self, vocab_size, width, **options):
        super().__init__(**options)
        self.positions = layers.Embedding(50, width)
        self.tokens = layers.Embedding(vocab_size, width)

    def build(self, input_shape):
        self.positions.build(input_shape), self.tokens.build(input_shape)

    def call(self, ids):
        return self.tokens(ids) + self.positions(ops.arange(ops.shape(ids)[1]))


def summed_logits(vocab_size, num_classes, embedding_dim):
    ids = keras.Input((None,))
    pooled = POOL()(TokensAndPositions(vocab_size, embedding_dim)(ids))
    return keras.Model(ids, layers.Dense(num_classes)(pooled) + layers.Dense(num_classes)(pooled))


def adapted():
    layer = layers.Normalization(axis=None)
    layer.adapt(np.array([[-0.2], [0.6]]))
    return layer


ORDINARY = {
    "embedding in a custom layer, summed logits": summed_logits,
    "adapted normalisation": stack(POOL, adapted, partial(layers.Dense, 2)),
    "unnamed input, valid convolution, logits": unnamed_logits,
    "sequential, one sigmoid unit": stack(POOL, partial(layers.Dense, 1, "sigmoid")),
    "fixed length, one logit": stack(
        layers.Flatten, partial(layers.Dense, 1), first=[keras.Input((9,))]
    ),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_builder_learns_and_reloads(name, vectors, tmp_path):
    model = fit(ORDINARY[name], vectors=vectors, learning_rate=0.1, batch_size=4, max_epochs=3)
    assert model.predict(TEXTS).tolist() == LABELS
    texts = ["", "great", "what a truly awful day it has been"]
    together = model.predict_proba(texts)
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(together, alone, atol=1e-6)
    by_hand = model.network_(model.transformers_[0].transform(texts[2:]))
    np.testing.assert_allclose(by_hand, together[2:], atol=1e-6)
    model.save(tmp_path / "m")
    np.testing.assert_allclose(ts.load(tmp_path / "m").predict_proba(texts), together, atol=1e-6)
    if name.startswith("fixed"):
        with pytest.warns(TruncationWarning, match="first 9"):
            model.predict(["word " * 10])


def test_a_subclass_trains_and_a_lambda_is_refused_before_writing(tmp_path):
    class Mean(keras.Model):
        def __init__(self, vocab_size, num_classes):
            super().__init__()
            self.table = layers.Embedding(vocab_size, num_classes)
            self.pool, self.softmax = POOL(), layers.Softmax()

        def call(self, ids):
            return self.softmax(self.pool(self.table(ids)))

    doubled = stack(partial(layers.Lambda, lambda x: 2 * x), POOL, partial(layers.Dense, 2))
    for builder, cause in ((Mean, "Mean"), (doubled, "lambda")):
        model = fit(builder, learning_rate=0.1, batch_size=4)
        assert model.predict(TEXTS).tolist() == LABELS
        with pytest.raises(ModelFileError, match=f"Cannot save.*{cause}"):
            model.save(tmp_path / "m")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("units", "ending"), [(2, ops.softmax), (1, ops.sigmoid)])
def test_a_subclass_that_ends_in_an_operation_is_not_squashed_twice(units, ending):
    class Mean(keras.Model):
        def __init__(self, vocab_size):
            super().__init__()
            self.table, self.last = layers.Embedding(vocab_size, 4), layers.Dense(units)

        def call(self, ids):
            return ending(self.last(ops.mean(self.table(ids), axis=1)))

    model = fit(Mean, learning_rate=0.5, batch_size=4, max_epochs=2, patience=None)
    np.testing.assert_allclose(model.predict_proba(TEXTS[:2]), [[0, 1], [1, 0]], atol=0.15)


def test_a_network_that_would_load_with_other_answers_is_not_saved(tmp_path):
    @keras.saving.register_keras_serializable(package="tests")
    class Scale(layers.Layer):
        def __init__(self, factor=1, **options):
            super().__init__(**options)
            self.factor = factor

        def call(self, x):
            return self.factor * x

        def get_config(self):
            return {"name": self.name}

    model = fit(stack(POOL, partial(Scale, 30), partial(layers.Dense, 2)))
    with pytest.raises(ModelFileError, match="other answers.*get_config"):
        model.save(tmp_path / "m")


def words_last(vocab_size, alphabet_size, num_classes, embedding_dim=4):
    inputs = {name: keras.Input((None,), name=name) for name in ("characters", "words")}
    characters = layers.Embedding(alphabet_size, 2)(inputs["characters"])
    words = layers.Embedding(vocab_size, embedding_dim, name="table")(inputs["words"])
    joined = layers.Concatenate()([POOL()(characters), POOL()(words)])
    return keras.Model(inputs, layers.Dense(num_classes)(joined))


def test_vectors_reach_the_words_wherever_they_come_or_are_refused(vectors):
    model = fit(words_last, vectors=vectors)
    start = ts.TokenIds(vectors=vectors).fit(TEXTS).vectors_
    np.testing.assert_allclose(weights(model, "table"), start, atol=1e-3)
    with pytest.raises(ValueError, match="Make the words the first"):
        fit(words_last, inputs=[ts.CharacterIds(), ts.TokenIds(vectors=vectors)])


def test_the_ids_can_fix_the_length_of_a_network_with_no_input():
    flat = stack(layers.Flatten, partial(layers.Dense, 2))
    model = fit(flat, inputs=[ts.TokenIds(min_length=5, max_length=5)])
    assert model.network_.input.shape == (None, 5)


@pytest.mark.parametrize(("size", "least"), [(4, 4), (5, 8)])
def test_a_valid_convolution_never_gets_a_row_that_is_one_short(size, least):
    # With as many filters as dimensions, nothing after the convolution would notice.
    model = fit(stack(partial(layers.Conv1D, 4, size), POOL, partial(layers.Dense, 2)))
    assert model.transformers_[0].min_length == least


def test_wide_features_are_made_dense_a_few_rows_at_a_time():
    batches = list(even_batches([sparse.csr_matrix((5000, 200_000))]))
    assert max(map(len, batches)) < 100 and set(np.concatenate(batches)) == set(range(5000))


def test_prediction_meets_few_batch_sizes():
    batches = [next(even_batches([sparse.csr_matrix((rows, 1))])) for rows in range(1, 33)]
    assert sorted(set(map(len, batches))) == [1, 2, 3, 4, 6, 8, 12, 16, 24, 32]
    assert batches[4].tolist() == [0, 1, 2, 3, 4, 0]


def test_a_network_from_version_0_1_gets_rows_that_it_can_read():
    words = keras.Input((None,), dtype="int32", name="words")
    maps = layers.Conv1D(2, 5)(layers.Embedding(4, 2, name="word_embedding")(words))
    model = ts.NetworkClassifier(vectors=None)
    model.network_ = keras.Model(words, layers.Dense(2, "softmax")(POOL()(maps)))
    model.words_, model.features_ = ["<pad>", "<unknown>", "so", "great"], []
    model.classes_ = np.array(["neg", "pos"])
    migration.upgrade(model)
    in_company = model.network_(np.array([[2, 3, 0, 0, 0, 0, 0, 0]]))
    np.testing.assert_allclose(model.predict_proba(["so great"]), in_company, atol=1e-6)


def test_given_transformers_feed_the_inputs_in_order():
    def build(alphabet_size, num_features, num_classes):
        characters, counts = keras.Input((None,)), keras.Input((num_features,))
        pooled = POOL()(layers.Embedding(alphabet_size, 2)(characters))
        joined = layers.Concatenate()([pooled, counts])
        return keras.Model([characters, counts], layers.Dense(num_classes, "softmax")(joined))

    model = fit(
        build, inputs=[ts.CharacterIds(), ts.NgramFeatures()], learning_rate=1, batch_size=4
    )
    assert model.predict(TEXTS).tolist() == LABELS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"builder_options": {"num_classes": 5}}, "num_classes=5 contradicts"),
        ({"builder": partial(ts.builders.kim_cnn, vocab_size=3)}, "vocab_size=3 contradicts"),
        ({"encoder": "bilstm_encoder"}, "need a head"),
        ({"encoder_options": {"filters": 2}}, "need a head"),
        ({"freeze_encoder": True}, "freeze_encoder needs"),
        ({"features": [ts.BagOfTags()]}, "one input for each"),
        ({"builder": "bag_of_tags"}, "one input for each"),
        ({"inputs": [ts.TokenIds()], "mode": "minimal"}, "With inputs"),
        ({"learning_rate": 0}, "learning_rate is a number above 0"),
        ({"max_epochs": 0}, "max_epochs"),
        ({"batch_size": 0}, "batch_size"),
        ({"patience": -1}, "patience"),
        ({"metric": "auc"}, "Unknown metric"),
        ({"class_weight": {"positive": 2}}, "among the classes"),
        ({"class_weight": "even"}, "class_weight is"),
        ({"builder": stack(POOL, partial(layers.Dense, 2, "sigmoid"))}, "ends in sigmoid"),
        ({"builder": stack(POOL, partial(layers.Dense, 2, "relu"))}, "ends in relu"),
        ({"builder": stack(POOL, partial(layers.Dense, 3))}, "there are 2 classes"),
        ({"builder": stack(partial(layers.Dense, 2))}, "Pool over the tokens"),
        ({"builder": stack(POOL, partial(layers.Dense, 2), rows=3)}, "must be 6 by 4"),
    ],
)
def test_what_cannot_work_or_would_be_ignored_is_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        fit(**options)


def weights(model, layer):
    return model.network_.get_layer(layer).get_weights()[0]


@pytest.fixture(scope="module")
def base():
    return fit(builder_options=SMALL | {"embedding_dim": 4})


def test_a_base_gives_all_but_the_last_layer_to_the_same_builder(base):
    model = fit(builder_options=SMALL, base=base, freeze_encoder=True, random_state=1)
    for layer in ("word_embedding", "word_conv_2", "probabilities"):
        same = np.array_equal(weights(model, layer), weights(base, layer))
        assert same == (layer != "probabilities")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "other layers or sizes"),
        ({"builder": "dense_head", "mode": "minimal"}, "set mode='rich'"),
        ({"builder": "dense_head", "vectors": "glove.txt"}, "its own vectors"),
        ({"builder": "dense_head", "encoder": "bilstm_encoder"}, "its own encoder"),
        ({"inputs": [ts.TokenIds(max_length=3)]}, "its own max_length"),
    ],
)
def test_options_that_a_base_would_override_are_refused(base, options, message):
    with pytest.raises(ValueError, match=message):
        fit(base=base, **options)


def test_a_base_overrides_neither_features_nor_a_layer_that_the_builder_fixed():
    def build(vocab_size, num_features, num_classes):
        words, features = keras.Input((None,)), keras.Input((num_features,))
        fixed = layers.Dense(2, trainable=False, name="fixed")(features)
        joined = layers.Concatenate()([POOL()(layers.Embedding(vocab_size, 2)(words)), fixed])
        return keras.Model([words, features], layers.Dense(num_classes)(joined))

    base = fit(build, features=[ts.NgramFeatures()])
    model = fit(build, base, features=[ts.NgramFeatures()])
    np.testing.assert_array_equal(weights(model, "fixed"), weights(base, "fixed"))
    with pytest.raises(ValueError, match="its own features"):
        fit(build, base, features=[ts.BagOfTags()])


def test_base_means_the_same_to_every_classifier(base):
    model = ts.TweetClassifier(max_epochs=1, verbose=False).fit(TEXTS, LABELS, base=base)
    assert weights(model.members_["network"], "word_conv_2").shape == (2, 4, 2)
    linear = ts.LinearClassifier().fit(TEXTS, LABELS)
    for unfitted, given, message in (
        (ts.LinearClassifier(), base, "no network to start"),
        (ts.Ensemble({"only": ts.LinearClassifier()}), base, "no network to start"),
        (ts.NetworkClassifier(), linear, "has 0"),
        (ts.NetworkClassifier(), ts.NetworkClassifier(), "not fitted"),
        (ts.Cascade([ts.NetworkClassifier()]), [base], "FrozenEstimator"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            unfitted.fit(TEXTS, LABELS, base=given)


def test_the_estimator_does_what_is_done_by_hand(tweets, vectors):
    texts, labels = tweets["text"], tweets["label"]
    model = ts.NetworkClassifier(builder_options=SMALL, vectors=vectors, max_epochs=1)
    model.fit(texts, labels, (texts, labels))
    ids = ts.TokenIds(vectors=vectors).fit(texts)
    assert ids.vocabulary_ == model.transformers_[0].vocabulary_
    np.testing.assert_allclose(weights(model, "word_embedding"), ids.vectors_, atol=1e-3)
    by_hand = model.network_(ids.transform(texts))
    np.testing.assert_allclose(by_hand, model.predict_proba(texts), atol=1e-6)
