"""The script that `isolated_decode` runs: it calls the libraries that a bad file can crash.

To start quickly it imports nothing of the project's, and only the library that a file needs.
"""

import io
import pickle
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any
from xml.etree.ElementTree import iterparse

# The parts to choose from, the size of the chosen one, and its content unless that is too large.
Decoded = tuple[list[str], tuple[int, ...], Any]

ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def workbook(file: Any, part: str | None, most: int) -> Decoded:
    from python_calamine import CalamineWorkbook

    for height, width in _sheet_sizes(file, part):
        if height * width > most:
            return [], (height, width, 0), None
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    wanted = [name for name in book.sheet_names if name.strip() == part] or book.sheet_names
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted}
    used = [name for name, sheet in sheets.items() if sheet.start is not None]
    tables = [name for name in used if sheets[name].width > 1]  # one column is a page of notes
    names = tables if tables and part is None else used
    if len(names) != 1:
        return names, (), None
    sheet = sheets[names[0]]
    rows = sheet.to_python() if sheet.height * sheet.width <= most else None
    return names, (sheet.height, sheet.width, (sheet.start or (0, 0))[0]), rows


def _sheet_sizes(file: IO[bytes], part: str | None) -> Iterator[tuple[int, int]]:
    """Calamine tells a sheet's size only after filling memory with its cells, blanks and all."""
    if file.read(2) != b"PK":  # xls, whose sheets are small
        return
    archive = zipfile.ZipFile(file)
    for name in archive.namelist():
        if name == "content.xml":
            yield from _ods_sizes(archive.open(name))
        elif name.startswith("xl/worksheets/") and part is None:  # else only that one is loaded
            yield _xlsx_size(archive.open(name))


def _xlsx_size(xml: IO[bytes]) -> tuple[int, int]:
    rows: list[int] = []
    letters: set[bytes] = set()
    while chunk := xml.read(1 << 20):  # to miss a cell that is cut in two only counts low
        if filled := re.findall(rb'<c r="([A-Z]+)(\d+)"[^>]*><(?:v|is)>', chunk):
            rows += int(filled[0][1]), int(filled[-1][1])
            letters.update(column for column, _ in filled)
    columns = {
        sum((c - ord("A") + 1) * 26**i for i, c in enumerate(each[::-1])) for each in letters
    }
    return _span(set(rows)), _span(columns)


def _ods_sizes(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    row, rows, columns = 0, set[int](), set[int]()
    for _, element in iterparse(xml):
        if element.tag == ODS + "table-row":
            top, column = row + 1, 0
            row += int(element.get(ODS + "number-rows-repeated", 1))
            for cell in element:
                left = column + 1
                column += int(cell.get(ODS + "number-columns-repeated", 1))
                if ODS_VALUE in cell.attrib:
                    rows.update((top, row))
                    columns.update((left, column))
            element.clear()
        elif element.tag == ODS + "table":
            yield _span(rows), _span(columns)
            rows, columns = set(), set()


def _span(places: set[int]) -> int:
    return max(places) - min(places) + 1 if places else 0


def parquet(source: Any, most_rows: int, most_bytes: int) -> Decoded:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(source)
    rows, columns = file.metadata.num_rows, file.metadata.num_columns
    if rows > most_rows or 8 * rows * columns > most_bytes:
        return [], (rows, columns, 0), None
    table = file.read(use_threads=False)
    table.validate(full=True)
    for position, field in enumerate(table.schema):
        if pyarrow.types.is_dictionary(field.type):  # its true size shows only when written out
            plain = table[position].cast(field.type.value_type)
            table = table.set_column(position, field.name, plain)
    return [], (rows, columns, table.nbytes), table if table.nbytes <= most_bytes else None


def matlab(file: Any, part: str | None, most: int) -> Decoded:
    import scipy.io

    variables: dict[str, Any] = dict(scipy.io.matlab.varmats_from_mat(file))
    cells = {}
    for variable in variables.values():
        with suppress(TypeError):  # SciPy cannot describe one of MATLAB's strings or tables
            name, shape, kind = scipy.io.whosmat(variable)[0]
            is_numeric = re.fullmatch(r"double|single|logical|sparse|u?int\d+", kind)
            if is_numeric and name in variables and len(shape) == 2 and shape != (1, 1):
                cells[name] = 0 if kind == "sparse" else shape[0] * shape[1]
    names = [part] if part in cells else list(cells)
    if len(names) != 1:
        return names, (), None
    if cells[names[0]] > most:
        return names, (cells[names[0]],), None
    matrix = scipy.io.loadmat(variables[names[0]])[names[0]]
    if hasattr(matrix, "tocoo"):
        matrix.check_format()
        matrix = matrix.tocoo()
    return names, (matrix.size,), matrix if matrix.size <= most else None


def matrix_market(file: Any, most: int) -> Decoded:
    import scipy.io

    text = file.read() + b"\n"  # SciPy crashes on a last line that ends in a space
    text = re.sub(rb"(?<=[\d.])[dD](?=[+-]?\d)", b"e", text)  # and reads Fortran's 1.5D+02 as 1.5
    entries = scipy.io.mminfo(io.BytesIO(text))[2]
    return [], (entries,), scipy.io.mmread(io.BytesIO(text)) if entries <= most else None


def _serve(decoder: str, most_memory: str) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (int(most_memory), int(most_memory)))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    data, arguments = pickle.load(sys.stdin.buffer)
    try:
        answer: Decoded | str = globals()[decoder](io.BytesIO(data), *arguments)
    except MemoryError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        answer = str(error)
    pickle.dump(answer, sys.stdout.buffer, protocol=5)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
