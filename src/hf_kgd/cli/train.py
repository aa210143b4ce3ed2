"""Train from a recipe, or fine-tune a preset. Any key can be a flag, such as --learning_rate 1e-4, and flags win."""

import argparse
import atexit
import sys
from contextlib import redirect_stdout
from pathlib import Path

from ..data.atomic import removing_new_empty_folders
from ..errors import InputError
from .device_option import add_device_argument, device_flags
from .output import print_metrics

_PACKAGE = Path(__file__).parents[1]
_PAPERS = {file.stem: file for file in sorted(_PACKAGE.glob("recipes/*.yaml"))}
_FINE_TUNING = {file.parent.name: file for file in sorted(_PACKAGE.glob("presets/*/finetune.yml"))}
_CHOICES = f"a YAML file, a paper's recipe ({', '.join(_PAPERS)}) or a preset to fine-tune ({', '.join(_FINE_TUNING)})"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help=_CHOICES)
    add_device_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the metrics as one JSON object")
    parser.set_defaults(flags=[])


def find_recipe(name: str) -> Path:
    """The file of a RECIPE argument. A shipped recipe's name wins over a file's, which `./name` reaches."""
    path = (_PAPERS | _FINE_TUNING).get(name, Path(name))
    if not path.is_file():
        raise InputError(f"{name}: there is no such file or recipe. Name {_CHOICES}.")
    return path


def run(args: argparse.Namespace) -> None:
    from ..training.common.recipes import Recipe

    recipe = Recipe(find_recipe(args.recipe), [*args.flags, *device_flags(args)])

    from accelerate import PartialState

    from ..training.tasks import TASKS

    model_type = str(recipe.values.get("model_type", "skt")).lower()
    if model_type not in TASKS:
        raise InputError(f"{recipe.places['model_type']}: model_type must be one of {', '.join(TASKS)}.")
    output_dir = Path(str(recipe.values.get("output_dir") or "trainer_output"))  # Trainer makes it at the start.
    with redirect_stdout(sys.stderr), removing_new_empty_folders(output_dir):
        metrics = TASKS[model_type].train(recipe)
    processes = PartialState()
    atexit.register(processes.destroy_process_group)
    if processes.is_main_process:
        print_metrics(metrics, args.json)
