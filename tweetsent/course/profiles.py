"""How much of the course to run, and where the results go."""

from dataclasses import dataclass
from pathlib import Path

from tweetsent.data.downloads import SAMPLE_FOLDER
from tweetsent.features.vectors import DEFAULT_VECTORS

PACKAGE = Path(__file__).parents[1]
KEPT = "Kept your own"  # How a cell tells the command that runs it that it spared a reader's file.


@dataclass(frozen=True)
class Profile:
    name: str
    sample: bool  # Whether it runs on the bundled, model-written sample.
    seeds: int
    folder: str  # Holds its figures/ and notebooks/, relative to where the course is run.

    @property
    def vectors(self) -> str:
        return str(SAMPLE_FOLDER / "vectors.txt") if self.sample else DEFAULT_VECTORS


PROFILES = {
    "sample": Profile("sample", sample=True, seeds=1, folder="runs/sample"),
    "quick": Profile("quick", sample=False, seeds=1, folder="runs/quick"),
    "paper": Profile("paper", sample=False, seeds=5, folder="."),
}


def get_profile(name: str) -> Profile:
    if name not in PROFILES:
        raise ValueError(f"Unknown profile {name!r}. Choose from: {', '.join(PROFILES)}.")
    return PROFILES[name]


def shipped(folder: str) -> Path:
    """``notebooks``, ``figures`` or ``docs``: inside a wheel, or at the top of a checkout."""
    in_wheel = PACKAGE / f"_{folder}"
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent / folder


def default_root(profile: Profile, notebooks: Path) -> Path:
    """Where the notebooks in a folder write: beside it if it is called ``notebooks``, or in it."""
    return (notebooks.parent if notebooks.name == "notebooks" else notebooks) / profile.folder
