"""The ``tweetsent`` command. It imports nothing heavy until a command runs."""

import argparse
import gc
import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from tweetsent import __version__
from tweetsent.cli.interrupts import stop_cleanly_on_signals

# What `train --system` offers: a public class, and the options of `train` that are passed on to it.
SYSTEMS: dict[str, tuple[str, list[str]]] = {
    "tweetclassifier": ("TweetClassifier", []),
    "mdsent": ("MDSENT", ["vectors"]),
    "deepanalyzer": ("DeepAnalyzer", ["vectors"]),
    "transformer": ("TransformerClassifier", ["checkpoint", "spell_out"]),
}


def _add_file_options(parser: argparse.ArgumentParser, labelled: bool) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("file", metavar="FILE", help="CSV, TSV, JSON, Parquet, xlsx or lines; - for standard input")
    add("--text", metavar="COLUMN", help="the text column's name, or its number from 1")
    if labelled:
        add("--label", metavar="COLUMN", help="the label column's name, or its number from 1")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is a header")
    add("--separator", help="a character, 'tab', or 'none' for one tweet to a line")
    add("--encoding", help="needed only if it is not UTF-8, UTF-16, cp1252 or Latin-1")
    add("--sheet", help="the sheet of a workbook that has several")


def _add_profile_options(parser: argparse.ArgumentParser, default: str) -> None:
    add = parser.add_argument
    add(
        "--profile",
        choices=["sample", "quick", "paper"],
        default=default,
        help=f"default: {default}",
    )
    add("--out", type=Path, metavar="DIR", help="default: runs/PROFILE, or here for paper")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tweetsent", description="Classify tweets, and run the course."
    )
    parser.add_argument("--version", action="version", version=f"tweetsent {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(module=module)
        return added

    train = command("train", "train", "learn the labels of a file, and save the model")
    _add_file_options(train, labelled=True)
    train.add_argument("--out", type=Path, required=True, metavar="MODEL")
    train.add_argument("--system", type=str.lower, choices=SYSTEMS, default="tweetclassifier")
    train.add_argument("--vectors", help="a GloVe or word2vec file, for mdsent or deepanalyzer")
    checkpoint = "a Hugging Face name or a folder, for transformer"
    train.add_argument("--checkpoint", metavar="NAME_OR_FOLDER", help=checkpoint)
    spell_out = "hashtags and emoji as words, for transformer (default: yes)"
    train.add_argument("--spell-out", action=argparse.BooleanOptionalAction, help=spell_out)
    train.add_argument("--seed", type=int, default=0)

    evaluate = command("evaluate", "evaluate", "score a model on a labelled file")
    predict = command("predict", "predict", "add a prediction and probabilities to each row")
    shares = command("shares", "shares", "estimate each class's share, corrected by a few labels")
    for each in (evaluate, predict, shares):
        _add_file_options(each, labelled=each is not predict)
        models = "sentiment (the default), offensive, or a saved model"
        each.add_argument("--model", default="sentiment", metavar="NAME_OR_PATH", help=models)
    matrix = "save the confusion matrix as .png, .pdf, .svg or .csv"
    evaluate.add_argument("--confusion", type=Path, metavar="FILE", help=matrix)
    predict.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    predict.add_argument("--format", choices=["csv", "jsonl"], help="default: by --out's ending")
    sample = "a random sample of FILE that the model was not trained on (default: FILE's labels)"
    shares.add_argument("--labelled", metavar="FILE", help=sample)
    shares.add_argument("--by", metavar="COLUMN", help="give shares for each of its values")
    periods = ["day", "week", "month", "quarter", "year"]
    shares.add_argument("--period", choices=periods, help="group the dates of --by")
    shares.add_argument("--out", type=Path, metavar="FILE", help="also save the table as .csv")

    reproduce = command("reproduce", "course", "run the notebooks, making the figures and tables")
    _add_profile_options(reproduce, "quick")
    command("notebooks", "course", "copy the course").add_argument(
        "folder", type=Path, metavar="DIR"
    )
    run = command("run", "course", "train experiments and keep their records, without notebooks")
    _add_profile_options(run, "quick")
    run.add_argument("names", nargs="*", metavar="EXPERIMENT", help="default: all")
    run.add_argument("--jobs", type=int, default=1, help="how many runs to train at once")
    redraw = command("redraw", "course", "run the notebooks' figure cells, training nothing")
    _add_profile_options(redraw, "paper")
    copy = "your copy of the course (default: the one here, or else the shipped one)"
    redraw.add_argument("folder", nargs="?", type=Path, metavar="COURSE", help=copy)
    for each in (reproduce, redraw):
        each.add_argument("--only", nargs="+", default=[], metavar="NN", help="notebook numbers")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # A program that calls this keeps its own signals.
        stop_cleanly_on_signals()
    arguments = build_parser().parse_args(argv)
    if argv is None and arguments.module != "course":  # Those build many networks, and drop them.
        gc.set_threshold(100_000)  # Or it would search for garbage all through the imports.
    module = importlib.import_module(f"tweetsent.cli.{arguments.module}")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            getattr(module, arguments.command)(arguments)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ImportError, OSError, ValueError) as error:  # The first names an extra to install.
        print(f"tweetsent: {error}", file=sys.stderr)
        return 1
    return 0
