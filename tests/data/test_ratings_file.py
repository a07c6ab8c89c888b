import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from core.capacity import Capacity
from core.data.ratings_file import read_ratings
from core.data.tables.questions import AmbiguousInput
from core.errors import InputError

NAMED = [
    ("Inès", "Ça ira, ça ira", 4.5),
    ("Inès", "Us", 3.0),
    ("Jörg", "Us", 2.0),
    ("Jörg", "Time", 1.5),
    ("Kim", "Ça ira, ça ira", 5.0),
    ("Kim", "Time", 4.0),
]
NUMBERED = [("1", "1", 4.5), ("1", "2", 3), ("2", "2", 2), ("2", "3", 1.5), ("3", "1", 5)]
LONG = pd.DataFrame(NAMED, columns=["user", "item", "rating"])
WIDE = LONG.pivot(index="user", columns="item", values="rating").rename_axis(index=None)
GRID = np.array([[4.5, 3, np.nan], [np.nan, 2, 1.5], [5, np.nan, np.nan]])
CSV = LONG.to_csv(index=False)


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_ratings(io.BytesIO(data), **options)


def triples(ratings):
    columns = ratings.users[ratings.rows], ratings.items[ratings.cols], ratings.values
    return sorted(zip(*columns, strict=True))


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def lines(pattern, rows=NUMBERED):
    return "".join(pattern.format(*row) + "\n" for row in rows)


def sparse():
    return scipy.sparse.csc_array(np.nan_to_num(GRID))


SAME_AS_NAMED = {
    "clean": CSV,
    "no header": LONG.to_csv(index=False, header=False),
    "tabs": LONG.to_csv(index=False, sep="\t"),
    "bars": LONG.to_csv(index=False, sep="|"),
    "spaces": LONG.to_csv(index=False, sep=" "),
    "spaces and decimal commas": LONG.to_csv(index=False, sep=" ", decimal=","),
    "colons": lines("{}::{}::{}", NAMED),
    "european": LONG.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
    "quoted decimal commas": LONG.to_csv(index=False, decimal=","),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "cr": CSV.replace("\n", "\r"),
    "crlf": CSV.replace("\n", "\r\n"),
    "decomposed accent": CSV.replace("è", "e\N{COMBINING GRAVE ACCENT}", 1),
    "title": "Club night\n\n" + CSV,
    "export details": "Saved by,Kim\nRows,6\n,,\n" + CSV,
    "comment": "# user, item, rating\n" + LONG.to_csv(index=False, header=False),
    "code fence": f"```csv\n{CSV}```\n",
    "separator line": "sep=;\n" + LONG.to_csv(index=False, sep=";"),
    "empty rows": CSV.replace("\n", "\n\n  \n,,\n"),
    "trailing separators": CSV.replace("\n", ",\n"),
    "spaces after commas": lines('{}, "{}", {}', NAMED),
    "totals": CSV + "Total,,20\n",
    "reordered": LONG.iloc[:, ::-1].to_csv(index=False, header=["Stars", "movie_id", "User ID"]),
    "unknown names": LONG.to_csv(index=False, header=["wer", "was", "wie gut"]),
    "extra columns": LONG.assign(age=30, remark="ok").to_csv(),
    "optional last cell": CSV.replace("rating", "rating,remark").replace("3.0", "3.0,fine"),
    "r long": LONG.to_csv(sep=" ", index_label=False),
    "wide": WIDE.to_csv(),
    **{f"wide with {mark}": WIDE.to_csv(na_rep=mark) for mark in ("?", "NA", "-")},
    "wide with short rows": WIDE.to_csv().replace(",\n", "\n"),
    "wide with averages": WIDE.assign(Average=WIDE.mean(axis=1)).to_csv(),
    "wide over totals and averages": pd.concat([WIDE, WIDE.agg(["sum", "mean"])]).to_csv(),
    "wide over totals and a note": WIDE.to_csv() + "Total,5.5,5,9.5\n\nSource: the club\n",
    "r wide": WIDE.to_csv(sep=" ", na_rep="NA", index_label=False),
    "form": WIDE.reset_index(names="Your name")
    .assign(Timestamp="2025/03/01 9:15:00 AM", Comments=["", "fun", ""])
    .set_index("Timestamp")
    .to_csv(),
    "xlsx": saved(lambda file: LONG.to_excel(file, index=False, startrow=2, startcol=1)),
    # Under a title. Its last row repeats a pair with an earlier date, so does not count.
    "xls": Path(__file__).with_name("ratings.xls").read_bytes(),
    "ods": saved(lambda file: WIDE.to_excel(file, engine="odf")),
    "parquet": saved(LONG.to_parquet),
    "wide parquet": saved(WIDE.to_parquet),
    "gz": gzip.compress(CSV.encode()),
    "zip": zipped({"README.txt": "Hello", "__MACOSX/._mine.csv": "x", "mine.csv": CSV}),
}

