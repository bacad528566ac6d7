"""Run the course's notebooks, or copy them out of the package."""

import os
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter

from tweetsent.atomic import replacing
from tweetsent.course.profiles import KEPT, PACKAGE, Profile, shipped

PRIVATE_TAG = "real-tweets"  # Marks a cell whose output may quote a benchmark.
LACKS = ("NoPredictions", "NoVectors")  # Errors for what an installation need not have.


def find(numbers: Sequence[str] = (), folder: Path | None = None) -> list[Path]:
    """The notebooks of the shipped course or of ``folder``, or only those with these numbers."""
    folder = folder or shipped("notebooks")
    paths = sorted(folder.glob("*.ipynb"))
    if not paths:
        raise FileNotFoundError(f"There are no notebooks in {folder}.")
    known = dict.fromkeys(path.name[:2] for path in paths)
    wanted = [number.zfill(2) for number in numbers] or known
    for number in wanted:
        if number not in known:
            raise ValueError(f"There is no notebook {number}. Choose from: {' '.join(known)}.")
    return [path for number in wanted for path in paths if path.name.startswith(number)]


def own_copy() -> Path | None:
    """The reader's copy of the course, if there is one here or in ``notebooks``."""
    for folder in (Path.cwd(), Path.cwd() / "notebooks"):
        is_shipped = folder == shipped("notebooks").resolve()
        if not is_shipped and any((folder / path.name).exists() for path in find()):
            return folder
    return None


def copy_to(folder: Path) -> None:
    """Copy the course and its manual into ``folder``, refusing to overwrite anyone's work."""
    sources = {folder / path.name: path for path in find()}
    sources |= {folder / "checks" / p.name: p for p in shipped("notebooks").glob("checks/*.py")}
    sources |= {folder / "docs" / path.name: path for path in shipped("docs").glob("*.md")}
    sources[folder / "docs" / "model-card.md"] = PACKAGE / "pretrained" / "README.md"
    contents = {target: _relinked(source) for target, source in sources.items()}
    for target, content in contents.items():
        if target.exists() and target.read_bytes() != content:
            raise FileExistsError(f"{target} exists and differs. Choose another folder.")
    for target, content in contents.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft:
                draft.write_bytes(content)


def _relinked(source: Path) -> bytes:
    """A file with its links to the manual moved to where ``copy_to`` puts that."""
    content = source.read_bytes().replace(b"tweetsent/pretrained/README.md", b"docs/model-card.md")
    return re.sub(
        rb"\]\((\.\./)+docs/", b"](docs/" if source.suffix == ".ipynb" else b"](", content
    )


