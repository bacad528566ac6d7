import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tweetsent as ts
from tweetsent.files.rows import MAX_LINE_CHARACTERS, TweetFileError
from tweetsent.files.writing import write_rows

HEADER = ["id", "text", "label"]
ROWS = [
    ["570306133677760513", 'she said "wow", twice; really', "pos"],
    ["5.70306E+17", "NA", "neg"],
    ["5.70306E+17", "", "pos"],
    ["007", "two\nlines 😍", "neg"],
    ["", "=1+1 is null", "pos"],
]


def as_csv(rows, separator=",", ending="\n"):
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(), delimiter=separator).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + ending)
    return "".join(lines)


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="tweets.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ts.read_tweets(path, **options)

    return write_and_read


CLEAN = as_csv([HEADER, *ROWS])
SAVED_AS = {
    "clean.csv": CLEAN,
    "semicolons.csv": as_csv([HEADER, *ROWS], ";"),
    "tabs.tsv": as_csv([HEADER, *ROWS], "\t"),
    "tabs.txt": as_csv([HEADER, *ROWS], "\t", "\r\n"),
    "mark.CSV": "\ufeff" + CLEAN,
    "returns.csv": as_csv([HEADER, *ROWS], ending="\r"),
    "gaps.csv": as_csv([[], HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:], []]),
    "title.csv": as_csv([["My tweets, March"], ["Exported", "today", ""], [], HEADER, *ROWS]),
    "named.csv": "Tweets\n" + CLEAN,
    "named-and-padded.csv": "Tweets,,\n" + CLEAN,
    "named-and-dated.csv": "Content,March,\n" + CLEAN,
    "marks.csv": "\ufeff" + as_csv([HEADER, *ROWS[:2]]) + "\ufeff" + as_csv([HEADER, *ROWS[2:]]),
    "second-mark.csv": as_csv([HEADER, *ROWS[:2]])
    + as_csv([["\ufeffid", *HEADER[1:]], *ROWS[2:]], ending="\r\n"),
    "hint.csv": "sep=;\n" + as_csv([HEADER, *ROWS], ";"),
    "case.csv": as_csv([[" ID", "Text ", "LABEL"], *ROWS[:4], [*ROWS[4][:2], " Pos "]]),
    "trailing.csv": as_csv([[*row, ""] for row in [HEADER, *ROWS]]),
    "joined.csv": as_csv([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_clean_table(read, name):
    table = read(SAVED_AS[name], name)
    assert table.columns.tolist() == HEADER
    assert table.to_numpy().tolist() == ROWS


def test_workbooks_and_zips(tmp_path):
    book = openpyxl.Workbook()
    for row in [["A title"], [], HEADER, *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "one.xlsx")
    with zipfile.ZipFile(tmp_path / "one.csv.zip", "w") as archive:
        archive.writestr("one.csv", CLEAN)
    for name in ("one.xlsx", "one.csv.zip"):
        assert ts.read_tweets(tmp_path / name).to_numpy().tolist() == ROWS

    book.create_sheet("More").append(["text"])
    book.save(tmp_path / "two.xlsx")
    with pytest.raises(TweetFileError, match="'Sheet', 'More'"):
        ts.read_tweets(tmp_path / "two.xlsx")
    assert len(ts.read_tweets(tmp_path / "two.xlsx", sheet="sheet")) == len(ROWS)


def test_one_tweet_to_a_line(read):
    lines = ["good, really", '"unclosed, sadly', "null", "text"]
    assert read("\n\n".join(lines), "tweets.txt")["text"].tolist() == lines
    assert read("Tweet\nwell, fine\nok\n")["text"].tolist() == ["well, fine", "ok"]
    halves = [f"{word} day, {word}ly said" for word in "sad bad mad odd cold warm".split()]
    assert read("\n".join(halves), "tweets.txt")["text"].tolist() == halves


def test_an_empty_text_that_is_written_out_keeps_its_row(read):
    assert read('text\na\n""\n\nb\n')["text"].tolist() == ["a", "", "b"]
    assert read('{"text": ""}\n{"text": "b"}', "a.jsonl")["text"].tolist() == ["", "b"]


@pytest.mark.parametrize(
    "content",
    [
        'text\nok\n"one\ntwo"\n',
        'id,text,label\n1,a,1\n2,"open,0\n3,shut",1\n',
        'text,label,by\na,x,al\n"c,y,cy\nd",x,di\n',
        'user,text\nann,hi\nbo,"open it\ncy,more\ndi,shut it"\n',
        'user\ttext\nann\thi\nbo\t"open it\ncy\tshut it"\n',
        'user;text\rann;hi\rbo;"open; so\rcy;shut; so"\r',
        'text,label\na,neg\n"open,neg\nshut",pos\n',
    ],
)
def test_a_quoted_text_whose_lines_look_like_rows_is_reported(read, content):
    with pytest.warns(UserWarning, match="line 3 opens a quote that runs over several lines"):
        assert len(read(content)) == 2


@pytest.mark.filterwarnings("error")
def test_commas_in_prose_do_not_look_like_rows(read):
    assert len(read('text,label\na,x\n"well, fine\nyes, really",y\n')) == 2


@pytest.mark.parametrize("start", ["", "a", "ab"])
@pytest.mark.parametrize("name", ["lines.txt", "one-line.json"])
def test_utf_8_with_hardly_any_ascii(read, start, name):
    texts = [start + "今日は晴れ" * 50] * 200
    content = "\n".join(texts) if name == "lines.txt" else json.dumps(texts, ensure_ascii=False)
    assert read(content, name)["text"].tolist() == texts


def test_a_workbook_past_the_limit_is_refused_unread(tmp_path):
    openpyxl.Workbook().save(path := tmp_path / "big.xlsx")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
        archive.filelist[-1].file_size = 10**9  # Only the stated size is looked at.
    with pytest.raises(TweetFileError, match="over the limit of 1 GB"):
        ts.read_tweets(path)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "latin-1", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("plain_rows", [0, 3000])
def test_encodings_need_no_argument_wherever_the_first_accent_is(read, encoding, plain_rows):
    texts = ["plain words " * 9] * plain_rows + ["café £4", "señor"]
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    content = mark + as_csv([["text", "label"], *([text, "pos"] for text in texts)], "\t", "\r\n")
    assert read(content.encode(encoding), "saved.txt")["text"].tolist() == texts


def test_utf_16_whose_emoji_holds_the_byte_of_a_newline(read):
    texts = ["so glad 😊😊 today", "Ċ 😊"]
    assert read("\r\n".join(texts).encode("utf-16"), "out.txt")["text"].tolist() == texts


def test_only_asking_for_labels_needs_a_label_column(read):
    content = "text,topic,sentiment_score\na,x,1\nb,y,1\nc,x,0\n"
    assert read(content).columns.tolist() == ["id", "text", "topic", "sentiment_score"]
    with pytest.raises(TweetFileError, match=r"(?s)holds the label.*2  topic"):
        read(content, label=True)
    assert read(content.replace("topic", "gold_label"))["label"].tolist() == ["x", "y", "x"]


@pytest.mark.parametrize("name", ["clean_text", "Body", "Tweet Content", "postText", "0", "x"])
@pytest.mark.parametrize("index", [False, True])
def test_the_header_of_a_lone_column_is_not_a_tweet(read, name, index):
    texts = ["well; fine, then", "so; slow, today", "more; of, that"]
    assert read(pd.DataFrame({name: texts}).to_csv(index=index))["text"].tolist() == texts


@pytest.mark.parametrize("first", ["so slow", "wow!", "#text", "the text came late"])
def test_a_lone_column_with_no_header_keeps_its_first_tweet(read, first):
    assert read(f"{first}\nfine day\n")["text"].tolist() == [first, "fine day"]


@pytest.mark.parametrize("title", ["", "My tweets\n\n", "Tweets,\n"])
def test_a_file_with_few_labels(read, title):
    table = read(title + "text,label\n" + "no label yet,\n" * 600 + "fine day,pos\n")
    assert (len(table), table["label"].dropna().tolist()) == (601, ["pos"])


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("row_names", [True, False])
def test_what_r_writes(read, separator, row_names):
    rows = [['said \\"hi\\" \\m/', '"pos"'], ['two\nlines, \\"ok\\"', "NA"], ["oh :\\", '"neg"']]
    lines = [['"text"', '"label"']]
    lines += [[f'"{n}"'] * row_names + [f'"{t}"', label] for n, (t, label) in enumerate(rows, 1)]
    table = read("".join(separator.join(line) + "\n" for line in lines), "r.txt")
    assert table["text"].tolist() == ['said "hi" \\m/', 'two\nlines, "ok"', "oh :\\"]
    assert table["label"].fillna("-").tolist() == ["pos", "-", "neg"]


def test_labels_typed_beside_a_lone_column(read):
    table = read("text,\nso slow,neg\nfine day,pos\n", label=2)
    assert table[["text", "label"]].to_numpy().tolist() == [["so slow", "neg"], ["fine day", "pos"]]


@pytest.mark.parametrize("header", ['"tweet text" "label"\n', ""])
def test_r_with_a_space_in_a_name_or_with_no_names(read, header):
    table = read(header + '"1" "so slow" "neg"\n"2" "fine day" "pos"\n"3" "a b" "pos"\n', "r.txt")
    assert table.loc[0, ["text", "label"]].tolist() == ["so slow", "neg"]


def test_one_column_from_r(read):
    assert read('"x"\n"1" "so slow"\n"2" "ok"\n', "r.txt")["text"].tolist() == ["so slow", "ok"]


@given(st.lists(st.text("'=@-+ \t1a", max_size=4), min_size=1, max_size=6))
def test_our_own_predictions_give_the_texts_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "predictions.csv"
    write_rows(path, ["text", "prediction", "p_a"], ([text, "a", 1.0] for text in texts), False)
    assert ts.read_tweets(path)["text"].tolist() == texts


def test_apostrophes_stay_in_any_other_file(read):
    assert read("text,label\n'@shop' they said,pos\n")["text"][0] == "'@shop' they said"


PIECES = [*" ,;|\t\"'\n\\#a1😍={é", "\r\n", "\ra", "NA", "null", "text", "tweet", ",1\n", '\\"']
PIECES += ["\ufeff"]


@pytest.mark.filterwarnings("ignore:.*read as one tweet")
@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=1, max_size=6),
    st.sampled_from([["text"], ["text", "label"], ["label", "text"], ["id", "text", "label"]]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_whatever_pandas_wrote_comes_back(tmp_path_factory, texts, columns, quoting, sep, index):
    path = tmp_path_factory.getbasetemp() / "pandas.csv"
    table = pd.DataFrame({"id": 10**17, "text": texts, "label": 1})[columns]
    table.to_csv(path, sep=sep, quoting=quoting, index=index)
    assert ts.read_tweets(path)["text"].tolist() == texts


def test_a_mark_or_a_return_at_either_end_of_a_text_comes_back(read):
    texts = ["\ufeffso slow", "fine\r", "\r"]
    table = pd.DataFrame({"text": texts, "label": "x"})
    assert read(table.to_csv(index=False, lineterminator="\n"))["text"].tolist() == texts


def test_line_ends_that_change_within_a_file_are_not_text(read):
    assert read('id,text\n1,a b\r\n2,"c, d"\r\n3,e\n')["text"].tolist() == ["a b", "c, d", "e"]


def test_a_title_that_names_a_text_is_not_the_header(read):
    rows = "".join(f"{n},tweet number {n},pos\n" for n in range(9))
    for title in ("Tweets", "Tweets,,"):
        with pytest.raises(TweetFileError, match=r"(?s)holds the text.*2  body"):
            read(f"{title}\nid,body,label\n{rows}")


@pytest.mark.parametrize("header", ["", "id\tlabel\ttext\n"])
def test_an_unclosed_quote_in_a_tsv_keeps_the_next_row(read, header):
    rows = '11\tpositive\t"open it up\n12\tnegative\tshut it now"\n13\tneutral\tthe third\n'
    assert read(header + rows, "a.tsv")["text"].tolist() == [
        '"open it up',
        'shut it now"',
        "the third",
    ]


def test_columns_by_name_or_number_and_others_pass_through(read):
    content = "body,stars,text\nfine day,2,0012\nbad day,0,x\n"
    by_name, by_number = read(content, text="Body", label="stars"), read(content, text=1, label="2")
    pd.testing.assert_frame_equal(by_name, by_number)
    assert by_name.iloc[0].to_dict() == {
        "id": "1",
        "text": "fine day",
        "label": "2",
        "text_3": "0012",
    }


def test_a_space_after_every_comma(read):
    table = read('label, text\ncafé, "well, fine"\ncafe\u0301, ok\n')
    assert table[["text", "label"]].to_numpy().tolist() == [["well, fine", "café"], ["ok", "café"]]


def test_a_missing_label_keeps_its_row(read):
    labels = read("text,label\na,x\nb, \nc,None\nd,NA\ne,#N/A\n")["label"]
    assert labels.fillna("-").tolist() == ["x", "-", "None", "-", "-"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("text,label\nfine,pos\nwell, no,neg\nok,pos\n", "line 3 has 3 cell"),
        ("text,label\nfine,pos\nlonely\nok,pos\n", "line 3 has 1 cell"),
        ('text,label\nfine,pos\n"open,neg\nok,pos\n', "line 3 has a quote"),
        ('id,text,label\n1,a,pos\n2,"open,neg\n3,shut",pos\n4,b,neg\n', "line 3 opens a quote"),
        ('id,text,label\r1,a,neg\r2,"a, b,neg\r3,c, d",pos\r', "line 3 opens a quote"),
        ("a b,pos\ntext,label\nc d,pos\n", "line 1 looks like a tweet"),
        ("text,tweet,label\na,b,c\n", "more than one column"),
        ("id,body,label\n1,a b,c\n", r"(?s)holds the text.*2  body"),
        ("text,label,class\na,x,y\n", "the label: 'label' and 'class'"),
        ("text,target,label_gold\na,x,1\n", "the label: 'target' and 'label_gold'"),
        ("text,label_ann,label_bo\na,x,y\n", "the label: 'label_ann' and 'label_bo'"),
        ("1001,a b,1,app\n1002,c d,0,app\n1003,e f,1,bus\n", "'column_3' and 'column_4'"),
        ("Beitrag\nso slow today\n", "line 1.*could be a header"),
        ("meh,dull\nlove it,fun\nhate it,bad\n", "line 1.*could be a header"),
        ("text,label\n😍,pos\nok,pos\n".encode() + b"caf\xe9,pos\n", "line 4 is not utf-8"),
        ("text,label\na,b\n".encode("utf-16-le"), "line 1 is not utf-8 text. Give the encoding"),
        ("text,label\n" + "a" * MAX_LINE_CHARACTERS + ",x\n", "line 2 is over the limit"),
        ('{"text": "a"}\n{"text": \n', "line 2 is not a JSON object"),
        ('{"text": "a"}\n["b"]\n', "line 2 is not a JSON object"),
        ('[{"text": "a"},\n{"text": "b"},\n', "line 3 is not a JSON object"),
        ('{"text": "a", "Text": "b"}', "line 1 has keys that differ only in case"),
        ("".join(f'{{"text": "a", "k{n}": 1}}\n' for n in range(2000)), "limit of 2,000"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_an_unclear_file_names_its_cause(read, content, message):
    with pytest.raises(TweetFileError, match=message):
        read(content)


def test_options_settle_what_is_unclear(read):
    assert read("text,label\nда,pos\n".encode("cp1251"), encoding="cp1251")["text"][0] == "да"
    assert len(read("meh,dull\nlove it,fun\n", text=1, label=2, header=False)) == 2
    assert "label" not in read("text,label,class\na,x,y\n", label=False)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.zip", "a.csv.xz", "a.xlsx", "a.parquet"])
def test_a_damaged_container_is_refused(read, name):
    with pytest.raises(TweetFileError, match=name):
        read(b"not what its name says", name)


@pytest.mark.filterwarnings("ignore:.*read as one tweet")
@given(
    st.lists(st.text(" ab,;|\"'\n😍", max_size=12), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_texts_survive_a_round_trip(tmp_path_factory, texts, separator, ending):
    rows = [[str(number), text, "pos"] for number, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(as_csv([HEADER, *rows], separator, ending).encode())
    assert ts.read_tweets(path).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    "when", ["Mon May 11 03:17:40 UTC 2009", "2020-01-05T09:30:00.000Z", "5/1/20 9:30 PM"]
)
def test_without_a_header_a_time_is_not_taken_for_the_text(tmp_path, when):
    (path := tmp_path / "a.csv").write_text(
        f"1001,{when},see you at 9:30,pos\n1002,{when},so late,neg\n"
    )
    tweets = ts.read_tweets(path)
    assert tweets["text"].tolist() == ["see you at 9:30", "so late"]
    assert tweets["label"].tolist() == ["pos", "neg"]


SENTIMENT140 = {}, {"0": 177, "2": 139, "4": 182}


@pytest.mark.parametrize(
    ("name", "options", "counts"),
    [
        ("davidson.csv", {}, {"0": 1430, "1": 19190, "2": 4163}),
        (
            "sanders.csv",
            {},
            {"neutral": 2333, "irrelevant": 1689, "negative": 572, "positive": 519},
        ),
        ("sentiment140-test.csv", *SENTIMENT140),
        ("sentiment140-test-resaved.csv", *SENTIMENT140),
    ],
)
@pytest.mark.filterwarnings("error")
def test_real_users_files(real_data, name, options, counts):
    table = ts.read_tweets(real_data / "user-files" / name, **options)
    assert table["label"].value_counts(dropna=False).to_dict() == counts


def test_the_benchmarks_layouts(real_data):
    for path in (real_data / "semeval").iterdir():
        expected = ts.load_semeval(path.name.removesuffix("-A.tsv"))[["text", "label"]]
        pd.testing.assert_frame_equal(ts.read_tweets(path)[["text", "label"]], expected)
    olid = ts.read_tweets(real_data / "olid/olid-training-v1.0.tsv", label="subtask_b")
    assert (
        olid.dropna().iloc[:, :3].to_numpy().tolist()
        == ts.load_olid("b", "train").to_numpy().tolist()
    )
    assert len(ts.read_tweets(real_data / "unlabelled/tweeteval-emotion-train.txt")) == 3257
