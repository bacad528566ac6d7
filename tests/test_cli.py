import csv
import io
import json
import re
import subprocess
import sys

import pandas as pd
import pytest

import tweetsent as ts
from tweetsent.cli import main, predict
from tweetsent.data.downloads import SAMPLE_FOLDER

SUPPORT = str(SAMPLE_FOLDER / "support-tweets.csv")
TEXTS = ["=1+1", "@shop hi", "+great", "-awful", " =2", "two\r\nlines 😍", ""]


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (path := tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(
            [["id", "text", "=note"], *([-1, text, "007"] for text in TEXTS)]
        )
    return path


def test_importing_and_help_do_not_load_tensorflow(python):
    code = "import sys, tweetsent.cli as c; c.build_parser().format_help(); print(*sys.modules)"
    assert {"tensorflow", "keras", "pandas"}.isdisjoint(python("-c", code).split())


def test_standard_input_to_standard_output_is_quiet():
    command = [sys.executable, "-m", "tweetsent", "predict", "-"]
    done = subprocess.run(
        command, input="I love it 😍\nawful, awful\n".encode(), capture_output=True
    )
    header, *rows = csv.reader(io.StringIO(done.stdout.decode()))
    assert header == ["text", "prediction", "p_negative", "p_neutral", "p_positive"]
    assert [row[:2] for row in rows] == [["I love it 😍", "positive"], ["awful, awful", "negative"]]
    assert (done.returncode, done.stderr) == (0, b"")


def test_csv_holds_no_formula_and_json_lines_is_exact(source, tmp_path, monkeypatch):
    monkeypatch.setattr(predict, "CHUNK_ROWS", 3)
    assert main(["predict", "in.csv", "--out", "out.csv"]) == 0
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as stream:
        header, *rows = csv.reader(stream)
    assert header[2] == "'=note"
    assert [row[:3] for row in rows] == [
        ["-1", t, "007"] for t in [*("'" + t for t in TEXTS[:5]), *TEXTS[5:]]
    ]

    assert main(["predict", "in.csv", "--out", "out.jsonl"]) == 0
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert [row["text"] for row in rows] == TEXTS
    expected = ts.load("sentiment").predict_proba(TEXTS)[:, 0]
    assert [row["p_negative"] for row in rows] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("out", [["--out", "out.csv"], []])
def test_a_late_failure_leaves_no_output(source, tmp_path, capsys, monkeypatch, out):
    monkeypatch.setattr(predict, "CHUNK_ROWS", 100)
    source.write_text("id,text\n" + "1,fine\n" * 1200 + "2,one,too many\n")
    (tmp_path / "out.csv").write_text("old")
    assert main(["predict", "in.csv", *out]) == 1
    printed = capsys.readouterr()
    assert "line 1202" in printed.err and not printed.out
    assert {path.name: path.stat().st_size for path in tmp_path.iterdir() if path != source} == {
        "out.csv": 3
    }


def test_long_texts_are_counted_over_the_whole_file(source, capsys, monkeypatch):
    monkeypatch.setattr(predict, "CHUNK_ROWS", 2)
    source.write_text("text\n" + ("word " * 500 + "\n") * 3)
    assert main(["predict", "in.csv"]) == 0
    assert capsys.readouterr().err.startswith("Cut 3 text(s)")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "in.csv", "--out", "./in.csv"], "would overwrite an input"),
        (["predict", "none.csv"], "There is no file none.csv"),
        (["predict", "in.csv", "--model", "in.csv"], "not a tweetsent model"),
        (["predict", "in.csv", "--text", "body"], "no single column is 'body'"),
        (["train", SUPPORT, "--out", "m"], "3  topic"),
        (["train", SUPPORT, "--label", "topic", "--out", "no/m"], "does not exist"),
        (["train", "in.csv", "--label", "3", "--out", "m"], "at least two classes"),
        (["train", "in.csv", "--text", "3", "--label", "2", "--out", "m"], "Left out 1 of 7 rows"),
        (["train", SUPPORT, "--vectors", "v", "--out", "m"], "--vectors needs --system mdsent or"),
        (["evaluate", SUPPORT, "--label", "topic"], "labels are not the model's"),
        (["reproduce", "--only", "99"], "no notebook 99"),
    ],
)
def test_a_mistake_gets_one_message(source, capsys, arguments, message):
    before = source.read_bytes()
    assert main(arguments) == 1
    assert message in capsys.readouterr().err
    assert source.read_bytes() == before


