"""A source's rows under the roles text, target, date, id, group and split.

A preset may add the role `drop`: the reason why a row is left out, or nothing.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.reading.dates import period_in_name
from temporal_degradation.reading.formats import read_table
from temporal_degradation.reading.sources import DatedSource
from temporal_degradation.reading.tables import Batch, Wanted


def wanted_columns(
    source: DatedSource, defaults: Mapping[str, Sequence[str]], required: Collection[str]
) -> Wanted:
    """The headers to look for: those that `columns` names, and else the defaults."""
    given = source.columns.given()
    named = {role: (name,) for role, name in given.items() if name is not None}
    headers = {role: names for role, names in defaults.items() if role not in given} | named
    for role in set(required) - headers.keys():
        raise StudyError(f"columns.{role} cannot be null. Name its column.")
    # A column that serves one role by the user's word does not serve another by default.
    taken = {names[0].casefold() for names in named.values()}
    for role in headers.keys() - named.keys() - set(required):
        headers[role] = [name for name in headers[role] if name not in taken]
    hint = "Name the right one under `columns`, such as {text: headline}."
    return Wanted(headers, frozenset({*required, *named}), hint)


_NAME_THE_COLUMN = "Name the column under `columns`, such as {date: published}."


def read_dated(paths: Iterable[str], source: DatedSource, wanted: Wanted) -> Iterator[Batch]:
    """Rows without a date column take the period in their file's name."""
    for path in paths:
        for batch in read_table(path, source, wanted):
            if "date" not in batch.columns:
                period = period_in_name(path)
                if period is None:
                    raise StudyError(
                        f"{path}: there is no column 'date', and no single period in the file's "
                        f"name. {_NAME_THE_COLUMN}"
                    )
                batch.columns["date"], batch.dated_by_name = [period] * len(batch.rows), True
            yield batch


def _refuse_doubtful_names(batches: Iterable[Batch]) -> Iterator[Batch]:
    """A year in a name is often that of the export, with the dates under an unknown header."""
    by_name, any_column = {}, False
    for batch in batches:
        if batch.dated_by_name:
            by_name[batch.path] = batch.columns["date"][0]
        any_column |= not batch.dated_by_name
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
    headers: dict[str, Sequence[str]] = {"text": ("text",), "date": ("date", "year")}
    if needed:
        headers |= {role: (role,) for role in ("id", "group", "split")} | dict(needed)
    required = needed.keys() if needed else {"text"}
    batches = read_dated(source.files(), source, wanted_columns(source, headers, required))
    return batches if "date" in source.columns.given() else _refuse_doubtful_names(batches)
