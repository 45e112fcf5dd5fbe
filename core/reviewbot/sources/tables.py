"""Reads a file of any format as rows, with each cell under the part that it holds."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from reviewbot.errors import ReviewbotError
from reviewbot.sources import limits
from reviewbot.sources.cells import store_in, value_of
from reviewbot.sources.columns import Columns, Layout
from reviewbot.sources.files import Source, zip_errors
from reviewbot.sources.grids import Line, csv_lines, workbook_sheets
from reviewbot.sources.objects import NESTED, flatten, nested_value, read_objects

# The apostrophe that keeps a spreadsheet from running text as a formula.
ESCAPE = re.compile(r"'(?='*\s*[=+\-@])")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by part
    overflows: bool = False  # it has more cells than the header, so they cannot be trusted
    warning: str = ""


class Record(NamedTuple):
    """A row with the file's own column names, which in JSON may differ from row to row."""

    line: int
    names: tuple[str, ...]
    values: Sequence[str]
    overflows: bool = False
    warning: str = ""


def read_rows(
    source: Source,
    required: Sequence[str],
    encoding: str,
    columns: Columns,
    layout: Layout | None = None,
) -> Iterator[Row]:
    """Yield the rows, and note in `layout` which columns they were read from."""
    layout = layout or Layout()
    records = partial(_records, source, required, encoding, columns)
    conflicts = cache(lambda: _conflicts(records(Layout()), columns))
    names: tuple[str, ...] = ()
    for record in records(layout):
        if record.names != names:
            names = record.names
            _note_header(names, columns, layout)
        yield _row(record, columns, conflicts, layout)


def object_row(line: int, flat: Mapping[str, object], columns: Columns) -> Row:
    cells = flatten(flat)
    return _row(Record(line, tuple(cells), list(cells.values())), columns, set, Layout())


def _row(
    record: Record, columns: Columns, conflicts: Callable[[], set[str]], layout: Layout
) -> Row:
    """Pick each part's cell. A table joined from two exports has two columns for one part."""
    line, names, values, overflows, warning = record
    cells = {}
    for part, indexes in columns.match(names).items():
        cells[part] = values[indexes[0]]
        if len(indexes) > 1 and not value_of(cells[part]):
            for index in indexes[1:]:
                if not value_of(values[index]):
                    continue
                if names[index] not in conflicts():
                    cells[part] = values[index]
                    layout.used[part, names[index]] = None
                    break
                if part in ("text", "reply"):
                    warning = warning or (
                        f'"{names[indexes[0]]}" is empty, and "{names[index]}" was not read as '
                        f"the {part}, since the two differ in another row"
                    )
    return Row(line, cells, overflows, warning)


def _conflicts(records: Iterable[Record], columns: Columns) -> set[str]:
    """Return the columns that differ from a preferred one in some row, so hold something else."""
    found = set()
    for _, names, values, *_ in records:
        for indexes in columns.match(names).values():
            filled = [index for index in indexes if value_of(values[index])]
            found |= {names[index] for index in filled if values[index] != values[filled[0]]}
    return found


def _note_header(names: tuple[str, ...], columns: Columns, layout: Layout) -> None:
    layout.names |= dict.fromkeys(names)
    layout.used |= {(part, names[found[0]]): None for part, found in columns.match(names).items()}


def _records(
    source: Source, required: Sequence[str], encoding: str, columns: Columns, layout: Layout
) -> Iterator[Record]:
    whole = source.suffix in (".json", ".xml", ".xlsx")
    limits.require_size(source.name, source.size, limits.WHOLE_FILE if whole else limits.FILE)
    if not source.size:
        raise ReviewbotError(f"{source.name} is empty. Export it again.")
    if source.suffix in (".xls", ".ods", ".numbers"):
        raise ReviewbotError(f"{source.suffix} files cannot be read. Save it as xlsx or CSV UTF-8.")
    with zip_errors(source.name):
        if source.suffix in (".json", ".jsonl", ".ndjson", ".xml"):
            yield from _object_records(source, required, encoding, columns, layout)
        elif source.suffix == ".xlsx":
            yield from _workbook_records(source, required, columns, layout)
        else:
            lines = csv_lines(source, encoding, columns)
            yield from _grid_records(source.name, lines, required, columns, layout, is_csv=True)


def _object_records(
    source: Source, required: Sequence[str], encoding: str, columns: Columns, layout: Layout
) -> Iterator[Record]:
    names: dict[str, str] = {}
    for line, cells in read_objects(source, encoding, columns, layout):
        warning = ""
        if "reply unknown" in cells:
            del cells["reply state"]
            if cells.pop("reply unknown") == "True":
                warning = "it has a reply that the page does not include"
        names |= cells
        yield Record(line, tuple(cells), list(cells.values()), warning=warning)
    if names:  # an object may leave out what it lacks, so a column is missing only if none has it
        columns.require(source.name, tuple(names), required)


def _workbook_records(
    source: Source, required: Sequence[str], columns: Columns, layout: Layout
) -> Iterator[Record]:
    sheets = workbook_sheets(source, columns) or {"": []}
    fitting = [
        title
        for title, lines in sheets.items()
        if lines and {*required} <= columns.match(tuple(lines[0].cells)).keys()
    ]
    layout.unread_sheets += [title for title in sheets if title not in fitting]
    for title in fitting or list(sheets)[:1]:
        name, lines = f"{source.name} ({title})", iter(sheets[title])
        for record in _grid_records(name, lines, required, columns, layout, is_csv=False):
            if store_in(title) and "platform" not in columns.match(record.names):
                names, values = (*record.names, "sheet name"), [*record.values, title]
                record = record._replace(names=names, values=values)
            yield record


def _grid_records(
    name: str,
    lines: Iterator[Line],
    required: Sequence[str],
    columns: Columns,
    layout: Layout,
    is_csv: bool,
) -> Iterator[Record]:
    if not (first := next(lines, None)):
        raise ReviewbotError(f"{name} is empty. Export it again.")
    header, width = tuple(first.cells), len(first.cells)
    columns.require(name, header, required)
    columns.require_distinct(name, header)
    _note_header(header, columns, layout)
    for number, cells, warning in lines:
        values = list(map(str.strip, cells))
        if not any(values) or cells == first.cells:
            continue
        values += [""] * (width - len(values))
        record = Record(number, header, values, is_csv and any(values[width:]), warning)
        starts = {value[:1] for value in values}
        if is_csv and "'" in starts:
            values[:] = [value[1:] if ESCAPE.match(value) else value for value in values]
        yield _with_objects_opened(record, columns) if starts & {"{", "["} else record


def _with_objects_opened(record: Record, columns: Columns) -> Record:
    """Give a cell such as "{'body': 'Hi'}" the columns that the same object has in JSON."""
    names: list[str] = []
    values: list[str] = []
    for name, value in zip(record.names, record.values, strict=False):
        cells = flatten({name: nested_value(value)}) if NESTED.match(value) else {}
        if not columns.match(tuple(cells)):
            cells = {name: value}
        names += cells
        values += cells.values()
    return record._replace(names=tuple(names), values=values)
