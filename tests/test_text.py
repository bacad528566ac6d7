import html
import json
import re

import emoji
import ftfy.bad_codecs  # noqa: F401
import pytest
import wordninja
from hypothesis import given
from hypothesis import strategies as st

import tweetsent as ts
from recipes.pos_tagger import cross_validate
from tweetsent.data.resources import load_tagged_tweets
from tweetsent.text.cleaning import fingerprint, normalise, split_hashtag
from tweetsent.text.pos import TAGS, tag
from tweetsent.text.tokens import MODES
from tweetsent.text.vocabulary import MAX_TOKENS, TruncationWarning, tokenize_all

PIECES = [*"aZ n't#@:()<3/&;.!😡\u200d\ufe0f’é1", "http://", "&amp;", "&#10;"]
AWKWARD = st.lists(st.sampled_from(PIECES)).map("".join) | st.text()


@pytest.mark.parametrize(
    ("mode", "text", "tokens"),
    [
        ("minimal", "@al Don’t GO http://t.co/x. #Sad :(", "don't go . #sad :("),
        ("minimal", "it&#39;s &amp;amp; this&nothing &lt;3", "it's & this & nothing <3"),
        ("minimal", "see pic.twitter.com/x😡", "see 😡"),
        ("minimal", "👨‍👩‍👧👍🏽🇺🇸🇬🇧 e\u0301", "👨‍👩‍👧 👍🏽 🇺🇸 🇬🇧 é"),
        ("stripped", "@USER You're bad :) 😡 #tag URL", "@user you 're bad"),
        ("rich", "late again😡😡", "late again 😡 😡"),
        ("rich", "new update #useless", "new update <hashtag> useless"),
        (
            "rich",
            "#notimpressed #BestDay #café",
            "<hashtag> not impressed <hashtag> best day <hashtag> café",
        ),
        ("rich", "LOOOVE it!!! dont", "love <elongated> <allcaps> it ! <repeated> do n't"),
        (
            "rich",
            "great:) (see below): <3 at 3:30pm",
            "great <happy> ( see below ) : <heart> at <number>",
        ),
    ],
)
def test_known_tokens(mode, text, tokens):
    assert ts.tokenize(text, mode) == tokens.split()


@pytest.mark.parametrize("mode", MODES)
def test_spellings_of_an_apostrophe_agree(mode):
    first, *others = (ts.tokenize(f"don{mark}t like it", mode) for mark in ("'", "’", "&#39;"))
    assert others == [first, first]


def as_r(text):
    return "".join(
        c if c.isascii() else f"<U+{ord(c):0{8 if ord(c) > 0xFFFF else 4}X}>" for c in text
    )


DAMAGE = {
    "cp1252": lambda text: text.encode().decode("sloppy-windows-1252"),
    "latin-1": lambda text: text.encode().decode("latin-1"),
    "mac": lambda text: text.encode().decode("macroman"),
    "twice": lambda text: DAMAGE["cp1252"](DAMAGE["cp1252"](text)),
    "json": lambda text: json.dumps(text)[1:-1],
    "python": lambda text: text.encode("unicode-escape").decode(),
    "bytes": lambda text: repr(text.encode()),
    "r": as_r,
    "r in html": lambda text: html.escape(as_r(text)),
    "r's bytes": lambda text: "".join(chr(b) if b < 128 else f"<{b:x}>" for b in text.encode()),
    "surrogates": lambda text: json.dumps(text)[1:-1].encode().decode("unicode-escape"),
}
WORDS = [
    "I",
    "love",
    "won't",
    '"it"',
    "café",
    "😡",
    "👍🏽",
    "❤️",
    "so…",
    "<3",
    "a\nb",
    "#Sad",
    "“no”",
]


@pytest.mark.parametrize("kind", DAMAGE)
@given(words=st.lists(st.sampled_from(WORDS), max_size=8))
def test_damaged_text_reads_as_it_was_meant(kind, words):
    meant = " ".join(["don’t", *words])
    assert ts.tokenize(DAMAGE[kind](meant)) == ts.tokenize(meant)


@pytest.mark.parametrize("kind", DAMAGE)
def test_each_emoji_is_mended_when_it_is_the_only_damage(kind):
    texts = [f"so bad {each}" for each in emoji.EMOJI_DATA if len(each) == 1]
    assert [text for text in texts if normalise(DAMAGE[kind](text)) != normalise(text)] == []


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"flight\nterrible \"no\" http:\/\/t.co", 'flight terrible "no" http://t.co'),
        (r"&#55357;&#56865; \u0026lt;3", "😡 <3"),
        ("don\x92t", "don't"),
        (r"don\'t", "don't"),
        ("b'no escapes here'", "no escapes here"),
        ("<ed><U+00A0><U+00BD><ed><U+00B8><U+00A1>", "😡"),
        (r"cut \ud83d here", "cut  here"),
        (r"love\nit", "love it"),
        (r"so\nsad\nice", "so sad ice"),
    ],
)
def test_rarer_damage(text, meant):
    assert normalise(text) == meant


@pytest.mark.parametrize(
    "text",
    [
        r"\m/ \n/ C:\users\new",
        r"happy\not happy, yes\no",
        r"\\server\new\notes",
        "b'day at Bob's",
        "a <b> <ad> c",
        "NÃO é «café», «AMANHÃ»",
        "√2",
        "château, âme",
        "¬¬ ‚so ok",
        "<U+FFFFFF>",
    ],
)
def test_clean_text_that_looks_damaged_is_left_alone(text):
    assert normalise(text) == text


@given(AWKWARD, st.sampled_from(MODES))
def test_tokens_are_never_empty_or_spaced_and_ignore_outer_spaces(text, mode):
    tokens = ts.tokenize(text, mode)
    assert all(token and token.split() == [token] for token in tokens)
    assert ts.tokenize(f"  {text}\n", mode) == tokens


@given(st.lists(st.text("abcé", min_size=1)))
def test_minimal_mode_keeps_plain_words(words):
    assert ts.tokenize(" ".join(words), "minimal") == words


def test_long_texts_are_cut_and_counted():
    texts = ["😡" * 20_000, "1" * 20_000, ")" * 20_000, "word " * 500, "short"]
    with pytest.warns(TruncationWarning, match="Cut 4 text"):
        rows = tokenize_all(texts, "rich")
    assert [len(row) for row in rows[2:]] == [MAX_TOKENS, MAX_TOKENS, 1]


def test_copies_of_a_tweet_share_a_fingerprint():
    assert fingerprint("RT @a: Nice day! http://t.co/1") == fingerprint("nice  day")
    assert fingerprint("nice day") != fingerprint("nice days")
    assert fingerprint("😡") != fingerprint("😍")


def test_the_tagger_tells_nouns_apart():
    assert tag("@USER I love the dogs in London") == ["USR", "PRP", "VBP", "DT", "NNS", "IN", "NNP"]
    assert tag("") == []


def test_the_taggers_accuracy(real_data):
    tweets = load_tagged_tweets()
    assert {name for _, tags in tweets for name in tags} == set(TAGS)
    assert cross_validate(tweets) >= 0.86


@given(st.lists(st.sampled_from([*"aqsIx07", "not", "my", "day", "therapist", "the"])).map("".join))
def test_a_hashtag_is_split_as_wordninja_would(body):
    for spelling in (body.lower(), body.upper()):
        runs = re.findall(r"\d+|\D+", spelling)
        assert list(split_hashtag(spelling)) == [w for run in runs for w in wordninja.split(run)]