@pytest.mark.parametrize("system", ["tweetclassifier", "deepanalyzer"])
def test_train_then_evaluate(source, tmp_path, capsys, vectors, system):
    extra = ["--vectors", str(vectors)] if system == "deepanalyzer" else []
    tweets = ts.read_tweets(SUPPORT, label="topic")[["text", "label"]]
    pd.concat([tweets, pd.DataFrame({"text": ["no label yet"] * 900})]).to_csv("long.csv")
    assert main(["train", "long.csv", "--out", "m", "--system", system, *extra]) == 0
    printed = capsys.readouterr()
    assert "Left out 900 of 1,100 rows" in printed.err
    *_, ours, baseline = printed.out.splitlines()
    assert baseline == "macro-F1 0.130  accuracy 0.350  majority baseline (delivery)"
    assert float(ours.split()[1]) > 0.3

    assert main(["evaluate", SUPPORT, "--label", "3", "--model", "m"]) == 1
    assert "has seen all 200 of these tweets" in capsys.readouterr().err

    copies = [(f"RT @ann: {text.upper()}", label) for text, label in tweets.to_numpy()]
    new = [("the van never came", "delivery"), ("two bills?", "billing"), ("no label yet", "")]
    pd.DataFrame([*copies, *new], columns=list(tweets)).to_csv("more.csv")
    assert main(["evaluate", "more.csv", "--model", "m", "--confusion", "c.csv"]) == 0
    assert "the 2 unseen tweets. The model has seen the other 200" in capsys.readouterr().out
    totals = pd.read_csv("c.csv", index_col=0).sum(axis=1).to_dict()
    assert totals == {"app": 0, "billing": 1, "delivery": 1, "praise": 0}

    assert main(["shares", "more.csv", "--labelled", SUPPORT, "--label", "3", "--model", "m"]) == 1
    assert "trained on all the labelled texts" in capsys.readouterr().err


def test_a_class_that_the_file_lacks_is_not_averaged_in(source, capsys):
    rows = ["I love it,positive", "I hate it,negative"] * 10 + ["the train leaves at six,positive"]
    source.write_text("\n".join(["text,label", *rows]))
    assert main(["evaluate", str(source)]) == 0
    assert f"macro-F1 {(1 + 20 / 21) / 2:.3f}" in capsys.readouterr().out


@pytest.mark.parametrize(("out", "message"), [("in.csv", "not a model"), ("sentiment", "bundled")])
def test_train_refuses_a_name_that_would_lose_a_file_or_the_model(source, capsys, out, message):
    before = source.read_bytes()
    assert main(["train", SUPPORT, "--label", "topic", "--out", out]) == 1
    assert message in capsys.readouterr().err
    assert source.read_bytes() == before


def test_a_copied_notebook_links_to_files_that_came_with_it(tmp_path):
    assert main(["notebooks", str(tmp_path)]) == 0
    pages = "".join(path.read_text("utf-8") for path in tmp_path.glob("*.ipynb"))
    links = set(re.findall(r"\]\(([\w./-]+\.(?:md|ipynb))", pages))
    assert {"docs/files.md", "docs/model-card.md"} <= links
    assert [link for link in links if not (tmp_path / link).exists()] == []


def test_copying_the_course_spares_a_changed_notebook(tmp_path):
    assert main(["notebooks", str(tmp_path)]) == 0
    (tmp_path / "01-data.ipynb").write_text("my work")
    assert main(["notebooks", str(tmp_path)]) == 1
    assert (tmp_path / "01-data.ipynb").read_text() == "my work"
