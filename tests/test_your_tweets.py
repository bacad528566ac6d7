"""Notebook 17 on a reader's file, with only its path changed."""

import json
import zipfile

import nbformat
import pandas as pd

from tweetsent.course import notebooks
from tweetsent.course.profiles import PROFILES
from tweetsent.data.downloads import SAMPLE_FOLDER


def test_an_awkward_file_gives_a_model_that_stays_and_replaces_none(tmp_path):
    shop = pd.read_csv(SAMPLE_FOLDER / "support-tweets.csv")
    numbers = shop["topic"].map({"app": "0", "praise": "10", "billing": ""})
    rows = list(zip(shop["tweet"], numbers, strict=True))
    first, second, *labelled = [row for row in rows if row[1] in ("0", "10")][:40]
    unlabelled = [row for row in rows if row[1] == ""][:12]
    copies = [first, (f"RT @sam: {first[0]}", first[1]), (second[0], "0"), (second[0], "10")]
    rare = [("do you sell tents", "7"), ("any jobs going?", "7")]
    table = pd.DataFrame([*labelled, *unlabelled, *copies, *rare, ("", "0")])
    table.to_csv(tmp_path / "mine.csv", sep=";", header=["Tweet", "Class"], index=False)
    earlier = tmp_path / "runs/my-tweets/mine-1/model.tweetsent"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("an earlier model")

    notebook = nbformat.read(notebooks.find(["17"])[0], as_version=4)
    (cell,) = (cell for cell in notebook.cells if cell.source.startswith("path = example"))
    cell.source = cell.source.replace("path = example", 'path = "mine.csv"')
    notebook.cells.append(nbformat.v4.new_code_cell("print(list(account.values()), len(batch))"))
    notebooks.execute(notebook, PROFILES["sample"], tmp_path, folder=tmp_path)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert outputs[-1].text == "[1, 12, 2, 1, 41] 5\n"
    assert any("never give them: ['7']" in output.get("text", "") for output in outputs)
    assert earlier.read_text() == "an earlier model"
    saved = zipfile.Path(tmp_path / "runs/my-tweets/mine-2/model.tweetsent", "manifest.json")
    assert json.loads(saved.read_text())["classes"] == ["0", "10"]  # The notebook has loaded it.
