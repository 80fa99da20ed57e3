"""The presets by name."""

from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.presets.aic import AIC
from temporal_degradation.presets.base import Preset
from temporal_degradation.presets.newsroom import NEWSUM, PUBCLS
from temporal_degradation.presets.poliaff import POLIAFF
from temporal_degradation.presets.sotu import OPENING, PARTY
from temporal_degradation.presets.twierc import TWIERC

PRESETS = {
    "aic": AIC,
    "newsum": NEWSUM,
    "poliaff": POLIAFF,
    "pubcls": PUBCLS,
    "sotu_opening": OPENING,
    "sotu_party": PARTY,
    "twierc": TWIERC,
}


def find_preset(name: object) -> Preset:
    if not isinstance(name, str) or name.lower() not in PRESETS:
        raise StudyError(f"there is no preset {name!r}. {suggest(name, PRESETS)}")
    return PRESETS[name.lower()]
