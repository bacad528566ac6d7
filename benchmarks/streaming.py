"""``tweetsent predict`` on a CSV of a million rows, against one of a hundred thousand."""

import csv
import os
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import tweetsent as ts
from benchmarks.record import megabytes, record


def measure(rows: int, folder: Path) -> dict[str, float]:
    texts = cycle(ts.load_semeval("twitter-2016test")["text"].tolist())
    with (source := folder / "in.csv").open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "text"])
        # A new word in each row, so that a cache without a bound would show.
        writer.writerows([row, f"{next(texts)} x{row}"] for row in range(rows))
    command = [
        sys.executable,
        "-m",
        "tweetsent",
        "predict",
        str(source),
        "--out",
        str(folder / "out.csv"),
    ]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        raise SystemExit("tweetsent predict failed.")
    return {"seconds": round(time.perf_counter() - started, 1), "peak MB": megabytes(usage)}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(rows, Path(folder)) for rows in (100_000, 1_000_000))
    ratios = {key: round(large[key] / small[key], 2) for key in small}
    record("streaming", {"100,000 rows": small, "1,000,000 rows": large, "ratio": ratios})


if __name__ == "__main__":
    main()
