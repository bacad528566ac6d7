"""``tweetsent reproduce``, ``notebooks``, ``run`` and ``redraw``.

Only the last two import the runner, which loads TensorFlow.
"""

import sys
from argparse import Namespace
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path

from tweetsent.cli.interrupts import holding_workers_messages
from tweetsent.course import notebooks as course
from tweetsent.course.profiles import Profile, default_root, get_profile


def _profile_and_root(arguments: Namespace) -> tuple[Profile, Path]:
    profile = get_profile(arguments.profile)
    return profile, arguments.out or Path(profile.folder)


def reproduce(arguments: Namespace) -> None:
    profile, root = _profile_and_root(arguments)
    course.reproduce(profile, root, arguments.only)
    print(f"Notebooks: {root / 'notebooks'}\nFigures and tables: {root / 'figures'}")


def notebooks(arguments: Namespace) -> None:
    course.copy_to(arguments.folder)
    print(f"The course is in {arguments.folder}. Open it with: jupyter lab {arguments.folder}")


def run(arguments: Namespace) -> None:
    from tweetsent.course.catalogue import EXPERIMENTS
    from tweetsent.course.runner import Runner
    from tweetsent.course.tables import write_results

    if unknown := sorted(set(arguments.names) - set(EXPERIMENTS)):
        raise ValueError(f"Unknown experiments {unknown}. Choose from: {', '.join(EXPERIMENTS)}.")
    names = arguments.names or list(EXPERIMENTS)
    if not arguments.names and find_spec("tokenizers") is None:
        print("Leaving out the transformers, which need the `transformer` extra.", file=sys.stderr)
        names = [name for name in names if EXPERIMENTS[name].system != "transformer"]
    runner = Runner(*_profile_and_root(arguments))
    with nullcontext() if arguments.jobs == 1 else holding_workers_messages():
        runner.run_all(names, arguments.jobs)
    write_results(runner)


def redraw(arguments: Namespace) -> None:
    from tweetsent.course.session import Course
    from tweetsent.course.tables import write_results

    profile, folder = get_profile(arguments.profile), arguments.folder or course.own_copy()
    root = arguments.out or default_root(profile, folder or Path.cwd())
    course.find(arguments.only, folder)  # A mistyped folder is refused before anything is written.
    write_results(Course(profile, root, train=False))
    if failures := course.redraw(profile, root, folder, arguments.only):
        raise ValueError(f"{failures} of the figures and tables could not be redrawn.")
    print(f"Figures and tables: {root / 'figures'}")
