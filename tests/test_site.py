"""The site as `make site` builds it, and a small invented course for what ours does not hold."""

import base64
import functools
import html
import http.server
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect, sync_playwright

import tweetsent as ts

TOP = Path(__file__).parents[1]
NOTEBOOKS = sorted(TOP.glob("notebooks/*.ipynb"))
DOCS = sorted(TOP.glob("docs/**/*.md"))
PAGES = [*NOTEBOOKS, *DOCS, TOP / "CHANGELOG.md", TOP / "tweetsent/pretrained/README.md"]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WIDGET = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}, "text/plain": "VBox()"}
SECRET = "the-marked-answer"
# Those of the given formulas that MathJax refuses. It paints an unknown command red.
REFUSED = """formulas => formulas.filter(
  tex => /<merror|mathcolor="red"/.test(MathJax.tex2mml(tex)))"""
# Between them they have the widest tables, formulas, pictures and signatures.
SPREAD = [
    "index",
    "docs/results",
    "site/reference/classifiers",
    "notebooks/08-ensembling",
    "notebooks/09-recurrent-networks",
]


def make_site(top, out, repository=""):
    venv = Path(sys.prefix)  # This one, which make must take as installed.
    settings = [f"VENV={venv}", f"SITE={out}", f"TWEETSENT_REPOSITORY={repository}"]
    return subprocess.run(
        ["make", "site", f"--old-file={venv}/site.installed", *settings],
        cwd=top,
        env=os.environ | {"TWEETSENT_DATA": __file__},  # A file, so that any download would fail.
        capture_output=True,
        encoding="utf-8",
    )


def built(top, out, repository=""):
    done = make_site(top, out, repository)
    assert done.returncode == 0, done.stdout + done.stderr
    return out / "html"


@functools.cache
def read(path):
    return path.read_text("utf-8")


def address(source):
    return source.relative_to(TOP).with_suffix(".html").as_posix()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return built(TOP, tmp_path_factory.mktemp("site"))


def test_every_page_is_in_the_sidebar_once(site):
    sidebar = read(site / "index.html").partition('class="sidebar-tree"')[2].partition("</aside")[0]
    listed = re.findall(r'href="([^"]+)"', sidebar)
    assert [address(page) for page in PAGES if listed.count(address(page)) != 1] == []


def test_every_link_leads_somewhere_and_nothing_loads_from_elsewhere(site):
    anchors = functools.cache(lambda page: set(re.findall(r' id="([^"]+)"', read(page))))
    for page in site.rglob("*.html"):
        links = re.findall(r'<(\w+) [^<>]*?\b(?:href|src)="([^"]+)"', read(page))
        for tag, link in set(links):
            url = urlsplit(html.unescape(link))
            if url.scheme or url.netloc:
                assert tag == "a" and "colab.research.google.com/github" not in link, (page, link)
                continue
            target = Path(os.path.normpath(page.parent / unquote(url.path))) if url.path else page
            assert target.is_file() and target.is_relative_to(site), (page, link)
            assert not url.fragment or unquote(url.fragment) in anchors(target), (page, link)


@pytest.mark.parametrize("source", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_keeps_its_pictures_folds_its_solutions_and_downloads(site, source):
    page, cells = site / address(source), nbformat.read(source, 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    pictures = [output for output in outputs if "image/png" in output.get("data", ())]
    alts = [html.unescape(alt) for alt in re.findall(r'<img alt="([^"]*)"', read(page))]
    assert len(alts) >= len(pictures)
    assert {each.metadata.get("image/png", {}).get("alt") for each in pictures} <= {*alts, None}

    exercises = sum("exercise" in cell.metadata.get("tags", ()) for cell in cells)
    folded = re.findall(r"<details>.*?</details>", read(page), re.DOTALL)
    assert sum('class="highlight-python' in each for each in folded) == exercises

    download = re.search(r'href="([^"]+)">Download this notebook', read(page))[1]
    assert (page.parent / download).read_bytes() == source.read_bytes()


def test_no_file_of_answers_is_among_the_downloads(site):
    folders = [TOP / "notebooks/assignments", TOP / "notebooks/checks"]
    answers = {p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}
    assert answers and not answers & {p.read_bytes() for p in site.glob("_downloads/*/*")}
    assert not [*site.glob("notebooks/*/"), *site.glob("_sources/*")]


def test_the_reference_has_every_public_name_and_documented_module(site):
    reference = "".join(read(page) for page in site.glob("site/reference/*.html"))
    entries = set(re.findall(r' id="(?:module-)?tweetsent\.([\w.]+)"', reference))
    manual = "".join(read(page) for page in DOCS)
    paths = re.findall(r"\btweetsent\.(\w+\.\w+)", manual)
    modules = {p for p in paths if (TOP / f"tweetsent/{p.replace('.', '/')}.py").exists()}
    builders = {f"builders.{name}" for name in ts.builders.__all__}
    wanted = {*ts.__all__, *builders, *modules, "MDSENT.fit", "course.session.Course.scores"}
    assert wanted - entries - {entry.rpartition(".")[0] for entry in entries} == set()
    assert "Learn from labelled texts." in reference
    assert not re.findall("make_members|set_fit_request|_SupportsArray", reference)


@pytest.fixture(scope="module")
def phone(site):
    """A page of Chromium at a phone's width, which can reach the site and nothing else."""
    if not CHROMIUM:
        pytest.skip("Chromium is not on the PATH")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM)
            page = browser.new_page(
                base_url=f"http://127.0.0.1:{server.server_port}",
                viewport={"width": 390, "height": 844},
            )
            page.set_default_timeout(90_000)
            expect.set_options(timeout=90_000)
            page.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: route.abort())
            yield page
            browser.close()
        server.shutdown()


