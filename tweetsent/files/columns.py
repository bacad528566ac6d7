"""Find a table's header, and its text, label and id columns."""

import re

from tweetsent.data.benchmarks import POLARITIES
from tweetsent.files.rows import Row, TweetFileError, commonest, filled

Column = str | int | None
# Within a role, the first group that a header matches decides.
KNOWN_NAMES = {
    "text": ("text tweet tweettext fulltext", "tweets content rawcontent message sentence"),
    "label": ("label class sentiment polarity", "labels category emotion target subtaska"),
    "id": ("idstr", "id tweetid statusid"),
}
_RARER_TEXTS = ["data", "cleantext", "cleanedtext", "commenttext", "reviewtext", "sentimenttext"]
# A lone column's name is made of these, or joins one of them to other words, as in postBody.
_TEXT_WORDS = """text texts tweet content message messages sentences body comment comments post
    posts review reviews caption description document feedback reply response status title
    utterance data clean cleaned raw full original processed customer user texto texte"""
# A name such as gold_label is a label's, and one such as sentiment_score is not.
_LABEL_WORDS = {"label", "class", "sentiment", "polarity", "emotion", "stance", "annotation"}
_OTHER_WORDS = set("score confidence count id source p pred predicted model vader blob".split())
_UNNAMED = re.compile(r"0|x|V1|\w+_\w+")  # pandas' and R's own names, and any in snake case.
TITLE_ROWS = 20
_is_number = re.compile(r"\s*[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?\s*").fullmatch
_is_id = re.compile(r"[A-Z]*\d[\d.,eE+]*").fullmatch  # Also as a spreadsheet rounds it.
_is_time = re.compile(
    r"(?=.*\d:\d\d)(?=.*(\d{4}|/\d+/))([\d\W]|\b[A-Za-z]{1,4}\b|(?<=\d)[TZ]){,40}"
).fullmatch


def _key(name: str) -> str:
    """A column's name, without the case, spaces and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", name.casefold())


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _is_name(column: Column) -> bool:
    return isinstance(column, str) and not column.strip().isdecimal()


def has_name(cells: list[str], *roles: str) -> bool:
    keys = {_key(cell) for cell in cells if not cell.lstrip().startswith(("#", "@"))}
    return any(keys.intersection(group.split()) for role in roles for group in KNOWN_NAMES[role])


def names_a_text(cells: list[str], text: Column) -> bool:
    """Whether a row holds a usual name for the text column, or the name that was asked for."""
    named = _is_name(text) and _key(str(text)) in map(_key, cells)
    return named or (has_name(cells, "text") and not any(map(_is_number, cells)))


def heads_one_column(cell: str, text: Column, is_table: bool) -> bool | None:
    """Whether a first line is a lone column's name. None if it could as well be a tweet."""
    if names_a_text([cell := cell.strip()], text) or (is_table and _UNNAMED.fullmatch(cell)):
        return True
    if not re.fullmatch(r"\w+([ .-]\w+){0,2}" if is_table else r"\w+", cell) or _is_number(cell):
        return False
    known = _words(cell).intersection(_TEXT_WORDS.split())
    if known and (known == _words(cell) or " " not in cell):
        return True
    return None if is_table and (known or " " not in cell or cell.istitle()) else False


def _recurs(cells: list[str], below: list[Row]) -> bool:
    """Whether a cell turns up again in its own column, as a label would and a name would not."""
    ours = {(i, _key(c)) for i, c in enumerate(cells) if _key(c) and not has_name([c], "text")}
    return any(ours & {*enumerate(map(_key, row.cells))} for row in below if row.cells != cells)


def _is_header(cells: list[str], below: list[Row], asked: list[Column]) -> bool | None:
    """Whether a row is a header, though it holds no name that we know for a text."""
    is_unnamed = cells in (["", "0"], ["0", "1"])  # As pandas numbers columns.
    if is_unnamed or has_name(cells, "label", "id") or any(map(_is_name, asked)):
        return True
    is_data = (_is_number(c) or len(c.split()) > 3 or _key(c) in POLARITIES for c in cells)
    if any(is_data) or _recurs(cells, below):
        return False
    columns = zip(*(row.cells for row in below), strict=False)
    return any(all(map(_is_number, column)) for column in columns) or None


