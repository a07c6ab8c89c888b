"""Fill the gaps in a table."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..api.matrices import start
from ..data.reading import MatrixReading
from ..estimates.moments import half_width
from .flags import add_reading_flags, add_solver_flags, given, progress, read_as_flagged
from .output import TABLE_ENDINGS, check_output, check_outputs, write_table, write_whole

if TYPE_CHECKING:
    from ..data.labelled import LabelledTable


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="IN", help="a table with blanks")
    parser.add_argument("out", type=Path, metavar="OUT", help="the same table, filled; CSV or TSV")
    parser.add_argument("--fills", type=Path, metavar="CSV", help="list each fill, and its range")
    parser.add_argument("--level", type=float, default=0.9, help="of those ranges; by default 0.9")
    parser.add_argument("--json", action="store_true", help="report as JSON")
    add_solver_flags(parser, {"entries", "tables"})
    add_reading_flags(parser, MatrixReading)


def execute(arguments: Namespace) -> None:
    from ..tables.files import as_file, filled_cells, labels_of

    out, fills = arguments.out, arguments.fills
    check_outputs([out, fills], arguments.table, endings=(*TABLE_ENDINGS, ".tsv"))
    check_output(fills)  # which is always CSV
    half_width(arguments.level)  # a wrong one is refused before the work

    source = read_as_flagged(_read, arguments.table, arguments)
    options = given(arguments) | {"solver": arguments.solver, "seed": arguments.seed}
    result = start(source.values.to_numpy(), **options)
    with progress("Filling") as show:
        for _ in result:
            show(result.run.step.share_done)
    table = result.filled_table(*labels_of(source))
    said, errors = [*source.sentences(), result.message, *table.sentences()], table.column_errors()
    listed = table.fills(arguments.level) if fills else None
    write_whole(out, as_file(source, filled_cells(source, table.values, table.styles), out.suffix))
    if listed is not None:
        write_table(fills, listed)
    if arguments.json:
        tables = {"columns": errors.reset_index(), "outliers": table.outliers()}
        lists = {name: json.loads(each.to_json(orient="records")) for name, each in tables.items()}
        facts = {"filled": int(table.is_fill.sum()), "unsure": result.unsure, "notes": said}
        print(json.dumps(facts | lists))
    else:
        shown = errors.rename(columns=lambda name: name.replace("_", " ")).rename_axis(None)
        print(
            *said,
            "",
            shown.to_string(float_format="{:.4g}".format, na_rep="-", max_rows=60),
            sep="\n",
        )


def _read(path: Path, **options: Any) -> "LabelledTable":
    from ..data.matrix_file import read_labelled

    table = read_labelled(path, **options)
    _ = table.values  # a stray word is found only now, and its message must name the flags
    return table
