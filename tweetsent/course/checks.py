"""Check an exercise's answer. The cases are beside the notebooks, in ``checks/NN.py``.

A check is a function of the answer that raises ``NotYet``, by way of ``require`` or ``expect``.
"""

import copy
import runpy
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tweetsent.course.profiles import shipped

CORRECT, UNANSWERED = "Correct.", "Not answered yet."
TWO_DECIMALS = 0.0051


class NotYet(Exception):
    """What to tell a student whose answer is missing or wrong."""


@dataclass(frozen=True)
class Exercise:
    number: str
    check: Callable[..., None]
    wrong: Sequence[Any]


def exercise(number: str, *, wrong: Sequence[Any]) -> Callable[[Callable[..., None]], Exercise]:
    """Make a function the check of an exercise. The tests see it refuse each ``wrong`` answer."""
    return lambda check: Exercise(number, check, wrong)


def _plain(value: Any) -> Any:
    """Arrays, tensors, tables and generators as lists and numbers."""
    if sparse.issparse(value):
        value = value.toarray()
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    many = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    return [_plain(item) for item in value] if many else value


def same(given: Any, wanted: Any, tolerance: float = TWO_DECIMALS) -> bool:
    """Whether two values agree, whatever holds them. Order is free where ``wanted`` is a set."""
    if isinstance(wanted, Mapping):
        if not isinstance(given, Mapping | pd.Series) or set(given.keys()) != set(wanted):
            return False
        return all(same(given[key], wanted[key], tolerance) for key in wanted)
    given = _plain(given)
    if isinstance(wanted, Set):
        if not isinstance(given, list) or len(given) != len(wanted):
            return False
        return all(any(same(item, each, tolerance) for item in given) for each in wanted)
    if not isinstance(wanted, list | tuple):  # A list may hold sets, which must stay sets.
        wanted = _plain(wanted)
    if isinstance(wanted, list | tuple):
        if not isinstance(given, list) or len(given) != len(wanted):
            return False
        return all(same(*pair, tolerance) for pair in zip(given, wanted, strict=True))
    if isinstance(given, list) and len(given) == 1:
        given = given[0]
    if isinstance(given, int | float) and isinstance(wanted, int | float):
        return bool(np.isclose(given, wanted, rtol=0, atol=tolerance, equal_nan=True))
    return bool(given == wanted)


def require(condition: Any, message: str) -> None:
    """Refuse the answer with ``message`` unless the condition holds."""
    if not condition:
        raise NotYet(f"Not yet. {message}")


def _brief(value: Any) -> str:
    with np.printoptions(precision=3, suppress=True, threshold=60):
        text = " ".join(repr(value).split())
    return text if len(text) <= 240 else f"{text[:240]} ..."


def call(function: Any, *arguments: Any, on: str, hint: str = "") -> Any:
    """What the student's function gives. ``on`` describes the arguments, in case it fails."""
    require(callable(function), "Pass the function itself to the check, with no brackets after it.")
    try:
        given = function(*copy.deepcopy(arguments))
    except Exception as error:
        problem = f"it raised {type(error).__name__}: {error}"
        raise NotYet(_failure(function, arguments, on, problem, hint)) from error
    if given is ...:
        raise NotYet(UNANSWERED)
    require(given is not None, "The function gave None. Is its `return` missing?")
    return given


def _failure(function: Any, arguments: Sequence[Any], on: str, problem: str, hint: str) -> str:
    tried = f"{getattr(function, '__name__', 'answer')}({', '.join(map(_brief, arguments))})"
    return f"Not yet. It fails on {on}:\n    {tried}\n    {problem}" + (hint and f"\nHint: {hint}")


def expect(
    function: Any, *arguments: Any, gives: Any, on: str, hint: str, tolerance: float = TWO_DECIMALS
) -> None:
    """Try one case. A failure shows the input, the student's output and the hint, not ``gives``."""
    given = call(function, *arguments, on=on, hint=hint)
    if not same(given, gives, tolerance):
        raise NotYet(_failure(function, arguments, on, f"it gave {_brief(given)}", hint))


def find(number: str) -> Exercise:
    """Exercise ``"6.2"`` is in ``checks/06.py``, beside the notebook or else in the package."""
    name = Path("checks", f"{number.partition('.')[0].zfill(2)}.py")
    for path in filter(Path.exists, (name, shipped("notebooks") / name)):
        for value in runpy.run_path(str(path)).values():
            if isinstance(value, Exercise) and value.number == number:
                return value
    raise ValueError(f"There is no exercise {number!r} in {name}.")


def verdict(number: str, answer: Any, *context: Any) -> str:
    """What to tell the student. ``context`` is whatever else the check needs of the notebook."""
    check = find(number).check
    parts = answer.values() if isinstance(answer, dict) else answer
    if answer is ... or (isinstance(answer, list | tuple | dict) and any(p is ... for p in parts)):
        return UNANSWERED
    try:
        check(answer, *context)
    except NotYet as reason:
        return str(reason)
    except Exception as error:  # An answer of a kind that the check did not foresee.
        return f"Not yet. Trying your answer raised {type(error).__name__}: {error}"
    return CORRECT
