"""Sphinx's settings. The source folder is the top of the checkout, so links work as written."""

import os
import sys
from pathlib import Path

import tweetsent

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "tweetsent"
release = tweetsent.__version__
# Where the course lies on GitHub. Only then has each notebook a link to Colab.
repository = os.environ.get("TWEETSENT_REPOSITORY", "")

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.mathjax",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "sphinx-mathjax-offline",  # Serves MathJax from the site itself.
    "site_pages",
    "site_reference",
]

root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/*.md",
    "notebooks/*.ipynb",
    "site/reference/*.rst",
    "tweetsent/**/README.md",
]
exclude_patterns = [".*", "build", "runs"]  # Large folders, which need not be searched.

nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_digits = myst_dmath_allow_space = False  # So "$5 or $6" is no formula.
myst_dmath_double_inline = True
myst_heading_anchors = 4
smartquotes = False  # They would make a dash of an option's two hyphens.
highlight_language = "none"

autodoc_default_options = {"members": True, "undoc-members": True, "inherited-members": True}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
maximum_signature_line_length = 80
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_theme_options = {"top_of_page_buttons": []}
html_static_path = ["static"]
html_css_files = ["course.css"]
html_copy_source = html_show_copyright = html_domain_indices = False
copybutton_selector = "div:not(.output) > div.highlight > pre"
