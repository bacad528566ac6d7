"""Turn tweets into the ids of a pretrained transformer's subwords."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, Self

import emoji
import numpy as np
from numpy.typing import NDArray

from tweetsent.features.checkpoints import DEFAULT_CHECKPOINT, Checkpoint
from tweetsent.features.ids import Ids
from tweetsent.features.tokenizer_files import describe_tokenizer, open_tokenizer
from tweetsent.text.cleaning import HASHTAG, LINK, MENTION, anonymise, normalise, split_hashtag
from tweetsent.text.vocabulary import PADDING

TEXTS_AT_ONCE = 2048  # The tokeniser's results are bulky: it keeps offsets, masks and spellings.


def spell_out(text: str) -> str:
    """Rewrite hashtags and emoji as words, which a model pretrained on prose understands.

    >>> spell_out("@ann @bo look https://t.co/x 😂😂 #SoGood")
    '@user look (face with tears of joy) # So Good'
    """
    text = MENTION.sub("@user", LINK.sub("", normalise(text)))
    text = re.sub(r"(@user\s*){2,}", "@user ", text)
    text = HASHTAG.sub(lambda tag: " # " + " ".join(split_hashtag(tag[1])), text)
    if not text.isascii():
        text = emoji.replace_emoji(text, lambda _, data: f" ({data['en'][1:-1].replace('_', ' ')})")
    return " ".join(re.sub(r"( \([^()]+\))\1+", r"\1", text).split())


class SubwordIds(Ids):
    """Each tweet's subwords as ids, between the start and end marks that ``checkpoint`` expects.

    ``checkpoint`` is a folder, or a Hugging Face name with an optional ``@revision``. ``fit``
    learns nothing from the texts: it copies the checkpoint's tokeniser into ``tokenizer_``, as
    JSON. The ids are the checkpoint's own plus one, since 0 is padding.

    With ``spell_out``, hashtags and emoji become words and links are dropped. Switch it off for a
    checkpoint that was pretrained on tweets. Letter case is left to the checkpoint's tokeniser.
    """

    size_name = "vocab_size"
    min_length = 1
    max_length: int

    def __init__(
        self,
        checkpoint: str | Path = DEFAULT_CHECKPOINT,
        spell_out: bool = True,
        max_length: int = 128,
    ) -> None:
        self.checkpoint = checkpoint
        self.spell_out = spell_out
        self.max_length = max_length

    def fit(self, texts: Iterable[str] = (), labels: Any = None) -> Self:
        self.tokenizer_ = describe_tokenizer(Checkpoint(self.checkpoint))
        theirs = open_tokenizer(self.tokenizer_).get_vocab()
        ours = {piece: theirs[piece] + 1 for piece in sorted(theirs, key=theirs.get)}
        self.vocabulary_ = {"<padding>": PADDING, **ours}
        return self

    def _look_up(self, texts: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        tokenizer = open_tokenizer(self.tokenizer_)
        cleaned = list(map(spell_out if self.spell_out else anonymise, texts))
        rows = [
            encoding.ids
            for start in range(0, len(cleaned), TEXTS_AT_ONCE)
            for encoding in tokenizer.encode_batch(cleaned[start : start + TEXTS_AT_ONCE])
        ]
        for row in rows:
            if len(row) > self.max_length:  # It will be cut, and must keep its end mark.
                row[self.max_length - 1] = row[-1]
        ids = np.fromiter(chain.from_iterable(rows), np.int32) + np.int32(1)
        return ids, np.fromiter(map(len, rows), np.int64, len(rows))
