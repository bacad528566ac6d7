"""Print a benchmark's result and keep it beside the run records."""

import json
import resource
import sys
from pathlib import Path
from typing import Any

import joblib

from tweetsent.course.profiles import shipped


def megabytes(usage: resource.struct_rusage) -> int:
    """Peak resident memory, which macOS gives in bytes and Linux in kilobytes."""
    return round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def peak_megabytes() -> int:
    return megabytes(resource.getrusage(resource.RUSAGE_SELF))


def _path(name: str) -> Path:
    return shipped("figures") / "runs" / f"benchmark-{name}.json"


def recorded(name: str) -> dict[str, Any]:
    """The last result, for a benchmark that can be run a part at a time."""
    return json.loads(_path(name).read_text("utf-8")) if _path(name).exists() else {}


def record(name: str, result: dict[str, Any]) -> None:
    text = json.dumps(result | {"cores": joblib.cpu_count()}, indent=1)
    print(text)
    _path(name).write_text(text + "\n", "utf-8")
