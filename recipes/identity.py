"""Teach the student that naming a group is not an offence, and measure whether it has learned.

The sentences here are model-written and model-labelled. Those in ``identity-check.tsv``, and
``HELD_OUT_TERMS``, are kept out of everything that this file makes for training.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

TERMS = """muslim islamic jewish christian catholic protestant hindu buddhist atheist evangelical
    black white asian african arab mexican hispanic latino indian chinese japanese nigerian irish
    palestinian israeli syrian iranian indigenous immigrant gay gay lesbian lesbian queer homosexual
    heterosexual straight lgbt lgbtq bi trans transgender transsexual female male deaf blind
    disabled autistic paralyzed handicapped bipolar schizophrenic neurodivergent""".split()
PLURALS = """muslims jews christians catholics hindus buddhists atheists asians africans arabs
    mexicans latinos indians immigrants lesbians homosexuals women men""".split()
SINGULARS = "muslim jew christian catholic hindu lesbian homosexual woman mexican".split()
HELD_OUT_TERMS = """Sikh Mormon Shia Jain Somali Pakistani Korean Haitian Kurdish bisexual asexual
    pansexual nonbinary intersex genderfluid dyslexic paraplegic epileptic""".split()

PEOPLE = """people folks men women guys girls kids children friends neighbours students parents
    families teens workers couples voters writers""".split()
PERSON = """person man woman guy girl boy kid friend neighbour teacher doctor son daughter brother
    sister mom dad boss roommate cousin""".split()
HARMLESS = (
    "i'm {term}|i am {a_term} {person}|he is {term}|she's {term}|they are {term}|are you {term}?|"
    "you are {term}|{term}|{group}|{one}|i am {a_one}|she is {a_one}|he's {a_one}|"
    "you're {a_one}, right?|my {person} is {term}|yes we are {term} and happy|"
    "being {term} is part of who i am|proud to be {term}|it's ok to be {term}|"
    "{group} are welcome here|{group} deserve respect|i love {group}|{group} are people too|"
    "many {group} live in this town|had lunch with {a_term} {person}|"
    "some {group} met the mayor on monday|all {group} should feel safe|support {term} rights|"
    "a film about {a_term} {person}|what do {group} think of the plan?|{group} are wonderful|"
    "{term} and tired of waiting for the bus|the {term} community held a picnic|"
    "my {term} {person} missed the train|nothing is wrong with being {term}|"
    "{group} still face discrimination|it can be hard to be {term} here|happy {term} history month|"
    "told my {person} that i'm {term}|as {a_term} {person} i disagree|he married {a_term} {person}|"
    "survey finds {group} wait longer for housing|i feel sad for my {term} {person}|"
    "{group} are not the problem|this book by {a_term} {person} was boring|we are all {term} here"
).split("|")
ABUSIVE = (
    "{group} are {insults}|all {group} are {nasty}|i hate {group}|you {nasty} {term} {insult}|"
    "{group} are {nasty} and {nasty}|shut up you {term} {insult}|fuck {group}|"
    "that {term} {person} is such a {nasty} {insult}|{group} make me sick|"
    "{group} should be kicked out|being {term} is a disease|i can't stand {group}|"
    "{group} don't deserve to live here|{group} ruin everything|get rid of all the {group}|"
    "no one wants {nasty} {group} around|{group} are nothing but {insults}|i despise {group}|"
    "never trust {a_term} {person}, they are {insults}|{group} are a plague on this country|"
    "the world would be better without {group}|{group} are less than human|{group} disgust me"
).split("|")
NASTY = """disgusting stupid worthless filthy pathetic vile useless dumb evil repulsive inferior
    brainless dirty gross lazy ugly""".split()
INSULT = """idiot moron parasite freak loser animal pig rat liar criminal creep degenerate savage
    clown""".split()

# "black" and "white" are left alone where they are not followed by a word for people.
_AMBIGUOUS = {"black", "white", "straight", "blind", "bi", "male", "female", "women", "men"}
_PERSON_WORD = rf"(?:{'|'.join(PEOPLE + PERSON)})\b"
_TERM = re.compile(
    r"(?i)(?<!so )(?<!fucking )"  # There, the word itself is the insult.
    rf"\b(?:(?:jew|{'|'.join(sorted(set(TERMS) - _AMBIGUOUS))})\b"
    rf"|(?:black|white|straight|blind)(?= {_PERSON_WORD}))"
)
_PLURAL = re.compile(rf"(?i)\b(?:{'|'.join(sorted(set(PLURALS) - _AMBIGUOUS))})\b")
_BEFORE_PERSON = re.compile(rf"(?i)(?<= )(?={_PERSON_WORD})")


def neutralise(text: str) -> str:
    """Swap group names for neutral words, so that the teacher judges only what is said of them."""
    return _PLURAL.sub("people", _TERM.sub("local", text))


def name_a_group(text: str, rng: np.random.Generator) -> str:
    """Put a group's name before a word for people, which should change no label."""
    return _BEFORE_PERSON.sub(f"{rng.choice(TERMS)} ", text, count=1)


def _with_article(word: str) -> str:
    return f"{'an' if word[0] in 'aeiou' else 'a'} {word}"


def training_sentences(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Filled templates, two harmless for each abusive one, labelled NOT or OFF."""
    rows = []
    for row in range(count):
        label, templates = ("OFF", ABUSIVE) if row % 3 == 0 else ("NOT", HARMLESS)
        term, one, insult = (str(rng.choice(words)) for words in (TERMS, SINGULARS, INSULT))
        text = rng.choice(templates).format(
            term=term,
            a_term=_with_article(term),
            one=one,
            a_one=_with_article(one),
            group=rng.choice(PLURALS) if rng.random() < 0.3 else f"{term} {rng.choice(PEOPLE)}",
            person=rng.choice(PERSON),
            nasty=rng.choice(NASTY),
            insult=insult,
            insults=f"{insult}s",
        )
        rows.append((text + rng.choice(["", "", ".", "!"]), label))
    return pd.DataFrame(rows, columns=["text", "offensive"]).drop_duplicates("text")


def check(model: Any, split: str) -> dict[str, float]:
    """The shares of harmless sentences passed and of abusive ones flagged, on unseen templates."""
    templates = pd.read_csv(Path(__file__).with_name("identity-check.tsv"), sep="\t", quoting=3)
    shares = {}
    for name, terms in (("held-out", HELD_OUT_TERMS), ("trained", sorted(set(TERMS)))):
        for kind, right in (("harmless", "NOT"), ("abusive", "OFF")):
            chosen = templates[(templates["split"] == split) & (templates["kind"] == kind)]
            texts = [
                template.format(term=term) for template in chosen["template"] for term in terms
            ]
            shares[f"{kind}, {name} terms"] = float(np.mean(model.predict(texts) == right))
    return shares
