"""Read a file of any supported format."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError
from temporal_degradation.reading.columnar import read_arrow, read_parquet
from temporal_degradation.reading.delimited import read_csv
from temporal_degradation.reading.json_records import read_json
from temporal_degradation.reading.lines import TOO_LONG
from temporal_degradation.reading.paths import folder_columns
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import Batch, Part, Wanted, typed_batch
from temporal_degradation.reading.unpacking import File, unpack
from temporal_degradation.reading.workbooks import read_xlsx

Reader = Callable[[File, Source, Wanted], Iterator[Part]]


def _by_ending(table: dict[str, object]) -> dict[str, Any]:
    return {f".{ending}": value for endings, value in table.items() for ending in endings.split()}


_READERS: dict[str, Reader] = _by_ending(
    {
        "csv tsv tab txt": read_csv,
        "jsonl ndjson jl jsonlines json scores": read_json,
        "parquet pq": read_parquet,
        "arrow arrows feather ipc": read_arrow,
        "xlsx xlsm": read_xlsx,
    }
)
_BY_PANDAS = "Export the rows as CSV, such as with pandas.{}(...).to_csv('rows.csv')."
_HOW_TO_EXPORT: dict[str, str] = _by_ending(
    {
        "sqlite sqlite3 db": "Export the rows as CSV, such as with: "
        "sqlite3 -header -csv FILE 'select * from TABLE' > rows.csv",
        "duckdb": "Export the rows as CSV, such as with: COPY TABLE TO 'rows.csv'.",
        "sql dump": "Load it into its database, and export the rows as CSV.",
        "xml": _BY_PANDAS.format("read_xml"),
        "pkl pickle": _BY_PANDAS.format("read_pickle"),
        "h5 hdf5": _BY_PANDAS.format("read_hdf"),
        "dta": _BY_PANDAS.format("read_stata"),
        "sav": _BY_PANDAS.format("read_spss"),
        "sas7bdat": _BY_PANDAS.format("read_sas"),
        "orc": _BY_PANDAS.format("read_orc"),
        "rds rdata rda": "Export the rows as CSV, such as with write.csv in R.",
        "js": "If it is from a Twitter archive, delete what stands before the first [, and end its "
        "name in .json.",
        "bson": "Export the rows as JSON lines, such as with bsondump.",
        "xls xlsb ods numbers": "Export the rows as CSV or xlsx from your spreadsheet program.",
        "tar tgz 7z rar zip": "Unpack it, and set `source` to its folder.",
    }
)


def is_json(path: str) -> bool:
    return _READERS.get(File(path).ending) is read_json


def _reader(file: File) -> Reader:
    """Dumps such as RC_2015-01.zst and part-00000 have no ending, so their first bytes decide."""
    if file.ending in _READERS:
        return _READERS[file.ending]
    advice = _HOW_TO_EXPORT.get(file.ending)
    if not advice:
        with file.open() as stream:
            start = stream.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n")
        if start.startswith(b"PAR1"):
            return read_parquet
        if start.startswith((b"{", b"[")):
            return read_json
        advice = "Export the rows as CSV."
        if b"\0" not in start and not start.startswith(b"<"):
            if not file.ending[1:].isalpha():
                return read_csv
            advice += " If it is CSV already, end its name in .csv."
    raise StudyError(
        f"{file.name}: this format cannot be read. {advice}\nThe formats are CSV, TSV, JSON, JSON "
        "lines, Parquet, Arrow and xlsx. To leave the file out, use a glob such as *.csv."
    )


def read_parts(path: str, source: Source, wanted: Wanted) -> Iterator[tuple[str, Part]]:
    """With the name of each one's file, of which an archive has several."""
    for file in unpack(path):
        for part in _reader(file)(file, source, _without_folders(wanted, file.name)):
            yield file.name, part


def _without_folders(wanted: Wanted, path: str) -> Wanted:
    """A file need not have the columns that its folders give."""
    return replace(
        wanted, required=wanted.required - wanted.locate(list(folder_columns(path))).keys()
    )


def read_table(path: str, source: Source, wanted: Wanted) -> Iterator[Batch]:
    begun = set()
    for name, part in read_parts(path, source, wanted):
        cells = _without_folders(wanted, name).cells(name, part, is_first=name not in begun)
        if not part.rows:
            continue
        begun.add(name)
        batch, folders = typed_batch(name, part.rows, cells), folder_columns(name)
        for column in batch.columns.values():
            if len(longest := max(column, key=len)) > limits.ROW_CHARACTERS:
                raise batch.error(column.index(longest), TOO_LONG)
        for role, place in wanted.locate(list(folders)).items():
            if role not in batch.columns:
                batch.columns[role] = [list(folders.values())[place.positions[0]]] * len(part.rows)
                batch.from_path.add(role)
        yield batch
