"""The settings of a grid that was computed elsewhere."""

from temporal_degradation.core.settings import Strings
from temporal_degradation.reading.sources import Source


class ScoreTable(Source):
    source: Strings
    percent: bool | Strings = False
    lower_is_better: bool | Strings = False
    citation: str = ""
