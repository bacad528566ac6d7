import pickle
import shutil
from copy import deepcopy

import numpy as np
import pytest
from sklearn.base import clone

import tweetsent as ts
from tweetsent.classifiers import bfloat16
from tweetsent.classifiers.base import as_labelled
from tweetsent.cli import main
from tweetsent.course.tiny import tiny_checkpoint
from tweetsent.data.downloads import SAMPLE_FOLDER
from tweetsent.features.checkpoints import Checkpoint
from tweetsent.text.vocabulary import TruncationWarning

WORDS = {"love": "pos", "hate": "neg", "the": "neu"}
FRAMES = ["i {} it", "{} this day", "we {} you", "so {}", "{} 1", "{} 2 3", "a {} b", "{} x y z"]
TEXTS = [frame.format(word) for frame in FRAMES for word in WORDS]
LABELS = [*WORDS.values()] * len(FRAMES)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return tiny_checkpoint(tmp_path_factory.mktemp("tiny"))


def small(checkpoint, **options):
    quick = {"batch_size": 4, "max_epochs": 6, "patience": None, "verbose": False}
    return ts.TransformerClassifier(checkpoint, random_state=0, **quick | options)


def fit(model, labels=LABELS, **arguments):
    return model.fit(TEXTS, labels, (TEXTS, labels), **arguments)


@pytest.fixture(scope="module")
def model(checkpoint, tmp_path_factory):
    """Fitted from a copy of the checkpoint, which is then deleted."""
    copy = shutil.copytree(checkpoint, tmp_path_factory.mktemp("copy") / checkpoint.name)
    fitted = fit(small(copy, frozen_layers=1, max_epochs=12))
    shutil.rmtree(copy)
    return fitted


def kernel(model, name):
    return model.network_.get_layer(name).get_weights()[0]


def test_subword_ids(checkpoint):
    ids = ts.SubwordIds(checkpoint).fit(TEXTS)
    rows = ids.transform(["LOVE zq #TheDay https://t.co/x", "", "[PAD]"])
    assert rows.dtype == np.int32 and rows[1].tolist() == [3, 4, 0, 0, 0, 0, 0, 0]
    assert ids.inverse_transform(rows) == [
        ["[CLS]", "love", "z", "##q", "#", "the", "day", "[SEP]"],
        ["[CLS]", "[SEP]"],
        ["[CLS]", "[", "p", "##a", "##d", "]", "[SEP]"],
    ]
    assert ids.transform(["😂"]).shape[1] > 5
    assert ids.inverse_transform(ids.set_params(spell_out=False).transform(["😂"]))[0][1] == "[UNK]"


def test_a_long_tweet_is_cut_but_keeps_its_end_mark(checkpoint):
    ids = ts.SubwordIds(checkpoint, max_length=4).fit()
    with pytest.warns(TruncationWarning, match="Cut 1 "):
        rows = ids.transform(["a b c d", "e f"])
    assert ids.inverse_transform(rows) == [["[CLS]", *x, "[SEP]"] for x in ("ab", "ef")]


def test_it_learns_and_explains(model):
    assert model.predict(TEXTS).tolist() == LABELS
    table = model.explain("we hate you").table
    assert table["word"][table["contribution"].idxmax()] == "hate"
    with pytest.warns(TruncationWarning):
        assert model.explain("love " * 130).unread == "love love love love"


def test_a_score_does_not_depend_on_the_other_tweets(model):
    together = model.predict_proba([*TEXTS, "", "\ud83d", "long " * 20])
    np.testing.assert_allclose(model.predict_proba(TEXTS[:1]), together[:1], atol=1e-6)
    assert np.isfinite(together).all()


def test_frozen_layers_keep_the_checkpoints_weights(model, checkpoint):
    start = {name: weights[0] for name, weights in Checkpoint(checkpoint).weights()}
    moved = {name for name in start if not np.allclose(kernel(model, name), start[name], 1e-3)}
    assert moved == {name for name in start if name.startswith("block_1_")}


def test_dev_data_chooses_how_much_balance_to_keep(checkpoint):
    def fitted(weights, dev_label):
        model = small(checkpoint, class_weight=weights, batch_size=8, max_epochs=20)
        return model.fit(["same"] * 8, ["common"] * 6 + ["rare"] * 2, (["same"], [dev_label]))

    plain = fitted("balanced", "rare").predict_proba(["same"])
    auto = fitted("auto", "common")
    expected = plain * np.array([6, 2]) ** auto.lean_
    np.testing.assert_allclose(auto.predict_proba(["same"]), expected / expected.sum(), atol=1e-5)
    assert auto.class_weight == "auto" and auto.predict(["same"])[0] == "common"


