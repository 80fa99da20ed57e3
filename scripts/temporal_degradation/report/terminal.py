"""The TD table that closes a run."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from temporal_degradation.core.files import read_json
from temporal_degradation.report.caveats import caveats
from temporal_degradation.report.formatting import AXIS_NAMES, interval, number, p_value
from temporal_degradation.store.paths import COMPUTED


def printable(text: str) -> str:
    """Control characters in a user's names would drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _line(row: dict[str, str]) -> dict[str, str]:
    line = {key: printable(row[key]) for key in ("task", "model", "metric")}
    line |= {"axis": AXIS_NAMES[row["axis"]], "TD": number(row["td"])}
    if row["origin"] == COMPUTED:
        line["95% interval"] = interval(row, "td")
    return line | {"p": p_value(row["p_permutation"]), "verdict": row["verdict"]}


def model_warnings(gathered: Iterable[str]) -> Iterator[str]:
    for content in map(read_json, gathered):
        name = "{task}/{model}".format_map(content["scores"][0])
        if count := content["unanswered"]:
            yield f"{name}: {count:,} answers were empty or matched no label, and count as wrong."
        yield from (f"{name}: {caveat}" for caveat in caveats(content))


def td_table(path: str, marks: dict[str, str], primary: dict[str, str]) -> str:
    """`primary` has the metric to show for each of the study's tasks."""
    from tabulate import tabulate

    tables = defaultdict(list)
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            origin = row["origin"]
            secondary = origin == COMPUTED and row["metric"] != primary[row["task"]]
            if row["convention"] == "points" and not secondary:
                tables[f"{origin}: {marks[origin]}" if origin in marks else "This study"].append(
                    _line(row)
                )
    parts = [
        f"{title}\n{tabulate(rows, 'keys', disable_numparse=True)}\n"
        for title, rows in tables.items()
    ]
    return "\n".join(["\nTemporal Degradation, in points a year\n", *parts]) if parts else ""
