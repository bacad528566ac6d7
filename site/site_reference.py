"""Keep the reference to what users may rely on: the members that the manual names."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from sphinx.application import Sphinx
from sphinx.util.typing import stringify_annotation

PROTOCOL = {"fit", "transform", "predict", "predict_proba", "score", "get_feature_names_out"}
NDARRAY = re.compile(r"~?numpy\.ndarray\[tuple\[.*?\], ~?numpy\.dtype\[(.*?)\]\]")


@cache
def documented(top: Path) -> set[str]:
    """Each name that stands alone in a code span of the manual, is called, or follows a dot."""
    manual = "\n".join(page.read_text("utf-8") for page in sorted(top.glob("docs/*.md")))
    code = " ".join(re.findall(r"```py.*?```|`[^`\n]+`", manual, re.DOTALL))
    found = re.findall(r"`(\w+)[`\[]|(\w+)\(|\.(\w+)", code)
    # Where we override set_params it keeps scikit-learn's docstring, which is in another markup.
    return PROTOCOL | {"".join(groups) for groups in found} - {"set_params"}


def skip(app: Sphinx, kind: str, name: str, member: Any, skipped: bool, options: Any) -> bool:
    if name.startswith("_") or name not in documented(app.srcdir):
        return True
    if kind == "module":
        return skipped
    # Of a class, only our own methods and properties. scikit-learn documents the inherited ones.
    function = getattr(member, "fget", None) or getattr(member, "func", member)
    return not (callable(function) and getattr(function, "__module__", "").startswith("tweetsent"))


def shorten(app: Sphinx, *event: Any) -> tuple[Any, ...]:
    """Give NumPy's type aliases back their names. Written out, each fills several lines."""
    array_like = stringify_annotation(ArrayLike, "smart")
    return tuple(
        part and NDARRAY.sub(r"NDArray[\1]", part.replace(array_like, "ArrayLike"))
        for part in event[-2:]  # The parameters, and what is returned.
    )


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-signature", shorten)
    app.connect("autodoc-skip-member", skip)
