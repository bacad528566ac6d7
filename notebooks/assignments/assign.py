"""Make the students' copies of the assignments, or mark a folder of submissions.

nbgrader removes the solutions, runs the tests and scores them. This script spares it a database
and a folder for each student, and decides which of a student's code is run.
"""

import argparse
import ast
import csv
import logging
import os
import re
import symtable
import sys
import tempfile
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader import preprocessors, utils

from tweetsent.atomic import check_writable, replacing
from tweetsent.cli.interrupts import stop_cleanly_on_signals
from tweetsent.course.notebooks import OwnKernel
from tweetsent.files.writing import Cell, defuse

SOURCES = {path.name[0]: path for path in sorted(Path(__file__).parent.glob("[0-9]-*.ipynb"))}
RELEASE_STEPS = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ClearOutput,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
)
SECONDS, GIGABYTES = 60, 3
FILLING_METHODS = {"add", "append", "discard", "extend", "insert", "remove", "sort", "update"}
# Runs first in each kernel. IPython's own exit() would end the kernel during some later cell, and
# an endless loop that fills a list could take all the memory before its time is up.
GUARD = f"""
from sys import exit, exit as quit

def _guard_memory():
    import os, time, psutil
    while psutil.Process().memory_info().rss < {GIGABYTES}e9:
        time.sleep(0.2)
    os._exit(1)

__import__("threading").Thread(target=_guard_memory, daemon=True).start()
"""


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def student_copy(source: Path) -> NotebookNode:
    notebook = nbformat.read(source, as_version=4)
    for step in RELEASE_STEPS:
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def release(folder: Path) -> None:
    copies = {
        folder / source.name: nbformat.writes(student_copy(source)) + "\n"
        for source in SOURCES.values()
    }
    for target, text in copies.items():
        if target.exists() and target.read_text("utf-8") != text:
            raise FileExistsError(f"{target} exists and differs. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for target, text in copies.items():
        with replacing(target) as draft:
            draft.write_text(text, "utf-8")
        print(target)


@dataclass(frozen=True)
class Statement:
    """A top-level statement of a notebook, and the global names that it sets, fills and reads."""

    code: str
    sets: frozenset[str]
    fills: frozenset[str]
    reads: frozenset[str]
    is_definition: bool


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and (table.get_type() == "module" or symbol.is_global()):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)


def _filled(statement: ast.stmt) -> Iterator[str]:
    """The ``table`` of ``table[key] = value`` or of ``table.update(...)``."""
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ast.Name(name), ctx=ast.Store()):
                yield name
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))):
                if method in FILLING_METHODS:
                    yield name


def statements(source: str) -> list[Statement]:
    found = []
    source = re.sub(r"\A%%(time|capture)\b.*", "", source)  # These run the cell as it stands.
    with warnings.catch_warnings(action="ignore"):  # Such as those on a regex's backslashes.
        for node in ast.parse(TransformerManager().transform_cell(source)).body:
            code = ast.unparse(node)
            table = symtable.symtable(code, "<cell>", "exec")
            sets = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                sets.add("*")
            is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
            fills = frozenset(() if is_definition else _filled(node))
            reads = frozenset(_globals_read(table))
            if isinstance(node, ast.For):  # Another loop with the same counter is not needed.
                reads -= {n.id for n in ast.walk(node.target) if isinstance(n, ast.Name)}
            found.append(Statement(code, frozenset(sets), fills, reads, is_definition))
    return found


def needed(everything: Sequence[Statement], names: Iterable[str]) -> list[str]:
    """The code that sets these names and all that they use, in order. So no training is run."""
    wanted = {*names, "*"}
    imported = {n for s in everything if s.code.startswith(("import ", "from ")) for n in s.sets}

    def chosen() -> list[Statement]:  # np.sort(...) does not fill np.
        return [s for s in everything if (s.sets | (s.fills - imported)) & wanted]

    while more := {name for statement in chosen() for name in statement.reads} - wanted:
        wanted |= more
    return [statement.code for statement in chosen()]


def _error(cell: NotebookNode) -> str:
    for output in cell.outputs:
        if output.output_type == "error":
            message = " ".join(output.evalue.removeprefix("Not yet.").split())
            if "NotImplementedError" in f"{output.ename} {message}":
                return "not answered"
            if len(message) > 400:  # The end says what went wrong.
                message = f"{message[:200]} ... {message[-200:]}"
            return (
                message if output.ename in ("NotYet", "Stopped") else f"{output.ename}: {message}"
            )
    return ""


def _limit(cell: NotebookNode, seconds: int) -> int:
    """Importing TensorFlow on a busy machine is slow, and that is no student's fault."""
    return max(seconds, 300) if cell.source.lstrip().startswith(("import ", "from ")) else seconds