SAME_AS_NUMBERED = {
    "commas": lines("{},{},{}"),
    "timestamps": lines("{}\t{}\t{}\t881250949"),
    "aligned": lines("  {}   {} {:5} "),
    "spaces and decimal commas": lines("{} {} {}").replace(".", ","),
    "bare grid": "4.5,3,\n,2,1.5\n5,,\n",
    "pivot": "userId,1,2,3\n1,4.5,3,\n2,,2,1.5\n3,5,,\n",
    "netflix": "1:\n1,4.5,2005-09-06\n3,5,2005-05-13\n2:\n1,3,2004-01-01\n2,2,2004-01-02\n"
    "3:\n2,1.5,2003-02-02\n",
    "long npy": saved(lambda file: np.save(file, np.array(NUMBERED, float))),
    "wide npy": saved(lambda file: np.save(file, GRID)),
    "matrix market": saved(lambda file: scipy.io.mmwrite(file, sparse())),
    "dense mat": saved(lambda file: scipy.io.savemat(file, {"R": GRID, "n": 3})),
    "sparse mat": saved(lambda file: scipy.io.savemat(file, {"R": sparse()})),
}


@pytest.mark.parametrize("form", SAME_AS_NAMED)
def test_every_form_gives_the_same_named_ratings(form):
    assert triples(read(SAME_AS_NAMED[form])) == sorted(NAMED)


@pytest.mark.parametrize("form", SAME_AS_NUMBERED)
def test_every_form_gives_the_same_numbered_ratings(form):
    assert triples(read(SAME_AS_NUMBERED[form])) == NUMBERED


def test_a_path_is_read_by_content_and_an_upload_twice(tmp_path):
    path = tmp_path / "ratings.xlsx"
    path.write_bytes(CSV.encode())
    upload = io.BytesIO(CSV.encode())
    for source in (path, str(path), upload, upload):
        assert triples(read_ratings(source)) == sorted(NAMED)
    with pytest.raises(InputError, match="Cannot read"):
        read_ratings(tmp_path / "absent.csv")


def test_ids_are_text_and_zero_is_a_rating():
    ratings = read("user,item,rating\nNA,01,0\nNA,1,2\nnull,01,0\n")
    assert triples(ratings) == [("NA", "01", 0), ("NA", "1", 2), ("null", "01", 0)]


@pytest.mark.parametrize("name", ["\N{MINUS SIGN}1", "µ", "№ 5", "千", "Ж"])
def test_one_unusual_letter_does_not_hide_utf8(name):
    assert list(read(f"user,item,rating\na,{name},1\n").items) == [name]


def test_another_encoding_can_be_named():
    data = "user,item,rating\nЖеня,x,1\n".encode("cp1251")
    assert list(read(data, encoding="cp1251").users) == ["Женя"]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Женя", "Ольга", "Сталкер"]),
        ("cp1253", ["Γιώργος", "Μαρία", "Ελένη"]),
        ("shift_jis", ["太郎", "七人の侍", "東京物語"]),
        ("gbk", ["张伟", "霸王别姬", "英雄"]),
    ],
)
def test_another_alphabet_is_not_taken_for_western_text(encoding, names):
    data = lines("{},{},3", [(user, item) for user in names for item in names]).encode(encoding)
    with pytest.raises(InputError, match="Set encoding"):
        read(data)
    assert list(read(data, encoding=encoding).users) == names


