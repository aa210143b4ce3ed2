"""A table's results as Markdown, with the paper's figures beside ours."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..data.atomic import atomic_path
from .bootstrap import CONFIDENCE, Estimate, Records, estimate_over_seeds
from .plot import Panel, plot_panels
from .runner import Experiment

Finished = dict[str, dict[int, list]]  # by row, the records of each finished seed


def write_report(experiment: Experiment) -> Path:
    """Write the Markdown and its plot from the rows that are finished, and return the Markdown's path."""
    table, unit = experiment.table, experiment.paper.unit
    title = f"{table.title} ({experiment.scale} scale)"
    changed = ", ".join(f"`{key}: {value}`" for key, value in experiment.overrides.items())
    caveat = experiment.data.note + (changed and f" Changed settings: {changed}.")
    blocks = [f"# {title}", caveat, table.note]
    blocks.append(
        f"In brackets are {CONFIDENCE}% intervals from resampling {unit}s. A row with several training seeds shows "
        "their mean, and its interval also covers the variation between them; with one seed it leaves that out. "
        "Differences are paired, use the seeds that both rows have, and are bold where their interval excludes 0."
    )
    panels: list[list[Panel]] = []
    for test, source in experiment.data.tests.items():
        records = {name: found for name, row in table.rows.items() if (found := experiment.finished_seeds(row, test))}
        panels.append(list(_panels(experiment, test, records)))
        blocks.append(f"## `{source}`")
        if first := next((found for seeds in records.values() for found in seeds.values()), None):
            blocks.append(f"{len(first):,} items in {len({record['unit'] for record in first}):,} {unit}s.")
        blocks.append(_seed_counts(experiment, records))
        if any(test in row.paper for row in table.rows.values()):
            blocks.append(f"The paper's figures are for its {test}.")
        blocks += [_scores(experiment, panels[-1], set(records)), _differences(experiment, records)]
        blocks.append(_earlier_runs(experiment, test, set(records)))
    markdown, picture = (experiment.folder / f"{experiment.name}.{suffix}" for suffix in ("md", "png"))
    with atomic_path(picture) as file:
        plot_panels(panels, [row.label for row in table.rows.values()], title, caveat, file)
    with atomic_path(markdown) as file:
        file.write_text("\n\n".join([*filter(None, blocks), f"![{title}]({picture.name})\n"]), encoding="utf-8")
    return markdown


def _seed_counts(experiment: Experiment, records: Finished) -> str:
    trained = [(row, len(records[name])) for name, row in experiment.table.rows.items() if row.run and name in records]
    counts = [
        f"{count}{'' if count == asked else f' of {asked}'} for {row.label}"
        for row, count in trained
        if (asked := experiment.seed_count(row)) > 1
    ]
    if len(counts) < len(trained):
        counts.append("1 for each other trained row" if counts else "1 for each trained row")
    return f"Seeds: {'; '.join(counts)}." if counts else ""


def _panels(experiment: Experiment, test: str, records: Finished) -> Iterator[Panel]:
    rows = experiment.table.rows
    for column, (metric, heading) in enumerate(experiment.table.metrics.items()):
        ours = [estimate_over_seeds([*records.get(name, {}).values()], metric) for name in rows]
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


def _differences(experiment: Experiment, records: Finished) -> str:
    table, lines = experiment.table, []
    for first, second in table.differences:
        if first in records and second in records:
            ahead, behind = _paired_seeds(experiment, records, first, second)
            leads = (_difference(estimate_over_seeds(ahead, metric, minus=behind)) for metric in table.metrics)
            lines.append([f"{table.rows[first].label} *minus* {table.rows[second].label}", *leads])
    return _markdown([["Difference", *table.metrics.values()], *lines]) if lines else ""


def _earlier_runs(experiment: Experiment, test: str, finished: set[str]) -> str:
    table = experiment.table
    lines = [
        [f"{row.label}, `{folder}`", *(_cell(estimate_over_seeds([records], metric)) for metric in table.metrics)]
        for name, row in table.rows.items()
        if row.run and name not in finished
        for folder, records in experiment.earlier_records(row, test).items()
    ]
    return _markdown([["Stored run with other settings or data", *table.metrics.values()], *lines]) if lines else ""


def _paired_seeds(experiment: Experiment, records: Finished, *names: str) -> list[list[Records]]:
    """Each row's records for the seeds that all have. A row that trains nothing is the same for every seed."""
    trained = [name for name in names if experiment.table.rows[name].run]
    shared = sorted(set.intersection(*(set(records[name]) for name in trained or names)))
    return [[records[name][repeat if name in trained else 0] for repeat in shared] for name in names]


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
