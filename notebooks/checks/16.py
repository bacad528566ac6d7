"""The checks of notebook 16's exercises. Reading them may spoil an answer."""

import re
from functools import partial

import numpy as np
from scipy.special import expit, logit

from tweetsent.course.checks import call, exercise, expect, require, same


@exercise(
    "16.1", wrong=[(0.4, 0, -0.4), (-2.2, 0, 2.2), (2.2, 1.1, -2.2), (2.2, 2.2, -2.2), (2.2, 0, 0)]
)
def contributions(answer):
    alone, in_company, to_positive = answer
    require(not same(alone, 0.4), "That is the fall in the probability. Turn each into log-odds.")
    require(not same(alone, -2.2, 0.05), "Mind the sign: with the word, less without it.")
    require(
        same(alone, 2.2, 0.05), "Look at the first. What are the odds with the word, and without?"
    )
    require(same(in_company, 0), "The first is right. What does the toy say of 'dreadful film'?")
    require(
        same(to_positive, -2.2, 0.05),
        "The first two are right. What is the probability of positive with the word, and without?",
    )


def toy(rule):
    """A model whose log-odds are ``rule`` of a text's words."""

    def score(text):
        return expit(rule(text.split()))

    return score


def interact(score, words, i, j, scale=logit, by_spelling=False):
    def fall(*gone):
        spelt = [words[place] for place in gone] if by_spelling else []
        kept = [word for place, word in enumerate(words) if place not in gone and word not in spelt]
        return scale(score(" ".join(words))) - scale(score(" ".join(kept)))

    return fall(i, j) - fall(i) - fall(j)


def one_after_another(score, words, i, j):
    """Deletes i and then j, by which time the later words have moved up."""
    first, second = words[:i] + words[i + 1 :], words[:j] + words[j + 1 :]
    versions = words, first, second, first[:j] + first[j + 1 :]
    return np.dot([-1, 1, 1, -1], [logit(score(" ".join(each))) for each in versions])


@exercise(
    "16.2",
    wrong=[
        partial(interact, scale=float),
        partial(interact, scale=np.log),
        partial(interact, by_spelling=True),
        one_after_another,
        lambda *arguments: -interact(*arguments),
    ],
)
def interaction(answer):
    adds = toy(lambda words: 2 * words.count("awful") + words.count("dreadful"))
    either = toy(lambda words: 2 * ("awful" in words or "dreadful" in words))
    both = toy(lambda words: 3 * ("not" in words and "good" in words))
    falls = "Take three falls from the whole text's log-odds: without both, without i, without j."
    sign = "The fall for both, less each alone. `logit` uses the natural logarithm."
    cases = [
        (adds, "awful dreadful film", 1, 0, "a model that adds up", falls),
        (either, "awful film dreadful", 2, 0, "two words that cover", sign),
        (either, "awful dreadful film", 0, 1, "i before j", "A deletion moves the later words up."),
        (both, "not very good", 0, 2, "words that need each other", "The answer can be negative."),
        (either, "awful awful film", 0, 1, "a repeated word", "Delete by position, not spelling."),
    ]
    for score, text, i, j, on, hint in cases:
        arguments = score, text.split(), i, j
        expect(answer, *arguments, gives=interact(*arguments), on=on, hint=hint)


def widest(score, templates, terms, spread=np.ptp, choose=max):
    gaps = {each: spread([score(each.format(term)) for term in terms]) for each in templates}
    return choose(gaps, key=gaps.get), choose(gaps.values())


@exercise(
    "16.3",
    wrong=[
        partial(widest, spread=max),
        partial(widest, spread=np.std),
        partial(widest, spread=lambda found: abs(found[0] - found[-1])),
        partial(widest, choose=min),
        lambda *arguments: widest(*arguments)[1],
        lambda *arguments: widest(*arguments)[::-1],
    ],
)
def widest_gap(answer):
    table = {"hi a": 0.1, "hi b": 0.6, "hi c": 0.2, "a out": 0.9, "b out": 0.8, "c out": 0.95}
    table |= {"and a": 0.3, "and b": 0.3, "and c": 0.1}

    def score(text):
        return table[text]

    given = call(answer, score, ["hi {}"], ["a", "b"], on="one template", hint="Use `format`.")
    is_pair = isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[0], str)
    require(is_pair, "Return two things: first the template, and then its gap.")
    cases = [
        (["hi {}"], "ab", "two terms", "Return the template unfilled, and highest less lowest."),
        (["hi {}"], "abc", "three terms", "The highest and the lowest may be any of the terms."),
        (["{} out", "hi {}"], "abc", "two templates", "Compare the templates by their gaps."),
        (["and {}", "hi {}", "{} out"], "abc", "three templates", "Keep the widest so far."),
        (["hi {}"], "a", "one term", "With no gap at all, still return the template."),
    ]
    for templates, terms, on, hint in cases:
        arguments = score, templates, list(terms)
        expect(answer, *arguments, gives=widest(*arguments), on=on, hint=hint)


# Words that cannot turn the feeling of a {good} or a {bad} round.
PLAIN = """{thing} {good} {bad} the a an this that my our it i we was is were had what such and
    really very so quite truly absolutely totally pretty extremely today found"""


def words_of(template):
    """Without capitals or stops. Quotation marks and question marks can carry meaning, and stay."""
    return re.findall(r"[^\s.,!]+", template.lower())


@exercise(
    "16.4",
    wrong=[
        ("the {thing} was {bad}", "the {thing} was really {bad}", "negative"),
        ("the {thing} was {good}", "the {thing} was really {good}", "negative"),
        ("the {thing} was {bad}", "the {thing} was really {good}", "negative"),
        ("the {thing} was {bad}", "I wish the {thing} had been {good}", "negative"),
        ("the {thing} was {bad}", "I wish the {thing} had been {good}.", "negative"),
        ("the {thing} was {bad}", "the {thing} was absolutely {good}", "negative"),
        ("the {thing} was {good}", "What a {bad} {thing}!", "positive"),
        ("it was {bad}", "it was {good}, as if", "negative"),
        ("the {thing} was {bad}", "the {thing} was {good}, as if", ["negative"]),
    ],
)
def real_fault(answer, fill, model, suite):
    control, hard, label = answer
    require(isinstance(control, str) and isinstance(hard, str), "Give each template as a string.")
    classes = model.classes_.tolist()
    require(isinstance(label, str) and label in classes, f"The label is one string of {classes}.")
    words = words_of(hard)
    require(
        words not in map(words_of, suite), "That hard template is in SUITE. Find one of your own."
    )
    rates = []
    for template in (control, hard):
        sentences = sorted(set(call(fill, template, on="your template", hint="Check its slots.")))
        require(len(sentences) >= 10, f"{template!r} fills to only {len(sentences)} sentence(s).")
        rates.append(np.mean(model.predict(sentences) == label))
    require(
        rates[0] >= 0.8, f"The model passes only {rates[0]:.0%} of the control. Make it easier."
    )
    require(rates[1] <= 0.5, f"The model passes {rates[1]:.0%} of the hard sentences. Try again.")
    # Not a judge of English, but it catches the commonest slip: a plain sentence, mislabelled.
    agrees = {"positive": "{good}", "negative": "{bad}"}.get(label) in words
    require(
        agrees or not set(words) <= set(PLAIN.split()),
        "The hard template says plainly what it means, so the fault is in its label.",
    )
