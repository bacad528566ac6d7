"""Read the public sets besides SemEval and OLID, each as a table of ``text`` and any labels."""

import csv
import re
from collections.abc import Iterator

import pandas as pd

from tweetsent.data.benchmarks import POLARITIES
from tweetsent.data.downloads import fetch, sources

EMOTION_TEST = "unlabelled/tweeteval-emotion-test.txt"


def _table(name: str, **options: object) -> pd.DataFrame:
    return pd.read_csv(fetch(name), dtype=str, na_filter=False, **options)


def _tables(prefix: str, **options: object) -> pd.DataFrame:
    found = (_table(name, **options) for name in sources() if name.startswith(prefix))
    return pd.concat(found, ignore_index=True)


def _lines(name: str) -> list[str]:
    return fetch(name).read_text(encoding="utf-8").rstrip("\n").split("\n")


def _unspaced(text: str) -> str:
    """Some sets were published with spaces around their punctuation."""
    return re.sub(r" ([.,!?]|n't)| ([’']) ?(?=(?:[stdm]|re|ve|ll)\b)", r"\1\2", text)


def read_unlabelled(name: str) -> list[str]:
    if name.endswith(".jsonl"):
        threads = pd.read_json(fetch(name), lines=True)
        return list(map(_unspaced, [*threads["response"], *threads["context"].explode()]))
    if ".csv" in name:
        table = _table(name)
        return table.iloc[:, min(1, table.shape[1] - 1)].tolist()
    return _lines(name)


def unlabelled() -> Iterator[pd.DataFrame]:
    """Texts for the teacher to label. The labels that some of them have follow other rules."""
    for name in sources():
        if name.startswith("unlabelled/") and name != EMOTION_TEST:
            kinds = ("emoji", "crisislex", "solid", "figlang", "swiit", "tweeteval")
            source = next(kind for kind in kinds if kind in name)
            yield pd.DataFrame({"text": read_unlabelled(name), "source": source})
    tabs: dict[str, object] = {"sep": "\t", "header": None, "quoting": csv.QUOTE_NONE}
    casual = _tables("more-sentiment/tweet-sentiment-extraction")["text"]
    sarcasm = _tables("more-sentiment/isarcasmeval")
    for source, texts in {
        "goemotions": _tables("more-sentiment/goemotions", sep="\t", header=None)[0],
        "sst": _tables("more-sentiment/sst", **tabs)[1].map(_unspaced),
        "tweet-sentiment-extraction": casual.str.replace("`", "'"),
        "isarcasmeval": sarcasm["tweet"].fillna(sarcasm["text"]),
    }.items():
        yield pd.DataFrame({"text": texts, "source": source})


def further_sentiment() -> Iterator[pd.DataFrame]:
    """Sets in which a grievance is often stated with no word of feeling."""
    for name in sources():
        if "dynasent" in name:
            reviews = pd.read_json(fetch(name), lines=True)
            columns = {"text": reviews["sentence"], "sentiment": reviews["gold_label"]}
            yield pd.DataFrame(columns).query("sentiment in @POLARITIES").assign(source="dynasent")
    complaints = _table("more-sentiment/complaints.csv", header=None)
    labels = complaints[2].map({"1": "negative"})
    yield pd.DataFrame({"text": complaints[1], "sentiment": labels, "source": "complaints"})


def further_offence() -> Iterator[pd.DataFrame]:
    """Hate is ``OFF``. The rest gets no label, since it may still swear or insult."""
    dynahate = pd.concat(
        pd.DataFrame(
            {
                part: _lines(f"more-offence/dynahate-{split}-{part}.csv")
                for part in ("text", "labels")
            }
        )
        for split in ("train", "test")
    )
    emoji, posts = _tables("more-offence/hatemojibuild"), _table("more-offence/hatexplain.csv")
    edos = _table("more-offence/edos.csv")
    for source, (texts, hateful) in {
        "dynahate": (dynahate["text"], dynahate["labels"] == "1"),
        "hatemojibuild": (emoji["text"], emoji["label_gold"] == "1"),
        "hatexplain": (posts["comment"], posts["label"] != "normal"),
        "edos": (edos["text"], edos["label_sexist"] == "sexist"),
    }.items():
        texts = texts.replace({r"\[USER\]|<user>": "@user", r"\[URL\]": "URL"}, regex=True)
        labels = hateful.map({True: "OFF"}).to_numpy()
        yield pd.DataFrame({"text": texts.to_numpy(), "offensive": labels, "source": source})


def held_out() -> pd.DataFrame:
    """Whole sets that nothing trains on: ``task``, ``source``, ``text`` and ``label``."""
    sanders, davidson = _table("user-files/sanders.csv"), _table("user-files/davidson.csv")
    go = _table("user-files/sentiment140-test.csv", header=None)
    hasoc = _tables("more-offence/hasoc2019", sep="\t", quoting=csv.QUOTE_NONE)
    sets = {
        ("sentiment", "Sanders"): (sanders["TweetText"], sanders["Sentiment"]),
        ("sentiment", "Sentiment140"): (
            go[5],
            go[0].map(dict(zip("024", POLARITIES, strict=True))),
        ),
        ("offensive", "Davidson"): (
            davidson["tweet"],
            davidson["class"].map({"0": "OFF", "1": "OFF", "2": "NOT"}),
        ),
        ("offensive", "HASOC 2019"): (hasoc["text"], hasoc["task_1"].replace("HOF", "OFF")),
    }
    tweets = pd.concat(
        pd.DataFrame({"task": task, "source": source, "text": texts, "label": labels})
        for (task, source), (texts, labels) in sets.items()
    )
    return tweets[tweets["label"] != "irrelevant"].reset_index(drop=True)
