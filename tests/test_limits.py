"""Input past a limit is refused, in a process that has too little memory to take it in."""

import gzip
import io
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.io

from core.capacity import CLASS_VARIABLE

pytest.importorskip("resource")

READ_ALL = """
import json, resource, sys
from pathlib import Path
import numpy as np
from core import InputError, complete, read_ratings
from core.data.matrix_file import read_matrix
from pages.shared.server.mode import capacity
from core.catalogue import KINDS
from core.catalogue.scene_file import decode
from core.scenes.upload import Upload

def page(name, settings, **paths):
    files = {role: Upload(path.name, path.read_bytes()) for role, path in paths.items()}
    scene = KINDS[name](settings, files, capacity=capacity())
    for complaint in scene.form.complaints():
        raise InputError(complaint)
    return scene

READERS = {
    "ratings": lambda path: read_ratings(path, capacity=capacity()),
    "matrix": lambda path: read_matrix(path, capacity=capacity()),
    "scene": lambda path: decode(path.read_bytes(), capacity()),
    "images": lambda path: page("images", {"picture": "upload"}, picture=path).picture,
    "repair": lambda path: page("repair", {}, picture=path).given,
    "settings": lambda path: page(*json.loads(path.read_text())),
    "rank": lambda path: complete(np.ones((400, 400)), rank=int(path.read_text())),
}
resource.setrlimit(resource.RLIMIT_DATA, (600_000_000, 600_000_000))
for path in Path(sys.argv[1]).iterdir():
    try:
        READERS[path.suffix[1:]](path)
    except InputError as error:
        print(json.dumps([path.stem, str(error)]))
"""


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def gz(piece, megabytes):
    """Members of a gz are joined when it is read, so one megabyte need only be packed once."""
    return gzip.compress(piece * (10**6 // len(piece))) * megabytes


def deflated(megabytes):
    packer = zlib.compressobj(wbits=-15)
    return (packer.compress(bytes(10**6)) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes + b"\3\0"


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def zip_of_3_gb(name, stated_size=3 * 10**9):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, deflated(3000))
        entry = archive.getinfo(name)
        entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, stated_size
    return file.getvalue()


def workbook(engine, inside, old, new):
    book = zipfile.ZipFile(
        io.BytesIO(saved(lambda f: pd.DataFrame([7]).to_excel(f, engine=engine)))
    )
    files = {name: book.read(name) for name in book.namelist()}
    before, _, after = files[inside].rpartition(old)
    return zipped(files | {inside: before + new + old + after})


def xlsx_reaching(column, row):
    far = f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row>'.encode()
    return workbook("openpyxl", "xl/worksheets/sheet1.xml", b"</sheetData>", far)


def ods_repeating(rows, columns):
    block = (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" '
        'office:value="1"/></table:table-row>'
    )
    return workbook("odf", "content.xml", b"</table:table>", block.encode())


def parquet_repeating(store_schema):
    cells = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["x" * 100_000])
    table = pa.table({"user": cells, "item": cells})
    return saved(lambda file: pyarrow.parquet.write_table(table, file, store_schema=store_schema))


def mat_stating(old, new):
    whole = saved(lambda file: scipy.io.savemat(file, {"R": np.ones((3, 5))}))
    return whole.replace(struct.pack("<II", *old), struct.pack("<II", *new))


def npy_stating(shape, kind="<f8"):
    header = {"descr": kind, "fortran_order": False, "shape": shape}
    return saved(lambda file: np.lib.format.write_array_header_1_0(file, header))


def market(kind, sizes):
    return f"%%MatrixMarket matrix {kind} real general\n{sizes}\n1 1 1\n".encode()


def picture_stating(side):
    return f"P6 {side} {side} 255\n".encode()


def settings(page, chosen):
    return json.dumps([page, chosen]).encode()


def cases(in_class):
    """For each name: the reader, the file, and words from the refusal."""
    values, unpacked = ("250,000", "30,000,000") if in_class else ("50,000,000", "2,000,000,000")
    count, size = f"the limit is {values}", f"limit of {unpacked} bytes"
    columns = "columns; the limit is " + ("10,000" if in_class else "100,000")
    memory, side, rank = "limit of memory", *((500, 30) if in_class else (5000, 100))
    within = count if in_class else memory
    wide, tall = b"a," * 9000 + b"a\n", b"1,2\n" * 200_000
    both = {
        "zip": ("ratings", zip_of_3_gb("a.csv"), size),
        "zip with a false size": ("ratings", zip_of_3_gb("a.csv", 1000), "damaged"),
        "xlsx": ("matrix", zip_of_3_gb("[Content_Types].xml"), size),
        "xlsx with a far cell": ("matrix", xlsx_reaching("CV", 900_000), count),
        "xlsx with the last cell": ("matrix", xlsx_reaching("XFD", 1_048_576), count),
        "ods with repeats": ("matrix", ods_repeating(9000, 9000), count),
        "ods with repeats under the limit": ("matrix", ods_repeating(7000, 7000), within),
        "parquet": ("ratings", parquet_repeating(False), memory),
        "parquet of categories": ("ratings", parquet_repeating(True), memory),
        "mat": ("matrix", mat_stating((3, 5), (30_000, 50_000)), count),
        "mat with a false length": ("matrix", mat_stating((9, 120), (9, 4 * 10**9)), memory),
        "npy": ("matrix", npy_stating((10**6, 10**6)), count),
        "npy of long strings": ("matrix", npy_stating((100, 100), "|S100000000"), size),
        "npy of one row": ("matrix", npy_stating((1, 200_000), "|u1") + bytes(200_000), columns),
        "market entries": ("ratings", market("coordinate", "9 9 9000000000"), count),
        "market shape": ("matrix", market("coordinate", "900000 900000 1"), count),
        "market array": ("matrix", market("array", "90000 90000"), count),
        "rows": ("ratings", gz(b"1\n", 20 if in_class else 110), count),
        "text cells": ("matrix", gz(b"1," * 499 + b"1\n", 20 if in_class else 120), count),
        "one line": ("ratings", gz(b"1,", 1900), "line is longer than the limit"),
        "columns": ("matrix", b"1," * 2_000_000, columns),
        "short rows under a long header": ("ratings", wide + tall, size),
        "scene": ("scene", zip_of_3_gb("scene.json"), "unpacks to more than the limit"),
        "scene with a false size": ("scene", zip_of_3_gb("scene.json", 1000), "damaged"),
        "picture": ("images", picture_stating(4001 if in_class else 8063), "megapixels"),
        "photograph": ("repair", picture_stating(2001 if in_class else 8063), "megapixels"),
        "side": ("settings", settings("matrices", {"matrix.rows": side + 1}), f"to {side},"),
        "page's rank": ("settings", settings("matrices", {"rank": rank + 1}), f"to {rank},"),
        "library's rank": ("rank", b"301", "at most 300"),
    }
    # With the ordinary limits these take seconds to make or to refuse.
    cheap_in_class = {
        "gz": ("ratings", gz(b"1,2,3\n", 3000), size),
        "binary gz": ("matrix", gz(b"\0", 3000), size),
        "cells": ("matrix", b"1.5,2\n" * 125_001, count),
        "xlsx cells": ("matrix", xlsx_reaching("Z", 10_000), count),
    }
    return both | cheap_in_class if in_class else both


@pytest.mark.parametrize("in_class", [True, False], ids=["class", "alone"])
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, in_class):
    expected = {}
    for name, (reader, content, words) in cases(in_class).items():
        (tmp_path / f"{name}.{reader}").write_bytes(content)
        expected[name] = words
    # Threads and PyArrow's own allocator reserve memory that they never use.
    frugal = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    ended = subprocess.run(
        [sys.executable, "-c", READ_ALL, tmp_path],
        cwd=Path(__file__).parents[1],
        env=os.environ | frugal | {CLASS_VARIABLE: str(int(in_class))},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr
    said = dict(json.loads(line) for line in ended.stdout.splitlines())
    wrong = {name: said.get(name) for name in expected if expected[name] not in said.get(name, "")}
    assert wrong == {}
