"""What a reader must know before trusting a model's scores, for the report and the terminal."""

from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

UNEVEN_SHARE = 0.05  # between the periods with the most and the fewest texts cut short


def _truncation(rows: list[dict[str, Any]]) -> Iterator[str]:
    for split, name in {"test": "test", "train": "training"}.items():
        by_share = sorted((row for row in rows if row["split"] == split), key=itemgetter("share"))
        if by_share and by_share[-1]["share"] - by_share[0]["share"] >= UNEVEN_SHARE:
            most, fewest = by_share[-1], by_share[0]
            yield (
                f"The model read only the start of {most['share']:.0%} of the {name} texts of "
                f"{most['period']}, against {fewest['share']:.0%} for {fewest['period']}. That "
                "can look like an effect of time: see truncation.csv, and try a higher "
                "`max_length` (`max_characters` for a served model)."
            )
            return


def caveats(gathered: Mapping[str, Any]) -> Iterator[str]:
    if count := gathered.get("filtered"):
        yield (
            f"The server's content filter refused {count:,} texts, over all cells. They count as "
            "unanswered, and so as wrong."
        )
    if gathered.get("sampled"):
        yield (
            "The server does not allow a temperature of 0 for this model, so its answers are "
            "partly random."
        )
    yield from _truncation(gathered.get("truncation", []))