def find_header(head: list[Row], asked: list[Column], header: bool | None, is_table: bool) -> Row:
    """The header, which may be below a title. It has no cells if the table has none."""
    if head[0].line == 0 or header is False:
        return Row(0, []) if head[0].line else head[0]
    widths = {row.line: filled(row.cells) for row in head}
    width, widest = commonest(widths.values()), max(widths.values())
    starts = [(row.cells[0].isdecimal(), len(row.cells)) for row in head]
    if starts[0] == (False, widest - 1) and {*starts[1:]} == {(True, widest)}:
        return Row(head[0].line, ["", *head[0].cells])  # R gives no name to its row names.
    width = 1 if _key(head[0].cells[0]) == "text" else width  # That is no title, however short.
    wide = [row for row in head if len(row.cells) >= width and widths[row.line] >= min(width, 2)]
    named = [r for r in wide[:TITLE_ROWS] if names_a_text(r.cells, asked[0])]
    named = [r for r in named if has_name(r.cells, "label", "id") or not _recurs(r.cells, wide)]
    if widest == 1:
        named = [r for r in wide[:3] if heads_one_column(r.cells[0], asked[0], is_table)]
    # A title such as "Tweets" also names a text, but it is narrower than the header.
    row = max(named, key=lambda r: (widths[r.line], _key(r.cells[0]) != "tweets"), default=wide[0])
    for above in wide[: wide.index(row)]:
        if widths[above.line] >= max(width, 2) and _recurs(above.cells, wide):
            raise TweetFileError(f"line {above.line} looks like a tweet, but is above the header")
    if header is None and widths[row.line] == 1:
        header = heads_one_column(row.cells[0], asked[0], is_table) if row == head[0] else None
    elif header is None:
        header = bool(named) or _is_header(row.cells, wide[1:], asked)
    if header is None:
        raise TweetFileError(
            f"line {row.line}, {row.cells}, could be a header or a tweet. Say which with "
            "header=True or header=False in Python, or --header or --no-header on the command line"
        )
    return row if header else Row(0, [])


def distinct_names(cells: list[str], taken: list[str]) -> list[str]:
    """A name for every column: an empty one is numbered, and a repeated one gets a suffix."""
    names = dict.fromkeys(taken)
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)[len(taken) :]


class Columns:
    """A table's column names, with its first rows to judge them by."""

    def __init__(self, header: list[str], rows: list[Row], width: int) -> None:
        self.keys, self.names = list(map(_key, header)), distinct_names(header or [""] * width, [])
        self.values = [[v for row in rows if (v := row.cells[i].strip())] for i in range(width)]
        self._few = [i for i, v in enumerate(self.values) if len({*v}) < min(max(len(v), 4), 51)]

    def ask(self, problem: str, role: str) -> TweetFileError:
        examples = (f"  (such as {values[0][:40]!r})" if values else "" for values in self.values)
        listing = (f"\n  {i}  {name}{next(examples)}" for i, name in enumerate(self.names, 1))
        return TweetFileError(
            f"{problem}. Give the {role} column's name, or its number from 1, as {role}= in "
            f"Python or --{role} on the command line. The columns are:{''.join(listing)}"
        )

    def find(self, role: str, asked: Column = None, required: bool | None = False) -> int | None:
        """The position of the column asked for, or of the one that plainly has ``role``."""
        if asked is None:
            found = (self._by_name if self.keys or not self.names[1:] else self._by_content)(role)
        elif isinstance(asked, str) and asked.strip() in self.names:
            found = [self.names.index(asked.strip())]
        elif _is_name(asked):
            found = self._named([_key(str(asked)), _key(f"annotations.{asked}")])
        else:
            found = [i for i in range(len(self.names)) if i + 1 == int(asked)]
        if len(found) > 1 and role != "id":
            names = " and ".join(repr(self.names[i]) for i in found)
            raise self.ask(f"more than one column could hold the {role}: {names}", role)
        if not found and (required or asked is not None):
            unclear = f"it is not plain which column holds the {role}"
            raise self.ask(unclear if asked is None else f"no single column is {asked!r}", role)
        return found[0] if found else None

    def _named(self, keys: list[str]) -> list[int]:
        return [i for i, key in enumerate(self.keys) if key in keys]

    def _by_name(self, role: str) -> list[int]:
        first, second = (self._named(group.split()) for group in KNOWN_NAMES[role])
        if role == "text":  # Beside a cut text, an exporter's whole one is no rival.
            named = [i for i, key in enumerate(self.keys) if key] or [0]
            found = first or second or (self._named(_RARER_TEXTS) if named[1:] else named)
            return [i for i in found if self.names[i] not in ("full_text", "rawContent")] or found
        if role == "label":
            first = [i for i, n in enumerate(self.names) if n.startswith("annotations.")] or first
            words = {i: _words(self.names[i]) for i in self._few}
            second += [i for i, w in words.items() if w & _LABEL_WORDS and not w & _OTHER_WORDS]
        return first or sorted(set(second))

    def _by_content(self, role: str) -> list[int]:
        """Without a header: ids, then perhaps a label, and a text, as in the SemEval files."""
        columns = [(i, v) for i, v in enumerate(self.values) if v and not all(map(_is_time, v))]
        numbers = [(i, v) for i, v in columns if all(map(_is_id, v))]
        ids = [i for i, v in numbers if len(v[0]) > 3 or len(set(v)) > max(0.9 * len(v), 2)]
        wordy = [i for i, values in columns if 2 * sum(" " in v for v in values) > len(values)]
        others = [i for i, _ in columns if i not in ids + wordy]
        labels = others if len(others) == 1 else [i for i in others if i in self._few]
        return {"id": ids, "text": wordy, "label": labels}[role]
