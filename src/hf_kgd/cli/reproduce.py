"""Run a table of the papers. Any recipe key can also be a flag, such as --seed 1, and goes to every run."""

import argparse
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import InputError
from .device_option import add_device_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", nargs="?", help="such as skt-2; without one, list tables and rows")
    parser.add_argument("--scale", choices=("paper", "small"), default="small", help="(%(default)s)")
    parser.add_argument("--data", type=Path, default="data", metavar="DIR", help="the data folder (%(default)s)")
    parser.add_argument(
        "--output", type=Path, default="runs/reproduce", metavar="DIR", help="for runs and reports (%(default)s)"
    )
    parser.add_argument("--rows", nargs="*", metavar="ROW", help="run only these; with none, only write the report")
    parser.add_argument("--seeds", type=int, metavar="N", help="train each run N times (as its table asks)")
    add_device_argument(parser)
    parser.set_defaults(flags=[])


def run(args: argparse.Namespace) -> None:
    from ..experiments.definitions import all_tables, find_table

    if args.table is None:
        for name, paper in all_tables().items():
            rows = [key for key, row in paper.tables[name].rows.items() if not row.is_quoted]
            print(f"{name}: {paper.tables[name].title}\n    {' '.join(rows)}")
        return
    name = args.table.lower()
    known = {key: row for key, row in find_table(name)[1].rows.items() if not row.is_quoted}
    rows = list(known) if args.rows is None else [row.lower() for row in args.rows]
    if unknown := [row for row in rows if row not in known]:
        raise InputError(f"{name} has no row {unknown[0]}. Choose from {', '.join(known)}.")
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError("reproduce is one process. For several GPUs, start it once on each, with other --rows.")

    from ..experiments.report import write_report
    from ..experiments.runner import Experiment

    experiment = Experiment(name, args.scale, args.data, args.output, _overrides(args.flags), args.seeds, args.device)
    with redirect_stdout(sys.stderr):
        experiment.complete_rows([known[row] for row in rows])
    report = write_report(experiment)
    print(report.read_text(encoding="utf-8"), end="")
    print(f"Wrote {report} and its plot.", file=sys.stderr)


def _overrides(flags: list[str]) -> dict[str, Any]:
    """The flags' values, read as `hf-kgd train` reads them. A recipe needs a file with a key."""
    from ..training.common.recipes import Recipe

    with TemporaryDirectory() as folder:
        (path := Path(folder, "recipe.yaml")).write_text("model_type: any", encoding="utf-8")
        recipe = Recipe(path, flags)
    return {key: value for key, value in recipe.values.items() if recipe.places[key].startswith("--")}
