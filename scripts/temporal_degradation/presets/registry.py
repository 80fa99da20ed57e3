"""The presets by name. Each module holds a `PRESET`, or one under the name given here."""

from importlib import import_module
from typing import TYPE_CHECKING

from temporal_degradation.core.errors import StudyError, suggest

if TYPE_CHECKING:
    from temporal_degradation.presets.base import Preset

PRESETS = {
    "aic": "aic:PRESET",
    "newsum": "newsroom:NEWSUM",
    "poliaff": "poliaff:PRESET",
    "pubcls": "newsroom:PUBCLS",
    "sotu_opening": "sotu:OPENING",
    "sotu_party": "sotu:PARTY",
    "twierc": "twierc:PRESET",
}


def find_preset(name: object) -> "Preset":
    if not isinstance(name, str) or name.lower() not in PRESETS:
        raise StudyError(f"there is no preset {name!r}. {suggest(name, PRESETS)}")
    module, attribute = PRESETS[name.lower()].split(":")
    preset: Preset = getattr(import_module(f"{__package__}.{module}"), attribute)
    return preset
