"""A table's results as Markdown, with the paper's figures beside ours."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..data.atomic import atomic_path
from .bootstrap import CONFIDENCE, Estimate, estimate
from .plot import Panel, plot_panels
from .runner import Experiment


def write_report(experiment: Experiment) -> Path:
    """Write the Markdown and its plot from the rows that are finished, and return the Markdown's path."""
    table, unit = experiment.table, experiment.paper.unit
    title = f"{table.title} ({experiment.scale} scale)"
    changed = ", ".join(f"`{key}: {value}`" for key, value in experiment.overrides.items())
    caveat = experiment.data.note + (changed and f" Changed settings: {changed}.")
    blocks = [f"# {title}", caveat, table.note]
    blocks.append(
        f"In brackets are {CONFIDENCE}% intervals from resampling {unit}s. They leave out the variation between "
        "training seeds. Differences are paired, and bold where their interval excludes 0."
    )
    panels: list[list[Panel]] = []
    for test, source in experiment.data.tests.items():
        records = {name: found for name, row in table.rows.items() if (found := experiment.records(row, test))}
        panels.append(list(_panels(experiment, test, records)))
        blocks.append(f"## `{source}`")
        if first := next(iter(records.values()), None):
            blocks.append(f"{len(first):,} items in {len({record['unit'] for record in first}):,} {unit}s.")
        if any(test in row.paper for row in table.rows.values()):
            blocks.append(f"The paper's figures are for its {test}.")
        blocks += [_scores(experiment, panels[-1], set(records)), _differences(experiment, records)]
    markdown, picture = (experiment.folder / f"{experiment.name}.{suffix}" for suffix in ("md", "png"))
    with atomic_path(picture) as file:
        plot_panels(panels, [row.label for row in table.rows.values()], title, caveat, file)
    with atomic_path(markdown) as file:
        file.write_text("\n\n".join([*filter(None, blocks), f"![{title}]({picture.name})\n"]), encoding="utf-8")
    return markdown


def _panels(experiment: Experiment, test: str, records: dict[str, list]) -> Iterator[Panel]:
    rows = experiment.table.rows
    for column, (metric, heading) in enumerate(experiment.table.metrics.items()):
        ours = [estimate(records.get(name, []), metric) for name in rows]
        theirs = [figures[column] if (figures := row.published(test)) else None for row in rows.values()]
        yield Panel(heading, Path(experiment.data.tests[test]).name, ours, theirs)


def _scores(experiment: Experiment, panels: Sequence[Panel], finished: set[str]) -> str:
    rows = experiment.table.rows
    states = {
        name: "" if name in finished else " (paper only)" if rows[name].is_quoted else " (not run)" for name in rows
    }
    columns = [["Row", *(row.label + states[name] for name, row in rows.items())]]
    for panel in panels:
        columns.append([panel.heading, *map(_cell, panel.ours)])
        if any(figure is not None for figure in panel.theirs):
            columns.append(["Paper", *("" if figure is None else str(figure) for figure in panel.theirs)])
    return _markdown(zip(*columns, strict=True))


def _differences(experiment: Experiment, records: dict[str, list]) -> str:
    table = experiment.table
    lines = [
        [
            f"{table.rows[first].label} *minus* {table.rows[second].label}",
            *(_difference(estimate(records[first], metric, minus=records[second])) for metric in table.metrics),
        ]
        for first, second in table.differences
        if first in records and second in records
    ]
    return _markdown([["Difference", *table.metrics.values()], *lines]) if lines else ""


def _cell(found: Estimate | None, sign: str = "") -> str:
    if found is None:
        return ""
    digits = 0 if max(map(abs, found)) >= 200 else 1
    return "{} [{}, {}]".format(*(f"{round(number, digits) + 0:{sign}.{digits}f}" for number in found))


def _difference(found: Estimate | None) -> str:
    return f"**{_cell(found, '+')}**" if found and (found.low > 0 or found.high < 0) else _cell(found, "+")


def _markdown(lines: Iterable[Sequence[str]]) -> str:
    header, *body = lines
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---", *["---:"] * (len(header) - 1)], *body])
