"""Turns a file of any format into rows of named cells."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from reviewbot.errors import ReviewbotError
from reviewbot.sources import grids, limits
from reviewbot.sources.columns import Columns
from reviewbot.sources.objects import objects
from reviewbot.sources.places import Source, zip_errors

# The apostrophe that keeps a spreadsheet from running text as a formula.
ESCAPE = re.compile(r"'(?='*\s*[=+\-@])")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    overflows: bool = False  # it has more cells than the header, so they cannot be trusted


def read_rows(
    source: Source, required: Sequence[str], encoding: str, columns: Columns
) -> Iterator[Row]:
    whole = source.suffix in (".json", ".xlsx")
    limits.require_size(source.name, source.size, limits.WHOLE_FILE if whole else limits.FILE)
    if not source.size:
        raise ReviewbotError(f"{source.name} is empty. Export it again.")
    if source.suffix in (".xls", ".ods", ".numbers"):
        raise ReviewbotError(f"{source.suffix} files cannot be read. Save it as xlsx or CSV UTF-8.")
    with zip_errors(source.name):
        if source.suffix in (".json", ".jsonl", ".ndjson"):
            yield from _object_rows(source.name, objects(source, encoding), required, columns)
        elif source.suffix == ".xlsx":
            found = grids.sheets(source, columns)
            fitting = [s for s in found if {*required} <= columns.match(s[1][0][1]).keys()]
            for name, grid in fitting or found[:1] or [("", [])]:
                yield from _grid_rows(
                    f"{source.name} ({name})", iter(grid), required, columns, False
                )
        else:
            yield from _grid_rows(
                source.name, grids.delimited(source, encoding, columns), required, columns, True
            )


def _grid_rows(
    name: str, grid: grids.Grid, required: Sequence[str], columns: Columns, escaped: bool
) -> Iterator[Row]:
    _, header = next(grid, (0, None))
    if header is None:
        raise ReviewbotError(f"{name} is empty. Export it again.")
    places = columns.places(name, header, required)
    for line, cells in grid:
        if any(map(str.strip, cells)) and cells != header:
            named = {part: cells[i].strip() for part, i in places.items() if i < len(cells)}
            if escaped:
                named = {part: c[1:] if ESCAPE.match(c) else c for part, c in named.items()}
            yield Row(line, named, escaped and any(map(str.strip, cells[len(header) :])))


def _object_rows(
    name: str,
    found: Iterable[tuple[int, Mapping[str, object]]],
    required: Sequence[str],
    columns: Columns,
) -> Iterator[Row]:
    """An object may leave out what it lacks, so a column is missing only if none has it."""
    keys: dict[str, None] = {}
    for line, flat in found:
        keys.update(dict.fromkeys(flat))
        yield object_row(line, flat, columns)
    if keys:
        columns.require(name, list(keys), required)


def object_row(line: int, flat: Mapping[str, object], columns: Columns) -> Row:
    values = list(flat.values())
    cells = {part: values[found[0]] for part, found in columns.match(list(flat)).items()}
    if any(isinstance(cell, dict | list) for cell in cells.values()):
        return Row(line, {}, overflows=True)
    # JSON can spell half of a surrogate pair, which nothing else can hold.
    texts = {part: str(cell).replace("\0", "") for part, cell in cells.items() if cell is not None}
    return Row(
        line, {part: t.encode(errors="replace").decode().strip() for part, t in texts.items()}
    )
