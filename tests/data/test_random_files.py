"""Random files are read exactly or refused in one line, and damaged ones raise nothing else."""

import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from core.data.matrix_file import read_columns, read_matrix
from core.data.picture_file import Picture, read_picture
from core.data.ratings_file import read_ratings
from core.errors import InputError

IDS = ["007", "7", "NA", "null", "1e3", "-", "Zoë", "a, b", 'say "hi"', "x;y", "a|b", "=1+1", "#1"]
IDS += ["Total", "two words", "O'Neil", "2024-01-31", "1,5", "user"]


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def attempt(reader, data, is_whole=False):
    try:
        return reader(io.BytesIO(data))
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        assert not (is_whole and "damaged" in str(error))
        return None


def random_matrix(rng):
    """Blank rows and columns can be anywhere but last, where they are a sheet's margin."""
    shape = pick(rng, 1, 2, 3, 9, 40), pick(rng, 1, 2, 3, 9, 40)
    matrix = rng.normal(size=shape) * 10.0 ** rng.integers(-9, 10)
    matrix = matrix.round(pick(rng, 0, 3, 20)) if np.abs(matrix).max() > 10 else matrix
    gaps = (rng.random(shape) < pick(rng, 0, 0.3)) | (rng.random((shape[0], 1)) < 0.15)
    gaps[-1, -1] = False
    return np.where(gaps, np.nan, matrix)


def random_text(rng, frame, **layout):
    separator = pick(rng, ",", ";", "\t", "|", " ")
    text = frame.to_csv(
        sep=separator,
        # A bare column of lines such as `4,5` is also two columns, and nothing tells which.
        decimal=pick(rng, ".", ",") if frame.shape[1] > 1 or layout["header"] else ".",
        na_rep=pick(rng, "NA", "?", "nan", *[""] * 3 * (separator != " ")),
        quoting=pick(rng, csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        lineterminator=pick(rng, "\n", "\r\n", "\r", "\n\n"),
        **layout,
    )
    data = text.encode(pick(rng, "utf-8", "utf-8-sig", "utf-16", "cp1252"))
    return pick(rng, bytes, bytes, gzip.compress)(data)


def assert_mostly_read(outcomes):
    """A reader that refused everything would otherwise pass."""
    assert np.mean([outcome is not None for outcome in outcomes]) > 0.9


def matrix_as_text(seed):
    rng = np.random.default_rng(seed)
    frame, header, index = pd.DataFrame(random_matrix(rng)), *(rng.random(2) < 0.5).tolist()
    # A lone heading such as `x;y` would be two.
    frame.columns = [f"c{at} {pick(rng, *IDS)}" if at else "first" for at in frame.columns]
    frame.index = [f"r{at} {pick(rng, *IDS)}" for at in frame.index]
    if index and not header:  # a first label with nothing beside it is a title
        frame.iloc[0, 0] = 1.5
    data = random_text(rng, frame, header=header, index=index, index_label="id")
    if (found := attempt(read_matrix, data, is_whole=True)) is not None:
        assert np.array_equal(found, frame, equal_nan=True), seed
        assert not header or list(found.columns) == list(frame.columns), seed
        assert not index or list(found.index) == list(frame.index), seed
    return found


def ratings_as_text(seed):
    rng = np.random.default_rng(seed)
    count = pick(rng, 1, 2, 5, 60)
    frame = pd.DataFrame({"user": rng.choice(IDS, count), "item": rng.choice(IDS, count)})
    frame["rating"] = rng.integers(0, 11, count) / 2 * 10.0 ** pick(rng, 0, 0, -9, 9)
    frame = frame.drop_duplicates(["user", "item"])
    data = random_text(rng, frame[rng.permutation(frame.columns)], index=False)
    if (found := attempt(read_ratings, data, is_whole=True)) is not None:
        read = zip(found.users[found.rows], found.items[found.cols], found.values, strict=True)
        assert list(read) == list(frame.itertuples(index=False, name=None)), seed
    return found


@pytest.mark.parametrize("case", [matrix_as_text, ratings_as_text])
def test_random_text_is_read_exactly_or_refused(case):
    assert_mostly_read([case(seed) for seed in range(120)])


def sparse(matrix):
    stored = np.nonzero(~np.isnan(matrix))
    return scipy.sparse.coo_array((matrix[stored], stored), matrix.shape)


def named(matrix):
    return pd.DataFrame(matrix).add_prefix("c")


WRITERS = {
    "xlsx": lambda file, matrix: named(matrix).to_excel(file, index=False),
    "ods": lambda file, matrix: named(matrix).to_excel(file, index=False, engine="odf"),
    "parquet": lambda file, matrix: named(matrix).to_parquet(file),
    "npy": np.save,
    "mat": lambda file, matrix: scipy.io.savemat(file, {"R": matrix}),
    "matrix market": lambda file, matrix: scipy.io.mmwrite(file, sparse(matrix)),
}


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(WRITERS)))
def test_a_random_stored_matrix_is_read_exactly(seed, kind):
    matrix = random_matrix(np.random.default_rng(seed))
    found = read_matrix(io.BytesIO(saved(lambda file: WRITERS[kind](file, matrix))))
    # Workbooks are written with 16 digits.
    np.testing.assert_allclose(found, matrix, rtol=1e-15 if kind == "xlsx" else 0, strict=True)