def test_pages_fit_a_phone_and_every_formula_is_set_offline(site, phone):
    faults = []
    phone.on("pageerror", lambda error: faults.append(error.message))
    phone.on("requestfailed", lambda request: faults.append(request.url))
    for page in SPREAD:
        phone.goto(f"{page}.html")
        phone.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        expect(phone.locator(".math:not(:has(mjx-container))")).to_have_count(0)
        phone.evaluate("document.fonts.ready.then(() => null)")
        assert phone.evaluate("document.documentElement.scrollWidth") <= 390, page
    assert faults == []

    pages = "".join(read(site / address(page)) for page in PAGES)
    found = re.findall(r'class="math [^>]*>\s*\\[(\[](.*?)\\[)\]]</', pages, re.DOTALL)
    formulas = sorted(map(html.unescape, set(found)))
    assert len(formulas) > 100
    assert phone.evaluate(REFUSED, [*formulas, r"\nosuch", "x^"]) == [r"\nosuch", "x^"]
    prose = re.sub(r"<(pre|code)\b.*?</\1>|<[^<>]+>", "", pages, flags=re.DOTALL)
    assert re.findall(r"\$\$|\$[^$\n]*[\\_^][^$\n]*\$", prose) == []  # None was missed.


def test_a_student_searches_unfolds_a_solution_and_downloads(phone):
    phone.goto("index.html")
    phone.locator("label.nav-overlay-icon").click()
    phone.get_by_placeholder("Search").fill("Zipf")
    phone.keyboard.press("Enter")
    phone.locator("ul.search a[href*='02-preprocessing']").first.click()

    solution = phone.locator("article details").first
    expect(solution).to_be_visible()
    expect(solution.locator("pre").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre").first).to_be_visible()

    with phone.expect_download() as started:
        phone.get_by_text("Download this notebook").click()
    assert started.value.suggested_filename == "02-preprocessing.ipynb"


@pytest.fixture
def course(tmp_path):
    """A checkout with our settings, one notebook, and answers that the notebook links to."""
    shutil.copytree(TOP / "site", tmp_path / "site", ignore=shutil.ignore_patterns("reference"))
    shutil.copy(TOP / "Makefile", tmp_path)
    files = {
        "README.md": "# Front",
        "site/contents.md": "```{toctree}\n:glob:\n\nnotebooks/*\n```",
        "notebooks/checks/01.py": SECRET,
        "notebooks/assignments/README.md": f"# {SECRET}",
        "notebooks/assignments/1.ipynb": nbformat.writes(
            new_notebook(cells=[new_markdown_cell(f"# {SECRET}")])
        ),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    picture = base64.b64encode((TOP / "figures/ranking-b.png").read_bytes()).decode()
    still = new_output(
        "display_data", WIDGET | {"image/png": picture}, metadata={"image/png": {"alt": "A still"}}
    )
    cells = [
        new_markdown_cell("# One\n\nIt costs $5 or $6, or $7-$8.\n\nLet $x_1$ be --small."),
        new_markdown_cell(
            "[check](checks/01.py), [task](assignments/1.ipynb#top), "
            "[notes](assignments/README.md) and [all](assignments/)"
        ),
        new_code_cell("view", outputs=[still]),
        new_code_cell("view", outputs=[new_output("display_data", WIDGET)]),
        new_code_cell("playground(models)"),
        new_code_cell("raise SystemExit", metadata={"tags": ["real-tweets"]}),
    ]
    metadata = {"language_info": {"name": "python"}}
    nbformat.write(new_notebook(cells=cells, metadata=metadata), tmp_path / "notebooks/01.ipynb")
    return tmp_path


def test_prices_widgets_answers_and_colab(course):
    site = built(course, course / "build", "https://github.com/owner/name.git")
    page = read(site / "notebooks/01.html")
    assert "It costs $5 or $6, or $7-$8." in page and "--small" in page
    assert re.findall(r'class="math[^>]*>(.*?)<', page) == [r"\(x_1\)"]

    assert 'alt="A still"' in page and not re.findall("VBox|widget-view", page)
    assert (page.count("This cell is interactive"), page.count("is not stored")) == (2, 1)

    assert "<p>check, task, notes and all</p>" in page
    assert not [p for p in site.rglob("*") if p.is_file() and SECRET.encode() in p.read_bytes()]

    assert "//colab.research.google.com/github/owner/name/blob/main/notebooks/01.ipynb" in page


def test_a_broken_link_or_a_picture_among_the_answers_fails_the_build(course):
    shutil.copy(TOP / "figures/ranking-b.png", course / "notebooks/assignments/key.png")
    text = "# Front\n\n[gone](docs/gone.md) ![key](notebooks/assignments/key.png)"
    (course / "README.md").write_text(text, "utf-8")
    done = make_site(course, course / "build")
    assert done.returncode and "docs/gone.md" in done.stderr and "key.png lies" in done.stderr
    assert not list(course.glob("build/**/key.png"))


def test_an_address_that_colab_cannot_open_is_refused(course):
    done = make_site(course, course / "build", "https://example.org/owner/name")
    assert done.returncode and "https://github.com/OWNER/NAME" in done.stderr
