"""Find the records among a JSON file's values."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from temporal_degradation.core.errors import StudyError, listing, suggest
from temporal_degradation.reading.json_values import json_values
from temporal_degradation.reading.nested import field_of
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import BATCH_ROWS, Part, Wanted, row_error
from temporal_degradation.reading.unpacking import File

Record = dict[str, Any]
Keys = tuple[str, ...]  # that lead to a list of records. With none, the values are the records
_SAMPLE, _DEEPEST = 100, 3


def _lists_in(value: Any, keys: Keys = ()) -> Iterator[Keys]:
    if type(value) is list and value and type(value[0]) is dict:
        yield keys
    elif type(value) is dict and len(keys) < _DEEPEST:
        for key, inner in value.items():
            if type(inner) in (list, dict):
                yield from _lists_in(inner, (*keys, key))


def _records_at(values: Sequence[Any], keys: Keys) -> list[Any]:
    if not keys:
        return list(values)
    lists = (field_of(value, keys) for value in values)
    return [record for found in lists if type(found) is list for record in found]


def _header(records: Sequence[Any]) -> list[str]:
    return list(dict.fromkeys(key for r in records[:_SAMPLE] if type(r) is dict for key in r))


def _own_text(value: Any, depth: int = 0) -> int:
    """Its characters, but for those in lists."""
    if type(value) is dict and depth < _DEEPEST:
        return sum(_own_text(inner, depth + 1) for inner in value.values())
    return len(value) if type(value) is str else 0


class _Finder:
    """An API's reply, such as {"data": [...]}, has its records in a list beside other things."""

    def __init__(self, path: str, source: Source, wanted: Wanted) -> None:
        self._path, self._wanted = path, wanted
        self._named = [tuple(name.split(".")) for name in source.records]
        self._chosen = self._named
        self._seen: dict[str, None] = {}
        self._complete: dict[Keys, None] = {}
        self.closest: list[Any] = []  # for the message, if no records have the columns

    def _rank(self, sample: list[Any], keys: Keys) -> tuple[int, int, int]:
        records = _records_at(sample, keys)
        header = _header(records)
        nearness = -len(keys) if self._wanted.is_met_by(header) else -_DEEPEST
        needed = len(self._wanted.locate(header).keys() & self._wanted.required)
        if self._wanted.required:
            return needed, nearness, sum(map(_own_text, records))
        return self._wanted.fit(header) > 1, 0, sum(map(_own_text, records))

    def _choose(self, sample: list[Any], lists: list[Keys]) -> None:
        best = max([(), *lists], key=partial(self._rank, sample))
        records = _records_at(sample, best)
        if self._wanted.is_met_by(_header(records)) or not (self._wanted.required and best):
            self._chosen = [best]
        self.closest = self.closest or records

    def _refuse_rivals(self, sample: list[Any], lists: list[Keys]) -> None:
        for keys in lists:
            is_peer = len(keys) == len(self._chosen[0])
            if is_peer and self._wanted.is_met_by(_header(_records_at(sample, keys))):
                self._complete[keys] = None
        if len(names := [".".join(keys) for keys in self._complete]) > 1:
            raise StudyError(
                f"{self._path}: the lists {listing(names)} each have the columns. "
                "Set `records` beside `source` to the one to read, or to a list."
            )

    def records(self, values: list[Any]) -> list[Any]:
        if self._chosen == [()]:
            return values
        sample = values[:_SAMPLE]
        lists = list(dict.fromkeys(chain.from_iterable(map(_lists_in, sample))))[:_SAMPLE]
        self._seen |= dict.fromkeys(map(".".join, lists))
        if not self._chosen:
            self._choose(sample, lists)
        if self._chosen and not self._named:
            self._refuse_rivals(sample, lists)
        if self._chosen == [()]:
            return values
        return [record for keys in self._chosen for record in _records_at(values, keys)]

    def finish(self) -> None:
        for name in map(".".join, self._named):
            if name.casefold() not in map(str.casefold, self._seen):
                hint = suggest(name, self._seen) if self._seen else "Remove `records`."
                raise StudyError(f"{self._path}: there is no list of records {name!r}. {hint}")


def _from_table(table: Record, wanted: Wanted) -> Iterator[Record] | None:
    """An object that is a whole table, by column as pandas writes it by default, or by row."""
    kinds = set(map(type, table.values()))
    if kinds == {dict} and not any(_lists_in(table)):
        rows = list(table.values())
        if (wanted.fit(_header(rows)), len(rows)) > (wanted.fit(list(table)), len(rows[0])):
            return iter(rows)
        index = dict.fromkeys(chain.from_iterable(rows))
        return ({name: column.get(i) for name, column in table.items()} for i in index)
    if kinds == {list} and len(set(map(len, table.values()))) == 1 and not any(_lists_in(table)):
        return (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    return None


def _found_records(
    file: File, source: Source, wanted: Wanted
) -> Iterator[tuple[list[int] | None, list[Any]]]:
    finder, is_empty = _Finder(file.name, source, wanted), True
    for rows, values in json_values(file, source.encoding):
        is_alone = is_empty and len(values) == 1 and type(values[0]) is dict
        if is_alone and (table := _from_table(values[0], wanted)):
            records, rows = table, None
        else:
            if type(values[0]) is list:  # a list of pages
                values = [
                    item for page in values for item in (page if type(page) is list else [page])
                ]
            found = finder.records(values)
            records, rows = iter(found), rows if found is values else None
        while batch := list(islice(records, BATCH_ROWS)):
            is_empty = False
            yield rows, batch
    finder.finish()
    if is_empty and finder.closest:
        yield None, finder.closest[:BATCH_ROWS]


def _column(records: list[Record], header: list[str], position: int) -> list[Any]:
    key = header[position]
    cells = [record.get(key) for record in records]
    for other in header:
        if other != key and other.strip().casefold() == key.strip().casefold():
            cells = [
                r.get(other) if cell is None else cell
                for r, cell in zip(records, cells, strict=True)
            ]
    return cells


def read_json(file: File, source: Source, wanted: Wanted) -> Iterator[Part]:
    """Records that do not have a line of their own are counted."""
    keys: dict[str, None] = {}
    count = 0
    for lines, records in _found_records(file, source, wanted):
        rows = lines or range(count + 1, count + 1 + len(records))
        count += len(records)
        if set(map(type, records)) != {dict}:
            row = next(n for n, r in zip(rows, records, strict=True) if type(r) is not dict)
            raise row_error(file.name, row, 'expected a record, such as {"text": "..."}.')
        keys |= dict.fromkeys([*records[0], *sorted(set().union(*records))])
        yield Part(rows, list(keys), partial(_column, records, list(keys)))
