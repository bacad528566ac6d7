"""Cross-validate the POS tagger on Ritter et al.'s tweets, then rebuild its bundled weights."""

import tempfile
from pathlib import Path

from tweetsent.data.resources import load_tagged_tweets
from tweetsent.text.pos import WEIGHTS, TaggedTweet, tag_tokens, train_tagger


def cross_validate(tweets: list[TaggedTweet], folds: int = 4) -> float:
    """The share of tokens tagged rightly by taggers that did not train on their tweet."""
    right = 0
    with tempfile.TemporaryDirectory() as folder:
        for fold in range(folds):
            weights = Path(folder, f"{fold}.crfsuite")
            train_tagger((t for row, t in enumerate(tweets) if row % folds != fold), weights)
            for tokens, tags in tweets[fold::folds]:
                right += sum(a == b for a, b in zip(tag_tokens(tokens, weights), tags, strict=True))
    return right / sum(len(tags) for _, tags in tweets)


if __name__ == "__main__":
    tagged = load_tagged_tweets()
    print(f"Four-fold token accuracy: {cross_validate(tagged):.4f}")
    train_tagger(tagged, WEIGHTS)
