"""Saving a run so that it can go on exactly, and saving its result as an ordinary checkpoint."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import torch
from safetensors import SafetensorError, safe_open
from transformers import EarlyStoppingCallback, Trainer
from transformers.trainer import TRAINER_STATE_NAME, TRAINING_ARGS_NAME
from transformers.trainer_utils import sort_checkpoints

from ...data.atomic import atomic_checkpoint
from ...errors import InputError
from .lora import merged

logger = logging.getLogger(__name__)


class CheckpointTrainer(Trainer):
    """Resumes from the last whole `checkpoint-*`. Those hold LoRA as an adapter; the saved model has it merged."""

    _is_resuming = False

    def train(self, resume_from_checkpoint: str | Path | bool | None = None, *args: Any, **kwargs: Any) -> Any:
        checkpoint = _to_resume(resume_from_checkpoint, self.args.output_dir) if resume_from_checkpoint else None
        self._is_resuming = checkpoint is not None
        return super().train(checkpoint, *args, **kwargs)

    def get_batch_samples(self, epoch_iterator: Iterator, num_batches: int, device: torch.device) -> tuple[list, Any]:
        if self._is_resuming:
            self._is_resuming = False
            # Trainer would take one more step in a run that was killed after its last checkpoint.
            if self._restore_patience() or self.state.global_step >= self.state.max_steps:
                self.control.should_training_stop = True
                return [], None
        return super().get_batch_samples(epoch_iterator, num_batches, device)

    def _restore_patience(self) -> bool:
        """Go on with early stopping's count, which Trainer saves and does not read back. Say whether it has run out."""
        for stopper in self.callback_handler.callbacks:
            if isinstance(stopper, EarlyStoppingCallback):
                saved = self.state.stateful_callbacks.setdefault(type(stopper).__name__, stopper.state())
                vars(stopper).update(saved["attributes"])
                return stopper.early_stopping_patience_counter >= stopper.early_stopping_patience
        return False

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        folder = Path(output_dir or self.args.output_dir)
        if _internal_call and output_dir:
            self._save_to_resume(folder)
            return
        if self.args.should_save:
            model = self.accelerator.unwrap_model(self.model, keep_torch_compile=False)
            with atomic_checkpoint(folder) as staging:
                merged(model).save_pretrained(staging)
                self.processing_class.save_pretrained(staging)
        if self.args.push_to_hub and not _internal_call:
            self.push_to_hub(commit_message="Model save", revision=self.args.hub_revision)

    def _save_to_resume(self, folder: Path) -> None:
        if not self.args.should_save:
            return
        (folder / TRAINER_STATE_NAME).unlink(missing_ok=True)  # It is written last, and so marks the folder as whole.
        super().save_model(str(folder), _internal_call=True)
        (folder / TRAINING_ARGS_NAME).unlink(missing_ok=True)  # A pickle that nothing reads, and it may hold a token.

    def _save_rng_state(self, output_dir: str) -> None:
        super()._save_rng_state(output_dir)
        self.accelerator.wait_for_everyone()  # Each process writes its own, and the folder is not whole without them.


def _to_resume(asked: str | Path | bool, output_dir: str) -> str | None:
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
