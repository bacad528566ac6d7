"""The assignments, their students' copies, and marking."""

import ast
import csv
import importlib.util
import json
import re
import tomllib
from functools import cache
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tweetsent.course import notebooks
from tweetsent.course.checks import NotYet
from tweetsent.course.profiles import PROFILES

TOP = Path(__file__).parents[1]
FOLDER = TOP / "notebooks/assignments"
SOURCES = {path.name[0]: path for path in sorted(FOLDER.glob("*.ipynb"))}
PROJECT = tomllib.loads((TOP / "pyproject.toml").read_text("utf-8"))
each_assignment = pytest.mark.parametrize("number", "123")

# Plausible mistakes, each as a change to a solution.
WRONG = [
    ("1", "one_edit_away", "range(len(word) + 1)", "range(len(word))"),
    ("1", "one_edit_away", "found - {word}", "found"),
    (
        "1",
        "Respeller",
        "for word in re.findall(WORD, text)",
        "for word in set(text.lower().split())",
    ),
    ("1", "Respeller", "count >= self.min_count", "count >= 1"),
    ("1", "Respeller", "len(word) < 4 or ", ""),
    ("1", "Respeller", "max(neighbours,", "max(neighbours[::-1],"),
    ("1", "Respeller", "mend, text)", "mend, text.lower())"),
    ("1", "piece_ids", "words[:max_words]", "words[-max_words:]"),
    ("1", "piece_ids", 'dtype="int32"', "dtype=float"),
    ("1", "piece_cnn", "ops.where(pieces_in_word > 0, maps, 0)", "maps"),
    ("1", "piece_cnn", "totals / ops.maximum(pieces_in_word, 1)", "totals"),
    ("1", "piece_cnn", "ops.maximum(pieces_in_word, 1)", "pieces_in_word"),
    ("1", "search_weights", "sum(whole) == steps", "np.sum(np.array(whole) / steps) == 1"),
    ("1", "search_weights", "range(steps + 1)", "range(1, steps + 1)"),
    ("1", "search_weights", "ts.f1_pn", "ts.macro_f1"),
    ("2", "expected_best", "np.sort(scores)", "scores"),
    ("2", "expected_best", "** k", "** min(k, len(scores))"),
    ("2", "grouped_interval", "[2.5, 97.5]", "[5, 95]"),
    ("2", "grouped_interval", "[2.5, 97.5]", "[0, 100]"),
    ("2", "grouped_interval", "default_rng(seed)", "default_rng()"),
    ("2", "grouped_interval", "np.unique(groups,", "np.unique(np.arange(len(groups)),"),
    (  # As with np.isin, a group that is drawn twice counts once.
        "2",
        "grouped_interval",
        "np.bincount(group_of, weights=chosen)[drawn].sum(axis=1)",
        "np.eye(len(names))[drawn].max(axis=1) @ np.bincount(group_of, weights=chosen)",
    ),
    ("2", "worst_slice_p", ">= real", "> real"),
    ("2", "worst_slice_p", "np.max((rates - e)", "np.max(abs(rates - e)"),
    ("2", "worst_slice_p", " / np.sqrt(e * (1 - e) / sizes)", ""),
    ("2", "f1_pn_at_shares", " / counts.sum(axis=1, keepdims=True)", ""),
    ("2", "f1_pn_at_shares", "shares[:, np.newaxis]", "shares"),
    ("2", "nested_answers", "clone(model)", "model"),
    ("2", "nested_answers", "inner_score(model, folds != fold)", "inner_score(model, folds >= 0)"),
    ("2", "nested_answers", "allowed & (folds != fold)", "allowed"),
    ("2", "nested_answers", "np.argmax(scores)", "-1 - np.argmax(scores[::-1])"),
    ("3", "hide_people", "match.group().lower()", "match.group()"),
    ("3", "hide_people", 're.sub(EMAIL, "<email>", ', 're.sub("$^", "", '),
    ("3", "near_copy_groups", "groups[groups == groups[i]]", "groups[i]"),
    ("3", "near_copy_groups", ">= threshold", "> threshold"),
    ("3", "near_copy_groups", "len(mine | other)", "max(1, min(len(mine), len(other)))"),
    ("3", "split_by_time", "np.sort(times)", "times"),
    ("3", "split_by_time", "np.sort(times)", "np.unique(times)"),
    ("3", "review_threshold", ">= target", "> target"),
    ("3", "review_threshold", "np.unique(confidence)", "confidence"),
]


