"""Every result carries the fingerprint of what made it, and is checked before it is used."""

from temporal_degradation.core.errors import StudyError


def require_current(path: str, found: object, expected: str) -> None:
    """Snakemake trusts a file that it has no record of, such as one copied from elsewhere."""
    if found != expected:
        raise StudyError(
            f"{path} was made from other data, settings or code than the study has now. "
            "Run again; if this stays, delete the file or use --forceall."
        )
