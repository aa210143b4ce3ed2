"""A table as a picture: our scores with their intervals, and the paper's."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from .bootstrap import CONFIDENCE, Estimate

_NOTHING = Estimate(*[float("nan")] * 3)


class Panel(NamedTuple):
    """One metric on one test set, with an entry for each row."""

    heading: str
    source: str
    ours: list[Estimate | None]
    theirs: list[float | None]


def plot_panels(panels: Sequence[Sequence[Panel]], labels: Sequence[str], title: str, note: str, path: Path) -> None:
    """The note is part of the picture, so that it cannot be shown without."""
    width, height = 3.5 + 1.7 * len(panels[0]), 1.6 + len(panels) * (0.5 + 0.26 * len(labels))
    figure = Figure(figsize=(width, height), layout="constrained")
    places = range(len(labels))
    charts = figure.subplots(len(panels), len(panels[0]), sharey=True, squeeze=False)
    for chart, panel in zip(charts.flat, (panel for line in panels for panel in line), strict=True):
        values, lows, highs = zip(*(found or _NOTHING for found in panel.ours), strict=True)
        chart.hlines(places, lows, highs)
        chart.plot(values, places, "o", label=f"ours, with its {CONFIDENCE}% interval")
        if any(published is not None for published in panel.theirs):
            chart.plot(panel.theirs, places, "D", color="C1", fillstyle="none", label="paper")
        chart.set(title=panel.heading, yticks=places, yticklabels=labels, ylim=(len(labels) - 0.5, -0.5))
        chart.set_xlabel(panel.source, fontsize="small")
        chart.grid(axis="y", color="0.92")
    figure.suptitle(f"{title}\n", x=0.01, ha="left", fontweight="bold")  # The legend takes the second line.
    marks, corner = charts[0, 0].get_legend_handles_labels(), (0, 1 - 0.22 / height)
    figure.legend(*marks, loc="upper left", bbox_to_anchor=corner, ncols=2, fontsize="small", frameon=False)
    figure.supxlabel(textwrap.fill(note.replace("`", "").replace("*", ""), int(14 * width)), fontsize="small")
    figure.savefig(path, dpi=80)