@pytest.mark.parametrize("name", ["Þór", "Crème brûlée", "“Œuvre”", "£5", "½", "Coração", "m²"])
@pytest.mark.parametrize("count", [1, 30])
def test_western_text_needs_no_option(name, count):
    data = lines("{},{},3", [(name, f"x{item}") for item in range(count)]).encode("cp1252")
    assert list(read(data).users) == [name]


@pytest.mark.parametrize("blank", ["99", ""])
def test_a_first_column_that_counts_the_ratings_is_no_item(blank):
    rng = np.random.default_rng(0)
    jokes = pd.DataFrame(rng.uniform(-10, 10, (20, 100)).round(2)).mask(rng.random((20, 100)) < 0.4)
    counted = pd.concat([jokes.count(axis=1), jokes], axis=1)
    text = counted.to_csv(index=False, header=False, na_rep=blank)
    if blank:
        with pytest.raises(AmbiguousInput, match="Set missing=99"):
            read(text)
    ratings = read(text, missing=99)
    assert (ratings.shape, ratings.report.ignored) == ((20, 100), ("1",))
    assert np.array_equal(ratings.values, jokes.stack().dropna())


def test_a_first_item_that_matches_the_counts_by_chance_is_kept():
    assert read(",a,b,c\nann,2,4,5\nbob,1,,3\n").shape == (2, 3)


def test_the_report_says_what_was_done():
    text = "ts,film,user,score,mood\n20,x,a,5,ok\n10,x,a,1,ok\n30,y,a,,ok\n40,y,b,2,ok\n"
    ratings = read(text)
    assert triples(ratings) == [("a", "x", 5), ("b", "y", 2)]
    assert ratings.report.columns == ("ts", "film", "user", "score", "mood")
    assert ratings.report.sentences() == [
        "Read a row for each rating: users in column 'user', items in column 'film' "
        "and ratings in column 'score'.",
        "Columns not used: 'mood'.",
        "Dropped 1 repeated rating; the latest by column 'ts' counts.",
        "Skipped 1 row with no rating.",
    ]
    assert triples(read(text, time=False)) == [("a", "x", 1), ("b", "y", 2)]


def test_columns_are_chosen_by_name_or_position():
    swapped = sorted((item, user, value) for user, item, value in NAMED)
    assert triples(read(CSV, user="ITEM", item=1)) == swapped
    with pytest.raises(InputError, match="no column 'stars'; there are 'user', 'item'"):
        read(CSV, rating="stars")


def test_a_mark_book_is_wide_although_a_column_is_called_grade():
    ratings = read("Student,Quiz,Essay,Grade\nann,3,4,4\nbob,2,5,3\ncy,1,1,1\n")
    assert list(ratings.items) == ["Quiz", "Essay", "Grade"]


def test_a_single_line_is_a_rating():
    assert triples(read("ann,Up,5")) == [("ann", "Up", 5)]


def test_users_with_one_rating_each_are_long():
    assert read(lines("{0},{1},3", [(user, user % 7) for user in range(5, 55)])).shape == (50, 7)


