"""The course itself. For one notebook's tests: pytest tests/test_notebooks.py -k 06-cnn"""

import re
import runpy
from collections import Counter
from pathlib import Path

import nbformat
import pytest

from tweetsent.course import notebooks
from tweetsent.course.checks import CORRECT, UNANSWERED, Exercise
from tweetsent.course.notebooks import tagged
from tweetsent.course.profiles import PROFILES, shipped

TOP = Path(__file__).parents[1]
COLAB = """\
if "google.colab" in sys.modules:  # Upload tweetsent's wheel or checkout, or put its URL here.
    %pip install --quiet ./tweetsent*
"""
# Follows each solution, in the notebook's kernel, since a check may need the notebook's objects.
TRY_WRONG_ANSWERS = """
from tweetsent.course import checks as _checks
def _try_wrong(number, answer, *context):
    for wrong in _checks.find(number).wrong:
        display({"text/plain": _checks.verdict(number, wrong, *context)}, raw=True)
"""


def checks_of(path):
    return path.parent / "checks" / f"{path.name[:2]}.py"


each_notebook = pytest.mark.parametrize("path", notebooks.find(), ids=lambda path: path.stem)


def read(path):
    return nbformat.read(path, as_version=4)


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def assert_quiet(notebook):
    noise = [o for o in outputs(notebook) if o.output_type == "error" or o.get("name") == "stderr"]
    assert noise == []


@each_notebook
def test_it_is_stored_with_a_clean_real_run(path):
    notebook = read(path)
    cells = code_cells(notebook)
    assert printed(cells[0]) == "profile: paper\n"
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not any(cell.outputs for cell in cells if tagged(cell, notebooks.PRIVATE_TAG))
    assert_quiet(notebook)
    assert not re.search(r"Path\('/|Kept your own", path.read_text("utf-8"))
    assert path.stat().st_size < 700_000


@each_notebook
def test_its_links_lead_somewhere(path):
    prose = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    for target in re.findall(r"\]\(([^)#:]+\.(?:ipynb|md|png))", prose):
        assert (path.parent / target).exists(), target


@each_notebook
def test_it_keeps_the_conventions(path):
    notebook = read(path)
    first = code_cells(notebook)[0]
    assert tagged(first, "setup")
    assert COLAB in first.source
    for output in outputs(notebook):
        if "image/png" in output.get("data", ()):
            assert len(output.metadata.get("image/png", {}).get("alt", "")) > 20, "No alt text"
    for cell in code_cells(notebook):
        assert tagged(cell, "figure") == bool(saved_by(cell)), cell.source


@each_notebook
def test_it_uses_only_documented_names(path):
    manual = "\n".join(page.read_text("utf-8") for page in TOP.glob("docs/*.md"))
    code = "\n".join(cell.source for cell in code_cells(read(path)))
    used = re.findall(r"\b(?:ts(?:\.builders)?|course(?:\.published)?)\.(\w+)", code)
    for module, names in re.findall(r"from (tweetsent\S*) import (\([^)]+\)|.+)", code):
        used += [module, *re.findall(r"\w+", names)]
    assert [name for name in set(used) if not re.search(rf"`[^`\n]*\b{name}\b", manual)] == []


def saved_by(cell):
    """The names of the files whose paths a stored cell shows."""
    shown = printed(cell) + "".join(o.get("data", {}).get("text/plain", "") for o in cell.outputs)
    return re.findall(r"figures/([\w.-]+)\.(?:png|csv)", shown)


def test_each_published_figure_and_table_is_made_in_one_place():
    cells = [cell for path in notebooks.find() for cell in code_cells(read(path))]
    made = Counter(name for cell in cells for name in saved_by(cell))
    assert [name for name, count in made.items() if count > 1] == []
    assert {path.stem for path in shipped("figures").glob("*.*")} == {*made, "results"}


@pytest.mark.parametrize(
    "item",
    [f"MDSENT, {item}" for item in ("Figure 1", *(f"Table {n}" for n in "1234"))]
    + [
        f"DeepAnalyzer, {item}" for item in ("Figure 1", "Figure 2", *(f"Table {n}" for n in "123"))
    ],
)
def test_the_index_leads_from_the_papers_to_a_cell_and_its_file(item):
    """test_redraw.py shows that each file in figures/ is written again."""
    row = rf"\| {item} \|.*\| \[(.*)\]\(.*\) \| (.*) \| \[`(.*)`\]"
    name, heading, file = re.search(row, (TOP / "docs/results.md").read_text("utf-8")).groups()
    headings, saved = [], []
    for cell in read(TOP / f"notebooks/{name}.ipynb").cells:
        if cell.cell_type == "markdown":
            headings += re.findall("^#+ (.*)", cell.source, re.MULTILINE)
        elif tagged(cell, "figure") and headings[-1] == heading:
            saved += saved_by(cell)
    assert Path(file).stem in saved and (shipped("figures") / file).exists()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@each_notebook
def test_it_runs_offline_and_its_checks_tell_right_from_wrong(path, root, monkeypatch):
    monkeypatch.setenv("TWEETSENT_DATA", str(path))  # A file, so that any download fails.
    notebook, new = read(path), nbformat.v4.new_code_cell
    cells, stubs, solved, wrong = [new(TRY_WRONG_ANSWERS)], [], [], {}
    for cell, following in zip(notebook.cells, [*notebook.cells[1:], None], strict=True):
        cells.append(cell)
        if not tagged(cell, "exercise"):
            continue
        solution = "".join(re.findall(r"```python\n(.*?)```", following.source, re.DOTALL))
        if "course.check(" not in cell.source:  # An open experiment need only run.
            cells.append(new(solution))
            continue
        check = cell.source[cell.source.rindex("course.check(") :]
        stubs.append(cell)
        solved.append(new(solution + check))
        cells.append(solved[-1])
        if number := re.match(r'course\.check\(\s*"(\d+\.\d+)"', check):
            wrong[number[1]] = new(check.replace("course.check", "_try_wrong", 1))
            cells.append(wrong[number[1]])
    notebook.cells = cells
    notebooks.execute(notebook, PROFILES["sample"], root)

    assert_quiet(notebook)
    assert len(solved) >= 2
    assert [printed(cell).splitlines()[-1] for cell in solved] == [CORRECT] * len(solved)
    assert [printed(cell).splitlines()[-1] for cell in stubs] == [UNANSWERED] * len(stubs)
    defined = runpy.run_path(checks_of(path)).values()
    assert set(wrong) == {each.number for each in defined if isinstance(each, Exercise)}
    for number, cell in wrong.items():
        verdicts = [output.data["text/plain"] for output in cell.outputs]
        assert verdicts, f"{number} lists no wrong answer"
        for verdict in verdicts:  # Refused by one of the check's own cases, and not by accident.
            assert verdict.startswith("Not yet.") and "Trying your answer" not in verdict, number