@pytest.mark.parametrize(("label", "lean"), [("rare", 0), ("common", 1)])
def test_the_lean_follows_the_dev_labels(model, label, lean):
    fitted = deepcopy(model)
    fitted.classes_ = np.array(["common", "other", "rare"])
    # Only a lean of 0 leaves "rare" ahead of "other", and only one of 1 puts "common" ahead.
    fitted._predictor = lambda inputs: np.array([[0.04, 0.46, 0.5]])
    train = as_labelled(["a"] * 33, ["common"] * 30 + ["other"] * 2 + ["rare"])
    fitted._leans = True
    fitted._adjust(train, np.array([label]), fitted.encode(["a"]))
    assert fitted.lean_ == lean


def test_it_reloads_without_the_checkpoint(model, tmp_path):
    model.save(tmp_path / "model.tweetsent")
    for copy in (ts.load(tmp_path / "model.tweetsent"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_a_seed_repeats_and_dropout_counts(model, checkpoint):
    again = clone(model).set_params(checkpoint=checkpoint)
    np.testing.assert_array_equal(fit(again).predict_proba(TEXTS), model.predict_proba(TEXTS))
    assert fit(again.set_params(dropout=0.3)).history_["loss"] != model.history_["loss"]


def test_a_base_gives_its_encoder_and_stays_as_it_was(model):
    before = model.predict_proba(TEXTS)
    child = ts.TransformerClassifier(frozen_layers=2, verbose=False)
    fit(child, [label == "pos" for label in LABELS], base=model)
    np.testing.assert_array_equal(kernel(child, "block_1_key"), kernel(model, "block_1_key"))
    np.testing.assert_array_equal(model.predict_proba(TEXTS), before)
    assert child.max_epochs is None and len(child.history_["loss"]) > 1
    for option in ({"checkpoint": f"other/{model.checkpoint.name}"}, {"spell_out": False}):
        with pytest.raises(ValueError, match=f"base brings its own {next(iter(option))}"):
            fit(ts.TransformerClassifier(**option), base=model)


def test_weights_tip_the_balance(checkpoint):
    texts, labels = ["same"] * 16, ["a", "b"] * 8
    model = small(checkpoint, class_weight={"a": 1, "b": 12})
    model.fit(texts, labels, (texts, labels), sample_weight=[3, 1] * 8)
    assert model.predict_proba(["same"])[0, 1] == pytest.approx(0.8, abs=0.1)


def test_in_a_cascade_of_ensembles(checkpoint, tmp_path):
    paths = [{"neu": "flat"}.get(label, f"felt/{label}") for label in LABELS]
    stage = ts.Ensemble({"bert": small(checkpoint), "linear": ts.LinearClassifier()})
    cascade = fit(ts.Cascade([stage, small(checkpoint)], share_encoder=True), paths)
    cascade.save(tmp_path / "cascade.tweetsent")
    assert ts.load(tmp_path / "cascade.tweetsent").predict(TEXTS).tolist() == paths


def test_bfloat16_predicts_only_when_asked_and_where_it_is_fast(model, monkeypatch):
    exact, copy = model.predict_proba(TEXTS), pickle.loads(pickle.dumps(model))
    for fast, option in [(False, "always"), (True, "always"), (True, "training")]:
        monkeypatch.setattr(bfloat16, "has_bfloat16", lambda fast=fast: fast)
        error = np.abs(copy.set_params(bfloat16=option).predict_proba(TEXTS) - exact).max()
        assert 0 < error < 0.03 if fast and option == "always" else error == 0


@pytest.mark.parametrize(
    "option",
    [
        {"bfloat16": True},
        {"frozen_layers": 3},
        {"max_length": 129},
        {"learning_rate": 0},
        {"max_epochs": 0},
        {"dropout": 1},
    ],
)
def test_a_bad_option_is_named(checkpoint, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        fit(small(checkpoint, **option))


def test_the_command_line_trains_one(checkpoint, tmp_path, capsys, monkeypatch):
    command = ["train", SAMPLE_FOLDER / "support-tweets.csv", "--label", "topic"]
    command += ["--out", tmp_path / "m", "--system", "transformer", "--checkpoint", checkpoint]
    assert main([*map(str, command), "--no-spell-out"]) == 0
    assert "transformer epoch 1" in capsys.readouterr().err
    loaded = ts.load(tmp_path / "m")
    assert (loaded.options_["width"], loaded.spell_out) == (16, False)
    monkeypatch.setattr("tweetsent.features.checkpoints.find_spec", lambda module: None)
    assert main(list(map(str, command))) == 1
    assert "tweetsent[transformer]" in capsys.readouterr().err