def execute(definitions: list[NotebookNode], tests: list[NotebookNode], seconds: int) -> None:
    """Run the cells. One that hangs or kills the kernel gets an error, and the rest go on."""
    definitions, tests = list(definitions), list(tests)
    while tests:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            Path(folder, "no-data").touch()  # A file in the data folder's place stops downloads.
            settings = {"TWEETSENT_PROFILE": "sample", "TWEETSENT_DATA": f"{folder}/no-data"}
            cells = [new_code_cell(GUARD), *definitions, *tests]
            client = preprocessors.Execute(
                kernel_manager_class=OwnKernel,
                timeout_func=lambda cell: _limit(cell, seconds),
                interrupt_on_timeout=False,  # A bare `except` would swallow the interrupt.
                shutdown_kernel="immediate",
                log=logging.Logger("silent", logging.CRITICAL),
            )
            client.nb = new_notebook(cells=cells)
            client.reset_execution_trackers()
            client.create_kernel_manager().connection_file = str(Path(folder, "k.json"))
            with (
                Path(os.devnull).open("w") as nowhere,
                client.setup_kernel(
                    env=os.environ | settings, cwd=folder, stdout=nowhere, stderr=nowhere
                ),
            ):
                for index, cell in enumerate(cells):
                    tests = [test for test in tests if test is not cell]
                    try:
                        client.execute_cell(cell, index)
                    except (CellTimeoutError, DeadKernelError) as error:
                        if index == 0:
                            raise OSError("Python would not start.") from error
                        reason = f"it crashed Python, or took over {GIGABYTES} GB"
                        if isinstance(error, CellTimeoutError):
                            reason = f"it ran for over {_limit(cell, seconds)} seconds"
                        stop = {"ename": "Stopped", "evalue": reason, "traceback": []}
                        cell.outputs = [nbformat.v4.new_output("error", **stop)]
                        definitions = [each for each in definitions if each is not cell]
                        break
                    # nbgrader would take a mere warning for a failure.
                    cell.outputs = [o for o in cell.outputs if o.output_type == "error"]


def read_cells(path: Path) -> list[NotebookNode]:
    """A submission's code cells. Anything that is not a notebook raises ValueError."""
    try:
        # Not nbformat.read: a notebook need not be valid in every detail to be marked.
        notebook = nbformat.reader.reads(path.read_text("utf-8-sig"))
        cells = [cell for cell in nbformat.convert(notebook, 4).cells if cell.cell_type == "code"]
        for cell in cells:
            cell.source = cell.source.strip()
    except Exception as error:  # Damage can raise almost anything.
        raise ValueError("The file is damaged, or is not a notebook.") from error
    return cells