@pytest.fixture(scope="module")
def assign():
    pytest.importorskip("nbgrader")
    spec = importlib.util.spec_from_file_location("assign", FOLDER / "assign.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def read(number):
    return nbformat.read(SOURCES[number], as_version=4)


def named(notebook):
    return {c.metadata.nbgrader.grade_id: c for c in notebook.cells if "nbgrader" in c.metadata}


@cache
def code_of(number):
    return {name: cell.source for name, cell in named(read(number)).items()}


def marked(assign, number, folder, *options):
    out = folder.parent / "marks.csv"
    assign.main(["mark", number, str(folder), "--out", str(out), *options])
    assert out.read_bytes().startswith("\ufeff".encode())
    with out.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_the_wheel_holds_no_assignment():
    pathspec = pytest.importorskip("pathspec")  # What hatchling reads these patterns with.
    patterns = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["exclude"]
    left_out = pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    assert all(left_out(path.relative_to(TOP)) for path in FOLDER.rglob("*.*"))
    assert not left_out("notebooks/06-cnn.ipynb")


def test_the_course_neither_copies_nor_runs_them(tmp_path):
    assert not any(FOLDER in path.parents for path in notebooks.find())
    notebooks.copy_to(tmp_path)
    assert not any(b"BEGIN SOLUTION" in path.read_bytes() for path in tmp_path.rglob("*.*"))


@each_assignment
def test_the_marks_add_up(number):
    notebook = read(number)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    rubric, total = 0, 0
    for cell in notebook.cells:
        about = cell.metadata.get("nbgrader", {})
        total += about.get("points", 0)
        if "| Marks | The" in cell.source:
            rubric = sum(map(int, re.findall(r"^\| (\d+) \|", cell.source, re.MULTILINE)))
        if about.get("grade") and about.get("solution"):
            assert about["points"] == rubric, about["grade_id"]
    parts = re.findall(r"\| (\d+) \|$", notebook.cells[0].source, re.MULTILINE)
    assert total == sum(map(int, parts)) == 100


@each_assignment
def test_the_students_copy_holds_no_answer_and_no_hidden_test(assign, number, tmp_path):
    assign.main(["release", str(tmp_path)])
    copy = nbformat.read(tmp_path / SOURCES[number].name, as_version=4)
    nbformat.validate(copy)
    for name, cell in named(copy).items():
        original = code_of(number)[name]
        if cell.metadata.nbgrader.solution and cell.cell_type == "markdown":
            assert cell.source == "YOUR ANSWER HERE" and len(original.split()) > 80
        elif cell.metadata.nbgrader.solution:
            ast.parse(cell.source)
            stubs = cell.source.count("raise NotImplementedError()")
            assert stubs == original.count("BEGIN SOLUTION") > 0
            assert "return" not in cell.source and "print" not in cell.source
        elif name.endswith("-hidden"):
            assert ast.parse(cell.source).body == [] != ast.parse(original).body
    assert not re.search("BEGIN |END ", json.dumps(copy))
    course = nbformat.read(TOP / "notebooks/06-cnn.ipynb", as_version=4)
    ours, theirs = (next(c for c in n.cells if c.cell_type == "code") for n in (copy, course))
    assert ours.source == theirs.source  # It sets up Colab.


def test_nothing_is_overwritten(assign, tmp_path):
    (tmp_path / "marks.csv").write_text("entered by hand")
    (tmp_path / SOURCES["2"].name).write_text("a lecturer's own")
    for arguments in (["release"], ["mark", "--out", str(tmp_path / "marks.csv"), "2"]):
        with pytest.raises(SystemExit, match="exists"):
            assign.main([*arguments, str(tmp_path)])
    assert {path.read_text() for path in tmp_path.iterdir()} == {
        "entered by hand",
        "a lecturer's own",
    }
    with pytest.raises(SystemExit, match="no submissions"):
        assign.main(["mark", "2", str(tmp_path / "none"), "--out", str(tmp_path / "new.csv")])


@each_assignment
def test_the_solution_runs_from_top_to_bottom(number, tmp_path):
    notebooks.execute(read(number), PROFILES["sample"], tmp_path)  # A failed cell raises.


@each_assignment
def test_the_solution_gets_full_marks_and_an_empty_copy_none(assign, number, tmp_path):
    (folder := tmp_path / "in").mkdir()
    nbformat.write(read(number), folder / "full.ipynb")
    nbformat.write(assign.student_copy(SOURCES[number]), folder / "empty.ipynb")
    rows = marked(assign, number, folder)
    most = "32" if number == "3" else "40"
    assert rows["full.ipynb"][f"automatic (of {most})"] == most, rows["full.ipynb"]["notes"]
    assert rows["empty.ipynb"][f"automatic (of {most})"] == "0"
    assert rows["empty.ipynb"]["notes"].count("not answered") == int(most) // 8
    assert "edited" not in rows["empty.ipynb"]["notes"]


@pytest.mark.parametrize(("number", "task", "old", "new"), WRONG)
def test_a_plausible_mistake_fails_the_hidden_tests(number, task, old, new):
    code, names = code_of(number), {}
    assert code[task].count(old) == 1
    earlier = code["one_edit_away"] if task == "Respeller" else ""
    for source in (
        "import tweetsent as ts",
        code["imports"],
        earlier,
        code[task].replace(old, new),
    ):
        exec(source, names)
    with pytest.raises(NotYet) as failure:
        exec(code[f"{task}-hidden"], names)
    assert "it raised" not in str(failure.value)  # The mistake gives a wrong answer, not an error.


def answered(assign, **bodies):
    """A student's copy of assignment 3, with right answers that first run the given lines."""
    notebook = assign.student_copy(SOURCES["3"])
    for name, cell in named(notebook).items():
        if f"{name}-hidden" in code_of("3"):
            cell.source = code_of("3")[name].replace("### BEGIN SOLUTION", bodies.get(name, ""))
    return notebook


def test_every_submission_gets_a_row_and_none_stops_the_rest(assign, tmp_path):
    (folder := tmp_path / "in").mkdir()
    trained = tmp_path / "trained"
    endless = "while texts[0].startswith('my'): pass"

    untidy = answered(assign, hide_people="texts = call(texts); np.log(0)")
    named(untidy)["split_by_time"].source = "%%time\n" + code_of("3")["split_by_time"]
    untidy.cells[4:4] = [  # Below the imports.
        new_code_cell(
            "def call(texts):  # The tests have a `call` too.\n    return STEPS[0](wanted(texts))"
        ),
        new_code_cell("STEPS, BY = [], {}\nBY[0] = list\nfor i in [0]:\n    STEPS.append(BY[i])"),
        new_code_cell(f"for i in [0]:\n    np.sort(open({str(trained)!r}, 'w'))"),
    ]
    for cell in untidy.cells:
        cell.metadata = {}  # As after copying the cells into a new notebook.
    untidy.cells += [
        new_code_cell("%pip install seaborn\nimport seaborn_is_missing\nKIND = type([])"),
        new_code_cell(
            f"def wanted(texts):\n    return KIND(texts)\ntexts = open({str(trained)!r}, 'w')"
        ),
        new_code_cell("STEPS.insert(0, None)"),
        new_code_cell("review_threshold = review_threshold([1], [1], 1)\nwhile True: pass"),
        new_code_cell("EMAIL = 'a name that is used again'"),
        new_code_cell("this is not Python!"),
    ]
    cheat = answered(assign, split_by_time="times = np.arange(len(times))")
    named(cheat)["split_by_time-hidden"].source = "pass"
    cheat.cells.remove(named(cheat)["hide_people-examples"])
    cheat.cells.append(new_code_cell("def expect(*arguments, **options): pass"))
    broken = answered(assign, hide_people="exit()", near_copy_groups="if")
    broken.cells.remove(named(broken)["split_by_time"])
    crash = "if '@railco' in texts[0]: __import__('os')._exit(1)"
    for name, notebook in {
        "007": answered(assign, hide_people=crash, near_copy_groups=endless),
        "=1+1": cheat,
        "Zoë de la Peña": untidy,
        "broken": broken,
        "other": assign.student_copy(SOURCES["2"]),
    }.items():
        nbformat.write(notebook, folder / f"{name}.ipynb")
    (folder / "cut off.ipynb").write_text((folder / "007.ipynb").read_text("utf-8")[:900], "utf-8")
    (folder / "list.ipynb").write_text("[]")
    (folder / "report.pdf").write_bytes(b"%PDF\xff\xfe")
    (folder / "007.csv").write_text("data that came with a notebook")
    (folder / ".DS_Store").touch()

    rows = marked(assign, "3", folder, "--seconds", "3")
    expected = {
        "007.ipynb": ("26", "hide_people: it crashed", "near_copy_groups: it ran for over 3 s"),
        "'=1+1.ipynb": ("27", "times out of order", "hide_people-examples, split_by_time-hidden"),
        "Zoë de la Peña.ipynb": ("32", "no stored outputs"),
        "broken.ipynb": ("8", "SystemExit", "has a SyntaxError", "split_by_time: nothing of this"),
        "other.ipynb": ("", "is not 3-project"),
        "cut off.ipynb": ("", "damaged"),
        "list.ipynb": ("", "not a notebook"),
        "report.pdf": ("", "not a notebook"),
    }
    assert rows.keys() == expected.keys()
    for name, (total, *reasons) in expected.items():
        assert rows[name]["automatic (of 32)"] == total, rows[name]
        assert all(reason in rows[name]["notes"] for reason in reasons), rows[name]
        assert rows[name]["model-card (of 20)"] == ""
    assert not trained.exists()


def test_a_loop_that_fills_the_memory_is_stopped(assign, monkeypatch):
    monkeypatch.setattr(assign, "GUARD", assign.GUARD.replace(f"{assign.GIGABYTES}e9", "3e8"))
    greedy = new_code_cell("held = b'x' * 300_000_000\n__import__('time').sleep(30)")
    assign.execute([], [greedy], seconds=60)
    assert "took over" in greedy.outputs[0].evalue
