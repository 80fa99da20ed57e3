"""The versions of installed libraries."""

from functools import cache
from importlib import metadata


@cache
def version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


@cache
def version_at(distribution: str, place: str) -> str | None:
    """In a folder of installed libraries, or with no folder, in this Python."""
    if not place:
        return version(distribution)
    return next((d.version for d in metadata.distributions(name=distribution, path=[place])), None)