class Assignment:
    def __init__(self, source: Path) -> None:
        self.name = source.stem
        cells = nbformat.read(source, as_version=4).cells
        graded = [cell for cell in cells if utils.is_grade(cell)]
        self.by_hand = [cell for cell in graded if utils.is_solution(cell)]
        self.tests = [cell for cell in graded if not utils.is_solution(cell)]
        self.tasks = list(dict.fromkeys(map(self.task_of, self.tests)))
        self.imports = statements(next(c.source for c in cells if grade_id(c) == "imports"))
        self.imports += statements("import tweetsent as ts")
        self.handed_out = {grade_id(c): c.source.strip() for c in student_copy(source).cells}

    @staticmethod
    def task_of(test: NotebookNode) -> str:
        """The test ``piece_ids-hidden`` is of the function ``piece_ids``."""
        return grade_id(test).partition("-")[0]

    @staticmethod
    def out_of(name: str, cells: Iterable[NotebookNode]) -> str:
        return f"{name} (of {sum(cell.metadata.nbgrader.points for cell in cells):g})"

    @property
    def columns(self) -> list[str]:
        tasks = [
            self.out_of(task, (test for test in self.tests if self.task_of(test) == task))
            for task in self.tasks
        ]
        by_hand = [self.out_of(grade_id(cell), [cell]) for cell in self.by_hand]
        return ["file", self.out_of("automatic", self.tests), *tasks, *by_hand, "notes"]

    def answers(self, cells: list[NotebookNode]) -> tuple[list[Statement], dict[str, str]]:
        """The student's statements, and why each task that has no answer has none."""
        found: list[Statement] = []
        missing = dict.fromkeys(self.tasks, "nothing of this name is defined")
        test_cells = {self.handed_out[grade_id(test)] for test in self.tests}
        for cell in (cell for cell in cells if cell.source not in test_cells):
            try:
                found += statements(cell.source)
            except (SyntaxError, ValueError, RecursionError) as error:
                for task in self.tasks:
                    if re.search(rf"\b(def|class) +{task}\b", cell.source):
                        missing[task] = f"its cell has a {type(error).__name__}: {error}"
        # Further down the page, a student may use the name of an answer or of its helper again.
        answers = [i for i, s in enumerate(found) if s.is_definition and s.sets & set(self.tasks)]
        end = max(answers, default=len(found)) + 1
        taken = {name for statement in found[:end] for name in statement.sets}
        found[end:] = [s for s in found[end:] if not (s.sets | s.fills) & taken]
        answered = {name for statement in found for name in statement.sets}
        return found, {task: why for task, why in missing.items() if task not in answered}

    def remarks(self, cells: list[NotebookNode]) -> Iterator[str]:
        """What the person who marks the rest should know."""
        sources = {cell.source for cell in cells}
        if changed := [n for n in map(grade_id, self.tests) if self.handed_out[n] not in sources]:
            yield f"Test cells were edited or deleted, and ours were used: {', '.join(changed)}."
        if not any(cell.get("outputs") for cell in cells):
            yield "It has no stored outputs."
        elif any("profile: sample" in str(cell.get("outputs")) for cell in cells):
            yield "Its outputs are from the sample profile."

    def mark(self, path: Path, seconds: int = SECONDS) -> tuple[list[Cell], str]:
        """Each task's marks, and the reasons. ValueError says why the file cannot be marked."""
        cells = read_cells(path)
        theirs, missing = self.answers(cells)
        if not any(task in cell.source for cell in cells for task in self.tasks):
            raise ValueError(f"This notebook is not {self.name}: it has none of its functions.")
        tests = [nbformat.from_dict(t) for t in self.tests if self.task_of(t) not in missing]
        tools = {name for test in tests for s in statements(test.source) for name in s.reads}
        ours = needed(self.imports, tools)
        for test in tests:  # In a function, our names and the student's cannot replace each other.
            body = textwrap.indent("\n".join([*ours, test.source]), "    ")
            test.source = f"def _test():\n{body}\n_test()"
        code = ours + needed([*self.imports, *theirs], self.tasks)  # They may have deleted ours.
        definitions = [new_code_cell(each) for each in code]
        execute(definitions, tests, seconds)

        marks, reasons = dict.fromkeys(self.tasks, 0.0), dict(missing)
        for test in tests:
            marks[self.task_of(test)] += utils.determine_grade(test)[0]
            if error := _error(test):
                reasons.setdefault(self.task_of(test), error)
        notes = [f"{task}: {reasons[task].rstrip('.')}." for task in self.tasks if task in reasons]
        for cell in filter(_error, definitions):
            notes.append(f"`{cell.source.splitlines()[0][:60]}` failed: {_error(cell)}.")
        row: list[Cell] = [f"{mark:g}" for mark in (sum(marks.values()), *marks.values())]
        return row, " ".join([*notes, *self.remarks(cells)])


def submissions(folder: Path) -> list[Path]:
    """Every file but hidden ones, and those that only accompany a notebook of the same name."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and (path.suffix.lower() == ".ipynb" or not path.with_suffix(".ipynb").exists())
    ]


def mark_folder(source: Path, folder: Path, out: Path, seconds: int = SECONDS) -> None:
    check_writable(out)
    if out.exists():  # It may hold marks that were entered by hand.
        raise FileExistsError(f"{out} exists. Choose another file with --out.")
    if not (paths := submissions(folder)):
        raise FileNotFoundError(f"There are no submissions in {folder}.")
    assignment, rows = Assignment(source), []
    for path in paths:
        # The name keeps its ending, so that no spreadsheet takes 007 for 7, or 1-2 for a date.
        name = path.relative_to(folder).as_posix()
        try:
            marks, notes = assignment.mark(path, seconds)
        except Exception as error:  # Whatever one file does, the others are marked.
            marks, notes = [""] * (1 + len(assignment.tasks)), f"Not marked. {error}"
        rows.append([name, *marks, *[""] * len(assignment.by_hand), notes])
        print(f"{name}: {marks[0] or notes}", file=sys.stderr)
    # Excel needs the byte-order mark to read accents.
    with (
        replacing(out) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerows(map(defuse, row) for row in [assignment.columns, *rows])
    print(out)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(dest="command", required=True)
    copying = commands.add_parser("release", help="write the students' copies into a folder")
    copying.add_argument("folder", type=Path)
    marking = commands.add_parser("mark", help="mark submissions, by running the students' code")
    marking.add_argument("assignment", choices=SOURCES)
    marking.add_argument("folder", type=Path)
    marking.add_argument("--out", type=Path, default=Path("marks.csv"), help="default: marks.csv")
    marking.add_argument(
        "--seconds", type=int, default=SECONDS, help=f"the limit for a test (default: {SECONDS})"
    )
    options = parser.parse_args(arguments)
    if options.command == "mark" and options.seconds < 1:
        parser.error("--seconds must be at least 1")
    try:
        if options.command == "release":
            release(options.folder)
        else:
            mark_folder(SOURCES[options.assignment], options.folder, options.out, options.seconds)
    except OSError as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    stop_cleanly_on_signals()
    main()
