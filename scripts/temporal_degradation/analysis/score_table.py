"""Read and check scores that were computed elsewhere."""

import math
import re
from collections.abc import Iterable

from temporal_degradation.analysis.grid import PERIOD_COLUMNS, Row
from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.core.labels import composed, loose_spelling
from temporal_degradation.core.periods import parse_period
from temporal_degradation.reading.tables import Batch, Wanted
from temporal_degradation.store.paths import NONE

_NAMES = ("task", "model", "metric")
_OPTIONAL = ("pretrain_period", "seed", "n")
_REQUIRED = (*_NAMES, "train_period", "eval_period", "score")
COLUMNS = Wanted({name: (name,) for name in (*_REQUIRED, *_OPTIONAL)}, frozenset(_REQUIRED))
_OUR_METRICS = {"accuracy": "accuracy", "macrof1": "macro_f1", "rougel": "rougeL"}
_BOUNDED = re.compile(r"accuracy|rouge|(?:^|[^a-z])(?:acc|f1)(?:$|[^a-z])", re.IGNORECASE)
_ABSENT = ("", NONE, "na", "n/a", "nan", "null", "-")

Choice = bool | list[str]  # all metrics, none, or the ones named


def metric_name(written: str) -> str:
    return _OUR_METRICS.get(re.sub(r"[\s_-]", "", written).lower(), written)


def applies(choice: Choice, metric: str) -> bool:
    if isinstance(choice, bool):
        return choice
    return metric.casefold() in (metric_name(name).casefold() for name in choice)


def table_scale(lower_is_better: Choice, metric: str) -> int:
    return -100 if applies(lower_is_better, metric) else 100


def _score(written: str, metric: str, percent: Choice) -> float:
    text = written.removesuffix("%").strip().replace("−", "-")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) and not _BOUNDED.search(metric):
        raise StudyError(f"the comma in {written!r} could mark decimals or thousands. Use a point.")
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise StudyError(f"the score {written!r} is not a number.")
    in_percent = written.endswith("%") or applies(percent, metric)
    if in_percent:
        score = float(f"{score / 100:.15g}")
    if _BOUNDED.search(metric) and not 0 <= score <= 1:
        hint = "" if in_percent else " If the table is in percent, set `percent: true`."
        raise StudyError(f"{metric} lies between 0 and 1, but the score is {written}.{hint}")
    return score


def _whole_number(cells: dict[str, str], column: str) -> int | None:
    written = cells.get(column, "")
    if written.lower() in _ABSENT:
        return None
    if not re.fullmatch(
        r"\d+(\.0)?" if column == "seed" else r"\d+(\.0)?|\d+([,. ]\d{3})+", written
    ):
        raise StudyError(f"{column} is {written!r}, not a whole number.")
    return int(re.sub(r"\.0$|[,. ]", "", written))


def _row(cells: dict[str, str], percent: Choice) -> Row:
    for column in (*_NAMES, "eval_period"):
        if not cells[column]:
            raise StudyError(f"{column} is empty.")
    row: Row = {
        "task": cells["task"],
        "model": cells["model"],
        "metric": metric_name(cells["metric"]),
    }
    for column in PERIOD_COLUMNS:
        written = cells.get(column, "")
        absent = column != "eval_period" and written.lower() in _ABSENT
        row[column] = "" if absent else str(parse_period(written))
    row["score"] = _score(cells["score"], row["metric"], percent)
    return row | {column: _whole_number(cells, column) for column in ("seed", "n")}


class _Table:
    """Collects rows, and refuses those that contradict an earlier one."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._marked_percent: dict[str, bool] = {}
        self._places: dict[tuple[object, ...], str] = {}
        self._spellings: dict[tuple[str, str], str] = {}
        self._axes: dict[tuple[object, ...], tuple[bool, bool]] = {}

    def add(self, row: Row, place: str, marked_percent: bool) -> None:
        if self._marked_percent.setdefault(row["metric"], marked_percent) != marked_percent:
            raise StudyError(f"some scores of {row['metric']} end in % and some do not.")
        for column in _NAMES:
            first = self._spellings.setdefault((column, loose_spelling(row[column])), row[column])
            if first != row[column]:
                raise StudyError(
                    f"the {column} {row[column]!r} is also spelled {first!r}. Use one."
                )
        grid = tuple(row[column] for column in _NAMES)
        axes = (bool(row["pretrain_period"]), bool(row["train_period"]))
        if self._axes.setdefault(grid, axes) != axes:
            raise StudyError(
                f"{row['model']} has a pretrain_period or train_period in some rows and none in "
                "others. Fill them in, or give those rows another model name."
            )
        cell = (*grid, *(row[column] for column in PERIOD_COLUMNS), row["seed"])
        if cell in self._places:
            raise StudyError(
                f"this cell repeats {self._places[cell]}. Remove one, or number them in a "
                "column `seed`."
            )
        if len(self.rows) == limits.CELLS:
            raise StudyError(f"a score table may have {limits.CELLS:,} rows at most.")
        self._places[cell] = place
        self.rows.append(row)


def _tidy(cell: str) -> str:
    return composed(cell.strip())


def read_scores(batches: Iterable[Batch], percent: Choice, lower_is_better: Choice) -> list[Row]:
    """A row without a score is a hole in its grid."""
    table = _Table()
    for batch in batches:
        for index, values in enumerate(zip(*batch.columns.values(), strict=True)):
            cells = dict(zip(batch.columns, map(_tidy, values), strict=True))
            try:
                if cells["score"].lower() not in _ABSENT:
                    row, place = _row(cells, percent), f"row {batch.rows[index]} of {batch.path}"
                    marked = cells["score"].endswith("%") or applies(percent, row["metric"])
                    table.add(row, place, marked)
            except StudyError as error:
                raise batch.error(index, error) from None
    if not table.rows:
        raise StudyError("The score table has no scores.")
    metrics = sorted({row["metric"] for row in table.rows})
    for key, choice in {"percent": percent, "lower_is_better": lower_is_better}.items():
        for name in choice if isinstance(choice, list) else []:
            if not any(applies([name], metric) for metric in metrics):
                raise StudyError(
                    f"{key}: the table has no metric {name!r}. {suggest(name, metrics)}"
                )
    for metric in metrics:
        highest = max(row["score"] for row in table.rows if row["metric"] == metric)
        if applies(percent, metric) and _BOUNDED.search(metric) and highest <= 0.01:
            raise StudyError(
                f"percent: no score of {metric} is above 1, so they are not in percent."
            )
    for column in PERIOD_COLUMNS:
        if len({row[column] for row in table.rows}) > limits.PERIODS:
            raise StudyError(f"{column} may have {limits.PERIODS} periods at most.")
    return sorted(table.rows, key=_reading_order)


def _reading_order(row: Row) -> tuple[object, ...]:
    periods = ([parse_period(row[column])] if row[column] else [] for column in PERIOD_COLUMNS)
    return (row["task"], row["model"], *periods, row["seed"] or 0, row["metric"])
