"""Real signals, sent to a command's process group as a terminal sends them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
import pytest

from tweetsent.data.downloads import SAMPLE_FOLDER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches processes through /proc")

SUPPORT = [SAMPLE_FOLDER / "support-tweets.csv", "--label", "topic"]
LINE = "tweetsent: interrupted.\n"


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def has_loaded(process, library):
    return library in Path(f"/proc/{process.pid}/maps").read_text()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


class Command:
    """``tweetsent``, with a working folder and a temporary folder of its own."""

    def __init__(self, folder):
        self.work, self.temporary, self.children = folder / "w", folder / "t", []
        self.work.mkdir()
        self.temporary.mkdir()

    def start(self, *arguments, prelude=""):
        code = f"{prelude}\nfrom tweetsent.cli import main\nraise SystemExit(main())"
        self.process = psutil.Popen(
            [sys.executable, "-c", code, *map(str, arguments)],
            cwd=self.work,
            env=os.environ | {"TMPDIR": str(self.temporary)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def when(self, condition):
        wait_for(lambda: self.process.poll() is not None or condition())
        assert self.process.poll() is None, self.process.stderr.read()

    def interrupt(self, number=signal.SIGINT):
        self.children = self.process.children(recursive=True)
        os.killpg(self.process.pid, number)
        os.killpg(self.process.pid, number)  # People press it twice.
        return self.ended(number)

    def ended(self, number=signal.SIGINT):
        """Standard error, after checking that nothing is left."""
        output, errors = self.process.communicate(timeout=60)
        assert (self.process.returncode, output) == (128 + number, ""), errors
        wait_for(lambda: not any(map(is_alive, self.children)))
        assert list(self.temporary.iterdir()) == []
        assert list(Path("/dev/shm").glob(f"*[-_]{self.process.pid}[-_]*")) == []
        return errors

    def files(self):
        return sorted(path.name for path in self.work.rglob("*") if not path.is_dir())


@pytest.fixture
def command(tmp_path_factory):
    command = Command(tmp_path_factory.mktemp("i"))  # A socket's path must be short.
    yield command
    for process in (command.process, *command.children):
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.mark.parametrize("library", ["_multiarray_umath", "libtensorflow"])
def test_during_the_imports(command, library):
    model = Path(__file__).parent / "fixtures" / "format-1.tweetsent"  # It needs TensorFlow.
    command.start("predict", SUPPORT[0], "--model", model, "--out", "sorted.csv")
    command.when(lambda: has_loaded(command.process, library))
    assert (command.interrupt(), command.files()) == (LINE, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_while_waiting_for_standard_input(command, number):
    command.start("train", "-", "--out", "model")
    command.when(lambda: any(command.temporary.glob("*/*/input")))
    assert (command.interrupt(number), command.files()) == (LINE, [])


def test_while_training(command):
    command.start("train", *SUPPORT, "--out", "model")
    assert command.process.stderr.readline().startswith("Training on")
    time.sleep(0.5)
    assert command.interrupt().endswith(LINE) and command.files() == []


def test_while_predictions_are_written_the_old_file_is_kept(command):
    (command.work / "in.txt").write_text("what a day\n" * 200_000)
    (command.work / "out.csv").write_text("old")
    command.start("predict", "in.txt", "--out", "out.csv")
    command.when(lambda: len(command.files()) == 3)
    assert (command.interrupt(), command.files()) == (LINE, ["in.txt", "out.csv"])
    assert (command.work / "out.csv").read_text() == "old"


def test_while_the_course_is_copied(command):
    prelude = "import pathlib, signal; pathlib.Path.write_bytes = lambda *_: signal.raise_signal(2)"
    command.start("notebooks", "course", prelude=prelude)
    assert (command.ended(), command.files()) == (LINE, [])


def test_while_a_table_is_redrawn(command):
    prelude = """
import signal, pandas
write = pandas.DataFrame.to_csv
def in_halves(table, path, **options):
    path.write_text("half")
    signal.raise_signal(2)
    write(table, path, **options)
pandas.DataFrame.to_csv = in_halves
"""
    command.start("redraw", "--profile", "sample", prelude=prelude)
    assert command.ended() == LINE
    assert not any(path.read_text() == "half" for path in command.work.rglob("*.csv"))


@pytest.mark.parametrize("moment", ["starting", "writing"])
def test_a_notebook_leaves_no_kernel_socket_or_draft(command, tmp_path, moment):
    source = """
import pathlib, time
from tweetsent.atomic import replacing
with replacing(pathlib.Path("figure.png")):
    time.sleep(600)
"""
    path = tmp_path / "01.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
    prelude = f"""
import pathlib
from tweetsent.course import notebooks
notebooks.find = lambda *_: [pathlib.Path({str(path)!r})]
"""
    command.start("reproduce", "--profile", "sample", prelude=prelude)
    if moment == "starting":
        command.when(lambda: any(command.temporary.rglob("k.json")) and command.process.children())
    else:
        command.when(command.files)
        assert any(each.is_socket() for each in command.temporary.rglob("*"))
    assert (command.interrupt(), command.files()) == (f"01.ipynb ... {LINE}", [])
    assert command.children


def test_two_jobs_leave_no_worker_or_semaphore(command):
    def workers():
        with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            named = (c for c in command.process.children() if "--process-name" in c.cmdline())
            return sum(has_loaded(child, "_multiarray_umath") for child in named)

    command.start("run", "--profile", "sample", "--jobs", 2)
    command.when(lambda: workers() == 2)
    assert (command.interrupt(), command.files()) == (LINE, [])


def test_a_signal_that_the_caller_ignores_stays_ignored(command):
    nohup = "import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    command.start("predict", "-", prelude=nohup)
    command.when(lambda: any(command.temporary.glob("*/*/input")))
    os.killpg(command.process.pid, signal.SIGHUP)
    assert command.interrupt(signal.SIGTERM) == LINE
