"""What a class that cannot be shown abuse is promised about notebooks 09 and 11."""

import re

import nbformat
import pytest

import tweetsent as ts
from tweetsent.course import notebooks
from tweetsent.course.profiles import PROFILES

RUDE = re.compile(
    r"(?i)fuck|shit|bitch|\b(?:ass|bastard|clown|crap|creep|damn|idiot|moron|stupid|wtf)s?\b"
)
MARK = "realtweet"
# The sample stands in for the benchmarks, marked so that its tweets can be told from the invented
# ones. A browser would list nothing until it was pressed, so this one prints all that it is given.
MARK_THE_BENCHMARKS = f"""
def _marked(task, splits=course.splits):
    mark = lambda tweets: tweets.assign(text="{MARK} " + tweets["text"])
    train, dev, tests = parts = splits(task)
    return type(parts)(mark(train), mark(dev), {{name: mark(tests[name]) for name in tests}})

def error_browser(texts, gold, predicted, browser=error_browser):
    browser(texts, gold, predicted)
    print(*texts, sep="\\n")

course.splits = _marked
"""


def shown(cell):
    outputs = cell.get("outputs", ())
    return "".join(o.get("text", "") + o.get("data", {}).get("text/plain", "") for o in outputs)


def abuse_in(text):
    olid = [ts.load_olid("a", split, sample=True) for split in ("train", "test")]
    insults = [tweet for part in olid for tweet in part.loc[part["label"] == "OFF", "text"]]
    return RUDE.findall(text) + [tweet for tweet in insults if tweet in text]


@pytest.mark.parametrize("path", notebooks.find(["09", "11"]), ids=lambda path: path.stem)
def test_the_stored_page_and_its_checks_hold_no_insult(path):
    page = [cell.source + shown(cell) for cell in nbformat.read(path, as_version=4).cells]
    checks = (path.parent / "checks" / f"{path.name[:2]}.py").read_text("utf-8")
    assert abuse_in("\n".join([*page, checks])) == []


def test_notebook_09_has_no_cell_that_shows_real_tweets():
    cells = nbformat.read(notebooks.find(["09"])[0], as_version=4).cells
    assert not any(notebooks.tagged(cell, notebooks.PRIVATE_TAG) for cell in cells)


def test_the_setting_keeps_real_tweets_out_of_notebook_11(tmp_path, monkeypatch):
    monkeypatch.setenv("TWEETSENT_NO_ABUSE", "1")
    notebook = nbformat.read(notebooks.find(["11"])[0], as_version=4)
    new = nbformat.v4.new_code_cell
    private = [cell for cell in notebook.cells if notebooks.tagged(cell, notebooks.PRIVATE_TAG)]
    for cell in private:
        cell.metadata.tags = []  # Or its output would be dropped.
    imports = next(i for i, cell in enumerate(notebook.cells) if "import error_b" in cell.source)
    notebook.cells.insert(imports + 1, new(MARK_THE_BENCHMARKS))
    with_setting, without = list(notebook.cells), [new(cell.source) for cell in private]
    notebook.cells += [new("import os; del os.environ['TWEETSENT_NO_ABUSE']"), *without]
    notebooks.execute(notebook, PROFILES["sample"], tmp_path)

    page = "\n".join(map(shown, with_setting))
    assert MARK not in page
    assert abuse_in(page) == []
    assert all(shown(cell) for cell in private), "Each still has something to teach with"
    assert [MARK in shown(cell) for cell in without] == [True] * 3
    assert abuse_in("\n".join(map(shown, without)))