def tagged(cell: nbformat.NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def _outputs(notebook: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def _sources(path: Path) -> list[str]:
    """A notebook's cells, such that a copy from ``copy_to`` equals its original."""
    return [cell.source for cell in nbformat.reads(_relinked(path).decode(), 4).cells]


class OwnKernel(AsyncKernelManager):
    """Runs this very Python, whichever kernels the user has installed."""

    def __init__(self, **options: object) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        if os.name == "posix":
            self.transport = "ipc"  # Local sockets, which other users cannot listen to.


def execute(
    notebook: nbformat.NotebookNode,
    profile: Profile,
    root: Path,
    redraw: bool = False,
    folder: Path | None = None,
) -> None:
    """Run a notebook in a fresh kernel, then drop the outputs that must not be stored.

    With ``redraw`` it trains nothing and goes on past errors. ``folder`` is where a reader's own
    notebook lies; without one it is ours, and spares the figures that a reader saved.
    """
    root.mkdir(parents=True, exist_ok=True)
    settings = {"TWEETSENT_PROFILE": profile.name, "TWEETSENT_OUT": str(root.resolve())}
    settings["TWEETSENT_COMMAND"] = (
        f"{'redraw' if redraw else 'run'} {'own' if folder else 'shipped'}"
    )
    # Or ipykernel 6 warns at every start, here and in the kernel.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    client = NotebookClient(
        notebook,
        kernel_manager_class=OwnKernel,
        timeout=None,
        allow_errors=redraw,
        record_timing=False,
        store_widget_state=False,
    )
    with tempfile.TemporaryDirectory() as sockets:  # The sockets go beside the connection file.
        client.create_kernel_manager().connection_file = str(Path(sockets, "k.json"))
        # Cell by cell, since client.execute() takes Ctrl-C for itself and reports a dead kernel.
        with client.setup_kernel(env=os.environ | settings, cwd=folder):
            about: Any = client.wait_for_reply(client.kc.kernel_info())  # type: ignore[union-attr]
            notebook.metadata["language_info"] = about["content"]["language_info"]
            for index, cell in enumerate(notebook.cells):
                client.execute_cell(cell, index, client.code_cells_executed + 1)
    for cell in notebook.cells:
        if tagged(cell, PRIVATE_TAG):
            cell.outputs = []
        elif "outputs" in cell:
            cell.outputs = _tidy(cell.outputs)


def _tidy(outputs: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """Join printed text that came in pieces. nbclient would also move it above any picture."""
    kept: list[nbformat.NotebookNode] = []
    for output in outputs:
        if kept and "name" in output and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
        elif "widget" not in str(list(output.get("data", ()))):  # It is dead without its kernel.
            kept.append(output)
    return kept


def reproduce(profile: Profile, root: Path, numbers: Sequence[str] = ()) -> None:
    """Run notebooks into ``root``: as ``.ipynb`` and, outside ``paper``, as HTML pages too."""
    for source in find(numbers):
        started, target = time.monotonic(), root / "notebooks" / source.name
        if profile.name == "paper" and target.exists() and _sources(target) != _sources(source):
            raise FileExistsError(f"{target} exists and differs. Choose another folder with --out.")
        print(f"{source.name} ...", end=" ", file=sys.stderr, flush=True)
        notebook = nbformat.read(source, as_version=4)
        try:
            execute(notebook, profile, root)
        except CellExecutionError as error:
            print(file=sys.stderr)
            raise ValueError(f"{source.name} stopped with {error.ename}: {error.evalue}") from error
        target.parent.mkdir(exist_ok=True)
        with replacing(target) as draft:
            nbformat.write(notebook, draft)
        if profile.name != "paper":
            page, _ = HTMLExporter().from_notebook_node(notebook)
            with replacing(target.with_suffix(".html")) as draft:
                draft.write_text(page, encoding="utf-8")
        print(f"{time.monotonic() - started:.0f} s", file=sys.stderr)
        _report_kept(notebook)


def redraw(profile: Profile, root: Path, folder: Path | None, numbers: Sequence[str] = ()) -> int:
    """Run the set-up and figure cells of the notebooks in ``folder``, and count those that fail."""
    failures = 0
    for source in find(numbers, folder):
        notebook = nbformat.read(source, as_version=4)
        if not any(tagged(cell, "figure") for cell in notebook.cells):
            continue
        print(source.name, file=sys.stderr)
        notebook.cells = [c for c in notebook.cells if tagged(c, "setup") or tagged(c, "figure")]
        execute(notebook, profile, root, redraw=True, folder=folder)
        _report_kept(notebook)
        lacking = ""
        for error in (output for output in _outputs(notebook) if output.output_type == "error"):
            if error.ename in LACKS:
                lacking = error.evalue
            if lacking and error.ename in (*LACKS, "NameError"):  # Or what it was to make.
                print(f"  Skipped a cell. {lacking}", file=sys.stderr)
            else:
                print(f"  A cell stopped with {error.ename}: {error.evalue}", file=sys.stderr)
                failures += 1
    return failures


def _report_kept(notebook: nbformat.NotebookNode) -> None:
    for output in _outputs(notebook):
        for line in re.findall(f"^{KEPT}.*", output.get("text", ""), re.MULTILINE):
            print(f"  {line}", file=sys.stderr)