@pytest.mark.parametrize(
    ("content", "option", "answer", "total"),
    [
        (WIDE.fillna(0).to_csv(), "missing", 0, 20),
        (WIDE.fillna(-1).to_csv(), "missing", "none", 17),
        ((WIDE - 3).fillna(99).to_csv(), "missing", 99, 2),
        ("ann,4,5\nbob,3,1\n", "layout", "wide", 13),
        ("1,1,5,1\n1,2,3,2\n2,1,4,3\n", "layout", "wide", 26),
        ("a,x,5,10\na,y,3,20\nb,x,4,30\nb,y,1,5\n", "rating", "3", 13),
        ('user,item,rating\na,x,"1,250"\n', "decimal", ".", 1250),
        (zipped({"a.csv": CSV, "b.csv": "u,i,r\na,x,1\n"}), "part", "b.csv", 1),
        ("user,item,rating,date\na,x,1,01/02/2024\na,x,5,02/01/2024\n", "time", False, 5),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isalpha() else "",
)
def test_an_ambiguous_file_names_the_option_that_settles_it(content, option, answer, total):
    with pytest.raises(AmbiguousInput, match=f"([Ss]et|or) {option}"):
        read(content)
    assert read(content, **{option: answer}).values.sum() == total


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,item,rating\na,x,5\na,y,good\nb,x,1\n", "Line 3, column 'rating': 'good'"),
        ('Title\n\nuser,item,rating\na,"x\ny",5\n\n \nb,x,1\na,y,inf\n', "Line 9, .*'inf'"),
        ("a,x,good\na,y,4\nb,x,1\n", "Line 1, column 3: 'good'"),
        (",x,y,z\nann,1,2,\nbob,,two,3\ncy,1,2,3\n", "Line 3, column 'y': 'two'"),
        ("user,item,rating\na,x,5\n,y,4\n", "Line 3, .* no user"),
        ("user,item,rating\na,x,5\nb,x,4,5\nb,y,1\n", "Line 3 has 4 cells where 3"),
        ("user,item,rating\na,x,4,5\na,y,3,5\n", "Line 2 has 4 cells where 3"),
        (CSV + "a,x,1\n" * 200 + "b,x,4,5\n", "Line 208 has 4 cells where 3"),
        ('user,item,rating\na,x,5\na,"y,4\nb,x,1\n', "Line 3 has a quotation mark"),
        ('rating,user,item\n5,a,x\n4,a,"y\n1,b,x\n', "Line 3 has a quotation mark"),
        ("1 1 4\n1 2\n2 1 3\n2 2 1\n", "Line 2 has 2 cells where 3"),
        ("user,rating\na,5\nb,3\n", "need a user, an item and a rating"),
        ("Name,A,B,C\nann,good,,bad\nbob,,fair,\n", "ratings, which must be numbers"),
        ("user,item,rating\n", "header but no rows"),
        ("user,item,rating\na,x,\n", "no ratings"),
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("%PDF-1.7\n", "Save it as CSV"),
        ('[{"user": 1, "item": 2, "rating": 3}]', "Save it as CSV"),
        (bytes(range(256)), "no known kind of table"),
        (gzip.compress(CSV.encode())[:-12], "damaged"),
        (zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "Unpack it first"),
        (SAME_AS_NAMED["xlsx"][:900], "damaged"),
        (saved(lambda file: np.save(file, np.ones((2, 2, 2)))), "not a matrix"),
    ],
    ids=lambda value: "",
)
def test_bad_input_gets_one_line_that_names_the_cause(content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "files",
    [
        {
            "ml/ratings.csv": "userId,movieId,rating\n1,7,4\n",
            "ml/movies.csv": 'movieId,title,genres\n7,"""Léo"", Le",A|B\n8,Up,A|B\n',
            "ml/tags.csv": "userId,movieId,tag\n",
        },
        {"ratings.dat": "1::7::4::978300760\n", "movies.dat": '7::"Léo", Le::A|B\n8::Up::A|B\n'},
    ],
)
def test_a_movielens_zip_brings_its_titles(files):
    assert read(zipped(files)).titles == {"7": '"Léo", Le'}


def test_titles_come_from_a_file_or_a_mapping():
    listing = io.BytesIO("1|Léo, Le (1995)|0\n2|1984|1\n3|Up|0\n".encode("cp1252"))
    ratings = read(lines("{},{},{}"), titles=listing)
    assert ratings.titles == {"1": "Léo, Le (1995)", "2": "1984", "3": "Up"}
    assert read(lines("{},{},{}"), titles={2: "Up", 9: "Unrated"}).titles == {"2": "Up"}


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.csv": data})])
@pytest.mark.parametrize("limit", [{"unpacked_megabytes": 0.0005}, {"values": 500}])
def test_a_file_past_a_limit_is_refused(limit, pack):
    with pytest.raises(InputError, match=r"limit (is|of) 500"):
        read(pack(b"a,x,1\n" * 600), capacity=Capacity(**limit))
