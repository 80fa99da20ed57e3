"""Figures of equal panels. The margins are fixed, since automatic layout triples the time."""

import math
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from temporal_degradation.core.files import replacing

_INSTALLED = set(fontManager.get_font_names())
_CJK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Arial Unicode MS")

matplotlib.rcdefaults()  # a user's matplotlibrc must not change the report
matplotlib.rcParams.update(
    {
        "font.family": ["DejaVu Sans", *(font for font in _CJK_FONTS if font in _INSTALLED)],
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.titley": 1.0,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "text.parse_math": False,  # a "$" in a name is text
    }
)

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#555555"
LEFT, RIGHT, BOTTOM, TOP, HEADING = 1.05, 0.3, 0.85, 0.35, 0.55  # inches
MOST_TICKS = 18


def shorten(text: str, most: int = 45) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


class Canvas:
    def __init__(
        self, title: str, subtitle: str, panels: int, size: tuple[float, float], legend: float = 0
    ) -> None:
        """`size` is one panel's, and `legend` the room on the right, in inches."""
        columns = min(panels, 3)
        rows = math.ceil(panels / columns)
        step_x, step_y = LEFT + size[0] + RIGHT, BOTTOM + size[1] + TOP
        self.width = max(
            columns * step_x + legend, 0.3 + 0.09 * len(title), 0.3 + 0.066 * len(subtitle)
        )
        self.height = rows * step_y + HEADING
        self.figure = Figure((self.width, self.height))
        self._legend_box = (columns * step_x - 0.1, (rows - 1) * step_y + BOTTOM, 0.13, size[1])
        self.panels = [
            self._add(
                LEFT + i % columns * step_x, BOTTOM + (rows - 1 - i // columns) * step_y, *size
            )
            for i in range(panels)
        ]
        left = 0.15 / self.width
        self.figure.text(left, 1 - 0.26 / self.height, title, size=11, weight="bold")
        self.figure.text(left, 1 - 0.46 / self.height, subtitle, color=GREY)

    def _add(self, x: float, y: float, width: float, height: float) -> Axes:
        box = (x / self.width, y / self.height, width / self.width, height / self.height)
        return self.figure.add_axes(box)

    def legend_panel(self) -> Axes:
        return self._add(*self._legend_box)

    def save(self, stem: Path) -> None:
        with replacing(f"{stem}.png") as partial:
            self.figure.savefig(partial, format="png", dpi=130, pil_kwargs={"compress_level": 3})
        with replacing(f"{stem}.pdf") as partial:
            self.figure.savefig(partial, format="pdf", metadata={"CreationDate": None})


def thinned(labels: Sequence[object], most: int = MOST_TICKS) -> tuple[list[int], list[str]]:
    """Tick positions and labels, few enough to read."""
    positions = list(range(0, len(labels), math.ceil(len(labels) / most)))
    return positions, [str(labels[i]) for i in positions]


def label_periods(panel: Axes, periods: Sequence[object]) -> None:
    positions, labels = thinned(periods)
    slanted = len(labels[0]) > 4 or len(labels) > 10
    style = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    panel.set_xticks(positions, labels, **style)  # type: ignore[arg-type]
    panel.set_xlabel("Evaluation period")


def write_note(panel: Axes, text: str) -> None:
    panel.set_axis_off()
    panel.text(0.5, 0.5, text, ha="center", va="center", color=GREY, transform=panel.transAxes)
