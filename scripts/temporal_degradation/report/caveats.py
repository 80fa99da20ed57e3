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


def _kept(versions: list[dict[str, Any]]) -> Iterator[str]:
    if kept := [row for row in versions if row["kept"] in ("cells", "both")]:
        count, total = (sum(row["cells"] for row in rows) for rows in (kept, versions))
        most = max(kept, key=itemgetter("cells"))["made_by"]
        yield (
            f"{count:,} of its {total:,} cells were kept through an upgrade, so today's versions "
            f"might score them differently. {'They' if len(kept) == 1 else 'Most'} were made by "
            f"{most}: see versions.csv."
        )
    if any(row["is_untraced"] for row in versions):
        yield (
            "Release 0.1.0 did not note which data files this model reads, so an edit to one that "
            "`files` does not list leaves the kept cells as they are."
        )
    if versions and versions[0]["kept"] in ("partition", "both"):
        yield (
            "The task's rows were kept through an upgrade, and today's version would choose "
            f"others. They were chosen by {versions[0]['partitioned_by']}."
        )


def caveats(gathered: Mapping[str, Any]) -> Iterator[str]:
    yield from _kept(gathered.get("versions", []))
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
