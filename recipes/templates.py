"""Fill the model-written, model-labelled templates in ``sentences/``.

In a template ``{a|b}`` picks one of its parts, and ``[name]`` picks from the file's row
``slot, name``. A row has a label for each task, or ``-`` for none.
"""

import csv
import random
import re
from pathlib import Path

import pandas as pd

from tweetsent.text.cleaning import normalise

FOLDER, CHECKS = Path(__file__).with_name("sentences"), Path(__file__).with_name("checks")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"\[([\w-]+)\]")


def read_tsv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, na_filter=False)


def is_a_check(texts: pd.Series) -> pd.Series:
    """Which texts happen to be among those that measure the models, and so may not be taught."""

    def bare(text: str) -> str:
        return re.sub(r"""[\s.,!?'"]|@user""", "", normalise(text).lower())

    checked = (read_tsv(CHECKS / name)["text"] for name in ("sentences.tsv", "reported.tsv"))
    return texts.map(bare).isin(pd.concat(checked).map(bare))


def fill(template: str, slots: dict[str, str], rng: random.Random) -> str:
    """One of the sentences that a template stands for."""
    choices = 1
    while choices:  # From the innermost braces outwards.
        template, choices = _CHOICE.subn(lambda parts: rng.choice(parts[1].split("|")), template)
    filled = _SLOT.sub(lambda name: fill("{" + slots[name[1]] + "}", slots, rng), template)
    return " ".join(filled.split())


def sentences(each: int, seed: int = 0, more: dict[str, int] | None = None) -> pd.DataFrame:
    """``kind``, ``sentiment``, ``offensive`` and ``text``: so many tries at every template.

    ``more`` gives some kinds another number of tries.
    """
    rng, tables = random.Random(seed), []
    for path in sorted(FOLDER.glob("*.tsv")):
        rows = read_tsv(path)
        slots = dict(rows.loc[rows["kind"] == "slot", ["sentiment", "template"]].to_numpy())
        tries = ({"slot": 0} | (more or {})).get
        rows = rows.loc[rows.index.repeat([tries(kind, each) for kind in rows["kind"]])]
        tables.append(rows.assign(text=[fill(row, slots, rng) for row in rows["template"]]))
    table = pd.concat(tables, ignore_index=True).drop(columns="template")
    return table[~is_a_check(table["text"])].mask(table == "-").dropna(subset="text")
