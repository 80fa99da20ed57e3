"""{name} in a user's template. Other braces, as in JSON, awk or ${HOME}, stay as they are."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from temporal_degradation.core.errors import StudyError, listing

PLACEHOLDER = r"(?<!\$)\{(\w+)\}"


def check_template(
    key: str,
    template: str,
    allowed: Collection[str],
    required: Collection[str],
    elsewhere: Collection[str] = (),
) -> None:
    """`elsewhere` are placeholders that other templates have, and so likely mistakes."""
    used = set(re.findall(PLACEHOLDER, template))
    choices = listing((f"{{{name}}}" for name in allowed), most=20)
    for name in sorted(used - set(allowed)):
        if get_close_matches(name.lower(), [*allowed, *elsewhere], cutoff=0.75):
            raise StudyError(f"`{key}` cannot use {{{name}}}. It can use {choices}.")
    for name in required:
        if name not in used:
            raise StudyError(f"`{key}` must use {{{name}}}. It can use {choices}.")


def fill(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces within a value stay text."""
    return re.sub(PLACEHOLDER, lambda match: values.get(match[1], match[0]), template)
