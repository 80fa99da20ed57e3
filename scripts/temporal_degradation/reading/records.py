"""A source's rows under the roles text, target, date, id, group and split.

A preset may add the role `drop`: the reason why a row is left out, or nothing.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.labels import plain_value
from temporal_degradation.reading.dates import from_year_and_month
from temporal_degradation.reading.formats import read_table
from temporal_degradation.reading.paths import folder_columns, period_in_name
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Batch, MissingColumnError, Wanted, plain_role

_DATE_ROLES = ("date", "year", "month")


def wanted_columns(
    source: DatedSource, defaults: Mapping[str, Sequence[str]], required: Collection[str]
) -> Wanted:
    """The headers to look for: those that `columns` names, and else the defaults."""
    given = source.columns.given()
    named = {
        f"{role}+{number}" if number else role: (name,)
        for role, names in given.items()
        for number, name in enumerate([names] if isinstance(names, str) else names or [])
    }
    headers = {role: names for role, names in defaults.items() if role not in given} | named
    for role in set(required) - headers.keys():
        raise StudyError(f"columns.{role} cannot be null. Name its column.")
    # A column that serves one role by the user's word does not serve another by default.
    taken = {names[0].casefold() for names in named.values()}
    for role in headers.keys() - named.keys() - set(required):
        headers[role] = [name for name in headers[role] if name not in taken]
    hint = "Name the right one under `columns`, such as {text: headline}."
    return Wanted(headers, frozenset({*required, *named}), hint, {"year": "date", "month": "date"})


_NAME_THE_COLUMN = "Name the column under `columns`, such as {date: published}."


def _join_columns(columns: dict[str, list[str]]) -> None:
    for role in sorted(columns, key=lambda role: int(role.partition("+")[2] or 0)):
        if role != (first := plain_role(role)):
            # A column of years or months with a gap in it is saved as 2015.0 or 7.0.
            tidy = plain_value if first == "date" else str.strip
            pairs = zip(map(tidy, columns[first]), map(tidy, columns.pop(role)), strict=True)
            columns[first] = list(map(" ".join, pairs))


def _date_in_path(path: str) -> str:
    folders = {key.casefold(): value for key, value in folder_columns(path).items()}
    if "year" in folders and "date" not in folders:
        return from_year_and_month(folders["year"], folders.get("month", ""))
    if (date := folders.get("date", period_in_name(path))) is None:
        raise StudyError(
            f"{path}: there is no column 'date', and the file's name and folders give no single "
            f"period. {_NAME_THE_COLUMN}"
        )
    return date


def _read_files(paths: list[str], source: DatedSource, wanted: Wanted) -> Iterator[Batch]:
    for path in paths:
        try:
            yield from read_table(path, source, wanted)
        except MissingColumnError as error:
            if path.lower().endswith(".zip"):
                advice = "unpack the archive, and name only the others in `source`"
            elif len(paths) > 1:
                advice = "leave it out of `source`, with a glob such as 'data/reviews*'"
            else:
                raise
            raise StudyError(f"{error}\nIf this file is not part of the data, {advice}.") from None


def read_dated(paths: list[str], source: DatedSource, wanted: Wanted) -> Iterator[Batch]:
    """Without a date column, rows go by their year and month, or else by their file's path."""
    for batch in _read_files(paths, source, wanted):
        columns = batch.columns
        _join_columns(columns)
        years, months = columns.pop("year", None), columns.pop("month", None)
        # What the file says counts before what its folders say.
        if years and ("date" not in columns or batch.from_path & {"date", "year"} == {"date"}):
            columns["date"] = years
            batch.from_path.discard("date")
            if months and not source.date_format:
                columns["date"] = list(map(from_year_and_month, years, months))
        elif "date" not in columns:
            columns["date"] = [_date_in_path(batch.path)] * len(batch.rows)
            batch.from_path.add("date")
        yield batch


def _refuse_doubtful_names(batches: Iterable[Batch]) -> Iterator[Batch]:
    """A year in a name is often that of the export, with the dates under an unknown header."""
    by_name, any_column = {}, False
    for batch in batches:
        if "date" in batch.from_path:
            by_name[batch.path] = batch.columns["date"][0]
        any_column |= "date" not in batch.from_path
        yield batch
    if by_name and (any_column or len(set(by_name.values())) == 1):
        problem = (
            "but other files have one"
            if any_column
            else f"so every row would be dated {max(by_name.values())}"
        )
        raise StudyError(
            f"{listing(by_name)}: there is no column 'date', {problem}. {_NAME_THE_COLUMN} "
            "To date all files by their names, set {date: null}."
        )


def read_own_files(
    source: DatedSource, needed: Mapping[str, Sequence[str]] | None
) -> Iterator[Batch]:
    """`needed` has a task's roles with their usual headers. Without any, the rows are a corpus."""
    headers: dict[str, Sequence[str]] = {"text": ("text",)}
    if "date" not in source.columns.given():
        headers |= {role: (role,) for role in _DATE_ROLES}
    if needed:
        headers |= {role: (role,) for role in ("id", "group", "split")} | dict(needed)
    required = needed.keys() if needed else {"text"}
    batches = read_dated(source.files(), source, wanted_columns(source, headers, required))
    return batches if "date" in source.columns.given() else _refuse_doubtful_names(batches)
