"""Make web pages of files that were written for JupyterLab and for a git host."""

import base64
import hashlib
import json
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError
from sphinx.util import logging

WITHHELD = ("notebooks/assignments", "notebooks/checks")  # They hold answers.
GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/tree/([\w./-]+?))?/?")
WIDGET_CALL = re.compile(r"^(playground|error_browser)\(", re.MULTILINE)
WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"
SAVED_PATH = re.compile(r"PosixPath\('figures/.*'\)")
NEEDS_A_KERNEL = "This cell is interactive. Run the notebook to use it."
NOT_STORED = "This cell shows real tweets, so its output is not stored. Run the notebook to see it."
UNDESCRIBED = "A picture drawn by the code above."


def check_repository(app: Sphinx, config: Config) -> None:
    if config.repository and not GITHUB.fullmatch(config.repository):
        raise ConfigError(
            "Colab opens notebooks from GitHub, so TWEETSENT_REPOSITORY must be "
            f"https://github.com/OWNER/NAME, with or without /tree/BRANCH; got {config.repository}"
        )


def prepare(app: Sphinx, page: str, source: list[str]) -> None:
    if page == app.config.root_doc:
        source[0] += "\n\n" + Path(app.confdir, "contents.md").read_text("utf-8")
    elif _is_notebook(app, page):
        notebook = json.loads(source[0])
        notebook["metadata"].pop("widgets", None)  # It would fetch their scripts from other hosts.
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell["outputs"] = _still_outputs(cell)
        source[0] = json.dumps(notebook)


def _is_notebook(app: Sphinx, page: str) -> bool:
    return app.env.doc2path(page).suffix == ".ipynb"


def _still_outputs(cell: dict[str, Any]) -> list[dict[str, Any]]:
    """The outputs that work with no kernel, or else a line that says why there are none."""
    if "real-tweets" in cell["metadata"].get("tags", ()):
        return [_note(NOT_STORED)]
    kept = []
    for output in cell["outputs"]:
        data = output.get("data", {})
        if SAVED_PATH.fullmatch("".join(data.get("text/plain", ""))):
            continue  # What `save` gave back: a file on the machine that ran the notebook.
        if WIDGET_TYPE not in data:
            kept.append(output)
        elif "image/png" in data:
            kept.append(output | {"data": {"image/png": data["image/png"]}})
        else:
            kept.append(_note(NEEDS_A_KERNEL))
    if not kept and WIDGET_CALL.search("".join(cell["source"])):
        return [_note(NEEDS_A_KERNEL)]
    return kept


def _note(text: str) -> dict[str, Any]:
    data = {"text/html": f'<p class="no-output">{text}</p>'}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def adapt(app: Sphinx, tree: nodes.document) -> None:
    page = app.env.docname
    _withhold(app, tree)
    if _is_notebook(app, page):
        _describe_pictures(app.env.doc2path(page), tree)
        title = tree.next_node(nodes.title)
        title.parent.insert(title.parent.index(title) + 1, _ways_to_run(app, page))


def _withhold(app: Sphinx, tree: nodes.document) -> None:
    """Leave only the words of a link to answers, or to a folder, which a site cannot list."""

    def located(target: str) -> Path:
        return Path(app.env.relfn2path(target.partition("#")[0])[1]).resolve()

    def holds_answers(path: Path) -> bool:
        return any(path.is_relative_to(app.srcdir / folder) for folder in WITHHELD)

    for link in [*tree.findall(addnodes.download_reference), *tree.findall(addnodes.pending_xref)]:
        if link.get("reftype") == "myst":
            from_top = "/" if link.get("refdomain") == "doc" else ""  # As Sphinx names a page.
            path = located(from_top + link["reftarget"])
            if holds_answers(path) or (path.is_dir() and not from_top):
                link.replace_self(link[0].children)
    for picture in list(tree.findall(nodes.image)):
        if holds_answers(located(picture["uri"])):
            message = f"{picture['uri']} lies among the answers, which the site may not hold."
            logging.getLogger(__name__).warning(message, location=picture)
            picture.parent.remove(picture)


def _describe_pictures(notebook: Path, tree: nodes.document) -> None:
    """MyST-NB drops an output's alt text, and names its picture by a hash of the bytes."""
    described = {}
    for cell in json.loads(notebook.read_text("utf-8"))["cells"]:
        for output in cell.get("outputs", ()):
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                picture = base64.b64decode("".join(output["data"]["image/png"]))
                described[hashlib.sha256(picture).hexdigest()] = alt
    for image in tree.findall(nodes.image):
        image.setdefault("alt", described.get(Path(image["uri"]).stem, UNDESCRIBED))


def _ways_to_run(app: Sphinx, page: str) -> nodes.Element:
    download = addnodes.download_reference("", "Download this notebook", reftarget=f"/{page}.ipynb")
    line = nodes.paragraph("", "", download, classes=["ways-to-run"])
    if address := GITHUB.fullmatch(app.config.repository):
        name, branch = address[1], address[2] or "main"
        colab = f"https://colab.research.google.com/github/{name}/blob/{branch}/{quote(page)}.ipynb"
        line += nodes.reference("", "Open in Colab", refuri=colab)
        hint = nodes.inline("", "On Colab, write ")
        hint += nodes.literal("", f"git+https://github.com/{name}@{branch}")
        hint += [nodes.Text(" in place of "), nodes.literal("", "./tweetsent*")]
        hint += nodes.Text(" in the first cell.")
        line += hint
    return line


def add_index(app: Sphinx, error: Exception | None) -> None:
    """A web server opens a folder at index.html."""
    if error is None:
        shutil.copyfile(app.outdir / f"{app.config.root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.add_config_value("repository", "", "env")
    app.connect("config-inited", check_repository)
    app.connect("source-read", prepare)
    app.connect("doctree-read", adapt, priority=100)  # Before Sphinx gathers the linked files.
    app.connect("build-finished", add_index)
