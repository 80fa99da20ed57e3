"""Find the records among a JSON file's values."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from temporal_degradation.core.errors import StudyError, listing, suggest
from temporal_degradation.reading.json_values import json_values
from temporal_degradation.reading.nested import DEEPEST, field_of
from temporal_degradation.reading.sources import Source
from temporal_degradation.reading.tables import BATCH_ROWS, Part, Wanted, row_error
from temporal_degradation.reading.unpacking import File

Record = dict[str, Any]
Keys = tuple[str, ...]  # that lead to a list of records. With none, the values are the records
_SAMPLE = 100


def _lists_in(value: Any, keys: Keys = ()) -> Iterator[Keys]:
    if type(value) is list and value and type(value[0]) is dict:
        yield keys
    elif type(value) is dict and len(keys) < DEEPEST:
        for key, inner in value.items():
            if type(inner) in (list, dict):
                yield from _lists_in(inner, (*keys, key))


def _records_at(values: Sequence[Any], keys: Keys) -> list[Any]:
    if not keys:
        return list(values)
    lists = (field_of(value, keys) for value in values)
    return [record for found in lists if type(found) is list for record in found]


def _own_fields(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Those that lie in no list."""
    if type(value) is dict and len(keys) < DEEPEST:
        for key, inner in value.items():
            yield (*keys, key), inner
            yield from _own_fields(inner, (*keys, key))


class _Candidate:
    """One place where the records could be."""

    def __init__(self, sample: list[Any], keys: Keys, wanted: Wanted) -> None:
        self.keys, self.records = keys, _records_at(sample, keys)
        fields = [field for record in self.records[:_SAMPLE] for field in _own_fields(record)]
        sampled = sum(len(value) for _, value in fields if type(value) is str)
        self.characters = sampled * max(len(self.records) / _SAMPLE, 1)
        paths = dict.fromkeys(path for path, _ in fields)
        # A list's entries are not looked into, so its name stands for them.
        lists = {path for path, value in fields if type(value) is list}
        places = wanted.locate(header := [".".join(path) for path in paths])
        self.needed = sum(
            not places[role].fields or list(paths)[places[role].positions[0]] in lists
            for role in wanted.required & places.keys()
        )
        self.is_complete = bool(header) and 0 < self.needed == len(wanted.required)
        inner = wanted.locate(list({path[-1] for path in paths}))
        self.inner_roles = {role for role, place in inner.items() if not place.fields}


class _Finder:
    """An API's reply, such as {"data": [...]}, has its records in a list beside other things."""

    def __init__(self, path: str, source: Source, wanted: Wanted) -> None:
        self._path, self._wanted = path, wanted
        self._named = [tuple(name.split(".")) for name in source.records]
        self.chosen = self._named
        self._seen: dict[str, None] = {}
        self._complete: dict[Keys, None] = {}
        self.closest: list[Any] = []  # for the message, if no records have the columns

    def _rank(self, found: _Candidate) -> tuple[bool, int, int, float]:
        """The outermost wins: a tweet comes before the tweets that it quotes, even if its fields
        lie in `data` and must be named so."""
        wanted, roles = self._wanted, found.inner_roles
        if wanted.required:
            has_them = found.is_complete or (wanted.required <= roles and len(found.records) > 1)
        else:
            has_them = "text" in roles and len(roles) > 1 and len(found.records) > 1
        return has_them, -len(found.keys) * has_them, found.needed, found.characters

    def _choose(self, candidates: list[_Candidate]) -> None:
        best = max(candidates, key=self._rank)
        if self._rank(best)[0] or not (self._wanted.required and best.keys):
            self.chosen = [best.keys]
        self.closest = self.closest or best.records

    def _refuse_rivals(self, candidates: list[_Candidate]) -> None:
        depth = len(self.chosen[0])
        self._complete |= {
            c.keys: None for c in candidates if c.is_complete and len(c.keys) == depth
        }
        if len(names := [".".join(keys) for keys in self._complete]) > 1:
            raise StudyError(
                f"{self._path}: the lists {listing(names)} each have the columns. "
                "Set `records` beside `source` to the one to read, or to a list."
            )

    def records(self, values: list[Any]) -> list[Any]:
        if self.chosen != [()]:
            sample = values[:_SAMPLE]
            lists = list(dict.fromkeys(chain.from_iterable(map(_lists_in, sample))))[:_SAMPLE]
            is_news = not self.chosen or any(".".join(keys) not in self._seen for keys in lists)
            self._seen |= dict.fromkeys(map(".".join, lists))
            if is_news and not self._named:
                candidates = [_Candidate(sample, keys, self._wanted) for keys in [(), *lists]]
                if not self.chosen:
                    self._choose(candidates)
                if self.chosen:
                    self._refuse_rivals(candidates)
        if self.chosen == [()]:
            return values
        return [record for keys in self.chosen for record in _records_at(values, keys)]

    def finish(self) -> None:
        for name in map(".".join, self._named):
            if name.casefold() not in map(str.casefold, self._seen):
                hint = suggest(name, self._seen) if self._seen else "Remove `records`."
                raise StudyError(f"{self._path}: there is no list of records {name!r}. {hint}")


def _from_table(table: Record, wanted: Wanted) -> Iterator[Record] | None:
    """An object that is a whole table, by column as pandas writes it by default, or by row."""
    kinds = set(map(type, table.values()))
    if kinds == {dict} and len(table) > 1 and not any(_lists_in(table)):
        rows = list(table.values())
        by_row = wanted.fit(list(islice(rows[0], _SAMPLE))), len(rows)
        by_column = wanted.fit(list(islice(table, _SAMPLE))), len(rows[0])
        if by_row > by_column:
            return iter(rows)
        index = dict.fromkeys(chain.from_iterable(rows))
        return ({name: column.get(i) for name, column in table.items()} for i in index)
    if kinds == {list} and len(set(map(len, table.values()))) == 1 and not any(_lists_in(table)):
        return (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    return None


def _found_records(
    file: File, source: Source, wanted: Wanted, finder: _Finder
) -> Iterator[tuple[list[int] | None, list[Any]]]:
    is_empty = True
    for rows, values in json_values(file, source.encoding):
        is_alone = is_empty and len(values) == 1 and type(values[0]) is dict
        if is_alone and (table := _from_table(values[0], wanted)):
            records, rows = table, None
        else:
            if type(values[0]) is list:  # a list of pages
                values = list(chain.from_iterable(p if type(p) is list else [p] for p in values))
            found = finder.records(values)
            records, rows = iter(found), rows if found is values else None
        while batch := list(islice(records, BATCH_ROWS)):
            is_empty = False
            yield rows, batch
    finder.finish()
    if not finder.chosen and finder.closest:
        yield None, finder.closest[:_SAMPLE]  # so that the missing column is named
        raise StudyError(f"{file.name}: no list has the columns. Name the right one in `records`.")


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
    count, finder = 0, _Finder(file.name, source, wanted)
    for lines, records in _found_records(file, source, wanted, finder):
        rows = lines or range(count + 1, count + 1 + len(records))
        count += len(records)
        if set(map(type, records)) != {dict}:
            row = next(n for n, r in zip(rows, records, strict=True) if type(r) is not dict)
            raise row_error(file.name, row, 'expected a record, such as {"text": "..."}.')
        keys |= dict.fromkeys([*records[0], *sorted(set().union(*records))])
        within = listing(repr(".".join(path)) for path in finder.chosen if path)
        place = within and f"the list {within}"
        yield Part(rows, list(keys), partial(_column, records, list(keys)), place=place)
