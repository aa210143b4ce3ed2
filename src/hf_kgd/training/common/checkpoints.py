"""Saving a run so that it can go on exactly, and saving its result as an ordinary checkpoint."""

import json
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from safetensors import SafetensorError, safe_open
from transformers import Trainer, TrainingArguments
from transformers.trainer import TRAINER_STATE_NAME, TRAINING_ARGS_NAME
from transformers.trainer_utils import sort_checkpoints

from ...data.atomic import atomic_checkpoint, reporting_full_disk
from ...errors import InputError
from .lora import merged

logger = logging.getLogger(__name__)


def save_merged(model: Any, processor: Any, folder: Path) -> None:
    with atomic_checkpoint(folder) as staging:
        merged(model).save_pretrained(staging)
        processor.save_pretrained(staging)


def save_checkpoint(trainer: Trainer, folder: Path, save_model: Callable[[], None]) -> None:
    """The start of a `checkpoint-*`. Trainer adds the rest and then its state, which so marks the folder as whole."""
    if trainer.args.should_save:
        (folder / TRAINER_STATE_NAME).unlink(missing_ok=True)
        save_model()
        (folder / TRAINING_ARGS_NAME).unlink(missing_ok=True)  # A pickle that nothing reads, and it may hold a token.
    if trainer.args.world_size > 1 and not trainer.args.save_only_model:
        trainer._save_rng_state(str(folder))  # Trainer would not wait for each process's file.
        trainer.accelerator.wait_for_everyone()


@contextmanager
def without_partial_checkpoints(args: TrainingArguments) -> Iterator[None]:
    """If training fails while it writes a checkpoint, that one is removed."""
    before = set(sort_checkpoints(args.output_dir))
    try:
        with reporting_full_disk(Path(args.output_dir)):
            yield
    except Exception:
        for checkpoint in set(sort_checkpoints(args.output_dir)) - before:
            if args.should_save and not _is_whole(Path(checkpoint)):
                shutil.rmtree(checkpoint, ignore_errors=True)
        raise


def checkpoint_to_resume(asked: str | Path | bool | None, output_dir: str) -> str | None:
    """The named checkpoint, or for `True` the last whole one."""
    if not asked:
        return None
    if asked is not True:
        if not _is_whole(Path(str(asked))):
            raise InputError(f"{asked} holds no run to resume, or only part of one. Name a whole checkpoint-* folder.")
        return str(asked)
    checkpoints = sort_checkpoints(output_dir)
    if not checkpoints:
        raise InputError(f"{output_dir} holds no run to resume. Leave resume_from_checkpoint out.")
    for checkpoint in reversed(checkpoints):
        if _is_whole(Path(checkpoint)):
            return checkpoint
        logger.warning(f"{checkpoint} is only half written, so the run goes on from before it.")
    return None


def _is_whole(checkpoint: Path) -> bool:
    weights = list(checkpoint.rglob("*.safetensors"))
    try:
        json.loads((checkpoint / TRAINER_STATE_NAME).read_bytes())
        for file in weights:
            safe_open(file, "pt")
    except (OSError, ValueError, SafetensorError):
        return False
    return bool(weights) and all(map(is_zipfile, checkpoint.glob("*.pt*")))
