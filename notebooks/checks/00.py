"""The checks of notebook 0's exercises. Reading them may spoil an answer."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tweetsent.course.checks import exercise, expect, require


@exercise(
    "0.1", wrong=[("half", "same label"), ("near zero", "another label"), ("small", "same label")]
)
def blind_spot(answer, model):
    in_company, backwards = (
        str(part).strip().lower().removeprefix("the ").removesuffix(" label") for part in answer
    )
    ratios = {"larger": 1.5, "same": 1, "half": 0.5, "near zero": 0}
    require(in_company in ratios, f"For in_company, choose one of {list(ratios)}.")
    require(
        backwards in ("same", "another"), "For backwards, choose 'same label' or 'another label'."
    )
    once, twice = (
        model.explain(text).table["contribution"][2]
        for text in ("today was awful", "today was awful and horrible")
    )
    require(
        in_company == min(ratios, key=lambda name: abs(ratios[name] - twice / once)),
        "Look at in_company. Which text is left when 'awful' is deleted?",
    )
    before, after = model.predict(["today was awful", "awful was today"])
    require(
        backwards == ("same" if before == after else "another"),
        "The first is right. For the second, does the strong word depend on its neighbours?",
    )


def decide(probabilities, classes, threshold, passes=np.greater_equal, axis=1):
    labels = np.array(classes)[probabilities.argmax(axis=1)]
    return np.where(passes(probabilities.max(axis=axis), threshold), labels, "unsure")


@exercise(
    "0.2",
    wrong=[
        partial(decide, passes=np.greater),
        partial(decide, axis=None),
        lambda probabilities, classes, at: decide(probabilities, classes, at).astype(classes.dtype),
        lambda probabilities, classes, threshold: decide(probabilities, classes, 0.6),
        lambda probabilities, classes, threshold: probabilities.argmax(axis=1),
    ],
)
def unsure(answer):
    three, two = ["negative", "neutral", "positive"], ["NOT", "OFF"]
    cases = [
        ([[0.1, 0.1, 0.8], [0.9, 0.1, 0]], three, 0.6, "sure tweets", "Give the classes' names."),
        ([[0.4, 0.3, 0.3], [0, 1, 0]], three, 0.6, "one doubtful tweet", "Judge each row alone."),
        (
            [[0.1, 0.9], [0.5, 0.5]],
            two,
            0.6,
            "classes with short names",
            "A NumPy array of strings cuts short any longer string that you put in. Use a list.",
        ),
        ([[0.25, 0.75], [0.5, 0.5]], two, 0.75, "a tie with the threshold", "'At least' is >=."),
        ([[0.3, 0.4, 0.3]], three, 0.2, "a low threshold", "Only the likeliest class counts."),
    ]
    for rows, classes, threshold, on, hint in cases:
        arguments = np.array(rows), np.array(classes), threshold
        expect(answer, *arguments, gives=decide(*arguments), on=on, hint=hint)


@dataclass
class KnowsOneWord:
    """A stand-in model, whose mistakes a student can work out on paper."""

    word: str

    def predict(self, texts):
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts. For one text, write [text].")
        return np.array(["negative" if self.word in text else "neutral" for text in texts])


def search(model, text, places=slice(None), label=None):
    typos = [text[:i] + text[i + 1] + text[i] + text[i + 2 :] for i in range(len(text) - 1)]
    label = label or model.predict([text])[0]
    return [typo for typo in typos[places] if model.predict([typo])[0] != label]


@exercise(
    "0.3",
    wrong=[
        partial(search, places=slice(-1)),
        partial(search, places=slice(1, None)),
        partial(search, label="negative"),
        lambda model, text: search(model, text)[:1],
    ],
)
def typos(answer):
    cases = [
        ("a bad day", "a word in mid-text", "Give every swap that works. A space is a character."),
        ("bad", "a text of one word", "Try the first pair of characters, and the last."),
        (
            "so bda",
            "a neutral text",
            "Compare with the label that the model gives the text itself.",
        ),
        ("bad, bad", "a text that no swap changes", "Return an empty list."),
    ]
    model = KnowsOneWord("bad")
    for text, on, hint in cases:
        expect(answer, model, text, gives=set(search(model, text)), on=on, hint=hint)
