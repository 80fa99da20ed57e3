"""What a reader must know before trusting a model's scores, for the report and the terminal."""

from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

UNEVEN_POINTS = 5  # between the periods with the most and the fewest texts cut short
_TEXT_LIMIT = "max_length (max_characters for a served model)"
_SPLITS = {
    "test": ("test texts", _TEXT_LIMIT),
    "train": ("training texts", _TEXT_LIMIT),
    "train_summaries": ("training summaries", "max_summary_length"),
}


def _truncation(rows: list[dict[str, Any]]) -> Iterator[str]:
    """One sentence for each limit."""
    by_limit: dict[str, str] = {}
    for split, (name, limit) in _SPLITS.items():
        by_share = sorted((row for row in rows if row["split"] == split), key=itemgetter("share"))
        if not by_share:
            continue
        most, fewest = by_share[-1], by_share[0]
        if round(100 * (most["share"] - fewest["share"]), 6) >= UNEVEN_POINTS:
            by_limit.setdefault(
                limit,
                f"The model read only the start of {most['share']:.0%} of the {name} of "
                f"{most['period']}, against {fewest['share']:.0%} for {fewest['period']}. That "
                f"can look like an effect of time: see truncation.csv, and try a higher {limit}.",
            )
    yield from by_limit.values()


def caveats(gathered: Mapping[str, Any]) -> Iterator[str]:
    for row in gathered.get("versions", []):
        if row["kept"] in ("cells", "both"):
            yield (
                f"{row['cells']:,} of its cells were kept through an upgrade, and today's versions "
                f"might score them differently. They were made by {row['made_by']}."
            )
    for row in gathered.get("versions", [])[:1]:
        if row["kept"] in ("partition", "both"):
            yield (
                "The rows of this task were kept through an upgrade, and today's version would "
                f"choose others. They were chosen by {row['partitioned_by']}."
            )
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