def damage(rng, data):
    if rng.random() < 0.25:
        return data[: rng.integers(len(data))]
    changed = bytearray(data)
    for at in rng.integers(len(data), size=rng.integers(1, 4)):
        changed[at] = pick(rng, 0, 255, rng.integers(256), pick(rng, *b'09,\n"-e '))
    return bytes(changed)


def damage_inside(rng, data):
    """A zip's checksums would catch the damage before any reader of workbooks met it."""
    whole, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in whole.namelist():
            is_sheet = name.endswith(("sheet1.xml", "content.xml"))
            archive.writestr(name, damage(rng, whole.read(name)) if is_sheet else whole.read(name))
    return file.getvalue()


GRID = np.arange(30.0).reshape(6, 5) % 7 + 0.5
LONG = b'user,item,rating,date\na,x,1,2020-01-01\na,x,2,2020-02-01\nb,"y",3.5,2021-01-01\n'


def zip_long(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a.csv"), LONG)


TEXTS = {
    "long": LONG,
    "wide": named(GRID).to_csv(sep=";", decimal=",").encode("utf-16"),
    "netflix": b"1:\n1,4,2005-09-06\n2:\n1,3,2004-01-01\n",
    "gz": gzip.compress(LONG, mtime=0),
    "zip": saved(zip_long),
}


@pytest.mark.parametrize("kind", [*TEXTS, *WRITERS])
def test_a_damaged_table_is_read_or_refused(kind):
    rng = np.random.default_rng(0)
    whole = TEXTS.get(kind) or saved(lambda file: WRITERS[kind](file, GRID))
    spoil = damage_inside if kind in ("xlsx", "ods") else damage
    count = 45 if kind in (*TEXTS, "npy") else 3  # the others start a process for each file
    readers = [read_matrix, read_ratings, read_columns] * (count // 3)
    outcomes = [attempt(reader, spoil(rng, whole)) for reader in readers]
    assert any(outcome is None for outcome in outcomes)


def test_files_that_crash_scipy_are_refused():
    mat = bytearray(saved(lambda file: WRITERS["mat"](file, GRID)))
    mat[176] = 0  # the type of the numbers
    for data in (mat, b"%%MatrixMarket matrix array real general\n2 1\n1.\0\n2\n"):
        with pytest.raises(InputError, match="damaged"):
            read_matrix(io.BytesIO(data))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp", ".bmp", ".ppm"])
def test_a_random_picture_is_read_exactly(suffix):
    rng = np.random.default_rng(0)
    for _ in range(20):
        shape = pick(rng, 1, 2, 33), pick(rng, 1, 3, 50), *pick(rng, (), (3,))
        tones = rng.integers(pick(rng, 1, 2, 256), size=shape, dtype=np.uint8)
        found = read_picture(io.BytesIO(Picture(tones).encode(suffix))).tones
        assert found.shape[:2] == shape[:2]
        assert (np.atleast_3d(found) == np.atleast_3d(tones)).all()


@pytest.mark.parametrize(
    "suffix", [".png", ".jpg", ".tif", ".webp", ".heic", ".avif", ".gif", ".bmp", ".ppm"]
)
def test_a_damaged_picture_is_read_or_refused(suffix):
    rng = np.random.default_rng(0)
    whole = Picture(rng.integers(256, size=(4, 4, 3), dtype=np.uint8)).encode(suffix)
    count = 1500 if suffix == ".tif" else 100  # its tags go wrong in the most ways
    outcomes = [attempt(read_picture, damage(rng, whole)) for _ in range(count)]
    assert None in outcomes
    assert all(each.values().max() <= 1 for each in outcomes if each and each.tones.size < 10_000)
