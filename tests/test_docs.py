"""Every Python example in the README and the manual runs, a page at a time."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tweetsent.course.tiny import tiny_checkpoint
from tweetsent.data.downloads import SAMPLE_FOLDER
from tweetsent.features.checkpoints import DEFAULT_CHECKPOINT

WITHOUT_US = "# This needs no tweetsent.\n"  # What follows is a program of its own.
TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md")), TOP / "tweetsent/pretrained/README.md"]


def examples(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, python):
    tweets = (SAMPLE_FOLDER / "support-tweets.csv").read_text("utf-8")
    (tmp_path / "mine.csv").write_text(tweets.replace("topic", "label", 1), "utf-8")
    shutil.copy(SAMPLE_FOLDER / "vectors.txt", tmp_path / "glove.txt")
    tiny_checkpoint(tmp_path / DEFAULT_CHECKPOINT)  # A folder of that name spares the download.
    code = examples(page)
    if page.name == "copying-a-builder.md":
        shutil.copy(TOP / "tweetsent/builders/cnn.py", tmp_path)
        code = "import sys; sys.modules['tweetsent'] = None\n" + code  # Now it cannot be imported.
    if page.name == "scaling.md":
        pytest.importorskip("dask")
    shutil.copytree(TOP / "tweetsent/text", tmp_path / "tweet_text")
    output = ""
    for number, program in enumerate(code.split(WITHOUT_US)):
        barred = "import sys; sys.modules['tweetsent'] = None\n" if number else ""
        (tmp_path / "example.py").write_text(barred + program, "utf-8")
        output += python("example.py", cwd=tmp_path, TWEETSENT_DATA=str(page), PYTHONUTF8="1")
    for promised in re.findall(r"^\s*print\(.*\)  # (.*)$", code, re.MULTILINE):
        assert promised in output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_readme_quotes_the_published_figures():
    readme = (TOP / "README.md").read_text("utf-8")
    table = pd.read_csv(TOP / "figures/headline.csv", index_col=0, dtype=str, na_filter=False)
    for name, row in table[table.index.str.contains("setting|tuned|ensemble")].iterrows():
        theirs = row["paper's best run"] or row["published"]
        line = f"| {theirs} | {row['ours']} ± {row['seed sd']} | {row['TF-IDF']} |"
        assert line.replace("  ", " ") in readme, name


@pytest.mark.parametrize("dataset", ["twitter-2016test", "olid-a"])
def test_the_readme_quotes_the_transformers_runs(dataset):
    runs = pd.read_csv(TOP / "figures/results.csv").set_index(["system", "variant", "dataset"])
    scores = runs.sort_index().loc["transformer", "default", dataset]["score"]
    assert f"{scores.mean():.3f} ± {scores.std():.3f}" in (TOP / "README.md").read_text("utf-8")


def test_the_readme_quotes_the_best_runs():
    runs = pd.read_csv(TOP / "figures/results.csv").query("variant == 'best'").set_index("dataset")
    scores = runs["score"][["twitter-2016test", "olid-a", "olid-b", "olid-c"]]
    assert " | ".join(f"{score:.3f}" for score in scores) in (TOP / "README.md").read_text("utf-8")
