"""Gather a checkpoint's tokeniser into one JSON text, in the ``tokenizers`` library's format."""

import json
import re
from functools import lru_cache
from typing import Any

from tweetsent.features.checkpoints import Checkpoint, require_extra

# Others, such as BERTweet's and Japanese BERT's, do part of their work in Python code of their own.
KNOWN_CLASS = re.compile(
    r"(Bert|DistilBert|Roberta|XLMRoberta|Camembert|PreTrained)Tokenizer(Fast)?|TokenizersBackend"
)
# tokenizer_config.json overrules tokenizer.json: its key, then the part and the key that it sets.
OVERRULED = {
    "do_lower_case": ("BertNormalizer", "lowercase"),
    "strip_accents": ("BertNormalizer", "strip_accents"),
    "tokenize_chinese_chars": ("BertNormalizer", "handle_chinese_chars"),
    "add_prefix_space": ("ByteLevel", "add_prefix_space"),
}


def open_tokenizer(description: str) -> Any:
    """An object with ``encode_batch`` and ``get_vocab``."""
    require_extra("tokenizers")
    return _parsed(description)


@lru_cache(maxsize=4)  # Parsing a vocabulary takes longer than scoring a tweet.
def _parsed(description: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(description)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # From version 1.


def describe_tokenizer(checkpoint: Checkpoint) -> str:
    """The checkpoint's tokeniser, with no padding or truncation of its own."""
    settings = checkpoint.read_json("tokenizer_config.json")
    for kind in (settings.get("tokenizer_class"), checkpoint.config.get("tokenizer_class")):
        if kind and not KNOWN_CLASS.fullmatch(kind):
            raise checkpoint.refusal(f"its tokeniser, {kind}, exists only as Python code")
    parts = checkpoint.read_json("tokenizer.json") or _from_vocabulary(checkpoint)
    for setting, (kind, key) in OVERRULED.items():
        for part in (parts.get("normalizer"), parts.get("pre_tokenizer")):
            if part and part.get("type") == kind and setting in settings:
                part[key] = settings[setting]
    description = json.dumps(parts | {"padding": None, "truncation": None})
    try:
        tokenizer = open_tokenizer(description)
        pieces, marks = max(tokenizer.get_vocab().values()) + 1, tokenizer.encode_batch([""])[0].ids
    except Exception as error:  # tokenizers raises nothing narrower.
        raise checkpoint.refusal(f"its tokeniser cannot be read ({error})") from None
    if not len(marks):
        raise checkpoint.refusal("its tokenizer.json adds no start and end marks to a text")
    if pieces > (vectors := checkpoint.config["vocab_size"]):
        raise checkpoint.refusal(f"its tokeniser has {pieces} pieces, but only {vectors} vectors")
    return description


def _from_vocabulary(checkpoint: Checkpoint) -> dict[str, Any]:
    """What older checkpoints, such as CardiffNLP's, give as plain lists."""

    def lines(name: str) -> list[str]:
        path = checkpoint.folder / name
        return path.read_text("utf-8").removesuffix("\n").split("\n") if path.is_file() else []

    def ends(first: str, last: str) -> dict[str, Any]:
        return {"type": "BertProcessing", "cls": [first, ids[first]], "sep": [last, ids[last]]}

    ids = checkpoint.read_json("vocab.json") or {p: i for i, p in enumerate(lines("vocab.txt"))}
    merges = [line for line in lines("merges.txt") if line and not line.startswith("#version")]
    parts: dict[str, Any]
    if merges and {"<s>", "</s>"} <= ids.keys():
        parts = {
            "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True},
            "model": {"type": "BPE", "vocab": ids, "merges": merges},
            "post_processor": ends("<s>", "</s>"),
        }
    elif {"[CLS]", "[SEP]", "[UNK]"} <= ids.keys():
        cleaning = dict.fromkeys(("clean_text", "handle_chinese_chars", "lowercase"), True)
        model = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": ids}
        parts = {
            "normalizer": {"type": "BertNormalizer", "strip_accents": None, **cleaning},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "model": {"type": "WordPiece", "max_input_chars_per_word": 100, **model},
            "post_processor": ends("[CLS]", "[SEP]"),
        }
    else:
        raise checkpoint.refusal(
            "it has no tokenizer.json, nor BERT's vocab.txt, nor vocab.json with merges.txt"
        )
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "special"), False)
    added = sorted((i, piece) for piece, i in checkpoint.read_json("added_tokens.json").items())
    tokens = [{"id": i, "content": piece, "normalized": True, **plain} for i, piece in added]
    return {"version": "1.0", "added_tokens": tokens, **parts}
