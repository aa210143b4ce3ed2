"""Raw and calibrated means as a picture."""

import logging
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...data.atomic import atomic_path
from ...errors import InputError
from .summary import AspectSummary

logger = logging.getLogger(__name__)

MAX_LINES = 300
_SUFFIXES = (".png", ".svg", ".pdf")
_LABEL_WIDTH = 36
_NAMES_AS_TEXT: dict[Any, Any] = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}


def plot_ratings(summaries: Sequence[AspectSummary], path: Path) -> None:
    """A chart for each aspect, and in it a line for each system."""
    if path.suffix.lower() not in _SUFFIXES or path.is_dir():
        raise InputError(f"{path} is not a picture's name. Give --plot a file that ends in {' or '.join(_SUFFIXES)}.")
    labels = [[textwrap.fill(own.system, _LABEL_WIDTH) for own in summary.systems] for summary in summaries]
    lines = [len(names) * max(name.count("\n") + 1 for name in names) for names in labels]
    if sum(lines) + 3 * len(lines) > MAX_LINES:
        raise InputError(f"The plot would have more than {MAX_LINES} lines. Plot fewer systems or aspects at a time.")
    with matplotlib.rc_context(_NAMES_AS_TEXT), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = Figure(figsize=(7.5, 0.5 + 0.9 * len(lines) + 0.3 * sum(lines)), layout="constrained")
        charts = figure.subplots(len(summaries), squeeze=False, height_ratios=lines)[:, 0]
        for chart, summary, names in zip(charts, summaries, labels, strict=True):
            _draw(chart, summary, names)
        figure.legend(*charts[0].get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False)
        with atomic_path(path) as file:
            figure.savefig(file, dpi=100)
    if path.suffix.lower() != ".svg" and any("missing from font" in str(warning.message) for warning in caught):
        logger.warning(f"{path}: the font lacks some letters of the names. An .svg file for --plot keeps them.")


def _draw(chart: Axes, summary: AspectSummary, labels: list[str]) -> None:
    places = np.arange(len(labels))
    raw, error, calibrated, sd = np.array(
        [(own.raw, own.raw_error or 0, own.calibrated, own.calibrated_sd) for own in summary.systems]
    ).T
    chart.errorbar(raw, places - 0.15, xerr=error, fmt="D", color="C1", fillstyle="none", label="raw ± standard error")
    chart.errorbar(calibrated, places + 0.15, xerr=sd, fmt="o", color="C0", label="calibrated ± posterior SD")
    for end in summary.scale:
        chart.axvline(end, color="0.8", linewidth=1, zorder=0)
    chart.set(yticks=places, yticklabels=labels, ylim=(len(labels) - 0.5, -0.5))
    chart.set_xlabel(f"{summary.aspect or 'score'}, from {summary.scale}")
    chart.grid(axis="y", color="0.92")
